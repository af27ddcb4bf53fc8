//! A stand-in for Open-Meteo on loopback. Its day is Wednesday 10 March 2027, a day ahead of the person's.

use std::sync::{Arc, Mutex};

use clark_language::fold;
use clark_weather::Setup;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use url::Url;

const PLACES: [[&str; 4]; 9] = [
    ["Leeds", "England", "United Kingdom", "GB"],
    ["Paris", "Île-de-France", "France", "FR"],
    ["Paris", "Texas", "United States", "US"],
    ["Portland", "Oregon", "United States", "US"],
    ["Portland", "Maine", "United States", "US"],
    ["Da Nang", "Da Nang", "Vietnam", "VN"],
    ["Ho Chi Minh City", "Ho Chi Minh", "Vietnam", "VN"],
    ["New York", "New York", "United States", "US"],
    ["Stoke-on-Trent", "England", "United Kingdom", "GB"],
];

#[derive(Default)]
pub struct Server {
    pub address: Mutex<String>,
    pub requests: Mutex<Vec<String>>,
    /// A status and a body in place of the usual. With status 0 it never answers, and with 1 it hangs up.
    pub fault: Mutex<Option<(u16, String)>>,
}

impl Setup for Server {
    fn server(&self) -> Option<String> {
        Some(self.address.lock().unwrap().clone())
    }

    fn locale(&self) -> Option<String> {
        Some("en_US.UTF-8".into())
    }
}

/// Rain in the small hours today, all day tomorrow, and snow on Sunday.
pub fn forecast() -> Value {
    let daily = |day| match day {
        0 | 1 => (61, 80),
        4 => (73, 70),
        _ => (2, 10),
    };
    let hourly = |hour: i32| if (6..24).contains(&hour) { (1, 5) } else { daily(hour / 24) };
    let (days, hours) = (0..16, 0..16 * 24);
    json!({
        "current": { "time": "2027-03-10T09:15", "temperature_2m": 10.2, "apparent_temperature": 6.1, "weather_code": 3,
            "relative_humidity_2m": 71, "wind_speed_10m": 16.1, "is_day": 1 },
        "hourly": {
            "time": Value::from_iter(hours.clone().map(|hour| format!("2027-03-{}T{:02}:00", 10 + hour / 24, hour % 24))),
            "temperature_2m": Value::from_iter(hours.clone().map(|hour| 12 - (hour % 24 - 14i32).abs() / 2)),
            "weather_code": Value::from_iter(hours.clone().map(|hour| hourly(hour).0)),
            "precipitation_probability": Value::from_iter(hours.map(|hour| hourly(hour).1)),
        },
        "daily": {
            "time": Value::from_iter(days.clone().map(|day| format!("2027-03-{}", 10 + day))),
            "temperature_2m_min": Value::from_iter(days.clone().map(|day| 5 - day)),
            "temperature_2m_max": Value::from_iter(days.clone().map(|day| 12 + day)),
            "weather_code": Value::from_iter(days.clone().map(|day| daily(day).0)),
            "precipitation_probability_max": Value::from_iter(days.clone().map(|day| daily(day).1)),
            "wind_speed_10m_max": Value::from_iter(days.map(|day| (day < 9).then_some(32.2))),
        },
    })
}

fn search(name: &str) -> Value {
    let found = PLACES.iter().filter(|place| fold(place[0]).starts_with(&fold(name))).map(|[name, admin1, country, code]| {
        json!({ "name": name, "latitude": 53.79648, "longitude": -1.54785, "admin1": admin1, "country": country, "country_code": code })
    });
    let results: Vec<_> = found.collect();
    if results.is_empty() { json!({ "generationtime_ms": 0.4 }) } else { json!({ "results": results }) }
}

pub async fn start() -> Arc<Server> {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Mutex::new(format!("http://{}", listener.local_addr().unwrap()));
    let server = Arc::new(Server { address, ..Server::default() });
    let shared = server.clone();
    tokio::spawn(async move {
        let mut waiting = Vec::new();
        while let Ok((stream, _)) = listener.accept().await {
            let (mut stream, mut head) = (BufReader::new(stream), String::new());
            while stream.read_line(&mut head).await.unwrap() > 2 {}
            let path = head.split(' ').nth(1).unwrap();
            shared.requests.lock().unwrap().push(path.to_owned());
            let url = Url::parse(&format!("{}{path}", shared.server().unwrap())).unwrap();
            let usual = url.query_pairs().find(|pair| pair.0 == "name").map_or_else(forecast, |pair| search(&pair.1));
            let (status, body) = shared.fault.lock().unwrap().clone().unwrap_or((200, usual.to_string()));
            match status {
                0 => waiting.push(stream),
                1 => {}
                _ => {
                    let reply = format!(
                        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                        body.len()
                    );
                    let _ = stream.write_all(reply.as_bytes()).await;
                }
            }
        }
    });
    server
}
