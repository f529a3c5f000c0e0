//! The threads that jobs compute on.

use thread_priority::{ThreadPriority, set_current_thread_priority};
use tokio::sync::Mutex;

use crate::error::{Error, Result};

/// Of 99, which on Linux is a niceness of 10. Any lower, and a busy machine all but stops a job.
const JOB_PRIORITY: u8 = 22;

/// Jobs run at low priority, so that estimates keep flowing. Each queue has its own threads, so that
/// a long evaluation does not starve training.
pub struct WorkerPools {
    pub training: rayon::ThreadPool,
    pub evaluation: rayon::ThreadPool,
    /// Last attempts take turns, so that a job is not failed for having run beside one that kills the worker.
    pub last_attempt: Mutex<()>,
}

impl WorkerPools {
    pub fn new() -> Result<Self> {
        let lower_priority = |_| {
            if let Err(cause) = set_current_thread_priority(
                JOB_PRIORITY.try_into().map_or(ThreadPriority::Min, ThreadPriority::Crossplatform),
            ) {
                tracing::debug!(?cause, "jobs run at normal priority");
            }
        };
        let pool = || {
            rayon::ThreadPoolBuilder::new()
                .start_handler(lower_priority)
                .build()
                .map_err(|cause| Error::internal(&cause))
        };
        Ok(Self { training: pool()?, evaluation: pool()?, last_attempt: Mutex::default() })
    }
}
