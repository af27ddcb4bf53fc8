//! Whether a sentence said without the wake phrase is talk between people.

use crate::Sentence;

/// Words that may stand before the subject and say nothing of who is addressed.
const LEADS: &[&str] = &["and", "but", "so", "well", "oh", "then", "yeah", "anyway", "meanwhile", "yesterday", "today"];
const STORY_SUBJECTS: &[&str] = &["he", "she", "they", "we", "his", "her", "their", "our", "the", "there", "họ"];
const VIETNAMESE_SUBJECTS: &[[&str; 2]] = &[["anh", "ấy"], ["cô", "ấy"], ["chị", "ấy"], ["ông", "ấy"], ["bà", "ấy"]];
const MUSINGS: &[[&str; 2]] =
    &[["i", "think"], ["i", "told"], ["i", "saw"], ["i", "went"], ["i", "heard"], ["i", "guess"]];
/// Any of these makes it a request or a correction after all.
const TO_CLARK: &[&str] = &[
    "you", "your", "me", "clark", "please", "need", "want", "should", "one", "instead", "not", "wrong", "mean",
    "meant", "timer", "answer", "bạn", "giúp",
];
/// Anything shorter may be the answer to a question, or a correction: "the blue car".
const FEWEST_WORDS: usize = 6;

/// Openings that react to an answer, and so cannot be the rest of the question.
const REACTIONS: &[&str] =
    &["wait", "no", "know", "nope", "actually", "sorry", "hold", "hang", "but", "huh", "khoan", "không"];

/// Whether it is a statement about other people or things, which asks nothing of anyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aside {
    /// When in doubt it is this, since ignoring the person is worse than a needless answer.
    No,
    /// It opens like one, but is too short to tell: "She asked the clerk".
    Perhaps,
    Yes,
}

pub fn aside(text: &str) -> Aside {
    let Some(sentence) = Sentence::new(text).filter(|_| !text.contains('?')) else { return Aside::No };
    let words: Vec<&str> =
        sentence.words().iter().map(String::as_str).skip_while(|word| LEADS.contains(word)).collect();
    let tells = match words[..] {
        [first, ..] if STORY_SUBJECTS.contains(&first) => true,
        [first, second, ..] => [VIETNAMESE_SUBJECTS, MUSINGS].concat().contains(&[first, second]),
        _ => false,
    };
    match tells && !words.iter().any(|word| TO_CLARK.contains(word)) {
        false => Aside::No,
        true if words.len() < FEWEST_WORDS => Aside::Perhaps,
        true => Aside::Yes,
    }
}

/// "Wait, not that" begins a new request, where "in London" carries the last one on.
pub fn starts_afresh(text: &str) -> bool {
    Sentence::new(text).is_some_and(|it| it.words().first().is_some_and(|word| REACTIONS.contains(&word.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stories_are_asides() {
        for text in [
            "She asked the clerk for a second receipt.",
            "And then we parked behind the library after dark.",
            "The forecast says rain until Thursday, so bring a coat.",
            "I think the clock in the kitchen is slow again.",
            "Anh ấy đã đi chợ từ sáng sớm.",
        ] {
            assert_eq!(aside(text), Aside::Yes, "{text}");
        }
    }

    #[test]
    fn requests_and_corrections_are_not() {
        for text in [
            "No, the other one.",
            "The blue car.",
            "The train that leaves after nine, please.",
            "We need a table for six on Friday.",
            "And the weather in Paris tomorrow morning?",
            "I think you misheard the name of the town.",
            "Tell me about tomorrow.",
            "",
        ] {
            assert_ne!(aside(text), Aside::Yes, "{text}");
        }
    }
}
