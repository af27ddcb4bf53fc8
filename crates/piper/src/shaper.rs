//! Gives a sentence's sound its level and its edges while it streams.

use std::time::Duration;

/// Quieter samples at either end of a sentence are silence (about -42 dBFS).
const AUDIBLE: f32 = 0.008;
const FADE_IN: Duration = Duration::from_millis(3);
const FADE_OUT: Duration = Duration::from_millis(12);
/// The network's pause at a comma varies up to twice this, which sounds like the end of the answer.
const LONGEST_PAUSE: Duration = Duration::from_millis(180);
/// Peaks above this are bent so that they never reach full scale, even after resampling.
const KNEE: f32 = 0.7;
const CEILING: f32 = 0.95;
/// The RMS of speech in every voice (-22 dBFS).
const LEVEL: f32 = 0.08;

/// The gain that brings a voice that made this sound to the common level.
pub fn gain_for(sound: &[f32]) -> Option<f32> {
    let powers = sound.chunks(256).map(|block| block.iter().map(|x| x * x).sum::<f32>() / block.len() as f32);
    let loudest = powers.clone().fold(0.0, f32::max);
    let speech: Vec<f32> = powers.filter(|&power| power > loudest / 1000.0).collect();
    let gain = LEVEL / (speech.iter().sum::<f32>() / speech.len() as f32).sqrt();
    (gain < 30.0).then_some(gain)
}

fn limit(sample: f32) -> f32 {
    match sample.abs() {
        size if size <= KNEE => sample,
        size if size.is_nan() => 0.0,
        size => (KNEE + (CEILING - KNEE) * ((size - KNEE) / (CEILING - KNEE)).tanh()).copysign(sample),
    }
}

fn ramp<'a>(samples: impl Iterator<Item = &'a mut f32>, length: usize) {
    samples.take(length).enumerate().for_each(|(index, sample)| *sample *= index as f32 / length as f32);
}

pub struct Shaper {
    gain: f32,
    rate: u32,
    started: bool,
    /// Sound that may turn out to be an edge: the last audible moment and the quiet after it.
    held: Vec<f32>,
}

impl Shaper {
    pub fn new(gain: f32, rate: u32) -> Self {
        Self { gain, rate, started: false, held: Vec::new() }
    }

    fn samples(&self, time: Duration) -> usize {
        (time.as_secs_f32() * self.rate as f32) as usize
    }

    /// The sound that is ready, which is none during the leading silence.
    pub fn push(&mut self, slice: &[f32]) -> Vec<f32> {
        self.held.extend(slice.iter().map(|sample| limit(sample * self.gain)));
        if !self.started {
            let Some(first) = self.held.iter().position(|sample| sample.abs() > AUDIBLE) else { return Vec::new() };
            let fade = self.samples(FADE_IN);
            self.held.drain(..first.saturating_sub(fade));
            ramp(self.held.iter_mut(), fade);
            self.started = true;
        }
        let ready = self.audible_end().saturating_sub(self.samples(FADE_OUT));
        let (sound, half) = (self.held.drain(..ready).collect::<Vec<_>>(), self.samples(LONGEST_PAUSE) / 2);
        let stretches = sound.chunk_by(|a, b| a.abs().max(b.abs()) <= AUDIBLE);
        let ends = stretches
            .flat_map(|it| if it.len() > 2 * half { [&it[..half], &it[it.len() - half..]] } else { [it, &[]] });
        ends.flatten().copied().collect()
    }

    /// The last of the sound, with `pause` in place of the network's own trailing silence.
    pub fn finish(mut self, pause: Duration) -> Vec<f32> {
        let fade = self.samples(FADE_OUT);
        self.held.truncate(self.audible_end() + fade);
        ramp(self.held.iter_mut().rev(), fade);
        self.held.resize(self.held.len() + self.samples(pause), 0.0);
        self.held
    }

    fn audible_end(&self) -> usize {
        self.held.iter().rposition(|sample| sample.abs() > AUDIBLE).map_or(0, |last| last + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abrupt_overloud_sound_is_trimmed_faded_and_kept_below_full_scale() {
        let sound = [vec![0.0; 3000], vec![0.9; 1000], vec![0.0; 500], vec![0.9; 1000]].concat();
        let mut shaper = Shaper::new(4.0, 16_000);
        let mut shaped: Vec<f32> = sound.chunks(700).flat_map(|slice| shaper.push(slice)).collect();
        shaped.extend(shaper.finish(Duration::from_millis(100)));
        assert_eq!(shaped.len(), 48 + 2500 + 1600);
        assert!(shaped.iter().all(|sample| sample.abs() <= CEILING));
        assert!(shaped[2000..].windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.01));
    }

    #[test]
    fn a_long_pause_inside_a_sentence_is_shortened() {
        let sound = [vec![0.5; 1000], vec![0.001; 8000], vec![0.5; 1000]].concat();
        let mut shaper = Shaper::new(1.0, 16_000);
        let mut shaped: Vec<f32> = sound.chunks(700).flat_map(|slice| shaper.push(slice)).collect();
        shaped.extend(shaper.finish(Duration::ZERO));
        assert!((2880..2880 + 192).contains(&(shaped.len() - 2000)), "{}", shaped.len());
    }

    #[test]
    fn a_mute_voice_has_no_gain() {
        assert_eq!(gain_for(&[0.0; 1000]), None);
        assert_eq!(gain_for(&[]), None);
    }
}
