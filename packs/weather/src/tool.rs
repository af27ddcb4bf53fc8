//! The tool that fetches the weather.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::Language::English;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Category, DataClass, Effect, Target, Verb};
use clark_widgets::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Setup;
use crate::fault::Fault;
use crate::home::{Home, Memory, Recent, Scale};
use crate::place;
use crate::report::Report;
use crate::service::{MOST_SECONDS, Service};
use crate::when::When;

const IN_FAHRENHEIT: [&str; 12] = ["US", "PR", "GU", "VI", "AS", "MP", "BS", "BZ", "KY", "PW", "FM", "MH"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Rain,
    Snow,
    Temperature,
    Wind,
    Humidity,
}

/// Where a phrase got the place from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The person's words, which is checked.
    Said,
    /// The same, in answer to where they are.
    SaidAsHome,
    /// The last forecast.
    Recent,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Asking {
    pub place: Option<String>,
    pub when: Option<String>,
    pub about: Option<Topic>,
    #[schemars(skip)]
    pub unit: Option<Scale>,
    #[schemars(skip)]
    pub source: Option<Source>,
}

impl Asking {
    fn name(&self) -> Option<&str> {
        self.place.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }
}

pub struct GetWeather {
    pub memory: Arc<Memory>,
    pub service: Service,
    pub setup: Arc<dyn Setup>,
}

#[async_trait]
impl TypedTool for GetWeather {
    const NAME: &'static str = "get_weather";
    const DESCRIPTION: &'static str =
        "The weather. Leave place out for home. when is like now, tonight, friday, weekend, week.";
    const CUES: &'static str = "weather forecast rain rainy snow umbrella temperature cold hot warm chilly freezing sunny cloudy \
        wind windy storm humid humidity coat jacket outside thời_tiết dự_báo mưa nắng tuyết nhiệt_độ lạnh nóng gió bão trời";
    const CLASS: DataClass = DataClass::Public;
    type Arguments = Asking;

    /// A name that a model chose could carry anything out, so the policy is given the address, and asks if outside
    /// text has been read. The person's own words and their stored place carry nothing.
    fn plan(&self, asking: &Asking, _: &Site) -> Result<Vec<Effect>, ToolError> {
        let target = match asking.name().filter(|_| asking.source.is_none()) {
            Some(name) => {
                let address = place::check_name(name).and_then(|()| self.service.search_address(name, &[]));
                Target::Address(address.map_err(|fault| fault.said_in(English))?.into())
            }
            None => Target::Named("the weather".into()),
        };
        Ok(vec![Effect::of(Category::Read, Verb::Fetch, target)])
    }

    async fn run(&self, asking: Asking, permit: Permit) -> Result<String, ToolError> {
        let language = crate::phrases::language(&permit.asked().text);
        let refuse = |fault: Fault| fault.said_in(language);
        let (home, name) = (self.memory.home().await?, asking.name());
        name.map_or(Ok(()), place::check_name).map_err(refuse)?;
        if name.is_some_and(|name| asking.source.is_some() && !place::is_among(name, &permit.persons_words())) {
            return Err(refuse(Fault::Unsaid));
        }
        let usual = if matches!(asking.about, Some(Topic::Rain | Topic::Snow)) { "today" } else { "now" };
        let when = When::parse(asking.when.as_deref().filter(|when| !when.is_empty()).unwrap_or(usual));
        let when = when.ok_or_else(|| refuse(Fault::UnknownTime))?;
        let recent = if asking.source == Some(Source::Recent) { self.memory.recent().await? } else { None };
        let is_home = asking.source == Some(Source::SaidAsHome) || (name.is_none() && recent.is_none());

        let fetch = async {
            let place = match (name, recent.map(|recent| recent.place).or(home.place.clone())) {
                (None, Some(known)) => known,
                _ => place::find(&self.service, name.or(home.name.as_deref()).ok_or(Fault::NoHome)?, language).await?,
            };
            Ok((self.service.forecast(&place).await?, place))
        };
        let (reply, place) = tokio::select! {
            fetched = fetch => fetched.map_err(refuse)?,
            () = tokio::time::sleep(Duration::from_secs(MOST_SECONDS)) => return Err(refuse(Fault::Late)),
            () = permit.stopped() => return Err(ToolError::Stopped),
        };

        let country = if is_home { Some(place.country_code.clone()) } else { self.country(&home) };
        let by_country = if country.as_deref().is_some_and(|it| IN_FAHRENHEIT.contains(&it)) {
            Scale::Fahrenheit
        } else {
            Scale::Celsius
        };
        let scale = asking.unit.or(home.scale).unwrap_or(by_country);
        let (label, in_miles) = (place.label(), scale == Scale::Fahrenheit || country.as_deref() == Some("GB"));
        let report = Report { reply: &reply, when: &when, place: &label, scale, in_miles, language };
        let (answer, widget) = (report.spoken(asking.about).map_err(refuse)?, report.widget().map_err(refuse)?);

        let home_name = name.map(String::from).or(home.name).filter(|_| is_home);
        self.memory.asked(Recent { place, when: asking.when, about: asking.about }, home_name).await?;
        self.memory.host.show(&permit, View::weather(label, widget));
        Ok(answer)
    }
}

impl GetWeather {
    /// The home's, else the locale's. Computers everywhere are left at `en_US`, so the clock has to agree with that one.
    fn country(&self, home: &Home) -> Option<String> {
        home.place.as_ref().map(|place| place.country_code.clone()).or_else(|| {
            let country = self.setup.locale()?.split(['_', '.', '@']).nth(1)?.to_owned();
            let hours = self.memory.host.now().offset().seconds() / 3600;
            (country != "US" || (-10..=-4).contains(&hours)).then_some(country)
        })
    }
}
