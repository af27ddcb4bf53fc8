//! Reading, searching and changing files. These tools run in the daemon, outside the sandbox, so all their I/O goes
//! through a handle on one workspace, which no link can lead out of.

mod change;
mod disk;
mod place;
mod read;
mod search;
mod text;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Pack, Phrase, Tool, tool};
use serde_json::Value;

/// Of a result, leaving room for the note that says how to get the rest.
const MOST_RESULT_BYTES: usize = 7_700;

pub struct Files;

#[async_trait]
impl Pack for Files {
    fn name(&self) -> &'static str {
        "files"
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![
            tool(read::ReadFile),
            tool(read::ListFiles),
            tool(search::SearchFiles),
            tool(change::WriteFile),
            tool(change::EditFile),
            tool(change::MoveFile),
            tool(change::DeleteFile),
        ]
    }

    async fn phrase(&self, _sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        None
    }
}

/// How many of the first lines fit in a result.
fn fitting(lines: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let mut bytes = 0;
    let fits = lines.into_iter().take_while(|line| {
        bytes += line.as_ref().len() + 1;
        bytes <= MOST_RESULT_BYTES
    });
    fits.count()
}
