//! What a column holds, by its cells.

use std::collections::HashSet;

use crate::history::{Column, Kind, Role, TimeUnit, currency, fold};
use crate::import::heading::Name;
use crate::import::table::Table;
use crate::values::{self, Decimal, LABEL_MARKS, dates, is_duration, is_number, numbers, ratings};

/// A column is of a kind when this share of its cells is; the others are reported as unreadable.
const MOST: f64 = 0.75;

/// A feature of the kind that the cells show. `is_category` is what the file itself declares.
pub fn infer(name: &str, cells: &[&str], is_category: bool) -> Column {
    let share = |is: &dyn Fn(&str) -> bool| cells.iter().filter(|cell| is(cell)).count() as f64 / cells.len() as f64;
    let heading = Name::of(name);
    let is_range =
        |cell: &str| cell.split_once(['-', '–']).is_some_and(|(low, high)| is_number(low) && is_number(high));
    let is_amount = |cell: &str| {
        is_number(cell)
            || is_duration(cell)
            || heading.is_money() && is_sum(cell)
            || heading.is_estimate() && is_range(cell)
    };
    // In a new team's first few rows, one slip is more than a quarter.
    let enough =
        if (heading.is_estimate() || heading.estimate_point().is_some()) && cells.len() < 4 { 0.5 } else { MOST };
    let of_kind = |kind| Column::new(name, kind, Role::Feature);
    if let Some(levels) = ratings::levels_of(cells.iter().copied()).filter(|_| distinct(cells) > 1) {
        Column { levels, ..of_kind(Kind::Ordinal) }
    } else if is_category || cells.is_empty() {
        of_kind(Kind::Category)
    } else if heading.is_only_a_date() && share(&dates::is_recent_serial) >= MOST {
        of_kind(Kind::Date)
    } else if share(&is_amount) >= enough || is_numbers_and_one_word(cells) {
        let is_code = cells.iter().any(|cell| is_padded_code(cell)) || heading.is_category_code();
        let has_durations = cells.iter().filter(|cell| is_duration(cell)).count() > 1;
        if is_code {
            of_kind(Kind::Category)
        } else if heading.is_money() && heading.time_unit().is_none() {
            Column { money: Some(currency::scale(name)), ..of_kind(Kind::Number) }
        } else {
            let named = heading.unit().as_deref().and_then(TimeUnit::named);
            Column { unit: named.or(has_durations.then_some(TimeUnit::Hours)), ..of_kind(Kind::Number) }
        }
    } else if share(&dates::is_date) >= MOST {
        of_kind(Kind::Date)
    } else if heading.is_prose() && share(&|cell| cell.contains(' ')) >= 0.5 {
        of_kind(Kind::Text)
    } else if holds_labels(cells) {
        of_kind(Kind::Labels)
    } else if share(&|cell| cell.split_whitespace().nth(2).is_some()) >= 0.5 && 2 * distinct(cells) > cells.len() {
        of_kind(Kind::Text)
    } else {
        of_kind(Kind::Category)
    }
}

pub fn holds_numbers(table: &Table, place: usize) -> bool {
    infer(&table.names[place], &table.sample(place), false).kind == Kind::Number
}

fn is_sum(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| numbers::money(cell, decimal).is_some())
}

/// One word, such as `tbd`, however often it stands among many different numbers.
fn is_numbers_and_one_word(cells: &[&str]) -> bool {
    let (numbers, words): (Vec<_>, Vec<_>) = cells.iter().partition(|cell| is_number(cell));
    distinct(&words) == 1 && distinct(&numbers) >= 5
}

/// `007` is a code: read as a number it would lose its zeros.
fn is_padded_code(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Sets are made of parts that recur in other company; `Smith, Jane` and prose with commas are not.
fn holds_labels(cells: &[&str]) -> bool {
    // A JSON list arrives with a mark after every label.
    if cells.iter().all(|cell| cell.ends_with(';')) {
        return true;
    }
    let sets: HashSet<_> = cells.iter().map(|cell| fold(cell)).collect();
    let parts: Vec<_> = sets.iter().flat_map(|set| values::labels(set)).collect();
    sets.iter().filter(|set| set.contains(LABEL_MARKS)).count() >= 2 && 3 * distinct(&parts) <= 2 * parts.len()
}

pub fn distinct(cells: &[&str]) -> usize {
    cells.iter().map(|cell| fold(cell)).collect::<HashSet<_>>().len()
}
