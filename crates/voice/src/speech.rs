//! One answer or announcement on its way from text to the speaker, and how much of it has been heard.

use std::collections::VecDeque;
use std::time::Duration;

use clark_audio::{Sound, SoundId};
use clark_protocol::{Revision, TurnId};
use clark_speech::{Cancel, Chunk, Script};

use crate::machine::Ending;
use crate::report::Said;
use crate::synthesis::{Job, Made};

/// How far synthesis runs ahead of playback. A draft may come to nothing, so it gets only its start.
const AHEAD: Duration = Duration::from_secs(6);
const AHEAD_OF_DRAFT: Duration = Duration::from_millis(1500);
/// A piece whose samples all stay under this is a pause.
const AUDIBLE: f32 = 0.01;
/// A usual pace, for judging a chunk whose sound is not all made yet.
const TIME_PER_BYTE: Duration = Duration::from_millis(65);

struct Line {
    chunk: Chunk,
    made: Duration,
    /// Where the words end and the closing pause begins.
    words_end: Duration,
    played: Duration,
}

struct Piece {
    id: SoundId,
    line: usize,
    length: Duration,
    /// In dB below full scale.
    level: f32,
}

pub struct Speech {
    id: u64,
    /// The draft or turn that it answers. None for an announcement.
    pub answers: Option<(TurnId, Revision)>,
    pub reads_card: bool,
    script: Script,
    written: String,
    is_written: bool,
    lines: Vec<Line>,
    /// How many lines have all their sound.
    made: usize,
    is_making: bool,
    /// Sound that has not gone to the endpoint, because the turn is still a draft.
    held: Option<Vec<(SoundId, Sound)>>,
    unplayed: VecDeque<Piece>,
    pieces: u32,
    cancel: Cancel,
}

impl Speech {
    /// It makes no sound until it is released.
    pub fn new(id: u64, language: &str, answers: Option<(TurnId, Revision)>) -> Self {
        Self {
            id,
            answers,
            reads_card: false,
            script: Script::new(language),
            written: String::new(),
            is_written: false,
            lines: Vec::new(),
            made: 0,
            is_making: false,
            held: Some(Vec::new()),
            unplayed: VecDeque::new(),
            pieces: 0,
            cancel: Cancel::new(),
        }
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn write(&mut self, delta: &str) {
        self.written.push_str(delta);
        let chunks = self.script.push(delta);
        self.add(chunks);
    }

    /// Speaks words that are no part of the written answer.
    pub fn interject(&mut self, words: String) {
        let end = self.written.len();
        self.add(vec![Chunk { spoken: words, written: end..end }]);
    }

    pub fn end(&mut self) {
        let chunks = self.script.finish();
        self.add(chunks);
        self.is_written = true;
    }

    fn add(&mut self, chunks: Vec<Chunk>) {
        let line = |chunk| Line { chunk, made: Duration::ZERO, words_end: Duration::ZERO, played: Duration::ZERO };
        self.lines.extend(chunks.into_iter().map(line));
    }

    /// The next chunk to synthesise, if one is wanted now.
    pub fn next_job(&mut self) -> Option<Job> {
        let ahead: Duration = self.unplayed.iter().map(|piece| piece.length).sum();
        let wanted = if self.held.is_some() { AHEAD_OF_DRAFT } else { AHEAD };
        let line = self.lines.get(self.made).filter(|_| !self.is_making && ahead < wanted)?;
        self.is_making = true;
        Some(Job { speech: self.id, spoken: line.chunk.spoken.clone(), cancel: self.cancel.clone() })
    }

    /// Returns sound that may play now.
    pub fn take(&mut self, made: Made) -> Option<(SoundId, Sound)> {
        let Made::Piece(sound) = made else {
            (self.made, self.is_making) = (self.made + 1, false);
            return None;
        };
        let line = self.lines.get_mut(self.made)?;
        line.made += sound.duration();
        if sound.samples.iter().any(|sample| sample.abs() > AUDIBLE) {
            line.words_end = line.made;
        }
        self.pieces += 1;
        let id = SoundId(self.id << 32 | u64::from(self.pieces));
        let power = sound.samples.iter().map(|sample| sample * sample).sum::<f32>() / sound.samples.len().max(1) as f32;
        self.unplayed.push_back(Piece { id, line: self.made, length: sound.duration(), level: 10.0 * power.log10() });
        let Some(held) = &mut self.held else { return Some((id, sound)) };
        held.push((id, sound));
        None
    }

    /// Lets it be heard, and returns the sound made so far.
    pub fn release(&mut self) -> Vec<(SoundId, Sound)> {
        self.held.take().unwrap_or_default()
    }

    pub fn is_first(&self, id: SoundId) -> bool {
        id.0 == self.id << 32 | 1
    }

    pub fn played(&mut self, id: SoundId) {
        while let Some(piece) = self.unplayed.pop_front_if(|piece| piece.id <= id) {
            self.lines[piece.line].played += piece.length;
        }
    }

    /// Of the sound that is playing or next to play, in dB below full scale.
    pub fn level(&self) -> Option<f32> {
        self.unplayed.front().filter(|_| self.held.is_none()).map(|piece| piece.level)
    }

    /// How much has been said of the answer to a committed turn.
    pub fn said(&self) -> Option<Said> {
        let (turn, _) = self.answers.as_ref().filter(|_| self.held.is_none())?;
        Some(Said { turn: turn.clone(), offset: self.heard() })
    }

    pub fn is_sounding(&self) -> bool {
        !self.unplayed.is_empty() || self.made < self.lines.len()
    }

    /// How it ends, once no more than `last_syllable` of its words is left to play.
    pub fn ending(&self, last_syllable: Duration) -> Option<Ending> {
        let asks =
            self.written.trim_end_matches(|c: char| c.is_whitespace() || "\"”*_)".contains(c)).ends_with(['?', '？']);
        let is_made = self.is_written && self.held.is_none() && self.made == self.lines.len();
        let last = self.lines.last().filter(|line| !line.played.is_zero());
        let is_over = is_made
            && (self.unplayed.is_empty() || last.is_some_and(|line| line.played + last_syllable >= line.words_end));
        is_over.then_some(match (self.reads_card, asks) {
            (true, _) => Ending::Card,
            (false, true) => Ending::Question,
            (false, false) => Ending::Statement,
        })
    }

    /// How many bytes of the written text have been heard, to the nearest word.
    pub fn heard(&self) -> usize {
        let Some((index, line)) = self.lines.iter().enumerate().rfind(|(_, line)| !line.played.is_zero()) else {
            return 0;
        };
        let usual = TIME_PER_BYTE * line.chunk.spoken.len() as u32;
        let length = if index < self.made { line.words_end } else { line.words_end.max(usual) };
        let range = line.chunk.written.clone();
        if line.played >= length {
            return range.end;
        }
        let reached = range.start + (range.len() as f64 * line.played.div_duration_f64(length)) as usize;
        let spaces = self.written[range.clone()].match_indices(char::is_whitespace).map(|(at, _)| range.start + at);
        // Scripts without spaces are cut at the character.
        let nearest = spaces.chain([range.start, range.end]).min_by_key(|at| at.abs_diff(reached));
        nearest.filter(|at| at.abs_diff(reached) < 16).unwrap_or_else(|| self.written.floor_char_boundary(reached))
    }

    /// Whether `text` is only a few of the words that were just being spoken.
    pub fn echoes(&self, text: &str) -> bool {
        let words = |text: &str| -> Vec<String> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        };
        let recent = self.lines.iter().filter(|line| !line.played.is_zero()).rev().take(2);
        let spoken: Vec<_> =
            recent.collect::<Vec<_>>().iter().rev().flat_map(|line| words(&line.chunk.spoken)).collect();
        let heard = words(text);
        !heard.is_empty() && spoken.windows(heard.len()).any(|stretch| stretch == heard)
    }
}

impl Drop for Speech {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
