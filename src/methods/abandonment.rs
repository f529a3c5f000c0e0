//! Stopping a computation whose result nobody waits for any more.
//!
//! It stops by unwinding, so that the code between the caller and the check need not pass a signal down and an error up.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

thread_local! {
    static WATCHED: OnceCell<Abandonment> = const { OnceCell::new() };
}

/// Shared between the threads that compute and whoever waits for them.
#[derive(Clone, Debug, Default)]
pub struct Abandonment(Arc<AtomicBool>);

impl Abandonment {
    /// Makes the current thread heed it, for the rest of its life.
    pub fn watch(&self) {
        WATCHED.with(|watched| watched.set(self.clone()).ok());
    }

    pub fn abandon(&self) {
        self.0.store(true, Relaxed);
    }
}

/// Call this once for each item of a long loop. It does nothing on a thread that watches no [`Abandonment`].
pub fn stop_if_abandoned() {
    if WATCHED.with(|watched| watched.get().is_some_and(|abandonment| abandonment.0.load(Relaxed))) {
        resume_unwind(Box::new("the computation was abandoned"));
    }
}
