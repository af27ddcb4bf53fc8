//! The controls that settings are changed with. Each is one key of `config.toml`.

use maud::{Markup, html};

use crate::settings::{Key, Settings};

pub struct Form<'a> {
    pub settings: &'a Settings,
}

/// Values and their labels.
pub fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

pub fn is_fixed(key: &str) -> bool {
    Key::named(key).is_ok_and(|key| key.in_environment().is_some())
}

pub fn row(key: &str, label: &str, control: Markup, below: Markup) -> Markup {
    html! {
        div.setting {
            label for=(format!("setting-{key}")) { (label) }
            div {
                (control)
                small.wrong id=(format!("wrong-{key}")) role="alert" data-keep {}
                (below)
                @if is_fixed(key) { small { "Set by CLARK_" (key.to_uppercase()) " in Clark's environment." } }
            }
        }
    }
}

impl Form<'_> {
    pub fn text(&self, key: &str, unset: &str) -> Markup {
        html! {
            input.field id=(format!("setting-{key}")) data-setting=(key) value=(self.settings.get(key)) placeholder=(unset)
                autocomplete="off" spellcheck="false" disabled[is_fixed(key)];
        }
    }

    pub fn lines(&self, key: &str, unset: &str) -> Markup {
        html! {
            textarea.field id=(format!("setting-{key}")) data-setting=(key) placeholder=(unset) rows="2" spellcheck="false" disabled[is_fixed(key)] {
                (self.settings.get(key))
            }
        }
    }

    /// A value that was set some other way is offered too.
    pub fn choice(&self, key: &str, mut options: Vec<(String, String)>) -> Markup {
        let now = match key {
            "theme" | "mode" | "notifications" => &self.settings.get(key).to_lowercase(),
            "language" => &self.settings.heard_language().unwrap_or_else(|| "auto".into()),
            _ => self.settings.get(key),
        };
        if options.iter().all(|(value, _)| value != now) {
            options.push((now.into(), now.into()));
        }
        html! {
            select.field id=(format!("setting-{key}")) data-setting=(key) disabled[is_fixed(key)] {
                @for (value, label) in options { option value=(value) selected[value == now] { (label) } }
            }
        }
    }
}
