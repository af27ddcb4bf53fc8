//! A browser as microphone and speaker. Binary frames carry mono PCM16 at 16 kHz both ways, and text frames JSON.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use clark_audio::{Device, Line, RATE};
use clark_protocol::{Author, EndpointId};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, interval, timeout};

use super::Tab;
use crate::gateway::{Gateway, Shared, guard};

const MOST_ENDPOINTS: usize = 8;
/// Two seconds of sound.
const LARGEST_FRAME: usize = 64_000;
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(5);
const BLOCK_TIME: Duration = Duration::from_millis(20);
const BLOCK: usize = RATE as usize / 50;
const STALL: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct Hello {
    token: String,
    #[serde(flatten)]
    tab: Tab,
}

pub async fn connect(State(gateway): Shared, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(LARGEST_FRAME).max_frame_size(LARGEST_FRAME).on_upgrade(async move |mut socket| {
        if let Err(error) = serve(&gateway, &mut socket).await {
            let _ = tell(&mut socket, json!({ "error": error.to_string() })).await;
        }
        let _ = socket.send(Message::Close(None)).await;
    })
}

async fn serve(gateway: &Gateway, socket: &mut WebSocket) -> Result<()> {
    let hello = match timeout(TIME_TO_SIGN_IN, socket.recv()).await {
        Ok(Some(Ok(Message::Text(text)))) => serde_json::from_str::<Hello>(&text).ok(),
        _ => None,
    };
    let hello = hello.filter(|hello| guard::author_of(gateway, &hello.token) == Some(Author::Person));
    let id =
        hello.context("The first frame must be JSON with the person's `token` and a number as `tab`.")?.tab.endpoint();
    let endpoints = &gateway.endpoints;
    ensure!(endpoints.controls(&id).is_none(), "That tab's microphone is on already.");
    ensure!(
        endpoints.present.borrow().len() <= MOST_ENDPOINTS,
        "{MOST_ENDPOINTS} tabs have their microphone on already."
    );

    let mut line = None;
    let voice = endpoints.start(&id, |on_event| {
        let (device, far_end) = Device::remote("the browser", on_event);
        line = Some(far_end);
        device
    })?;
    tokio::select! {
        attended = endpoints.attend(&id, voice) => attended,
        carried = carry(gateway, &id, socket, line.context("the endpoint was not opened")?) => carried,
    }
}

/// Sound goes out by the daemon's clock, silence included, so that the echo's delay stays the same.
async fn carry(gateway: &Gateway, id: &EndpointId, socket: &mut WebSocket, mut line: Line) -> Result<()> {
    let (mut blocks, mut last_heard, mut told) = (interval(BLOCK_TIME), Instant::now(), Value::Null);
    loop {
        tokio::select! {
            frame = socket.recv() => match frame {
                Some(Ok(Message::Binary(bytes))) => {
                    let (samples, []) = bytes.as_chunks() else { bail!("A frame must hold whole 16-bit samples.") };
                    line.hear(&samples.iter().copied().map(i16::from_le_bytes).collect::<Vec<_>>());
                    last_heard = Instant::now();
                }
                Some(Ok(Message::Text(_))) => bail!("After the first frame, send only sound."),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(Message::Close(_)) | Err(_)) | None => return Ok(()),
            },
            _ = blocks.tick() => {
                if last_heard.elapsed() > STALL {
                    line.stalled();
                }
                let now = standing(gateway, id);
                if now != told {
                    told = now.clone();
                    tell(socket, now).await?;
                }
                let mut block = [0; BLOCK];
                line.play(&mut block);
                // A page that has stopped reading must not hold the turn for ever.
                timeout(STALL * 5, socket.send(Message::binary(block.map(i16::to_le_bytes).concat()))).await??;
            }
        }
    }
}

fn standing(gateway: &Gateway, id: &EndpointId) -> Value {
    let (status, holder) = (gateway.endpoints.status_at(id), gateway.endpoints.floor.watch().borrow().clone());
    let state = gateway.endpoints.controls(id).map(|_| status.state).unwrap_or_default();
    json!({ "endpoint": id, "state": state, "muted": status.muted, "turn": holder })
}

async fn tell(socket: &mut WebSocket, message: Value) -> Result<()> {
    Ok(socket.send(Message::text(message.to_string())).await?)
}
