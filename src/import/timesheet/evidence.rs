//! Whether the rows that name one task are parts of it, or each a task of its own.

use super::codes::Codes;
use super::grouping::is_activity;
use super::sheet::Sheet;
use super::spread::Spread;
use super::tasks::{NO_GROUPS, Tasks};
use crate::error::{Code, Error};
use crate::import::heading::Name;
use crate::stats::random::spaced;

const SAMPLE: usize = 200;

/// Refuses a table that could be either.
pub fn are_entries(sheet: &Sheet, tasks: &Tasks) -> Result<bool, Error> {
    let (Tasks { codes, .. }, name) = (tasks, &sheet.names[tasks.place()]);
    let is_of_issues = tasks.has_keys(sheet) && !name.is_project();
    // A row with an estimate or a size of its own is a task of its own, unless it shares an issue's key.
    let is_planned = |name: &Name| name.is_estimate() || name.is_size() || name.is_points();
    let has_own_plans = !is_of_issues && sheet.named(is_planned).any(|place| !codes.settles(sheet.table, place));
    if has_own_plans && (sheet.day.is_some() || !name.is_task()) {
        return Ok(false);
    }
    let is_row_id = |place: usize| {
        !sheet.names[place].is_of_an_entry() && Codes::of(sheet.table, place).count() == codes.of_row.len()
    };
    let has_own_ids = || !is_of_issues && sheet.named(Name::is_key).any(is_row_id);
    let Some(day) = sheet.day else {
        let (repeated, shared) = codes.varying(|first, row| sheet.are_of_two_people(first, row));
        let is_shared = shared >= 2 && 10 * shared >= 8 * repeated;
        let is_of_people = || name.is_task() && is_once_each(sheet, codes) || !has_own_features(sheet, codes);
        let are_parts = is_shared && (is_of_issues || !has_own_ids() && is_of_people());
        return if are_parts && has_own_plans { Err(doubt(sheet, tasks)) } else { Ok(are_parts) };
    };
    let cell = |row: usize| sheet.table.rows[row].cell(day);
    let differs = |first, row| cell(first) != cell(row) || sheet.are_of_two_people(first, row);
    let continued = codes.repeats().filter(|&(_, first, row)| differs(first, row)).count();
    if has_own_ends(sheet, codes) && !is_of_issues || !name.is_task() && has_own_ids() && has_own_features(sheet, codes)
    {
        return Ok(false);
    } else if sheet.names[day].is_work_date() || sheet.dialect.timesheet.is_some() {
        return Ok(true);
    } else if continued < 2 || 10 * continued < codes.filled() {
        return Ok(false);
    }
    let is_billed = sheet.named(Name::is_billing).next().is_some() && !sheet.people.is_empty();
    let spread = Spread::of(sheet, codes);
    let is_settled = match name.is_task() {
        true => spread.runs_on() && !is_activity(sheet, tasks, None),
        false => !spread.lasts_throughout() && !has_own_features(sheet, codes),
    };
    if is_billed || is_of_issues || is_settled { Ok(true) } else { Err(doubt(sheet, tasks)) }
}

/// An entry ends on the day that it starts. A row that has a later end of its own is a task.
fn has_own_ends(sheet: &Sheet, tasks: &Codes) -> bool {
    let is_later = |place: usize, row: usize| sheet.rough_date(row, place) > sheet.rough_day(row);
    let rows = spaced(sheet.table.rows.len(), SAMPLE);
    let is_end = |&place: &usize| sheet.day != Some(place) && !tasks.settles(sheet.table, place);
    sheet
        .named(Name::is_finish)
        .filter(is_end)
        .any(|place| 2 * rows.clone().filter(|&row| is_later(place, row)).count() > rows.clone().count())
}

fn doubt(sheet: &Sheet, tasks: &Tasks) -> Error {
    let name = &sheet.table.names[tasks.place()];
    Code::Ambiguous
        .because(format!("several rows have the same `{name}`, and each may be a part of that or a task of its own"))
        .in_column(name)
        .remedy("group_by", name, "to add them up")
        .remedy("group_by", NO_GROUPS, "if each row is a task")
}

/// Whether nearly every person has one row on a task, as against the many rows of work that recurs.
fn is_once_each(sheet: &Sheet, tasks: &Codes) -> bool {
    let pairs = sheet.people.iter().fold(tasks.clone(), |codes, &place| codes.within(&Codes::of(sheet.table, place)));
    10 * pairs.count() >= 9 * pairs.filled()
}

/// Whether the rows of one task differ in more than entries do.
fn has_own_features(sheet: &Sheet, tasks: &Codes) -> bool {
    let is_of_an_entry = |name: &Name| {
        name.is_of_an_entry()
            || name.is_of_a_person()
            || name.is_note()
            || name.is_time_worked()
            || name.is_total()
            || name.is_finish()
            || name.is_task()
            || name.is_money()
    };
    let is_own = |place: &usize| !is_of_an_entry(&sheet.names[*place]) && !sheet.people.contains(place);
    (0..sheet.names.len()).filter(is_own).any(|place| !tasks.settles(sheet.table, place))
}
