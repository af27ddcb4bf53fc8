# shellcheck shell=bash
# Merges $tree with the person's files in an index of its own. Prints the files that conflict; if there are none,
# patches the working tree, which git does for all files or for none.
set -euo pipefail
: "${project:?}" "${worktree:?}" "${base:?}" "${tree:?}"

cd "$project"
export GIT_INDEX_FILE=$worktree.index
mkdir -p "${worktree%/*}"
rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
git read-tree "$base"

# Deletions go first, since a file may take the place of a folder.
changed() {
  compare --name-only -z --diff-filter=D "$base" "$tree"
  compare --name-only -z --diff-filter=d "$base" "$tree"
}

changed | while IFS= read -r -d '' file; do
  # This fails where a folder is in the way, which the last step refuses unless the change removes it.
  git update-index --add --remove -- "$file" 2>/dev/null || true
done
before=$(git write-tree)

merge() {
  # The path would also select the files of a folder by that name.
  local only
  only=$(printf %s "$1" | sed 's/[][*?\\]/\\&/g')
  compare --quiet "$before" "$tree" -- "$1" ||
    compare --binary --full-index "$base" "$tree" -- "$1" | git apply --cached --3way --whitespace=nowarn --include="$only"
}

conflicts=$(changed | while IFS= read -r -d '' file; do
  merge "$file" &>/dev/null || printf '%s\n' "$file"
done)
if [ -n "$conflicts" ]; then
  echo "$conflicts"
  exit
fi

after=$(git write-tree)
if [ "$before" != "$after" ]; then
  compare --binary --full-index "$before" "$after" | git apply --whitespace=nowarn
fi
