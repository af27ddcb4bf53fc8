//! Desktop notifications.

use std::sync::mpsc::{SyncSender, sync_channel};

use notify_rust::Notification;

use crate::notices::shortened;

const MOST_WAITING: usize = 16;
const MOST_BYTES: usize = 400;

/// Shows them from a thread of its own, so that a desktop that is absent or stuck holds nothing up.
pub struct Desktop(SyncSender<String>);

impl Desktop {
    pub fn start() -> Self {
        let (texts, waiting) = sync_channel::<String>(MOST_WAITING);
        std::thread::spawn(move || {
            for text in waiting {
                // Many machines have no desktop, and the text has been spoken and printed anyway.
                let _ = Notification::new().appname("Clark").summary("Clark").body(&body(&text)).show();
            }
        });
        Self(texts)
    }

    pub fn show(&self, text: String) {
        let _ = self.0.try_send(text);
    }
}

/// A freedesktop server reads the body as markup, with links and images.
fn body(text: &str) -> String {
    let plain = shortened(text, MOST_BYTES).replace(|letter: char| letter.is_control() && letter != '\n', " ");
    if cfg!(target_os = "macos") {
        plain
    } else {
        plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }
}
