//! The Memory tab: what Clark remembers.

use clark_store::{Chat, Memory};
use jiff::tz::TimeZone;
use maud::{Markup, html};

pub fn memory(memories: &[(Option<Chat>, Memory)]) -> Markup {
    html! {
        div #memory-body {
            section {
                h3 { "What Clark remembers" }
                small.wrong #wrong-memory role="alert" data-keep {}
                @for (source, Memory { id, text, at, .. }) in memories {
                    div.entry id={ "memory-" (id) } {
                        span {
                            (text)
                            small {
                                (at.to_zoned_datetime(TimeZone::system()).strftime("%-d %b %Y")) " · "
                                @match source {
                                    Some(Chat::Current) => "This conversation",
                                    Some(name) => { "Conversation " (name) },
                                    None => "A deleted conversation",
                                }
                            }
                        }
                        button.button data-forget=(id) aria-label={ "Forget: " (text) } { "Forget" }
                    }
                }
                p.none { @if memories.is_empty() { "Nothing yet. " } "Say " q { "remember that …" } " to add something." }
            }
        }
    }
}
