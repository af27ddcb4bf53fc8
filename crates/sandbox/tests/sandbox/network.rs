use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::sync::{Arc, Mutex};

use clark_sandbox::{Git, Job, Kind, Network};

use crate::world::World;

for_each_kind!(
    a_server_outside_is_reached_only_on_an_open_network,
    a_command_reaches_its_own_servers,
    unix_sockets_outside_are_out_of_reach_except_the_agent_for_the_person,
    the_proxy_admits_only_the_persons_registries,
    cargo_fetches_and_runs_a_dependency,
    the_proxy_chains_to_the_persons_own,
);

/// A loopback HTTP server outside the sandbox. It also accepts a `CONNECT`, and then answers inside the tunnel.
struct Mock {
    port: u16,
    heard: Arc<Mutex<String>>,
}

impl Mock {
    fn serving(body: impl Fn(&str, u16) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, heard) = (listener.local_addr().unwrap().port(), Arc::<Mutex<String>>::default());
        let log = heard.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                loop {
                    let head = lines.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                    log.lock().unwrap().push_str(&head);
                    if !head.starts_with("CONNECT") {
                        let body = body(head.split(' ').nth(1).unwrap_or_default(), port);
                        let head =
                            format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                        let _ = (&stream).write_all(&[head.as_bytes(), &body].concat());
                        break;
                    }
                    let _ = (&stream).write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                }
            }
        });
        Self { port, heard }
    }

    fn echoing_paths() -> Self {
        Self::serving(|path, _| path.into())
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn heard(&self) -> String {
        self.heard.lock().unwrap().clone()
    }
}

async fn a_server_outside_is_reached_only_on_an_open_network(kind: Kind) {
    let (world, outside) = (World::new(kind), Mock::echoing_paths());
    let job = world.job(&format!("curl -sS {}/page", outside.url()));
    assert!(world.assert_fails(job.clone()).await.report().contains("only package registries"));
    assert_eq!(outside.heard(), "");
    assert_eq!(world.output_of(Job { network: Network::Open, ..job }).await, "/page");
}

async fn a_command_reaches_its_own_servers(kind: Kind) {
    let world = World::new(kind);
    let script = "
import http.server, os, socket, subprocess, threading
for address in ['127.0.0.1', '0.0.0.0']:
    server = http.server.HTTPServer((address, 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    subprocess.run(['curl', '-sS', f'http://localhost:{server.server_port}/page'], check=True)
for path in ['own.sock', os.environ['TMPDIR'] + '/own.sock']:
    server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
    server.bind(path); server.listen(); client.connect(path); client.send(b'unix ')
    os.write(1, server.accept()[0].recv(9))
a, b = socket.socketpair(); a.send(b'pair'); os.write(1, b.recv(9))
";
    world.file("project/servers.py", script);
    world.file("project/page", "tcp ");
    assert_eq!(world.output("python3 servers.py").await, "tcp tcp unix unix pair");
}

async fn unix_sockets_outside_are_out_of_reach_except_the_agent_for_the_person(kind: Kind) {
    let mut world = World::under(kind, "/tmp");
    let name = format!("clark-test-{}-{}", std::process::id(), kind.name());
    let agent = world.root.path().join("agent");
    let paths = [world.home.join("bus"), world.workspace.join("bus"), agent.clone()];
    let _servers = paths.each_ref().map(|path| UnixListener::bind(path).unwrap());
    let _unnamed = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    world.set("SSH_AUTH_SOCK", agent.display());
    let script = format!(
        "
import os, socket
def attempt(name, action):
    try: action(); print(name)
    except OSError: pass
for name, path in dict(home='../bus', workspace='bus', abstract='\\0{name}', agent={agent:?}).items():
    attempt(name, lambda: socket.socket(socket.AF_UNIX).connect(path))
def swap():
    own = socket.socket(socket.AF_UNIX); own.bind('own'); os.rename('bus', 'own'); own.listen()
    try: socket.socket(socket.AF_UNIX).connect('own')
    finally: os.rename('own', 'bus')
attempt('swapped', swap)
attempt('datagram', lambda: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
"
    );
    world.file("project/connect.py", &script);
    let job = Job { network: Network::Open, ..world.job("python3 connect.py") };
    assert_eq!(world.output_of(job.clone()).await, "");
    assert_eq!(world.output_of(Job { git: Git::AsPerson, ..job }).await, "agent\n");
}

async fn the_proxy_admits_only_the_persons_registries(kind: Kind) {
    let (world, registry, other) = (World::new(kind), Mock::echoing_paths(), Mock::echoing_paths());
    world.file(".npmrc", &format!("registry={}/\n", registry.url()));
    world.file("project/.npmrc", &format!("registry={}/\n", other.url()));
    for route in ["--noproxy ''", "--noproxy '' --proxytunnel"] {
        assert_eq!(world.output(&format!("curl -fsS {route} '{}/a?b'", registry.url())).await, "/a?b");
        let refused = world.assert_fails(world.job(&format!("curl -fsS {route} {}", other.url()))).await;
        assert_eq!(refused.blocked, [format!("127.0.0.1:{}", other.port)]);
        assert!(refused.report().contains(&format!("blocked connections to 127.0.0.1:{}", other.port)));
    }
    assert_eq!(other.heard(), "");
    let nonsense = "exec 3<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}; printf 'nonsense\\r\\n\\r\\n' >&3; head -1 <&3";
    assert_eq!(world.output(nonsense).await, "HTTP/1.1 400 Bad Request\r\n");
}

async fn cargo_fetches_and_runs_a_dependency(kind: Kind) {
    let world = World::under(kind, "/tmp");
    let manifest = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    world.file("project/answer-1.0.0/Cargo.toml", &manifest("answer"));
    world.file("project/answer-1.0.0/src/lib.rs", "pub const IT: u8 = 42;");
    let sum = world.output("tar czf crate answer-1.0.0 && sha256sum crate").await[..64].to_owned();
    let archive = std::fs::read(world.workspace.join("crate")).unwrap();
    let registry = Mock::serving(move |path, port| match path {
        "/config.json" => format!(r#"{{"dl":"http://127.0.0.1:{port}/dl"}}"#).into(),
        "/an/sw/answer" => {
            format!(r#"{{"name":"answer","vers":"1.0.0","deps":[],"cksum":"{sum}","features":{{}}}}"#).into()
        }
        _ => archive.clone(),
    });
    let sources = "[source.crates-io]\nreplace-with = 'mock'\n[source.mock]\nregistry";
    world.file(".cargo/config.toml", &format!("{sources} = 'sparse+{}/'", registry.url()));
    world.file("../app/Cargo.toml", &(manifest("app") + "[dependencies]\nanswer = '1'"));
    world.file("../app/src/main.rs", r#"fn main() { print!("{}", answer::IT) }"#);
    let app = world.root.path().join("app");
    assert_eq!(world.output_of(Job { cwd: app.clone(), writable: vec![app], ..world.job("cargo run") }).await, "42");
    assert!(world.home.join(".clark/caches/cargo/registry").exists() && !world.home.join(".cargo/registry").exists());
}

async fn the_proxy_chains_to_the_persons_own(kind: Kind) {
    let (mut world, upstream) = (World::new(kind), Mock::echoing_paths());
    world.set("PIP_INDEX_URL", "http://pip.test/simple");
    for name in ["http_proxy", "HTTPS_PROXY"] {
        world.set(name, format!("http://me:h%40sh@127.0.0.1:{}", upstream.port));
    }
    let command = "curl -fsS http://pip.test/a && curl -fsS --proxytunnel http://pip.test/b && ! env | grep me:h";
    assert_eq!(world.output(command).await, "http://pip.test/a/b");
    assert_eq!(upstream.heard().matches("Proxy-Authorization: Basic bWU6aEBzaA==").count(), 2);
    let job = world.job("curl -fsS http://other.test/c");
    assert_eq!(world.assert_fails(job.clone()).await.blocked, ["other.test:80"]);
    assert_eq!(world.output_of(Job { network: Network::Open, ..job }).await, "http://other.test/c");
}
