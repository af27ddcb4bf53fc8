//! Joins the inbox to the settings, the conversation and the desktop.

use async_trait::async_trait;
use clark_conductor::card_expiry;
use clark_inbox::{Desk, Desktop, QuietHours, Waiting, WaitingKind};
use clark_language::Language;
use clark_pack::{StoreError, Surroundings};
use clark_protocol::{Author, CardKind, ConversationId, Event};
use clark_settings::Pane;
use clark_store::TurnState;

use crate::assistant::Assistant;
use crate::screens::Controls;
use crate::settings::Config;

pub struct Wiring(pub Surroundings, pub Controls);

#[async_trait]
impl Desk for Wiring {
    async fn waiting(&self) -> Result<Vec<Waiting>, StoreError> {
        let Surroundings { store, clock, .. } = &self.0;
        let card = store.latest_card(ConversationId::main()).await?;
        let card = card.filter(|stored| stored.answer.is_none() && clock.now().timestamp() < card_expiry(stored));
        let card = card.map(|stored| {
            let is_approval = stored.card.kind == CardKind::Approval;
            let kind = if is_approval { WaitingKind::Approval } else { WaitingKind::Question };
            Waiting { kind, text: stored.card.question, at: stored.at }
        });
        let kept = store.unanswered_turns().await?.into_iter().rev();
        let kept = kept.filter(|turn| turn.state == TurnState::Kept && turn.input.author == Author::Person);
        let kept = kept.map(|turn| Waiting { kind: WaitingKind::Request, text: turn.input.text, at: turn.at });
        Ok(card.into_iter().chain(kept).collect())
    }

    fn quiet_hours(&self) -> Option<QuietHours> {
        self.1.config.get().get("quiet_hours").parse().ok()
    }

    fn set_quiet_hours(&self, hours: Option<QuietHours>) -> Result<(), String> {
        let value = hours.map(|hours| hours.to_string()).unwrap_or_default();
        self.1.config.apply("quiet_hours", &value).map_err(|error| format!("{error:#}"))
    }

    fn language(&self) -> Language {
        if self.1.config.get().spoken_language() == "vi" { Language::Vietnamese } else { Language::English }
    }

    fn show(&self) {
        // With no view open, it is only read out.
        let _ = self.1.screens.as_ref().map(|screens| screens.panes.send(Pane::Inbox));
    }
}

/// Shows each notice and each new ring on the desktop.
pub fn pop_up(assistant: &Assistant, config: Config) {
    let (inbox, mut news) = (assistant.inbox.clone(), assistant.conductor.connect().with_news());
    tokio::spawn(async move {
        let (desktop, mut ringing) = (Desktop::start(), Vec::new());
        loop {
            let fresh = match news.next().await {
                Event::Notice(notice) if !inbox.is_quiet().await.unwrap_or(false) => vec![notice],
                Event::Ringing(now) => {
                    let before = std::mem::replace(&mut ringing, now);
                    ringing.iter().filter(|ring| !before.contains(ring)).cloned().collect()
                }
                _ => continue,
            };
            if config.get().get("notifications").eq_ignore_ascii_case("on") {
                fresh.into_iter().for_each(|notice| desktop.show(notice.text));
            }
        }
    });
}
