//! Which rows of a later file are stored already, where there is no id to go by.
//!
//! Equal rows are usually the same project. But in a history of tickets with few columns, new work often equals old
//! work by chance, and to leave that out would lose just the commonest kinds.

use rustc_hash::FxHashMap;

use crate::stats::significance::at_least;

const SIGNIFICANCE: f64 = 0.05;
/// Where this share of rows has a twin, a run of equal rows is better evidence than single ones.
const OFTEN: f64 = 0.1;
const MIN_RUN: usize = 8;

/// For each new row, the stored one that it repeats. Rows are given as fingerprints, in order. Each stored row stands
/// for one new row at most, so rows that really repeat are kept.
pub fn already_stored(stored: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    stored.iter().enumerate().rev().for_each(|(place, row)| places.entry(row).or_default().push(place));
    // Good and Turing's estimate of the chance that a new project equals some old one.
    let chance =
        places.values().map(Vec::len).filter(|count| *count > 1).sum::<usize>() as f64 / stored.len().max(1) as f64;
    let twins: Vec<_> = new.iter().map(|row| places.get_mut(row)?.pop()).collect();
    let count = twins.iter().flatten().count();
    if count == stored.len() || is_a_run_of(stored, new) {
        return twins;
    }
    match overlap(stored, new) {
        length @ MIN_RUN.. if chance >= OFTEN => {
            (0..new.len()).map(|row| (row < length).then(|| stored.len() - length + row)).collect()
        }
        _ if at_least(count, new.len(), chance) < SIGNIFICANCE => twins,
        _ => vec![None; new.len()],
    }
}

/// The sums of the first none, one, two and so on. Runs with one sum hold the same rows, in any order.
fn running_sums<'a>(rows: impl Iterator<Item = &'a u64>) -> Vec<u64> {
    let sums = rows.scan(0u64, |sum, row| {
        *sum = sum.wrapping_add(*row);
        Some(*sum)
    });
    std::iter::once(0).chain(sums).collect()
}

/// Whether the new rows were once stored side by side, as those of one file are.
fn is_a_run_of(stored: &[u64], new: &[u64]) -> bool {
    let (sums, whole) = (running_sums(stored.iter()), running_sums(new.iter())[new.len()]);
    sums.iter().zip(sums.iter().skip(new.len())).any(|(from, to)| to.wrapping_sub(*from) == whole)
}

/// The length of the longest run that ends the stored rows and starts the new ones.
fn overlap(stored: &[u64], new: &[u64]) -> usize {
    let (ends, starts) = (running_sums(stored.iter().rev()), running_sums(new.iter()));
    let is_shared = |&length: &usize| ends[length] == starts[length] && stored.ends_with(&new[..length]);
    (0..=stored.len().min(new.len())).rev().find(is_shared).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::stats::random::stream;

    /// Rows of so many kinds.
    fn rows(count: usize, kinds: u64, seed: u64) -> Vec<u64> {
        let mut random = stream(seed, 0);
        (0..count).map(|_| stream(random.random_range(0..kinds), 1).random()).collect()
    }

    fn added(stored: &[u64], new: &[u64]) -> usize {
        already_stored(stored, new).iter().filter(|twin| twin.is_none()).count()
    }

    #[test]
    fn only_what_is_new_is_added_whether_rows_differ_or_often_repeat() {
        for (kinds, seed) in [u64::MAX, 30].into_iter().flat_map(|kinds| (0..20).map(move |seed| (kinds, seed))) {
            let all = rows(300, kinds, seed);
            let reversed = |rows: &[u64]| rows.iter().rev().copied().collect::<Vec<_>>();
            assert_eq!(added(&all[..250], &all[250..]), 50, "a file of new work");
            assert_eq!(added(&all, &all[250..]), 0, "the same file again");
            assert_eq!(added(&all, &reversed(&all[250..])), 0, "the same file in another order");
            assert_eq!(added(&all[..250], &reversed(&all)), 50, "a file of all work so far");
            assert_eq!(added(&all[..250], &all[220..]), 50, "a file that overlaps the last");
        }
    }

    #[test]
    fn a_row_that_really_repeats_is_kept() {
        let stored = rows(30, u64::MAX, 0);
        assert_eq!(added(&stored, &[1, 1, 2]), 3);
        assert_eq!(added(&stored, &[stored[4], stored[4], 2]), 2);
    }
}
