//! Catching Ctrl-C, so that a command can cancel the job that it started.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use signal_hook::consts::SIGINT;
use signal_hook::flag;

#[derive(Debug, thiserror::Error)]
#[error("interrupted; the job was cancelled")]
pub struct Interrupted;

/// Catches the first Ctrl-C. A second one ends the process as usual, and so does any after this is dropped.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let was_pressed = Arc::default();
        flag::register_conditional_default(SIGINT, Arc::clone(&was_pressed))?;
        flag::register(SIGINT, Arc::clone(&was_pressed))?;
        Ok(Self(was_pressed))
    }

    pub fn was_pressed(&self) -> bool {
        self.0.load(SeqCst)
    }
}

/// A handler cannot be taken off again, but with the flag set it does what the system would.
impl Drop for Interrupt {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}
