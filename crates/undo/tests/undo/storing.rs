use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use clark_undo::{Undo, UndoError};

use crate::{Desk, hour};

#[test]
fn the_folder_is_private_and_made_by_the_first_step() {
    let desk = Desk::new("");
    desk.undo.prune(hour(0)).unwrap();
    assert_eq!((desk.undo.latest(hour(0)).unwrap(), desk.undo.undo(hour(0)).unwrap()), (None, None));
    assert!(!desk.store.exists());
    desk.undo.cannot("g", "push", hour(0)).unwrap();
    assert_eq!(desk.store.metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn too_much_is_recorded_as_irreversible() {
    let desk = Desk::new("mkdir many; : >small; : >many/0");
    File::create(desk.work.join("large")).unwrap().set_len(257 << 20).unwrap();
    for n in 1..20_000 {
        fs::hard_link(desk.work.join("many/0"), desk.work.join(format!("many/{n}"))).unwrap();
    }
    assert!(desk.undo.can_keep(&desk.paths("small absent")));
    assert!(!desk.undo.can_keep(&desk.paths("large")) && !desk.undo.can_keep(&desk.paths("many")));
    desk.step("g", "large", "rm large");
    assert_eq!(desk.undo().irreversible, ["rm large"]);
}

#[test]
fn many_files_and_a_pipe_are_kept_without_the_store_itself() {
    let mut desk = Desk::new("mkdir d; for n in $(seq 200); do echo $n >d/$n; done");
    let before = crate::picture(&desk.work.join("d"));
    desk.sh("mkfifo d/pipe");
    desk.undo = Undo::new(&desk.work.join("store"));
    desk.step("g", ".", "rm -r d");
    assert_eq!(desk.undo().changed_since.len(), 0);
    assert_eq!(crate::picture(&desk.work.join("d")), before);
}

#[test]
fn steps_last_a_day() {
    let desk = Desk::new("");
    desk.undo.cannot("old", "push", hour(0)).unwrap();
    desk.undo.cannot("new", "send", hour(10)).unwrap();
    assert_eq!(desk.undo.undo(hour(35)).unwrap(), None);
    fs::create_dir(desk.store.join(".00000002_0_crashed")).unwrap();
    desk.undo.prune(hour(25)).unwrap();
    assert_eq!(desk.steps().len(), 1);
    assert_eq!(desk.undo.latest(hour(25)).unwrap().unwrap().group, "new");
}

#[test]
fn the_oldest_steps_go_beyond_two_gigabytes() {
    let desk = Desk::new("");
    for n in 0..10 {
        desk.step("g", &n.to_string(), &format!(": >{n}"));
    }
    let steps = desk.steps();
    for step in &steps {
        File::create(step.join("data")).unwrap().set_len(250 << 20).unwrap();
    }
    desk.undo.prune(hour(1)).unwrap();
    assert_eq!(desk.steps(), steps[2..]);
}

#[test]
fn a_damaged_step_changes_nothing_and_does_not_bar_older_ones() {
    for part in ["data", "before.json", "after.json", "manifest.json"] {
        let desk = Desk::new("printf old >f");
        desk.step("one", "x", ": >x");
        desk.step("two", "f g", "mv f g");
        fs::write(desk.steps()[1].join(part), "bad").unwrap();
        assert_eq!((desk.undo().irreversible.len(), desk.read("g")), (1, "old".into()), "{part}");
        assert_eq!(desk.undo().restored, [": >x"]);
    }
}

#[test]
fn a_newer_format_is_refused_and_left_in_place() {
    let desk = Desk::new("");
    desk.undo.cannot("g", "push", hour(0)).unwrap();
    fs::write(desk.steps()[0].join("manifest.json"), r#"{"version":2}"#).unwrap();
    assert!(desk.undo.undo(hour(1)).unwrap_err().to_string().contains("a newer Clark"));
    assert_eq!(desk.steps().len(), 1);
}

#[test]
fn callers_at_once_each_undo_a_group_of_their_own() {
    let desk = &Desk::new("");
    let each = |work: &(dyn Fn(String) + Sync)| {
        std::thread::scope(|scope| (0..6).for_each(|n| drop(scope.spawn(move || work(n.to_string())))));
    };
    each(&|name| desk.step(&name, &name, &format!(": >{name}")));
    each(&|_| assert_eq!(Undo::new(&desk.store).undo(hour(1)).unwrap().unwrap().restored.len(), 1));
    assert!(desk.picture().is_empty());
}

/// Runs itself again with a small private file system as its temporary folder.
#[test]
fn a_full_disk_leaves_nothing_half_made() {
    if std::env::var_os("CLARK_TEST_SMALL_DISK").is_none() {
        let folder = tempfile::tempdir().unwrap();
        let on_small_disk = || {
            let mut command = Command::new("unshare");
            command.args(["-rm", "sh", "-c", r#"mount -t tmpfs -o size=1m none "$TMPDIR" && exec "$@""#, "sh"]);
            command.env("TMPDIR", folder.path()).env("CLARK_TEST_SMALL_DISK", "1");
            command
        };
        if !on_small_disk().arg("true").output().is_ok_and(|output| output.status.success()) {
            return println!("skipped: a private file system cannot be mounted");
        }
        let output = on_small_disk().arg(std::env::current_exe().unwrap()).arg("a_full_disk").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let desk = Desk::new("yes | head -c 300000 >f; yes | head -c 500000 >filler");
    assert!(matches!(desk.undo.keep("g", "edit", &desk.paths("f"), hour(0)), Err(UndoError::Store { .. })));
    assert!(desk.steps().is_empty());

    desk.sh("rm filler");
    let before = desk.picture();
    desk.step("g", "f", "printf new >f");
    desk.sh("yes | head -c 600000 >filler");
    let full = desk.picture();
    assert!(matches!(desk.undo.undo(hour(1)), Err(UndoError::Restore { .. })));
    assert_eq!(desk.picture(), full);
    desk.sh("rm filler");
    desk.undo();
    assert_eq!(desk.picture(), before);
}
