//! Muting and unmuting the microphone. Muted is a stored record, so it holds across restarts; the daemon
//! watches it and closes the capture stream.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clark_language::{Language, MuteRequest, is_unmute, mute_request, say_duration};
use clark_pack::{
    Host, News, Nothing, Pack, Permit, Phrase, Record, Site, StoreError, Tool, ToolError, TypedTool, tool,
};
use clark_protocol::{Author, Category, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub const NAME: &str = "microphone";
const KEY: &str = "muted";

pub async fn is_muted(host: &Host) -> Result<bool, StoreError> {
    Ok(!host.records().await?.is_empty())
}

pub struct Microphone(pub Host);

#[async_trait]
impl Pack for Microphone {
    fn name(&self) -> &'static str {
        NAME
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![tool(Mute(self.0.clone())), tool(Unmute(self.0.clone()))]
    }

    async fn phrase(&self, sentence: &str, _asked: Option<&Value>) -> Option<Phrase> {
        let (tool, arguments) = match mute_request(sentence) {
            Some(MuteRequest::UntilLifted) => (Mute::NAME, json!({})),
            Some(MuteRequest::For(length)) => (Mute::NAME, json!({ "seconds": length.as_secs() })),
            None if is_unmute(sentence) => (Unmute::NAME, json!({})),
            None => return None,
        };
        Some(Phrase::Call { tool, arguments })
    }

    async fn due(&self, record: Record) -> Result<(), StoreError> {
        // It may have been made longer since it was read.
        if self.0.records().await?.contains(&record) {
            self.0.change(vec![record.key], Vec::new()).await?;
            self.0.tell(News::Passing("I'm listening again.".into()));
        }
        Ok(())
    }
}

struct Mute(Host);

#[derive(Deserialize, JsonSchema)]
struct Length {
    /// Omit to stay muted until the person unmutes.
    seconds: Option<u32>,
}

#[async_trait]
impl TypedTool for Mute {
    const NAME: &'static str = "mute_microphone";
    const DESCRIPTION: &'static str = "Stop listening.";
    const CUES: &'static str = "mute listen microphone mic privacy micro nghe";
    const IS_URGENT: bool = true;
    type Arguments = Length;

    fn plan(&self, _: &Length, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "muting the microphone")])
    }

    async fn run(&self, Length { seconds }: Length, permit: Permit) -> Result<String, ToolError> {
        let length = seconds.map(|seconds| Duration::from_secs(seconds.into()));
        let due = length.map(|length| self.0.now().timestamp() + length);
        let language = Language::of(&permit.asked().text);
        // A shorter mute would be a way for a model or a program to lift a longer one.
        let outlasts = |record: &Record| due.is_some() && (record.due.is_none() || record.due > due);
        let stands = self.0.records().await?.iter().any(outlasts);
        if !stands {
            self.0.change(Vec::new(), vec![Record { key: KEY.into(), value: Value::Null, due, ringing: None }]).await?;
        }
        Ok(match (language, length.map(|length| say_duration(length, language))) {
            (Language::English, _) if stands => {
                "I'm muted for longer than that already. Run clark unmute to bring me back.".into()
            }
            (Language::English, Some(length)) => {
                format!("Muted for {length}. Run clark unmute to bring me back sooner.")
            }
            (Language::English, None) => "Muted. Run clark unmute to bring me back.".into(),
            (Language::Vietnamese, Some(length)) if !stands => {
                format!("Đã tắt mic trong {length}. Chạy clark unmute để bật lại sớm hơn.")
            }
            (Language::Vietnamese, _) => "Đã tắt mic. Chạy clark unmute để bật lại.".into(),
        })
    }
}

struct Unmute(Host);

#[async_trait]
impl TypedTool for Unmute {
    const NAME: &'static str = "unmute_microphone";
    const DESCRIPTION: &'static str = "Listen again.";
    const FOR_MODEL: bool = false;
    type Arguments = Nothing;

    fn plan(&self, _: &Nothing, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::LocalWrite, "unmuting the microphone")])
    }

    async fn run(&self, _: Nothing, permit: Permit) -> Result<String, ToolError> {
        if permit.asked().author != Author::Person {
            return Err(ToolError::Refused("only the person can unmute the microphone".into()));
        }
        self.0.change(vec![KEY.into()], Vec::new()).await?;
        Ok(match Language::of(&permit.asked().text) {
            Language::English => "Unmuted.".into(),
            Language::Vietnamese => "Đã bật mic.".into(),
        })
    }
}
