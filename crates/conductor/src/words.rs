//! The words of a text that say what it is about.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

static COMMON: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("common_words.txt").split_whitespace().collect());

/// In lower case.
pub fn all(text: &str) -> Vec<String> {
    let text = if text.is_ascii() { text.to_lowercase() } else { text.to_lowercase().nfc().collect() };
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Each once, in order, without those that any sentence has.
pub fn telling(text: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    all(text).into_iter().filter(|word| !COMMON.contains(&**word) && seen.insert(word.clone())).collect()
}

pub fn stems(text: &str) -> HashSet<String> {
    all(text).iter().filter(|word| !COMMON.contains(&***word)).map(|word| stem(word).into()).collect()
}

/// Enough to see that "move", "moves", "moved" and "moving" are one word.
pub fn stem(word: &str) -> &str {
    let without = |word: &'_ str, endings: &[&str]| {
        let cut = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2));
        cut.unwrap_or(word).len()
    };
    let word = if word.ends_with("ss") { word } else { &word[..without(word, &["s"])] };
    let word = &word[..without(word, &["ing", "ied", "ed", "ie", "e", "y"])];
    match word.as_bytes() {
        [_, _, .., before, last] if before == last && last.is_ascii_alphabetic() => &word[..word.len() - 1],
        _ => word,
    }
}

/// On one line, and no longer than `bytes` and an ellipsis. It starts near a word of `about` that would be cut off.
pub fn excerpt_about(text: &str, about: &str, bytes: usize) -> String {
    let (words, stems) = (text.split_whitespace().collect::<Vec<_>>(), stems(about));
    let hit = words.iter().position(|word| !self::stems(word).is_disjoint(&stems)).unwrap_or(0);
    let is_in_reach = words.iter().take(hit + 8).map(|word| word.len() + 1).sum::<usize>() <= bytes;
    let start = if is_in_reach { 0 } else { hit.saturating_sub(4) };
    let line = words[start..].join(" ");
    let cut = &line[..line.floor_char_boundary(bytes)];
    let (cut, end) =
        if cut.len() < line.len() { (cut.rsplit_once(' ').map_or(cut, |it| it.0), "…") } else { (cut, "") };
    format!("{}{cut}{end}", if start > 0 { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_stem() {
        for forms in
            ["move moves moved moving", "copy copies copied", "run runs running", "address addresses", "file files"]
        {
            assert_eq!(stems(forms).len(), 1, "{forms}");
        }
    }

    #[test]
    fn an_excerpt_holds_the_word_that_was_sought() {
        let text = format!("{}the boiler leaks{}", "filler ".repeat(100), " again".repeat(100));
        let shown = excerpt_about(&text, "boilers", 60);
        assert!(shown.starts_with('…') && shown.contains("the boiler leaks") && shown.len() <= 66, "{shown}");
        assert_eq!(excerpt_about("Short\nand sweet.", "sweet", 60), "Short and sweet.");
    }
}
