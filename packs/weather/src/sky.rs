//! The WMO weather codes that Open-Meteo uses.

use clark_language::Language::{self, English, Vietnamese};
use clark_widgets::Sky;

/// Of two codes the higher is the worse, as the service has it for a whole day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub struct Code(u8);

impl Code {
    fn meaning(self) -> (Sky, &'static str, &'static str) {
        match self.0 {
            0 => (Sky::Sun, "clear", "trời quang"),
            1 => (Sky::Sun, "mostly clear", "ít mây"),
            2 => (Sky::SunAndCloud, "partly cloudy", "có mây"),
            3 => (Sky::Cloud, "overcast", "nhiều mây"),
            45 | 48 => (Sky::Fog, "fog", "sương mù"),
            51..=55 => (Sky::Rain, "drizzle", "mưa phùn"),
            56 | 57 | 66 | 67 => (Sky::Rain, "freezing rain", "mưa băng"),
            61 => (Sky::Rain, "light rain", "mưa nhỏ"),
            63 => (Sky::Rain, "rain", "mưa"),
            65 => (Sky::Rain, "heavy rain", "mưa to"),
            71 | 77 => (Sky::Snow, "light snow", "tuyết nhẹ"),
            73 => (Sky::Snow, "snow", "tuyết"),
            75 => (Sky::Snow, "heavy snow", "tuyết dày"),
            80 | 81 => (Sky::Rain, "showers", "mưa rào"),
            82 => (Sky::Rain, "heavy showers", "mưa rào lớn"),
            85 | 86 => (Sky::Snow, "snow showers", "mưa tuyết"),
            95 => (Sky::Storm, "thunderstorms", "dông"),
            96 | 99 => (Sky::Storm, "thunderstorms with hail", "dông kèm mưa đá"),
            _ => (Sky::Cloud, "unknown conditions", "chưa rõ thời tiết"),
        }
    }

    pub fn sky(self) -> Sky {
        self.meaning().0
    }

    pub fn words(self, language: Language) -> &'static str {
        match language {
            English => self.meaning().1,
            Vietnamese => self.meaning().2,
        }
    }
}
