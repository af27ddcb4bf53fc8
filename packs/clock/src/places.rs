//! Which clocks a place keeps. `places.txt` names the places that the time zone database does not.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use clark_language::{Language, Sentence, fold};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

/// Words of a town that is not known, before the state or country that is.
const LONGEST_TOWN: usize = 3;

static ATLAS: LazyLock<Atlas> = LazyLock::new(Atlas::new);

#[derive(Clone)]
pub struct Name {
    english: String,
    vietnamese: Option<&'static str>,
}

impl Name {
    pub fn said(&self, language: Language) -> &str {
        language.either(&self.english, self.vietnamese.unwrap_or(&self.english))
    }
}

pub struct Clocks {
    pub name: Name,
    /// One for each different time that it is there now.
    pub each: Vec<(Name, ZonedDateTime)>,
}

enum Keeps {
    Zone(String),
    /// The times of these places.
    Several(&'static str),
}

struct Place {
    name: Name,
    keeps: Keeps,
}

#[derive(Default)]
struct Atlas {
    places: HashMap<String, Arc<Place>>,
    /// Such as "TX", which names a place only after a town.
    codes: HashMap<String, Arc<Place>>,
}

/// Reads the atlas now, rather than in the middle of a sentence.
pub fn prepare() {
    LazyLock::force(&ATLAS);
}

pub fn is_named(text: &str) -> bool {
    Sentence::new(text).is_some_and(|name| ATLAS.named(name.words()).is_some())
}

/// By a name in either language, a zone such as `Asia/Tokyo`, or a town and its state or country.
pub fn find(text: &str, now: &ZonedDateTime) -> Option<Clocks> {
    if text.contains('/') {
        return ATLAS.clocks(&zone_city(text.trim()), now);
    }
    let sentence = Sentence::new(text)?;
    let words = without_trimmings(sentence.words());
    let named = |words: &[String]| ATLAS.named(words);
    if let Some(place) = named(sentence.words()) {
        return ATLAS.clocks(place, now);
    }
    (1..words.len()).find_map(|at| {
        let (town, region) = words.split_at(at);
        let region = ATLAS.codes.get(&region.concat()).or_else(|| named(region))?;
        let region = ATLAS.clocks(region, now)?;
        let is_there = |town: &Clocks| match town.each.as_slice() {
            [(_, time)] => region.each.iter().any(|(_, other)| other.offset() == time.offset()),
            _ => false,
        };
        // The Paris of "Paris, Texas" is not the one in the atlas.
        let known = named(town).and_then(|town| ATLAS.clocks(town, now)).filter(is_there);
        let links = "and or of to from for vs when if the a my your this like not và";
        let is_a_name =
            town.len() <= LONGEST_TOWN && !town.iter().any(|word| links.split(' ').any(|link| link == word));
        known.or(is_a_name.then_some(region))
    })
}

/// "The Pacific standard time zone" is "Pacific", and "thành phố Huế" is "Huế".
fn without_trimmings(mut words: &[String]) -> &[String] {
    const BEFORE: [&str; 11] = ["the", "city", "state", "of", "downtown", "thành", "phố", "tp", "nước", "bang", "tỉnh"];
    const AFTER: [&str; 7] = ["time", "zone", "timezone", "standard", "daylight", "city", "area"];
    loop {
        words = match words {
            [first, rest @ ..] if BEFORE.contains(&first.as_str()) => rest,
            [rest @ .., last] if AFTER.contains(&last.as_str()) => rest,
            _ => return words,
        }
    }
}

fn key(name: &str) -> String {
    Sentence::new(name).map(|name| fold(&name.words().concat())).unwrap_or_default()
}

fn zone_city(zone: &str) -> Place {
    let english = zone.rsplit('/').next().unwrap_or(zone).replace('_', " ");
    Place { name: Name { english, vietnamese: None }, keeps: Keeps::Zone(zone.into()) }
}

impl Atlas {
    fn new() -> Self {
        const CONTINENTS: [&str; 8] =
            ["Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/"];
        // Zones named for a place that is not the one that people mean by the word.
        const MISLEADING: [&str; 13] = [
            "christmas",
            "easter",
            "wake",
            "center",
            "north",
            "south",
            "west",
            "act",
            "reunion",
            "midway",
            "virgin",
            "resolute",
            "stanley",
        ];
        let mut atlas = Self::default();
        for zone in jiff::tz::db().available().filter(|zone| CONTINENTS.iter().any(|it| zone.as_str().starts_with(it)))
        {
            let place = zone_city(zone.as_str());
            atlas.places.insert(key(&place.name.english), Arc::new(place));
        }
        atlas.places.retain(|name, _| !MISLEADING.contains(&name.as_str()));
        for (head, rest) in include_str!("places.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_once(": "))
        {
            match head.strip_prefix("* ") {
                Some(names) => atlas.add(names, Keeps::Several(rest)),
                None => rest.split("; ").for_each(|names| atlas.add(names, Keeps::Zone(head.into()))),
            }
        }
        atlas
    }

    fn named(&self, words: &[String]) -> Option<&Arc<Place>> {
        [words, without_trimmings(words)].iter().find_map(|words| self.places.get(&fold(&words.concat())))
    }

    fn add(&mut self, names: &'static str, keeps: Keeps) {
        let vietnamese = names.split(", ").find_map(|name| name.strip_prefix('~'));
        let english = names.split(", ").next().unwrap_or(names).into();
        let place = Arc::new(Place { name: Name { english, vietnamese }, keeps });
        for name in names.split(", ") {
            match name.strip_prefix('+') {
                Some(code) => self.codes.insert(key(code), place.clone()),
                None => self.places.insert(key(name.trim_start_matches("the ")), place.clone()),
            };
        }
    }

    fn clocks(&self, place: &Place, now: &ZonedDateTime) -> Option<Clocks> {
        let mut each: Vec<(Name, ZonedDateTime)> = Vec::new();
        match &place.keeps {
            Keeps::Zone(zone) => each.push((place.name.clone(), now.with_time_zone(TimeZone::get(zone).ok()?))),
            Keeps::Several(parts) => {
                for part in parts.split("; ") {
                    let (name, time) = self.clocks(self.places.get(&key(part))?, now)?.each.pop()?;
                    if each.iter().all(|(_, other)| other.offset() != time.offset()) {
                        each.push((name, time));
                    }
                }
            }
        }
        Some(Clocks { name: place.name.clone(), each })
    }
}
