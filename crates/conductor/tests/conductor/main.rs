//! The conductor on a real store, with a scripted model and a pack whose tool can be held up.

mod cards;
mod drafts;
mod gate;
mod interruptions;
mod kept;
mod rig;
mod waiting;
mod widgets;
