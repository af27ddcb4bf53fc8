use std::sync::Arc;

use clark_pack::{Pack, Phrase};
use clark_settings::{Pane, Preferences, Settings};

struct Untouched;

impl Preferences for Untouched {
    fn speed(&self) -> f32 {
        unreachable!("a phrase only reads the sentence")
    }

    fn set(&self, _: &str, _: &str) -> Result<(), String> {
        unreachable!("a phrase only reads the sentence")
    }

    fn add_workspace(&self, _: &std::path::Path) -> Result<(), String> {
        unreachable!("a phrase only reads the sentence")
    }

    fn show(&self, _: Pane) -> Result<(), String> {
        unreachable!("a phrase only reads the sentence")
    }
}

async fn meaning(sentence: &str) -> Option<String> {
    let Phrase::Call { arguments, .. } = Settings(Arc::new(Untouched)).phrase(sentence, None).await? else { panic!() };
    Some(arguments.as_object()?.values().next()?.as_str()?.to_owned())
}

#[tokio::test]
async fn whole_phrases_are_understood_in_both_languages() {
    let table = [
        (
            "slower",
            "Speak slower. | Could you, um, talk a bit more slowly? | You're talking too fast | nói chậm lại đi",
        ),
        ("faster", "speak faster please | Speed up a little. | Nói nhanh hơn một chút"),
        ("normal", "Speak at your normal speed. | nói bình thường"),
        ("dark", "Dark mode. | Switch to dark mode | turn on the dark theme | bật chế độ tối"),
        ("light", "light mode | Turn off dark mode. | chuyển sang giao diện sáng"),
        ("settings", "Open settings. | Show me the settings | Mở cài đặt"),
        ("glance", "glance mode | Switch to glance mode."),
        ("conversation", "Close the settings. | exit glance mode"),
    ];
    for (meant, sentences) in table {
        for sentence in sentences.split(" | ") {
            assert_eq!(meaning(sentence).await.as_deref(), Some(meant), "{sentence}");
        }
    }
}

#[tokio::test]
async fn a_sentence_that_only_contains_one_is_left_alone() {
    for sentence in
        ["What is dark mode?", "open settings in Firefox", "Why do Finns speak slower?", "turn on the light"]
    {
        assert_eq!(meaning(sentence).await, None, "{sentence}");
    }
}
