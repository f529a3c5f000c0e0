//! How finishes are spread over the calendar:
//!
//! ```text
//! weight(day) = weekday × place in the sprint × year's end
//! ```
//!
//! The weights average 1, so their sum is a length of working time, in days.

use chrono::{Datelike, Weekday};
use serde::{Deserialize, Serialize};

use super::Priors;
use super::record::{Day, date_of};
use super::series::{Window, halved};

/// Finishes that are taken to have been seen already, from Monday on.
const USUAL_WEEK: [f64; 7] = [2.0, 2.0, 2.0, 2.0, 2.0, 0.05, 0.05];
const WEEKDAY_HALF_LIFE: f64 = 365.0;
/// A weekday is a working day if work is finished on it this often, relative to the five busiest.
const WORKING_SHARE: f64 = 1.0 / 3.0;
/// A day is compared with those within this many days of it.
const NEARBY: usize = 42;
/// A longer one must do better than that of one week.
const CYCLE_LENGTHS: [usize; 4] = [7, 14, 21, 28];
/// How many finishes the prior of an even cycle is worth. Each is tried.
const CYCLE_PRIORS: [f64; 3] = [0.1, 1.0, 6.0];
const CYCLE_HALF_LIFE: f64 = 180.0;

/// Whether the team works on each weekday, from Monday on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkingWeek([bool; 7]);

impl Default for WorkingWeek {
    fn default() -> Self {
        Self([true, true, true, true, true, false, false])
    }
}

impl WorkingWeek {
    /// `activity` is how often work was finished on each weekday.
    fn of(activity: [f64; 7]) -> Self {
        let mut busiest = activity;
        busiest.sort_by(|a, b| b.total_cmp(a));
        let shown = activity.map(|own| own >= WORKING_SHARE * busiest[..5].iter().sum::<f64>() / 5.0);
        // A team that closes its work on one or two weekdays still works on the others.
        let is_whole = Self(shown).days().count() >= 4;
        Self(std::array::from_fn(|day| shown[day] || !is_whole && Self::default().0[day]))
    }

    pub fn days(self) -> impl Iterator<Item = Weekday> {
        (0..7u8).filter(move |day| self.0[usize::from(*day)]).filter_map(|day| Weekday::try_from(day).ok())
    }

    /// The working time in a day, if it is the same on all working days.
    pub(super) fn even_weight(self, day: Day) -> f64 {
        f64::from(self.0[weekday(day)]) * 7.0 / self.days().count() as f64
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calendar {
    pub working: WorkingWeek,
    weekdays: [f64; 7],
    /// By the day's remainder. It has one entry if sprints do not show.
    cycle: Vec<f64>,
    pub year_end: f64,
}

fn weekday(day: Day) -> usize {
    // Day 0 was a Thursday.
    (day + 3).rem_euclid(7) as usize
}

fn is_year_end(day: Day) -> bool {
    let date = date_of(day);
    matches!((date.month(), date.day()), (12, 24..) | (1, 1))
}

impl Calendar {
    /// All working days are alike in it.
    pub fn even(working: WorkingWeek) -> Self {
        let weekdays = std::array::from_fn(|day| working.even_weight(day as Day - 3));
        Self { working, weekdays, cycle: vec![1.0], year_end: 1.0 }
    }

    pub fn fit(window: Window, daily: &[f64], priors: &Priors) -> Self {
        let (mut counts, mut activity) = (USUAL_WEEK, USUAL_WEEK);
        for (day, count) in window.days().zip(daily) {
            let weight = halved(f64::from(window.last - day), WEEKDAY_HALF_LIFE);
            counts[weekday(day)] += weight * count;
            activity[weekday(day)] += weight * count.min(1.0);
        }
        let working = WorkingWeek::of(activity);
        let total: f64 = counts.iter().sum();
        let weekdays = counts.map(|count| 7.0 * count / total);
        let mut calendar = Self { working, weekdays, cycle: vec![1.0], year_end: 1.0 };

        let (holidays, ordinary): (Vec<_>, Vec<_>) =
            calendar.against_nearby(window, daily).into_iter().partition(|day| is_year_end(day.day));
        let prior = priors.year_end_evidence;
        let seen = holidays.iter().map(|day| day.count).sum::<f64>() + prior * priors.year_end_pace;
        calendar.year_end = (seen / (holidays.iter().map(|day| day.expected).sum::<f64>() + prior)).min(1.0);

        let cycles = CYCLE_LENGTHS.iter().flat_map(|&length| CYCLE_PRIORS.map(|prior| cycle(&ordinary, length, prior)));
        if let Some((_, factors)) =
            cycles.filter(|(evidence, _)| *evidence > priors.cycle_evidence).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let weighted = factors.iter().zip(0..).map(|(factor, day)| factor * weekdays[weekday(day)]);
            let mean = weighted.sum::<f64>() / factors.len() as f64;
            calendar.cycle = factors.iter().map(|factor| factor / mean).collect();
        }
        calendar
    }

    pub fn weight(&self, day: Day) -> f64 {
        self.weekdays[weekday(day)] * self.cycle[day.rem_euclid(self.cycle.len() as Day) as usize] * self.season(day)
    }

    /// The same, if work were closed as it was done, and not on particular days.
    pub fn even_weight(&self, day: Day) -> f64 {
        self.working.even_weight(day) * self.season(day)
    }

    fn season(&self, day: Day) -> f64 {
        if is_year_end(day) { self.year_end } else { 1.0 }
    }

    /// In days, if finishes show one.
    pub fn sprint_length(&self) -> Option<usize> {
        Some(self.cycle.len()).filter(|length| *length > 7)
    }

    fn against_nearby(&self, window: Window, daily: &[f64]) -> Vec<Compared> {
        let mut sums = vec![(0.0, 0.0)];
        for (day, count) in window.days().zip(daily) {
            let ((counts, weights), is_ordinary) = (sums[sums.len() - 1], f64::from(!is_year_end(day)));
            sums.push((counts + is_ordinary * count, weights + is_ordinary * self.weight(day)));
        }
        let compared = window.days().zip(daily).enumerate().map(|(place, (day, &count))| {
            let (from, to) = (sums[place.saturating_sub(NEARBY)], sums[daily.len().min(place + NEARBY)]);
            Compared { day, count, expected: self.weight(day) * (to.0 - from.0) / (to.1 - from.1).max(1e-9) }
        });
        compared.collect()
    }
}

/// A day's finishes, and those that its weekday and the pace around it lead one to expect.
struct Compared {
    day: Day,
    count: f64,
    expected: f64,
}

/// Each day of a cycle gets a factor, under a gamma prior. The evidence for them is the quasi-Poisson log likelihood
/// that they gain when each day is forecast from earlier cycles.
fn cycle(days: &[Compared], length: usize, prior: f64) -> (f64, Vec<f64>) {
    let squares: f64 = days.iter().map(|day| (day.count - day.expected).powi(2)).sum();
    let dispersion = (squares / days.iter().map(|day| day.expected).sum::<f64>()).max(1.0);
    let (mut seen, mut evidence) = (vec![(0.0, 0.0); length], 0.0);
    let factor = |(count, expected): (f64, f64)| (count + prior) / (expected + prior);
    let [by_day, by_cycle] = [1, length].map(|days| halved(days as f64, CYCLE_HALF_LIFE));
    for &Compared { day, count, expected } in days {
        let (slot, count, expected) =
            (&mut seen[day.rem_euclid(length as Day) as usize], count / dispersion, expected / dispersion);
        evidence = by_day * evidence + count * factor(*slot).ln() - expected * (factor(*slot) - 1.0);
        *slot = (by_cycle * slot.0 + count, by_cycle * slot.1 + expected);
    }
    (evidence, seen.into_iter().map(factor).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(count: impl Fn(Day) -> f64) -> Calendar {
        let window = Window::new(20_100, 20_400);
        Calendar::fit(window, &window.days().map(count).collect::<Vec<_>>(), &Priors::default())
    }

    #[test]
    fn the_working_week_is_the_teams_own() {
        let from_sunday = fitted(|day| f64::from(![4, 5].contains(&weekday(day))));
        assert_eq!(from_sunday.working, WorkingWeek([true, true, true, true, false, false, true]));
        assert_eq!(from_sunday.sprint_length(), None);
        assert_eq!(fitted(|day| 9.0 * f64::from(weekday(day) == 4)).working, WorkingWeek::default());
    }

    #[test]
    fn the_ends_of_sprints_are_learned() {
        for length in [14, 21] {
            let calendar = fitted(|day| 20.0 * f64::from(day % length == 1));
            assert_eq!(calendar.sprint_length(), Some(length as usize));
            assert!(calendar.weight(420 * 48 + 1) > 0.8 * f64::from(length), "{calendar:?}");
        }
    }
}
