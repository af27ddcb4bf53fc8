//! One gapless queue of sounds, on its way into a ring at the device's rate.

use std::collections::VecDeque;
use std::time::Duration;

use super::render::Feed;
use crate::resample::{RATES, Resampler};
use crate::sound::in_range;
use crate::{EndpointEvent, Sound, SoundId};

/// An hour of speech takes about 320 MB.
const LONGEST_QUEUE: Duration = Duration::from_secs(3600);
/// The ring is kept this far ahead, so that a late worker is not heard.
const LEAD_SECONDS: f32 = 0.4;
const PIECE: usize = 512;

struct Entry {
    id: Option<SoundId>,
    sound: Sound,
    /// How many of its samples the resampler has taken.
    fed: usize,
    /// Its place in the ring, once that is known.
    start: Option<u64>,
    end: Option<u64>,
    announced: bool,
}

/// A sound stays here until it has been played, so that it can go on through another stream.
#[derive(Default)]
pub(super) struct Lane {
    queue: VecDeque<Entry>,
    queued: Duration,
    /// The first entry that is not wholly fed.
    next: usize,
    /// With the rate that it converts from.
    resampler: Option<(u32, Resampler)>,
    /// Resampled, but not in the ring yet.
    staged: Vec<f32>,
}

impl Lane {
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// A sound that cannot be played is still reported in its turn.
    pub fn push(&mut self, id: Option<SoundId>, mut sound: Sound) {
        if !RATES.contains(&sound.rate) || self.queued + sound.duration() > LONGEST_QUEUE {
            tracing::warn!(sound.rate, "skipping a sound: its rate is unusable, or over an hour is queued");
            sound.samples = Vec::new();
        }
        self.queued += sound.duration();
        self.queue.push_back(Entry { id, sound, fed: 0, start: None, end: None, announced: false });
    }

    pub fn fill(&mut self, feed: &mut Feed) {
        let lead = (LEAD_SECONDS * feed.rate as f32) as usize + 3 * feed.buffer();
        while self.next < self.queue.len() && feed.waiting() + self.staged.len() < lead {
            self.feed_piece(feed);
        }
        // The resampler's tail waits as long as it can for a next sound to join on to.
        if self.next == self.queue.len() && feed.waiting() + self.staged.len() < 3 * feed.buffer() {
            self.flush();
        }
        feed.write(&mut self.staged);
    }

    fn feed_piece(&mut self, feed: &Feed) {
        let sound = &self.queue[self.next].sound;
        let rate = sound.rate;
        if !sound.samples.is_empty() && self.resampler.as_ref().is_none_or(|(from, _)| *from != rate) {
            self.flush();
            self.resampler = Resampler::new(rate, feed.rate).ok().map(|resampler| (rate, resampler));
        }
        let start = self.position(feed);
        let entry = &mut self.queue[self.next];
        let until = entry.sound.samples.len().min(entry.fed + PIECE);
        let piece = &mut entry.sound.samples[entry.fed..until];
        piece.iter_mut().for_each(|sample| *sample = in_range(*sample));
        if let Some((_, resampler)) = &mut self.resampler {
            resampler.push(piece, &mut self.staged);
        }
        entry.start.get_or_insert(start);
        entry.fed = until;
        if until == entry.sound.samples.len() {
            self.queue[self.next].end = Some(self.position(feed));
            self.next += 1;
        }
    }

    /// Where in the ring the next sample fed will land.
    fn position(&self, feed: &Feed) -> u64 {
        let held = self.resampler.as_ref().map_or(0, |(_, resampler)| resampler.held());
        feed.written() + (self.staged.len() + held) as u64
    }

    fn flush(&mut self) {
        if let Some((_, resampler)) = self.resampler.as_mut().filter(|(_, resampler)| resampler.held() > 0) {
            resampler.finish(&mut self.staged);
        }
    }

    /// Tells what has started and ended, now that the device has taken `consumed` samples.
    pub fn report(&mut self, consumed: u64, emit: &mut dyn FnMut(EndpointEvent)) {
        while let Some(entry) = self.queue.front_mut() {
            let ended = entry.end.is_some_and(|end| end <= consumed);
            if !entry.announced && (ended || entry.start.is_some_and(|start| start < consumed)) {
                entry.announced = true;
                entry.id.map(EndpointEvent::Started).into_iter().for_each(&mut *emit);
            }
            if !ended {
                return;
            }
            entry.id.map(EndpointEvent::Played).into_iter().for_each(&mut *emit);
            self.queued = self.queued.saturating_sub(entry.sound.duration());
            self.queue.pop_front();
            self.next -= 1;
        }
    }

    /// Reports everything as played.
    pub fn skip(&mut self, emit: &mut dyn FnMut(EndpointEvent)) {
        self.queue.iter_mut().for_each(|entry| entry.end = Some(0));
        self.next = self.queue.len();
        self.report(0, emit);
    }

    /// Takes back what a dead stream never played.
    pub fn rewind(&mut self, feed: &Feed, emit: &mut dyn FnMut(EndpointEvent)) {
        let consumed = feed.consumed();
        self.report(consumed, emit);
        let mut fresh = Self::default();
        for Entry { id, mut sound, fed, start, announced, .. } in self.queue.drain(..) {
            let heard =
                consumed.saturating_sub(start.unwrap_or(consumed)) * u64::from(sound.rate) / u64::from(feed.rate);
            sound.samples.drain(..fed.min(heard as usize));
            fresh.queued += sound.duration();
            fresh.queue.push_back(Entry { id, sound, fed: 0, start: None, end: None, announced });
        }
        *self = fresh;
    }
}
