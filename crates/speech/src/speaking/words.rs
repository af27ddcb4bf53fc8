//! Gathers prose into words, without emphasis marks, addresses or emoji.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// In bytes. A longer run of ASCII is a hash, a key or an address; scripts without spaces are cut here.
const LONGEST_WORD: usize = 120;

const CLOSERS: &[char] = &['"', '\'', '”', '’', '»', '」', '』', '>'];
const SENTENCE_MARKS: &str = ".!?。！？؟।";
const CLAUSE_MARKS: &str = ",;:，、；：،";

pub fn ends_sentence(mark: char) -> bool {
    SENTENCE_MARKS.contains(mark)
}

pub fn is_mark(c: char) -> bool {
    ends_sentence(c) || CLAUSE_MARKS.contains(c)
}

pub struct Word {
    /// Empty where only a mark is left to say.
    pub text: String,
    /// The punctuation that follows it.
    pub mark: Option<char>,
    pub written: Range<usize>,
}

#[derive(Default)]
pub struct Words {
    text: String,
    written: Range<usize>,
}

impl Words {
    /// The word that `c` completes, if any.
    pub fn push(&mut self, c: char, at: usize) -> Option<Word> {
        if c.is_whitespace() {
            return self.take();
        }
        let too_long = self.text.len() >= LONGEST_WORD;
        if self.text.is_empty() {
            self.written.start = at;
        }
        self.written.end = at + c.len_utf8();
        if !too_long || !c.is_ascii() {
            self.text.push(c);
        }
        // These marks cannot be inside a word, so there is no need to wait for the space after them.
        let ends_plain_word = ",;!?".contains(c)
            && self.text.strip_suffix(c).is_some_and(|word| {
                word.chars().all(|c| c.is_alphabetic() || "*_'’\"“".contains(c)) && word.contains(char::is_alphabetic)
            });
        let ends_word = ends_plain_word || c == '—' || c == '…' || (!c.is_ascii() && (too_long || is_mark(c)));
        if ends_word { self.take() } else { None }
    }

    fn take(&mut self) -> Option<Word> {
        let raw = std::mem::take(&mut self.text);
        if raw.is_empty() || (raw.len() >= LONGEST_WORD && raw.is_ascii()) {
            return None;
        }
        let clean = without_noise(&raw);
        let text = clean.trim_end_matches(|c| is_mark(c) || CLOSERS.contains(&c) || ")—…".contains(c));
        let (text, tail) = if clean == ">" { (&*clean, "") } else { clean.split_at(text.len()) };
        let is_area_code = text.len() == 4 && text.starts_with('(') && text[1..].parse::<u16>().is_ok();
        let mark = match tail.chars().rfind(|&c| is_mark(c)) {
            _ if tail.contains('?') => Some('?'),
            _ if tail.contains("..") || tail.contains('…') => Some(','),
            None if tail.contains('—') || (tail.contains(')') && !is_area_code) => Some(','),
            mark => mark,
        };
        let text = text.trim_start_matches(['"', '\'', '“', '‘', '«']).replace('’', "'");
        (!text.is_empty() || mark.is_some()).then(|| Word { text, mark, written: self.written.clone() })
    }
}

fn without_noise(raw: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r#"<?(?i-u:[a-z]+://|www\.|mailto:|\b[a-z0-9.-]+\.(?:com|org|net|io|gov|edu|dev|ai|co|be|me|uk|vn)/)"#,
            r#"(?:[!-~]*[!-~&&[^.,;:!?)"']])?"#,
            r"|[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{Cf}\p{Cc}\x{FE0F}\x{20E3}]",
            r"|^[:;]-?[()DP]$|^:[a-z_]+:$|^[-=_:|]{3,}$|~~|\\[()\[\]]|\$\$",
        ))
    });
    static PRODUCT: LazyLock<Regex> = LazyLock::new(|| regex(r"([0-9)])\*([0-9(])"));
    const SPELLINGS: [(&str, &str); 9] = [
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&nbsp;", " "),
        ("\\times", "×"),
        ("\\cdot", "×"),
        ("\\div", "÷"),
        ("\\approx", "≈"),
    ];
    if raw == "*" {
        return "×".into();
    }
    let text = SPELLINGS.iter().fold(raw.to_owned(), |text, (written, meant)| text.replace(written, meant));
    // Twice, since neighbouring products share a digit: `2*3*4`.
    let text = (0..2).fold(text, |text, _| PRODUCT.replace_all(&text, "$1×$2").into_owned());
    NOISE.replace_all(&text, "").replace(['*', '\\'], "").replace('_', " ").trim().to_owned()
}
