//! From a sentence about notes to a tool call or a question.

use clark_language::{Grammar, MOVING_ON, Match, Sentence, as_written};
use clark_pack::{Host, Nothing, Phrase};
use clark_widgets::capitalised;
use serde_json::{Value, json};

use crate::Notes;
use crate::journal::Undo;
use crate::notes::{DeleteNotes, Deleting, ReadNotes, SaveNote, Saving, Which};
use crate::wording::{self, either};

/// Every phrase holds one of these.
const SIGNS: [&str; 5] = ["note", "memo", "down", "ghi", "jot"];
/// In words.
const LONGEST_OPENING: usize = 16;

pub struct NotePhrases {
    host: Host,
    grammar: Grammar,
}

impl NotePhrases {
    pub fn new(host: Host) -> Self {
        let sources = [MOVING_ON, include_str!("grammars/shared.grammar"), include_str!("grammars/notes.grammar")];
        Self { host, grammar: Grammar::new(&sources) }
    }

    pub async fn read(&self, text: &str, asked: Option<&Value>) -> Option<Phrase> {
        let lower = text.to_lowercase();
        if SIGNS.iter().any(|sign| lower.contains(sign))
            && let Some(phrase) = self.request(text).await
        {
            return Some(phrase);
        }
        asked?;
        // What is too long to be a phrase is dictation.
        Sentence::new(text).is_none_or(|sentence| self.grammar.accepts("answer", &sentence)).then(|| save(text))
    }

    async fn request(&self, text: &str) -> Option<Phrase> {
        let Some(sentence) = Sentence::new(text).map(Sentence::without_fillers) else { return self.dictated(text) };
        let read = |rule| self.grammar.read(rule, &sentence);
        let is_mine = || self.grammar.accepts("mine", &sentence);
        if read("blank").is_some() {
            let question = either(wording::language(text), "What shall the note say?", "Bạn muốn ghi chú gì?");
            Some(Phrase::Ask { question, state: json!("text") })
        } else if let Some(found) = read("read") {
            let which = which(&found);
            let notes = which.load(&self.host).await.ok()?;
            match notes.iter().any(|note| note.is_copied) {
                _ if notes.is_empty() && !is_mine() => None,
                true => Some(Phrase::call::<ReadNotes<true>>(which)),
                false => Some(Phrase::call::<ReadNotes<false>>(which)),
            }
        } else if let Some(found) = read("delete") {
            let (which, all) = (which(&found), found.has("all") || found.has("plural"));
            let is_meant = is_mine() || found.has("all") || (!all && !which.load(&self.host).await.ok()?.is_empty());
            is_meant.then(|| Phrase::call::<DeleteNotes>(Deleting { which, all }))
        } else if read("undo").is_some() {
            Some(Phrase::call::<Undo<Notes>>(Nothing {}))
        } else if let Some(words) = read("into_notes").and_then(|found| found.places("text").next()) {
            Some(save(&as_written(text, words)))
        } else {
            self.dictated(text)
        }
    }

    /// Only the opening is matched, so the note may be of any length and keeps every mark.
    fn dictated(&self, text: &str) -> Option<Phrase> {
        let gaps = text.match_indices([' ', '\n', ':']).take(LONGEST_OPENING).map(|(at, gap)| at + gap.len());
        let (mut end, mut is_marked) = (None, false);
        for at in gaps {
            let (opening, has_colon) = (Sentence::new(&text[..at])?, text[..at].ends_with(':'));
            if self.grammar.accepts(if has_colon { "opening" } else { "sure_opening" }, &opening) {
                (end, is_marked) = (Some(at), self.grammar.accepts("ends_in_saying", &opening));
                // "Take a note: that dog bites" keeps its "that".
                if has_colon {
                    break;
                }
            }
        }
        let note = text[end?..].trim_start_matches([' ', ',', '-', '–', '—']);
        let is = |rule| Sentence::new(note).is_some_and(|rest| self.grammar.accepts(rule, &rest));
        let is_dictation = text[..end?].ends_with(':') || (!is("question") && (is_marked || !is("not_a_note")));
        (note.contains(char::is_alphanumeric) && is_dictation).then(|| save(note))
    }
}

fn save(text: &str) -> Phrase {
    let text = text.trim();
    // "iPhone" keeps its spelling.
    let is_plain = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_lowercase));
    Phrase::call::<SaveNote>(Saving { text: if is_plain { capitalised(text) } else { text.to_owned() } })
}

fn which(found: &Match) -> Which {
    Which { about: found.get("topic"), latest: found.has("latest") || found.has("just_made") }
}
