//! Which files effects would change, so that Undo can keep them.

use std::path::{Path, PathBuf};

use clark_protocol::{Effect, Target, Verb};
use globset::GlobBuilder;

/// Past this many entries a pattern is not worked out, and its whole folder stands for it.
const MOST_WALKED: usize = 200_000;

/// The file, or the folder in which some files change.
pub fn changed_path(effect: &Effect) -> Option<&PathBuf> {
    match (&effect.target, effect.verb) {
        (Target::Path(path) | Target::Within { folder: path, .. }, Verb::Write | Verb::Delete) => Some(path),
        _ => None,
    }
}

/// It reads the disk.
pub fn changed_paths(effects: &[Effect]) -> Vec<PathBuf> {
    let paths = effects.iter().flat_map(|effect| match (&effect.target, changed_path(effect)) {
        (Target::Within { folder, pattern: Some(pattern) }, Some(_)) => {
            matching(folder, pattern).unwrap_or(vec![folder.clone()])
        }
        (_, path) => path.cloned().into_iter().collect(),
    });
    // Devices such as /dev/null hold nothing to keep.
    paths.filter(|path| !path.starts_with("/dev")).collect()
}

fn matching(folder: &Path, pattern: &str) -> Option<Vec<PathBuf>> {
    let glob = GlobBuilder::new(pattern).case_insensitive(true).literal_separator(true).build().ok()?.compile_matcher();
    let deepest = if pattern.contains("**") { usize::MAX } else { Path::new(pattern).iter().count() };
    let (mut found, mut left, mut walked) = (Vec::new(), vec![(folder.to_owned(), 1)], 0..MOST_WALKED);
    while let Some((inner, depth)) = left.pop() {
        for entry in inner.read_dir().ok()?.flatten() {
            walked.next()?;
            if glob.is_match(entry.path().strip_prefix(folder).ok()?) {
                found.push(entry.path());
            } else if depth < deepest && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                left.push((entry.path(), depth + 1));
            }
        }
    }
    Some(found).filter(|found| !found.is_empty() && pattern != "**")
}
