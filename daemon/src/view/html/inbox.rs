//! The inbox: its button, and what its panel holds.

use clark_inbox::{Contents, Listed, Waiting, WaitingKind};
use maud::{Markup, html};

use super::icons::{self, icon};
use super::moment;

/// Of a kept request, which may be pages long.
const MOST_LETTERS: usize = 400;
const MOST_WAITING: usize = 20;

pub fn inbox_button(count: usize) -> Markup {
    let label = if count == 0 { "Inbox".into() } else { format!("Inbox, {count}") };
    html! {
        button #open-inbox .round aria-label=(label) title="Inbox" {
            (icon(icons::INBOX))
            @if count > 0 { span.badge { @if count > 99 { "99+" } @else { (count) } } }
        }
    }
}

pub fn inbox(Contents { waiting, notices, dismissed, is_quiet }: &Contents) -> Markup {
    html! {
        div #inbox-body {
            @if *is_quiet { p #quiet { "Keeping quiet: only alarms and timers speak." } }
            @if !waiting.is_empty() {
                section #waiting {
                    h3 { "Waiting" }
                    ul { @for waiting in waiting.iter().take(MOST_WAITING) { (waits(waiting)) } }
                    @if waiting.len() > MOST_WAITING { p.none { "And " (waiting.len() - MOST_WAITING) " more." } }
                }
            }
            @if !notices.is_empty() {
                section #inbox-notices {
                    div.heading { h3 { "Notices" } button #dismiss-all .button { "Dismiss all" } }
                    ol {
                        @for (number, Listed { id, text, at }) in (1..).zip(notices) {
                            li.entry id={ "notice-" (id) } {
                                span.number { (number) }
                                span.words { (text) small { (moment(*at)) } }
                                button.round data-dismiss=(id) aria-label={ "Dismiss notice " (number) } title="Dismiss" {
                                    (icon(icons::CLOSE))
                                }
                            }
                        }
                    }
                    p.none { "Say " q { "dismiss notice 1" } " or " q { "clear my inbox" } "." }
                }
            }
            @if waiting.is_empty() && notices.is_empty() { p #inbox-empty { "Nothing is waiting for you." } }
            div #dismissed role="status" {
                @if *dismissed > 0 {
                    span { "Dismissed " (dismissed) @if *dismissed == 1 { " notice" } @else { " notices" } }
                    button #undo-dismissal .button { "Undo" }
                }
            }
        }
    }
}

fn waits(Waiting { kind, text, at }: &Waiting) -> Markup {
    let start: String = text.chars().take(MOST_LETTERS).collect();
    html! {
        li.entry {
            span.words { (start) @if start.len() < text.len() { "…" } small { (kind.label()) " · " (moment(*at)) } }
            @if *kind != WaitingKind::Request { button #to-card .button.primary { "Answer" } }
        }
    }
}
