//! Finds the tasks and the amounts of a timesheet, as they were asked for or as the file shows them.

use super::amounts::{self, Amounts, Repeated};
use super::sheet::{Sheet, Summing};
use super::tasks::{self, NO_GROUPS, Tasks};
use crate::error::Error;
use crate::history::fold;
use crate::import::export;
use crate::import::options::Timesheet;

/// Gives none if the table is no timesheet.
pub fn find(sheet: &Sheet, summing: Summing) -> Result<Option<(Tasks, Amounts)>, Error> {
    let table = sheet.table;
    let is_in_file = |earlier: &&Timesheet| {
        earlier.group_by.iter().chain(&earlier.day).chain([&earlier.amount]).all(|name| table.position(name).is_some())
    };
    let earlier = sheet.dialect.timesheet.as_ref().filter(is_in_file).filter(|_| summing.group_by.is_empty());
    let (group_by, by_key) = earlier.map_or((summing.group_by, false), |earlier| (&earlier.group_by, earlier.by_key));
    if group_by.iter().any(|name| fold(name) == NO_GROUPS) {
        return Ok(None);
    }
    let target = summing.target.or(earlier.map(|earlier| &*earlier.amount));
    let target = target.map(|name| table.require("target", name)).transpose()?;
    let repeated = match earlier {
        Some(earlier) if earlier.repeats_totals => Repeated::IsTheTotal,
        _ if !group_by.is_empty() || sheet.day.is_some() => Repeated::IsEachRows,
        _ if summing.id.is_some() => Repeated::IsTheTotal,
        _ => Repeated::IsInDoubt,
    };
    let places = group_by.iter().map(|name| table.require("group_by", name)).collect::<Result<_, _>>()?;
    let (tasks, narrowest) = match Tasks::by(sheet, places, by_key) {
        Some(asked) => (asked, sheet.day.is_none().then(|| tasks::narrowest(sheet).ok()?).flatten()),
        None => match evident(sheet, target, summing.may_join)? {
            Some(evident) => (evident, None),
            None => return Ok(None),
        },
    };
    let amounts = Amounts::find(sheet, target, narrowest.as_ref().unwrap_or(&tasks), repeated)?;
    Ok(Some((tasks, amounts)))
}

fn evident(sheet: &Sheet, target: Option<usize>, may_join: bool) -> Result<Option<Tasks>, Error> {
    let times = amounts::candidates(sheet);
    let has_entries = match sheet.day {
        Some(_) => times.iter().any(|&place| amounts::fit_their_days(sheet, place)),
        None => !sheet.people.is_empty() && (!times.is_empty() || target.is_some()),
    };
    if !has_entries || is_export(sheet) {
        return Ok(None);
    }
    if let Some(keyed) = (may_join && sheet.day.is_some()).then(|| tasks::keyed(sheet)).flatten() {
        return Ok(Some(keyed));
    }
    let Some(tasks) = tasks::narrowest(sheet)? else { return Ok(None) };
    Ok(tasks::are_entries(sheet, &tasks)?.then_some(tasks))
}

/// Tempo's timesheet has the headings of Jira's export. But an export has one day for each item.
fn is_export(sheet: &Sheet) -> bool {
    let id = export::tracker_of(sheet.table).vendor().columns.id.find(sheet.table);
    let has_one_day = |ids: Tasks| {
        sheet.day.is_none_or(|day| !sheet.names[day].is_work_date() && ids.codes.settles(sheet.table, day))
    };
    id.and_then(|id| Tasks::by(sheet, vec![id], false)).is_some_and(has_one_day)
}
