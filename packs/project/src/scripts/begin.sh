# shellcheck shell=bash
# Makes a worktree of $base under $changes, and prints its path.
set -euo pipefail
: "${project:?}" "${changes:?}" "${base:?}"

mkdir -p "$changes"
echo '*' >"$changes/.gitignore"
worktree=$changes/${project##*/}
number=1
while [ -e "$worktree" ]; do
  number=$((number + 1))
  worktree=$changes/${project##*/}-$number
done
git -C "$project" worktree add --quiet --force --detach "$worktree" "$base"
cd "$worktree"
pwd -P
