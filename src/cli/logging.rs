//! The service's log, on standard error.

use std::io::{self, BufWriter, IsTerminal, Stderr, Write, stderr};
use std::time::Duration;

use clap::ValueEnum;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const USUAL_FILTER: &str = "warn,effortcast=info,sqlx=error,apalis_core=off,rmcp=off";
/// A reader that falls further behind loses lines, and does not hold up the service.
const BUFFERED_LINES: usize = 50_000;
const BATCH_BYTES: usize = 64 << 10;
const BATCH_TIME: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Json,
    Text,
}

/// Rests after each flush, while more lines gather. Otherwise each line would wake a thread and cost a system call.
struct Batched(BufWriter<Stderr>);

impl Write for Batched {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.0.flush();
        std::thread::sleep(BATCH_TIME);
        flushed
    }
}

/// Dropping the guard writes out what is left.
pub fn start(format: Option<Format>) -> WorkerGuard {
    let is_terminal = stderr().is_terminal();
    let batched = Batched(BufWriter::with_capacity(BATCH_BYTES, stderr()));
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(BUFFERED_LINES).finish(batched);
    let filter = std::env::var("RUST_LOG").ok().and_then(|filter| filter.parse::<Targets>().ok());
    let log = tracing_subscriber::registry().with(filter.unwrap_or_else(|| USUAL_FILTER.parse().unwrap_or_default()));
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false);
    match format.unwrap_or(if is_terminal { Format::Text } else { Format::Json }) {
        Format::Json => log.with(lines.json().flatten_event(true).with_span_list(false)).init(),
        Format::Text => log.with(lines.with_ansi(is_terminal)).init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        // A message that was put together as the program ran may quote a user's data.
        let cause = panic.payload().downcast_ref::<&str>();
        tracing::error!(cause, place = panic.location().map(tracing::field::display), "panic");
    }));
    guard
}
