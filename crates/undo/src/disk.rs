//! Reaching files without following a link at any point of their path, which is absolute and was real when recorded.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use sha2::{Digest, Sha256};

/// Passing through a folder needs no right to list it.
#[cfg(target_os = "linux")]
const PASS: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS: OFlags = OFlags::RDONLY;

/// A name in an open folder. What is done to it stays in that folder, whatever happens to the path meanwhile.
pub struct Slot<'a> {
    pub folder: File,
    pub name: &'a OsStr,
}

impl<'a> Slot<'a> {
    pub fn of(path: &'a Path) -> io::Result<Self> {
        let (parent, name) = path.parent().zip(path.file_name()).unwrap_or((path, ".".as_ref()));
        let flags = PASS | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut folder = rustix::fs::open("/", flags, Mode::empty())?;
        for part in parent.components().filter(|part| *part != Component::RootDir) {
            folder = rustix::fs::openat(&folder, part.as_os_str(), flags, Mode::empty())?;
        }
        Ok(Self { folder: folder.into(), name })
    }

    pub fn open(&self, name: &OsStr, flags: OFlags) -> io::Result<File> {
        // Without NONBLOCK, opening a pipe would wait for a writer.
        let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.folder, name, flags, Mode::RUSR | Mode::WUSR)?.into())
    }
}

/// Opens a file or a folder for reading.
pub fn open(path: &Path) -> io::Result<File> {
    let slot = Slot::of(path)?;
    slot.open(slot.name, OFlags::RDONLY)
}

/// `None` where the path leads nowhere, or only through a link.
pub fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if is_missing(&error) => Ok(None),
        other => other.map(Some),
    }
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        || Errno::from_io_error(error) == Some(Errno::LOOP)
}

/// Returns how many bytes were copied, and their SHA-256.
pub fn copy(from: impl Read, to: impl Write) -> io::Result<(u64, String)> {
    struct Hashing<W>(W, Sha256);

    impl<W: Write> Write for Hashing<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
        }

        fn flush(&mut self) -> io::Result<()> {
            self.0.flush()
        }
    }

    let mut to = Hashing(to, Sha256::new());
    let length = io::copy(&mut io::BufReader::with_capacity(1 << 16, from), &mut to)?;
    Ok((length, to.1.finalize().iter().map(|byte| format!("{byte:02x}")).collect()))
}

/// Makes what was written at these paths durable, and their names too.
pub fn sync<'a>(paths: impl Iterator<Item = &'a Path>) -> io::Result<()> {
    let paths: std::collections::BTreeSet<_> = paths.flat_map(|path| path.ancestors().take(2)).collect();
    // Links, removed entries and unreadable files do not open. Their folder is in the set.
    let mut files = paths.iter().filter_map(|path| open(path).ok());
    #[cfg(target_os = "linux")]
    if paths.len() > 64 {
        use std::os::unix::fs::MetadataExt;
        let mut devices = std::collections::BTreeSet::new();
        for file in files {
            if devices.insert(file.metadata()?.dev()) {
                rustix::fs::syncfs(&file)?;
            }
        }
        return Ok(());
    }
    files.try_for_each(|file| file.sync_all())
}
