//! Devices, resampling, voice detection and playback.

pub mod cues;
mod downmix;
mod endpoint;
mod recording;
mod resample;
mod sound;

pub use endpoint::{DeviceState, Endpoint, EndpointEvent};
pub use recording::{LONGEST_RECORDING, RecordingError, read_recording, write_wav};
pub use sound::{FRAME, Frame, RATE, Sound, SoundId};
