//! A hub on loopback that can misbehave, down to the socket.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use clark_models::Library;
use sha1::Sha1;
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub from: Option<usize>,
    pub authorization: Option<String>,
}

pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    length: u64,
    hangs: bool,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self { status, headers: Vec::new(), length: body.len() as u64, body, hangs: false }
    }

    /// As a plain web server sends a file: with ranges, and no digest.
    pub fn plain(request: &Request, content: &[u8]) -> Self {
        match request.from {
            None => Self::new(200, content),
            Some(from) if from >= content.len() => Self::new(416, ""),
            Some(from) => Self::new(206, &content[from..])
                .with("Content-Range", format!("bytes {from}-{}/{}", content.len() - 1, content.len())),
        }
    }

    pub fn file(request: &Request, content: &[u8]) -> Self {
        Self::plain(request, content).with("ETag", format!("\"{}\"", sha256(content)))
    }

    pub fn silence() -> Self {
        Self::new(0, "").then_hang()
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn cut_after(mut self, bytes: usize) -> Self {
        self.body.truncate(bytes);
        self
    }

    pub fn claiming(self, length: u64) -> Self {
        Self { length, ..self }
    }

    pub fn then_hang(self) -> Self {
        Self { hangs: true, ..self }
    }

    fn send(self, mut stream: &TcpStream) -> io::Result<()> {
        if self.status != 0 {
            let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
            let (status, length) = (self.status, self.length);
            write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n")?;
            stream.write_all(&self.body)?;
        }
        if self.hangs {
            io::copy(&mut stream, &mut io::sink())?;
        }
        Ok(())
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gets each request and the number of those before it.
    pub fn start(answer: impl Fn(&Request, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else { continue };
                let mut requests = requests.lock().unwrap();
                let reply = answer(&request, requests.len());
                requests.push(request);
                std::thread::spawn(move || reply.send(&stream));
            }
        });
        server
    }

    /// Lists `paths` in every repository, and serves a file for any path.
    pub fn listing(paths: &[&str]) -> Self {
        let entries: Vec<_> = paths.iter().map(|path| serde_json::json!({"type": "file", "path": path})).collect();
        let listing = serde_json::to_vec(&entries).unwrap();
        Self::start(move |request, _| match request.path.starts_with("/api/") {
            true => Reply::new(200, listing.clone()),
            false => Reply::file(request, &content_for(&request.path)),
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn library(&self, folder: impl AsRef<Path>) -> Library {
        library(folder, &[("HF_ENDPOINT", &self.url)])
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.into();
    let mut headers: HashMap<String, String> = lines
        .filter_map(|line| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.into())))
        .collect();
    let from = headers.get("range").and_then(|range| range.strip_prefix("bytes=")?.strip_suffix('-')?.parse().ok());
    Some(Request { path, from, authorization: headers.remove("authorization") })
}

pub fn library(folder: impl AsRef<Path>, vars: &[(&str, &str)]) -> Library {
    Library::from_vars(|name| match name {
        "CLARK_MODELS_DIR" => Some(folder.as_ref().into()),
        _ => vars.iter().find(|var| var.0 == name).map(|var| var.1.into()),
    })
    .unwrap()
}

/// A small file of the kind that its name says.
pub fn content_for(path: &str) -> Vec<u8> {
    let head = match path.rsplit('.').next() {
        Some("gguf") => "GGUF",
        Some("onnx") => "\x08",
        Some("safetensors") => "00000000{",
        _ => "{",
    };
    format!("{head}{path}").into()
}

pub fn gguf_of_size(size: usize) -> Vec<u8> {
    b"GGUF".iter().copied().chain((4..size).map(|at| (at % 251) as u8)).collect()
}

pub fn sha256(content: &[u8]) -> String {
    hex(&Sha256::digest(content))
}

pub fn git_blob(content: &[u8]) -> String {
    hex(&Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The names directly in `folder`, hidden ones too.
pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}
