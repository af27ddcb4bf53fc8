use std::fs;
use std::os::unix::fs::PermissionsExt;

use clark_sandbox::{Git, Job, Kind, Sandbox, SandboxError};
use tokio_util::sync::CancellationToken;

use crate::world::World;

for_each_kind!(
    writes_stay_in_the_workspace,
    a_workspace_and_tools_under_tmp_work_while_the_rest_of_tmp_is_private,
    hidden_paths_cannot_be_read_unless_revealed,
    protected_paths_in_the_workspace_cannot_be_changed_made_or_moved,
    the_environment_is_an_allowlist,
    registry_settings_come_without_their_tokens,
    git_has_an_identity_and_gets_credentials_only_as_the_person,
);

async fn writes_stay_in_the_workspace(kind: Kind) {
    let world = World::new(kind);
    let notes = world.file("notes", "mine");
    let before = fs::metadata(&notes).unwrap();
    let inside = "mkdir a && echo hi > a/b && chmod 700 a/b && touch -d @5 a/b && cp -a a c && mv c/b . && ln -s b l \
                  && tar cf - a l | tar xf - -C $TMPDIR && echo > $XDG_CACHE_HOME/x && stat -c '%a %Y' b && cat <(cat b)";
    assert_eq!(world.output(inside).await, "700 5\nhi\n");
    for command in [
        "echo x > ../new",
        "echo x >> ~/notes",
        "ln -s ../notes link && echo x > link",
        "ln ../notes hard",
        "rm ../notes",
        "chmod 777 ../notes",
        "touch -c -d @5 ../notes",
        "mv $CARGO_HOME $CARGO_HOME.old",
    ] {
        world.assert_fails(world.job(command)).await;
    }
    let after = fs::metadata(&notes).unwrap();
    assert_eq!((after.permissions(), after.modified().unwrap()), (before.permissions(), before.modified().unwrap()));
    assert!(world.run(world.job("echo x > ../new")).await.report().contains("only in the workspace"));
}

async fn a_workspace_and_tools_under_tmp_work_while_the_rest_of_tmp_is_private(kind: Kind) {
    let mut world = World::under(kind, "/tmp");
    let tool = world.file("../bin/greet", "#!/bin/sh\necho hello");
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    world.file("../other", "someone's");
    world.set("PATH", format!("{}/bin:/usr/bin:/bin", world.root.path().display()));
    let temporary = world.output("greet > greeting && mktemp").await;
    assert_eq!(fs::read_to_string(world.workspace.join("greeting")).unwrap(), "hello\n");
    assert!(!fs::exists(temporary.trim()).unwrap());
    world.assert_fails(world.job("cat ~/../other")).await;
}

async fn hidden_paths_cannot_be_read_unless_revealed(kind: Kind) {
    let world = World::new(kind);
    let token = world.file(".clark/token", "hush-1");
    let inside = world.file("project/.env", "hush-2");
    world.file(".clark/key", "hush-3");
    world.file("notes", "plain");
    let command = "cat ~/notes ~/.clark/token ~/.clark/key .env /proc/*/root$HOME/.clark/key; cp .env copy; cat copy";
    let mut job = world.job(command);
    job.hidden.extend([inside, world.home.join("missing")]);
    assert_eq!(world.run(job.clone()).await.stdout, "plain");
    assert_eq!(world.run(Job { revealed: vec![token], ..job }).await.stdout, "plainhush-1");
}

async fn protected_paths_in_the_workspace_cannot_be_changed_made_or_moved(kind: Kind) {
    let world = World::new(kind);
    let config = world.file("project/.git/config", "kept");
    world.file("project/src/main.rs", "");
    let read_only = vec![config.clone(), ".git/hooks".into(), "AGENTS.md".into()];
    let job = |command| Job { read_only: read_only.clone(), ..world.job(command) };
    for command in ["echo x > .git/config", "rm .git/config", "mv .git old", "echo x > AGENTS.md"] {
        world.assert_fails(job(command)).await;
    }
    world.assert_fails(job("mkdir -p .git/hooks && echo x > .git/hooks/pre-commit")).await;
    assert_eq!(world.output_of(job("echo x > src/new && cat .git/config")).await, "kept");
    assert_eq!(world.run(job("echo x > new")).await.succeeded(), kind == Kind::Bubblewrap);
    assert!(!world.workspace.join("AGENTS.md").exists() && !world.workspace.join(".git/hooks").exists());
}

async fn the_environment_is_an_allowlist(kind: Kind) {
    let mut world = World::new(kind);
    for name in
        ["CLARK_TOKEN", "OPENAI_API_KEY", "DISPLAY", "SSH_AUTH_SOCK", "CARGO_REGISTRY_TOKEN", "UV_PUBLISH_PASSWORD"]
    {
        world.set(name, "hush");
    }
    world.set("PIP_INDEX_URL", "https://me:hush@pip.test/simple");
    world.set("LC_TIME", "C");
    let job = Job { env: vec![("GIVEN".into(), "yes".into())], ..world.job("env; cat") };
    let printed = world.output_of(job).await;
    assert!(!printed.contains("hush"), "{printed}");
    for line in ["GIVEN=yes", "LC_TIME=C", "GIT_TERMINAL_PROMPT=0", "PIP_INDEX_URL=https://pip.test/simple"] {
        assert!(printed.contains(line), "{line} in {printed}");
    }
}

async fn registry_settings_come_without_their_tokens(kind: Kind) {
    let world = World::new(kind);
    let npmrc = world.file(".npmrc", "registry=https://npm.test/\n//npm.test/:_authToken=hush==\n");
    world.file(".config/pip/pip.conf", "[global]\nextra-index-url =\n  https://me:hush@pip.test/\n");
    world.file(".cargo/config.toml", "[registries]\nwork = { index = 'sparse+https://cargo.test/', token = 'hush' }");
    let credentials = world.file(".cargo/credentials.toml", "[registry]\ntoken = 'hush-cargo'");
    let job = world
        .job("cat $NPM_CONFIG_USERCONFIG $PIP_CONFIG_FILE $CARGO_HOME/*.toml ~/.npmrc ~/.config/pip/* ~/.cargo/*.toml");
    let printed = world.run(job.clone()).await.stdout;
    assert!(!printed.contains("hush"), "{printed}");
    assert!(["npm.test", "  https://pip.test/", "cargo.test"].iter().all(|name| printed.contains(name)), "{printed}");
    let command = "cat $NPM_CONFIG_USERCONFIG $CARGO_HOME/credentials.toml".into();
    let printed = world.output_of(Job { command, revealed: vec![npmrc, credentials], ..job }).await;
    assert!(printed.contains("hush==") && printed.contains("hush-cargo"), "{printed}");
}

async fn git_has_an_identity_and_gets_credentials_only_as_the_person(kind: Kind) {
    let world = World::new(kind);
    world.file(".gitconfig", "[user]\nname = Lan\nemail = lan@example.test\n");
    world.file(".ssh/id", "key");
    assert_eq!(world.output("git init -q && git commit -q --allow-empty -m a && git log --format=%an").await, "Lan\n");
    world.assert_fails(world.job("cat ~/.ssh/id")).await;
    assert_eq!(world.output_of(Job { git: Git::AsPerson, ..world.job("cat ~/.ssh/id") }).await, "key");
    world.assert_fails(Job { git: Git::AsPerson, ..world.job("echo x > ~/.ssh/id") }).await;
}

#[tokio::test]
async fn a_bad_folder_or_helper_is_named() {
    let world = World::new(Kind::Bubblewrap);
    let run = async |sandbox: Sandbox, job| sandbox.run(job, CancellationToken::new()).await.unwrap_err();
    let missing = Job { cwd: world.home.join("missing"), ..world.job("true") };
    assert!(matches!(run(world.sandbox(), missing).await, SandboxError::NoFolder(_)));
    let hidden = Job { hidden: vec![world.home.clone()], ..world.job("true") };
    assert!(matches!(run(world.sandbox(), hidden).await, SandboxError::HiddenFolder(_)));
    let broken = Sandbox::new(world.home.join("no-helper"), world.home.join("caches"), world.home.clone());
    assert_eq!(broken.kind(), Kind::None);
    assert!(run(broken, world.job("true")).await.to_string().contains("no-helper"));
}
