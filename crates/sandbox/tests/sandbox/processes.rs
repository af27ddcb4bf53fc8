use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clark_sandbox::{Ending, Job, Kind, SandboxError, Terminal};
use tokio_util::sync::CancellationToken;

use crate::world::{PATIENCE, World, until};

for_each_kind!(
    endings_and_the_end_of_the_output_are_reported,
    the_tree_dies_however_the_command_ends,
    the_tree_dies_when_the_daemon_is_killed,
    other_processes_are_out_of_reach,
    a_terminal_takes_keys_and_shows_its_screen,
    dropping_a_terminal_ends_its_tree,
);

/// Leaves a background job, a new session and an orphan, each named after the workspace.
const SPREAD: &str = r#"ln -sf /bin/bash "$PWD/nap"; nap="$PWD/nap"; rest='echo >> started; sleep 60; :'; : > started
    "$nap" -c "$rest" & setsid "$nap" -c "$rest" & (setsid "$nap" -c "trap '' TERM HUP; $rest" &)
    until [ $(wc -l < started) = 3 ]; do sleep 0.01; done"#;

fn spread(world: &World, then: &str) -> Job {
    world.job(&format!("{SPREAD}; {then}"))
}

fn living(world: &World) -> usize {
    let name = world.workspace.join("nap");
    let commands =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    commands.filter(|command| command.starts_with(name.as_os_str().as_bytes())).count()
}

async fn endings_and_the_end_of_the_output_are_reported(kind: Kind) {
    let world = World::new(kind);
    let finished = world.run(world.job("yes ệ | head -n 1000000; echo -n last; echo oops >&2; (exit 3) | cat")).await;
    assert_eq!((finished.ending, finished.stderr.as_str()), (Ending::Exited(3), "oops\n"));
    assert!(
        finished.stdout.starts_with("[3992004 earlier bytes left out]\nệ\n") && finished.stdout.ends_with("ệ\nlast")
    );
    assert_eq!(world.run(world.job("kill -9 $$")).await.ending, Ending::Killed);
    assert_eq!(world.run(world.job("exit 137")).await.ending, Ending::Exited(137));
}

async fn the_tree_dies_however_the_command_ends(kind: Kind) {
    let world = World::new(kind);
    let (sandbox, stop) = (world.sandbox(), CancellationToken::new());
    let finished = sandbox.run(spread(&world, "true"), stop.clone()).await.unwrap();
    assert_eq!((finished.ending, living(&world)), (Ending::Exited(0), 0));

    let brief = Job { deadline: Some(Duration::from_millis(500)), ..spread(&world, "sleep 60") };
    assert_eq!((sandbox.run(brief, stop.clone()).await.unwrap().ending, living(&world)), (Ending::TimedOut, 0));

    let endless = Job { deadline: None, ..spread(&world, "sleep 60") };
    tokio::select! {
        _ = sandbox.run(endless.clone(), stop.clone()) => panic!("it ended by itself"),
        () = until(|| living(&world) >= 3) => {}
    }
    until(|| living(&world) == 0).await;

    let stopping = async {
        until(|| living(&world) >= 3).await;
        stop.cancel();
    };
    let (finished, ()) = tokio::join!(sandbox.run(endless, stop.clone()), stopping);
    assert_eq!((finished.unwrap().ending, living(&world)), (Ending::Stopped, 0));

    assert_eq!(sandbox.run(world.job("touch ran"), stop).await.unwrap().ending, Ending::Stopped);
    assert!(!world.workspace.join("ran").exists());
}

#[tokio::test]
async fn the_tree_dies_without_a_sandbox_too() {
    the_tree_dies_however_the_command_ends(Kind::None).await;
}

/// The test starts itself again, to be the daemon.
async fn the_tree_dies_when_the_daemon_is_killed(kind: Kind) {
    const WORKSPACE: &str = "DAEMON_IN_WORKSPACE";
    if let Some(workspace) = std::env::var_os(WORKSPACE) {
        let mut world = World::under(kind, Path::new(&workspace).parent().unwrap());
        world.workspace = workspace.into();
        world.run(Job { deadline: Some(PATIENCE * 3), ..spread(&world, "sleep 60") }).await;
        return;
    }
    let world = World::new(kind);
    let test = format!("the_tree_dies_when_the_daemon_is_killed::{}", kind.name().to_lowercase());
    let mut daemon = Command::new(std::env::current_exe().unwrap());
    let mut daemon = daemon.arg(test).env(WORKSPACE, &world.workspace).stdout(Stdio::null()).spawn().unwrap();
    until(|| living(&world) >= 3).await;
    daemon.kill().unwrap();
    daemon.wait().unwrap();
    until(|| living(&world) == 0).await;
}

async fn other_processes_are_out_of_reach(kind: Kind) {
    let world = World::new(kind);
    let mut other = tokio::process::Command::new("sleep").arg("60").kill_on_drop(true).spawn().unwrap();
    let pid = other.id().unwrap();
    let trace = format!("python3 -c 'import ctypes; exit(ctypes.CDLL(None).ptrace(0x4206, {pid}, 0, 0))'");
    for command in [format!("cat /proc/{pid}/cmdline"), format!("kill {pid}"), trace, "cat /proc/$PPID/environ".into()]
    {
        world.assert_fails(world.job(&command)).await;
    }
    assert_eq!(world.output("kill -9 $PPID; echo helper lives; ls /dev/fd/").await, "helper lives\n0\n1\n2\n3\n");
    assert!(other.try_wait().unwrap().is_none());
}

async fn shows(terminal: &Terminal, wanted: impl Fn(&Terminal) -> bool) {
    let mut changes = terminal.changes();
    let seen = tokio::time::timeout(PATIENCE, changes.wait_for(|()| wanted(terminal))).await.is_ok();
    assert!(seen, "{}", terminal.screen());
}

async fn a_terminal_takes_keys_and_shows_its_screen(kind: Kind) {
    let world = World::new(kind);
    let terminal = world.sandbox().terminal(world.job("bash --norc"), CancellationToken::new()).await.unwrap();
    let answers = async |keys, text| {
        terminal.write(keys).unwrap();
        shows(&terminal, |terminal| terminal.screen().contains(text)).await;
    };
    answers("printf '\\e[2J\\e[H\\e[31m'; stty size > /dev/stdout\r", "24 100").await;
    answers("python3 -c 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b\"x\")'\r", "not permitted").await;
    answers("(echo busy$((1+1)); exec sleep 60)\r", "busy2").await;
    answers("\x03", "^C").await;
    answers("echo status $?\r", "status 130").await;
    assert!(matches!(terminal.write(&"x".repeat(100_000)), Err(SandboxError::TerminalFull)));
    assert_eq!(terminal.ending(), None);
    terminal.write("exit 4\r").unwrap();
    shows(&terminal, |terminal| terminal.ending() == Some(Ending::Exited(4))).await;
    assert!(matches!(terminal.write("x"), Err(SandboxError::TerminalEnded)));
}

async fn dropping_a_terminal_ends_its_tree(kind: Kind) {
    let world = World::new(kind);
    let job = Job { deadline: None, ..spread(&world, "sleep 60") };
    let terminal = world.sandbox().terminal(job, CancellationToken::new()).await.unwrap();
    until(|| living(&world) >= 3).await;
    drop(terminal);
    until(|| living(&world) == 0).await;
}

#[tokio::test]
#[ignore = "a measurement"]
async fn measure_overhead_and_stopping() {
    let median = |mut times: Vec<Duration>| *times.select_nth_unstable(25).1;
    let bare = (0..51).map(|_| {
        let start = Instant::now();
        assert!(Command::new("/bin/bash").args(["-c", "true"]).status().unwrap().success());
        start.elapsed()
    });
    println!("bare bash: {:?}", median(bare.collect()));
    for kind in [Kind::Bubblewrap, Kind::Landlock] {
        let world = World::new(kind);
        let (sandbox, stop, mut times) = (world.sandbox(), CancellationToken::new(), Vec::new());
        for _ in 0..51 {
            let start = Instant::now();
            assert!(sandbox.run(world.job("true"), stop.clone()).await.unwrap().succeeded());
            times.push(start.elapsed());
        }
        let stopping = async {
            until(|| living(&world) >= 3).await;
            stop.cancel();
            Instant::now()
        };
        let (_, stopped) = tokio::join!(sandbox.run(spread(&world, "sleep 60"), stop.clone()), stopping);
        println!("{}: {:?}, stops in {:?}", kind.name(), median(times), stopped.elapsed());
    }
}
