//! Parting the time of a reminder from its text. The text may hold times of its own: "remind me at 5 that the train is at
//! 6". Where it is not plain which is which, the sentence is left to the model.

use std::ops::Range;

use clark_language::{Language, Match, TimePhrase, as_written};

use crate::phrases::Heard;

/// No time phrase is longer.
const LONGEST_TIME: usize = 16;

/// Either part may be empty.
pub struct Errand {
    pub when: String,
    pub text: String,
}

/// What the words before the body say about it.
#[derive(Clone, Copy, PartialEq)]
enum Frame {
    /// "Remind me", which also asks for facts: "remind me who won".
    Verb,
    /// "Set a reminder", or an answer to "About what?"
    Noun,
}

pub fn request(heard: &Heard, found: &Match) -> Option<Errand> {
    let frame = if found.has("reminder_noun") { Frame::Noun } else { Frame::Verb };
    part(heard, found, frame, found.all("slot").collect::<Vec<_>>().join(" "))
}

pub fn answer(heard: &Heard, found: &Match) -> Option<Errand> {
    part(heard, found, Frame::Noun, String::new()).filter(|errand| !errand.text.is_empty())
}

fn part(heard: &Heard, found: &Match, frame: Frame, mut when: String) -> Option<Errand> {
    let words = Words(heard);
    let mut body = found.places("body").next().unwrap_or(0..0);
    // In "to say thank you", the thanks are not for Clark.
    if let Some(thanks) = found.places("thanking").next().filter(|_| words.are("of_saying", body.clone())) {
        body.end = thanks.end;
    }
    body.start += words.leading("reminder_for", body.clone());
    if let Some(lead) = words.lead_time(body.clone()) {
        when = format!("{when} {}", words.text(lead.clone())).trim().to_owned();
        body.start = lead.end;
    }
    let follows_time = !when.is_empty();
    let link = body.start..body.start + words.leading("link", body.clone());
    body.start = link.end;

    let is_statement = words.are("stating", link.clone());
    let is_settled = TimePhrase::parse(&when).is_some_and(|phrase| phrase.is_exact());
    let mut pieces = vec![body.clone()];
    if let Some((time, both)) = words.later_time(body.clone(), &when, frame).filter(|_| !(is_settled && is_statement)) {
        when = both;
        pieces = vec![body.start..time.start, time.end..body.end];
    }
    pieces.retain(|piece| !piece.is_empty());
    if let Some(last) = pieces.last_mut() {
        last.end = (last.start..last.end).find(|&at| words.are("some_time", at..last.end)).unwrap_or(last.end);
    }

    let is_timed = !when.is_empty();
    let has_day = TimePhrase::parse(&when).is_some_and(|phrase| phrase.has_day());
    let is_vague = pieces.iter().all(|piece| piece.is_empty() || words.are("vague", piece.clone()));
    let may_be_a_question = frame == Frame::Verb
        && !is_vague
        && heard.language() == Language::English
        && ((link.is_empty() && !is_settled) || (!is_timed && words.are("recalling", link.clone())));
    let time_goes_on = follows_time && link.is_empty() && words.leading("of_the_time", body.clone()) > 0;
    let is_unclear = |piece: &Range<usize>| {
        words.are("beyond_a_reminder", piece.clone())
            || (!has_day && words.are("unplaced_day", piece.clone()))
            || (!is_timed && words.are("awaits_an_event", piece.clone()))
            || (!is_settled && words.hold_a_time(piece.clone()))
    };
    if may_be_a_question || time_goes_on || words.are("no_errand", body) || pieces.iter().any(is_unclear) {
        return None;
    }
    let written = pieces.into_iter().filter(|_| !is_vague).map(|piece| as_written(heard.text, piece));
    Some(Errand { when, text: written.collect::<Vec<_>>().join(" ") })
}

/// Questions about stretches of the sentence.
struct Words<'a>(&'a Heard<'a>);

impl Words<'_> {
    fn text(&self, place: Range<usize>) -> String {
        self.0.sentence.words()[place].join(" ")
    }

    fn are(&self, rule: &str, place: Range<usize>) -> bool {
        self.0.grammar.accepts(rule, &self.0.sentence.part(place))
    }

    fn leading(&self, rule: &str, place: Range<usize>) -> usize {
        self.0.grammar.leading(rule, &self.0.sentence.words()[place]).unwrap_or(0)
    }

    /// The time phrases that begin at the start of `place`, longest first.
    fn times(&self, place: Range<usize>) -> impl Iterator<Item = (Range<usize>, TimePhrase)> {
        let words = &self.0.sentence.words()[place.start..place.end.min(place.start + LONGEST_TIME)];
        let found: Vec<_> = TimePhrase::leading(words).collect();
        found.into_iter().rev().map(move |(phrase, length)| (place.start..place.start + length, phrase))
    }

    fn lead_time(&self, body: Range<usize>) -> Option<Range<usize>> {
        let start = body.start + self.leading("before_lead_time", body.clone());
        let is_closed = |time: &Range<usize>| time.end == body.end || self.leading("link", time.end..body.end) > 0;
        let mut times = self.times(start..body.end);
        times.find(|(time, phrase)| !phrase.is_bare() || is_closed(time)).map(|(time, _)| time)
    }

    /// Whether a time that begins here is part of what is to be done: "pay before Friday", "movie night".
    fn is_part_of_text(&self, at: usize, body: &Range<usize>) -> bool {
        self.leading("opens_no_time", at..body.end) > 0 || (at > body.start && self.are("owns_a_time", at - 1..at))
    }

    /// The time that ends the body, or that is followed by more of the text; and that joined to `earlier`.
    fn later_time(&self, body: Range<usize>, earlier: &str, frame: Frame) -> Option<(Range<usize>, String)> {
        (body.start + 1..body.end).find_map(|at| {
            // A reminder is set "for 5 pm", but so is a table booked.
            let is_set_for = frame == Frame::Noun && self.text(at..at + 1) == "for";
            if !is_set_for && self.is_part_of_text(at, &body) {
                return None;
            }
            let (time, phrase) = self.times(at + usize::from(is_set_for)..body.end).find(|(_, it)| !it.is_bare())?;
            let goes_on = earlier.is_empty() && self.leading("goes_on", time.end..body.end) > 0;
            let both = format!("{earlier} {}", self.text(time.clone())).trim().to_owned();
            let fits = (time.end == body.end || goes_on) && (phrase.is_exact() || !is_set_for);
            (fits && TimePhrase::parse(&both).is_some()).then_some((at..time.end, both))
        })
    }

    /// Whether the text still has a time in it that could be the reminder's own.
    fn hold_a_time(&self, text: Range<usize>) -> bool {
        let mut at = text.start + 1;
        while at < text.end {
            let time = self.times(at..text.end).find(|(_, it)| !it.is_bare() && (it.is_exact() || it.has_day()));
            match time {
                Some(_) if !self.is_part_of_text(at, &text) => return true,
                Some((time, _)) => at = time.end,
                None => at += 1,
            }
        }
        false
    }
}
