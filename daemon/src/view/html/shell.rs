//! The page before anything is on it. It is served to anyone, so it holds nothing of the person's.

use maud::{DOCTYPE, Markup, html};

use super::icons::{self, icon};
use crate::view::assets::MODULES;

pub fn shell(theme: &str, tiles: &str) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" data-theme=(theme) data-tiles=(tiles) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                title { "Clark" }
                link rel="icon" href="/icon.svg";
                link rel="manifest" href="/manifest.webmanifest";
                link rel="stylesheet" href="/style.css";
                @for (path, _) in MODULES { link rel="modulepreload" href=(path); }
                script type="module" src="/main.js" {}
            }
            body {
                (top())
                section #shelf .column aria-label="Timers and pinned widgets" {}
                main #scroll {
                    div.column {
                        (earlier(false))
                        div #welcome hidden {}
                        div #turns role="log" aria-label="Conversation" {}
                    }
                }
                footer.dock.column {
                    div #notices role="status" {}
                    div #health {}
                    div #card aria-live="polite" {}
                    (composer())
                }
                dialog #inbox aria-labelledby="inbox-title" {
                    header {
                        h2 #inbox-title { "Inbox" }
                        button #close-inbox .round aria-label="Close the inbox" { (icon(icons::CLOSE)) }
                    }
                    div #wrong-inbox role="alert" {}
                    div #inbox-body {}
                }
                dialog #settings aria-labelledby="settings-title" {
                    header {
                        h2 #settings-title { "Settings" }
                        div.tabs role="radiogroup" aria-label="Tab" {
                            label { input #general-tab .unseen type="radio" name="tab" checked; "General" }
                            label { input #control-tab .unseen type="radio" name="tab"; "Control" }
                            label { input #memory-tab .unseen type="radio" name="tab"; "Memory" }
                        }
                        button #close-settings .round aria-label="Close" { (icon(icons::CLOSE)) }
                    }
                    div #settings-body {}
                    div #control-body {}
                    div #memory-body {}
                }
            }
        }
    }
}

fn top() -> Markup {
    html! {
        header.top.column {
            button #orb data-state="starting" aria-label="Talk to Clark" title="Talk without the wake phrase" {
                span.ring {}
                span.ring.outer {}
                span.core {}
                span.bars { @for _ in 0..5 { i {} } }
                span.sign.muted { (icon(icons::MUTED)) }
                span.sign.failed { (icon(icons::FAILED)) }
            }
            div.saying {
                h1 #headline aria-live="polite" { "Connecting" }
                p #detail {}
            }
            nav {
                button #mute .round aria-label="Mute" title="Mute" aria-pressed="false" {
                    (icon(icons::MICROPHONE)) (icon(icons::MUTED))
                }
                (super::inbox_button(0))
                button #glance .round aria-label="Glance mode" title="Glance mode" aria-pressed="false" { (icon(icons::GLANCE)) }
                button #open-settings .round aria-label="Settings" title="Settings" { (icon(icons::SETTINGS)) }
            }
        }
    }
}

fn composer() -> Markup {
    let microphone = "Use this browser's microphone and speaker";
    html! {
        form #composer {
            ul #suggestions role="listbox" aria-label="Suggestions" hidden {}
            p #refusal role="alert" hidden {}
            div.line {
                textarea #message rows="1" placeholder="Ask Clark, or type / or @" aria-label="Message" enterkeyhint="send"
                    aria-controls="suggestions" aria-autocomplete="list" {}
                button #microphone .round type="button" aria-label=(microphone) title=(microphone) aria-pressed="false" {
                    (icon(icons::SOUND))
                }
                button #send .round.primary aria-label="Send" disabled { (icon(icons::SEND)) }
                button #stop .round.primary type="button" aria-label="Stop" title="Stop" hidden { (icon(icons::STOP)) }
            }
        }
    }
}

pub fn earlier(is_more: bool) -> Markup {
    html! { button #earlier hidden[!is_more] { "Show earlier" } }
}
