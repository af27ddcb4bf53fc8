use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use clark_undo::{Pending, Undone};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Desk, hour};

const TREE: &str = "mkdir -p a/a a/c; printf 1 >a/b; printf 2 >a/a/a; printf 3 >b; ln -s a c; chmod 751 a/a b
    touch -t 200101010000 a/b a/a";

#[test]
fn each_kind_of_change_comes_back_exactly() {
    for (paths, script) in [
        ("b", "printf 4 >b"),
        ("b", "chmod 600 b"),
        ("a/b", "touch a/b"),
        ("a a/b", "rm -r a"),
        ("a d", "mv a d"),
        ("b a/b", "mv b a/b"),
        ("c", "rm c; ln -s nowhere c"),
        ("c/", "rm c"),
        ("c/b", "rm c/b"),
        ("a/../b", "rm b"),
        ("a b", "rm -r a b; mkdir b; printf 5 >a; printf 6 >b/x"),
        ("a", "rm -r a && mkdir -p a/new && printf built >a/b"),
        ("x/y/z x/w", "mkdir -p x/y; printf 7 >x/y/z; printf 8 >x/w"),
        ("x/y", "mkdir x"),
        ("x", "mkdir -p x/y; printf 7 >x/y/z; chmod -R a-w x"),
        ("a", "printf 7 >a/b; chmod -R a-w a"),
        (".", "rm -r ./*"),
    ] {
        let desk = Desk::new(TREE);
        let before = desk.picture();
        desk.step("g", paths, script);
        assert_eq!(desk.undo(), Undone { restored: vec![script.into()], ..Undone::default() });
        assert_eq!(desk.picture(), before, "{script}");
    }
}

#[test]
fn a_read_only_folder_comes_back_with_its_time_and_its_odd_names() {
    let desk = Desk::new(r#"mkdir d; printf 1 >"d/$(printf 'a\nb\377')"; chmod 555 d; touch -t 200101010000 d"#);
    let state = || (desk.picture(), desk.work.join("d").metadata().unwrap().mtime());
    let before = state();
    desk.step("g", "d", "chmod 755 d; rm -r d");
    desk.undo();
    assert_eq!(state(), before);
    desk.sh("chmod 755 d");
}

#[test]
fn groups_come_back_one_at_a_time_newest_step_first() {
    let desk = Desk::new("printf 0 >f");
    desk.step("one", "f", "printf 1 >f");
    desk.step("two", "f", "printf 2 >f");
    desk.undo.cannot("two", "push main to origin", hour(0)).unwrap();
    desk.step("two", "f g", "mv f g");
    desk.step("three", "f", "true");
    assert_eq!(desk.undo.latest(hour(1)).unwrap(), Some(Pending { group: "two".into(), paths: desk.paths("f g") }));
    let undone = desk.undo();
    assert_eq!(undone.restored, ["mv f g", "printf 2 >f"]);
    assert_eq!(undone.irreversible, ["push main to origin"]);
    assert_eq!(desk.read("f"), "1");
    desk.undo();
    assert_eq!(desk.read("f"), "0");
    assert_eq!(desk.undo.undo(hour(1)).unwrap(), None);
}

#[test]
fn an_unsealed_step_is_undone_and_what_it_displaces_is_kept() {
    let desk = Desk::new("printf old >f");
    let before = desk.picture();
    let step = desk.keep("g", "edit", "f new");
    desk.sh("printf edited >f; printf made >new");
    let undone = desk.undo();
    assert_eq!(desk.picture(), before);
    assert_eq!(crate::kept(&undone), ["edited", "made"]);
    desk.undo.seal(step).unwrap();
    assert_eq!(desk.undo.latest(hour(1)).unwrap(), None);
}

#[test]
fn an_interrupted_undo_is_finished() {
    let desk = Desk::new("mkdir d; printf 1 >d/a; printf 2 >d/b; cp -p d/a spare");
    let before = desk.picture();
    desk.step("g", "d", "rm -r d");
    desk.sh("mkdir -m 700 d; cp -p spare d/a");
    assert_eq!(desk.undo().kept_in, None);
    assert_eq!(desk.picture(), before);
}

#[derive(Clone, Debug)]
enum Change {
    Write(String),
    Delete,
    MoveTo(String),
    MakeFolder,
    Link,
    Mode(u32),
}

const PATH: &str = "[abd](/[abc]){0,2}";

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        "[0-9]{0,2}".prop_map(Change::Write),
        Just(Change::Delete),
        PATH.prop_map(Change::MoveTo),
        Just(Change::MakeFolder),
        Just(Change::Link),
        (0o700..=0o777u32).prop_map(Change::Mode),
    ]
}

/// A change that makes no sense for the path fails, as a command would.
fn apply(desk: &Desk, path: &Path, change: &Change) -> std::io::Result<()> {
    match change {
        Change::Write(text) => fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)),
        Change::Delete => fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)),
        Change::MoveTo(to) => fs::rename(path, desk.work.join(to)),
        Change::MakeFolder => fs::create_dir_all(path),
        Change::Link => symlink("no/where", path),
        Change::Mode(mode) => fs::set_permissions(path, Permissions::from_mode(*mode)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_changes_come_back_exactly(groups in prop::collection::vec(prop::collection::vec((PATH, change()), 1..6), 1..4)) {
        let desk = Desk::new(TREE);
        let mut pictures = Vec::new();
        for (number, changes) in groups.iter().enumerate() {
            let (group, before) = (number.to_string(), desk.picture());
            for (path, change) in changes {
                let names = if let Change::MoveTo(to) = change { format!("{path} {to}") } else { path.clone() };
                let step = desk.keep(&group, "change", &names);
                let _ = apply(&desk, &desk.work.join(path), change);
                desk.undo.seal(step).unwrap();
            }
            if desk.undo.latest(hour(1)).unwrap().is_some_and(|pending| pending.group == group) {
                pictures.push(before);
            } else {
                prop_assert_eq!(desk.picture(), before);
            }
        }
        for before in pictures.into_iter().rev() {
            let undone = desk.undo();
            prop_assert!(undone.changed_since.is_empty() && undone.irreversible.is_empty(), "{undone:?}");
            prop_assert_eq!(desk.picture(), before);
        }
    }
}
