//! What an input becomes.
