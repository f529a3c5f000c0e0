//! From the bytes of a file to a history, and from a user's words to a project's description.

mod cell;
mod columns;
mod dates;
mod delimited;
mod description;
mod json;
mod notation;
mod numbers;
mod options;
mod rows;
mod table;

pub use dates::{DateOrder, calendar_day};
pub use description::{DAYS_OPEN, Describer};
pub use json::as_cell;
pub use notation::Notation;
pub use numbers::Decimal;
pub use options::Options;
pub use rows::{Findings, Skipped};
pub use table::{MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, excerpt};

use crate::history::{Column, History, Role};
use table::Table;

/// Why a file or a description was refused. Each message names the cause and the mend.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Ambiguous(String),
    #[error("{0}")]
    UnknownName(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
}

/// A file that has been read.
#[derive(Debug)]
pub struct Import {
    pub history: History,
    pub notation: Notation,
    pub findings: Findings,
    /// For each column of the history, whether this file had it.
    pub present: Vec<bool>,
}

/// Reads a first file, and decides what each column is.
pub fn read(bytes: &[u8], options: &Options) -> Result<Import, Error> {
    let table = table(bytes, &options.target)?;
    let mut findings = Findings::default();
    let columns = columns::decide(&table, options, &mut findings)?;
    let sources: Vec<_> = (0..columns.len()).map(Some).collect();
    rows::read(&table, columns, &sources, options.notation(), Notation::default(), findings)
}

/// Reads a later file by the columns that a history already has. Where the file leaves the spelling
/// of numbers or dates open, it is read as the `earlier` file was.
pub fn read_more(bytes: &[u8], columns: Vec<Column>, asked: Notation, earlier: Notation) -> Result<Import, Error> {
    let target = columns.iter().find(|column| column.role == Role::Target);
    let table = table(bytes, target.map_or("", |column| &column.name))?;
    let mut findings = Findings::default();
    let sources = columns::locate(&table, &columns, &mut findings)?;
    rows::read(&table, columns, &sources, asked, earlier, findings)
}

fn table(bytes: &[u8], target: &str) -> Result<Table, Error> {
    let text = decode(bytes);
    if text.trim().is_empty() {
        return Err(Error::Unreadable("the file is empty; send the file itself as the request's body".into()));
    }
    if text.contains('\0') {
        return Err(Error::Unreadable("the file is not text; save it as CSV or JSON".into()));
    }
    if json::begins(&text) { json::read(&text) } else { delimited::read(&text, target) }
}

fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
    // The detector is slow on all but ASCII, and needs no more than this.
    let sample = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + (1 << 18));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample], sample == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}
