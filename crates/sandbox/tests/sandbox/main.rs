//! Real commands in each kind of sandbox, in temporary folders with a made-up home.

/// Makes a test of each `async fn(Kind)` for each Linux kind.
#[cfg(target_os = "linux")]
macro_rules! for_each_kind {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn bubblewrap() {
                super::$test(clark_sandbox::Kind::Bubblewrap).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn landlock() {
                super::$test(clark_sandbox::Kind::Landlock).await;
            }
        }
    )*};
}

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod processes;
mod seatbelt;
#[cfg(target_os = "linux")]
mod world;
