//! Where to cut speech that is too long to hear at once.

use clark_whisper::SAMPLE_RATE;

/// Short of the model's 30 s, so that silence can follow and token-hungry scripts still fit its text.
const LONGEST: usize = 24 * SAMPLE_RATE;
const SHORTEST: usize = 12 * SAMPLE_RATE;

const STEP: usize = SAMPLE_RATE / 50;

/// Steps in the stretch whose loudness is compared: longer than the hush inside a word.
const QUIET_STEPS: usize = 15;

/// The length of the first piece, if the sound needs more than one. Later sound never moves the cut.
pub fn first_cut(samples: &[i16]) -> Option<usize> {
    if samples.len() <= LONGEST {
        return None;
    }
    let energy = |step: &[i16]| step.iter().map(|&sample| i64::from(sample).pow(2)).sum();
    let energies: Vec<i64> = samples[SHORTEST..LONGEST].chunks(STEP).map(energy).collect();
    let (quietest, _) = energies.windows(QUIET_STEPS).enumerate().min_by_key(|(_, steps)| steps.iter().sum::<i64>())?;
    Some(SHORTEST + (quietest + QUIET_STEPS / 2) * STEP)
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
