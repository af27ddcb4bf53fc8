//! Which place a name means. The service searches names alone, so a region or a country is matched here.

use clark_language::{Language, fold};
use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::service::Service;

pub const LONGEST_NAME: usize = 80;
/// In words: "New South Wales".
const LONGEST_REGION: usize = 3;
/// Where a town is known by its state rather than by its country.
const FEDERAL: [&str; 4] = ["US", "CA", "AU", "GB"];
/// A short form, and a name or a code that the service gives.
const SHORT_FORMS: &str = "uk:gb britain:gb greatbritain:gb usa:us america:us unitedstatesofamerica:us uae:ae holland:nl \
    korea:kr my:us al:alabama ak:alaska az:arizona ar:arkansas ca:california co:colorado ct:connecticut de:delaware \
    dc:districtofcolumbia dc:washingtondc fl:florida ga:georgia hi:hawaii id:idaho il:illinois in:indiana ia:iowa ks:kansas \
    ky:kentucky la:louisiana me:maine md:maryland ma:massachusetts mi:michigan mn:minnesota ms:mississippi mo:missouri \
    mt:montana ne:nebraska nv:nevada nh:newhampshire nj:newjersey nm:newmexico ny:newyork nc:northcarolina \
    nd:northdakota oh:ohio ok:oklahoma or:oregon pa:pennsylvania ri:rhodeisland sc:southcarolina sd:southdakota \
    tn:tennessee tx:texas ut:utah vt:vermont va:virginia wa:washington wv:westvirginia wi:wisconsin wy:wyoming \
    on:ontario bc:britishcolumbia qc:quebec nsw:newsouthwales";
const NICKNAMES: [(&str, &str); 2] = [("nyc", "New York"), ("la", "Los Angeles")];
const SAIGON: [&str; 7] = ["saigon", "hcm", "tphcm", "hcmc", "hochiminh", "tphochiminh", "thanhphohochiminh"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    name: String,
    pub latitude: f64,
    pub longitude: f64,
    #[serde(default)]
    pub country_code: String,
    #[serde(default)]
    country: String,
    #[serde(default)]
    admin1: String,
    #[serde(default)]
    admin2: String,
}

/// For comparing: "Đà Nẵng" and "Danang" are the same.
pub fn letters(name: &str) -> String {
    fold(name).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub fn check_name(name: &str) -> Result<(), Fault> {
    if name.chars().count() > LONGEST_NAME { Err(Fault::LongName) } else { Ok(()) }
}

/// Whether each word of the name is a word that the person said.
pub fn is_among(name: &str, sentences: &[&str]) -> bool {
    let words = |text: &str| {
        fold(text)
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let said = words(&sentences.join(" "));
    words(name).iter().all(|word| said.contains(word))
}

impl Place {
    /// "Paris, Texas". The names come from outside, so they are kept short and plain.
    pub fn label(&self) -> String {
        let plain = |name: &str| {
            name.chars().filter(|it| it.is_alphanumeric() || " -.'’".contains(*it)).take(40).collect::<String>()
        };
        let is_by_state = FEDERAL.contains(&&*self.country_code) && !self.admin1.is_empty();
        let [name, region] = [&self.name, if is_by_state { &self.admin1 } else { &self.country }].map(|it| plain(it));
        if region.is_empty() || letters(&region) == letters(&name) { name } else { format!("{name}, {region}") }
    }

    /// "Texas", "TX", "Texas, USA".
    fn is_in(&self, regions: &str) -> bool {
        let own = [&self.admin1, &self.admin2, &self.country, &self.country_code].map(|name| letters(name));
        let is_own = |region: &str| {
            let region = letters(region.trim().trim_start_matches("the "));
            let forms =
                SHORT_FORMS.split_whitespace().filter_map(|pair| pair.split_once(':')).filter(|pair| pair.0 == region);
            // The service says "Tỉnh Lâm Đồng" and "West Yorkshire".
            own.iter().any(|name| *name == region || (region.len() > 4 && name.contains(&region)))
                || forms.into_iter().any(|pair| own.iter().any(|name| name == pair.1))
        };
        let is_two = |part: &str| part.match_indices(' ').any(|(at, _)| is_own(&part[..at]) && is_own(&part[at..]));
        regions.split(',').all(|part| is_own(part) || is_two(part.trim()))
    }
}

pub async fn find(service: &Service, given: &str, language: Language) -> Result<Place, Fault> {
    let name = usual_name(given);
    let unknown = || Fault::UnknownPlace(given.to_owned());
    let within = async |town: &str, regions: &str| {
        let mut found = service.search(town, language).await?;
        found.retain(|place| place.is_in(regions));
        let same = found.iter().position(|place| letters(&place.name) == letters(town));
        Ok(found.into_iter().nth(same.unwrap_or(0)))
    };
    if let Some((town, regions)) = name.split_once(',') {
        return within(usual_name(town), regions).await?.ok_or_else(unknown);
    }
    let likeliest = service.search(name, language).await?.into_iter().next();
    if likeliest
        .as_ref()
        .is_none_or(|place| !letters(&place.name).starts_with(&letters(name)) || place.name.len() > name.len() + 5)
    {
        // Speech has no comma in "Portland Oregon".
        for (at, _) in name.rmatch_indices(' ').take(LONGEST_REGION) {
            if let Some(place) = within(name[..at].trim_end_matches(" in"), &name[at..]).await? {
                return Ok(place);
            }
        }
    }
    likeliest.ok_or_else(unknown)
}

fn usual_name(given: &str) -> &str {
    let (given, letters) = (given.trim(), letters(given));
    let without = |title: &str| {
        given.get(..title.len()).filter(|start| start.to_lowercase() == title).map(|_| given[title.len()..].trim())
    };
    let nickname = NICKNAMES
        .iter()
        .find(|it| it.0 == letters)
        .map(|it| it.1)
        .or(SAIGON.contains(&&*letters).then_some("Ho Chi Minh City"));
    nickname.or_else(|| ["thành phố ", "tỉnh ", "tp ", "tp."].into_iter().find_map(without)).unwrap_or(given)
}
