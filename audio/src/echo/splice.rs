//! Switches between the plain microphone and the filter's late outputs, so that every sample comes
//! out once. One frame is held back while the filter runs, and none otherwise.

use super::filter::{Filtered, LINEAR_LAG, SUPPRESSED_LAG};
use crate::capture::Heard;
use crate::sound::to_pcm16;
use crate::{FRAME, Frame};

/// A frame whose filtered end comes with the next one.
struct Held {
    heard: Heard,
    filtered: Filtered,
    /// The filter's first output is what it still held from its last spell of work.
    fade: Fade,
}

#[derive(Clone, Copy)]
enum Fade {
    In,
    None,
}

#[derive(Default)]
pub(super) struct Splice {
    held: Option<Held>,
}

impl Splice {
    pub fn filtered(&mut self, heard: Heard, filtered: Filtered, emit: &mut dyn FnMut(Frame)) {
        let mut fade = Fade::In;
        if let Some(held) = self.held.take() {
            let join = |early: &[f32; FRAME], late: &[f32; FRAME], lag: usize| {
                std::array::from_fn(|at| {
                    let sample = early.get(at + lag).copied().unwrap_or_else(|| late[at + lag - FRAME]);
                    match held.fade {
                        Fade::In => blend(held.heard.samples[at], sample, at as f32 / FRAME as f32),
                        Fade::None => to_pcm16(sample),
                    }
                })
            };
            emit(Frame {
                samples: join(&held.filtered.linear, &filtered.linear, LINEAR_LAG),
                quieted: join(&held.filtered.suppressed, &filtered.suppressed, SUPPRESSED_LAG),
                at: held.heard.at,
                near_playback: true,
            });
            fade = Fade::None;
        }
        self.held = Some(Held { heard, filtered, fade });
    }

    /// Gives up a held frame, fading it to the plain microphone.
    pub fn release(&mut self, emit: &mut dyn FnMut(Frame)) {
        let Some(Held { heard, filtered, .. }) = self.held.take() else { return };
        let fade = |early: &[f32; FRAME], lag: usize| {
            std::array::from_fn(|at| match early.get(at + lag) {
                Some(&sample) => blend(sample, heard.samples[at], at as f32 / (FRAME - lag) as f32),
                None => to_pcm16(heard.samples[at]),
            })
        };
        emit(Frame {
            samples: fade(&filtered.linear, LINEAR_LAG),
            quieted: fade(&filtered.suppressed, SUPPRESSED_LAG),
            at: heard.at,
            near_playback: true,
        });
    }
}

fn blend(from: f32, to: f32, progress: f32) -> i16 {
    to_pcm16(from + (to - from) * progress)
}
