//! The conductor on a real store, with a scripted model and a pack whose tool can be held up.

mod cards;
mod context;
mod drafts;
mod gate;
mod history;
mod interruptions;
mod kept;
mod memory;
mod rig;
mod waiting;
mod widgets;
