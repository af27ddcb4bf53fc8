use crate::{Desk, hour, kept};

#[test]
fn what_changed_since_is_left_alone_and_its_copy_is_kept() {
    for (path, effect, later, named) in [
        ("d/f", "printf new >d/f", "printf now >d/f", "d/f"),
        ("d/f", "printf new >d/f", "cp -p d/f t; printf now >d/f; touch -r t d/f", "d/f"),
        ("d/f", "printf new >d/f", "rm d/f", "d/f"),
        ("d/f", "rm d/f", "printf again >d/f", "d/f"),
        ("d", "rm -r d", "mkdir d; printf other >d/g", "d"),
        ("d", "rm -r d", "ln -s elsewhere d", "d"),
        ("d/f", "printf new >d/f", "mv d/f elsewhere; ln -s ../elsewhere/f d/f", "d/f"),
        ("d/f", "rm d/f", "rmdir d; ln -s elsewhere d", "d/f"),
        ("d/f", "printf new >d/f", "mv d e; ln -s e d", "d/f"),
        ("d/f", "rm d/f", "mv d e; mkdir d", "d/f"),
        (".", "rm d/f", "rmdir d; ln -s elsewhere d", "d/f"),
    ] {
        let desk = Desk::new("mkdir d elsewhere; printf old >d/f");
        desk.step("g", path, effect);
        desk.sh(later);
        let newer = desk.picture();
        let undone = desk.undo();
        assert_eq!(desk.picture(), newer, "{later}");
        assert_eq!((&undone.changed_since, undone.restored.len()), (&desk.paths(named), 0), "{later}");
        desk.undo.prune(hour(1000)).unwrap();
        assert_eq!(kept(&undone), ["old"], "{later}");
    }
}

#[test]
fn the_rest_of_a_step_is_undone_around_newer_work() {
    let desk = Desk::new("mkdir d; printf old | tee d/a d/b d/c >/dev/null");
    desk.step("g", "d", "printf new | tee d/a d/b >/dev/null");
    desk.sh("printf mine | tee d/b d/c d/e >/dev/null");
    let undone = desk.undo();
    assert_eq!(["d/a", "d/b", "d/c", "d/e"].map(|name| desk.read(name)), ["old", "mine", "mine", "mine"]);
    assert_eq!((undone.changed_since, undone.restored.len()), (desk.paths("d/b"), 1));
}

#[test]
fn a_created_folder_stays_for_what_was_put_in_it() {
    for (path, named) in [("d", "d"), ("d/made", "")] {
        let desk = Desk::new("");
        desk.step("g", path, "mkdir d; printf 1 >d/made");
        desk.sh("printf mine >d/mine");
        assert_eq!(desk.undo().changed_since, desk.paths(named));
        assert_eq!(Vec::from_iter(desk.picture().into_keys()), desk.paths("d d/mine"));
    }
}

#[test]
fn a_hard_link_is_not_written_through() {
    let desk = Desk::new("printf old >f");
    desk.step("g", "f", "printf new >f");
    desk.sh("ln f other");
    desk.undo();
    assert_eq!([desk.read("f"), desk.read("other")], ["old", "new"]);
}
