//! Devices, resampling, voice detection and playback.

mod capture;
pub mod cues;
mod detect;
mod device;
mod downmix;
mod echo;
mod endpoint;
mod playback;
mod recording;
mod resample;
mod sound;
#[cfg(test)]
mod testing;

pub use detect::{Detector, Reading};
pub use device::{Capture, Device, DeviceChoice, DeviceList, Line, list_devices};
pub use endpoint::{DeviceState, Endpoint, EndpointEvent, Outlook};
pub use recording::{LONGEST_RECORDING, RecordingError, read_recording, write_wav};
pub use sound::{FRAME, Frame, RATE, Sound, SoundId};
