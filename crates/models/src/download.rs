//! Brings a model's files from the hub: all of them, or none.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures::StreamExt;

use crate::check::Digest;
use crate::hub::{Hub, Offer};
use crate::name::{HubFile, size_of_file};
use crate::partial::{Claim, Partial, Verdict};
use crate::{ModelsError, blocking};

/// How far one file has got, in bytes. `total` is 0 while the server has not said.
#[derive(Clone, Debug)]
pub struct Progress {
    pub file: String,
    pub done: u64,
    pub total: u64,
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Send + Sync);

const MAIN: &str = "main";
/// The pace of progress reports, of looks at another process's download, and of reconnecting.
const TICK: Duration = Duration::from_millis(250);
const RESUMES: u32 = 4;
/// A connection that brought this much earns the resumes back, so a long download survives a poor link.
const HEADWAY: u64 = 4 << 20;

/// `files` ends with the largest: a refusal then comes early, and a second process waits on the file worth watching.
pub(crate) async fn fetch(hub: &Hub, folder: &Path, files: &[HubFile], on: OnProgress<'_>) -> Result<(), ModelsError> {
    let mut downloads = Vec::new();
    for file in files.iter().rev() {
        downloads.extend(Download::claim(hub, folder, file, on).await?);
    }
    downloads.reverse();
    let outcome = complete(&downloads).await;
    let partials: Vec<_> = downloads.into_iter().map(|download| download.partial).collect();
    // The drops may remove gigabytes.
    blocking(move || outcome.map_err(|error| settle(error, &partials))).await
}

async fn complete(downloads: &[Download<'_>]) -> Result<(), ModelsError> {
    for download in downloads {
        download.run().await?;
    }
    for download in downloads {
        let place = download.file.place_in(download.folder);
        download.on_disk(move |partial| partial.publish(&place)).await?;
    }
    Ok(())
}

/// Decides what a failure leaves behind, and says so.
fn settle(error: ModelsError, partials: &[Arc<Mutex<Partial>>]) -> ModelsError {
    if !error.is_transient() {
        partials.iter().for_each(|partial| lock(partial).abandon());
    }
    match partials.iter().map(|partial| lock(partial).resumable()).sum() {
        0 => error,
        kept => ModelsError::Paused { cause: Box::new(error), kept },
    }
}

fn lock(partial: &Mutex<Partial>) -> MutexGuard<'_, Partial> {
    partial.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Download<'a> {
    hub: &'a Hub,
    folder: &'a Path,
    file: &'a HubFile,
    on: OnProgress<'a>,
    /// Shared with the blocking pool, so that a cancelled download keeps its lock until the last write has landed.
    partial: Arc<Mutex<Partial>>,
}

impl<'a> Download<'a> {
    /// Waits out any other download of `file`. `None` means that the file is there.
    async fn claim(
        hub: &'a Hub,
        folder: &'a Path,
        file: &'a HubFile,
        on: OnProgress<'a>,
    ) -> Result<Option<Self>, ModelsError> {
        let mut total = file.pin.map(|pin| pin.size);
        loop {
            let (library, wanted) = (folder.to_owned(), file.clone());
            let claim = blocking(move || {
                let mut claim = Partial::claim(&library, &wanted)?;
                if size_of_file(&wanted.place_in(&library)).is_none() {
                    return Ok(Some(claim));
                }
                if let Claim::Ours(leftover) = &mut claim {
                    leftover.abandon();
                }
                Ok(None)
            });
            match claim.await.map_err(|error| ModelsError::disk(folder, error))? {
                None => return Ok(None),
                Some(Claim::Ours(partial)) => {
                    return Ok(Some(Self { hub, folder, file, on, partial: Arc::new(Mutex::new(partial)) }));
                }
                Some(Claim::Theirs(0)) => {}
                Some(Claim::Theirs(done)) => {
                    if total.is_none() {
                        total = Some(hub.open(file, MAIN, 0).await.ok().and_then(|offer| offer.size).unwrap_or(0));
                    }
                    on(Progress { file: file.file_name().into(), done, total: total.unwrap_or(0) });
                }
            }
            tokio::time::sleep(TICK).await;
        }
    }

    async fn run(&self) -> Result<(), ModelsError> {
        let inherited = self.size() > 0;
        let mut outcome = self.attempt(MAIN).await;
        // What an earlier run left may be damaged, or from an older version of the file.
        if inherited && outcome.is_err() && self.size() == 0 {
            outcome = self.attempt(MAIN).await;
        }
        // The main branch comes first because mirrors often have no other. It may have moved on from the pin.
        if let (Err(ModelsError::WrongDigest { .. }), Some(pin)) = (&outcome, self.file.pin) {
            return self.attempt(pin.commit).await.or(outcome);
        }
        outcome
    }

    async fn attempt(&self, revision: &str) -> Result<(), ModelsError> {
        let digest = match (self.receive(revision).await?, self.file.pin) {
            (_, Some(pin)) => Digest::parse(pin.sha256),
            (None, None) => self.hub.listed_digest(self.file).await,
            (sent, None) => sent,
        };
        let name = self.file.file_name().to_owned();
        let error = match self.on_disk(move |partial| partial.judge(&name, digest.as_ref())).await? {
            Verdict::Good => {
                self.report(self.size());
                return Ok(());
            }
            Verdict::WrongKind => ModelsError::NotTheFile { what: self.file.to_string(), host: self.hub.host() },
            Verdict::WrongDigest => self.wrong_digest(),
        };
        self.on_disk(|partial| partial.truncate(0)).await?;
        Err(error)
    }

    /// Gets the rest of the file, over several connections if need be. Returns the digest that came with it.
    async fn receive(&self, revision: &str) -> Result<Option<Digest>, ModelsError> {
        // Asking for the last byte again keeps the range valid when the whole file is here already.
        let open = || self.hub.open(self.file, revision, self.size().saturating_sub(1));
        let mut offer = Ok(open().await?);
        let (mut resumes, mut furthest) = (RESUMES, self.size());
        loop {
            let outcome = match offer {
                Ok(offer) => self.drain(offer).await,
                Err(error) => Err(error),
            };
            let gained = self.size().saturating_sub(furthest);
            furthest += gained;
            if gained >= HEADWAY {
                resumes = RESUMES;
            }
            match outcome {
                // Each silence costs the whole timeout, so only a download that was going well is given another.
                Err(ModelsError::Silent { .. }) if gained >= HEADWAY => {}
                Err(ModelsError::Network { .. } | ModelsError::Busy { .. }) if resumes > 0 => resumes -= 1,
                outcome => return outcome,
            }
            tokio::time::sleep(TICK * (RESUMES - resumes)).await;
            offer = open().await;
        }
    }

    async fn drain(&self, offer: Offer) -> Result<Option<Digest>, ModelsError> {
        let Offer { response, start, size, digest } = offer;
        let pinned = self.file.pin.map(|pin| pin.size);
        if size.zip(pinned).is_some_and(|(size, pinned)| size != pinned) {
            return Err(self.wrong_digest());
        }
        let size = size.or(pinned);
        self.on_disk(move |partial| partial.truncate(start).and_then(|()| partial.check_room(size.unwrap_or(0))))
            .await?;
        let mut reported: Option<Instant> = None;
        let mut batches = response.bytes_stream().ready_chunks(32);
        while let Some(batch) = batches.next().await {
            let mut failure = None;
            let chunks: Vec<_> =
                batch.into_iter().map_while(|chunk| chunk.map_err(|e| failure = Some(e)).ok()).collect();
            self.on_disk(move |partial| chunks.iter().try_for_each(|chunk| partial.append(chunk))).await?;
            if let Some(error) = failure {
                return Err(self.hub.failure(&self.file.to_string(), &error));
            }
            if size.is_some_and(|size| self.size() > size) {
                return Err(self.wrong_digest());
            }
            if size != Some(self.size()) && reported.is_none_or(|at| at.elapsed() >= TICK) {
                self.report(size.unwrap_or(0));
                reported = Some(Instant::now());
            }
        }
        if size.is_some_and(|size| self.size() < size) {
            return Err(self.hub.network(&self.file.to_string(), "the connection closed early"));
        }
        Ok(digest)
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Partial) -> io::Result<T> + Send + 'static,
    ) -> Result<T, ModelsError> {
        let partial = Arc::clone(&self.partial);
        blocking(move || work(&mut lock(&partial))).await.map_err(|error| ModelsError::disk(self.folder, error))
    }

    fn size(&self) -> u64 {
        lock(&self.partial).size()
    }

    fn report(&self, total: u64) {
        (self.on)(Progress { file: self.file.file_name().into(), done: self.size(), total });
    }

    fn wrong_digest(&self) -> ModelsError {
        ModelsError::WrongDigest { what: self.file.to_string(), host: self.hub.host() }
    }
}
