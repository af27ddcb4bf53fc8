//! What a command printed, and the account of it that the model gets.

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Ending;

const KEPT_BYTES: usize = 8_000;

const WRITES: &str = "The sandbox allows writing only in the workspace and $TMPDIR, and keeps some files there read-only. \
                      If another place is needed, ask the person.";
const ACCESS: &str = "The sandbox may have refused this: it hides credentials, the machine's own sockets and other \
                      processes, and allows writing only in the workspace and $TMPDIR. If that is needed, ask the person.";
const NETWORK: &str = "Unless the network was granted, the sandbox reaches only package registries and servers that the \
                       same command starts. If another host is needed, ask the person.";

/// Lower-case signs in the output of something that the sandbox refused.
const EXPLANATIONS: [(&[&str], &str); 3] = [
    (&["read-only file system", "erofs", "device or resource busy"], WRITES),
    (&["permission denied", "operation not permitted", "eacces"], ACCESS),
    (
        &[
            "network is unreachable",
            "could not resolve",
            "couldn't resolve",
            "name resolution",
            "connection refused",
            "failed to connect",
            "econnrefused",
            "enetunreach",
            "eai_again",
        ],
        NETWORK,
    ),
];

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    /// The last 8,000 bytes, after a note of how much was left out.
    pub stdout: String,
    pub stderr: String,
    /// Each `host:port` that the proxy refused.
    pub blocked: Vec<String>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// For the model: the ending, the output, and what was blocked.
    pub fn report(&self) -> String {
        let mut parts = vec![match self.ending {
            Ending::Exited(code) => format!("Exited with code {code}."),
            Ending::Killed => "Killed by a signal.".to_owned(),
            Ending::TimedOut => "Timed out, and was ended.".to_owned(),
            Ending::Stopped => "Stopped.".to_owned(),
        }];
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.trim().is_empty() {
                parts.push(format!("{name}:\n{}", text.trim_end()));
            }
        }
        if !self.blocked.is_empty() {
            parts.push(format!("The sandbox blocked connections to {}. {NETWORK}", self.blocked.join(", ")));
        }
        // A script can go on after a refusal and succeed; what it printed to stdout then is more likely mere data.
        let stdout = if self.succeeded() { "" } else { &self.stdout };
        let printed = format!("{stdout}\n{}", self.stderr).to_lowercase();
        for (signs, explanation) in EXPLANATIONS {
            let said = explanation == NETWORK && !self.blocked.is_empty();
            if !said && signs.iter().any(|sign| printed.contains(sign)) {
                parts.push(explanation.to_owned());
            }
        }
        parts.join("\n")
    }
}

/// The end of a stream.
#[derive(Default)]
pub(crate) struct Tail {
    kept: Vec<u8>,
    left_out: usize,
}

impl Tail {
    pub async fn fill(&mut self, stream: Option<impl AsyncRead + Unpin>) {
        let Some(mut stream) = stream else { return };
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            self.kept.extend_from_slice(&buffer[..count]);
            let excess = self.kept.len().saturating_sub(KEPT_BYTES);
            self.kept.drain(..excess);
            self.left_out += excess;
        }
    }

    pub fn into_text(self) -> String {
        let continues_a_character = |byte: &&u8| self.left_out > 0 && **byte & 0xc0 == 0x80;
        let cut = self.kept.iter().take(3).take_while(continues_a_character).count();
        // One byte stands for each invalid run, so that binary output cannot grow past the limit.
        let pieces = self.kept[cut..].utf8_chunks();
        let text: String = pieces.flat_map(|piece| [piece.valid(), &"?"[..piece.invalid().len().min(1)]]).collect();
        match self.left_out + cut {
            0 => text,
            count => format!("[{count} earlier bytes left out]\n{text}"),
        }
    }
}
