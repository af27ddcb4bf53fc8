mod devices;
mod recordings;
mod server;
mod signal;
