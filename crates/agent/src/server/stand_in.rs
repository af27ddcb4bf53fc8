//! A chat server on loopback that sends exactly the bytes it is given.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use crate::ServerModel;

pub enum Answer {
    Close(String),
    /// Keeps the connection open until the client leaves.
    Hold(String),
}

pub fn status(code: u16, body: &str) -> Answer {
    Answer::Close(format!("HTTP/1.0 {code} X\r\nContent-Type: application/json\r\n\r\n{body}"))
}

/// The start of a stream, with no end.
pub fn deltas(deltas: &[Value]) -> String {
    let frames = deltas.iter().map(|delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]})));
    frames.fold("HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n".into(), |all, frame| all + &frame)
}

pub fn whole(frames: &[Value]) -> Answer {
    Answer::Close(deltas(frames) + "data: [DONE]\n\n")
}

pub fn says(text: &str) -> Answer {
    whole(&[json!({"content": text})])
}

#[derive(Clone)]
pub struct Seen {
    /// The request line and headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct StandIn {
    pub url: String,
    pub client_left: Arc<Notify>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl StandIn {
    /// Gives the answers in order, one for each request, and then refuses connections.
    pub async fn start<const N: usize>(answers: [Answer; N]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Self { url, client_left: Arc::default(), seen: Arc::default() };
        let (seen, client_left) = (server.seen.clone(), server.client_left.clone());
        tokio::spawn(async move {
            for answer in answers {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let request = read_request(&mut socket).await;
                seen.lock().unwrap().push(request);
                let (Answer::Close(bytes) | Answer::Hold(bytes)) = &answer;
                socket.write_all(bytes.as_bytes()).await.ok();
                if let Answer::Hold(_) = answer {
                    socket.read_to_end(&mut Vec::new()).await.ok();
                    client_left.notify_one();
                }
            }
        });
        server
    }

    pub fn model(&self) -> ServerModel {
        ServerModel::new(&self.url, Some("small"), None).unwrap()
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> Seen {
    let mut head = String::new();
    while socket.read_line(&mut head).await.unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    socket.read_exact(&mut body).await.unwrap();
    Seen { head, body: serde_json::from_slice(&body).unwrap_or_default() }
}
