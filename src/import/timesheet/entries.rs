//! Sorts a timesheet's rows into their tasks.

use super::amounts::Amounts;
use super::sheet::Sheet;
use super::tasks::Tasks;
use crate::error::Error;
use crate::history::{Entry, excerpt};
use crate::import::findings::{Named, Reason, a_total, too_wide};
use crate::import::table::Row;
use crate::language::WORDS;
use crate::values::is_blank;

/// A spreadsheet adds up unrounded values.
const TOLERANCE: f64 = 2e-3;

pub struct Entries {
    /// For each task, its entries in order of their days, each after the index of its row.
    pub of_task: Vec<Vec<(usize, Entry)>>,
    pub left_out: Vec<(Named, Reason)>,
}

impl Entries {
    pub fn of(sheet: &Sheet, tasks: &Tasks, amounts: &Amounts) -> Result<Self, Error> {
        let (table, days, people) = (sheet.table, sheet.days()?, sheet.people());
        let is_dated = |index: usize| sheet.day.is_none() || days[index].is_some();
        let is_total =
            |index: usize| !(is_dated(index) && sheet.day.is_some()) && is_labelled_total(&table.rows[index]);
        let sum = |dated: bool| -> f64 {
            let rows = (0..days.len()).filter(|&index| tasks.codes.of_row[index].is_some() && is_dated(index) == dated);
            rows.filter(|&index| !is_total(index)).filter_map(|index| amounts.times.values[index]).sum()
        };
        // A grouped report heads each task's entries with their sum.
        let undated_are_sums = (sum(false) - sum(true)).abs() <= TOLERANCE * sum(true);

        let mut entries = Self { of_task: vec![Vec::new(); tasks.codes.count()], left_out: Vec::new() };
        let mut day = None;
        for (index, row) in table.rows.iter().enumerate() {
            let date = sheet.day.map_or("", |place| row.cell(place));
            // People write a date once, beside the first of its entries.
            day = days[index].or(day.filter(|_| is_blank(date)));
            let reason = match (tasks.codes.of_row[index], amounts.times.values[index]) {
                _ if table.is_too_wide(row) => too_wide(),
                _ if is_total(index) || !is_dated(index) && undated_are_sums => a_total(),
                _ if is_blank(row.cell(tasks.place())) && !is_dated(index) && people[index] == 0 => {
                    "it has no date, and names no task".into()
                }
                // A task may be named just once, but a bare figure below it is no person's.
                (Some(_), _) if is_blank(row.cell(tasks.place())) && sheet.day.is_none() && people[index] == 0 => {
                    a_total()
                }
                (None, _) => format!("it names no task in {}", table.names[tasks.place()]).into(),
                (_, None) => unreadable(&table.names[amounts.times.place], row.cell(amounts.times.place), "a number"),
                _ if day.is_none() && !is_dated(index) => unreadable("its date", date, "a date"),
                (Some(task), Some(effort)) => {
                    let (day, person) = if amounts.is_whole { (None, 0) } else { (day, people[index]) };
                    entries.of_task[task as usize].push((index, Entry { day, person, effort }));
                    continue;
                }
            };
            let effort = amounts.times.values[index].unwrap_or(0.0);
            entries.left_out.push((Named { row: row.number, id: None, effort }, reason));
        }
        entries.of_task.retain(|entries| !entries.is_empty());
        entries.of_task.iter_mut().for_each(|entries| entries.sort_by_key(|(_, entry)| entry.day));
        Ok(entries)
    }
}

/// `Total`, `Grand total` or `Total PAY-12`, in the row's first cell.
fn is_labelled_total(row: &Row) -> bool {
    let label = row.filled().next().unwrap_or_default().to_lowercase();
    let words: Vec<_> =
        label.split([' ', ':']).filter(|word| !word.is_empty() && !WORDS.cell.total_filler.has(word)).collect();
    words.len() <= 2 && words.iter().any(|word| WORDS.cell.total.has(word))
}

fn unreadable(what: &str, cell: &str, expected: &str) -> Reason {
    match is_blank(cell) {
        true => format!("{what} is empty").into(),
        false => Reason::from(format!("{what} is not {expected}"))
            .namely(format!("{what} is `{}`, which is not {expected}", excerpt(cell))),
    }
}
