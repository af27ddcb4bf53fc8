//! The weather from Open-Meteo, in English and Vietnamese, with no model.

mod fault;
mod forecast;
mod home;
mod phrases;
mod place;
mod report;
mod service;
mod sky;
mod tool;
mod when;

use std::sync::Arc;

use async_trait::async_trait;
use clark_pack::{Ability, Host, Pack, Phrase, Record, StoreError, Tool, tool};
use clark_protocol::TurnId;
use serde_json::Value;

use home::{Memory, SetWeather};
use service::Service;
use tool::GetWeather;

pub const NAME: &str = "weather";

/// What the pack is told of its surroundings. It is asked at every call.
pub trait Setup: Send + Sync {
    /// A server that answers `v1/forecast` and `v1/search` in place of Open-Meteo's own.
    fn server(&self) -> Option<String>;

    /// Such as `en_US.UTF-8`.
    fn locale(&self) -> Option<String>;
}

pub struct Weather {
    memory: Arc<Memory>,
    setup: Arc<dyn Setup>,
}

impl Weather {
    pub fn new(host: Host, setup: Arc<dyn Setup>) -> Self {
        std::sync::LazyLock::force(&phrases::GRAMMAR);
        Self { memory: Arc::new(Memory::new(host)), setup }
    }
}

#[async_trait]
impl Pack for Weather {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let (memory, setup) = (self.memory.clone(), self.setup.clone());
        vec![
            tool(GetWeather { memory, service: Service::new(setup.clone()), setup }),
            tool(SetWeather(self.memory.clone())),
        ]
    }

    fn abilities(&self) -> &'static [Ability] {
        &[Ability {
            english: ["The weather", "Will it rain tomorrow?"],
            vietnamese: ["Thời tiết", "Ngày mai có mưa không?"],
        }]
    }

    async fn phrase(&self, sentence: &str, asked: Option<&Value>) -> Option<Phrase> {
        phrases::read(&self.memory, sentence, asked).await
    }

    async fn take_back(&self, turn: &TurnId) -> Option<Phrase> {
        self.memory.take_back(turn).await
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        self.memory.host.change(vec![record.key], Vec::new()).await
    }
}
