//! Line icons on a 24-unit grid.

use maud::{Markup, html};

pub const MICROPHONE: &str =
    "M12 3a3 3 0 0 1 3 3v5a3 3 0 0 1-6 0V6a3 3 0 0 1 3-3zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21";
pub const MUTED: &str =
    "M12 3a3 3 0 0 1 3 3v5a3 3 0 0 1-6 0V6a3 3 0 0 1 3-3zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21M4 3l16 18";
pub const FAILED: &str = "M12 6v7M12 17.5v.1";
pub const GLANCE: &str =
    "M2.5 12S6 5.5 12 5.5s9.5 6.5 9.5 6.5-3.5 6.5-9.5 6.5S2.5 12 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z";
pub const SETTINGS: &str = "M4 7.5h9M18 7.5h2M4 16.5h2M11 16.5h9M15.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z";
pub const INBOX: &str = "M3.5 13l2.7-7.5h11.6l2.7 7.5v5.5h-17zM3.5 13h5l1 2.5h5l1-2.5h5";
pub const SOUND: &str = "M4 10.5v3M8 7v10M12 4v16M16 8v8M20 10.5v3";
pub const SEND: &str = "M12 19V5M6 11l6-6 6 6";
pub const STOP: &str = "M8 8h8v8H8z";
pub const CLOSE: &str = "M6 6l12 12M18 6L6 18";
pub const PIN: &str = "M8.5 4h7M10 4v5.5L7 14h10l-3-4.5V4M12 14v6.5";
pub const SAVE: &str = "M12 4v10M8 10.5l4 4 4-4M5 19h14";
pub const DONE: &str = "M5 12.5l4.5 4.5L19 7.5";

pub fn icon(path: &str) -> Markup {
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} } }
}
