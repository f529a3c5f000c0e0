//! A file's table, with its dialect settled.

use super::formats::{self, Choice};
use super::table::{IsHeading, Table};
use super::timesheet::{self, Summed, Summing};
use super::{Dialect, export, formulas, spelling, status};
use crate::error::{Code, Error};
use crate::history::{Column, fold, list};
use crate::trackers::{BLANK, Columns, Tracker, Vendor, Vocabulary, unscoped};
use crate::values::{Reading, labels};

#[derive(Clone)]
pub struct Source {
    pub table: Table,
    /// What was asked, or else what the file shows, or else what an earlier file did.
    pub dialect: Dialect,
    pub vendor: &'static Vendor,
    /// What its tracker's headings mean.
    pub export: &'static Columns,
    pub warnings: Vec<String>,
    /// The column that says which rows are finished.
    pub status: Option<usize>,
    /// If the file is a timesheet, and the table has a row for each of its tasks.
    pub summed: Option<Summed>,
    asked: Dialect,
}

impl Source {
    /// With `summing`, a timesheet's entries are added up.
    pub fn open(
        bytes: &[u8],
        (asked, earlier): (&Dialect, Option<&Dialect>),
        summing: Option<Summing>,
        is_heading: IsHeading,
    ) -> Result<Self, Error> {
        let earlier = earlier.cloned().unwrap_or_default();
        let sheet = Choice { asked: asked.sheet.as_deref(), earlier: earlier.sheet.as_deref() };
        let (mut table, sheet) = formats::read(bytes, sheet, is_heading)?;
        if table.rows.is_empty() {
            return Err(Code::InvalidValue.because("the file has no rows below its header"));
        }
        let mut warnings = Vec::from_iter(formulas::check(&table, is_heading)?);
        let mut dialect = Dialect { sheet, ..asked.or(&spelling::of_file(&table)).or(&earlier) };
        let added_up = summing.map(|summing| timesheet::add_up(&table, asked, &dialect, summing)).transpose()?;
        let summed = added_up.flatten().map(|(tasks, summed)| {
            (table, dialect.timesheet) = (tasks, Some(summed.timesheet.clone()));
            warnings.push(summed.note.clone());
            summed
        });
        // A history that began with a timesheet has no tracker until an export is added.
        let known =
            asked.tracker.or(earlier.tracker.filter(|known| *known != Tracker::NONE || earlier.timesheet.is_none()));
        let tracker =
            if summed.is_some() { Tracker::NONE } else { known.unwrap_or_else(|| export::tracker_of(&table)) };
        let vendor = tracker.vendor();
        let table = vendor.tidy(table, &mut warnings)?;
        dialect.tracker = Some(tracker);
        dialect.dates = dialect.dates.or_else(|| vendor.usual_date_order(&table, &mut warnings));
        let named = match &dialect.status {
            Some(name) if dialect.status != earlier.status => Some(table.require("status", name)?),
            name => name.as_ref().and_then(|name| table.position(name)),
        };
        warnings.extend(unused_words(&table, asked));
        let status = named.or(summed.as_ref().and_then(|summed| summed.status));
        let mut source =
            Self { table, dialect, vendor, export: &vendor.columns, warnings, status, summed, asked: asked.clone() };
        source.status = status.or_else(|| source.find_status());
        Ok(source)
    }

    /// That of a plain table is kept, since a later file may have no finished row to show what the column is for.
    fn find_status(&mut self) -> Option<usize> {
        if self.is_export() {
            return self.export.status.find(&self.table);
        }
        let place = status::evident(&self.table, self.words())?;
        self.dialect.status = Some(self.table.names[place].clone());
        Some(place)
    }

    /// A status that only its values show is named in a note, unless the user takes it as one of the `features`.
    pub fn confirm_status(&mut self, features: &[String]) {
        let found =
            self.dialect.status.as_ref().filter(|name| self.asked.status.is_none() && status::is_oddly_named(name));
        match found {
            Some(name) if features.iter().any(|feature| fold(feature) == fold(name)) => {
                (self.status, self.dialect.status) = (None, None)
            }
            Some(name) => self.warnings.push(format!(
                "By its values, `{name}` says which rows are finished. If it does not, add `feature={name}`."
            )),
            None => {}
        }
    }

    pub fn words(&self) -> Vocabulary<'_> {
        self.dialect.words(self.vendor.resolved_is_finished)
    }

    /// Where the file has a history's column. An export may have it under another of its tracker's headings.
    pub fn locate(&self, column: &Column, columns: &[Column]) -> Option<usize> {
        let is_free = |place: &usize| columns.iter().all(|other| fold(&other.name) != fold(&self.table.names[*place]));
        let is_filled = |place: &usize| self.table.filled(*place).next().is_some();
        let exact = self.table.position(&column.name);
        let synonym = || self.export.synonyms(&column.name).positions(&self.table).filter(is_free).find(is_filled);
        exact.filter(is_filled).or_else(synonym).or(exact)
    }

    /// Whether its columns are those of its tracker. Where teams make up their own, it is read as a plain table.
    pub fn is_export(&self) -> bool {
        self.dialect.tracker != Some(Tracker::NONE) && !self.export.are_free
    }

    /// How to read the cells at a position as that column.
    pub fn reading<'a>(&self, position: usize, column: &'a Column) -> Result<Reading<'a>, Error> {
        spelling::reading(&self.table, position, column, &self.asked, &self.dialect)
    }
}

/// A misspelt status would otherwise do nothing, in silence. It is no error, since the next file may have it.
fn unused_words(table: &Table, asked: &Dialect) -> Option<String> {
    let is_in_file = |word: &str| {
        let (word, cells) = (fold(word), table.rows.iter().flat_map(|row| row.filled()));
        let mut values = cells.flat_map(|cell| labels(cell).chain([cell]));
        word == BLANK || values.any(|value| fold(unscoped(value)) == word || fold(value) == word)
    };
    let unused: Vec<_> = asked.own_words().map(String::as_str).filter(|word| !is_in_file(word)).collect();
    (!unused.is_empty()).then(|| format!("No row of the file has {}, so naming that changed nothing.", list(unused)))
}
