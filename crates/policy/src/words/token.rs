//! Text as words, with paths and addresses kept whole.

use clark_language::Sentence;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// A lower-case word, or one of `,` `.` `?` `:`.
    pub text: String,
    pub is_quoted: bool,
}

pub(super) fn normal(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// Only the letters and digits, so that "old notes" and `old-notes` are the same.
pub(super) fn squash(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    const QUOTES: [char; 9] = ['"', '\'', '`', '“', '”', '‘', '’', '«', '»'];
    const MARKS: [char; 8] = [',', '.', '?', '!', ':', ';', ')', '…'];
    let mut tokens = Vec::new();
    let (mut is_fenced, mut open_quote) = (false, None);
    for line in normal(text).replace('—', " , ").lines() {
        let mut push = |text: &str, is_quoted| tokens.push(Token { text: text.into(), is_quoted });
        is_fenced ^= line.trim_start().starts_with("```");
        if is_fenced || line.trim_start().starts_with(['>', '`']) && line.contains(['>']) {
            continue;
        }
        for chunk in line.split_whitespace() {
            let chunk = chunk.trim_start_matches('(');
            let opened = chunk.trim_start_matches(QUOTES);
            if opened.len() < chunk.len() {
                open_quote = open_quote.or(chunk.chars().next());
            }
            let word = opened.trim_end_matches(|letter| QUOTES.contains(&letter) || MARKS.contains(&letter));
            let (tail, is_quoted) = (&opened[word.len()..], open_quote.is_some());
            if word.contains(['\'', '’']) || ["dont", "cant", "cannot", "lets", "ok", "wanna"].contains(&word) {
                Sentence::new(word).iter().flat_map(Sentence::words).for_each(|word| push(word, is_quoted));
            } else if let Some(verb) = word.strip_prefix("force-").or(word.strip_prefix("hard-")) {
                push(&word[..word.len() - verb.len() - 1], is_quoted);
                push(verb, is_quoted);
            } else if ["-", "–", "*", "&", "&&"].contains(&word) {
                push(if word.starts_with('&') { "and" } else { "," }, is_quoted && word == "*");
            } else if !word.is_empty() {
                push(if word == "e-mail" { "email" } else { word }, is_quoted);
            }
            let closers: &[char] = match open_quote {
                Some('"' | '“') => &['"', '”'],
                Some('\'' | '‘') => &['\'', '’'],
                _ => &['`', '»'],
            };
            if tail.contains(closers) {
                open_quote = None;
            }
            let marks = [('?', "?"), (':', ":"), (',', ","), ('.', "."), ('!', "."), (';', "."), ('…', ".")];
            if let Some((_, mark)) = marks.iter().find(|(letter, _)| tail.contains(*letter)) {
                push(mark, open_quote.is_some());
            }
        }
        push(".", open_quote.is_some());
    }
    tokens
}
