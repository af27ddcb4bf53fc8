# shellcheck shell=bash
# Prints the commit that $folder has checked out, then the top of its repository.
set -euo pipefail
: "${folder:?}"

cd "$folder"
top=$(git rev-parse --show-toplevel 2>/dev/null) || fail "it is not in a git repository, so edit its files directly"
git rev-parse --quiet --verify 'HEAD^{commit}' || fail "its repository has no commit yet, so edit its files directly"
echo "$top"
