//! The time and date elsewhere. The sentences are model-labelled.

use serde_json::json;

use crate::{Home, input};

#[tokio::test]
async fn a_place_is_found_by_any_of_its_names() {
    Home::new()
        .talk(
            "What time is it in Mumbai right now? => It's 1:35 PM on Tuesday in Mumbai.
             what's the time in São Paulo, Brazil => It's 5:05 AM on Tuesday in Sao Paulo.
             In Hawaii, what time is it? => It's 10:05 PM on Monday in Hawaii.
             what time is it eastern time => It's 3:05 AM on Tuesday in the Eastern time zone.
             What's time is it? In Mumbai. => It's 1:35 PM on Tuesday in Mumbai.
             what time is it in Portland, Maine => It's 3:05 AM on Tuesday in Maine.
             time in Walla Walla, WA => It's 12:05 AM on Tuesday in Washington State.
             what time is it in Paris, Texas => It depends where in Texas: it's 2:05 AM in Houston and 1:05 AM in El Paso.
             Ở Sài Gòn bây giờ là mấy giờ? => Ở Sài Gòn bây giờ là 3 giờ 5 phút chiều thứ Ba.
             bây giờ là mấy giờ ở Bắc Kinh => Ở Bắc Kinh bây giờ là 4 giờ 5 phút chiều thứ Ba.
             what day is it in Honolulu => Today is Monday, March 8, 2027 in Honolulu.
             what time is it in Narnia =>
             what time is it in London and Paris =>
             what time is the match in London =>
             what time is sunset in Oslo =>
             what time is it in London when it is 5 here =>
             what is the date of Easter =>",
        )
        .await;
}

#[tokio::test]
async fn the_answer_comes_with_a_clock_for_there_and_here() {
    let (mut home, asked) = (Home::new(), input("what time is it in Kathmandu"));
    home.hear(&asked).await;
    let shown = home.shared.take_views(&asked.turn).remove(0).text(&Default::default(), jiff::Timestamp::now());
    assert!(
        ["Kathmandu", "1:50", "1 hour and 15 minutes behind", "Here", "3:05"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

/// A misspelt zone, or a name that another line has taken, would give no answer or the wrong one.
#[tokio::test]
async fn every_name_in_the_atlas_leads_to_its_own_line() {
    let (home, asked) = (Home::new(), input("what time"));
    let mut wrong = Vec::new();
    let lines = include_str!("../../src/places.txt").lines().filter(|line| !line.starts_with('#'));
    for (head, rest) in lines.filter_map(|line| line.split_once(": ")) {
        let places = head.strip_prefix("* ").unwrap_or(rest).split("; ");
        for names in places.map(|names| names.split(", ").collect::<Vec<_>>()) {
            let name = names.iter().rfind(|name| !name.starts_with('+')).unwrap();
            let answer = home.call("get_time", json!({"place": name}), &asked).await;
            wrong.extend((!answer.contains(&format!(" in {}", names[0]))).then(|| format!("{name}: {answer}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
