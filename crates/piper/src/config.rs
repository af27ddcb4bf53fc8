//! The `.onnx.json` that comes with a voice.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Error;

#[derive(Deserialize)]
pub struct Config {
    pub audio: Audio,
    pub espeak: Espeak,
    pub inference: Scales,
    pub phoneme_id_map: HashMap<String, Vec<i32>>,
    phoneme_type: Option<String>,
}

#[derive(Deserialize)]
pub struct Audio {
    pub sample_rate: u32,
}

#[derive(Deserialize)]
pub struct Espeak {
    pub voice: String,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Scales {
    /// How much the sound varies from one reading to the next.
    pub noise_scale: f32,
    pub length_scale: f32,
    /// How much the rhythm varies.
    pub noise_w: f32,
}

impl Config {
    pub fn beside(onnx: &Path) -> Result<Self, Error> {
        let path = onnx.with_added_extension("json");
        let bytes = fs::read(&path).map_err(|cause| Error::bad_file(&path, cause))?;
        let config: Self = serde_json::from_slice(&bytes).map_err(|cause| Error::bad_file(&path, cause))?;
        match config.fault() {
            Some(cause) => Err(Error::bad_file(path, cause)),
            None => Ok(config),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        // Some published voices spell the type as Python prints it: `PhonemeType.ESPEAK`.
        if self.phoneme_type.as_ref().is_some_and(|kind| !kind.to_lowercase().ends_with("espeak")) {
            Some("only voices with espeak phonemes are supported")
        } else if !(8_000..=96_000).contains(&self.audio.sample_rate) {
            Some("its sample_rate is not between 8000 and 96000")
        } else if !(0.25..=4.0).contains(&self.inference.length_scale) {
            Some("its length_scale is not between 0.25 and 4")
        } else {
            None
        }
    }
}
