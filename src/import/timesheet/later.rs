//! A later file for a history that has timesheets, or gains its first.

use std::sync::Arc;

use indexmap::IndexMap;

use super::aliases;
use super::inactivity::Inactivity;
use super::overlap::Overlap;
use crate::error::{Code, Error};
use crate::history::{Column, Effort, Ending, Entry, Role, State, TimeLog, Value, WorkItem, fold, list};
use crate::import::Import;

const EXAMPLES: usize = 3;
/// This many entries may be corrected, whatever else a file holds.
const FEW_CORRECTIONS: usize = 2;

type ById = IndexMap<String, WorkItem>;

/// Makes the file's items whole: with the `stored` entries that it lacks, and beside the stored items that its later days
/// show to have ended.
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
        item.effort = if has_effort { item.effort } else { stored.effort };
        if let Some(log) = &stored.log {
            *item =
                with_entries(item.clone(), item.spent(), TimeLog { ending: Ending::Tracker, ..TimeLog::clone(log) });
        }
    }
    Ok(())
}

fn key(item: &WorkItem) -> Option<String> {
    Some(fold(item.id.as_deref()?).into_owned())
}

/// A tracker often has the same time as the timesheet, or more of it, so the larger figure holds and not their sum.
fn with_entries(item: WorkItem, tracked: f64, log: TimeLog) -> WorkItem {
    let total: f64 = format!("{:.12e}", log.total()).parse().unwrap_or_default();
    WorkItem { effort: Effort::new(total.max(tracked)), log: Some(Arc::new(log)), ..item }
}

fn add_entries(import: &mut Import, mut all: ById) -> Result<(), Error> {
    let Import { history, findings, dialect, present, .. } = import;
    let is_joined = dialect.timesheet.as_ref().is_some_and(|timesheet| timesheet.is_joined);
    let spans = span(all.values()).zip(span(history.items.iter()));
    let shared_day = match spans {
        Some(([_, end], [start, later])) if end == start && later > end => Some(end),
        Some(([start, _], [earlier, end])) if end == start && earlier < start => Some(start),
        _ => None,
    };
    if let Some(([first, last], [start, end])) = spans {
        let renamed = aliases::resolve(&mut history.items, &all, [first.max(start), last.min(end)]);
        findings.warnings.extend(
            (renamed > 0)
                .then(|| format!("Tasks and people that are taken as stored ones under another name: {renamed}.")),
        );
    }
    let (mut changed, mut unknown, mut continuing) = (Vec::new(), Vec::new(), Vec::new());
    for new in std::mem::take(&mut history.items) {
        let (Some(key), Some(log)) = (key(&new), new.log.clone()) else { continue };
        match all.get_full(&key) {
            None if is_joined => unknown.push(new),
            None => changed.push(all.insert_full(key, new).0),
            Some((place, _, stored)) => {
                let overlap = stored.log.as_ref().map(|stored| Overlap::of(stored, &log, shared_day));
                continuing.push((place, new, log, overlap.unwrap_or_default()));
            }
        }
    }
    findings.warnings.extend(settle_overlaps(continuing.iter_mut().map(|(.., overlap)| overlap).collect()));
    for (place, new, log, overlap) in continuing {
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
    findings.warnings.extend((!unknown.is_empty()).then(|| {
        let examples = list(unknown.iter().take(EXAMPLES).filter_map(|item| item.id.as_deref()));
        format!(
            "Tasks that the history does not have, whose time is left out: {}, such as {examples}. Add a newer export that has them, and then this file again.",
            unknown.len()
        )
    }));
    Ok(())
}

/// An export of the same work repeats most of the entries that it spans. A file that does not is of other work.
fn settle_overlaps(mut overlaps: Vec<&mut Overlap>) -> Option<String> {
    let count = |part: fn(&Overlap) -> &[Entry]| overlaps.iter().map(|overlap| part(overlap).len()).sum::<usize>();
    let (repeated, replaced) = (count(|overlap| &overlap.repeated), count(|overlap| &overlap.replaced));
    let has_days = overlaps.iter().flat_map(|overlap| &overlap.replaced).any(|entry| entry.day.is_some());
    if has_days && replaced > repeated.max(FEW_CORRECTIONS) {
        overlaps.iter_mut().for_each(|overlap| overlap.keep_all());
        return Some(
            "The file has other entries than those stored for the same days and tasks, so they are added to those."
                .into(),
        );
    }
    let corrected = if replaced > 0 {
        format!(" Stored entries that it corrects or no longer has: {replaced}.")
    } else {
        String::new()
    };
    (repeated + replaced > 0)
        .then(|| format!("Entries that were stored already, and count once: {repeated}.{corrected}"))
}

/// The first and last day of any entry.
fn span<'a>(items: impl Iterator<Item = &'a WorkItem> + Clone) -> Option<[i32; 2]> {
    let logs = items.filter_map(|item| item.log.as_deref());
    Some([logs.clone().filter_map(TimeLog::first_day).min()?, logs.filter_map(TimeLog::last_day).max()?])
}

fn continued(stored: &WorkItem, new: &WorkItem, log: &TimeLog, entries: Vec<Entry>) -> WorkItem {
    let none = TimeLog { entries: Vec::new(), ending: Ending::Tracker };
    let before = stored.log.as_deref().unwrap_or(&none);
    if before.ending == Ending::Tracker {
        let tracked = if stored.spent() > before.total() * (1.0 + 1e-9) { stored.spent() } else { 0.0 };
        return with_entries(stored.clone(), tracked, TimeLog { entries, ending: Ending::Tracker });
    }
    let [(newer, ending), (older, _)] = match log.last_day() >= before.last_day() {
        true => [(new, log.ending), (stored, before.ending)],
        false => [(stored, before.ending), (new, log.ending)],
    };
    let values =
        newer.values.iter().zip(&older.values).map(|(newer, older)| if newer.is_missing() { older } else { newer });
    let item = WorkItem { id: stored.id.clone(), values: values.cloned().collect(), ..newer.clone() };
    with_entries(item, 0.0, TimeLog { entries, ending })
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
