//! From a written reply to its words and its sound.

mod chunks;
mod reading;
mod sound;

use clark_speech::{Chunk, Script};

fn chunks_of<'a>(language: &str, deltas: impl IntoIterator<Item = &'a str>) -> Vec<Chunk> {
    let mut script = Script::new(language);
    let mut chunks: Vec<Chunk> = deltas.into_iter().flat_map(|delta| script.push(delta)).collect();
    chunks.extend(script.finish());
    chunks
}

fn by_character(reply: &str) -> impl Iterator<Item = &str> {
    reply.split_inclusive(|_| true)
}

fn texts(chunks: &[Chunk]) -> Vec<&str> {
    chunks.iter().map(|chunk| chunk.spoken.as_str()).collect()
}
