//! Getting the chat model that the settings ask for.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use clark_agent::{EmbeddedModel, Limited, Model, ServerModel};
use clark_conductor::ModelState;
use clark_models::{DEFAULT_CHAT, Library, ModelsError, OnProgress, Progress};
use clark_profiles::Choices;
use futures::FutureExt;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::engines;
use crate::settings::{Config, Settings};
use crate::status::Condition;

const KEYS: [&str; 3] = ["model", "model_url", "model_key"];
const LOOK_EVERY: Duration = Duration::from_secs(2);
const RETRY_DOWNLOAD: Duration = Duration::from_secs(60);
pub const HOW_TO_GET_ONE: &str =
    "To get one, run `clark model get` with the name of a GGUF model, or set CLARK_MODEL_URL to a model server.";

#[derive(Clone, PartialEq)]
pub enum Choice {
    None,
    Server { url: String, model: Option<String>, key: Option<String> },
    Embedded(String),
}

impl Choice {
    pub fn of(settings: &Settings) -> Self {
        let profile = settings.profile();
        let [model, model_url, model_key] = KEYS.map(|key| profile.given(key).map(String::from));
        match (model, model_url) {
            (Some(model), _) if model.eq_ignore_ascii_case("none") => Self::None,
            (model, Some(url)) => Self::Server { url, model, key: model_key },
            (model, None) => Self::Embedded(model.unwrap_or_else(|| DEFAULT_CHAT.into())),
        }
    }

    /// Whether it can be opened without a download.
    pub fn is_at_hand(&self) -> bool {
        let Self::Embedded(name) = self else { return true };
        Library::from_env().is_ok_and(|library| library.find_gguf(name).is_some())
    }

    pub async fn open(&self, on_progress: OnProgress<'_>) -> Result<Arc<dyn Model>> {
        match self {
            Self::None => bail!("The model setting is `none`."),
            Self::Server { url, model, key } => Ok(Arc::new(ServerModel::new(url, model.as_deref(), key.clone())?)),
            Self::Embedded(name) if !name.to_lowercase().contains("gguf") && !self.is_at_hand() => {
                bail!("{name} is not a GGUF model, and no server is set for it.")
            }
            Self::Embedded(name) => {
                let file = Library::from_env()?.gguf(name, on_progress).await?;
                Ok(Arc::new(tokio::task::spawn_blocking(move || EmbeddedModel::load(&file)).await??))
            }
        }
    }
}

pub fn ready(model: Arc<dyn Model>, settings: &Settings) -> ModelState {
    let profile = settings.profile();
    ModelState::Ready(Arc::new(Limited { model, tokens: profile.model_context(), sees: profile.model_sees() }))
}

/// What Clark says aloud. The particulars of a failed download are for reading, and are shown apart.
pub fn absent(error: &anyhow::Error) -> ModelState {
    let cause =
        if error.is::<ModelsError>() { "I couldn't download it or find its file.".into() } else { error.to_string() };
    ModelState::Absent(format!("I have no language model. {cause} {HOW_TO_GET_ONE}"))
}

/// Keeps the model true to the settings, which may change while Clark runs. Never returns.
pub async fn provide(config: &Config, set: impl Fn(ModelState, Condition) + Send + Sync) {
    let on_progress = |progress: Progress| {
        let so_far = format!("My language model is still downloading: {}% so far.", engines::percent(&progress));
        set(ModelState::Absent(so_far), Condition::Downloading(engines::describe(&progress)));
    };
    loop {
        let settings = config.get();
        let choice = Choice::of(&settings);
        let was_at_hand = choice.is_at_hand();
        if was_at_hand {
            set(ModelState::Loading, Condition::Starting);
        } else {
            set(ModelState::Absent("My language model is about to be downloaded.".into()), Condition::Starting);
        }
        let serve = async {
            let error = match choice.open(&on_progress).await {
                Ok(model) => {
                    set(ready(model.clone(), &settings), Condition::Ready(model.name().into()));
                    return std::future::pending().await;
                }
                Err(error) => error,
            };
            set(absent(&error), Condition::Unavailable(error.to_string()));
            let retry = engines::may_pass(&error).then(|| Instant::now() + RETRY_DOWNLOAD);
            // The person may fetch the file by other means meanwhile.
            while retry.is_none_or(|retry| Instant::now() < retry) && choice.is_at_hand() == was_at_hand {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        };
        let (mut changes, profile) = (config.watch(), settings.profile());
        tokio::select! {
            () = serve => {}
            _ = changes.wait_for(|now| now.profile() != profile).map(drop) => {}
        }
    }
}

/// What the profiles pack changes.
pub struct Switchboard {
    pub config: Config,
    pub models: watch::Sender<ModelState>,
}

#[async_trait]
impl Choices for Switchboard {
    fn names(&self) -> Vec<String> {
        self.config.get().profile_names()
    }

    fn current(&self) -> String {
        self.config.get().get("profile").into()
    }

    async fn choose(&self, name: &str) -> Result<(), String> {
        let (before, models) = (self.config.get().profile(), self.models.subscribe());
        self.config.apply("profile", name).map_err(|error| format!("{error:#}"))?;
        // Turns wait from now, unless `provide` has already seen the change.
        let is_behind = || self.config.get().profile() != before && !models.has_changed().unwrap_or(true);
        self.models.send_if_modified(|state| is_behind().then(|| *state = ModelState::Loading).is_some());
        Ok(())
    }
}
