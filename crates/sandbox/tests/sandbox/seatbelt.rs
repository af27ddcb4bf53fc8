use clark_sandbox::seatbelt::profile;
use clark_sandbox::{Job, Layout, Network};

#[test]
fn the_profile_denies_by_default_and_puts_deeper_rules_last() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    std::fs::create_dir_all(root.join("keys/shown")).unwrap();
    let job = Job {
        cwd: root.clone(),
        writable: vec![".".into()],
        read_only: vec![".git/ho\"oks".into()],
        hidden: vec!["keys".into()],
        revealed: vec!["keys/shown".into()],
        ..Job::default()
    };
    let (layout, root) = (Layout::of(&job, &[]), root.display());
    let closed = profile(&layout, Network::Registries, None);
    let rules = [
        "(deny default)".to_owned(),
        format!("(allow file-read-data file-write* (subpath \"{root}\"))"),
        format!("(deny file-write* (subpath \"{root}/.git/ho\\\"oks\"))"),
        format!("(deny file-write-unlink (literal \"{root}/.git\"))"),
        format!("(deny file-read-data file-write* (subpath \"{root}/keys\"))"),
        format!("(allow file-read-data (subpath \"{root}/keys/shown\"))"),
    ];
    assert!(rules.map(|rule| closed.find(&rule).unwrap_or_else(|| panic!("{rule} in {closed}"))).is_sorted());
    assert!(!closed.contains("*:*") && !closed.contains("unix-socket"));
    let open = profile(&layout, Network::Open, Some("/agent".as_ref()));
    assert!(open.contains("(remote ip \"*:*\")") && open.contains("(path-literal \"/agent\")"));
}
