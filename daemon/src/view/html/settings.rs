//! The General tab of the settings.

use clark_audio::DeviceList;
use maud::{Markup, html};

use super::form::{Form, is_fixed, pairs, row};
use super::sentence;
use crate::settings::{Settings, languages};
use crate::status::{Condition, Status};

/// Offered before they are downloaded. Any other Piper voice can be named with `clark config`.
const VOICES: [&str; 4] = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high", "vi_VN-vais1000-medium"];

pub fn settings(settings: &Settings, status: &Status, devices: &DeviceList, mut voices: Vec<String>) -> Markup {
    let form = Form { settings };
    let named = |default: &str, names: &[String]| -> Vec<(String, String)> {
        [(String::new(), default.to_owned())]
            .into_iter()
            .chain(names.iter().map(|name| (name.clone(), name.clone())))
            .collect()
    };
    voices.extend(VOICES.map(String::from));
    voices.sort();
    voices.dedup();
    let languages: Vec<_> = [("auto", "Detect each time")].into_iter().chain(languages()).collect();
    html! {
        div #settings-body {
            section {
                h3 { "Listening" }
                (row("microphone", "Microphone", form.choice("microphone", named("The system's default", &devices.microphones)), html! {
                    meter #level max="100" aria-label="Microphone level" data-keep {}
                    (problem(&status.microphone))
                }))
                (row("wake", "Wake phrase", form.text("wake", ""), html! { small { "“off” keeps the microphone open to everything." } }))
                (row("language", "Language", form.choice("language", pairs(&languages)), problem(&status.hearing)))
            }
            section {
                h3 { "Speaking" }
                (row("speaker", "Speaker", form.choice("speaker", named("The system's default", &devices.speakers)), problem(&status.speaker)))
                (row("voice", "Voice", html! {
                    div.beside {
                        (form.choice("voice", named("Automatic", &voices)))
                        button #preview .button { "Preview" }
                    }
                }, problem(&status.voice)))
                (row("speed", "Speed", html! {
                    div.beside {
                        input #setting-speed type="range" min="0.5" max="2" step="0.05" value=(settings.speed()) data-setting="speed"
                            disabled[is_fixed("speed")];
                        output for="setting-speed" { (settings.speed()) "×" }
                    }
                }, html! {}))
            }
            section {
                h3 { "Notices" }
                (row("notifications", "On the desktop", form.choice("notifications", pairs(&[("on", "Show them"), ("off", "Don't show them")])), html! {}))
                (row("quiet_hours", "Quiet hours", form.text("quiet_hours", "off"), html! {
                    small { "Such as 22:00-07:00. Only alarms and timers speak then." }
                }))
            }
            section {
                h3 { "Screen" }
                (row("theme", "Theme", form.choice("theme", pairs(&[("system", "As the system"), ("dark", "Dark"), ("light", "Light")])), html! {}))
                (row("map_tiles", "Map tiles", form.text("map_tiles", "None: maps load nothing"), html! {
                    small { "An address with {z}, {x} and {y}. It will see which places are shown." }
                }))
            }
            section {
                h3 { "Language model" }
                (row("model", "Model", form.text("model", "The default"), html! {
                    @if let Condition::Ready(name) = &status.model { small { "Using " (name) "." } } @else { (problem(&status.model)) }
                }))
                (row("model_url", "Server", form.text("model_url", "None: the model runs here"), html! {
                    small { "An OpenAI-compatible address. Your requests go to it." }
                }))
                (row("model_key", "Server's key", html! {
                    @let is_set = settings.given("model_key").is_some();
                    div.beside {
                        input #setting-model_key .field type="password" autocomplete="off" data-setting="model_key"
                            placeholder=(if is_set { "Saved" } else { "None" }) disabled[is_fixed("model_key")];
                        @if is_set && !is_fixed("model_key") { button.button data-unset="model_key" { "Remove" } }
                    }
                }, html! {}))
            }
        }
    }
}

fn problem(condition: &Condition) -> Markup {
    html! {
        @match condition {
            Condition::Unavailable(why) => small.lack { (sentence(why)) },
            Condition::Downloading(detail) => small { (sentence(detail)) },
            Condition::Starting | Condition::Ready(_) => {},
        }
    }
}
