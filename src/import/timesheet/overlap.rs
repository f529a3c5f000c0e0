//! A task's entries from two timesheets, with none counted twice.
//!
//! For the days that it spans, the new file has the last word on the people whom it names. So an entry that was
//! corrected takes the place of the old one, and a file for each person adds up.

use rustc_hash::FxHashSet;

use crate::history::{Entry, TimeLog};

/// Efforts that differ by less are one entry, written in two ways.
const ROUNDING: f64 = 0.01;

/// The stored entries, by what a new file says of them.
#[derive(Default)]
pub struct Overlap {
    /// It says nothing of these.
    pub kept: Vec<Entry>,
    /// It has these too.
    pub repeated: Vec<Entry>,
    /// It would have these, if they still stood.
    pub replaced: Vec<Entry>,
}

impl Overlap {
    /// `shared_day` is one on which a file ends and the other begins. Each may have only a part of it.
    pub fn of(stored: &TimeLog, new: &TimeLog, shared_day: Option<i32>) -> Self {
        let people: FxHashSet<_> = new.entries.iter().map(|entry| entry.person).collect();
        let is_named = |entry: &Entry| entry.person == 0 || people.contains(&0) || people.contains(&entry.person);
        let (first, last, mut overlap) = (new.first_day(), new.last_day(), Self::default());
        for of_day in stored.entries.chunk_by(|one, other| one.day == other.day) {
            let day = of_day[0].day;
            let start = new.entries.partition_point(|entry| entry.day < day);
            let mut unmatched: Vec<_> = new.entries[start..].iter().take_while(|entry| entry.day == day).collect();
            let (repeated, lacking): (Vec<Entry>, Vec<_>) = of_day.iter().partition(|old| {
                unmatched.iter().position(|new| is_same(old, new)).map(|place| unmatched.swap_remove(place)).is_some()
            });
            // A file that was cut off at a number of rows may begin or end in the middle of a day.
            let is_partial =
                day.is_some() && (day == shared_day || unmatched.is_empty() && [first, last].contains(&day));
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
    pub fn keep_all(&mut self) {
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

fn is_same(old: &Entry, new: &Entry) -> bool {
    (old.person == new.person || old.person == 0 || new.person == 0)
        && (old.effort - new.effort).abs() <= ROUNDING * old.effort.abs()
}
