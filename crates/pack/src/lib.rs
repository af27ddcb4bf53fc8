//! The Pack trait and the Host handle that a pack gets.
