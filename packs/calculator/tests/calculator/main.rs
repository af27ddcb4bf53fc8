#[path = "../../../../crates/pack/tests/support/home.rs"]
mod home;

use clark_calculator::{Calculator, NAME};
use clark_protocol::Input;
use clark_widgets::State;
use home::{Home, input};
use serde_json::json;

fn home() -> Home {
    Home::new(NAME, Calculator::new)
}

#[tokio::test]
async fn sums_are_said_back_with_their_results() {
    let script = "
        what's twelve times fourteen => 12 times 14 is 168.
        15% of 80 => 15% of 80 is 12.
        What is the square root of 144? => The square root of 144 is 12.
        a third of 100 => 1/3 of 100 is about 33.3333.
        1,250 divided by 4 => 1,250 divided by 4 is 312.5.
        (2+3)*4 => (2 plus 3) times 4 is 20.
        2+3*4 => 2 plus 3 times 4 is 14.
        2^10 => 2 to the power of 10 is 1,024.
        2^3^2 => … is 512.
        -3^2 => … is -9.
        2^1/2 => … is 1.
        8/2/2 => … is 2.
        6 divided by 1/2 => … is 12.
        10 - 4 - 3 => … is 3.
        0.1 + 0.2 => 0.1 plus 0.2 is 0.3.
        sqrt(2)^2 => … is 2.
        7 + 6/10^41 => … is 7.
        (-8)^0.5 + 1 => That has no answer…
        how many times does 4 go into 100 => 100 divided by 4 is 25.
        split 250 between 4 people => … is 62.5.
        5! => 5 factorial is 120.
        2^64 => … is 18,446,744,073,709,551,616.
        2^100 => … is about 1.2677 times 10 to the power of 30.
        1/3000000000 => … is about 3.3333 times 10 to the power of -10.
        Hey Clark, what's 7 x 8, please? => 7 times 8 is 56.
        how much is two hundred and fifty-six plus ninety nine => 256 plus 99 is 355.
        can you tell me what 17 minus 30 is => 17 minus 30 is -13.
        what does 9 times 9 equal => … is 81.
        calculate three point five times two => 3.5 times 2 is 7.
        two and a half million divided by 4 => 2,500,000 divided by 4 is 625,000.
        1.5 billion over 3 => … is 500,000,000.
        what's 80 plus 15 percent => 80 plus 15% is 92.
        20% off 50 => … is 40.
        what's a 15% tip on 60 => … is 9.
        what percent of 80 is 20 => 20 out of 80 is 25%.
        30 is what percentage of 120 => … is 25%.
        three quarters of 200 => … is 150.
        half of 17 => Half of 17 is 8.5.
        multiply 6 by 7 => 6 times 7 is 42.
        divide 100 by 8 => … is 12.5.
        subtract 5 from 12 => 12 minus 5 is 7.
        add 14 and 28 => 14 plus 28 is 42.
        the sum of 1, 2 and 3 => … is 6.
        the average of 4, 8 and 9 => … is 7.
        what's the difference between 12 and 30 => … is 18.
        13 squared => … is 169.
        cube root of 27 => … is 3.
        2 to the 8th power => … is 256.
        10 to the sixth => … is 1,000,000.
        17 mod 5 => … is 2.
        what is minus 5 times 3 => Minus 5 times 3 is -15.
        sine of 30 degrees => … is 0.5.
        log 1000 => … is 3.
        12 * 12 = => … is 144.
        12 nhân 14 bằng bao nhiêu => 12 nhân 14 bằng 168.
        1.000 chia 8 => 1.000 chia 8 bằng 125.
        2,5 cộng 1,25 bằng mấy => 2,5 cộng 1,25 bằng 3,75.
        hai mươi lăm nhân bốn là bao nhiêu => 25 nhân 4 bằng 100.
        tính giúp tôi 15 phần trăm của 2 triệu => 15% của 2.000.000 bằng 300.000.
        căn bậc hai của 81 => Căn bậc hai của 81 bằng 9.
        một phần ba của 90 => … bằng 30.
        10 chia 3 => 10 chia 3 xấp xỉ 3,3333.";
    home().check(script).await;
}

/// The values are from the units' definitions.
#[tokio::test]
async fn units_mean_what_people_mean() {
    let script = r#"
        how many cups in a litre => 1 litre is about 4.23 US cups.
        70 degrees fahrenheit in celsius => 70 degrees Fahrenheit is about 21.11 degrees Celsius.
        convert -40 C to F => … is -40 degrees Fahrenheit.
        what's 180°C in °F => … is 356 degrees Fahrenheit.
        350 degrees in celsius => 350 degrees Fahrenheit is about 176.67 degrees Celsius.
        0 kelvin in celsius => … is -273.15 degrees Celsius.
        5 foot 10 in cm => 5 feet 10 inches is 177.8 centimetres.
        5'10" in cm => … is 177.8 centimetres.
        12 in to cm => … is 30.48 centimetres.
        11 stone 4 in kilos => … is about 71.67 kilograms.
        how many ounces in a cup => 1 US cup is 8 US fluid ounces.
        how many ounces are there in a pound => 1 pound is 16 ounces.
        8 oz in ml => 8 US fluid ounces is about 236.59 millilitres.
        8 oz in grams => 8 ounces is about 226.8 grams.
        a pint in ml => 1 US pint is about 473.18 millilitres.
        how many millilitres in a UK pint => 1 imperial pint is about 568.26 millilitres.
        an imperial gallon in liters => … is about 4.55 litres.
        how many pounds in a ton => 1 US ton is 2,000 pounds.
        a tonne in kg => … is 1,000 kilograms.
        100 calories in kilojoules => 100 kilocalories is 418.4 kilojoules.
        100 calories in joules => … is 418.4 joules.
        how many teaspoons make a tablespoon => … is 3 teaspoons.
        how many tablespoons are in half a cup => … is 8 tablespoons.
        2 1/2 cups to ml => … is about 591.47 millilitres.
        how many days in a year => 1 year is 365 days.
        how many months are in 3 years => … is 36 months.
        how many seconds in an hour and a half => … is 5,400 seconds.
        60 mph in km/h => … is about 96.56 kilometres per hour.
        10 km is how many miles => … is about 6.21 miles.
        how far is 26.2 miles in kilometers => … is about 42.16 kilometres.
        convert miles to kilometers => 1 mile is about 1.61 kilometres.
        100 m2 in square feet => … is about 1,076.39 square feet.
        how many megabytes in a gigabyte => … is 1,000 megabytes.
        5 km plus 300 m => … is 5.3 kilometres.
        180 degrees in radians => … is about 3.14 radians.
        1 mm in miles => … is about 6.21 times 10 to the power of -7 miles.
        đổi 5 dặm sang km => 5 dặm xấp xỉ 8,05 kilômét.
        30 độ C là bao nhiêu độ F => 30 độ C bằng 86 độ F.
        1m75 bằng bao nhiêu feet => … xấp xỉ 5,74 feet.
        một cân bằng mấy lạng => 1 kilôgam bằng 10 lạng.
        một năm có bao nhiêu ngày => 1 năm bằng 365 ngày."#;
    home().check(script).await;
}

#[tokio::test]
async fn every_unit_converts_to_its_neighbour_and_back() {
    let (mut home, asked) = (home(), input("convert"));
    let rows: Vec<Vec<_>> =
        include_str!("../../src/units.txt").lines().skip(2).map(|row| row.split(" | ").collect()).collect();
    let name = |row: &[&str]| row[2].split('/').next().unwrap().replace('+', "");
    for pair in rows.windows(2).filter(|pair| pair[0][0] == pair[1][0] && !pair.iter().any(|row| row[2] == "month+")) {
        let (from, to) = (name(&pair[0]), name(&pair[1]));
        let there = home.call("calculate", json!({ "expression": format!("7 {from} in {to}") }), &asked).await;
        let back = home.say(&format!("that in {from}")).await;
        assert!(back.contains(" is 7 "), "{there} {back}");
    }
}

#[tokio::test]
async fn what_has_no_answer_gets_a_clear_sentence() {
    let mut home = home();
    let script = "
        7 divided by zero => I can't divide by zero.
        7 chia 0 => Không thể chia cho 0.
        9^9^9 => That number is too large for me to work out.
        99999999! => That number is too large for me to work out.
        square root of minus 4 => That has no answer among the real numbers.
        5 kg in miles => I can't convert kilograms to miles: one measures weight and the other length.";
    home.check(script).await;
    for expression in ["(x: x x)(x: x x)".into(), "(".repeat(99) + "1" + &")".repeat(99), "1+".repeat(5000) + "1"] {
        let answer = home.call("calculate", json!({ "expression": expression }), &input("work it out")).await;
        assert!(answer.starts_with("I can't read that sum."), "{answer}");
    }
    assert!(home.say(&("1+".repeat(99) + "1")).await.ends_with(" is 100."));
}

#[tokio::test]
async fn a_result_can_be_gone_on_from_for_a_while() {
    let mut home = home();
    let script = "
        and times 3 => -
        10 divided by 3 => … is about 3.3333.
        and times 3 => 3.3333 times 3 is 10.
        divide that by 4 => 10 divided by 4 is 2.5.
        minus 1 => 2.5 minus 1 is 1.5.
        minus 5 times 3 => Minus 5 times 3 is -15.
        a mile in km => … kilometres.
        what's that in metres => 1.61 kilometres is 1,609.344 metres.
        minus 40 celsius in fahrenheit => … is -40 degrees Fahrenheit.
        2 plus 2 => 2 plus 2 is 4.
        times 3 => 4 times 3 is 12.";
    home.check(script).await;
    let whole = Input { replaces: Some(home.last_turn.clone()), ..input("times 3 plus 1") };
    assert_eq!(home.hear(&whole).await, "4 times 3 plus 1 is 13.");
    assert!(home.shown().text(&State::default(), jiff::Timestamp::UNIX_EPOCH).ends_with("13"));
    home.pass(3).await;
    assert_eq!((home.say("times 3").await, home.stored().await), ("-".into(), "[]".into()));
}

#[tokio::test]
async fn seeded_written_sums_agree_with_plain_arithmetic() {
    let (mut home, mut seed) = (home(), 7_u64);
    let mut next = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    for _ in 0..100 {
        let [a, b, c, d] = [(); 4].map(|()| next(99) as f64 + 1.0);
        let (text, expected) = match next(5) {
            0 => (format!("{a}-{b}*{c}+{d}"), a - b * c + d),
            1 => (format!("({a}-{b})/{c}*{d}"), (a - b) / c * d),
            2 => (format!("{a}/{b}/{c} - {d}"), a / b / c - d),
            3 => (format!("{a}*{b}/{c}^2"), a * b / (c * c)),
            _ => (format!("{a} minus {b} divided by {c} times {d}"), a - b / c * d),
        };
        let answer = home.say(&text).await;
        let result: f64 = answer.rsplit(' ').next().unwrap().trim_end_matches('.').replace(',', "").parse().unwrap();
        assert!((result - expected).abs() < 1e-4, "{text}: {answer}");
    }
}

#[tokio::test]
async fn other_sentences_are_left_alone() {
    let mut home = home();
    home.say("2 plus 2").await;
    let others = "100 dollars in euros|$5 plus $3|20 pounds in dollars|what is 9/11|what is 42|2027-03-09|555-1234|5 minutes|\
        10 to 5|how many days in a month|how many days until Christmas|how many grams in a cup of sugar|2 + x = 5|(2+3|2 ** * 3|\
        3 & 4|5 < 7|1,5 plus 2|2 plus 2 and set a timer|half past three|what is it|the second one|one|double check that|5!!|\
        1e3 + 1|5 m times 3 m|20 C plus 5 C|add 5 minutes|take that|what's a quarter|minus|3 times a day|1:30 plus 2";
    for other in others.split('|') {
        assert_eq!(home.pack.phrase(other, None).await, None, "{other}");
    }
    home.understands_its_own_examples().await;
    home.captures_no_public_sentence().await;
}
