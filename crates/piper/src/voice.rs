//! A loaded voice.

use std::ops::ControlFlow;
use std::path::Path;

use crate::config::{Config, Scales};
use crate::network::Network;
use crate::shaper::{Shaper, gain_for};
use crate::{Error, phonemes};

/// espeak reads digits in the voice's own language, so this suits every voice.
const WARM_UP: &str = "1 2 3 4 5 6.";

/// Voices ask for up to 0.8, which is livelier but slurs more words.
const MOST_NOISE: f32 = 0.333;

pub struct Voice {
    config: Config,
    network: Network,
    gain: f32,
}

impl Voice {
    /// Loads `onnx` and the `.onnx.json` beside it, and says a few words to itself: that proves the
    /// voice works, measures how loud it is, and pays the cost of a first run.
    pub fn load(onnx: &Path) -> Result<Self, Error> {
        let mut config = Config::beside(onnx)?;
        config.inference.noise_scale = config.inference.noise_scale.min(MOST_NOISE);
        config.inference.noise_w = config.inference.noise_w.min(MOST_NOISE);
        let warm_up = phonemes::next_sentence(&config.espeak.voice, &mut { WARM_UP })?;
        let network = Network::load(onnx)?;
        let steady = Scales { noise_scale: 0.0, noise_w: 0.0, ..config.inference };
        let mut sound = Vec::new();
        for sentence in phonemes::encode(&warm_up, &config.phoneme_id_map) {
            let _ = network.run(&sentence, steady, &mut |slice| {
                sound.extend(slice);
                ControlFlow::Continue(())
            })?;
        }
        let gain = gain_for(&sound).ok_or_else(|| Error::bad_file(onnx, "it makes no sound"))?;
        Ok(Self { config, network, gain })
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.config.audio.sample_rate
    }

    /// Hands `sink` mono slices as they are made, until it breaks. The sound starts at once and ends
    /// with the pause that the last mark calls for. Text with no last mark is said as the start of a
    /// sentence that the next call goes on with: no fall and no pause. At a `speed` of 1 it keeps its own pace.
    pub fn speak(
        &self,
        mut text: &str,
        speed: f32,
        sink: &mut dyn FnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let scales = Scales { length_scale: self.config.inference.length_scale / speed, ..self.config.inference };
        let mut emit = |sound: Vec<f32>| if sound.is_empty() { ControlFlow::Continue(()) } else { sink(&sound) };
        while !text.is_empty() {
            let phonemes = phonemes::next_sentence(&self.config.espeak.voice, &mut text)?;
            for sentence in phonemes::encode(&phonemes, &self.config.phoneme_id_map) {
                let mut shaper = Shaper::new(self.gain, self.rate());
                let flow = self.network.run(&sentence, scales, &mut |slice| emit(shaper.push(slice)))?;
                if flow.is_break() || emit(shaper.finish(sentence.pause.div_f32(speed))).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
