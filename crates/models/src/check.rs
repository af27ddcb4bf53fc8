//! Whether a downloaded file is the one that was asked for.

use std::io::{self, BufRead, BufReader, Read};

use sha1::Sha1;
use sha2::{Digest as Hasher, Sha256};

/// The hub names a large file by its SHA-256 and a small one by its git blob id. Both are lower-case hex.
#[derive(Clone, Debug)]
pub(crate) enum Digest {
    Sha256(String),
    GitBlob(String),
}

impl Digest {
    /// Reads a bare digest or an ETag. Any other kind of ETag says nothing about the content.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = text.trim_start_matches("W/").trim_matches('"').to_ascii_lowercase();
        match hex.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(hex.len())? {
            64 => Some(Self::Sha256(hex)),
            40 => Some(Self::GitBlob(hex)),
            _ => None,
        }
    }

    pub fn matches(&self, content: impl Read, size: u64) -> io::Result<bool> {
        Ok(match self {
            Self::Sha256(hex) => *hex == hash::<Sha256>(content)?,
            Self::GitBlob(hex) => *hex == hash::<Sha1>(format!("blob {size}\0").as_bytes().chain(content))?,
        })
    }
}

pub(crate) fn hash<H: Hasher>(content: impl Read) -> io::Result<String> {
    let (mut hasher, mut content) = (H::new(), BufReader::with_capacity(1 << 20, content));
    while let block @ [_, ..] = content.fill_buf()? {
        hasher.update(block);
        let size = block.len();
        content.consume(size);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Whether `head` can begin a file of this name. It catches an error page or a git-lfs pointer from a mirror that
/// gives no digest.
pub(crate) fn begins_like(name: &str, head: &[u8]) -> bool {
    match name.rsplit('.').next() {
        Some("gguf") => head.starts_with(b"GGUF"),
        Some("safetensors") => head.get(8) == Some(&b'{'),
        // The protobuf tag of `ir_version`.
        Some("onnx") => head.starts_with(&[0x08]),
        _ => head.trim_ascii_start().starts_with(b"{"),
    }
}

/// What a default model's file must be, whatever a server says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub commit: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

/// A repository, a commit of it, and the path, size and SHA-256 of files in that commit.
type Pinned = (&'static str, &'static str, &'static [(&'static str, u64, &'static str)]);

const PINS: [Pinned; 2] = [
    (
        "openai/whisper-base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        &[
            ("config.json", 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            ("generation_config.json", 3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
            ("preprocessor_config.json", 184_990, "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666"),
            ("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
            ("model.safetensors", 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        ],
    ),
    (
        "rhasspy/piper-voices",
        "787e2bde51f316fdd6727dbe37b765f37c766413",
        &[
            (
                "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json",
                4972,
                "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
            ),
            (
                "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
                63_531_379,
                "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
            ),
        ],
    ),
];

impl Pin {
    pub fn of(repo: &str, path: &str) -> Option<Self> {
        let (_, commit, files) = PINS.iter().find(|pinned| pinned.0 == repo)?;
        files.iter().find(|file| file.0 == path).map(|&(_, size, sha256)| Self { commit, size, sha256 })
    }
}
