//! What turns spoken words into sound.

use std::ops::ControlFlow;
use std::path::Path;

use super::Script;

#[derive(Debug, thiserror::Error)]
pub enum SpeakingError {
    #[error(transparent)]
    Embedded(#[from] clark_piper::Error),
}

pub trait Synthesizer: Send + Sync {
    /// Samples a second.
    fn rate(&self) -> u32;

    /// Blocks, and hands over mono slices as they are made, ending with the pause that the last mark
    /// calls for. Words with no last mark run on into the next call. Stops early when `sink` breaks.
    fn speak(&self, spoken: &str, sink: &mut dyn FnMut(&[f32]) -> ControlFlow<()>) -> Result<(), SpeakingError>;
}

/// A Piper voice, run on this computer.
pub struct EmbeddedVoice {
    voice: clark_piper::Voice,
    speed: Box<dyn Fn() -> f32 + Send + Sync>,
}

impl EmbeddedVoice {
    /// Blocks until the voice is loaded and warm. Its `.onnx.json` must be beside `onnx`.
    pub fn load(onnx: &Path) -> Result<Self, SpeakingError> {
        // Compiles the script's patterns, which the first reply would otherwise wait for.
        Script::new("en").push("`It` is 1 now. ");
        Ok(Self { voice: clark_piper::Voice::load(onnx)?, speed: Box::new(|| 1.0) })
    }

    /// `speed` is asked before each chunk, so a change is heard at once. 1 is the voice's own pace.
    pub fn paced_by(self, speed: impl Fn() -> f32 + Send + Sync + 'static) -> Self {
        Self { speed: Box::new(speed), ..self }
    }
}

impl Synthesizer for EmbeddedVoice {
    fn rate(&self) -> u32 {
        self.voice.rate()
    }

    fn speak(&self, spoken: &str, sink: &mut dyn FnMut(&[f32]) -> ControlFlow<()>) -> Result<(), SpeakingError> {
        Ok(self.voice.speak(spoken, (self.speed)(), sink)?)
    }
}
