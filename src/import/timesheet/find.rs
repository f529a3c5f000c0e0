//! Finds the tasks and the amounts of a timesheet, as they were asked for or as the file shows them.

use super::amounts::{Amounts, Repeated};
use super::sheet::{Sheet, Summing};
use super::tasks::{NO_GROUPS, Tasks};
use super::{evidence, grouping, times};
use crate::error::Error;
use crate::history::fold;
use crate::import::export;
use crate::import::options::Timesheet;

/// Gives none if the table is no timesheet.
pub fn find(sheet: &Sheet, summing: Summing) -> Result<Option<(Tasks, Amounts)>, Error> {
    if summing.group_by.iter().any(|name| fold(name) == NO_GROUPS) {
        return Ok(None);
    }
    let table = sheet.table;
    let is_in_file = |earlier: &&Timesheet| {
        earlier.group_by.iter().chain(&earlier.day).chain([&earlier.amount]).all(|name| table.position(name).is_some())
    };
    let earlier = sheet.dialect.timesheet.as_ref().filter(is_in_file);
    let target = summing.target.or(earlier.map(|earlier| &*earlier.amount));
    let target = target.map(|name| table.require("target", name)).transpose()?;
    let as_before = earlier.map(|earlier| named(sheet, &earlier.group_by, earlier.by_key)).transpose()?.flatten();
    let asked = named(sheet, summing.group_by, false)?.or(as_before.filter(|tasks| tasks.codes.count() > 0));
    let repeated = match earlier {
        Some(earlier) if earlier.repeats_totals => Repeated::Total,
        _ if asked.is_some() || sheet.day.is_some() => Repeated::Part,
        _ if summing.id.is_some() => Repeated::Total,
        _ => Repeated::InDoubt,
    };
    let narrowest = asked.as_ref().filter(|_| sheet.day.is_none()).and_then(|_| grouping::narrowest(sheet).ok()?);
    let tasks = if asked.is_some() { asked } else { evident(sheet, target, summing.may_join)? };
    let Some(tasks) = tasks else { return Ok(None) };
    let amounts = Amounts::find(sheet, target, narrowest.as_ref().unwrap_or(&tasks), repeated)?;
    Ok(Some((tasks, amounts)))
}

fn named(sheet: &Sheet, names: &[String], by_key: bool) -> Result<Option<Tasks>, Error> {
    let places = names.iter().map(|name| sheet.table.require("group_by", name)).collect::<Result<Vec<_>, _>>()?;
    Ok(places.split_last().map(|(&last, outer)| {
        let narrowest = if by_key { Tasks::of_keys(sheet, last) } else { Tasks::of(sheet, last) };
        outer.iter().rev().fold(narrowest, |tasks, &place| tasks.within(Tasks::of(sheet, place)))
    }))
}

fn evident(sheet: &Sheet, target: Option<usize>, may_join: bool) -> Result<Option<Tasks>, Error> {
    let mut times = times::candidates(sheet).into_iter().chain(target);
    let has_entries = match sheet.day {
        Some(day) => times.any(|place| sheet.names[day].is_work_date() || times::fit_their_days(sheet, place)),
        None => !sheet.people.is_empty() && times.next().is_some(),
    };
    if !has_entries || is_export(sheet) {
        return Ok(None);
    }
    if let Some(keyed) = (may_join && sheet.day.is_some()).then(|| grouping::keyed(sheet)).flatten() {
        return Ok(Some(keyed));
    }
    let Some(tasks) = grouping::narrowest(sheet)? else { return Ok(None) };
    Ok(evidence::are_entries(sheet, &tasks)?.then_some(tasks))
}

/// Tempo's timesheet has the headings of Jira's export. But an export has one day for each item.
fn is_export(sheet: &Sheet) -> bool {
    let has_one_day = |id: usize| {
        sheet
            .day
            .is_none_or(|day| !sheet.names[day].is_work_date() && Tasks::of(sheet, id).codes.settles(sheet.table, day))
    };
    export::tracker_of(sheet.table).vendor().columns.id.find(sheet.table).is_some_and(has_one_day)
}
