//! The backup file: a gzipped tar of a manifest, the database and the settings.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clark_secrets::About;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const DATABASE: &str = "clark.db";
pub const CONFIG: &str = "config.toml";
const MANIFEST: &str = "clark-backup.json";
/// Of the archive. The database has a format of its own.
const FORMAT: u64 = 1;
/// Of any file but the database.
const MOST_BYTES: u64 = 16 << 20;

pub const NEWER: &str = "a newer Clark made it; upgrade Clark first";
const FOREIGN: &str = "it is not a backup that Clark made";
const DAMAGED: &str = "it is damaged or cut short";

#[derive(Serialize, Deserialize)]
pub struct Secret {
    #[serde(flatten)]
    pub about: About,
    pub value: String,
}

pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)
}

pub fn pack(folder: &Path, secrets: &[Secret], into: &File) -> io::Result<()> {
    let now = Timestamp::now();
    let mut archive = tar::Builder::new(GzEncoder::new(BufWriter::new(into), Compression::fast()));
    let mut add = |name: &str, size: u64, bytes: &mut dyn Read| {
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        header.set_mode(0o600);
        header.set_mtime(now.as_second().unsigned_abs());
        archive.append_data(&mut header, name, bytes)
    };
    let manifest = json!({ "format": FORMAT, "clark": env!("CARGO_PKG_VERSION"), "made": now, "secrets": secrets });
    let manifest = manifest.to_string();
    add(MANIFEST, manifest.len() as u64, &mut manifest.as_bytes())?;
    for name in [CONFIG, DATABASE].into_iter().filter(|name| folder.join(name).exists()) {
        let mut file = File::open(folder.join(name))?;
        add(name, file.metadata()?.len(), &mut file)?;
    }
    archive.into_inner()?.finish()?.flush()?;
    into.sync_all()
}

/// No name from the archive becomes a path: each entry must be one of the two files, once. The error is a clause.
pub fn unpack(file: &Path, into: &Path) -> Result<Vec<Secret>> {
    let mut archive = tar::Archive::new(GzDecoder::new(File::open(file)?));
    // Raw, so that a header for a long name is not read into memory, whatever size it claims.
    let mut entries = archive.entries()?.raw(true);
    let first = entries.next().and_then(Result::ok).filter(|first| *first.path_bytes() == *MANIFEST.as_bytes());
    let manifest: Value = serde_json::from_reader(first.context(FOREIGN)?.take(MOST_BYTES)).ok().context(DAMAGED)?;
    ensure!(manifest["format"].as_u64().context(FOREIGN)? <= FORMAT, NEWER);
    for entry in entries {
        let mut entry = entry.context(DAMAGED)?;
        let name = [DATABASE, CONFIG].into_iter().find(|name| *entry.path_bytes() == *name.as_bytes());
        let name = name.filter(|name| *name == DATABASE || entry.size() <= MOST_BYTES);
        let Some(path) =
            name.map(|name| into.join(name)).filter(|path| !path.exists() && entry.header().entry_type().is_file())
        else {
            bail!("it holds {:?}, which is no part of a backup", String::from_utf8_lossy(&entry.path_bytes()))
        };
        let mut file = BufWriter::with_capacity(1 << 20, create_private(&path)?);
        match io::copy(&mut entry, &mut file).and_then(|size| file.flush().map(|()| size)) {
            Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
            copied => ensure!(copied.is_ok_and(|size| size == entry.size()), DAMAGED),
        }
    }
    // gzip's checksum is at the very end.
    let rest = io::copy(&mut archive.into_inner().take(MOST_BYTES), &mut io::sink());
    ensure!(rest.is_ok_and(|size| size < MOST_BYTES) && into.join(DATABASE).exists(), DAMAGED);
    Vec::deserialize(&manifest["secrets"]).ok().context(DAMAGED)
}
