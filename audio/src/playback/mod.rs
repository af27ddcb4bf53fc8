//! The queue and the cues, which outlive any one stream.

mod lane;
mod render;
#[cfg(test)]
mod tests;

use std::sync::atomic::Ordering::Release;

pub(crate) use render::{Outlet, Renderer, link};

use self::lane::Lane;
use self::render::LANES;
use crate::{EndpointEvent, Sound, SoundId};

/// The other lanes carry cues.
const QUEUE: usize = 0;

#[derive(Default)]
pub(crate) struct Playback {
    lanes: [Lane; LANES],
    paused: bool,
    outlet: Option<Outlet>,
}

impl Playback {
    pub fn play(&mut self, id: SoundId, sound: Sound) {
        self.lanes[QUEUE].push(Some(id), sound);
    }

    /// With every lane busy, the new cue takes the place of another.
    pub fn cue(&mut self, sound: Sound) {
        let lane = (QUEUE + 1..LANES).find(|&lane| self.lanes[lane].is_empty()).unwrap_or(LANES - 1);
        self.empty(lane);
        self.lanes[lane].push(None, sound);
    }

    pub fn pause(&mut self) {
        self.paused = true;
        self.share_pause();
    }

    pub fn resume(&mut self) {
        self.paused = false;
        self.share_pause();
    }

    pub fn clear(&mut self) {
        (0..LANES).for_each(|lane| self.empty(lane));
        self.resume();
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.iter().all(Lane::is_empty)
    }

    pub fn attach(&mut self, outlet: Outlet) {
        self.outlet = Some(outlet);
        self.share_pause();
    }

    /// Lets go of a dead stream. What it did not play waits for the next one.
    pub fn detach(&mut self, emit: &mut dyn FnMut(EndpointEvent)) {
        if let Some(outlet) = self.outlet.take() {
            self.lanes.iter_mut().zip(&outlet.feeds).for_each(|(lane, feed)| lane.rewind(feed, emit));
        }
    }

    /// Tops up the rings, and tells how far the device has got.
    pub fn advance(&mut self, emit: &mut dyn FnMut(EndpointEvent)) {
        for (lane, feed) in self.lanes.iter_mut().zip(self.outlet.iter_mut().flat_map(|outlet| &mut outlet.feeds)) {
            lane.fill(feed);
            lane.report(feed.consumed(), emit);
        }
    }

    /// For when there is no speaker: reports as played all that would play now.
    pub fn skip(&mut self, emit: &mut dyn FnMut(EndpointEvent)) {
        let first = if self.paused { QUEUE + 1 } else { QUEUE };
        self.lanes[first..].iter_mut().for_each(|lane| lane.skip(emit));
    }

    /// What went to the speaker since the last call, at 16 kHz.
    pub fn reference(&mut self) -> &[f32] {
        self.outlet.as_mut().map_or(&[], |outlet| outlet.reference.take())
    }

    /// For when nothing listens, so that old playback is not taken for new later.
    pub fn drop_reference(&mut self) {
        self.reference();
    }

    fn empty(&mut self, lane: usize) {
        self.lanes[lane] = Lane::default();
        self.outlet.iter().for_each(|outlet| outlet.feeds[lane].discard());
    }

    fn share_pause(&self) {
        self.outlet.iter().for_each(|outlet| outlet.feeds[QUEUE].paused().store(self.paused, Release));
    }
}
