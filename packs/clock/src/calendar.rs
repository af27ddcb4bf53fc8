//! The time and the date, here or elsewhere.

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_language::{Match, TimePhrase, parse_duration, say_duration, say_time, say_weekday};
use clark_pack::{Host, Permit, Phrase, Site, ToolError, TypedTool};
use clark_protocol::{Category, DataClass, Effect};
use clark_widgets::View;
use clark_widgets::capitalised;
use jiff::{Span, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::phrases::{Heard, at_most_one};
use crate::places::{self, Clocks};
use crate::words::{MOST_SPOKEN, failure, given};

const DAY_SECONDS: u64 = 86_400;

pub fn phrase(heard: &Heard) -> Option<Phrase> {
    // Only after "in" are unknown words before a state's name taken for a town.
    let known = |found: &Match| {
        let place = found.get("place").filter(|place| found.has("in_place") || places::is_named(place));
        place.filter(|place| places::find(place, &heard.host.now()).is_some())
    };
    if heard.grammar.accepts("time", &heard.sentence) {
        Some(Phrase::call::<GetTime>(Place { place: None }))
    } else if let Some(found) = heard.read("date") {
        day(&found).map(Phrase::call::<GetDate>)
    } else if let Some(day) = heard.read("date_of").and_then(|found| named_day(&found, &heard.host.now())) {
        Some(Phrase::call::<GetDate>(day))
    } else if let Some(place) = heard.read("time_there").as_ref().and_then(known) {
        Some(Phrase::call::<GetTime>(Place { place: Some(place) }))
    } else {
        let found = heard.read("date_there")?;
        Some(Phrase::call::<GetDate>(Day { place: Some(known(&found)?), ..day(&found)? }))
    }
}

fn day(found: &Match) -> Option<Day> {
    let span = match at_most_one(found, "duration")? {
        Some(text) => parse_duration(&text).map(|span| span.as_secs()).filter(|span| span % DAY_SECONDS == 0)?,
        None => 0,
    };
    let span = (span / DAY_SECONDS) as i64;
    let days = [
        ("today", 0),
        ("tomorrow", 1),
        ("yesterday", -1),
        ("overmorrow", 2),
        ("ereyesterday", -2),
        ("ahead", span),
        ("ago", -span),
    ];
    let mut named = days.into_iter().filter(|(rule, _)| found.has(rule)).map(|(_, days)| days);
    let days = named.next();
    // "What day was it?" is about something said earlier.
    if named.next().is_some() || (days.is_none() && found.has("other_tense")) {
        return None;
    }
    let only = [("year", Part::Year), ("month", Part::Month)].into_iter().find(|(rule, _)| found.has(rule));
    Some(Day {
        place: None,
        days_from_today: days,
        only: only.map(|(_, part)| part).filter(|_| days.unwrap_or(0) == 0),
    })
}

/// "What date is next Friday?" Such a day is always ahead, so a question about the past is not one.
fn named_day(found: &Match, now: &ZonedDateTime) -> Option<Day> {
    let is_past = found.all("other_tense").any(|word| word == "was");
    let date = TimePhrase::parse(&found.get("that_day")?)?.date(now).filter(|_| !is_past)?;
    Some(Day { days_from_today: Some((date - now.date()).get_days().into()), place: None, only: None })
}

/// `None` for here.
fn clocks_in(place: &Option<String>, now: &ZonedDateTime, language: Language) -> Result<Option<Clocks>, ToolError> {
    let unknown = || {
        failure(
            language,
            "I don't know that time zone. I need a large city, a country, or a name like Asia/Tokyo.",
            "Tôi không biết múi giờ đó. Hãy nói tên một thành phố lớn hoặc một quốc gia.",
        )
    };
    let place = given(place).filter(|place| !["here", "local"].contains(place));
    place.map(|place| places::find(place, now).ok_or_else(unknown)).transpose()
}

/// "It depends where in Florida: it's 3:05 AM in Miami and 2:05 AM in Pensacola."
fn it_depends(clocks: &Clocks, reading: impl Fn(&ZonedDateTime) -> String, language: Language) -> String {
    let at = language.either("in", "ở");
    let mut readings: Vec<_> = clocks.each.iter().map(|(name, time)| (reading(time), name.said(language))).collect();
    // Several zones may have one date.
    readings.dedup_by(|later, first| later.0 == first.0);
    let mut each: Vec<_> = readings.iter().map(|(reading, name)| format!("{reading} {at} {name}")).collect();
    // The widget has them all.
    if each.len() > MOST_SPOKEN + 1 {
        let more = each.split_off(3).len();
        each.push(language.either(format!("{more} other times"), format!("{more} múi giờ khác")));
    }
    let (name, each) = (clocks.name.said(language), language.listed(&each));
    language.either(format!("It depends where in {name}: it's {each}."), format!("Tùy nơi ở {name}: {each}."))
}

fn world_clock(clocks: &Clocks, now: &ZonedDateTime, language: Language) -> Option<View> {
    let face = |label: &str, time: &ZonedDateTime| {
        let ahead = time.datetime().duration_since(now.datetime());
        let gap = say_duration(ahead.unsigned_abs(), language);
        let gap = match ahead.signum() {
            0 => String::new(),
            1 => language.either(format!(", {gap} ahead"), format!(", sớm hơn {gap}")),
            _ => language.either(format!(", {gap} behind"), format!(", muộn hơn {gap}")),
        };
        let (value, unit) = language.either(("%-I:%M", "%p"), ("%H:%M", ""));
        json!({
            "label": capitalised(label),
            "value": time.strftime(value).to_string(),
            "unit": time.strftime(unit).to_string(),
            "change": format!("{}{gap}", capitalised(say_weekday(time.weekday(), language))),
        })
    };
    let faces = clocks.each.iter().map(|(name, time)| face(name.said(language), time));
    let faces: Vec<_> = faces.chain([face(language.either("Here", "Ở đây"), now)]).collect();
    let title = language.either("The time when you asked", "Giờ vào lúc bạn hỏi");
    View::parse("metrics", &json!({ "title": title, "items": faces })).ok()
}

pub struct GetTime(pub Host);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Place {
    #[serde(alias = "zone", skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

#[async_trait]
impl TypedTool for GetTime {
    const NAME: &'static str = "get_time";
    const DESCRIPTION: &'static str = "The time here, or in a city, a country or a zone like \"Asia/Tokyo\".";
    const CUES: &'static str = "time clock timezone zone late o'clock giờ";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Place;

    fn plan(&self, _: &Place, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the clock")])
    }

    async fn run(&self, Place { place }: Place, permit: Permit) -> Result<String, ToolError> {
        let (now, language) = (self.0.now(), Language::of(&permit.asked().text));
        let Some(clocks) = clocks_in(&place, &now, language)? else {
            return Ok(format!("{} {}.", language.either("It's", "Bây giờ là"), say_time(now.time(), language)));
        };
        if let Some(view) = world_clock(&clocks, &now, language) {
            self.0.show(&permit, view);
        }
        let [(_, there)] = clocks.each.as_slice() else {
            return Ok(it_depends(&clocks, |there| say_time(there.time(), language), language));
        };
        let (time, day, name) =
            (say_time(there.time(), language), say_weekday(there.weekday(), language), clocks.name.said(language));
        Ok(language.either(format!("It's {time} on {day} in {name}."), format!("Ở {name} bây giờ là {time} {day}.")))
    }
}

pub struct GetDate(pub Host);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Day {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_from_today: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    // A model can pick a part out of the full date itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub only: Option<Part>,
}

#[derive(Serialize, Deserialize)]
pub enum Part {
    Year,
    Month,
}

#[async_trait]
impl TypedTool for GetDate {
    const NAME: &'static str = "get_date";
    const DESCRIPTION: &'static str = "The date and weekday.";
    const CUES: &'static str = "long_until date day weekday today tomorrow yesterday month year ngày thứ tháng năm";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Day;

    fn plan(&self, _: &Day, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the calendar")])
    }

    async fn run(&self, day: Day, permit: Permit) -> Result<String, ToolError> {
        let (days, language) = (day.days_from_today.unwrap_or(0), Language::of(&permit.asked().text));
        let now = self.0.now();
        let clocks = clocks_in(&day.place, &now, language)?;
        let today =
            clocks.as_ref().and_then(|clocks| clocks.each.first()).map_or(now.date(), |(_, there)| there.date());
        if let Some(clocks) =
            clocks.as_ref().filter(|clocks| clocks.each.iter().any(|(_, there)| there.date() != today))
        {
            let format = language.either("%B %-d", "hôm nay là ngày %-d tháng %-m");
            return Ok(it_depends(clocks, |there| there.strftime(format).to_string(), language));
        }
        let date = Span::new().try_days(days).and_then(|span| today.checked_add(span));
        let date = date.ok().filter(|date| date.year() > 0).ok_or_else(|| {
            ToolError::Failed(match language {
                English => "My calendar only runs from the year 1 to 9999.".into(),
                Vietnamese => "Lịch của tôi chỉ có từ năm 1 đến năm 9999.".into(),
            })
        })?;
        let (opening, weekday) = (opening(days, language), say_weekday(date.weekday(), language));
        let answer = match (day.only, language) {
            (Some(Part::Year), English) => format!("It's {}.", date.year()),
            (Some(Part::Year), Vietnamese) => format!("Năm nay là năm {}.", date.year()),
            (Some(Part::Month), English) => format!("It's {}.", date.strftime("%B")),
            (Some(Part::Month), Vietnamese) => format!("Bây giờ là tháng {}.", date.month()),
            (None, English) => format!("{opening} {weekday}, {}.", date.strftime("%B %-d, %Y")),
            (None, Vietnamese) => format!("{opening} {weekday}, ngày {}.", date.strftime("%-d tháng %-m năm %Y")),
        };
        Ok(match clocks {
            Some(clocks) => format!(
                "{} {} {}.",
                answer.trim_end_matches('.'),
                language.either("in", "ở"),
                clocks.name.said(language)
            ),
            None => answer,
        })
    }
}

fn opening(days: i64, language: Language) -> String {
    match (days, language) {
        (0, English) => "Today is".into(),
        (1, English) => "Tomorrow is".into(),
        (-1, English) => "Yesterday was".into(),
        (2.., English) => format!("In {days} days it will be"),
        (_, English) => format!("{} days ago it was", days.unsigned_abs()),
        (0, Vietnamese) => "Hôm nay là".into(),
        (1, Vietnamese) => "Ngày mai là".into(),
        (-1, Vietnamese) => "Hôm qua là".into(),
        (2.., Vietnamese) => format!("{days} ngày nữa là"),
        (_, Vietnamese) => format!("{} ngày trước là", days.unsigned_abs()),
    }
}
