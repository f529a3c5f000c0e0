//! Giving memory back to the system once large work has ended.

use std::time::Duration;

use super::computing::end_idle_threads;

/// Memory that is taken anew is slow at first, so it is kept this long for the next piece of work.
const EVERY: Duration = Duration::from_secs(5);

/// Runs for ever. The allocator gives freed memory back only in the course of later work, and an idle service has none.
pub async fn keep_giving_memory_back() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, EVERY.as_millis() as _);
    loop {
        tokio::time::sleep(EVERY).await;
        end_idle_threads();
        mimalloc::collect(true);
    }
}
