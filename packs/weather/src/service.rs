//! The two requests to Open-Meteo. One carries a place's name, and the other its position.

use std::sync::Arc;

use clark_language::Language::{self, English};
use reqwest::{Client, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use crate::Setup;
use crate::fault::Fault;
use crate::forecast::Reply;
use crate::place::Place;

pub const DAYS: usize = 16;
pub const MOST_SECONDS: u64 = 8;
const MOST_BYTES: usize = 1_000_000;

pub struct Service {
    setup: Arc<dyn Setup>,
    client: OnceCell<Client>,
}

impl Service {
    pub fn new(setup: Arc<dyn Setup>) -> Self {
        Self { setup, client: OnceCell::new() }
    }

    fn address(&self, usual: &str, path: &str, query: &[(&str, &str)]) -> Result<Url, Fault> {
        let server = self.setup.server().unwrap_or_else(|| usual.to_owned());
        Url::parse_with_params(&format!("{}/v1/{path}", server.trim_end_matches('/')), query)
            .map_err(|_| Fault::Offline)
    }

    pub fn search_address(&self, name: &str, more: &[(&str, &str)]) -> Result<Url, Fault> {
        self.address("https://geocoding-api.open-meteo.com", "search", &[&[("name", name)], more].concat())
    }

    /// Likeliest first.
    pub async fn search(&self, name: &str, language: Language) -> Result<Vec<Place>, Fault> {
        #[derive(Deserialize)]
        struct Found {
            #[serde(default)]
            results: Vec<Place>,
        }
        // As many as it gives, since a small town may be meant by its region.
        let more = [("count", "100"), ("language", if language == English { "en" } else { "vi" })];
        Ok(self.get::<Found>(self.search_address(name, &more)?).await?.results)
    }

    pub async fn forecast(&self, place: &Place) -> Result<Reply, Fault> {
        let [latitude, longitude] = [place.latitude, place.longitude].map(|degrees| format!("{degrees:.2}"));
        let query = [
            ("latitude", &*latitude),
            ("longitude", &longitude),
            // Every time in the reply is then the place's own.
            ("timezone", "auto"),
            ("forecast_days", &DAYS.to_string()),
            ("current", "temperature_2m,apparent_temperature,relative_humidity_2m,weather_code,wind_speed_10m,is_day"),
            ("hourly", "temperature_2m,weather_code,precipitation_probability,wind_speed_10m"),
            (
                "daily",
                "temperature_2m_min,temperature_2m_max,weather_code,precipitation_probability_max,wind_speed_10m_max",
            ),
        ];
        self.get(self.address("https://api.open-meteo.com", "forecast", &query)?).await
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T, Fault> {
        // Building reads the system's certificates from disk.
        let build = || Client::builder().redirect(reqwest::redirect::Policy::none()).build();
        let built =
            || async { tokio::task::spawn_blocking(build).await.ok().and_then(Result::ok).ok_or(Fault::Offline) };
        let request = self.client.get_or_try_init(built).await?.get(url);
        let mut response = request.send().await.map_err(|_| Fault::Offline)?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::TOO_MANY_REQUESTS => return Err(Fault::Busy),
            status => return Err(Fault::Status(status.as_u16())),
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|_| Fault::Offline)? {
            body.extend_from_slice(&chunk);
            if body.len() > MOST_BYTES {
                return Err(Fault::Malformed);
            }
        }
        serde_json::from_slice(&body).map_err(|_| Fault::Malformed)
    }
}
