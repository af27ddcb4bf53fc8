//! Words that sound alike, or that are typed without their marks.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Those that the rules of spelling below do not bring together.
const HOMOPHONES: [&[&str]; 12] = [
    &["pear", "pair", "pare"],
    &["bear", "bare"],
    &["eggs", "x", "ex"],
    &["buy", "by", "bye"],
    &["sun", "son"],
    &["sea", "see", "c"],
    &["bee", "b"],
    &["tea", "tee", "t"],
    &["suite", "sweet"],
    &["steak", "stake"],
    &["break", "brake"],
    &["hour", "our"],
];

/// The first that fits is taken. A capital is a long vowel or a sound that English spells with two letters.
#[rustfmt::skip]
const SPELLINGS: [(&str, &str); 32] = [
    ("eigh", "A"), ("igh", "I"), ("tch", "C"), ("chr", "kr"), ("ch", "C"), ("sh", "S"), ("th", "T"), ("ph", "f"),
    ("wh", "w"), ("wr", "r"), ("kn", "n"), ("ck", "k"), ("qu", "kw"), ("ce", "se"), ("ci", "si"), ("cy", "si"),
    ("ai", "A"), ("ay", "A"), ("ea", "e"), ("ie", "e"), ("ey", "i"), ("oa", "O"), ("ohn", "on"), ("oo", "U"), ("ew", "U"),
    ("ue", "U"), ("ow", "ou"), ("c", "k"), ("x", "ks"), ("z", "s"), ("y", "i"), ("'", ""),
];

/// A rough pronunciation of an English word in lower-case ASCII: "site" and "sight" are both `sIt`.
pub(super) fn pronounce(word: &str) -> Vec<u8> {
    let usual = |word| HOMOPHONES.iter().find(|group| group.contains(&word)).map(|group| group[0]);
    let plural = word.strip_suffix('s').and_then(usual).map(|word| format!("{word}s"));
    let mut rest = plural.as_deref().or(usual(word)).unwrap_or(word).as_bytes();
    let mut sounds = Vec::with_capacity(rest.len());
    while let Some(first) = rest.first() {
        let rule = SPELLINGS.iter().find(|(from, _)| from.as_bytes()[0] == *first && rest.starts_with(from.as_bytes()));
        let (length, sound) = rule.map_or((1, &rest[..1]), |(from, to)| (from.len(), to.as_bytes()));
        sounds.extend_from_slice(sound);
        rest = &rest[length..];
    }
    if let [.., vowel, consonant, b'e'] = &mut sounds[..]
        && b"aeiouAIOU".contains(vowel)
        && !b"aeiou".contains(consonant)
    {
        if *vowel != b'e' {
            vowel.make_ascii_uppercase();
        }
        sounds.pop();
    }
    sounds.dedup();
    sounds
}

/// A short word has to sound the same, since one sound is all that parts "milk" from "mill".
pub(super) fn sound_alike(one: &Vec<u8>, other: &Vec<u8>) -> bool {
    let slack = match one.len().min(other.len()) {
        ..5 => return one == other,
        5..9 => 1,
        _ => 2,
    };
    // Opposites mostly differ at the start: "install" and "uninstall", "increase" and "decrease".
    one[0] == other[0] && one.len().abs_diff(other.len()) <= slack && strsim::generic_levenshtein(one, other) <= slack
}

/// "Eggs" for "egg", and "deleted", which a recogniser makes of "delete it".
pub(super) fn is_form_of(form: &str, word: &str) -> bool {
    word.len() > 2
        && match form.strip_prefix(word) {
            Some("s" | "'s") => true,
            Some("es") => word.ends_with(['s', 'x', 'h', 'o']),
            Some("d") => word.len() > 4 && word.ends_with('e'),
            _ => form.strip_suffix("ies").is_some_and(|stem| word.strip_suffix('y') == Some(stem)),
        }
}

/// The letters with no marks, and the marks in a fixed order: "xoá" and "xóa" are one word.
pub(super) fn letters_and_marks(word: &str) -> (String, Vec<char>) {
    if word.is_ascii() {
        return (word.into(), Vec::new());
    }
    let (mut letters, mut marks) = (String::with_capacity(word.len()), Vec::new());
    for letter in word.nfd() {
        match letter {
            'đ' => {
                letters.push('d');
                marks.push(letter);
            }
            _ if is_combining_mark(letter) => marks.push(letter),
            _ => letters.push(letter),
        }
    }
    marks.sort_unstable();
    (letters, marks)
}
