//! Noticing that the model says it has acted.

use std::sync::LazyLock;

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Grammar, Sentence};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(&[include_str!("claims.grammar")]));

/// A report of work comes at one end of a reply.
const SENTENCES_READ: usize = 3;

/// What the host adds to a reply that claims an action, in a turn in which none succeeded.
pub fn correction(request: &str, reply: &str) -> Option<&'static str> {
    let is = |rule, text: &str| Sentence::new(text).is_some_and(|sentence| GRAMMAR.accepts(rule, &sentence));
    let (is_question, is_writing) = (is("question", request), is("writing", request));
    let sentences: Vec<_> =
        reply.split_inclusive(['.', '!', '?', '\n', ';']).map(str::trim).filter(|it| !it.is_empty()).collect();
    let read = if is_writing { 1 } else { SENTENCES_READ };
    let ends = sentences.iter().take(read).chain(sentences.last().filter(|_| !is_writing));
    let mut stated = ends.filter(|it| !it.ends_with('?') && !it.starts_with(['"', '“', '>']));
    let claims = !is_question && stated.any(|it| is("claim", it) || is("passive", it));
    claims.then(|| match Language::of(request) {
        English => "To be clear: no tool did that just now, so nothing new has been done.",
        Vietnamese => "Xin nói rõ: vừa rồi không có công cụ nào làm việc đó, nên chưa có gì thay đổi.",
    })
}

#[cfg(test)]
mod tests {
    use super::correction;

    #[test]
    fn a_claim_is_told_from_talk() {
        let claims = [
            "Sure! I've set a timer for ten minutes.",
            "Done.",
            "Okay, I sent the email to Ann.",
            "Your reminder has been set for 5 p.m.",
            "I've added oat milk to your shopping list.",
            "No problem, I'll remind you at noon.",
            "Timer set for 5 minutes.",
            "I have turned the kitchen lights off.",
            "Added eggs to the list.",
            "Milk is now on your list.",
            "All set, the alarm will go off at 7.",
            "Your meeting was successfully rescheduled.",
            "Got it. I'll remember that.",
            "Vâng, tôi đã gửi thư cho anh Nam.",
        ];
        for reply in claims {
            assert!(correction("see to it", reply).is_some(), "{reply}");
        }
        let talk = [
            "I haven't set a timer, as I cannot.",
            "Shall I say that I sent it?",
            "I've made a short list of ideas.",
            "The meeting has been set for Tuesday morning.",
            "You sent it on Monday.",
            "I can set a timer if you like.",
            "Tôi không thể gửi thư.",
        ];
        for reply in talk {
            assert_eq!(correction("see to it", reply), None, "{reply}");
        }
        assert!(correction("When the post comes, remind me", "I'll remind you.").is_some());
        assert!(correction("How about a timer?", "I've set a timer.").is_some());
        assert_eq!(correction("Did you set my alarm?", "Yes, I set the alarm for seven."), None);
        assert_eq!(correction("Write a short story", "It was dark. I turned the lamp on. I paid him."), None);
    }
}
