//! Deciding an effect.
