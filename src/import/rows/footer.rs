//! Figures with a label below a table, such as `Hourly rate, 95`. They look like projects, and are none.

use crate::history::fold;
use crate::import::status::mostly;
use crate::import::table::{Row, Table};
use crate::values::{dates, is_duration, is_number};

/// A label, a figure, and perhaps a unit.
const MAX_CELLS: usize = 3;

/// Whether a last row with just a name and a figure can be meant as a project. In a backlog it often is.
#[derive(Clone, Copy, PartialEq)]
pub enum Sparse {
    IsAProject,
    IsANote,
}

/// The place of the first row of the footer. `figures` has one for each row, and `totals` says which rows are totals.
pub fn start(table: &Table, figures: &[Option<f64>], totals: &[bool], sparse: Sparse) -> usize {
    let rows = &table.rows;
    let widest = rows.iter().map(|row| row.filled().count()).max().unwrap_or(0);
    let body = &rows[..rows.iter().rposition(|row| row.filled().count() == widest).map_or(0, |last| last + 1)];
    let is_usual =
        |&place: &usize| 10 * body.iter().filter(|row| !row.cell(place).is_empty()).count() >= 9 * body.len();
    let usual: Vec<_> = (0..table.names.len()).filter(is_usual).collect();
    let gaps: Vec<_> = (1..rows.len()).filter(|&index| rows[index].number > rows[index - 1].number + 1).collect();
    let is_set_off = |index: usize| matches!(gaps[..], [only] if only <= index) || index > 0 && totals[index - 1];

    let mut start = rows.len();
    for (index, row) in rows.iter().enumerate().rev().filter(|(index, _)| !totals[*index]) {
        let lacking = usual.iter().filter(|&&place| row.cell(place).is_empty()).count();
        let is_note = label(table, row).is_some_and(|(place, label)| {
            let is_unlike = is_unlike_its_column(table, place, label);
            label.ends_with(':')
                || is_unlike && (lacking > 0 || is_set_off(index) || label.contains(' ') && widest == 2)
                || lacking > 0 && is_set_off(index) && sparse == Sparse::IsANote
                || lacking > 1 && row.filled().count() == 2 && sparse == Sparse::IsANote
        });
        match figures[index] {
            Some(_) if is_note => start = index,
            None if row.filled().count() <= MAX_CELLS && lacking > 0 => {}
            _ => break,
        }
    }
    start
}

/// The row's first words and their column, unless they are an id, or a value that other rows have too.
fn label<'a>(table: &Table, row: &'a Row) -> Option<(usize, &'a str)> {
    let place = (0..table.names.len())
        .find(|&place| is_words(row.cell(place)))
        .filter(|_| row.filled().count() <= MAX_CELLS)?;
    let (label, folded) = (row.cell(place), fold(row.cell(place)));
    let is_alone = || table.filled(place).filter(|cell| fold(cell) == folded).nth(1).is_none();
    let is_like_others = || {
        2 * table.sample(place).iter().filter(|cell| pattern(cell) == pattern(label)).count()
            > table.sample(place).len()
    };
    let is_numbered = label.contains(|mark: char| mark.is_ascii_digit());
    (!(is_numbered && is_like_others()) && is_alone()).then_some((place, label))
}

fn is_words(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !is_number(cell) && !is_duration(cell) && !dates::is_date(cell)
}

/// `PAY-12` and `PAY-7` have the same one.
fn pattern(cell: &str) -> String {
    fold(cell).replace(|mark: char| mark.is_ascii_digit(), "")
}

/// Words among numbers, dates or keys.
fn is_unlike_its_column(table: &Table, place: usize, label: &str) -> bool {
    let is_key = |cell: &str| !cell.contains(' ') && cell.contains(|mark: char| mark.is_ascii_digit());
    !is_key(label) && mostly(&table.sample(place), |cell| is_key(cell) || !is_words(cell))
}
