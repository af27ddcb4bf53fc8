//! What the command line and the gateway both ask of history.

use clark_pack::Surroundings;
use clark_store::{Chat, Search};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

/// Turns read at a time.
pub const PAGE: u32 = 200;
const FOUND: u32 = 20;
const MOST_FOUND: u32 = 1000;

#[derive(Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Sought {
    pub words: Option<String>,
    /// Such as `yesterday`, `last week`, `in March` or `2027-01-31`.
    pub when: Option<String>,
    /// 20 unless given, 1,000 at most.
    pub most: Option<u32>,
}

impl Sought {
    /// The error is a sentence.
    pub fn search(&self, surroundings: &Surroundings) -> Result<Search, String> {
        let most = Some(self.most.unwrap_or(FOUND)).filter(|most| *most <= MOST_FOUND);
        let (words, now) = (self.words.as_deref().unwrap_or_default(), surroundings.clock.now());
        Ok(Search {
            most: most.ok_or_else(|| format!("Ask for {MOST_FOUND} messages at most."))?,
            ..clark_conductor::search_for(words, self.when.as_deref(), &now)?
        })
    }
}

/// None for all of them.
pub fn chosen(name: String) -> Option<Chat> {
    (name != "all").then(|| name.into())
}
