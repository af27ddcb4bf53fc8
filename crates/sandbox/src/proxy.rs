//! The daemon's HTTP proxy. It accepts on sockets that the helper opened inside the sandbox, and connects outside.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::{Position, Url};

use crate::Network;
use crate::launch::Host;
use crate::registries::{Endpoint, Registries};

const MOST_CONNECTIONS: usize = 128;
const MOST_BLOCKED: usize = 20;
const LONGEST_HEAD: u64 = 32 * 1024;
const LONGEST_HOST: usize = 255;
const OWN_HEADERS: [&str; 6] =
    ["host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "content-length"];

pub(crate) struct Proxy {
    network: Network,
    registries: BTreeSet<Endpoint>,
    upstream_for_http: Option<Url>,
    upstream_for_tunnels: Option<Url>,
    no_proxy: String,
    blocked: Mutex<BTreeSet<String>>,
}

impl Proxy {
    pub fn new(host: &Host, registries: &Registries, network: Network) -> Self {
        let upstream = |name| {
            let given = host.variable(name).or(host.variable("ALL_PROXY")).or(registries.proxy.as_deref())?;
            Url::parse(&if given.contains("://") { given.to_owned() } else { format!("http://{given}") }).ok()
        };
        Self {
            network,
            registries: registries.endpoints.clone(),
            upstream_for_http: upstream("HTTP_PROXY"),
            upstream_for_tunnels: upstream("HTTPS_PROXY"),
            no_proxy: host.variable("NO_PROXY").unwrap_or_default().to_lowercase(),
            blocked: Mutex::default(),
        }
    }

    /// An open network needs it only to use the person's proxy without showing its password.
    pub fn is_needed(&self) -> bool {
        self.network == Network::Registries || self.upstream_for_http.is_some() || self.upstream_for_tunnels.is_some()
    }

    pub fn blocked(&self) -> Vec<String> {
        self.blocked.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// A listener at a local registry's address leads straight to that registry; any other speaks the proxy protocol.
    pub async fn serve(self: Arc<Self>, listener: std::net::TcpListener) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let registry = self.registries.iter().find(|registry| registry.loopback() == Some(address));
        let listener = TcpListener::from_std(listener)?;
        let mut connections = JoinSet::new();
        loop {
            if connections.len() >= MOST_CONNECTIONS {
                connections.join_next().await;
            }
            let (mut client, _) = listener.accept().await?;
            let (proxy, registry) = (self.clone(), registry.cloned());
            connections.spawn(async move {
                client.set_nodelay(true)?;
                match registry {
                    Some(registry) => copy_bidirectional(&mut client, &mut connect(&registry).await?).await.map(drop),
                    None => proxy.answer(BufReader::new(client)).await,
                }
            });
        }
    }

    async fn answer(&self, mut client: BufReader<TcpStream>) -> io::Result<()> {
        let Some(request) = Request::parse(&read_head(&mut client).await?) else {
            return refuse(client, "400 Bad Request", "expected CONNECT, or an http:// request of a stated length")
                .await;
        };
        let target = &request.target;
        if !self.admits(target) {
            return refuse(client, "403 Forbidden", &format!("{target} is not a package registry")).await;
        }
        let mut server = match self.open(&request).await {
            Ok(server) => server,
            Err(error) => return refuse(client, "502 Bad Gateway", &format!("{target}: {error}")).await,
        };
        if request.is_tunnel() {
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
            return copy_bidirectional(&mut client, &mut server).await.map(drop);
        }
        // Nothing past this request's body goes on: an upstream proxy would take it for a request to any host.
        copy(&mut (&mut client).take(request.length.unwrap_or(0)), &mut server).await?;
        copy(&mut server, &mut client).await.map(drop)
    }

    fn admits(&self, target: &Endpoint) -> bool {
        let admitted = self.network == Network::Open || self.registries.contains(target);
        let mut blocked = self.blocked.lock().unwrap_or_else(PoisonError::into_inner);
        if !admitted && blocked.len() < MOST_BLOCKED {
            blocked.insert(target.to_string());
        }
        admitted
    }

    fn upstream(&self, request: &Request) -> Option<&Url> {
        let target = &request.target;
        let exempt = self.no_proxy.split(',').map(str::trim).any(|entry| {
            let domain = entry.trim_start_matches(['*', '.']);
            let named = target.host == domain || target.host.ends_with(&format!(".{domain}"));
            entry == "*" || named || entry == target.to_string()
        });
        let upstream = if request.is_tunnel() { &self.upstream_for_tunnels } else { &self.upstream_for_http };
        upstream.as_ref().filter(|_| !exempt && target.loopback().is_none())
    }

    /// Returns a connection that is ready for the tunnel's bytes or the request's body.
    async fn open(&self, request: &Request) -> io::Result<BufReader<TcpStream>> {
        let Some(upstream) = self.upstream(request) else {
            let mut server = connect(&request.target).await?;
            if !request.is_tunnel() {
                server.write_all(request.head(&request.url[Position::BeforePath..], "").as_bytes()).await?;
            }
            return Ok(BufReader::new(server));
        };
        let address = Endpoint::of(upstream).filter(|_| upstream.scheme() == "http");
        let address = address.ok_or_else(|| io::Error::other("only an http:// upstream proxy can be used"))?;
        let mut server = BufReader::new(connect(&address).await?);
        let (target, authorization) = (&request.target, authorization(upstream));
        if !request.is_tunnel() {
            server.write_all(request.head(request.url.as_str(), &authorization).as_bytes()).await?;
            return Ok(server);
        }
        server
            .write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorization}\r\n").as_bytes())
            .await?;
        match read_head(&mut server).await?.split_whitespace().nth(1).unwrap_or("nothing") {
            "200" => Ok(server),
            status => Err(io::Error::other(format!("the upstream proxy answered {status}"))),
        }
    }
}

struct Request {
    method: String,
    url: Url,
    target: Endpoint,
    headers: String,
    length: Option<u64>,
}

impl Request {
    fn parse(head: &str) -> Option<Self> {
        let mut lines = head.lines();
        let mut words = lines.next()?.split_whitespace();
        let (method, address) = (words.next()?.to_owned(), words.next()?);
        let url = match method.as_str() {
            "CONNECT" => Url::parse(&format!("https://{address}")).ok()?,
            _ => Url::parse(address).ok().filter(|url| url.scheme() == "http")?,
        };
        let target = Endpoint::of(&url).filter(|target| target.host.len() <= LONGEST_HOST)?;
        let (mut headers, mut length) = (String::new(), None);
        for line in lines.take_while(|line| !line.is_empty()) {
            let (name, value) = line.split_once(':')?;
            let name = name.to_lowercase();
            if name == "transfer-encoding" || name.contains(char::is_whitespace) || value.contains('\r') {
                return None;
            }
            if name == "content-length" {
                length = Some(value.trim().parse().ok()?);
            }
            if !OWN_HEADERS.contains(&name.as_str()) {
                headers += &format!("{line}\r\n");
            }
        }
        Some(Self { method, url, target, headers, length })
    }

    fn is_tunnel(&self) -> bool {
        self.method == "CONNECT"
    }

    fn head(&self, address: &str, authorization: &str) -> String {
        let Self { method, url, headers, .. } = self;
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let length = self.length.map(|length| format!("Content-Length: {length}\r\n")).unwrap_or_default();
        format!(
            "{method} {address} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{authorization}{length}{headers}\r\n"
        )
    }
}

fn authorization(upstream: &Url) -> String {
    if upstream.username().is_empty() {
        return String::new();
    }
    // The form decoder undoes percent-encoding, once its own separators are escaped.
    let pair = format!("{}:{}", upstream.username(), upstream.password().unwrap_or_default());
    let pair = pair.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    let plain: String = url::form_urlencoded::parse(pair.as_bytes()).map(|(text, _)| text).collect();
    format!("Proxy-Authorization: Basic {}\r\n", base64::engine::general_purpose::STANDARD.encode(plain))
}

async fn connect(endpoint: &Endpoint) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(endpoint.to_string()).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

async fn read_head(stream: &mut BufReader<TcpStream>) -> io::Result<String> {
    let (mut head, mut limited) = (String::new(), stream.take(LONGEST_HEAD));
    while !head.ends_with("\r\n\r\n") && !head.ends_with("\n\n") {
        if limited.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

async fn refuse(mut client: BufReader<TcpStream>, status: &str, reason: &str) -> io::Result<()> {
    let body = format!("Clark's sandbox: {reason}\n");
    let reply = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    client.write_all(reply.as_bytes()).await
}
