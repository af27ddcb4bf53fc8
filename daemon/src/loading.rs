//! Keeps the speech engines loaded and true to the settings. Every endpoint shares them.

use std::sync::Arc;
use std::time::Duration;

use clark_models::{OnProgress, Progress};
use clark_speech::Synthesizer;
use clark_voice::Hearing;
use tokio::sync::watch;

use crate::engines;
use crate::settings::Config;
use crate::status::{Condition, Status};

const RETRY_DOWNLOAD: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct Engines {
    pub hearing: watch::Sender<Option<Hearing>>,
    /// Unset until the first attempt has ended, and then None if there is no voice.
    pub speaking: watch::Sender<Option<Option<Arc<dyn Synthesizer>>>>,
}

impl Engines {
    /// Never returns.
    pub async fn provide(&self, config: &Config, status: &watch::Sender<Status>) {
        tokio::join!(self.provide_hearing(config, status), self.provide_voice(config, status));
    }

    async fn provide_hearing(&self, config: &Config, status: &watch::Sender<Status>) {
        let part = Part { status, field: |status| &mut status.hearing };
        loop {
            let settings = config.get();
            // The old wake phrase must not go on working while another is shown.
            self.hearing.send_if_modified(|hearing| hearing.take().is_some());
            status.send_modify(|status| status.wake_phrase = settings.wake_phrase().map(Into::into));
            let load = async |on_progress: OnProgress<'_>| {
                self.hearing.send_replace(Some(engines::hearing(&settings, on_progress).await?));
                Ok(settings.whisper().to_owned())
            };
            tokio::select! {
                () = part.keep(load) => {}
                () = config.changed(&settings, &["wake", "language", "whisper"]) => {}
            }
        }
    }

    async fn provide_voice(&self, config: &Config, status: &watch::Sender<Status>) {
        let part = Part { status, field: |status| &mut status.voice };
        loop {
            let settings = config.get();
            // The old voice serves until the new one is there.
            let load = async |on_progress: OnProgress<'_>| {
                let pace = config.watch();
                let voice = engines::voice(&settings, on_progress).await.inspect_err(|_| {
                    self.speaking.send_if_modified(|voice| voice.is_none() && voice.replace(None).is_none());
                })?;
                self.speaking.send_replace(Some(Some(Arc::new(voice.paced_by(move || pace.borrow().speed())))));
                engines::voice_name(&settings).await
            };
            tokio::select! {
                () = part.keep(load) => {}
                () = config.changed(&settings, &["voice", "language"]) => {}
            }
        }
    }
}

/// glibc keeps the engines' freed working memory for ever unless it is asked.
pub fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointers and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// One engine's line in the status.
struct Part<'a> {
    status: &'a watch::Sender<Status>,
    field: fn(&mut Status) -> &mut Condition,
}

impl Part<'_> {
    fn set(&self, condition: Condition) {
        self.status.send_modify(|status| status.change(|status| *(self.field)(status) = condition));
    }

    /// Loads the engine, which gives its name, and tries again for as long as that may help. Never returns.
    async fn keep(&self, load: impl AsyncFn(OnProgress<'_>) -> anyhow::Result<String>) {
        self.set(Condition::Starting);
        let on_progress = |progress: Progress| self.set(Condition::Downloading(engines::describe(&progress)));
        loop {
            let loaded = load(&on_progress).await;
            let may_pass = loaded.as_ref().is_err_and(engines::may_pass);
            self.set(loaded.map_or_else(|error| Condition::Unavailable(error.to_string()), Condition::Ready));
            tokio::task::spawn_blocking(return_free_memory);
            if may_pass { tokio::time::sleep(RETRY_DOWNLOAD).await } else { std::future::pending().await }
        }
    }
}
