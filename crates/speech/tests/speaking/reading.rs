//! Which words are said.

use crate::{by_character, chunks_of, texts};

/// Each case is read a character at a time and all at once.
fn check(language: &str, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for &(written, expected) in cases {
        for chunks in [chunks_of(language, by_character(written)), chunks_of(language, [written])] {
            let spoken = texts(&chunks).join(" ");
            if spoken != expected {
                wrong.push(format!("{written:?}\n  is  {spoken:?}\n  not {expected:?}"));
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Lines of `written => spoken`, where the spoken form leaves out the closing full stop.
fn check_english(table: &str) {
    let rows = table.trim().lines().map(|line| line.trim().split_once(" => ").unwrap());
    let rows: Vec<_> = rows.map(|(written, spoken)| (written, format!("{spoken}."))).collect();
    check("en-US", &rows.iter().map(|(written, spoken)| (*written, spoken.as_str())).collect::<Vec<_>>());
}

#[test]
fn markdown_split_inside_its_marks_is_not_read_but_a_product_is() {
    let deltas = ["This is *", "*bold*", "*, see [the docs](https://exa", "mple.com/a_(b)). 2 ", "*", " 3 is 6."];
    assert_eq!(texts(&chunks_of("en", deltas)).join(" "), "This is bold, see the docs. two times three is six.");
}

#[test]
fn dots_in_titles_and_amounts_do_not_end_sentences() {
    let chunks = chunks_of("en", by_character("Dr. Lee paid $3.14. It was 1980. Next."));
    let expected = ["Doctor Lee paid", "three dollars and fourteen cents.", "It was nineteen eighty.", "Next."];
    assert_eq!(texts(&chunks), expected);
}

#[test]
fn reasoning_is_not_read_wherever_it_is_split() {
    assert_eq!(texts(&chunks_of("en", ["<thi", "nk>hmm</th", "ink>Hi."])), ["Hi."]);
    check(
        "en",
        &[
            ("<think>\na < b\n```\n<</think>\n\n- Hi", "Hi."),
            ("<think>never closed", ""),
            ("Use `<think>` tags.", "Use tags."),
            ("```\n<think>\n```\nDone.", "Done."),
        ],
    );
}

#[test]
fn only_prose_is_read() {
    check(
        "en",
        &[
            ("# Plan\n\n- **Eggs**\n* _Milk_\n  + [x] ~~Tea~~\n\n---\n> Enjoy!", "Plan. Eggs. Milk. Tea. Enjoy!"),
            ("Steps:\n1. Mix\n2) Bake\n\n    Then wait", "Steps: Mix. Bake. Then wait."),
            ("42. That is all.", "forty-two. That is all."),
            ("Try:\n```sh\nls -la\n```\nThen stop.", "Try: Then stop."),
            ("Try:\n````\n```\nls\n```\n````\n~~~\nls\n~~~\nGo.", "Try: Go."),
            ("Try:\n\n    ls -la\n    pwd\nGo.", "Try: Go."),
            ("Here:\n| a | b |\n|---|---|\n| 1 | 2 |\nDone.", "Here: Done."),
            ("Run `git status`, not `rm -rf /tmp/x`.", "Run git status, not."),
            ("See https://example.com/a?b=1, or <http://x.org> or www.x.org.", "See, or or."),
            ("Ask example.com or bob@example.com.", "Ask example dot com or bob at example dot com."),
            ("A ![cat](cat.png) sat[1] on [it][ref].", "A cat sat on it."),
            ("Great 👍🏽 job! 🎉 👨‍👩‍👧 :)", "Great job!"),
            ("One<br>Two <b>bold</b> R&amp;D", "One. Two bold R and D."),
            ("Well—yes (mostly) - it is... fine", "Well, yes, mostly, it is, fine."),
            ("She said \"don’t go.\" Why?!", "She said don't go. Why?"),
            ("One\r\n\r\nTwo\r\n", "One. Two."),
        ],
    );
}

#[test]
fn a_reply_with_nothing_sayable_points_to_the_written_answer() {
    let replies = ["```\nls\n```", "```\nnever closed", "| a |\n|---|", "`a[0] = 1`", "https://example.com", "👍"];
    check("en", &replies.map(|reply| (reply, "It's in the written answer.")));
    check("vi", &[("```\nls\n```", "Nội dung có trong câu trả lời bằng văn bản.")]);
    check("en", &[("", ""), (" \n", "")]);
}

#[test]
fn numbers() {
    check_english(
        "1,234,567 => one million two hundred thirty-four thousand five hundred sixty-seven
        3.14 or .5 or 0.25 => three point one four or point five or zero point two five
        the 1st, 22nd and 40th => the first, twenty-second and fortieth
        in 1905, 2000, 2008 and 2024 => in nineteen oh five, two thousand, two thousand eight and twenty twenty-four
        1234 people => one thousand two hundred thirty-four people
        the 1980s, '90s and 2000s => the nineteen eighties, nineties and two thousands
        it is -5 now => it is minus five now
        1/2 cup, 3/4 mile, 2 1/2 days, 1½ => one half cup, three quarters mile, two and a half days, one and a half
        10/10 for 10.0.0.1 => ten out of ten for ten dot zero dot zero dot one
        at 21B Baker St => at twenty-one B Baker Street
        open 24/7 => open twenty-four seven
        5-10 or 3–4 or 500-1000 => five to ten or three to four or five hundred to one thousand
        1939-45 or 1990–1995 => nineteen thirty-nine to forty-five or nineteen ninety to nineteen ninety-five
        up 2.5% or 10-20% => up two point five percent or ten to twenty percent
        10k steps, 1.5M views => ten thousand steps, one point five million views
        agent 007 is #1 => agent zero zero seven is number one
        a 5-year-old with COVID-19 => a five year-old with COVID nineteen
        World War II and Henry VIII => World War two and Henry the eighth
        v2.10.1 or version 3.12 => version two point ten point one or version three point twelve
        call 911 or 555-0142 => call nine one one or five five five, zero one four two
        call (415) 555-0100 => call four one five, five five five, zero one zero zero
        +1 415-555-0100 => plus one, four one five, five five five, zero one zero zero",
    );
}

#[test]
fn money() {
    check_english(
        "$3.50, $1, $0.99, $20.00 => three dollars and fifty cents, one dollar, ninety-nine cents, twenty dollars
        $1.5M or $2 billion => one point five million dollars or two billion dollars
        €1,200 or 5 € or £2.05 => one thousand two hundred euros or five euros or two pounds and five pence
        $5-10 or -$4 => five to ten dollars or minus four dollars
        a $5 bill => a five dollar bill
        $9/month => nine dollars per month
        $1999 => one thousand nine hundred ninety-nine dollars",
    );
}

#[test]
fn times_and_dates() {
    check_english(
        "7:05 pm, 14:30, 9:00, 7PM => seven oh five P-M, fourteen thirty, nine o'clock, seven P-M
        at 7 a.m. tomorrow => at seven A-M tomorrow
        at 7 a.m. Then go => at seven A-M. Then go
        at 7:00 p.m. Friday => at seven P-M Friday
        9am-5pm or 2-3 pm => nine A-M to five P-M or two to three P-M
        9:00-17:30 => nine o'clock to seventeen thirty
        I am 5, a 16:9 screen => I am five, a sixteen to nine screen
        March 5, 2024 => March fifth, twenty twenty-four
        Tue, Jan. 2 or 3 May 1999 => Tuesday, January second or the third of May nineteen ninety-nine
        2024-03-05 or 12/25/2023 => March fifth, twenty twenty-four or December twenty-fifth, twenty twenty-three
        Mon-Fri or Sat. at 10 or 3/15 => Monday to Friday or Saturday at ten or March fifteenth
        May 2020 => May twenty twenty",
    );
}

#[test]
fn units_and_arithmetic() {
    check_english(
        "-3°C or 72 °F or 90° => minus three degrees Celsius or seventy-two degrees Fahrenheit or ninety degrees
        100 km/h, 1 kg, 16GB => one hundred kilometers per hour, one kilogram, sixteen gigabytes
        a 5 kg bag, 6 ft. tall => a five kilogram bag, six feet tall
        Go 5 km. Stop => Go five kilometers. Stop
        50 m² or 900 sq ft => fifty square meters or nine hundred square feet
        1500 m => one thousand five hundred meters
        1 in 5 => one in five
        2+2=4 => two plus two equals four
        5 - 3 = 2 => five minus three equals two
        2*3*4 or 8 / 2 or 6 x 7 => two times three times four or eight divided by two or six times seven
        2^8 > 5² => two to the power of eight greater than five squared
        ~5 and/or C++ => about five and or C plus plus",
    );
}

#[test]
fn abbreviations() {
    check_english(
        "Mr. and Mrs. Lee met Prof. Kim => Mister and Missus Lee met Professor Kim
        St. Louis is not on Main St. Turn left => Saint Louis is not on Main Street. Turn left
        on Elm Dr. near Dr. Lee => on Elm Drive near Doctor Lee
        fruit, e.g., figs (i.e. food). => fruit, for example, figs, that is food
        Cats vs. Dogs, etc. They play => Cats versus Dogs, et cetera. They play
        the U.S. Senate and J. K. Rowling => the U-S Senate and J K Rowling
        in the U.S. It is big => in the U-S. It is big
        vitamin A is => vitamin A- is
        No. It is No. 5 => No. It is number five
        Jan sat in the Sun. So did I. Go => Jan sat in the Sun. So did I. Go",
    );
}

#[test]
fn other_languages_keep_their_numbers_and_lose_their_marks() {
    check(
        "vi",
        &[(
            "**Giá** là 1.000 hay 2.500.000 hay 1.234 đồng, tăng 3,5%. TP. Huế",
            "Giá là 1 nghìn hay 2 triệu 500 nghìn hay 1.234 đồng, tăng 3,5%. TP Huế.",
        )],
    );
    check("de", &[("Dr. Lee zahlt 3,50 € um 14:30 😀", "Dr Lee zahlt 3,50 € um 14:30.")]);
    let chunks = chunks_of("zh", by_character("你好，今天**很**好。明天呢？"));
    assert_eq!(texts(&chunks), ["你好，", "今天很好。", "明天呢？"]);
}
