//! Finding stored values in text, whole or in part.
//!
//! Every window of every form of a value is in one table, and the text is looked up window by window, so the time is
//! linear whatever the values are. Line breaks are skipped, since `base64` and terminals wrap their output.

use std::collections::HashMap;
use std::ops::Range;

use crate::about::SHORTEST;
use crate::{ExposeSecret, SecretString, encodings, shapes};

/// The shortest head or tail that counts.
const WINDOW: usize = 12;
/// The shortest piece from the middle that counts. A shorter one may well be `localhost:5432`.
const MIDDLE: usize = 24;

#[derive(Default)]
pub struct Known {
    values: Vec<(String, SecretString)>,
    /// Each form, and the index of its value.
    forms: Vec<(SecretString, usize)>,
    windows: HashMap<[u8; WINDOW], Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    owner: usize,
    /// Another value has this window too, as two keys of one vendor do.
    shared: bool,
    /// It needs no neighbours to count: a head, a tail or encoded text.
    telling: bool,
}

impl Known {
    pub fn new(values: Vec<(String, SecretString)>) -> Self {
        let mut known = Self::default();
        for (owner, (_, value)) in values.iter().enumerate() {
            let value = value.expose_secret();
            if value.len() < SHORTEST {
                continue;
            }
            // `https://` or `sk-proj-` gives nothing away, so half of the head's window lies beyond it.
            let head = shapes::public_start(value).saturating_sub(WINDOW / 2);
            for form in encodings::legible(value) {
                known.add(form, owner, |start, last| start == head || start == last);
            }
            for form in encodings::opaque(value) {
                known.add(form, owner, |_, _| true);
            }
        }
        Self { values, ..known }
    }

    fn add(&mut self, form: String, owner: usize, telling: impl Fn(usize, usize) -> bool) {
        let flat = Unwrapped::new(&form).bytes;
        for (start, window) in windows(&flat) {
            let mark = self.windows.entry(*window).or_insert(Mark { owner, shared: false, telling: false });
            mark.shared |= mark.owner != owner;
            mark.telling |= telling(start, flat.len() - WINDOW);
        }
        self.forms.push((form.into(), owner));
    }

    pub fn value(&self, name: &str) -> Option<&SecretString> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// These values and one more, unless it is known already.
    pub fn with(&self, name: &str, value: &SecretString) -> Option<Self> {
        if self.value(name).is_some_and(|known| known.expose_secret() == value.expose_secret()) {
            return None;
        }
        let others = self.values.iter().filter(|(known, _)| known != name).cloned();
        Some(Self::new(others.chain([(name.into(), value.clone())]).collect()))
    }

    /// The name of the longest value that the text holds whole.
    pub fn whole_in(&self, text: &str) -> Option<&str> {
        let held = self.forms.iter().filter(|(form, _)| text.contains(form.expose_secret()));
        held.max_by_key(|(form, _)| form.expose_secret().len()).map(|(_, owner)| self.name(*owner))
    }

    /// Byte ranges in no order, which may overlap or split a character, each with its secret's name.
    pub fn spans(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut spans = Vec::new();
        // Whole values come first, and so give their name to a run that covers the same text.
        for (form, owner) in &self.forms {
            let found = text.match_indices(form.expose_secret());
            spans.extend(found.map(|(start, form)| (start..start + form.len(), self.name(*owner))));
        }
        if self.windows.is_empty() {
            return spans;
        }
        let flat = Unwrapped::new(text);
        let mut hits =
            windows(&flat.bytes).filter_map(|(start, window)| Some((start, *self.windows.get(window)?))).peekable();
        while let Some((start, mut run)) = hits.next() {
            let mut end = start + WINDOW;
            while let Some((next, mark)) = hits.next_if(|(next, _)| *next < end) {
                end = next + WINDOW;
                run = Mark { telling: run.telling || mark.telling, ..if run.shared { mark } else { run } };
            }
            if run.telling || end - start >= MIDDLE {
                spans.push((flat.original(start)..flat.original(end - 1) + 1, self.name(run.owner)));
            }
        }
        spans
    }

    fn name(&self, owner: usize) -> &str {
        &self.values[owner].0
    }
}

fn windows(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8; WINDOW])> {
    bytes.array_windows().enumerate()
}

/// Text without its line breaks.
struct Unwrapped {
    bytes: Vec<u8>,
    /// For each break, how many other bytes come before it.
    breaks: Vec<usize>,
}

impl Unwrapped {
    fn new(text: &str) -> Self {
        let (mut bytes, mut breaks) = (Vec::with_capacity(text.len()), Vec::new());
        for byte in text.bytes() {
            if matches!(byte, b'\r' | b'\n') { breaks.push(bytes.len()) } else { bytes.push(byte) }
        }
        Self { bytes, breaks }
    }

    fn original(&self, index: usize) -> usize {
        index + self.breaks.partition_point(|&before| before <= index)
    }
}
