//! The last few seconds of sound, in memory only. It is what gives an utterance its pre-roll.

use std::collections::VecDeque;

use clark_audio::{FRAME, Reading};

use crate::machine::{Moment, Span};

pub struct Taped {
    /// When the frame ended.
    pub at: Moment,
    pub samples: [i16; FRAME],
    pub reading: Reading,
    /// Part of something said to Clark, so no sign of other people's talk.
    pub addressed: bool,
}

#[derive(Default)]
pub struct Tape(VecDeque<Taped>);

impl Tape {
    pub fn push(&mut self, frame: Taped) {
        self.0.push_back(frame);
    }

    pub fn end(&self) -> Moment {
        self.0.back().map_or(Moment::ZERO, |frame| frame.at)
    }

    pub fn forget_before(&mut self, moment: Moment) {
        self.0.drain(..self.index_after(moment));
    }

    /// The frames that end after `from` and by `to`.
    pub fn frames(&self, span: Span) -> impl DoubleEndedIterator<Item = &Taped> {
        self.0.range(self.range(span))
    }

    pub fn samples(&self, span: Span) -> Vec<i16> {
        self.frames(span).flat_map(|frame| frame.samples).collect()
    }

    pub fn mark_addressed(&mut self, span: Span) {
        let range = self.range(span);
        self.0.range_mut(range).for_each(|frame| frame.addressed = true);
    }

    fn range(&self, Span { from, to }: Span) -> std::ops::Range<usize> {
        self.index_after(from)..self.index_after(to.max(from))
    }

    fn index_after(&self, moment: Moment) -> usize {
        self.0.partition_point(|frame| frame.at <= moment)
    }
}
