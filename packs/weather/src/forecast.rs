//! The service's reply, and the stretches of time that can be cut from it. It is in Celsius and km/h.

use std::ops::Range;

use jiff::civil::{Date, DateTime};
use serde::Deserialize;

use crate::sky::Code;

#[derive(Deserialize)]
pub struct Reply {
    pub current: Current,
    #[serde(default)]
    hourly: Hourly,
    daily: Daily,
}

#[derive(Deserialize)]
pub struct Current {
    /// On the place's own clock.
    pub time: DateTime,
    temperature_2m: f64,
    weather_code: Code,
    pub apparent_temperature: Option<f64>,
    pub relative_humidity_2m: Option<f64>,
    wind_speed_10m: Option<f64>,
    pub is_day: Option<u8>,
}

/// A value is null where the model of the weather has none.
type Column<T> = Vec<Option<T>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hourly {
    time: Vec<DateTime>,
    temperature_2m: Column<f64>,
    weather_code: Column<Code>,
    precipitation_probability: Column<f64>,
    wind_speed_10m: Column<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Daily {
    time: Vec<Date>,
    temperature_2m_min: Column<f64>,
    temperature_2m_max: Column<f64>,
    weather_code: Column<Code>,
    precipitation_probability_max: Column<f64>,
    wind_speed_10m_max: Column<f64>,
}

/// The weather over some time: its extremes, and the worst of its sky.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub code: Code,
    pub low: f64,
    pub high: f64,
    /// Of rain or snow, in percent.
    pub chance: Option<u8>,
    pub wind: Option<f64>,
}

impl Stretch {
    /// `None` if a needed value is missing, or is none that the weather can have.
    fn new(code: Option<Code>, [low, high, chance, wind]: [Option<f64>; 4]) -> Option<Self> {
        let [low, high] = [low, high].map(|degrees| degrees.filter(|degrees| (-100.0..70.0).contains(degrees)));
        let chance = chance.filter(|chance| (0.0..=100.0).contains(chance)).map(|chance| chance.round() as u8);
        Some(Self {
            code: code?,
            low: low?,
            high: high?,
            chance,
            wind: wind.filter(|wind| (0.0..500.0).contains(wind)),
        })
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            code: self.code.max(other.code),
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            chance: self.chance.max(other.chance),
            wind: self.wind.into_iter().chain(other.wind).reduce(f64::max),
        }
    }
}

fn cell<T: Copy>(column: &Column<T>, at: usize) -> Option<T> {
    *column.get(at)?
}

impl Reply {
    pub fn now(&self) -> Option<Stretch> {
        let Current { temperature_2m: degrees, weather_code, wind_speed_10m, .. } = self.current;
        Stretch::new(Some(weather_code), [Some(degrees), Some(degrees), None, wind_speed_10m])
    }

    pub fn day(&self, date: Date) -> Option<Stretch> {
        let (daily, at) = (&self.daily, self.daily.time.iter().position(|day| *day == date)?);
        let columns = [
            &daily.temperature_2m_min,
            &daily.temperature_2m_max,
            &daily.precipitation_probability_max,
            &daily.wind_speed_10m_max,
        ];
        Stretch::new(cell(&daily.weather_code, at), columns.map(|column| cell(column, at)))
    }

    /// Counted from the day's midnight, and past 24 into the next.
    pub fn hours(&self, date: Date, hours: Range<i64>) -> Option<Stretch> {
        let (hourly, midnight) = (&self.hourly, DateTime::from(date));
        let columns =
            [&hourly.temperature_2m, &hourly.temperature_2m, &hourly.precipitation_probability, &hourly.wind_speed_10m];
        let inside = hourly
            .time
            .iter()
            .enumerate()
            .filter(|(_, time)| hours.contains(&time.duration_since(midnight).as_hours()));
        let each = inside
            .filter_map(|(at, _)| Stretch::new(cell(&hourly.weather_code, at), columns.map(|column| cell(column, at))));
        each.reduce(Stretch::with)
    }

    /// A day as it still lies ahead: this morning's rain is no reason for an umbrella.
    pub fn day_ahead(&self, date: Date) -> Option<Stretch> {
        let (whole, now) = (self.day(date)?, self.current.time);
        let rest = self.hours(date, now.hour().into()..24).filter(|_| date == now.date());
        Some(rest.map_or(whole, |rest| Stretch { low: whole.low, high: whole.high, ..rest }))
    }
}
