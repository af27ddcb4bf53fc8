# shellcheck shell=bash
# Prints the id of a tree that holds the worktree as it is, and leaves its diff and file names beside the worktree.
set -euo pipefail
: "${worktree:?}" "${base:?}"

[ -f "$worktree/.git" ] || fail "its folder is gone, so begin it again"
cd "$worktree"
git add --all
tree=$(git write-tree)
rm -f "$worktree.patch" "$worktree.files"
compare --patch "$base" "$tree" >"$worktree.patch"
compare --name-only -z "$base" "$tree" >"$worktree.files"
echo "$tree"
