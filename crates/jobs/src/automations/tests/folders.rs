use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use clark_pack::real;
use jiff::Timestamp;

use crate::automations::automation::Watch;
use crate::automations::conditions::Conditions;
use crate::automations::scan::{Known, scan};

struct Folder {
    watch: Watch,
    known: Known,
    _kept: tempfile::TempDir,
}

impl Folder {
    fn new(changes: bool) -> Self {
        let kept = tempfile::tempdir().unwrap();
        let folder = real(kept.path()).join("watched");
        fs::create_dir(&folder).unwrap();
        Self { watch: Watch { folder, changes }, known: Known::new(), _kept: kept }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.watch.folder.join(name), text).unwrap();
    }

    /// The names that a look this much later finds.
    fn after(&mut self, seconds: u64) -> std::io::Result<Vec<String>> {
        let (names, now) = (Conditions::default().names().unwrap(), Timestamp::now() + Duration::from_secs(seconds));
        let found = scan(&self.watch, &names, &self.known, now)?;
        self.known = found.known;
        Ok(found.arrivals.iter().map(|it| it.path.file_name().unwrap().to_string_lossy().into()).collect())
    }
}

#[test]
fn a_download_counts_once_and_only_when_it_is_whole() {
    let mut folder = Folder::new(false);
    for name in ["a.pdf", "a.pdf.part", "b.crdownload", ".a.swp", "a.txt~", "#a#", "~$a.docx"] {
        folder.write(name, "");
    }
    symlink("/etc/hostname", folder.watch.folder.join("link.pdf")).unwrap();
    assert!(folder.after(5).unwrap().is_empty());
    fs::rename(folder.watch.folder.join("a.pdf.part"), folder.watch.folder.join("a.pdf")).unwrap();
    assert_eq!([0, 5, 5].map(|seconds| folder.after(seconds).unwrap().len()), [0, 1, 0]);
    folder.write("a.pdf", "edited");
    assert!(folder.after(5).unwrap().is_empty());
    fs::remove_file(folder.watch.folder.join("a.pdf")).unwrap();
    folder.after(5).unwrap();
    folder.write("a.pdf", "again");
    assert_eq!(folder.after(5).unwrap(), ["a.pdf"]);
}

#[test]
fn a_change_counts_if_asked_for_and_a_link_in_the_folders_place_is_not_followed() {
    let mut folder = Folder::new(true);
    for text in ["one", "three"] {
        folder.write("notes.md", text);
        assert_eq!([0, 5, 5].map(|seconds| folder.after(seconds).unwrap().len()), [0, 1, 0]);
    }
    let elsewhere = folder.watch.folder.with_file_name("elsewhere");
    fs::rename(&folder.watch.folder, &elsewhere).unwrap();
    symlink(&elsewhere, &folder.watch.folder).unwrap();
    assert!(folder.after(5).is_err());
}
