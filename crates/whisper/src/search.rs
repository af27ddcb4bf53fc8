//! Second thoughts on a greedy transcript: a beam search that runs only where the decoder hesitated, so that
//! clear speech costs nothing more.

use std::sync::atomic::AtomicBool;

use crate::Cancelled;
use crate::decoder::{MAX_TOKENS, Reading};
use crate::transcribe::{LOOKAHEAD, Transcription, continuation};
use crate::vocabulary::{Token, Vocabulary};

/// A token is a rival if its log-probability is within this of the one taken.
const CLOSE: f32 = 2.;
/// No token can come that close to one with a log-probability above this.
const CERTAIN: f32 = -0.125;
/// Decoder passes for one transcript, at about 3 ms each. More find almost nothing better.
const MOST_PASSES: usize = 16;
/// Another text must be twice as likely as the greedy one. Closer calls are as often wrong as right.
const MARGIN: f32 = std::f32::consts::LN_2;

/// A rival that was passed over.
struct Fork {
    /// How many tokens come before it.
    at: usize,
    token: Token,
    odds: f32,
    /// How much less likely it was than the token taken.
    cost: f32,
    /// The log-probability of the text before it.
    before: f32,
}

/// Follows the greedy pass.
#[derive(Default)]
pub struct Search {
    score: f32,
    forks: Vec<Fork>,
}

/// Where the greedy pass ended.
pub struct Greedy<'a> {
    pub written: Transcription,
    pub reading: &'a Reading<'a>,
    /// How many tokens were read before the first was written.
    pub preamble: usize,
}

impl Search {
    /// `chosen` was taken after `at` tokens. Rivals that only spell it otherwise are not worth a pass.
    pub fn note(&mut self, vocabulary: &Vocabulary, odds: &[f32], chosen: Token, at: usize) {
        let (best, before) = (odds[chosen as usize], self.score);
        if chosen != vocabulary.end && best < CERTAIN {
            let close = (0..vocabulary.end).zip(odds).filter(|(_, odds)| **odds > best - CLOSE);
            let rivals = close.filter(|(token, _)| vocabulary.bare(*token) != vocabulary.bare(chosen));
            self.forks.extend(rivals.map(|(token, &odds)| Fork { at, token, odds, cost: best - odds, before }));
        }
        self.score += best;
    }

    /// The likeliest text found.
    pub fn finish(
        mut self,
        Greedy { written: greedy, reading, preamble }: Greedy,
        vocabulary: &Vocabulary,
        cancel: &AtomicBool,
    ) -> Result<Transcription, Cancelled> {
        let opening = greedy.tokens.len() - greedy.probabilities.len();
        let (mut best, mut passes) = ((self.score + MARGIN, greedy.clone()), 0..MOST_PASSES);
        self.forks.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for fork in self.forks {
            let mut score = fork.before + fork.odds;
            if passes.is_empty() || score <= best.0 {
                continue;
            }
            let mut reading = reading.until(preamble + fork.at);
            let mut text = Transcription {
                tokens: [&greedy.tokens[..fork.at], &[fork.token]].concat(),
                probabilities: [&greedy.probabilities[..fork.at - opening], &[fork.odds.exp()]].concat(),
                ..Default::default()
            };
            'fork: while score > best.0
                && preamble + text.tokens.len() + LOOKAHEAD < MAX_TOKENS
                && passes.next().is_some()
            {
                Cancelled::check(cancel)?;
                let guess = likely_rest(&greedy.tokens, &text.tokens);
                let unread = [&text.tokens[text.tokens.len() - 1..], guess].concat();
                for (checked, mut odds) in reading.read(&unread, unread.len()).into_iter().enumerate() {
                    let token = vocabulary.choose(&mut odds, &text.tokens);
                    score += odds[token as usize];
                    if token == vocabulary.end {
                        if score > best.0 && !only_omits(vocabulary, &greedy.tokens, &text.tokens) {
                            best = (score, text);
                        }
                        break 'fork;
                    }
                    text.tokens.push(token);
                    text.probabilities.push(odds[token as usize].exp());
                    if guess.get(checked) != Some(&token) {
                        reading.unread(guess.len() - checked);
                        break;
                    }
                }
            }
        }
        Ok(best.1)
    }
}

/// A rival mostly takes the place of one token, and the greedy text goes on as it did.
fn likely_rest<'a>(greedy: &'a [Token], text: &[Token]) -> &'a [Token] {
    let in_step = greedy.get(text.len()..).unwrap_or_default();
    Some(continuation(greedy, text)).filter(|rest| !rest.is_empty()).unwrap_or(&in_step[..in_step.len().min(LOOKAHEAD)])
}

/// Every token costs, so leaving a word out would often pay.
fn only_omits(vocabulary: &Vocabulary, greedy: &[Token], text: &[Token]) -> bool {
    let mut said = greedy.iter().filter_map(|&token| vocabulary.bare(token));
    text.iter().filter_map(|&token| vocabulary.bare(token)).all(|piece| said.any(|other| other == piece))
}
