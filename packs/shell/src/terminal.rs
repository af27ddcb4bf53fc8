//! The terminal: a program that stays running, with its screen as a widget.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use async_trait::async_trait;
use clark_language::{Grammar, Sentence};
use clark_pack::{Host, Lifetime, LiveView, Permit, Phrase, Site, Terminal, ToolError, TypedTool};
use clark_protocol::{Category, DataClass, Effect};
use clark_widgets::View;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{sleep, timeout};

/// The screen goes back to the model once it has been still for this long, or after the longest wait.
const STILL: Duration = Duration::from_millis(400);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&["close = $before ({close kill} [{the that}] terminal | đóng terminal) $after;"]));

/// Clones are the same terminal.
#[derive(Clone)]
pub struct Screen {
    host: Host,
    open: Arc<Mutex<Option<Arc<Open>>>>,
}

struct Open {
    terminal: Terminal,
    folder: PathBuf,
    /// Of the call that opened it, for redacting.
    permit: Permit,
    at: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
pub struct Keys {
    action: Action,
    #[serde(default)]
    line: String,
    folder: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    Type,
    Read,
    Interrupt,
    Close,
}

impl Screen {
    pub fn new(host: Host) -> Self {
        Self { host, open: Arc::default() }
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<Open>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn running(&self) -> Result<Arc<Open>, ToolError> {
        self.slot().clone().ok_or_else(|| ToolError::Failed("No terminal is open.".into()))
    }

    pub fn is_open(&self) -> bool {
        self.running().is_ok_and(|open| open.terminal.ending().is_none())
    }

    pub fn phrase(&self, sentence: &str) -> Option<Phrase> {
        let closes = self.is_open() && GRAMMAR.accepts("close", &Sentence::new(sentence)?);
        closes.then(|| Phrase::Call { tool: Self::NAME, arguments: json!({ "action": "close" }) })
    }

    pub fn view(&self) -> Option<LiveView> {
        let open = self.running().ok().filter(|open| open.terminal.ending().is_none())?;
        let code = format!("{}\n", open.permit.redact(open.terminal.screen().trim_end()));
        Some(LiveView { view: View::parse("code", &json!({ "title": "Terminal", "code": code })).ok()?, at: open.at })
    }

    async fn start(&self, Keys { line, folder, .. }: &Keys, permit: Permit) -> Result<Arc<Open>, ToolError> {
        if self.is_open() {
            return Err(ToolError::Failed("A terminal is open already. Close it first.".into()));
        }
        if self.host.lifetime() == Lifetime::OneMessage {
            return Err(ToolError::Refused("a terminal needs the daemon".into()));
        }
        let folder = permit.site().folder(folder.as_deref())?;
        let terminal = permit.terminal(if line.trim().is_empty() { "bash --norc" } else { line }, &folder).await?;
        let open = Arc::new(Open { terminal, folder, permit, at: self.host.now().timestamp() });
        tokio::spawn(redraw(self.host.clone(), open.terminal.changes(), Arc::downgrade(&open)));
        Ok(self.slot().insert(open).clone())
    }
}

async fn redraw(host: Host, mut changes: tokio::sync::watch::Receiver<()>, open: Weak<Open>) {
    host.redraw();
    while changes.changed().await.is_ok() && open.strong_count() > 0 {
        sleep(REDRAW_EVERY).await;
        host.redraw();
    }
    host.redraw();
}

#[async_trait]
impl TypedTool for Screen {
    const NAME: &'static str = "terminal";
    const DESCRIPTION: &'static str =
        "For a server or a REPL that stays running: open with a command line, type a line, read.";
    const CUES: &'static str = "terminal server repl console shell serve keep_running máy_chủ";
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    const RUNS_COMMANDS: bool = true;
    type Arguments = Keys;

    /// A typed line is judged as a command, whatever reads it. It must be whole, or its halves would be judged apart.
    fn plan(&self, Keys { action, line, folder }: &Keys, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let own = Effect::new(
            if matches!(action, Action::Read) { Category::Read } else { Category::LocalWrite },
            "the terminal",
        );
        let folder = match action {
            // Later lines would be judged in the wrong folder.
            Action::Open | Action::Type
                if line.split(|it: char| !it.is_alphanumeric()).any(|word| ["cd", "pushd", "popd"].contains(&word)) =>
            {
                return Err(ToolError::Failed(
                    "The terminal stays in its folder. Open it with `folder` instead.".into(),
                ));
            }
            Action::Open => site.folder(folder.as_deref())?,
            Action::Type if line.contains(char::is_control) || line.trim_end().ends_with('\\') => {
                return Err(ToolError::Failed("Type one whole line at a time, with no control keys.".into()));
            }
            Action::Type => self.running()?.folder.clone(),
            Action::Read | Action::Interrupt | Action::Close => return Ok(vec![own]),
        };
        Ok(site.classify(line, &folder).effects.into_iter().chain([own]).collect())
    }

    async fn run(&self, keys: Keys, permit: Permit) -> Result<String, ToolError> {
        let open = if matches!(keys.action, Action::Open) { self.start(&keys, permit).await? } else { self.running()? };
        let mut changes = open.terminal.changes();
        match keys.action {
            Action::Open | Action::Read => {}
            Action::Type => open.terminal.write(&format!("{}\r", keys.line)).map_err(ToolError::because)?,
            Action::Interrupt => open.terminal.write("\x03").map_err(ToolError::because)?,
            Action::Close => {
                *self.slot() = None;
                self.host.redraw();
                return Ok("The terminal is closed.".into());
            }
        }
        let _ =
            timeout(LONGEST_WAIT, async { while let Ok(Ok(())) = timeout(STILL, changes.changed()).await {} }).await;
        let ended = if open.terminal.ending().is_some() { "\n(The program has ended.)" } else { "" };
        Ok(format!("{}{ended}", open.terminal.screen().trim_end()))
    }
}
