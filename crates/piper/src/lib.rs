//! Piper voices on rten, streamed.
