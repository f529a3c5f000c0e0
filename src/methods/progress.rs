//! How far a fit has come, and whether it is still wanted.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::stop_if_abandoned;

const PARTS: f64 = 1e12;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

/// Shared between a fit and whoever watches it.
#[derive(Debug, Default)]
pub struct Progress {
    parts_done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.parts_done.load(Relaxed) as f64 / PARTS).min(1.0)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// All of the work.
    pub fn whole(&self) -> Subtask<'_> {
        Subtask { progress: self, fraction: 1.0 }
    }
}

/// A part of the work, which can be divided further.
#[derive(Clone, Copy, Debug)]
pub struct Subtask<'a> {
    progress: &'a Progress,
    fraction: f64,
}

impl Subtask<'_> {
    pub fn part(self, fraction: f64) -> Self {
        Self { fraction: self.fraction * fraction, ..self }
    }

    pub fn one_of(self, count: usize) -> Self {
        self.part(1.0 / count as f64)
    }

    pub fn check(self) -> Result<(), Cancelled> {
        stop_if_abandoned();
        if self.progress.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Counts this share as done.
    pub fn finish(self) -> Result<(), Cancelled> {
        self.progress.parts_done.fetch_add((self.fraction * PARTS) as u64, Relaxed);
        self.check()
    }
}
