//! Amounts by day and by week.

use super::record::Day;

/// No pace is learned from fewer finished items.
pub const MIN_FINISHED: usize = 8;
/// The pace of an earlier time says nothing of today's.
const MAX_DAYS: Day = 130 * 7;
/// A day with fewer is never one of mass closing.
const MIN_MASS: f64 = 15.0;
/// Nor is one of a team that closes work on fewer days than this in half a year.
const MIN_ACTIVE_DAYS: usize = 10;
const NEIGHBOURHOOD: usize = 181;
/// A busy day is the busiest of so many.
const BUSY_ONE_IN: usize = 45;

/// The days that a model learns from: from the first finish, or 130 weeks back, to the history's own day.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub first: Day,
    pub last: Day,
}

impl Window {
    pub fn new(first_finish: Day, today: Day) -> Self {
        Self { first: first_finish.max(today - MAX_DAYS + 1), last: today }
    }

    pub fn days(self) -> impl ExactSizeIterator<Item = Day> + Clone {
        self.first..self.last + 1
    }

    pub fn place(self, day: Day) -> Option<usize> {
        (self.first..=self.last).contains(&day).then(|| (day - self.first) as usize)
    }

    pub fn daily(self, amounts: impl IntoIterator<Item = (Day, f64)>) -> Vec<f64> {
        let mut daily = vec![0.0; self.days().len()];
        for (day, amount) in amounts {
            self.place(day).into_iter().for_each(|place| daily[place] += amount);
        }
        daily
    }
}

/// Events by day. A day of mass closing counts as one busy day.
pub struct Counts {
    pub daily: Vec<f64>,
    /// For each day, the share of its events that counts.
    pub kept: Vec<f64>,
}

impl Counts {
    pub fn of(window: Window, days: impl IntoIterator<Item = Day>, mass_closing: f64) -> Self {
        let raw = window.daily(days.into_iter().map(|day| (day, 1.0)));
        let kept = |(place, &count): (usize, &f64)| {
            if count < MIN_MASS {
                return 1.0;
            }
            let from = place.saturating_sub(NEIGHBOURHOOD / 2).min(raw.len().saturating_sub(NEIGHBOURHOOD));
            let near = &raw[from..raw.len().min(from + NEIGHBOURHOOD)];
            let mut active: Vec<_> = near.iter().copied().filter(|count| *count > 0.0).collect();
            if active.len() < MIN_ACTIVE_DAYS {
                return 1.0;
            }
            let busy = *active.select_nth_unstable_by((near.len() / BUSY_ONE_IN).max(1), |a, b| b.total_cmp(a)).1;
            if count > mass_closing * busy { busy / count } else { 1.0 }
        };
        let kept: Vec<_> = raw.iter().enumerate().map(kept).collect();
        Self { daily: raw.iter().zip(&kept).map(|(count, kept)| (count * kept).round()).collect(), kept }
    }
}

/// The last week ends on the last day.
pub fn weekly(daily: &[f64]) -> Vec<f64> {
    daily.rchunks(7).rev().map(|week| week.iter().sum()).collect()
}

pub fn halved(age: f64, half_life: f64) -> f64 {
    (-age / half_life).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(days: impl IntoIterator<Item = Day>) -> f64 {
        Counts::of(Window::new(0, 199), days, 3.0).daily.iter().sum()
    }

    #[test]
    fn a_clean_up_is_not_pace_but_the_ends_of_sprints_are() {
        assert_eq!(counted((0..200).chain([150; 300])), 200.0);
        assert_eq!(counted((0..200).step_by(14).flat_map(|day| [day; 40]).chain(0..200)), 800.0);
        assert_eq!(counted([[20; 90], [110; 90]].concat()), 180.0);
    }
}
