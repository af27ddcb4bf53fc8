//! What Clark says of its memory.

use clark_language::Language::{self, English, Vietnamese};
use clark_store::Memory;

const MOST_SPOKEN: usize = 5;

pub fn quoted(memories: &[Memory]) -> String {
    memories.iter().map(|memory| format!("“{}”", memory.text)).collect::<Vec<_>>().join(" ")
}

pub fn remembered(fact: &str, language: Language) -> String {
    match language {
        English => format!("I'll remember: “{fact}”"),
        Vietnamese => format!("Tôi sẽ nhớ: “{fact}”"),
    }
}

pub fn known(memories: &[Memory], language: Language) -> String {
    let (spoken, more) = memories.split_at(memories.len().min(MOST_SPOKEN));
    match (quoted(spoken), more.len(), language) {
        (said, _, English) if said.is_empty() => {
            "I have no such memory. Say “remember that” and a fact to give me one.".into()
        }
        (said, _, Vietnamese) if said.is_empty() => {
            "Tôi chưa ghi nhớ điều gì như vậy. Hãy nói “nhớ rằng” rồi điều cần nhớ.".into()
        }
        (said, 0, English) => format!("You've told me: {said}"),
        (said, 0, Vietnamese) => format!("Bạn đã dặn tôi: {said}"),
        (said, more, English) => format!("You've told me: {said} And {more} more, on the screen."),
        (said, more, Vietnamese) => format!("Bạn đã dặn tôi: {said} Còn {more} điều nữa trên màn hình."),
    }
}

pub fn which(memories: &[Memory], language: Language) -> String {
    let options: String = (1..).zip(memories).map(|(number, it)| format!("{number}. {}\n", it.text)).collect();
    match language {
        English => format!("{options}\nWhich shall I forget?"),
        Vietnamese => format!("{options}\nTôi nên quên điều nào?"),
    }
}

/// With no memories it names none, as when the person has just heard them in a question.
pub fn forgotten(memories: &[Memory], language: Language) -> String {
    match (memories, language) {
        ([], English) => "Forgotten.".into(),
        ([], Vietnamese) => "Tôi đã quên rồi.".into(),
        (_, English) => format!("I've forgotten: {}", quoted(memories)),
        (_, Vietnamese) => format!("Tôi đã quên: {}", quoted(memories)),
    }
}

pub fn no_secrets(language: Language) -> &'static str {
    match language {
        English => {
            "I keep no passwords or card numbers in memory, since a model reads it. `clark secret set` stores one safely."
        }
        Vietnamese => {
            "Tôi không ghi nhớ mật khẩu hay số thẻ, vì mô hình đọc được. Hãy dùng `clark secret set` để lưu an toàn."
        }
    }
}

pub fn too_long(most: usize, language: Language) -> String {
    match language {
        English => format!("A memory is one sentence of up to {most} characters. Make a note of anything longer."),
        Vietnamese => format!("Mỗi điều ghi nhớ là một câu tối đa {most} ký tự. Nội dung dài hơn thì hãy ghi chú."),
    }
}

pub fn too_many(most: usize, language: Language) -> String {
    match language {
        English => format!("I already remember {most} things. Have me forget one first."),
        Vietnamese => format!("Tôi đã nhớ {most} điều. Hãy bảo tôi quên bớt trước."),
    }
}
