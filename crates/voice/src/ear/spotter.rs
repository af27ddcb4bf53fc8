//! Chooses which stretches of sound are worth scoring for the wake phrase. Scoring costs tens of
//! milliseconds, so it happens where the phrase could begin, not on a sliding window.

use std::collections::VecDeque;
use std::time::Duration;

use super::segmenter::Edge;
use crate::machine::{Moment, Span};

/// An onset after this much silence opens a sentence, and is always scored.
const CLEAR_GAP: Duration = Duration::from_millis(400);
/// An onset after this much is scored while the allowance lasts.
const SHORT_GAP: Duration = Duration::from_millis(100);
/// The allowance grows by one score in this long, up to `MOST_SAVED`.
const ALLOWANCE_EVERY: Duration = Duration::from_millis(2000);
const MOST_SAVED: u32 = 3;
/// Speech that stops for this long is scored without waiting for the window to fill.
const ENDED: Duration = Duration::from_millis(250);
/// The scorer's window leaves this much room for a slow speaker or an "um". Most phrases need none of it, and a
/// short request would be over before it had filled, so a clear onset also gets a look this much sooner.
const SPARE: Duration = Duration::from_millis(750);
/// No phrase is shorter.
const SHORTEST: Duration = Duration::from_millis(200);
/// Onsets closer than this are one onset.
const SAME_ONSET: Duration = Duration::from_millis(250);

struct Candidate {
    onset: Moment,
    /// The end of the speech that has been scored already.
    scored_to: Moment,
    early_look: Option<Moment>,
    forced: bool,
}

pub struct Spotter {
    window: Duration,
    candidates: VecDeque<Candidate>,
    /// None while somebody speaks.
    quiet_since: Option<Moment>,
    /// The moment up to which the allowance has been spent.
    spent_to: Moment,
    has_heard: bool,
}

impl Spotter {
    pub fn new(window: Duration) -> Self {
        Self { window, candidates: VecDeque::new(), quiet_since: None, spent_to: Moment::ZERO, has_heard: false }
    }

    pub fn edge(&mut self, edge: Edge) {
        match edge {
            Edge::Pause { since } => self.quiet_since = Some(since),
            Edge::Speech { since } => {
                let gap = self.quiet_since.take().map_or(Duration::ZERO, |quiet| since.saturating_sub(quiet));
                if !std::mem::replace(&mut self.has_heard, true) || gap >= CLEAR_GAP {
                    self.suspect(since);
                } else if gap >= SHORT_GAP && self.spend(since) {
                    self.add(since, None);
                }
            }
        }
    }

    /// Something new has begun here.
    pub fn suspect(&mut self, onset: Moment) {
        self.add(onset, Some(onset + self.window.saturating_sub(SPARE)));
    }

    fn add(&mut self, onset: Moment, early_look: Option<Moment>) {
        match self.candidates.iter_mut().find(|other| other.onset.abs_diff(onset) < SAME_ONSET) {
            Some(same) => same.early_look = same.early_look.or(early_look),
            None => {
                self.candidates.push_back(Candidate { onset, scored_to: onset + SHORTEST, early_look, forced: false })
            }
        }
    }

    pub fn clear(&mut self) {
        self.candidates.clear();
    }

    /// The stretches to score now.
    pub fn ripe(&mut self, now: Moment) -> Vec<Span> {
        if self.quiet_since.is_some_and(|since| now >= since + ENDED) { self.flush(now) } else { self.take(now) }
    }

    /// Every stretch that has speech not yet scored, however little has come.
    pub fn flush(&mut self, now: Moment) -> Vec<Span> {
        self.candidates.iter_mut().for_each(|candidate| candidate.forced = true);
        self.take(now)
    }

    fn take(&mut self, now: Moment) -> Vec<Span> {
        let spoken_to = self.quiet_since.unwrap_or(now);
        let mut spans = Vec::new();
        self.candidates.retain_mut(|candidate| {
            let is_full = now >= candidate.onset + self.window;
            let is_early = candidate.early_look.take_if(|look| now >= *look).is_some();
            if (std::mem::take(&mut candidate.forced) || is_full || is_early) && spoken_to > candidate.scored_to {
                spans.push(Span { from: candidate.onset, to: now });
                candidate.scored_to = spoken_to;
            }
            !is_full
        });
        spans
    }

    fn spend(&mut self, now: Moment) -> bool {
        let next = self.spent_to.max(now.saturating_sub(ALLOWANCE_EVERY * MOST_SAVED)) + ALLOWANCE_EVERY;
        if next <= now {
            self.spent_to = next;
        }
        next <= now
    }
}
