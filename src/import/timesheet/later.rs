//! A later file for a history that has timesheets, or gains its first.

use std::sync::Arc;

use indexmap::IndexMap;

use super::inactivity::Inactivity;
use super::{aliases, overlap};
use crate::error::{Code, Error};
use crate::history::{Column, Effort, Ending, Entry, Role, State, TimeLog, Value, WorkItem, fold, list};
use crate::import::Import;

const EXAMPLES: usize = 3;

type ById = IndexMap<String, WorkItem>;

/// Joins a file's items with the `stored` entries. Afterwards the import holds each item that is to change, as it is to be
/// stored. That includes stored items that the file does not name, if its later days show that they have ended.
pub fn join(import: &mut Import, stored: impl IntoIterator<Item = WorkItem>) -> Result<(), Error> {
    let width = import.history.columns.len();
    let keyed = stored.into_iter().filter_map(|mut item| {
        item.values.resize(width, Value::Missing);
        Some((key(&item)?, item))
    });
    let stored: ById = keyed.collect();
    if import.history.items.iter().any(|item| item.log.is_some()) {
        return add_entries(import, stored);
    }
    let has_effort = Role::Target.among(&import.history.columns).is_some_and(|target| import.present[target]);
    let is_joined = |item: &WorkItem| item.log.as_ref().is_none_or(|log| log.ending == Ending::Tracker);
    let is_known = |item: &WorkItem| key(item).is_some_and(|key| stored.contains_key(&key));
    if !has_effort && !stored.values().any(is_joined) && !import.history.items.iter().any(is_known) {
        let examples = list(stored.values().take(EXAMPLES).filter_map(|item| item.id.as_deref()));
        return Err(Code::InvalidValue.because(format!(
            "the file has none of the ids that the history's timesheets give their tasks, such as {examples}, so the two cannot be joined"
        )));
    }
    for item in &mut import.history.items {
        let Some(stored) = key(item).and_then(|key| stored.get(&key)) else { continue };
        match &stored.log {
            Some(log) => {
                let tracked = if has_effort { item.effort } else { log.tracked };
                *item = with_entries(item.clone(), TimeLog { ending: Ending::Tracker, tracked, ..TimeLog::clone(log) });
            }
            None => item.effort = if has_effort { item.effort } else { stored.effort },
        }
    }
    Ok(())
}

fn key(item: &WorkItem) -> Option<String> {
    Some(fold(item.id.as_deref()?).into_owned())
}

/// A tracker often has the same time as the timesheet, or more of it, so the larger figure holds and not their sum.
fn with_entries(item: WorkItem, log: TimeLog) -> WorkItem {
    let total: f64 = format!("{:.12e}", log.total()).parse().unwrap_or_default();
    WorkItem { effort: Effort::new(total.max(log.tracked.map_or(0.0, Effort::get))), log: Some(Arc::new(log)), ..item }
}

fn add_entries(import: &mut Import, mut all: ById) -> Result<(), Error> {
    let Import { history, findings, dialect, present, .. } = import;
    let is_joined = dialect.timesheet.as_ref().is_some_and(|timesheet| timesheet.is_joined);
    let spans = span(all.values()).zip(span(history.items.iter()));
    if let Some(([first, last], [start, end])) = spans {
        let renamed = aliases::resolve(&mut history.items, &all, [first.max(start), last.min(end)]);
        findings.warnings.extend(
            (renamed > 0)
                .then(|| format!("Tasks and people that are taken as stored ones under another name: {renamed}.")),
        );
    }
    let is_within = |day: &i32| spans.is_some_and(|(_, [first, last])| (first..=last).contains(day));
    let stored_within =
        all.values().filter_map(|item| item.log.as_ref()).flat_map(|log| log.days()).filter(is_within).count();
    let (mut changed, mut unknown, mut continuing) = (Vec::new(), Vec::new(), Vec::new());
    for new in std::mem::take(&mut history.items) {
        let (Some(key), Some(log)) = (key(&new), new.log.clone()) else { continue };
        match all.get_full(&key) {
            None if is_joined => unknown.push(new),
            None => changed.push(all.insert_full(key, new).0),
            Some((.., WorkItem { log: Some(stored), .. })) if stored.is_running_total != log.is_running_total => {
                let cause =
                    "one of this file and the history's timesheets has running totals, and the other each day's time";
                return Err(Code::InvalidValue.because(cause));
            }
            Some((place, ..)) => continuing.push((place, new, log)),
        }
    }
    let pairs: Vec<_> = continuing.iter().map(|(place, _, log)| (all[*place].log.as_deref(), &**log)).collect();
    let (overlaps, note) = overlap::of_files(&pairs, spans, stored_within);
    findings.warnings.extend(note);
    for ((place, new, log), overlap) in continuing.into_iter().zip(overlaps) {
        all[place] = continued(&all[place], &new, &log, overlap.entries(&log));
        changed.push(place);
    }
    if changed.is_empty() && !unknown.is_empty() {
        let examples = list(unknown.iter().take(EXAMPLES).filter_map(|item| item.id.as_deref()));
        return Err(Code::InvalidValue.because(format!(
            "the file is a timesheet, and none of its tasks is in the history: it names {examples}. Its entries need the items' ids"
        )));
    }
    let as_of = history.as_of.map(|day| day.to_epoch_days());
    let inactivity = Inactivity::of(all.values().filter_map(|item| item.log.as_deref()), as_of);
    for (place, item) in all.values_mut().enumerate() {
        let before = item.state;
        follow_entries(item, &history.columns, inactivity);
        changed.extend((item.state != before).then_some(place));
    }
    changed.sort_unstable();
    changed.dedup();
    history.items = changed.into_iter().map(|place| all[place].clone()).collect();
    present.fill(true);
    // The file alone does not show which items are finished.
    findings.forget_unfinished();
    findings.warnings.extend((!unknown.is_empty()).then(|| {
        let examples = list(unknown.iter().take(EXAMPLES).filter_map(|item| item.id.as_deref()));
        format!(
            "Tasks that the history does not have, whose time is left out: {}, such as {examples}. Add a newer export that has them, and then this file again.",
            unknown.len()
        )
    }));
    Ok(())
}

/// The first and last day of any entry.
fn span<'a>(items: impl Iterator<Item = &'a WorkItem> + Clone) -> Option<[i32; 2]> {
    let logs = items.filter_map(|item| item.log.as_deref());
    Some([logs.clone().filter_map(TimeLog::first_day).min()?, logs.filter_map(TimeLog::last_day).max()?])
}

fn continued(stored: &WorkItem, new: &WorkItem, log: &TimeLog, entries: Vec<Entry>) -> WorkItem {
    let Some(before) = stored.log.as_deref().filter(|before| before.ending != Ending::Tracker) else {
        let tracked = stored.log.as_ref().map_or(stored.effort, |before| before.tracked);
        return with_entries(stored.clone(), TimeLog { entries, ending: Ending::Tracker, tracked, ..*log });
    };
    let [(newer, ending), (older, _)] = match log.last_day() >= before.last_day() {
        true => [(new, log.ending), (stored, before.ending)],
        false => [(stored, before.ending), (new, log.ending)],
    };
    let values =
        newer.values.iter().zip(&older.values).map(|(newer, older)| if newer.is_missing() { older } else { newer });
    let item = WorkItem { id: stored.id.clone(), values: values.cloned().collect(), ..newer.clone() };
    with_entries(item, TimeLog { entries, ending, ..*log })
}

/// Sets the days, and perhaps the state, of an item that only timesheets tell of.
fn follow_entries(item: &mut WorkItem, columns: &[Column], inactivity: Option<Inactivity>) {
    let Some(log) = item.log.clone().filter(|log| log.ending != Ending::Tracker && log.last_day().is_some()) else {
        return;
    };
    let mut set = |role: Role, day: Option<i32>| {
        role.among(columns)
            .into_iter()
            .for_each(|place| item.values[place] = day.map_or(Value::Missing, |day| Value::Number(day.into())));
    };
    set(Role::Started, log.first_day());
    if let Some(inactivity) = inactivity.filter(|_| log.ending == Ending::Inactivity) {
        let has_ended = inactivity.has_ended(&log);
        set(Role::Date, log.last_day().filter(|_| has_ended));
        item.state = if has_ended { State::Finished } else { State::Open };
    }
}
