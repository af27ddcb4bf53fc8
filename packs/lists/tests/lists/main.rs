#[path = "../../../../crates/pack/tests/support/home.rs"]
mod home;
mod lists;
mod notes;
