//! Where one item ends and the next begins.

use clark_language::is_filler;

use crate::list::Name;

const JOINERS: [&str; 4] = ["and", "plus", "và", "với"];
/// The words on either side of an "and" that is part of one name.
const PAIRS: &str = "mac cheese, macaroni cheese, fish chips, half half, salt vinegar, cheese onion, sweet sour, \
    gin tonic, pork beans, cookies cream, fruit nut, oil vinegar, cream onion, cream chive, ben jerry's, ben jerrys, \
    head shoulders, arm hammer, black white, hot sour, steak kidney, m m's, m ms, surf turf, rum raisin, nuts bolts";
/// Speech is often written with no commas. These are seldom part of one another's names.
const STAPLES: &str = "milk eggs bread butter cheese apples bananas oranges tomatoes potatoes onions carrots lemons \
    grapes sugar flour yogurt yoghurt cereal pasta bacon ham lettuce salt beer wine sữa trứng muối";
/// Lists whose items are sentences or titles, in which an "and" seldom parts two.
const WORDY: &str = "to-do chore chores errand errands job jobs work bucket idea ideas goal goals read reading book \
    books watch movie movies film films song songs";
const VERBS: &str = "ask book bring buy call cancel change check clean collect cook do drop email feed finish fix get go \
    make mow order pack pay phone pick post print read renew return ring schedule send take text tidy vacuum visit walk \
    wash water write đi gọi mua dọn giặt rửa nấu gửi trả đón làm sửa tưới đóng viết đặt nộp";

fn among(class: &str, word: &str) -> bool {
    class.split(' ').any(|it| it == word)
}

/// "Milk, eggs and mac and cheese" is three, each as it was written. What is in quotation marks is one.
pub fn split(text: &str, list: &Name) -> Vec<String> {
    let is_wordy = list.as_str().split(' ').any(|word| among(WORDY, word));
    let text = with_spaced_commas(text);
    let words: Vec<_> = text.split_whitespace().collect();
    let plain = |at: usize| {
        words
            .get(at)
            .map_or("", |it| it.trim_matches(|mark: char| !mark.is_alphanumeric()))
            .to_lowercase()
            .replace('’', "'")
    };
    let (mut items, mut item, mut is_quoted) = (Vec::new(), Vec::<&str>::new(), false);
    for (at, &word) in words.iter().enumerate() {
        let (this, next) = (plain(at), plain(at + 1));
        if !is_quoted && JOINERS.contains(&&*this) {
            let pair = format!("{} {next}", plain(at.saturating_sub(1)));
            let is_one = PAIRS.split(", ").any(|it| it == pair) || (next == "a" && plain(at + 2) == "half");
            let is_new_task = (item.len() > 1 && among(VERBS, &next))
                || (!items.is_empty() && !item.iter().any(|it| among(VERBS, it)));
            if item.is_empty() || if is_wordy { is_new_task } else { !is_one } {
                items.push(std::mem::take(&mut item));
                continue;
            }
        }
        // "Mm" after a number is millimetres.
        if !is_quoted && is_filler(word) && (item.is_empty() || word.ends_with(',')) {
            continue;
        }
        is_quoted ^= word.matches(['"', '“', '”']).count() % 2 == 1;
        item.push(word);
        if !is_quoted && word.ends_with([',', ';']) {
            items.push(std::mem::take(&mut item));
        }
    }
    items.push(item);
    items.into_iter().flat_map(|item| finished(&item, is_wordy)).filter(|item| !item.is_empty()).collect()
}

/// "Milk,eggs" is two words, and "1,5" is one.
fn with_spaced_commas(text: &str) -> String {
    let is_in_number =
        |at: usize| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    let spaced = |(at, letter): (usize, char)| match letter {
        ',' | ';' | '\n' if !is_in_number(at) => ", ".to_owned(),
        _ => letter.to_string(),
    };
    text.char_indices().map(spaced).collect()
}

fn finished(words: &[&str], is_wordy: bool) -> Vec<String> {
    let trimmed = |text: &str| text.trim_end_matches([',', '.', ':']).trim_matches(['"', '“', '”']).to_owned();
    let is_padding = |word: &str| ["some", "more", "also"].contains(&&*word.to_lowercase());
    let words = &words
        [words.iter().take(words.len().saturating_sub(1)).take_while(|word| !is_wordy && is_padding(word)).count()..];
    match words.iter().all(|word| among(STAPLES, &trimmed(word).to_lowercase())) {
        true => words.iter().map(|word| trimmed(word)).collect(),
        false => vec![trimmed(&words.join(" "))],
    }
}
