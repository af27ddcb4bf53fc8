//! The sandbox's helper by itself, for tests that have no daemon to play that part.

fn main() {
    clark_sandbox::helper_main();
}
