//! Every wait in a conversation.

use std::time::Duration;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[derive(Clone, Copy, Debug)]
pub struct Timings {
    /// Silence after a finished sentence, before the turn is committed.
    pub after_finished: Duration,
    /// The same, when a detail may well follow, or the person has already paused once and gone on.
    pub after_extendable: Duration,
    /// The same, when the words could go either way.
    pub after_unsure: Duration,
    /// The same, after "and", "the", "could you" or a filler.
    pub after_unfinished: Duration,
    /// The least wait for someone who is speaking at length.
    pub after_long: Duration,
    /// The least wait among other voices, which hide the person's weaker syllables.
    pub after_masked: Duration,
    /// How much sound after the last clear syllable is transcribed, among other voices.
    pub masked_tail: Duration,
    /// Silence after a cough or "mm-hm", before the reply resumes.
    pub after_nothing: Duration,
    /// Silence after the wake phrase alone, before the chime.
    pub before_chime: Duration,
    /// How long before its commit a draft is worth sending: about what an answer takes to start.
    pub draft_lead: Duration,
    /// The least silence before a draft that would end an answer.
    pub before_cutting: Duration,
    /// Speech this long after a draft is more words, not the last word's tail.
    pub draft_outlived: Duration,
    /// Speech longer than this counts as at length.
    pub long: Duration,
    /// Speech this soon after a request is the rest of that request.
    pub carry_on: Duration,
    /// The same, while the answer has not yet made a sound.
    pub carry_on_unanswered: Duration,
    /// How long after an answer or the chime speech may start without the wake phrase.
    pub invitation: Duration,
    /// The same, after a card has been read out.
    pub card_invitation: Duration,
    /// An answer counts as spoken this long before its last word ends.
    pub last_syllable: Duration,
    /// How late the news that speech has started can come.
    pub onset_lag: Duration,
    /// Nothing longer than this can be a bare "stop".
    pub longest_stop: Duration,
    /// Speech without the wake phrase that goes on longer than this is somebody's conversation.
    pub longest_follow_up: Duration,
    /// A request is cut here.
    pub longest_request: Duration,
    /// The same, among voices as loud as the person's, where its end may never be heard.
    pub longest_in_crowd: Duration,
    pub between_captions: Duration,
    pub between_bells: Duration,
    /// From the first bell to saying what rings, and between repeats of that.
    pub before_ring_words: Duration,
    pub between_ring_words: Duration,
    /// Turns in a row without the wake phrase.
    pub most_follow_ups: u32,
    /// The same, while Clark keeps asking cards.
    pub most_answers: u32,
}

impl Timings {
    pub const DEFAULT: Self = Self {
        after_finished: ms(240),
        after_extendable: ms(560),
        after_unsure: ms(1100),
        after_unfinished: ms(2000),
        after_long: ms(1300),
        after_masked: ms(800),
        masked_tail: ms(450),
        after_nothing: ms(350),
        before_chime: ms(600),
        draft_lead: ms(400),
        before_cutting: ms(170),
        draft_outlived: ms(250),
        long: ms(8000),
        carry_on: ms(1500),
        carry_on_unanswered: ms(3000),
        invitation: ms(6000),
        card_invitation: ms(8000),
        last_syllable: ms(200),
        onset_lag: ms(300),
        longest_stop: ms(2500),
        longest_follow_up: ms(20_000),
        longest_request: ms(120_000),
        longest_in_crowd: ms(15_000),
        between_captions: ms(600),
        between_bells: ms(4000),
        before_ring_words: ms(1000),
        between_ring_words: ms(20_000),
        most_follow_ups: 4,
        most_answers: 8,
    };
}
