//! The one gate for effects.
