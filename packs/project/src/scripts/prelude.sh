# shellcheck shell=bash
# Goes before each of the other scripts.
git() {
  command git --no-replace-objects --literal-pathspecs -c core.hooksPath=/dev/null -c core.fsmonitor=false \
    -c core.quotePath=false -c core.splitIndex=false -c core.safecrlf=false "$@"
}

compare() {
  git diff-tree -r --no-renames --no-ext-diff --no-textconv "$@"
}

fail() {
  echo "$1" >&2
  exit 1
}
