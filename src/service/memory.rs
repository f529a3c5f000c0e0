//! Giving memory back to the system once large work has ended.

use std::time::Duration;

use super::computing::end_idle_threads;

const EVERY: Duration = Duration::from_secs(2);

/// Runs for ever. The allocator gives freed memory back only in the course of later work, and an idle service has none.
pub async fn keep_giving_memory_back() {
    loop {
        tokio::time::sleep(EVERY).await;
        end_idle_threads();
        mimalloc::collect(true);
    }
}
