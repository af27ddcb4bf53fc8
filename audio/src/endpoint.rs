//! What a place to talk to Clark can do and tell.

use crate::{Frame, Sound, SoundId};

/// The state of a microphone or a speaker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviceState {
    Ready {
        name: String,
    },
    /// `why` is written for a person.
    Missing {
        why: String,
    },
    /// Closed by request.
    Closed,
    /// Open, but giving only zeros: muted by the system.
    Silent,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every event is a frame, so a box would only add an allocation")]
pub enum EndpointEvent {
    Frame(Frame),
    /// The sound's first sample went to the device.
    Started(SoundId),
    /// The sound's last sample went to the device.
    Played(SoundId),
    Microphone(DeviceState),
    Speaker(DeviceState),
}

/// Whether there may be something to play at any moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    Sound,
    /// The speaker may be closed until it is needed, which costs the next sound the time to open it.
    Quiet,
}

/// A microphone and a speaker that belong together. No method blocks.
pub trait Endpoint: Send {
    /// Appends to one gapless queue. Consecutive sounds are treated as slices of one signal.
    fn play(&mut self, id: SoundId, sound: Sound);
    /// Mixes a sound over the queue at once. It is not paused with the queue.
    fn cue(&mut self, sound: Sound);
    /// Holds the queue where it is, after a few milliseconds of fade.
    fn pause(&mut self);
    fn resume(&mut self);
    /// Drops the queue and any cue, and unpauses. What was dropped is never reported as played.
    fn clear(&mut self);
    fn expect(&mut self, outlook: Outlook);
    /// Closes the capture stream, and keeps it closed across device changes.
    fn close_microphone(&mut self);
    fn open_microphone(&mut self);
}
