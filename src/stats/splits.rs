//! Splitting rows into those to learn from and those to test on.

use super::random::{shuffled, stream};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Which repeat of the whole validation it belongs to.
    pub run: usize,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// In each run, every row is tested once.
pub fn folds(rows: usize, folds: usize, runs: usize, seed: u64) -> Vec<Split> {
    let folds = folds.min(rows);
    let of_run = |run: usize| {
        let places = shuffled(rows, &mut stream(seed, u64::MAX - run as u64));
        (0..folds).map(move |fold| {
            let (test, train) = (0..rows).partition(|&row| places[row] % folds == fold);
            Split { run, train, test }
        })
    };
    (0..runs).flat_map(of_run).collect()
}

/// The items at those rows.
pub fn pick<'a, T>(items: &'a [T], rows: &[usize]) -> Vec<&'a T> {
    rows.iter().map(|&row| &items[row]).collect()
}
