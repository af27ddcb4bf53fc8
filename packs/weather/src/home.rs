//! What is remembered: where the person lives, their scale, and what they asked a moment ago.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Host, Permit, Phrase, Record, Site, StoreError, ToolError, TypedTool};
use clark_protocol::{Category, Effect, TurnId};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use crate::fault::Fault;
use crate::place::{self, Place};
use crate::tool::Topic;

const HOME: &str = "home";
const BEFORE: &str = "before";
const RECENT: &str = "recent";
/// How long "and tomorrow?" is about the weather, and "cancel that" can restore the place.
const RECENT_FOR: Duration = Duration::from_mins(2);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Celsius,
    Fahrenheit,
}

impl Scale {
    pub fn of(self, celsius: f64) -> i16 {
        (if self == Self::Celsius { celsius } else { celsius * 1.8 + 32.0 }).round() as i16
    }

    pub fn sign(self) -> &'static str {
        if self == Self::Celsius { "°C" } else { "°F" }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Home {
    /// As the person said it. It is looked up only when they ask for the weather.
    pub name: Option<String>,
    pub place: Option<Place>,
    pub scale: Option<Scale>,
}

#[derive(Serialize, Deserialize)]
pub struct Recent {
    pub place: Place,
    pub when: Option<String>,
    pub about: Option<Topic>,
}

pub struct Memory {
    pub host: Host,
    changing: Mutex<()>,
}

impl Memory {
    pub fn new(host: Host) -> Self {
        Self { host, changing: Mutex::new(()) }
    }

    async fn read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, StoreError> {
        let record =
            self.host.record(key).await?.filter(|it| it.due.is_none_or(|due| due > self.host.now().timestamp()));
        Ok(record.and_then(|record| serde_json::from_value(record.value).ok()))
    }

    pub async fn home(&self) -> Result<Home, StoreError> {
        Ok(self.read(HOME).await?.unwrap_or_default())
    }

    pub async fn recent(&self) -> Result<Option<Recent>, StoreError> {
        self.read(RECENT).await
    }

    /// Changes the home, and keeps `passing` beside it for a moment.
    async fn change(
        &self,
        passing: impl FnOnce(&mut Home) -> (&'static str, serde_json::Value),
    ) -> Result<Home, StoreError> {
        let _changing = self.changing.lock().await;
        let mut home = self.home().await?;
        let (key, value) = passing(&mut home);
        let record = |key: &str, value, due| Record { key: key.into(), value, due, ringing: None };
        let put =
            vec![record(HOME, json!(home), None), record(key, value, Some(self.host.now().timestamp() + RECENT_FOR))];
        self.host.change(vec![RECENT.into()], put).await?;
        Ok(home)
    }

    /// `home_name` is the name under which the place is the person's home, if it is.
    pub async fn asked(&self, recent: Recent, home_name: Option<String>) -> Result<(), StoreError> {
        let change = self.change(|home| {
            if home_name.is_some() && (home.name.is_none() || home.name == home_name) {
                (home.name, home.place) = (home_name, Some(recent.place.clone()));
            }
            (RECENT, json!(recent))
        });
        change.await.map(drop)
    }

    pub async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        let (by, _): (TurnId, Home) = self.read(BEFORE).await.ok()??;
        (by == *turn).then(|| Setting { restore: true, ..Setting::default() }.call())
    }
}

pub struct SetWeather(pub Arc<Memory>);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    pub place: Option<String>,
    pub unit: Option<Scale>,
    #[serde(default)]
    pub forget_place: bool,
    #[serde(default)]
    #[schemars(skip)]
    pub restore: bool,
}

impl Setting {
    pub fn call(self) -> Phrase {
        Phrase::Call { tool: SetWeather::NAME, arguments: json!(self) }
    }

    fn only_asks(&self) -> bool {
        self.place.is_none() && self.unit.is_none() && !self.forget_place && !self.restore
    }
}

#[async_trait]
impl TypedTool for SetWeather {
    const NAME: &'static str = "set_weather";
    const DESCRIPTION: &'static str = "Set the person's home town, in their own words, or their unit for the weather.";
    const CUES: &'static str = "live moved location hometown celsius fahrenheit sống vị_trí địa_điểm độ_c độ_f";
    type Arguments = Setting;

    fn plan(&self, setting: &Setting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(
            if setting.only_asks() { Category::Read } else { Category::LocalWrite },
            "your weather settings",
        )])
    }

    async fn run(&self, setting: Setting, permit: Permit) -> Result<String, ToolError> {
        let language = crate::phrases::language(&permit.asked().text);
        if setting.only_asks() {
            return Ok(where_home_is(&self.0.home().await?, language));
        }
        let name = setting
            .place
            .map(|name| name.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|name| !name.is_empty());
        if let Some(name) = &name {
            place::check_name(name).map_err(|fault| fault.said_in(language))?;
            // It is sent later with no question, so a page must not be able to choose it.
            if !place::is_among(name, &permit.persons_words()) {
                return Err(Fault::Unsaid.said_in(language));
            }
        }
        let before: Option<(TurnId, Home)> = if setting.restore { self.0.read(BEFORE).await? } else { None };
        let change = self.0.change(|home| {
            let way_back = json!((&permit.asked().turn, &home));
            if name.is_some() || setting.forget_place {
                (home.name, home.place) = (name, None);
            }
            home.scale = setting.unit.or(home.scale);
            if let Some((_, before)) = before {
                *home = before;
            }
            (BEFORE, way_back)
        });
        let home = change.await?;
        Ok(match (setting.unit, language) {
            (Some(scale), English) => format!("I'll give the weather in {}.", scale.sign()),
            (Some(scale), Vietnamese) => format!("Tôi sẽ báo thời tiết theo {}.", scale.sign()),
            (None, English) if setting.restore => format!("I've undone that. {}", where_home_is(&home, language)),
            (None, Vietnamese) if setting.restore => format!("Đã hoàn tác. {}", where_home_is(&home, language)),
            (None, _) => where_home_is(&home, language),
        })
    }
}

fn where_home_is(home: &Home, language: Language) -> String {
    match (home.place.as_ref().map(Place::label).or(home.name.clone()), language) {
        (Some(name), English) => format!("Your place for the weather is {name}."),
        (Some(name), Vietnamese) => format!("Địa điểm xem thời tiết của bạn là {name}."),
        (None, English) => "You have no place set for the weather.".into(),
        (None, Vietnamese) => "Bạn chưa đặt địa điểm xem thời tiết.".into(),
    }
}
