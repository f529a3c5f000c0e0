//! Rows that sum up other rows, or otherwise only look like projects.

use super::footer::{self, Sparse};
use crate::history::fold;
use crate::import::findings::{Reason, a_total};
use crate::import::table::{Row, Table};
use crate::language::WORDS;
use crate::values::{Decimal, is_duration, is_number, numbers, seconds};

/// A spreadsheet adds up unrounded values.
const TOLERANCE: f64 = 2e-3;
/// With fewer rows above it, a row may equal their sum by chance.
const ENOUGH_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// `Total` or `Grand total:`
    Total,
    /// `2024 total` or `Total Q2`
    Section,
    /// `First half total`, but also `Total price is wrong`.
    Mention,
    Average,
    /// `Q1 average`
    SectionAverage,
    Other,
    None,
}

/// For each row, why it is no project: it is a total, an average, or a figure in the footer. `efforts` has one for each row.
pub fn find(table: &Table, efforts: &[Option<f64>], sparse: Sparse) -> Vec<Option<Reason>> {
    let mut totals = below_their_rows(table, efforts, Subtotals::MayBeUnlabelled);
    // Each section of a table has its subtotal, the last one too. A lone row that equals a sum does so by chance.
    let last = efforts.iter().rposition(Option::is_some);
    let count = totals.iter().filter(|is_total| **is_total).count();
    if count == 1 || count > 1 && last.is_some_and(|last| !totals[last]) {
        totals = below_their_rows(table, efforts, Subtotals::AreLabelled);
    }
    for index in above_their_rows(table, efforts, &totals) {
        totals[index] = true;
    }
    let footer = footer::start(table, efforts, &totals, sparse);
    let reason = |(index, is_total): (usize, bool)| match is_total {
        true => Some(a_total()),
        false => {
            (index >= footer && efforts[index].is_some()).then(|| "it is a figure with a label, below the table".into())
        }
    };
    totals.into_iter().enumerate().map(reason).collect()
}

fn is_near(effort: f64, sum: f64) -> bool {
    sum > 0.0 && (effort - sum).abs() <= TOLERANCE * sum
}

/// The headings of an outline, which carry their sections' sums. They must cover the whole table, as chance would not.
fn above_their_rows(table: &Table, efforts: &[Option<f64>], known: &[bool]) -> Vec<usize> {
    let (mut headings, mut whole) = (Vec::new(), 0.0);
    let (mut count, mut section, mut most_filled, mut end) = (0, 0.0, 0, efforts.len());
    for (index, row) in table.rows.iter().enumerate().rev().filter(|(index, _)| !known[*index]) {
        let (Some(effort), filled) = (efforts[index], row.filled().count()) else {
            continue;
        };
        let stands_out = || filled < most_filled || columns_that_add_up(&table.rows[index + 1..end], row) >= 2;
        if count > 0 && is_near(effort, section) && stands_out() || count == 0 && is_near(effort, whole) {
            headings.push(index);
            (count, section, end) = (0, 0.0, index);
        } else {
            (count, section, whole, most_filled) =
                (count + 1, section + effort, whole + effort, most_filled.max(filled));
        }
    }
    if count == 0 && efforts.len() >= ENOUGH_ROWS.max(3 * headings.len()) { headings } else { Vec::new() }
}

#[derive(Clone, Copy, PartialEq)]
enum Subtotals {
    MayBeUnlabelled,
    AreLabelled,
}

fn below_their_rows(table: &Table, efforts: &[Option<f64>], subtotals: Subtotals) -> Vec<bool> {
    let last = efforts.iter().rposition(Option::is_some);
    let (mut count, mut whole, mut since_total) = (0, 0.0, 0.0);
    let (mut most_filled, mut first, mut in_section) = (0, 0, 0);
    let is_total = |(index, (row, effort)): (usize, (&Row, &Option<f64>))| {
        let filled = row.filled().count();
        let (has_gaps, is_last) = (filled < most_filled, Some(index) >= last);
        let equals = |sum: f64| effort.is_some_and(|effort| is_near(effort, sum));
        let adds_up = equals(whole) || equals(since_total);
        let sums_a_section = || equals(since_total) && columns_that_add_up(&table.rows[first..index], row) >= 2;
        let is_total = match label(row) {
            Label::Total => adds_up || has_gaps || is_last,
            Label::Section => adds_up && (has_gaps || is_last || count >= 2),
            Label::Mention => adds_up && (has_gaps || is_last || count >= ENOUGH_ROWS) || sums_a_section(),
            // `Average` is also a rating, so it needs more signs.
            Label::Average => {
                has_gaps && (since_total == 0.0 && count > 0 || is_last) || is_last && equals(whole / count as f64)
            }
            // It may be rounded to a whole number.
            Label::SectionAverage => {
                let mean = since_total / in_section as f64;
                in_section == 0 && count > 0
                    || effort.is_some_and(|effort| (effort - mean).abs() <= 0.5f64.min(0.02 * mean))
            }
            Label::Other if subtotals == Subtotals::AreLabelled && !has_gaps => false,
            Label::None if subtotals == Subtotals::AreLabelled && !is_last => has_gaps && sums_a_section(),
            Label::Other => {
                let is_all_sums = || columns_that_add_up(&table.rows[..index], row) >= figures(row).min(2);
                count >= ENOUGH_ROWS && has_gaps && is_last && equals(whole) && (first > 0 || is_all_sums())
                    || sums_a_section()
            }
            Label::None => adds_up && (has_gaps && count >= 3 || is_last && count >= ENOUGH_ROWS) || sums_a_section(),
        };
        if is_total {
            (since_total, first, in_section) = (0.0, index + 1, 0);
        } else if let Some(effort) = effort {
            (count, whole, since_total, most_filled) =
                (count + 1, whole + effort, since_total + effort, most_filled.max(filled));
            in_section += 1;
        }
        is_total
    };
    table.rows.iter().zip(efforts).enumerate().map(is_total).collect()
}

fn figures(row: &Row) -> usize {
    row.filled().filter(|cell| is_number(cell) || is_duration(cell)).count()
}

/// Two or three rows may add up to the next by chance, even in two columns.
fn columns_that_add_up(section: &[Row], row: &Row) -> usize {
    let adds_up = |column: usize, decimal| {
        let figure =
            |row: &Row| numbers::parse(row.cell(column), decimal).or_else(|| seconds(row.cell(column), decimal));
        figure(row).is_some_and(|own| is_near(own, section.iter().filter_map(figure).sum()))
    };
    (0..row.cells.len())
        .filter(|&column| section.len() > 3 && (adds_up(column, Decimal::Point) || adds_up(column, Decimal::Comma)))
        .count()
}

/// By the row's first cell that holds words.
fn label(row: &Row) -> Label {
    let Some(cell) =
        row.filled().find(|cell| cell.contains(char::is_alphabetic) && !is_number(cell) && !is_duration(cell))
    else {
        return Label::None;
    };
    let cell = fold(cell);
    let words: Vec<_> = cell
        .split(|mark: char| !mark.is_alphanumeric())
        .filter(|word| !word.is_empty() && !WORDS.cell.total_filler.has(word))
        .collect();
    match words.as_slice() {
        [only] if WORDS.cell.total.has(only) => Label::Total,
        [only] if WORDS.cell.average.has(only) => Label::Average,
        [first, second] if WORDS.cell.total.has(first) || WORDS.cell.total.has(second) => Label::Section,
        [_, second] if WORDS.cell.section_average.has(second) => Label::SectionAverage,
        words if words.iter().any(|word| WORDS.cell.total.has(word)) => Label::Mention,
        _ => Label::Other,
    }
}
