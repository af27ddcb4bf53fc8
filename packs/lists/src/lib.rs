//! Lists and notes, in English and Vietnamese, with no model.

mod change;
mod face;
mod items;
mod journal;
mod list;
mod note_phrases;
mod notes;
mod phrases;
mod read;
mod source;
mod wording;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Ability, Host, LiveView, Pack, Phrase, Record, StoreError, Tool, tool};
use clark_protocol::TurnId;
use serde_json::Value;

use change::ChangeList;
use journal::{Journal, Undo};
use note_phrases::NotePhrases;
use notes::{DeleteNotes, ReadNotes, SaveNote};
use phrases::Phrases;
use read::ReadList;

pub const LISTS: &str = "lists";
pub const NOTES: &str = "notes";

pub struct Lists {
    journal: Arc<Journal>,
    phrases: Phrases,
}

impl Lists {
    pub fn new(host: Host) -> Self {
        Self { phrases: Phrases::new(host.clone()), journal: Arc::new(Journal::new(host)) }
    }
}

#[async_trait]
impl Pack for Lists {
    fn name(&self) -> &'static str {
        LISTS
    }

    fn defers_to_focus(&self) -> bool {
        true
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let journal = || self.journal.clone();
        vec![
            tool(ChangeList(journal())),
            tool(ReadList::<true>(journal())),
            tool(ReadList::<false>(journal())),
            tool(Undo::<Self>::new(journal())),
        ]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["Lists", "Add milk to my shopping list"],
            vietnamese: ["Danh sách", "Thêm sữa vào danh sách mua sắm"],
        }]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        self.phrases.read(sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        self.journal.take_back::<Self>(turn).await
    }

    async fn live_view(&self) -> Result<Option<LiveView>, StoreError> {
        Ok(face::of(&list::Shelf::load(&self.journal.host).await?))
    }

    async fn due(&self, _: Record) -> Result<(), StoreError> {
        self.journal.expire().await
    }
}

impl journal::Undoable for Lists {
    const TOOL: &'static str = "undo_list_change";
    const TARGET: &'static str = "your lists";
}

/// Apart from the lists, which are read whenever the screen is drawn.
pub struct Notes {
    journal: Arc<Journal>,
    phrases: NotePhrases,
}

impl Notes {
    pub fn new(host: Host) -> Self {
        Self { phrases: NotePhrases::new(host.clone()), journal: Arc::new(Journal::new(host)) }
    }
}

#[async_trait]
impl Pack for Notes {
    fn name(&self) -> &'static str {
        NOTES
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let host = || self.journal.host.clone();
        vec![
            tool(SaveNote(self.journal.clone())),
            tool(ReadNotes::<true>(host())),
            tool(ReadNotes::<false>(host())),
            tool(DeleteNotes(self.journal.clone())),
            tool(Undo::<Self>::new(self.journal.clone())),
        ]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["Notes", "Make a note that the key is under the mat"],
            vietnamese: ["Ghi chú", "Ghi chú là chìa khóa ở dưới thảm"],
        }]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        self.phrases.read(sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        self.journal.take_back::<Self>(turn).await
    }

    async fn due(&self, _: Record) -> Result<(), StoreError> {
        self.journal.expire().await
    }
}

impl journal::Undoable for Notes {
    const TOOL: &'static str = "undo_note_change";
    const TARGET: &'static str = "your notes";
}
