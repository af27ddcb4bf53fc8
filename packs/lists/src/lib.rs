//! Lists and notes.
