//! A file's table, with its dialect settled.

use super::formats::{self, Choice};
use super::table::{IsHeading, Table};
use super::trackers::{Export, Tracker};
use super::values::Reading;
use super::{Dialect, Error, spelling};
use crate::history::Column;

pub const SAYS_WHAT_IS_FINISHED: &str = "it says which rows are finished";

pub struct Source {
    pub table: Table,
    /// What was asked, or else what the file shows, or else what an earlier file did.
    pub dialect: Dialect,
    /// What its tracker's columns mean, or those of a plain file.
    pub export: &'static Export,
    pub warnings: Vec<String>,
    /// Whether an earlier file showed that its status column says which rows are finished.
    pub has_known_status: bool,
    asked: Dialect,
}

impl Source {
    pub fn open(
        bytes: &[u8],
        asked: &Dialect,
        earlier: Option<&Dialect>,
        is_heading: IsHeading,
    ) -> Result<Self, Error> {
        let earlier = earlier.cloned().unwrap_or_default();
        let sheet = Choice { asked: asked.sheet.as_deref(), earlier: earlier.sheet.as_deref() };
        let (table, sheet) = formats::read(bytes, sheet, is_heading)?;
        if table.rows.is_empty() {
            return Err(Error::Invalid("the file has no rows below its header".into()));
        }
        let tracker = asked.tracker.or(earlier.tracker).unwrap_or_else(|| Tracker::of(&table));
        let (export, mut warnings) = (tracker.export(), Vec::new());
        let table = export.tidy(table, &mut warnings)?;
        let shown = Dialect { tracker: Some(tracker), ..spelling::of_file(&table) };
        let mut dialect = Dialect { sheet, ..asked.or(&shown).or(&earlier) };
        dialect.dates = dialect.dates.or_else(|| export.usual_date_order(&table, &mut warnings));
        Ok(Self { table, dialect, export, warnings, has_known_status: false, asked: asked.clone() })
    }

    /// A later file may have no finished row to show what its status column is for.
    pub fn following(self, columns: &[Column]) -> Self {
        Self {
            has_known_status: columns.iter().any(|column| column.reason.as_deref() == Some(SAYS_WHAT_IS_FINISHED)),
            ..self
        }
    }

    pub fn is_export(&self) -> bool {
        self.dialect.tracker != Some(Tracker::None)
    }

    /// How to read the cells at a position as that column.
    pub fn reading<'a>(&self, position: usize, column: &'a Column) -> Result<Reading<'a>, Error> {
        spelling::reading(&self.table, position, column, &self.asked, &self.dialect)
    }
}
