//! Every setting: its name, its default, and what it may be.

use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, bail, ensure};
use clark_models::{DEFAULT_WHISPER, Library};
use url::{Host, Url};

use super::{languages, limits, profiles};

const LONGEST_VALUE: usize = 4096;

const RULE: &str = "allow, ask or deny this kind of effect, whatever the mode";

type Check = fn(&str) -> Result<()>;

pub struct Key {
    pub name: &'static str,
    /// Empty if Clark works one out.
    pub default: &'static str,
    pub about: &'static str,
    /// For every value that is read.
    check: Check,
    /// Also for a value that is about to be saved. A file that is there today may be gone for a while tomorrow,
    /// which must not stop Clark from starting.
    vet: Check,
}

const fn key(name: &'static str, default: &'static str, about: &'static str, check: Check, vet: Check) -> Key {
    Key { name, default, about, check, vet }
}

pub const KEYS: [Key; 30] = [
    key("wake", "hey clark", "The wake phrase, or off for an open microphone", wake, any),
    key("language", "en", "A code such as vi, or auto", languages::check, any),
    key("microphone", "", "Part of a device's name", any, any),
    key("speaker", "", "Part of a device's name", any, any),
    key("voice", "", "A Piper voice, or the path of one", any, voice),
    key("speed", "1", "How fast Clark speaks, from 0.5 to 2", speed, any),
    key("whisper", DEFAULT_WHISPER, "The model that hears", any, whisper),
    key("model", "", "A GGUF file or repository, none, or a model's name at model_url", any, model),
    key("model_url", "", "An OpenAI-compatible chat server", any, server),
    key("model_key", "", "That server's key", any, any),
    key("model_context", "", "The tokens that the model can take", profiles::context, any),
    key("model_sees", "secret", "The most private class that it is sent", |it| profiles::class(it).map(drop), any),
    key("profile", profiles::DEFAULT, "Which model is in use: these settings, or a [profiles.NAME] table", any, any),
    key("notifications", "on", "Whether notices and rings show on the desktop: on or off", on_or_off, any),
    key("quiet_hours", "off", "When only alarms and timers speak, such as 22:00-07:00", quiet_hours, any),
    key("theme", "system", "system, dark or light", theme, any),
    key(
        "map_tiles",
        "",
        "Where maps get their tiles: an address with {z}, {x} and {y}",
        |it| tile_origin(it).map(drop),
        any,
    ),
    key("weather_url", "", "An Open-Meteo server of your own", weather_server, any),
    key("mode", "autonomous", "autonomous, guarded, ask or deny", limits::mode, any),
    key("rule_read", "", RULE, limits::rule, any),
    key("rule_local_write", "", RULE, limits::rule, any),
    key("rule_external_write", "", RULE, limits::rule, any),
    key("rule_destructive", "", RULE, limits::rule, any),
    key("rule_financial", "", RULE, limits::rule, any),
    key("rule_communication", "", RULE, limits::rule, any),
    key("rule_media_capture", "", RULE, limits::rule, any),
    key("guardrails", "", "Rules in plain words", any, any),
    key("workspaces", "", "More folders to work in", |it| limits::expanded(it).map(drop), limits::workspace),
    key("tasks", "3", "How many tasks run at once: 1, 3 or 5", limits::tasks, any),
    key("listen", "127.0.0.1:8765", "The loopback address; a change needs a restart", |it| address(it).map(drop), any),
];

impl Key {
    pub fn named(name: &str) -> Result<&'static Self> {
        KEYS.iter().find(|key| key.name == name).with_context(|| {
            let near = KEYS.iter().find(|key| strsim::damerau_levenshtein(key.name, &name.to_lowercase()) <= 2);
            match near {
                Some(key) => format!("there is no setting called {name:?}; did you mean {}?", key.name),
                None => {
                    format!("there is no setting called {name:?}; there are {}", KEYS.map(|key| key.name).join(", "))
                }
            }
        })
    }

    pub fn variable(&self) -> String {
        format!("CLARK_{}", self.name.to_uppercase())
    }

    pub fn in_environment(&self) -> Option<String> {
        std::env::var(self.variable()).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// It is never shown once it has been given.
    pub fn is_secret(&self) -> bool {
        self.name == "model_key"
    }

    /// Its value is held as one item a line, and each is checked by itself.
    pub fn is_list(&self) -> bool {
        ["guardrails", "workspaces"].contains(&self.name)
    }

    pub(super) fn is_number(&self) -> bool {
        ["speed", "tasks", "model_context"].contains(&self.name)
    }

    /// `called` is how the person knows the key where the value came from.
    pub(super) fn check(&self, called: &str, value: &str) -> Result<()> {
        ensure!(value.len() <= LONGEST_VALUE, "{called} is over the limit of {LONGEST_VALUE} bytes");
        ensure!(!value.contains(char::is_control), "{called} must be one line of text");
        (self.check)(value).with_context(|| format!("{called} cannot be {value:?}"))
    }

    pub(super) fn vet(&self, value: &str) -> Result<()> {
        self.check(self.name, value)?;
        (self.vet)(value).with_context(|| format!("{} cannot be {value:?}", self.name))
    }
}

fn any(_: &str) -> Result<()> {
    Ok(())
}

fn wake(phrase: &str) -> Result<()> {
    // Nobody means these as a phrase, and an open microphone is too much to guess.
    let means_off = ["none", "false", "0"].contains(&&*phrase.to_lowercase());
    ensure!(!means_off, "for an open microphone, set it to \"off\"");
    Ok(clark_speech::check_wake_phrase(phrase)?)
}

fn speed(number: &str) -> Result<()> {
    ensure!(
        number.parse().is_ok_and(|speed: f32| (0.5..=2.0).contains(&speed)),
        "give a number from 0.5 to 2, such as 1.2"
    );
    Ok(())
}

fn theme(name: &str) -> Result<()> {
    ensure!(["system", "dark", "light"].contains(&&*name.to_lowercase()), "choose system, dark or light");
    Ok(())
}

fn on_or_off(state: &str) -> Result<()> {
    ensure!(["on", "off"].contains(&&*state.to_lowercase()), "choose on or off");
    Ok(())
}

fn quiet_hours(span: &str) -> Result<()> {
    if !span.eq_ignore_ascii_case("off") {
        span.parse::<clark_inbox::QuietHours>().map_err(anyhow::Error::msg)?;
    }
    Ok(())
}

fn voice(name: &str) -> Result<()> {
    Ok(Library::from_env()?.check_voice(name)?)
}

fn whisper(name: &str) -> Result<()> {
    Ok(Library::from_env()?.check_whisper(name)?)
}

fn model(name: &str) -> Result<()> {
    let is_path = name.starts_with(['/', '~', '.']);
    ensure!(!is_path || Library::from_env()?.find_gguf(name).is_some(), "there is no such file");
    Ok(())
}

fn server(url: &str) -> Result<()> {
    Ok(clark_agent::ServerModel::new(url, None, None).map(drop)?)
}

fn weather_server(address: &str) -> Result<()> {
    let is_plain =
        |url: Url| ["http", "https"].contains(&url.scheme()) && url.query().is_none() && url.fragment().is_none();
    ensure!(Url::parse(address).is_ok_and(is_plain), "give an address such as https://weather.example.org");
    Ok(())
}

pub(super) fn address(text: &str) -> Result<SocketAddr> {
    let address = text.to_socket_addrs().ok().and_then(Iterator::min);
    let address = address.context("give an address such as 127.0.0.1:8765")?;
    ensure!(address.ip().is_loopback(), "Clark listens only on loopback, such as 127.0.0.1");
    Ok(address)
}

/// It goes into the page's Content-Security-Policy, so it must be a plain name.
pub(super) fn tile_origin(template: &str) -> Result<String> {
    let is_plain = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-".contains(letter));
    let url = Url::parse(template).ok().filter(|url| {
        ["http", "https"].contains(&url.scheme())
            && ["{z}", "{x}", "{y}"].iter().all(|place| template.contains(place))
            && url.host().is_some_and(|host| !matches!(host, Host::Domain(name) if !is_plain(name)))
    });
    let Some(url) = url else { bail!("give an address such as https://tiles.example.org/{{z}}/{{x}}/{{y}}.png") };
    Ok(url.origin().ascii_serialization())
}
