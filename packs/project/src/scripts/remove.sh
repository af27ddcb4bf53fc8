# shellcheck shell=bash
# Removes the worktree. Pruning is no way to do it: that would also forget any of the person's own worktrees that the
# sandbox hides.
set -euo pipefail
: "${project:?}" "${worktree:?}"

[ ! -e "$worktree" ] || [ "$(cd "$worktree" && pwd -P)" = "$worktree" ] || fail "a link has taken its folder's place"
git -C "$project" worktree remove --force --force "$worktree" || rm -rf "$worktree"
rm -f "$worktree.patch" "$worktree.files" "$worktree.index"
