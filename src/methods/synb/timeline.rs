//! The order in which a history is learned: by date where it has dates, and otherwise at random.

use std::ops::Range;

use crate::history::{Column, Project, Role, TrainingSet};
use crate::stats::random::{shuffled, stream};

/// The time of work to come, and of all work in a history with no dates.
pub const NOW: f64 = 1.0;

pub struct Timeline<'a> {
    pub history: &'a TrainingSet,
    /// Positions among the history's projects.
    pub rows: Vec<usize>,
    pub is_dated: bool,
}

impl<'a> Timeline<'a> {
    pub fn of(history: &'a TrainingSet, seed: u64) -> Self {
        let mut rows = shuffled(history.projects.len(), &mut stream(seed, u64::MAX));
        let date = history.column_with(Role::Date);
        let days: Vec<_> =
            history.projects.iter().map(|project| project.values[date?].number().map(|day| day as i64)).collect();
        let mut distinct: Vec<_> = days.iter().flatten().collect();
        let mostly_dated = 2 * distinct.len() >= rows.len();
        distinct.sort_unstable();
        distinct.dedup();
        // Fewer than four dates say little about change.
        let is_dated = mostly_dated && distinct.len() >= 4;
        if is_dated {
            // Projects with no date come first, as the oldest.
            rows.sort_by_key(|&row| days[row]);
        }
        Self { history, rows, is_dated }
    }

    pub fn keeping(&self, keep: impl Fn(&Project) -> bool) -> Self {
        Self { rows: self.rows.iter().copied().filter(|&row| keep(&self.history.projects[row])).collect(), ..*self }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> &'a [Column] {
        &self.history.columns
    }

    pub fn projects(&self) -> Vec<&'a Project> {
        self.rows.iter().map(|&row| &self.history.projects[row]).collect()
    }

    /// How far into the history a place is, from 0 to 1. With no dates, all work is of the present.
    pub fn time(&self, place: usize) -> f64 {
        if self.is_dated { place as f64 / self.len() as f64 } else { NOW }
    }

    /// How much each project says about the errors to come.
    pub fn weights(&self) -> Vec<f64> {
        if self.is_dated { recency(self.len()) } else { vec![1.0; self.len()] }
    }

    /// For each project, the days from when it was raised to when it finished.
    pub fn durations(&self) -> Vec<Option<f64>> {
        let (date, created) = (self.history.column_with(Role::Date), self.history.column_with(Role::Created));
        self.projects()
            .iter()
            .map(|project| Some(project.values[date?].number()? - project.values[created?].number()?))
            .collect()
    }
}

/// Weights that halve with each eighth of the history, or each 100 projects if that is more, back from the last.
pub fn recency(count: usize) -> Vec<f64> {
    let half_life = (count as f64 / 8.0).max(100.0);
    (0..count).rev().map(|age| (-(age as f64) / half_life).exp2()).collect()
}

pub fn tenths(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..10).map(move |tenth| tenth * count / 10..(tenth + 1) * count / 10)
}
