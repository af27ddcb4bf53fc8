//! The tools that tell the time and the date.

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Host, Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, Effect};
use jiff::civil::Date;
use jiff::{Span, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub struct GetTime(pub Host);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
}

#[async_trait]
impl TypedTool for GetTime {
    const NAME: &'static str = "get_time";
    const DESCRIPTION: &'static str = "The time here, or in a zone like \"Asia/Tokyo\".";
    type Arguments = Place;

    fn plan(&self, _: &Place, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the clock")])
    }

    async fn run(&self, place: Place, permit: Permit) -> Result<String, ToolError> {
        let (now, language) = (self.0.now(), Language::of(&permit.asked().text));
        let Some(zone) = place.zone.filter(|zone| !["", "here", "local"].contains(&zone.trim())) else {
            let opening = if language == English { "It's" } else { "Bây giờ là" };
            return Ok(format!("{opening} {}.", time_of_day(&now, language)));
        };
        let unknown = |_| ToolError::Failed("I don't know that time zone. I need a name like Asia/Tokyo.".into());
        let there = now.in_tz(&zone).map_err(unknown)?;
        let city = zone.rsplit('/').next().unwrap_or(&zone).replace('_', " ");
        let (time, day) = (time_of_day(&there, language), weekday(there.date(), language));
        Ok(match language {
            English => format!("It's {time} on {day} in {city}."),
            Vietnamese => format!("Ở {city} bây giờ là {time} {day}."),
        })
    }
}

pub struct GetDate(pub Host);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Day {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_from_today: Option<i64>,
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
    type Arguments = Day;

    fn plan(&self, _: &Day, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "the calendar")])
    }

    async fn run(&self, day: Day, permit: Permit) -> Result<String, ToolError> {
        let (days, language) = (day.days_from_today.unwrap_or(0), Language::of(&permit.asked().text));
        let date = Span::new().try_days(days).and_then(|span| self.0.now().date().checked_add(span));
        let date = date.ok().filter(|date| date.year() > 0).ok_or_else(|| {
            ToolError::Failed(match language {
                English => "My calendar only runs from the year 1 to 9999.".into(),
                Vietnamese => "Lịch của tôi chỉ có từ năm 1 đến năm 9999.".into(),
            })
        })?;
        let (opening, weekday) = (opening(days, language), weekday(date, language));
        Ok(match (day.only, language) {
            (Some(Part::Year), English) => format!("It's {}.", date.year()),
            (Some(Part::Year), Vietnamese) => format!("Năm nay là năm {}.", date.year()),
            (Some(Part::Month), English) => format!("It's {}.", date.strftime("%B")),
            (Some(Part::Month), Vietnamese) => format!("Bây giờ là tháng {}.", date.month()),
            (None, English) => format!("{opening} {weekday}, {}.", date.strftime("%B %-d, %Y")),
            (None, Vietnamese) => format!("{opening} {weekday}, ngày {}.", date.strftime("%-d tháng %-m năm %Y")),
        })
    }
}

/// "3:05 PM", "3 giờ 5 phút chiều".
pub fn time_of_day(time: &ZonedDateTime, language: Language) -> String {
    let period = match time.hour() {
        1..=10 => "sáng",
        11..=12 => "trưa",
        13..=17 => "chiều",
        18..=22 => "tối",
        _ => "đêm",
    };
    match (language, time.minute()) {
        (English, _) => time.strftime("%-I:%M %p").to_string(),
        (Vietnamese, 0) => format!("{} giờ {period}", time.strftime("%-I")),
        (Vietnamese, minute) => format!("{} giờ {minute} phút {period}", time.strftime("%-I")),
    }
}

fn weekday(date: Date, language: Language) -> String {
    const VIETNAMESE: [&str; 7] = ["thứ Hai", "thứ Ba", "thứ Tư", "thứ Năm", "thứ Sáu", "thứ Bảy", "Chủ nhật"];
    match language {
        English => date.strftime("%A").to_string(),
        Vietnamese => VIETNAMESE[date.weekday().to_monday_zero_offset() as usize].into(),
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
