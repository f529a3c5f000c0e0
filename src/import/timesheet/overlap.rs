//! A task's entries from two timesheets, with none counted twice.
//!
//! For the days that it spans, the new file has the last word on the people whom it names. So an entry that was
//! corrected takes the place of the old one, and a file for each person adds up.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::history::{Entry, TimeLog};

/// Efforts that differ by less are one entry, written in two ways.
const ROUNDING: f64 = 0.01;

/// This many entries may be corrected, whatever else a file holds.
const FEW_CORRECTIONS: usize = 2;
/// A file that repeats this share of the stored entries on its days is a new export of all the work on those.
const NEARLY_ALL: f64 = 0.8;

/// For each pair of a task's stored and new entries, with a note on them all. `spans` are the first and last days of the
/// stored timesheets and of the new one, and `stored_within` counts the stored entries on the new one's days.
pub fn of_files(
    pairs: &[(Option<&TimeLog>, &TimeLog)],
    spans: Option<([i32; 2], [i32; 2])>,
    stored_within: usize,
) -> (Vec<Overlap>, Option<String>) {
    let shared_day = match spans {
        Some(([_, end], [start, later])) if end == start && later > end => Some(end),
        Some(([start, _], [earlier, end])) if end == start && earlier < start => Some(start),
        _ => None,
    };
    let compare = |days: Option<[i32; 2]>| -> Vec<Overlap> {
        let days = |new: &TimeLog| days.map_or([new.first_day(), new.last_day()], |days| days.map(Some));
        let of = |&(stored, new): &(Option<&TimeLog>, _)| Some(Overlap::of(stored?, new, days(new), shared_day));
        pairs.iter().map(|pair| of(pair).unwrap_or_default()).collect()
    };
    let count = |overlaps: &[Overlap], part: fn(&Overlap) -> &[Entry]| {
        overlaps.iter().map(|overlap| part(overlap).len()).sum::<usize>()
    };
    let mut overlaps = compare(None);
    let repeated = count(&overlaps, |overlap| &overlap.repeated);
    if let Some((_, days)) =
        spans.filter(|_| repeated < stored_within && repeated as f64 >= NEARLY_ALL * stored_within as f64)
    {
        overlaps = compare(Some(days));
    }
    let replaced = count(&overlaps, |overlap| &overlap.replaced);
    // An export of the same work repeats most of the entries that it spans. A file that does not is of other work.
    let note = if spans.is_some() && replaced > repeated.max(FEW_CORRECTIONS) {
        overlaps.iter_mut().for_each(Overlap::keep_all);
        "The file has other entries than those stored for the same days and tasks, so they are added to those.".into()
    } else if replaced > 0 {
        format!(
            "Entries that were stored already, and count once: {repeated}. Stored entries that it corrects or no longer has: {replaced}."
        )
    } else {
        format!("Entries that were stored already, and count once: {repeated}.")
    };
    (overlaps, (repeated + replaced > 0).then_some(note))
}

/// A task's stored entries, by what a new file says of them.
#[derive(Default)]
pub struct Overlap {
    /// It says nothing of these.
    kept: Vec<Entry>,
    /// It has these too.
    repeated: Vec<Entry>,
    /// It would have these, if they still stood.
    replaced: Vec<Entry>,
}

impl Overlap {
    /// `days` are the first and last for which the new file has all of the task's entries. `shared_day` is one on which a
    /// file ends and the other begins. Each may have only a part of it.
    fn of(stored: &TimeLog, new: &TimeLog, days: [Option<i32>; 2], shared_day: Option<i32>) -> Self {
        let people: FxHashSet<_> = new.entries.iter().map(|entry| entry.person).collect();
        let are_named = !people.contains(&0) && stored.entries.iter().all(|entry| entry.person != 0);
        let is_named = |entry: &Entry| !are_named || people.contains(&entry.person);
        let ([first, last], mut overlap) = (days, Self::default());
        for of_day in stored.entries.chunk_by(|one, other| one.day == other.day) {
            let day = of_day[0].day;
            let start = new.entries.partition_point(|entry| entry.day < day);
            let mut unmatched =
                Unmatched::of(new.entries[start..].iter().take_while(|entry| entry.day == day), are_named);
            let (repeated, lacking): (Vec<Entry>, Vec<_>) = of_day.iter().partition(|old| unmatched.take(old));
            // A file that was cut off at a number of rows may begin or end in the middle of a day.
            let is_partial =
                day.is_some() && (day == shared_day || unmatched.counts.is_empty() && [first, last].contains(&day));
            let is_spanned = (first..=last).contains(&day) && !is_partial;
            overlap.repeated.extend(repeated);
            for old in lacking {
                if is_spanned && is_named(&old) { &mut overlap.replaced } else { &mut overlap.kept }.push(old);
            }
        }
        overlap
    }

    /// For a file that is of other work on the same days, such as another person's with no names. Only an entry that names
    /// its person is then known to be a repeat.
    fn keep_all(&mut self) {
        self.kept.append(&mut self.replaced);
        self.kept.extend(self.repeated.extract_if(.., |entry| entry.person == 0));
    }

    /// In one order, however they arrived.
    pub fn entries(mut self, new: &TimeLog) -> Vec<Entry> {
        self.kept.extend(&new.entries);
        self.kept.sort_by(Entry::order);
        self.kept
    }
}

/// A day's new entries that no stored one has been found to equal: how many there are of each person and effort.
struct Unmatched {
    counts: BTreeMap<(u32, i64), usize>,
    are_named: bool,
}

impl Unmatched {
    fn of<'a>(entries: impl Iterator<Item = &'a Entry>, are_named: bool) -> Self {
        let mut unmatched = Self { counts: BTreeMap::new(), are_named };
        for entry in entries {
            let key = unmatched.key(entry, 0.0);
            *unmatched.counts.entry(key).or_default() += 1;
        }
        unmatched
    }

    fn key(&self, entry: &Entry, slack: f64) -> (u32, i64) {
        (
            if self.are_named { entry.person } else { 0 },
            (1e6 * (entry.effort + slack * entry.effort.abs())).round() as i64,
        )
    }

    /// Whether one equals this, which then is matched.
    fn take(&mut self, entry: &Entry) -> bool {
        let near = self.key(entry, -ROUNDING)..=self.key(entry, ROUNDING);
        let Some((&key, count)) = self.counts.range_mut(near).next() else { return false };
        *count -= 1;
        if *count == 0 {
            self.counts.remove(&key);
        }
        true
    }
}
