//! The catalog of views: the schema, text form, spoken summary, HTML and actions of each.
//!
//! Pure. A [`View`] never changes; what the person does to it is kept beside it in a [`State`].

mod action;
mod canvas;
mod catalog;
mod composition;
mod describe;
mod figures;
mod loose;
mod names;
mod phrases;
mod reading;
mod samples;
mod shape;
mod spreadsheet;
mod state;
mod view;
mod views;
mod widget;
mod wording;

pub use action::{Action, ActionError, Call, Outcome};
pub use canvas::{Drawing, Mode};
pub use catalog::{NAMES, guide};
pub use names::Names;
pub use reading::ViewError;
pub use samples::samples;
pub use state::State;
pub use view::View;
pub use views::timer::{Alarm, Button, Timer};
pub use views::weather::{Forecast, Period, Sky};
pub use wording::{capitalised, one_line};

/// The styles of every view. They rely on the page's design tokens, and reach nothing outside `.view`.
pub const CSS: &str = concat!(
    include_str!("styles/base.css"),
    include_str!("styles/figures.css"),
    include_str!("styles/lists.css"),
    include_str!("styles/drawings.css"),
    include_str!("styles/documents.css"),
    include_str!("styles/weather.css"),
);
