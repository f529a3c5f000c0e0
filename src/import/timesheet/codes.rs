//! A column's values as small numbers, so that a million rows are grouped and compared quickly.

use rustc_hash::FxHashMap;

use crate::history::fold;
use crate::import::table::Table;
use crate::values::is_blank;

#[derive(Clone)]
pub struct Codes {
    /// Values are numbered in the order in which they first appear. A blank has no number.
    pub of_row: Vec<Option<u32>>,
    /// For each value.
    pub first_rows: Vec<usize>,
}

impl Codes {
    pub fn of(table: &Table, place: usize) -> Self {
        Self::of_part(table, place, Some)
    }

    /// Of the part of each cell that counts.
    pub fn of_part<'a>(table: &'a Table, place: usize, part: impl Fn(&'a str) -> Option<&'a str>) -> Self {
        let (mut by_cell, mut by_value) = (FxHashMap::default(), FxHashMap::default());
        Self::numbering(table.rows.iter().map(|row| {
            *by_cell.entry(row.cell(place)).or_insert_with_key(|cell| {
                let (value, next) = (fold(part(cell).filter(|value| !is_blank(value))?), by_value.len());
                Some(*by_value.entry(value).or_insert(next) as u32)
            })
        }))
    }

    /// If each value is written just once, above the blank rows that it is meant for too.
    pub fn filled_down(mut self) -> Self {
        let is_written_once = self.filled() == self.count() && 5 * self.count() <= 4 * self.of_row.len();
        if is_written_once && self.first_rows.first() == Some(&0) && self.count() > 1 {
            (1..self.of_row.len()).for_each(|row| self.of_row[row] = self.of_row[row].or(self.of_row[row - 1]));
        }
        self
    }

    /// Of the pairs of values. A blank in the `outer` column is a value like any other.
    pub fn within(&self, outer: &Self) -> Self {
        let mut pairs = FxHashMap::default();
        Self::numbering(self.of_row.iter().zip(&outer.of_row).map(|(own, outer)| {
            let next = pairs.len() as u32;
            Some(*pairs.entry(((*own)?, *outer)).or_insert(next))
        }))
    }

    fn numbering(codes: impl Iterator<Item = Option<u32>>) -> Self {
        let (of_row, mut first_rows) = (codes.collect::<Vec<_>>(), Vec::new());
        for (row, code) in of_row.iter().enumerate() {
            first_rows.extend((*code == Some(first_rows.len() as u32)).then_some(row));
        }
        Self { of_row, first_rows }
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    pub fn filled(&self) -> usize {
        self.of_row.iter().flatten().count()
    }

    pub fn is_mostly_filled(&self) -> bool {
        2 * self.filled() >= self.of_row.len()
    }

    /// Each row that is not the first with its value: that value, its first row, and the row itself.
    pub fn repeats(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let rows = self.of_row.iter().enumerate().filter_map(|(row, code)| Some(((*code)? as usize, row)));
        rows.map(|(code, row)| (code, self.first_rows[code], row)).filter(|(_, first, row)| first != row)
    }

    /// How many values have several rows, and in how many of those a row `differs` from the first.
    pub fn varying(&self, differs: impl Fn(usize, usize) -> bool) -> (usize, usize) {
        let mut varies = vec![None; self.count()];
        for (code, first, row) in self.repeats() {
            varies[code] = Some(varies[code] == Some(true) || differs(first, row));
        }
        (varies.iter().flatten().count(), varies.iter().filter(|varies| **varies == Some(true)).count())
    }

    /// Whether a column has one value for each of these, but for a few slips. People write some things only once.
    pub fn settles(&self, table: &Table, place: usize) -> bool {
        let (repeated, varying) = self.varying(|first, row| {
            let [first, own] = [first, row].map(|row| table.rows[row].cell(place));
            first != own && !is_blank(first) && !is_blank(own) && fold(first) != fold(own)
        });
        10 * varying <= repeated
    }
}
