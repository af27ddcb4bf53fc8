//! Where to cut speech.

use std::ops::Range;
use std::time::Duration;

use clark_whisper::SAMPLE_RATE;

/// Short of the model's 30 s, so that silence can follow and token-hungry scripts still fit its text.
const LONGEST: usize = 24 * SAMPLE_RATE;
const SHORTEST: usize = 12 * SAMPLE_RATE;

const STEP: usize = SAMPLE_RATE / 50;

/// Steps in the stretch whose loudness is compared: longer than the hush inside a word.
const QUIET_STEPS: usize = 15;

/// Steps in a word or two.
const WORD_STEPS: usize = 18;

/// The length of the first piece, if the sound needs more than one. Later sound never moves the cut.
pub fn first_cut(samples: &[i16]) -> Option<usize> {
    if samples.len() <= LONGEST {
        return None;
    }
    let energies = energies(&samples[SHORTEST..LONGEST]);
    let (quietest, _) = energies.windows(QUIET_STEPS).enumerate().min_by_key(|(_, steps)| steps.iter().sum::<i64>())?;
    Some(SHORTEST + (quietest + QUIET_STEPS / 2) * STEP)
}

/// The sound after an opening phrase of about this length, if there are words in it.
pub fn after_phrase(samples: &[i16], phrase: Duration) -> Option<&[i16]> {
    let energies = energies(samples);
    let end = loud(&energies).position(|is_loud| is_loud)? + phrase.as_millis() as usize * SAMPLE_RATE / 1000 / STEP;
    cut_before_words(&energies, end.saturating_sub(WORD_STEPS)..end + WORD_STEPS / 6).map(|cut| &samples[cut..])
}

/// Where to go on from, if there are words after a text that ends at about sample `end`.
pub fn unwritten_from(samples: &[i16], end: usize) -> Option<usize> {
    // A text that claims less than a second has not been timed at all.
    let end = Some(end / STEP).filter(|_| end >= SAMPLE_RATE)?;
    cut_before_words(&energies(samples), end - WORD_STEPS / 3..end + WORD_STEPS / 2)
}

/// The quietest of these steps, in samples, if enough loud sound follows it.
fn cut_before_words(energies: &[i64], steps: Range<usize>) -> Option<usize> {
    let cut = (steps.start..steps.end.min(energies.len())).min_by_key(|&step| energies[step])?;
    (loud(energies).skip(cut).filter(|&is_loud| is_loud).count() >= WORD_STEPS).then_some(cut * STEP)
}

/// Whether each step is within 15 dB of the loudest.
fn loud(energies: &[i64]) -> impl Iterator<Item = bool> {
    let floor = energies.iter().max().map_or(0, |loudest| loudest / 32);
    energies.iter().map(move |&energy| energy > floor)
}

fn energies(samples: &[i16]) -> Vec<i64> {
    samples.chunks(STEP).map(|step| step.iter().map(|&sample| i64::from(sample).pow(2)).sum()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_in_a_pause_rather_than_in_the_hush_of_a_consonant() {
        let mut sound = vec![i16::MIN; 40 * SAMPLE_RATE];
        let pause = 20 * SAMPLE_RATE..20 * SAMPLE_RATE + 6400;
        sound[pause.clone()].fill(100);
        sound[14 * SAMPLE_RATE..][..1280].fill(0);
        assert!(pause.contains(&first_cut(&sound).unwrap()));
        assert_eq!(first_cut(&sound[..=LONGEST]), first_cut(&sound));
        assert_eq!(first_cut(&sound[..LONGEST]), None);
    }
}
