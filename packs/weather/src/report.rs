//! A forecast in words, and as a widget.

use clark_language::Language;
use clark_widgets::{Forecast, Period, Sky, capitalised};
use jiff::civil::Date;

use crate::fault::Fault;
use crate::forecast::{Reply, Stretch};
use crate::home::Scale;
use crate::tool::Topic;
use crate::when::{Days, When, day_name};

/// Chances of rain, in percent.
const LIKELY: u8 = 60;
const POSSIBLE: u8 = 30;
const DAYS_SHOWN: usize = 7;

pub struct Report<'a> {
    pub reply: &'a Reply,
    pub when: &'a When,
    pub place: &'a str,
    pub scale: Scale,
    pub in_miles: bool,
    pub language: Language,
}

/// A stretch with its name.
type Named = (String, Stretch);

impl Report<'_> {
    fn either(&self, english: impl Into<String>, vietnamese: impl Into<String>) -> String {
        self.language.either(english.into(), vietnamese.into())
    }

    fn today(&self) -> Date {
        self.reply.current.time.date()
    }

    fn day(&self, date: Date) -> Option<Named> {
        Some((day_name(date, self.today(), self.language), self.reply.day_ahead(date)?))
    }

    /// What was asked about: one stretch, or one a day.
    fn asked(&self) -> Result<Vec<Named>, Fault> {
        let (now, dates) = (self.reply.current.time, self.when.dates(self.today()));
        self.reply.day(now.date()).ok_or(Fault::Malformed)?;
        if self.when.days == Days::Now {
            return Ok(vec![(self.either("now", "bây giờ"), self.reply.now().ok_or(Fault::Malformed)?)]);
        }
        let one = |date| match &self.when.part {
            Some(part) => {
                let is_under_way = date == now.date() && part.hours.contains(&now.hour().into());
                let from = if is_under_way { now.hour().into() } else { part.hours.start };
                let hours = self.reply.hours(date, from..part.hours.end);
                hours.map(|stretch| (part.name(date, now.date(), self.language), stretch)).or_else(|| self.day(date))
            }
            None => self.day(date),
        };
        dates.into_iter().map(one).collect::<Option<_>>().ok_or(Fault::TooFar)
    }

    /// All of it as one stretch.
    fn whole(&self, asked: &[Named]) -> Named {
        let all = asked[1..].iter().fold(asked[0].1, |all, (_, next)| all.with(*next));
        (if asked.len() == 1 { asked[0].0.clone() } else { self.when.name(self.language) }, all)
    }

    fn degrees(&self, celsius: f64) -> String {
        format!("{}{}", self.scale.of(celsius), self.scale.sign())
    }

    fn range(&self, stretch: &Stretch) -> String {
        let (low, high) = (self.scale.of(stretch.low), self.degrees(stretch.high));
        if low == self.scale.of(stretch.high) {
            high
        } else {
            self.either(format!("{low} to {high}"), format!("từ {low} đến {high}"))
        }
    }

    fn speed(&self, kilometres: f64) -> String {
        if self.in_miles { format!("{:.0} mph", kilometres / 1.609_344) } else { format!("{kilometres:.0} km/h") }
    }

    fn chance(&self, stretch: &Stretch) -> Option<String> {
        let (chance, is_snow) = (stretch.chance?, stretch.code.sky() == Sky::Snow);
        let what = if is_snow { self.either("snow", "có tuyết") } else { self.either("rain", "mưa") };
        let article = if matches!(chance, 8 | 11 | 18 | 80..90) { "an" } else { "a" };
        Some(self.either(format!("{article} {chance}% chance of {what}"), format!("khả năng {what} {chance}%")))
    }

    /// "light rain, 7 to 13°C, with an 80% chance of rain".
    fn outlook(&self, stretch: &Stretch) -> String {
        let chance = self.chance(stretch).filter(|_| stretch.chance >= Some(POSSIBLE));
        let chance = chance.map(|chance| self.either(", with ", ", ") + &chance).unwrap_or_default();
        format!("{}, {}{chance}", stretch.code.words(self.language), self.range(stretch))
    }

    fn at(&self, time: &str) -> String {
        capitalised(&self.either(format!("{time} in {}", self.place), format!("{time} ở {}", self.place)))
    }

    fn listed(&self, days: &[&Named]) -> String {
        let names: Vec<_> = days.iter().map(|day| day.0.as_str()).collect();
        self.language.listed(&names)
    }

    pub fn spoken(&self, topic: Option<Topic>) -> Result<String, Fault> {
        let asked = self.asked()?;
        let ((time, whole), is_now) = (self.whole(&asked), self.when.days == Days::Now);
        let (at, current) = (self.at(&time), &self.reply.current);
        let gust = if is_now { String::new() } else { self.either("up to ", "tới ") };
        Ok(match (topic, whole.wind, current.relative_humidity_2m) {
            (Some(topic @ (Topic::Rain | Topic::Snow)), ..) => self.wetness(topic, &asked),
            (Some(Topic::Wind), Some(wind), _) => {
                format!("{at}: {} {gust}{}.", self.either("wind", "gió"), self.speed(wind))
            }
            (Some(Topic::Humidity), _, Some(humidity)) if is_now => {
                format!("{at}: {} {humidity:.0}%.", self.either("humidity", "độ ẩm"))
            }
            (Some(Topic::Temperature), ..) => format!("{at}: {}{}.", self.range(&whole), self.feeling(&whole)),
            _ if is_now => {
                let today = self
                    .day(self.today())
                    .map(|(name, day)| format!(" {}: {}.", capitalised(&name), self.outlook(&day)));
                format!(
                    "{at}: {}{}, {}.{}",
                    self.range(&whole),
                    self.feeling(&whole),
                    whole.code.words(self.language),
                    today.unwrap_or_default()
                )
            }
            _ if asked.len() <= 2 => {
                let second = asked.get(1).map(|(name, day)| format!(" {}: {}.", capitalised(name), self.outlook(day)));
                format!("{}: {}.{}", self.at(&asked[0].0), self.outlook(&asked[0].1), second.unwrap_or_default())
            }
            _ => {
                let wet: Vec<_> = asked.iter().filter(|(_, day)| likelihood(day, None) == 2).collect();
                let days =
                    if wet.len() == asked.len() { self.either("every day", "mọi ngày") } else { self.listed(&wet) };
                let what = if wet.iter().any(|day| day.1.code.sky() == Sky::Snow) {
                    self.either("Rain or snow", "mưa hoặc tuyết")
                } else {
                    self.either("Rain", "mưa")
                };
                let rain = match wet.len() {
                    0 => self.either("No day is likely to be wet.", "Không ngày nào dễ có mưa."),
                    _ => self.either(format!("{what} is likely {days}."), format!("Dễ có {what} vào {days}.")),
                };
                format!("{at}: {}. {rain}", self.range(&whole))
            }
        })
    }

    /// Only where it differs enough to matter.
    fn feeling(&self, now: &Stretch) -> String {
        let felt =
            self.reply.current.apparent_temperature.filter(|felt| (3.0..40.0).contains(&(felt - now.high).abs()));
        let felt = felt.filter(|_| self.when.days == Days::Now).map(|felt| self.degrees(felt));
        felt.map(|felt| self.either(", feeling like ", ", cảm giác như ") + &felt).unwrap_or_default()
    }

    fn wetness(&self, topic: Topic, asked: &[Named]) -> String {
        let most = asked.iter().map(|(_, stretch)| likelihood(stretch, Some(topic))).max().unwrap_or(0);
        let what = if topic == Topic::Snow { self.either("snow", "tuyết") } else { self.either("rain", "mưa") };
        let verdict = match most {
            2 => self.either("Yes.", "Có."),
            1 => self.either("Maybe.", "Có thể."),
            _ if self.when.days == Days::Now => self.either("No.", "Không."),
            _ => self.either(format!("No {what} is expected."), format!("Dự báo không có {what}.")),
        };
        let (time, whole) = self.whole(asked);
        let detail = match asked {
            [_, _, ..] if most == 0 => self.range(&whole),
            [_, _, ..] => {
                let wet: Vec<_> = asked.iter().filter(|(_, day)| likelihood(day, Some(topic)) == most).collect();
                self.either(format!("{what} {}", self.listed(&wet)), format!("{what} vào {}", self.listed(&wet)))
            }
            _ => {
                let chance = self.chance(&whole).filter(|_| whole.chance > Some(0));
                format!(
                    "{}{}",
                    whole.code.words(self.language),
                    chance.map(|it| self.either(", with ", ", ") + &it).unwrap_or_default()
                )
            }
        };
        format!("{verdict} {}: {detail}.", self.at(&time))
    }

    pub fn widget(&self) -> Result<Forecast, Fault> {
        let (asked, dates, current) = (self.asked()?, self.when.dates(self.today()), &self.reply.current);
        let period = |(name, stretch): Named, is_asked| Period {
            name: capitalised(&name),
            sky: stretch.code.sky(),
            words: capitalised(stretch.code.words(self.language)),
            low: self.scale.of(stretch.low),
            high: self.scale.of(stretch.high),
            chance: stretch.chance,
            is_asked,
        };
        let ((time, whole), is_now) = (self.whole(&asked), self.when.days == Days::Now);
        let mut lead = period((time, whole), true);
        if asked.len() > 1 {
            lead.words = self.either(
                format!("At worst: {}", whole.code.words(self.language)),
                format!("Xấu nhất: {}", whole.code.words(self.language)),
            );
        }
        let is_dark = if is_now {
            current.is_day == Some(0)
        } else {
            self.when.part.as_ref().is_some_and(|part| part.hours.start > 18)
        };
        lead.sky = match lead.sky {
            Sky::Sun if is_dark => Sky::Moon,
            Sky::SunAndCloud if is_dark => Sky::Cloud,
            sky => sky,
        };
        let facts = [
            (
                self.either("Feels like", "Cảm giác"),
                current.apparent_temperature.filter(|_| is_now).map(|felt| self.degrees(felt)),
            ),
            (self.either("Rain or snow", "Khả năng mưa"), whole.chance.map(|chance| format!("{chance}%"))),
            (self.either("Wind", "Gió"), whole.wind.map(|wind| self.speed(wind))),
            (
                self.either("Humidity", "Độ ẩm"),
                current.relative_humidity_2m.filter(|_| is_now).map(|share| format!("{share:.0}%")),
            ),
        ];
        let last = dates[dates.len() - 1];
        let week = std::iter::successors(Some(self.today()), |date| date.tomorrow().ok()).enumerate();
        let shown = week.take_while(|&(at, date)| at < DAYS_SHOWN || date <= last).filter_map(|(at, date)| {
            let (name, stretch) = self.day(date)?;
            // A long name would crowd a phone.
            let name =
                if at < DAYS_SHOWN { name } else { date.strftime(&self.either("%a %-d", "%-d/%-m")).to_string() };
            Some(period((name, stretch), !is_now && dates.contains(&date)))
        });
        Ok(Forecast {
            lead,
            facts: facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect(),
            days: shown.collect(),
            unit: self.scale.sign().into(),
            as_of: current
                .time
                .strftime(&self.either("As of %b %-d, %H:%M local time", "Lúc %H:%M ngày %-d/%-m, giờ địa phương"))
                .to_string(),
        })
    }
}

/// From 0 for unlikely to 2 for likely. The chance is of anything falling, and the code says what.
fn likelihood(stretch: &Stretch, topic: Option<Topic>) -> u8 {
    let sky = stretch.code.sky();
    let is_falling = matches!(sky, Sky::Rain | Sky::Storm | Sky::Snow);
    match stretch.chance {
        _ if topic.is_some_and(|topic| (topic == Topic::Snow) != (sky == Sky::Snow)) => 0,
        Some(LIKELY..) => 2,
        Some(POSSIBLE..) => 1,
        Some(_) => is_falling.into(),
        None => 2 * u8::from(is_falling),
    }
}
