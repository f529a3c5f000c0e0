//! Tasks and people that a later timesheet calls by other names. They show by having the same entries on the days that
//! both timesheets cover.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tasks::LEVEL_MARK;
use crate::history::{Entry, TimeLog, WorkItem, fold};

/// Two names are one if this share of each one's entries is the other's too.
const SHARED: f64 = 0.8;
/// Two people may log the same hours on a task once or twice.
const MIN_ENTRIES_OF_A_PERSON: usize = 3;

/// Gives each such item or entry its stored name, and says how many names that was. `stored` is by folded id.
pub fn resolve(items: &mut [WorkItem], stored: &IndexMap<String, WorkItem>, shared_days: [i32; 2]) -> usize {
    let by_path = by_path(items, stored);
    by_path + people(items, stored, shared_days) + tasks(items, stored, shared_days)
}

fn key(item: &WorkItem) -> String {
    fold(item.id.as_deref().unwrap_or_default()).into_owned()
}

/// Hundredths of the history's unit, so that two spellings of one time are equal.
fn rounded(entry: &Entry) -> (Option<i32>, i64) {
    (entry.day, (100.0 * entry.effort).round() as i64)
}

fn on_days(item: &WorkItem, [first, last]: [i32; 2]) -> impl Iterator<Item = &Entry> {
    item.log
        .iter()
        .flat_map(|log| &log.entries)
        .filter(move |entry| entry.day.is_some_and(|day| (first..=last).contains(&day)))
}

/// An export that lacks the client or the project has only the end of a task's id.
fn by_path(items: &mut [WorkItem], stored: &IndexMap<String, WorkItem>) -> usize {
    let endings = |id: &str| {
        id.match_indices(LEVEL_MARK).map(|(place, mark)| id[place + mark.len()..].to_owned()).collect::<Vec<_>>()
    };
    let mut by_ending = FxHashMap::default();
    for (id, item) in stored {
        for ending in endings(id) {
            by_ending.entry(ending).and_modify(|only| *only = None).or_insert(Some(item));
        }
    }
    let mut taken: FxHashSet<_> = items.iter().map(key).collect();
    let mut rename = |item: &mut WorkItem| {
        let id = Some(key(item)).filter(|id| !stored.contains_key(id))?;
        let known = by_ending
            .get(&id)
            .copied()
            .flatten()
            .or_else(|| endings(&id).iter().find_map(|ending| stored.get(ending)))?;
        taken.insert(key(known)).then(|| item.id.clone_from(&known.id))
    };
    items.iter_mut().filter_map(&mut rename).count()
}

fn people(items: &mut [WorkItem], stored: &IndexMap<String, WorkItem>, days: [i32; 2]) -> usize {
    let marks = |item: &WorkItem| {
        let task = stored.get_index_of(&key(item));
        on_days(item, days).map(|entry| (entry.person, (task, rounded(entry)))).collect::<Vec<_>>()
    };
    let mut aliases = alike(stored.values().flat_map(marks), items.iter().flat_map(marks), MIN_ENTRIES_OF_A_PERSON);
    // Two people who both log whole days are alike too.
    let efforts: FxHashSet<_> =
        items.iter().flat_map(|item| on_days(item, days)).map(|entry| (entry.person, rounded(entry).1)).collect();
    aliases
        .retain(|person, _| efforts.iter().filter(|(own, _)| own == person).nth(MIN_ENTRIES_OF_A_PERSON - 1).is_some());
    for log in items.iter_mut().filter_map(|item| item.log.as_mut()).filter(|_| !aliases.is_empty()) {
        let TimeLog { entries, .. } = Arc::make_mut(log);
        entries.iter_mut().for_each(|entry| entry.person = aliases.get(&entry.person).copied().unwrap_or(entry.person));
        entries.sort_by(Entry::order);
    }
    aliases.len()
}

/// One person may log the same hours on two tasks, so the file must repeat other stored tasks, or keep the task's own name.
fn tasks(items: &mut [WorkItem], stored: &IndexMap<String, WorkItem>, days: [i32; 2]) -> usize {
    let marks = |item: &WorkItem| {
        on_days(item, days).map(|entry| (key(item), (entry.person, rounded(entry)))).collect::<Vec<_>>()
    };
    let mut aliases = alike(stored.values().flat_map(marks), items.iter().flat_map(marks), 1);
    let is_repeated =
        items.iter().any(|item| stored.get(&key(item)).is_some_and(|old| on_days(old, days).next().is_some()));
    let last_part = |id: &str| id.rsplit(LEVEL_MARK).next().map(String::from);
    // A key has no spaces, and two keys are two issues.
    aliases.retain(|new, old| {
        !stored.contains_key(new) && new.contains(' ') && (is_repeated || last_part(new) == last_part(old))
    });
    for item in items {
        aliases.get(&key(item)).into_iter().for_each(|old| item.id.clone_from(&stored[old].id));
    }
    aliases.len()
}

/// For each name that only the new entries have, the one that only the stored have and that has the same marks.
fn alike<N: Clone + Eq + Hash, M: Eq + Hash>(
    stored: impl Iterator<Item = (N, M)>,
    new: impl Iterator<Item = (N, M)>,
    at_least: usize,
) -> FxHashMap<N, N> {
    let (stored, new): (Vec<_>, Vec<_>) = (stored.collect(), new.collect());
    let [of_stored, of_new] = [&stored, &new].map(|marks| {
        let mut counts = FxHashMap::<_, usize>::default();
        marks.iter().for_each(|(name, _)| *counts.entry(name).or_default() += 1);
        counts
    });
    let gone: FxHashMap<_, _> =
        stored.iter().filter(|(name, _)| !of_new.contains_key(name)).map(|(name, mark)| (mark, name)).collect();
    let mut shared = IndexMap::<_, usize>::new();
    for (name, mark) in new.iter().filter(|(name, _)| !of_stored.contains_key(name)) {
        gone.get(mark).into_iter().for_each(|old| *shared.entry((name, *old)).or_default() += 1);
    }
    shared.retain(|(name, old), count| {
        *count >= at_least && *count as f64 >= SHARED * of_new[name].max(of_stored[old]) as f64
    });
    let mut taken = FxHashSet::default();
    shared.into_keys().filter(|(_, old)| taken.insert(*old)).map(|(name, old)| (name.clone(), old.clone())).collect()
}
