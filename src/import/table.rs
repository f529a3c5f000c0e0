//! A file's cells as text, before anything is decided about them, and the limits on a file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use csv::StringRecord;

use crate::error::{Code, Error};
use crate::history::{TimeUnit, excerpt, fold, suggest};
use crate::language::english_headings;
use crate::methods::stop_if_abandoned;
use crate::stats::random::spaced;
use crate::values::{is_blank, is_number};

pub const MAX_BYTES: usize = 100 * 1024 * 1024;
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_COLUMNS: usize = 2_000;
/// A full file reaches [`MAX_BYTES`] first. This stops one with short rows from taking gigabytes.
pub const MAX_CELLS: usize = 60_000_000;
/// A parser holds a whole row, at many times its size, before its cells can be counted.
pub const MAX_ROW_BYTES: usize = 4 << 20;
/// How far down the header is looked for.
pub const TITLE_ROWS: usize = 50;
/// In an export of monday.com, this starts the header of an item's subitems, which may be wider than the table's own.
pub const SUBITEMS: &str = "Subitems";
const MAX_NAME_LENGTH: usize = 500;
const SAMPLE: usize = 2_000;

/// Tells whether a cell is a name that the header is expected to have.
pub type IsHeading<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// These may repeat.
    pub names: Vec<String>,
    pub rows: Vec<Row>,
    /// Whether semicolons separated the cells.
    pub semicolons: bool,
    /// The columns that the file itself declares to be categories.
    pub categories: Vec<usize>,
    /// For each column, the rows in which a workbook has a formula and no value for it.
    pub uncalculated: BTreeMap<usize, Vec<usize>>,
    positions: HashMap<String, usize>,
    /// By the English headings that their names may be translations of.
    translated: HashMap<String, usize>,
    bytes: usize,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// As a spreadsheet numbers it; in JSON, the project's place in the list.
    pub number: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("").trim()
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
    }

    /// Whether it only says what its columns are counted in: `hours`, `(kloc)`, or a dash.
    fn lists_units(&self) -> bool {
        let is_bracketed = |cell: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        let is_unit = |cell: &str| cell == "-" || is_bracketed(cell) || TimeUnit::named(cell).is_some();
        self.filled().all(|cell| is_unit(cell) && !cell.contains(|mark: char| mark.is_ascii_digit() || mark == ' '))
    }

    /// The cells that could be names. A title has fewer, and data has numbers.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let width = if self.cell(0) == SUBITEMS { 0 } else { MAX_COLUMNS + 1 };
        self.filled().take(width).filter(|cell| !is_number(cell))
    }

    pub fn has_heading(&self, is_heading: IsHeading) -> bool {
        self.names().any(|cell| cell.len() <= 4 * MAX_NAME_LENGTH && is_heading(cell))
    }
}

/// The place of the header among a file's first rows. Of those with an expected heading, it is the first with the most names.
pub fn find_header(rows: &[Row], is_heading: IsHeading) -> Option<usize> {
    let mut places: Vec<_> = (0..rows.len()).collect();
    places.sort_by_cached_key(|&place| Reverse(rows[place].names().count()));
    places.iter().find(|&&place| rows[place].has_heading(is_heading)).or(places.first()).copied()
}

impl Table {
    /// From rows that may start with titles, and may repeat the header, as files that were joined do.
    pub fn from_rows(rows: impl Iterator<Item = Result<Row, Error>>, is_heading: IsHeading) -> Result<Self, Error> {
        let mut rows = rows.filter(|row| row.as_ref().map_or(true, |row| row.filled().next().is_some()));
        let mut first = rows.by_ref().take(TITLE_ROWS).collect::<Result<Vec<_>, _>>()?;
        let mut table = Self::default();
        let Some(place) = find_header(&first, is_heading) else { return Ok(table) };
        let (below, header) = (first.split_off(place + 1), &first[place]);
        let named = header.cells.len() - header.cells.iter().rev().take_while(|name| name.trim().is_empty()).count();
        header.cells.iter().take(named).try_for_each(|name| table.add_column(name).map(drop))?;
        for row in below.into_iter().map(Ok).chain(rows) {
            stop_if_abandoned();
            let row = row?;
            if !row.filled().eq(header.filled()) {
                table.add_row(row)?;
            }
        }
        Ok(table)
    }

    pub fn add_column(&mut self, name: &str) -> Result<usize, Error> {
        let position = self.names.len();
        if position == MAX_COLUMNS {
            return Err(too_many_columns());
        }
        if name.chars().count() > MAX_NAME_LENGTH {
            return Err(Code::TooLarge.because(format!(
                "the name of column {} passes the limit of {MAX_NAME_LENGTH} characters",
                position + 1
            )));
        }
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        self.positions.entry(fold(&name).into_owned()).or_insert(position);
        for english in english_headings(&name) {
            self.translated.entry(fold(&english).into_owned()).or_insert(position);
        }
        self.names.push(name);
        Ok(position)
    }

    /// With the same cell in every row.
    pub fn add_filled_column(&mut self, name: &str, cell: &str) -> Result<usize, Error> {
        let position = self.add_column(name)?;
        for row in &mut self.rows {
            let beyond = row.cells.iter().skip(position);
            row.cells = (0..position).map(|place| row.cell(place)).chain([cell]).chain(beyond).collect();
        }
        Ok(position)
    }

    /// Whether the row at this index stands right below the header, and only says what the columns are counted in.
    pub fn lists_units(&self, index: usize, row: &Row) -> bool {
        index == 0 && self.names.len() > 1 && row.lists_units()
    }

    pub fn is_too_wide(&self, row: &Row) -> bool {
        row.cells.iter().skip(self.names.len()).any(|cell| !cell.trim().is_empty())
    }

    /// Adds a row, unless it is empty.
    pub fn add_row(&mut self, row: Row) -> Result<(), Error> {
        if row.filled().next().is_none() {
            return Ok(());
        }
        self.bytes += row.cells.as_slice().len();
        if self.rows.len() == MAX_ROWS {
            return Err(too_many_rows());
        }
        if (self.rows.len() + 1) * self.names.len().max(row.cells.len()) > MAX_CELLS {
            return Err(too_many_cells());
        }
        // Other encodings grow as UTF-8, so a text file within the limit can hold more than it.
        if self.bytes > 2 * MAX_BYTES {
            return Err(Code::TooLarge.because("the file's cells hold more than 200 MB of text, which is the limit"));
        }
        self.rows.push(row);
        Ok(())
    }

    /// The first column of that name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(fold(name).as_ref()).copied().filter(|_| !name.trim().is_empty())
    }

    /// The column that a tracker heads so in English, in any of the languages.
    pub fn heading(&self, english: &str) -> Option<usize> {
        self.position(english).or_else(|| self.translated.get(fold(english).as_ref()).copied())
    }

    /// The position of the column that an option names.
    pub fn require(&self, option: &str, name: &str) -> Result<usize, Error> {
        self.position(name).ok_or_else(|| {
            let hint = suggest(name, self.names.iter().map(String::as_str), "columns");
            Code::UnknownName
                .because(format!("`{option}` names `{}`, which is not a column of the file; {hint}", excerpt(name)))
                .in_parameter(option)
        })
    }

    pub fn refuse_repeated_names(&self) -> Result<(), Error> {
        match self
            .names
            .iter()
            .enumerate()
            .find(|(position, name)| self.position(name).is_some_and(|first| first != *position))
        {
            Some((_, name)) => Err(Code::Ambiguous
                .because(format!("two columns are named `{name}`; rename or remove one"))
                .in_column(name)),
            None => Ok(()),
        }
    }

    /// The cells of a column that hold something.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !is_blank(cell))
    }

    /// Enough of those to judge the column by, spread evenly down it.
    pub fn sample(&self, column: usize) -> Vec<&str> {
        // A column that is mostly filled need not be read to its end.
        if self.rows.len() > 10 * SAMPLE {
            let cells = spaced(self.rows.len(), SAMPLE).map(|index| self.rows[index].cell(column));
            let cells: Vec<_> = cells.filter(|cell| !is_blank(cell)).collect();
            if 2 * cells.len() > SAMPLE {
                return cells;
            }
        }
        let cells: Vec<_> = self.filled(column).collect();
        spaced(cells.len(), SAMPLE).map(|index| cells[index]).collect()
    }
}

pub fn too_long_a_row(number: usize) -> Error {
    Code::TooLarge.because(format!("row {number} passes the limit of 4 MB, or that of 2,000 columns"))
}

pub fn too_many_rows() -> Error {
    Code::TooLarge.because("the file has more than 1,000,000 rows, which is the limit")
}

pub fn too_many_cells() -> Error {
    Code::TooLarge.because("the file's rows times its columns pass the limit of 60,000,000")
}

pub fn too_many_columns() -> Error {
    Code::TooLarge.because("the file has more than 2,000 columns, which is the limit")
}
