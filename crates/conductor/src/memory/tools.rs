//! The tools that add to memory, read it and take from it.

use std::sync::{LazyLock, Weak};

use async_trait::async_trait;
use clark_language::Language::{self, English, Vietnamese};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{Author, Category, DataClass, Effect};
use clark_widgets::View;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{matching, wording};
use crate::{Shared, words};

const MOST_MEMORIES: usize = 1000;
const LONGEST: usize = 300;
/// More than this at once, and the person is asked first.
const FORGOTTEN_UNASKED: usize = 5;

/// A password or a card number, which has no shape that the vault could know.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let named = r"\b(pass ?(word|code|phrase)|pin( code| number)?|cvv|mật khẩu|mã pin)\b";
    let whose = r"( (for|to|of|on|at|của|cho)\b[^.]{0,40}?| wi-?fi)?";
    Regex::new(&format!(
        r"(?i){named}{whose}\s*(\bis\b|\blà\b|[:=])|\bis (my|the|our) [\w ]{{0,20}}{named}\W*$|\d([ -]?\d){{14,18}}"
    ))
    .expect("the pattern is a constant")
});

fn touches(category: Category) -> Result<Vec<Effect>, ToolError> {
    Ok(vec![Effect::new(category, "my memory")])
}

/// Whether someone other than the person may be behind the call.
fn is_doubtful(permit: &Permit, about: &str) -> bool {
    let is_own_words = words::stems(about).is_subset(&words::stems(&permit.persons_words().join(" ")));
    let mentions_memory = permit
        .persons_words()
        .iter()
        .flat_map(|it| words::all(it))
        .any(|word| ["remember", "forget", "mind", "memory", "nhớ", "quên"].contains(&&*word));
    permit.asked().author != Author::Person || (permit.has_outside_text() && !(is_own_words && mentions_memory))
}

pub struct Remember(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Fact {
    fact: String,
}

#[async_trait]
impl TypedTool for Remember {
    const NAME: &'static str = "remember";
    const DESCRIPTION: &'static str = "Keep a lasting fact about the person, as one sentence in their own words.";
    const CUES: &'static str =
        "remember memorize memorise memory in_mind t_forget from_now in_future for_later call_me by_the nhớ đừng_quên";
    const CLASS: DataClass = DataClass::Confidential;
    type Arguments = Fact;

    fn plan(&self, _: &Fact, _: &Site) -> Result<Vec<Effect>, ToolError> {
        touches(Category::LocalWrite)
    }

    async fn run(&self, Fact { fact }: Fact, permit: Permit) -> Result<String, ToolError> {
        let (shared, asked) = (Shared::turn_of(&self.0, &permit)?.0, permit.asked());
        let (store, language) = (&shared.surroundings.store, Language::of(&asked.text));
        if asked.author == Author::Automation {
            return Err(ToolError::Refused("a task cannot add to my memory".into()));
        }
        if fact.chars().nth(LONGEST).is_some() || !fact.contains(char::is_alphanumeric) {
            return Err(ToolError::Failed(wording::too_long(LONGEST, language)));
        }
        let fact = as_sentence(&permit.redact(&fact));
        if SECRET.is_match(&fact) {
            store.withhold(asked.turn.clone()).await?;
            return Err(ToolError::Failed(wording::no_secrets(language).into()));
        }
        if store.memories().await?.len() >= MOST_MEMORIES {
            return Err(ToolError::Failed(wording::too_many(MOST_MEMORIES, language)));
        }
        if is_doubtful(&permit, &fact) {
            permit.confirm(
                format!("remember “{}”", fact.trim_end_matches('.')),
                "those are not the person's own words",
            )?;
        }
        store.remember(fact.clone(), shared.now(), asked.turn.clone(), asked.replaces.clone()).await?;
        Ok(wording::remembered(&fact, language))
    }
}

/// One line, with nothing in it that cannot be seen.
fn as_sentence(text: &str) -> String {
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\s\pC]+").expect("the pattern is a constant"));
    let line = UNSEEN.replace_all(text, " ");
    let line = line.trim().trim_start_matches([',', ':', ' ']);
    let (first, rest) = line.split_at(line.ceil_char_boundary(1));
    // "iPhone" keeps its spelling.
    let is_plain = !rest.starts_with(char::is_uppercase);
    let stop = if line.ends_with(['.', '!', '?']) { "" } else { "." };
    format!("{}{rest}{stop}", if is_plain { first.to_uppercase() } else { first.into() })
}

pub struct ListMemories(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
pub struct Topic {
    about: Option<String>,
}

#[async_trait]
impl TypedTool for ListMemories {
    const NAME: &'static str = "list_memories";
    const DESCRIPTION: &'static str = "What you were asked to remember, or only what has the words in `about`.";
    const CUES: &'static str = "remember memory about_me on_me know_about nhớ về_tôi";
    const CLASS: DataClass = DataClass::Confidential;
    type Arguments = Topic;

    fn plan(&self, _: &Topic, _: &Site) -> Result<Vec<Effect>, ToolError> {
        touches(Category::Read)
    }

    async fn run(&self, Topic { about }: Topic, permit: Permit) -> Result<String, ToolError> {
        let (shared, language) = (Shared::turn_of(&self.0, &permit)?.0, Language::of(&permit.asked().text));
        let mut memories = shared.surroundings.store.memories().await?;
        if let Some(about) = about.filter(|about| !words::stems(about).is_empty()) {
            memories = matching(memories, &about);
        }
        if memories.len() > 1 {
            let zone = shared.surroundings.clock.now().time_zone().clone();
            let rows: Vec<_> = memories
                .iter()
                .map(|it| json!([it.text, it.at.to_zoned_datetime(zone.clone()).date().to_string()]))
                .collect();
            let (title, columns) = match language {
                English => ("What I remember", ["Memory", "Since"]),
                Vietnamese => ("Những điều tôi nhớ", ["Điều ghi nhớ", "Từ ngày"]),
            };
            let table = View::parse("table", &json!({ "title": title, "columns": columns, "rows": rows }));
            shared.surroundings.host(super::NAME).show(&permit, table.map_err(ToolError::because)?);
        }
        Ok(wording::known(&memories, language))
    }
}

pub struct Forget(pub Weak<Shared>);

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Forgetting {
    about: Option<String>,
    all: Option<bool>,
    // Only a host phrase can give these, since a model's call is checked against the schema.
    #[schemars(skip)]
    ids: Option<Vec<i64>>,
}

#[async_trait]
impl TypedTool for Forget {
    const NAME: &'static str = "forget";
    const DESCRIPTION: &'static str = "Delete the one memory that has the words in `about`, or all.";
    const CUES: &'static str = "forget memory erase no_longer anymore any_more quên không_còn";
    const CLASS: DataClass = DataClass::Confidential;
    type Arguments = Forgetting;

    fn plan(&self, _: &Forgetting, _: &Site) -> Result<Vec<Effect>, ToolError> {
        touches(Category::LocalWrite)
    }

    async fn run(&self, Forgetting { about, all, ids }: Forgetting, permit: Permit) -> Result<String, ToolError> {
        let (shared, language) = (Shared::turn_of(&self.0, &permit)?.0, Language::of(&permit.asked().text));
        let (every, about) = (shared.surroundings.store.memories().await?, about.unwrap_or_default());
        let is_all = all == Some(true) && about.trim().is_empty();
        let chosen = match &ids {
            Some(ids) => every.into_iter().filter(|memory| ids.contains(&memory.id)).collect(),
            None if is_all => every,
            None => matching(every, &about),
        };
        if chosen.is_empty() {
            return Err(ToolError::Failed(wording::known(&[], language)));
        }
        if chosen.len() > 1 && ids.is_none() && all != Some(true) {
            return Err(ToolError::Failed(wording::which(&chosen[..chosen.len().min(FORGOTTEN_UNASKED)], language)));
        }
        let is_many = is_all || chosen.len() > FORGOTTEN_UNASKED;
        let is_persons_phrase = ids.is_some() && permit.asked().author == Author::Person;
        let asks = is_many || (!is_persons_phrase && is_doubtful(&permit, &about));
        if asks {
            let what = if is_many && chosen.len() > 1 {
                format!("{} memories", chosen.len())
            } else {
                wording::quoted(&chosen)
            };
            permit.confirm(format!("forget {what}"), "forgetting cannot be undone")?;
        }
        let said = wording::forgotten(if asks { &[] } else { &chosen }, language);
        super::forget(&shared, chosen, Some(permit.asked().turn.clone())).await?;
        Ok(said)
    }
}
