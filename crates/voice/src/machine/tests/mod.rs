mod conversations;
mod properties;
mod world;
