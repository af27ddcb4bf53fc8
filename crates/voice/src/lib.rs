//! Turn-taking: a pure state machine and its driver. It never answers; it carries the person's words to the
//! conductor and the conductor's to the speaker.

mod driver;
mod ear;
mod floor;
mod machine;
mod meter;
#[cfg(test)]
mod radio_tests;
mod recording;
mod report;
mod speech;
mod synthesis;
mod transcriber;

pub use driver::{Control, Controls, OnEvent, Settings, Voice};
pub use floor::Floor;
pub use machine::Phase;
pub use meter::Meter;
pub use recording::Recording;
pub use report::{Report, Said, Stages};
pub use synthesis::read_aloud;
pub use transcriber::Hearing;

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).spawn(work).expect("the system should allow one more thread");
}
