//! Signed webhooks, plain and from GitHub.

use clark_pack::{AUTOMATIONS, News, Record, StoreError};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::automation::{Automation, Hook, Occurrence, Trigger};
use super::{Automations, github, wording};

pub const MOST_HOOK_BYTES: usize = 5 << 20;
/// The fingerprints of each hook's deliveries, by its automation's number.
pub const DELIVERIES: &str = "automations/deliveries";
const MOST_REMEMBERED: usize = 4000;
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A plain hook's sender may mean the same words again, as a nightly "backup done" does.
const PLAIN_BODY_REMEMBERED_FOR: SignedDuration = SignedDuration::from_mins(10);
const MOST_WAITING: usize = 200;
/// Of what a task's model is shown.
const MOST_PAYLOAD_BYTES: usize = 6000;

#[derive(Default)]
pub struct Delivery {
    /// `sha256=` and the HMAC of the body, in hex.
    pub signature: String,
    /// The sender's name for it, which stays the same when it tries again.
    pub id: Option<String>,
    /// GitHub's name for the kind of event.
    pub event: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    /// It is on disk, and will be acted on once.
    Accepted,
    Duplicate,
    /// It is not the event that the automation waits for, or fails its conditions.
    Ignored,
    Paused,
    Pong,
}

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error("There is no such hook.")]
    Unknown,
    #[error(
        "X-Hub-Signature-256 must be sha256= and the HMAC-SHA256 of the body, in hex, keyed with the hook's secret."
    )]
    Signature,
    #[error("A delivery from GitHub has an X-GitHub-Event header, and a body that is JSON or a form with `payload`.")]
    NotGithub,
    #[error("Too many signals are waiting. Send it again later.")]
    Busy,
    #[error("It was not stored, because {0}. Send it again later.")]
    Store(#[from] StoreError),
}

impl Hook {
    pub fn random() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; 48];
        getrandom::fill(&mut bytes)?;
        Ok(Self { id: hex::encode(&bytes[..16]), secret: hex::encode(&bytes[16..]) })
    }

    /// In constant time.
    pub fn signed(&self, Delivery { signature, body, .. }: &Delivery) -> bool {
        let given = signature.trim().strip_prefix("sha256=").and_then(|given| hex::decode(given).ok());
        let mac = Hmac::<Sha256>::new_from_slice(self.secret.as_bytes()).ok();
        mac.zip(given).is_some_and(|(mac, given)| mac.chain_update(body).verify_slice(&given).is_ok())
    }
}

/// A delivery that has proved to be its sender's.
struct Opened {
    /// Each with how long it marks another delivery as the same.
    prints: Vec<(String, SignedDuration)>,
    meaning: Meaning,
}

enum Meaning {
    Ping,
    Other,
    Signal { summary: String, payload: String },
}

impl Automations {
    pub async fn has_hook(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.hooked(id).await?.is_some())
    }

    /// For the person alone: no tool returns it.
    pub async fn secret(&self, number: u64) -> Result<Option<String>, StoreError> {
        Ok(self.all().await?.iter().find(|it| it.number == number).and_then(|it| Some(it.hook()?.secret.clone())))
    }

    pub async fn receive(&self, id: &str, delivery: Delivery) -> Result<Receipt, HookError> {
        let automation = self.hooked(id).await?.ok_or(HookError::Unknown)?;
        let (copy, machine) = (automation.clone(), self.0.machine.clone());
        let open = move || open(&copy, &delivery, |text| machine.vault.redact(text));
        let Opened { prints, meaning } = tokio::task::spawn_blocking(open).await.map_err(|_| HookError::Busy)??;
        if automation.is_paused {
            return Ok(Receipt::Paused);
        }

        let _changing = self.0.changing.lock().await;
        let (store, now, key) = (&self.0.store, self.0.host.now(), automation.number.to_string());
        let at = now.timestamp();
        let record = store.record(DELIVERIES, key.clone()).await?;
        let seen = record.and_then(|record| Vec::<(String, Timestamp)>::deserialize(record.value).ok());
        let mut seen = seen.unwrap_or_default();
        seen.retain(|(_, until)| at < *until);
        if seen.iter().any(|(old, _)| prints.iter().any(|(print, _)| print == old)) {
            return Ok(Receipt::Duplicate);
        }
        if self.0.host.records().await?.iter().filter_map(Occurrence::of).count() >= MOST_WAITING {
            return Err(HookError::Busy);
        }
        seen.extend(prints.into_iter().map(|(print, lasts)| (print, at + lasts)));
        seen.drain(..seen.len().saturating_sub(MOST_REMEMBERED));

        let mut put = vec![(DELIVERIES, Record { key, value: json!(seen), due: None, ringing: None })];
        let receipt = match meaning {
            Meaning::Ping => Receipt::Pong,
            Meaning::Signal { summary, payload } if automation.conditions.admit_time(&now) => {
                let (summary, payload, makers) =
                    (Some(summary), Some(payload), self.0.tasks.traces().await?.of_call(at));
                let signal =
                    Occurrence { automation: automation.number, at, summary, payload, files: Vec::new(), makers };
                put.push((AUTOMATIONS, signal.record()));
                Receipt::Accepted
            }
            Meaning::Signal { .. } | Meaning::Other => Receipt::Ignored,
        };
        store.change_records(DELIVERIES, Vec::new(), put).await?;
        if receipt == Receipt::Pong {
            self.0
                .host
                .change_and_tell(Vec::new(), Vec::new(), vec![News::Notice(wording::pinged(&automation))])
                .await?;
        }
        Ok(receipt)
    }

    async fn hooked(&self, id: &str) -> Result<Option<Automation>, StoreError> {
        Ok(self.all().await?.into_iter().find(|automation| automation.hook().is_some_and(|hook| hook.id == id)))
    }
}

fn open(automation: &Automation, delivery: &Delivery, redact: impl Fn(&str) -> String) -> Result<Opened, HookError> {
    let hook = automation.hook().filter(|hook| hook.signed(delivery)).ok_or(HookError::Signature)?;
    // Some senders put the secret in the body too.
    let redact = |text: &str| redact(&text.replace(&hook.secret, "[secret]"));
    let text = String::from_utf8_lossy(&delivery.body);
    let form = || url::form_urlencoded::parse(&delivery.body).find(|(name, _)| name == "payload");
    let json = serde_json::from_str::<Value>(&text).ok().or_else(|| serde_json::from_str(&form()?.1).ok());

    let (event, is_wanted, lasts) = match &automation.trigger {
        Trigger::Github { event: wanted, .. } => {
            let (event, body) = delivery.event.as_deref().zip(json.as_ref()).ok_or(HookError::NotGithub)?;
            (Some(event), wanted.as_ref().is_none_or(|wanted| github::is(wanted, event, body)), REMEMBERED_FOR)
        }
        _ => (None, true, PLAIN_BODY_REMEMBERED_FOR),
    };
    let mut body = json.unwrap_or_else(|| text.into());
    let meaning = if event == Some("ping") {
        Meaning::Ping
    } else if is_wanted && automation.conditions.admit_body(&body) {
        let summary = match event {
            Some(event) => github::summary(event, &body, automation.language(), &redact),
            None => wording::called(automation, message(&body).map(&redact).as_deref()),
        };
        if let Some(event) = event {
            body = github::trimmed(event, body);
        }
        let payload = redact(&body.as_str().map_or_else(|| body.to_string(), String::from));
        let cut = payload.floor_char_boundary(MOST_PAYLOAD_BYTES);
        let rest = if cut < payload.len() { "\n[The rest is left out.]" } else { "" };
        Meaning::Signal { summary, payload: format!("{}{rest}", &payload[..cut]) }
    } else {
        Meaning::Other
    };
    // Only the body is signed, so a replay can come under any id.
    let print =
        |kind: &str, bytes: &[u8]| hex::encode(&Sha256::new_with_prefix(kind).chain_update(bytes).finalize()[..12]);
    let by_id = delivery.id.iter().map(|id| (print("id", id.as_bytes()), REMEMBERED_FOR));
    Ok(Opened { prints: by_id.chain([(print("body", &delivery.body), lasts)]).collect(), meaning })
}

/// What a plain hook's sender wants said.
fn message(body: &Value) -> Option<&str> {
    body.as_str().or_else(|| ["message", "text", "title"].iter().find_map(|key| body[key].as_str()))
}
