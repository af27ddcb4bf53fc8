//! A file that is still arriving: hidden, and locked against other processes. Every method here blocks.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::Sha256;

use crate::check::{self, Digest};
use crate::name::HubFile;

const FOLDER: &str = ".partial";
/// Anything smaller is quicker to fetch again than to explain.
const WORTH_RESUMING: u64 = 4 << 20;

/// Dropping it removes the file, unless enough has arrived to resume from.
pub(crate) struct Partial {
    file: File,
    path: PathBuf,
    size: u64,
}

pub(crate) enum Claim {
    Ours(Partial),
    /// Another download holds the file, and has this much of it.
    Theirs(u64),
}

pub(crate) enum Verdict {
    Good,
    WrongKind,
    WrongDigest,
}

impl Partial {
    pub fn claim(library: &Path, of: &HubFile) -> io::Result<Claim> {
        let folder = library.join(FOLDER);
        let path = folder.join(check::hash::<Sha256>(of.to_string().as_bytes())?).with_extension("part");
        fs::create_dir_all(library)?;
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let file = match File::options().read(true).append(true).create(true).open(&path) {
            // Another download has just tidied the empty folder away.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.is_symlink() => {
                return Ok(Claim::Theirs(0));
            }
            other => other?,
        };
        match file.try_lock() {
            Ok(()) if is_at(&file, &path) => Ok(Claim::Ours(Self { size: file.metadata()?.len(), file, path })),
            Ok(()) | Err(TryLockError::WouldBlock) => Ok(Claim::Theirs(file.metadata()?.len())),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// How much will be left for a later download.
    pub fn resumable(&self) -> u64 {
        if self.size >= WORTH_RESUMING { self.size } else { 0 }
    }

    pub fn truncate(&mut self, size: u64) -> io::Result<()> {
        self.size = size;
        self.file.set_len(size)
    }

    /// Refuses at once what would otherwise fill the disk and then fail.
    pub fn check_room(&self, whole: u64) -> io::Result<()> {
        // Some network file systems report no figures at all.
        let disk = rustix::fs::fstatvfs(&self.file).ok().filter(|disk| disk.f_blocks > 0);
        let free = disk.map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        if whole.saturating_sub(self.size) > free { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.size += bytes.len() as u64;
        Ok(())
    }

    pub fn judge(&mut self, name: &str, digest: Option<&Digest>) -> io::Result<Verdict> {
        let mut head = Vec::new();
        self.file.rewind()?;
        (&self.file).take(64).read_to_end(&mut head)?;
        if !check::begins_like(name, &head) {
            return Ok(Verdict::WrongKind);
        }
        let whole = head.as_slice().chain(&self.file);
        let matches = digest.map_or(Ok(true), |digest| digest.matches(whole, self.size))?;
        Ok(if matches { Verdict::Good } else { Verdict::WrongDigest })
    }

    pub fn publish(&mut self, place: &Path) -> io::Result<()> {
        // Without this, a power cut could leave the name on a file with holes in it.
        self.file.sync_all()?;
        place.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(&self.path, place)
    }

    /// Gives up what has arrived: the drop removes it.
    pub fn abandon(&mut self) {
        self.size = 0;
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // Tidying is best effort, and the folder stays for as long as anything is in it.
        if self.resumable() == 0 && is_at(&self.file, &self.path) {
            let _ = fs::remove_file(&self.path);
        }
        let _ = self.path.parent().map(fs::remove_dir);
    }
}

/// The lock is on the open file, which its last holder may have renamed or removed.
fn is_at(file: &File, path: &Path) -> bool {
    matches!((file.metadata(), path.metadata()), (Ok(open), Ok(named)) if open.ino() == named.ino())
}
