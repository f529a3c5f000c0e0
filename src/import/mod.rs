//! From the bytes of a file to a history or a backlog, and from a user's words to a project's description.
//!
//! A file becomes a [`Table`] of text; its rows are sorted into projects and the rest; its columns are
//! decided from the projects alone; and then their cells are read.

mod backlog;
mod columns;
mod description;
mod findings;
mod footer;
mod formats;
mod options;
mod rows;
mod source;
mod spelling;
mod status;
mod table;
mod totals;
mod trackers;
mod values;
mod wording;

pub use backlog::{Backlog, Filter, Item, Selection};
pub use description::{DAYS_OPEN, Describer, Work};
pub use findings::{Findings, LeftOut, Named, Skipped};
pub use formats::as_cell;
pub use options::{Dialect, Options};
pub use rows::MAX_ID_LENGTH;
pub use table::MAX_BYTES;
pub use trackers::{Standing, Tracker, Vocabulary, has_begun};
pub use values::{DateOrder, Decimal, calendar_day, seconds, spell};
pub use wording::{excerpt, list, suggest};

use crate::history::{Column, History, Role, fold};
use columns::Target;
use rows::{Purpose, Sorted};
use source::Source;
#[cfg(doc)]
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
    /// What effort is counted in, if the options or the file say.
    pub unit: Option<String>,
    /// As it was settled.
    pub dialect: Dialect,
    pub findings: Findings,
    /// For each column of the history, whether this file had it.
    pub present: Vec<bool>,
    /// Those of a later file that the history lacks.
    pub other_columns: Vec<String>,
    pub open: Vec<OpenWork>,
}

/// Work that is listed with no actual.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenWork {
    pub id: String,
    pub spent: f64,
    /// Whether it will never have one.
    pub is_withdrawn: bool,
}

/// The names of a file's columns, for someone who must say which is the effort.
pub fn headings(bytes: &[u8], dialect: &Dialect) -> Result<Vec<String>, Error> {
    Ok(Source::open(bytes, dialect, None, &columns::could_head_a_history)?.table.names)
}

/// Reads a first file, and decides what each column is.
pub fn read(bytes: &[u8], options: &Options) -> Result<Import, Error> {
    let named = options.target.as_deref().map(fold);
    let is_heading =
        |cell: &str| named.as_ref().map_or_else(|| columns::could_head_a_history(cell), |named| fold(cell) == *named);
    let mut source = Source::open(bytes, &options.dialect, None, &is_heading)?;
    let Target { position, column, unit } = Target::find(&source, options)?;
    let mut sorted = Sorted::out_of(&mut source, position, &column, Purpose::First)?;
    let columns = columns::decide(&source, options, (position, column), &mut sorted)?;
    let places: Vec<_> = (0..columns.len()).map(Some).collect();
    Ok(Import { unit, ..sorted.read(source, columns, &places)? })
}

/// Reads a later file by the columns that a history already has. Where the file leaves its dialect
/// open, it is read as the `earlier` file was.
pub fn read_more(bytes: &[u8], columns: Vec<Column>, asked: &Dialect, earlier: &Dialect) -> Result<Import, Error> {
    let target = columns.iter().find(|column| column.role == Role::Target);
    let target = target.ok_or_else(|| Error::Invalid("the dataset has no target".into()))?;
    let mut source = Source::open(bytes, asked, Some(earlier), &|cell| fold(cell) == fold(&target.name))?;
    let position = source.table.position(&target.name).ok_or_else(|| {
        let hint = suggest(&target.name, source.table.names.iter().map(String::as_str), "file's columns");
        Error::UnknownName(format!("the file has no column `{}`, which is the dataset's target; {hint}", target.name))
    })?;
    let mut sorted = Sorted::out_of(&mut source, position, target, Purpose::Later)?;
    let (places, other_columns) = columns::locate(&source, &columns, &mut sorted.findings)?;
    Ok(Import { other_columns, ..sorted.read(source, columns, &places)? })
}
