//! The `search_history` tool.

use std::sync::Weak;

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Author, Category, ConversationId, DataClass, Effect};
use clark_store::{Found, Search};
use clark_widgets::View;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::span;
use crate::{Shared, words};

const MOST_WORDS: usize = 16;
const MOST_SHOWN: u32 = 10;
const MOST_SPOKEN: usize = 3;
const LONGEST_SPOKEN: usize = 200;
const LONGEST_SHOWN: usize = 400;

/// A search for these words, at the time that `when` names. The error is a sentence.
pub fn search_for(about: &str, when: Option<&str>, now: &ZonedDateTime) -> Result<Search, String> {
    let words = Some(words::telling(about)).filter(|words| !words.is_empty()).unwrap_or_else(|| words::all(about));
    if words.len() > MOST_WORDS || (words.is_empty() && !about.trim().is_empty()) {
        return Err(format!("Search for 1 to {MOST_WORDS} words."));
    }
    let unknown = || "I can search a past time such as “yesterday”, “last week”, “in March” or 2027-01-31.".to_owned();
    let during = when.filter(|when| !when.trim().is_empty()).map(|when| span::parse(when, now).ok_or_else(unknown));
    Ok(Search { words, during: during.transpose()?, most: MOST_SHOWN, ..Search::default() })
}

pub struct SearchHistory(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    about: Option<String>,
    when: Option<String>,
    by: Option<Speaker>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Speaker {
    Person,
    Clark,
}

#[async_trait]
impl TypedTool for SearchHistory {
    const NAME: &'static str = "search_history";
    const DESCRIPTION: &'static str =
        "Find what was said before. about is a few key words; when is like \"last week\".";
    const CUES: &'static str = "history conversation earlier before ago yesterday mention discuss recall i_say i_said you_say \
        you_said told talk_about last_time last_week other_day did_you you_suggest you_recommend lịch_sử hôm_trước đã_nói hôm_qua tuần_trước nhắc_đến";
    // An old answer may repeat a file or a page.
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Query;

    fn plan(&self, _: &Query, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(Category::Read, "our conversations")])
    }

    async fn run(&self, Query { about, when, by }: Query, permit: Permit) -> Result<String, ToolError> {
        let (shared, asked) = (Shared::turn_of(&self.0, &permit)?.0, permit.asked());
        let (store, now, about) =
            (&shared.surroundings.store, shared.surroundings.clock.now(), about.unwrap_or_default());
        let conversation =
            if asked.author == Author::Automation { ConversationId::main() } else { asked.conversation.clone() };
        let search = Search {
            by_person: by.map(|by| by == Speaker::Person),
            only_in: Some(conversation),
            ..search_for(&about, when.as_deref(), &now).map_err(ToolError::Failed)?
        };
        // First, so that the question does not find itself.
        store.quote(asked.turn.clone(), Vec::new()).await?;
        let mut found = store.search(search.clone()).await?;
        // People misremember when they said a thing.
        let is_elsewhen = found.is_empty() && search.during.is_some() && !search.words.is_empty();
        if is_elsewhen {
            found = store.search(Search { during: None, ..search }).await?;
        }
        store.quote(asked.turn.clone(), found.iter().map(|it| it.turn.clone()).collect()).await?;

        let teller = Teller { now, about, language: Language::of(&asked.text) };
        if found.len() > 1 {
            shared.surroundings.host(super::NAME).show(&permit, teller.timeline(&found).map_err(ToolError::because)?);
        }
        Ok(teller.spoken(&found, is_elsewhen))
    }
}

struct Teller {
    now: ZonedDateTime,
    about: String,
    language: Language,
}

impl Teller {
    fn spoken(&self, found: &[Found], is_elsewhen: bool) -> String {
        let more = found.len().saturating_sub(MOST_SPOKEN);
        let [nothing, not_then, and_more] = match self.language {
            English => [
                "I found nothing like that in our conversations.",
                "Nothing at that time.",
                "There is more on the screen.",
            ],
            Vietnamese => {
                ["Tôi không tìm thấy gì như vậy trong lịch sử.", "Lúc đó thì không có.", "Còn nữa trên màn hình."]
            }
        };
        if found.is_empty() {
            return nothing.into();
        }
        let quote = |it: &Found| format!("{} {}: “{}”", self.day(it), self.who(it), self.excerpt(it, LONGEST_SPOKEN));
        let quotes = found.iter().take(MOST_SPOKEN).map(quote);
        let sentences =
            is_elsewhen.then(|| not_then.into()).into_iter().chain(quotes).chain((more > 0).then(|| and_more.into()));
        sentences.collect::<Vec<_>>().join(" ")
    }

    fn timeline(&self, found: &[Found]) -> Result<View, clark_widgets::ViewError> {
        let mut found: Vec<_> = found.iter().collect();
        found.sort_by_key(|it| it.at);
        let event = |it: &&Found| {
            let when = it.at.to_zoned_datetime(self.now.time_zone().clone()).strftime("%Y-%m-%d %H:%M").to_string();
            json!({ "when": when, "text": self.excerpt(it, LONGEST_SHOWN), "note": self.who(it) })
        };
        let title = if self.language == English { "From our conversations" } else { "Trong lịch sử trò chuyện" };
        View::parse("timeline", &json!({ "title": title, "events": found.iter().map(event).collect::<Vec<_>>() }))
    }

    fn excerpt(&self, found: &Found, bytes: usize) -> String {
        words::excerpt_about(&found.text, &self.about, bytes)
    }

    fn who(&self, found: &Found) -> &'static str {
        let (english, vietnamese) = match found.author {
            Author::Person => ("you said", "bạn nói"),
            Author::Model | Author::Host => ("I said", "tôi nói"),
            _ => ("a program said", "một chương trình nói"),
        };
        if self.language == English { english } else { vietnamese }
    }

    fn day(&self, found: &Found) -> String {
        let (day, today) = (found.at.to_zoned_datetime(self.now.time_zone().clone()).date(), self.now.date());
        let format = match ((today - day).get_days(), self.language) {
            (0, English) => "Today",
            (0, Vietnamese) => "Hôm nay",
            (1, English) => "Yesterday",
            (1, Vietnamese) => "Hôm qua",
            (2..7, English) => "On %A",
            (..300, English) => "On %A, %B %-d,",
            (_, English) => "On %B %-d, %Y,",
            (..300, Vietnamese) => "Ngày %-d tháng %-m",
            (_, Vietnamese) => "Ngày %-d tháng %-m năm %Y",
        };
        day.strftime(format).to_string()
    }
}
