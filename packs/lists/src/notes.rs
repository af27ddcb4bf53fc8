//! The tools that save, read and delete notes.

use std::sync::Arc;

use async_trait::async_trait;
use clark_language::Language;
use clark_pack::{Host, Permit, Site, StoreError, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use clark_widgets::View;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Notes;
use crate::journal::{Journal, Records, Undoable};
use crate::source::{Said, tidy, words};
use crate::wording::{self, either, failure};

const PREFIX: &str = "note/";
const MOST_NOTES: usize = 5000;
const LONGEST_NOTE: usize = 10_000;
const MOST_SPOKEN: usize = 3;
const MOST_SHOWN: usize = 50;
/// In characters: of a note that is one of several spoken, and of one on the screen.
const SPOKEN_LENGTH: usize = 200;
const SHOWN_LENGTH: usize = 950;
const CUES: &str = "this_down note jot write_down wrote_down written_down memo ghi_chú ghi_lại";
const SLIGHT: [&str; 9] = ["the", "a", "an", "my", "our", "of", "cái", "của", "việc"];

#[derive(Serialize, Deserialize)]
pub struct Note {
    /// Counts up, so that two notes of one moment keep their order.
    number: u64,
    text: String,
    at: Timestamp,
    /// See [`crate::source`].
    pub is_copied: bool,
}

impl Note {
    fn key(&self) -> String {
        format!("{PREFIX}{}", self.number)
    }

    fn opening(&self, most: usize) -> String {
        let Some((end, _)) = self.text.char_indices().nth(most) else { return self.text.clone() };
        format!("{}…", &self.text[..self.text[..end].rfind(' ').unwrap_or(end)])
    }

    fn sentence(&self, most: usize) -> String {
        let text = self.opening(most);
        if text.ends_with(['.', '!', '?', '…']) { text } else { text + "." }
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Which {
    pub about: Option<String>,
    #[serde(default)]
    pub latest: bool,
}

impl Which {
    fn about(&self) -> Option<&str> {
        self.about.as_deref().filter(|about| !about.trim().is_empty())
    }

    /// Newest first.
    fn select(&self, records: &Records) -> Vec<Note> {
        let stem =
            |word: String| word.strip_suffix('s').filter(|stem| stem.len() > 2).map(str::to_owned).unwrap_or(word);
        let stems =
            |text: &str| words(text).filter(|word| !SLIGHT.contains(&word.as_str())).map(stem).collect::<Vec<_>>();
        let mut notes: Vec<Note> = records.all(PREFIX);
        if let Some(wanted) = self.about().map(stems) {
            notes.retain(|note| {
                let held = stems(&note.text);
                !wanted.is_empty() && wanted.iter().all(|word| held.contains(word))
            });
        }
        notes.sort_by_key(|note| std::cmp::Reverse(note.number));
        notes.truncate(if self.latest { 1 } else { usize::MAX });
        notes
    }

    pub async fn load(&self, host: &Host) -> Result<Vec<Note>, StoreError> {
        Ok(self.select(&Records::load(host).await?))
    }

    /// " about the boiler", or nothing.
    fn topic(&self, language: Language) -> String {
        self.about()
            .map(|about| either(language, format!(" about {about}"), format!(" về {about}")))
            .unwrap_or_default()
    }

    fn none(&self, language: Language) -> String {
        let topic = self.topic(language);
        either(language, format!("You have no notes{topic}."), format!("Bạn không có ghi chú nào{topic}."))
    }
}

fn show(host: &Host, permit: &Permit, notes: &[Note], language: Language) {
    let (zone, format) = (host.now().time_zone().clone(), either(language, "%b %-d, %Y, %H:%M", "%-d/%-m/%Y, %H:%M"));
    let event = |note: &Note| json!({ "when": note.at.to_zoned_datetime(zone.clone()).strftime(&format).to_string(), "text": note.opening(SHOWN_LENGTH) });
    let events: Vec<_> = notes.iter().take(MOST_SHOWN).map(event).collect();
    if let Ok(view) =
        View::parse("timeline", &json!({ "title": either(language, "Notes", "Ghi chú"), "events": events }))
    {
        host.show(permit, view);
    }
}

pub struct SaveNote(pub Arc<Journal>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Saving {
    pub text: String,
}

#[async_trait]
impl TypedTool for SaveNote {
    const NAME: &'static str = "save_note";
    const DESCRIPTION: &'static str = "Save a note.";
    const CUES: &'static str = CUES;
    type Arguments = Saving;

    fn plan(&self, _: &Saving, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Notes::touches(Category::LocalWrite)
    }

    async fn run(&self, Saving { text }: Saving, permit: Permit) -> Result<String, ToolError> {
        let (language, text) = (wording::language(&permit.asked().text), tidy(&text));
        if text.is_empty() || text.chars().count() > LONGEST_NOTE {
            let english = "A note needs some words, and can have 10,000 characters at most.";
            return Err(failure(language, english, "Ghi chú cần có nội dung, và chỉ dài tối đa 10.000 ký tự."));
        }
        let (is_copied, at) = (Said::of(&permit).lacks(&text), self.0.host.now().timestamp());
        let save = self.0.change(permit.asked(), |records| {
            let notes = Which::default().select(records);
            if notes.len() >= MOST_NOTES {
                let english = format!("You already have {MOST_NOTES} notes. Delete some first.");
                return Err(failure(language, english, format!("Bạn đã có {MOST_NOTES} ghi chú. Hãy xóa bớt trước.")));
            }
            let note = Note { number: notes.first().map_or(1, |newest| newest.number + 1), text, at, is_copied };
            records.put(&note.key(), &note, None);
            Ok(note)
        });
        let note = save.await?;
        let answer = either(language, "Noted: ", "Đã ghi chú: ") + &note.sentence(SPOKEN_LENGTH);
        show(&self.0.host, &permit, &[note], language);
        Ok(answer)
    }
}

/// `COPIED` is whether it reads what was copied too: see [`crate::source`].
pub struct ReadNotes<const COPIED: bool>(pub Host);

#[async_trait]
impl<const COPIED: bool> TypedTool for ReadNotes<COPIED> {
    const NAME: &'static str = if COPIED { "read_notes" } else { "read_own_notes" };
    const DESCRIPTION: &'static str = "Read saved notes. about is words that they hold.";
    const FOR_MODEL: bool = COPIED;
    const READS_OUTSIDE: bool = COPIED;
    const CUES: &'static str = CUES;
    type Arguments = Which;

    fn plan(&self, _: &Which, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Notes::touches(Category::Read)
    }

    async fn run(&self, which: Which, permit: Permit) -> Result<String, ToolError> {
        let (language, mut notes) = (wording::language(&permit.asked().text), which.load(&self.0).await?);
        notes.retain(|note| COPIED || !note.is_copied);
        let (count, topic) = (notes.len(), which.topic(language));
        let answer = match &notes[..] {
            [] => return Ok(which.none(language)),
            [note] => either(language, "Your note says: ", "Ghi chú của bạn: ") + &note.sentence(LONGEST_NOTE),
            _ => {
                let head = match count > MOST_SPOKEN {
                    true => either(
                        language,
                        format!(" The latest {MOST_SPOKEN}:"),
                        format!(" {MOST_SPOKEN} ghi chú mới nhất:"),
                    ),
                    false => String::new(),
                };
                let spoken: Vec<_> = notes.iter().take(MOST_SPOKEN).map(|note| note.sentence(SPOKEN_LENGTH)).collect();
                let counted = either(
                    language,
                    format!("You have {count} notes{topic}."),
                    format!("Bạn có {count} ghi chú{topic}."),
                );
                format!("{counted}{head} {}", spoken.join(" "))
            }
        };
        show(&self.0, &permit, &notes, language);
        Ok(answer)
    }
}

pub struct DeleteNotes(pub Arc<Journal>);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Deleting {
    #[serde(flatten)]
    pub which: Which,
    #[serde(default)]
    pub all: bool,
}

#[async_trait]
impl TypedTool for DeleteNotes {
    const NAME: &'static str = "delete_notes";
    const DESCRIPTION: &'static str = "Delete a saved note, or all that fit.";
    const CUES: &'static str = "note memo ghi_chú";
    type Arguments = Deleting;

    fn plan(&self, _: &Deleting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Notes::touches(Category::LocalWrite)
    }

    async fn run(&self, Deleting { which, all }: Deleting, permit: Permit) -> Result<String, ToolError> {
        let language = wording::language(&permit.asked().text);
        let delete = self.0.change(permit.asked(), |records| {
            let notes = which.select(records);
            let (count, topic) = (notes.len(), which.topic(language));
            let answer = match &notes[..] {
                [] => return Err(ToolError::Failed(which.none(language))),
                [note] if note.is_copied => either(language, "Deleted the note.", "Đã xóa ghi chú."),
                [note] => either(language, "Deleted the note: ", "Đã xóa ghi chú: ") + &note.sentence(SPOKEN_LENGTH),
                _ if all => either(
                    language,
                    format!("Deleted {count} notes. Say undo to get them back."),
                    format!("Đã xóa {count} ghi chú. Nói hoàn tác để lấy lại."),
                ),
                _ => {
                    let english =
                        format!("You have {count} notes{topic}. Say it again with more of its words, or say all.");
                    return Err(failure(
                        language,
                        english,
                        format!("Bạn có {count} ghi chú{topic}. Hãy nói rõ hơn, hoặc nói tất cả."),
                    ));
                }
            };
            notes.iter().for_each(|note| records.remove(&note.key()));
            Ok(answer)
        });
        delete.await
    }
}
