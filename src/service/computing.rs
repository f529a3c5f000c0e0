//! The threads that a request computes on.
//!
//! Each request has a pool to itself, so that the system shares the cores out among requests. In one pool, a small
//! question would wait until every large one before it was done.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::available_parallelism;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Semaphore, oneshot};

use crate::error::{Error, Result};
use crate::methods::Abandonment;

/// Further requests wait their turn.
const MAX_POOLS: usize = 64;
const MAX_THREADS_PER_POOL: usize = 16;

static POOL_PERMITS: Semaphore = Semaphore::const_new(MAX_POOLS);
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
static CORES: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, NonZeroUsize::get));

/// Dropping it stops the work that it has.
struct Pool {
    threads: ThreadPool,
    abandonment: Abandonment,
}

impl Pool {
    fn new() -> Result<Self> {
        let abandonment = Abandonment::default();
        let watched = abandonment.clone();
        let builder = ThreadPoolBuilder::new().num_threads(MAX_THREADS_PER_POOL.min(*CORES));
        let threads = builder.start_handler(move |_| watched.watch()).build();
        Ok(Self { threads: threads.map_err(|cause| Error::internal(&cause))?, abandonment })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.abandonment.abandon();
    }
}

fn idle() -> MutexGuard<'static, Vec<Pool>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs work that would hold up the async threads. The work stops if this future is dropped, as when a client leaves.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let permit = POOL_PERMITS.acquire().await.map_err(|cause| Error::internal(&cause))?;
    let reused = idle().pop();
    let pool = reused.map_or_else(Pool::new, Ok)?;
    let (span, (sender, receiver)) = (tracing::Span::current(), oneshot::channel());
    pool.threads.spawn(move || {
        let _permit = permit;
        if let Ok(result) = catch_unwind(AssertUnwindSafe(|| span.in_scope(work))) {
            sender.send(result).ok();
        }
    });
    let result = receiver.await.map_err(|_| Error::internal(&"a computation panicked"))?;
    idle().push(pool);
    result
}

/// Ends the threads that have no work, and so frees the memory that they hold on to.
pub(super) fn end_idle_threads() {
    idle().clear();
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use rayon::prelude::*;

    use super::*;
    use crate::methods::stop_if_abandoned;

    /// It takes up every thread of its pool, until it is abandoned. Its channel closes when the last of them has stopped.
    async fn endless() -> (tokio::task::JoinHandle<Result<()>>, mpsc::Receiver<()>) {
        let ((started, has_started), (running, is_running)) = (oneshot::channel(), mpsc::channel());
        let task = tokio::spawn(blocking(move || {
            let _running = running;
            started.send(()).unwrap();
            (0..1_000).into_par_iter().for_each(|_| std::iter::repeat_with(stop_if_abandoned).for_each(drop));
            Ok(())
        }));
        has_started.await.unwrap();
        (task, is_running)
    }

    #[tokio::test]
    async fn small_work_passes_large_work_which_stops_when_nobody_waits() {
        let large = [endless().await, endless().await];
        assert_eq!(blocking(|| Ok((1..=100).into_par_iter().sum::<u32>())).await, Ok(5_050));
        for (task, is_running) in large {
            task.abort();
            assert!(task.await.is_err() && is_running.recv().is_err());
        }
    }
}
