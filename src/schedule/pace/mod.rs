//! The team's pace, in items or in points: where it stands, and where it may go.

mod correction;
mod fan;
pub mod filter;

use std::sync::OnceLock;

use correction::{Correction, WEEKS, Weeks};
pub use fan::{Fan, rank_of};
use filter::{BREAK_GOES_ON, Belief, Candidate, IN_A_BREAK, fading};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grid::{KNOTS, first_passing};
use super::series::{Counts, MIN_FINISHED, Window, halved, weekly};
use super::{Priors, Record};
use crate::stats::random::{Random, stream};
use crate::stats::summary::weighted_mean;

/// Of the items that show what size is usual.
const SIZE_HALF_LIFE: f64 = 120.0;
/// No scenario's pace leaves today's by more than this, on the log scale.
const MAX_CHANGE: f64 = 8.0;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pace {
    candidates: Vec<Candidate>,
    correction: Correction,
    /// What one of the filter's counts stands for. There is none if it counts whole items.
    points_a_count: Option<f64>,
    #[serde(skip)]
    fan: OnceLock<Fan>,
}

/// The pace of a team that sizes its work.
#[derive(Debug, Serialize, Deserialize)]
pub struct Velocity {
    pub pace: Pace,
    /// The mean points of a finished item that has some.
    pub usual_size: f64,
    /// The share of finished items that have points.
    pub sized_share: f64,
}

impl Pace {
    /// `weights` are the calendar's, for each day of the window.
    pub fn fit(record: &Record, window: Window, finishes: &Counts, weights: &[f64], priors: &Priors) -> Self {
        let (counts, exposures) = (weekly(&finishes.daily), weekly(weights));
        let filtered = filter::filter(&counts, &exposures, WEEKS as f64, priors);
        let weeks = Weeks {
            window,
            kept: &finishes.kept,
            counts: &counts,
            exposures: &exposures,
            forecasts: &filtered.forecasts,
        };
        let correction = Correction::learn(record, &weeks, priors);
        Self { candidates: filtered.candidates, correction, points_a_count: None, fan: OnceLock::new() }
    }

    /// There is none unless enough of the finished items have points.
    pub fn in_points(
        &self,
        record: &Record,
        window: Window,
        finishes: &Counts,
        weights: &[f64],
        priors: &Priors,
    ) -> Option<Velocity> {
        let finished = || {
            record.items.iter().filter_map(|item| {
                let day = item.finished()?;
                Some((day, item.points, finishes.kept[window.place(day)?]))
            })
        };
        let mean = |of: &dyn Fn(Option<f64>) -> Option<f64>| {
            let recency = |day: i32| halved(f64::from(window.last - day), SIZE_HALF_LIFE);
            weighted_mean(finished().filter_map(|(day, points, kept)| Some((of(points)?, kept * recency(day)))))
        };
        let (usual_size, sized_share) = (mean(&|points| points), mean(&|points| Some(points.is_some().into())));
        if usual_size <= 0.0 || finished().filter(|(_, points, _)| points.is_some()).count() < MIN_FINISHED {
            return None;
        }
        // In this unit, items that finish at random give counts that vary as Poisson ones do.
        let unit = mean(&|points| Some(points?.powi(2))) / usual_size;
        let daily = window.daily(finished().filter_map(|(day, points, kept)| Some((day, kept * points? / unit))));
        let candidates = filter::filter(&weekly(&daily), &weekly(weights), WEEKS as f64, priors).candidates;
        let pace = Self { candidates, correction: self.correction, points_a_count: Some(unit), fan: OnceLock::new() };
        Some(Velocity { pace, usual_size, sized_share })
    }

    /// The typical amount in a day of working time, now.
    pub fn rate(&self) -> f64 {
        let level = weighted_mean(self.candidates.iter().map(|candidate| (candidate.belief.mean[0], candidate.weight)));
        level.exp() * self.points_a_count.unwrap_or(1.0)
    }

    /// The whole part of an amount is what is done. It is simulated when it is first asked for.
    pub fn fan(&self, seed: u64, priors: &Priors) -> &Fan {
        // Simulating inside `get_or_init` could deadlock, since a waiting rayon thread takes up other work.
        self.fan.get().unwrap_or_else(|| {
            let fan = self.simulate(seed, priors);
            self.fan.get_or_init(|| fan)
        })
    }

    fn simulate(&self, seed: u64, priors: &Priors) -> Fan {
        let mut total = 0.0;
        let up_to = self.candidates.iter().map(|candidate| {
            total += candidate.weight;
            total
        });
        let up_to: Vec<_> = up_to.collect();
        let paths = (0..priors.scenarios).into_par_iter().map(|scenario| {
            let share = (scenario as f64 + 0.5) / priors.scenarios as f64;
            let candidate = &self.candidates[first_passing(up_to.len() - 1, |place| up_to[place] >= share)];
            self.path(candidate, &mut stream(seed, scenario as u64), priors)
        });
        let paths: Vec<_> = paths.collect();
        Fan::new(|knot| paths.iter().map(|path| path[knot]).collect())
    }

    /// A gamma process, which has any dispersion, on a rate that moves as the filter's does.
    fn path(&self, candidate: &Candidate, random: &mut Random, priors: &Priors) -> Vec<f32> {
        let (Belief { mean, covariance: [a, b, c] }, Correction { shift, widening }) =
            (candidate.belief, self.correction);
        let normal = |random: &mut Random| widening * random.sample::<f64, _>(StandardNormal);
        let (common, loading) = (normal(random), b / a.sqrt());
        let mut level = a.sqrt() * common;
        let mut swing = mean[1] + loading * common + (c - loading * loading).max(0.0).sqrt() * normal(random);
        // The first item may be anywhere from just begun to nearly done. Points are rounded.
        let mut done = if self.points_a_count.is_some() { 0.5 } else { random.random_range(0.0..0.999) };
        // A break that is under way lasts a geometric number of further weeks.
        let weeks_away =
            (random.random::<f64>().max(1e-9) / candidate.in_a_break).log(BREAK_GOES_ON.0).floor().max(0.0);
        let (mut path, mut days_away) = (vec![done as f32], 7.0 * weeks_away);
        for days in KNOTS.windows(2).map(|pair| pair[1] - pair[0]) {
            let (weeks, rho) = (days / 7.0, fading(days / 7.0, priors));
            let jump =
                if random.random::<f64>() < candidate.jump_chance * weeks { priors.jump_spread.powi(2) } else { 0.0 };
            let step = (candidate.drift * weeks + jump).sqrt() * normal(random);
            swing = rho * swing + (candidate.swing * (1.0 - rho * rho)).sqrt() * normal(random);
            let change = (level + step / 2.0 + swing).clamp(-MAX_CHANGE, MAX_CHANGE);
            days_away += 7.0 * (candidate.break_share * weeks + random.random::<f64>()).floor();
            let away = days_away.min(days);
            days_away -= away;
            let shape = (days - (1.0 - IN_A_BREAK) * away) * (mean[0] + shift + change).exp() / candidate.dispersion;
            let amount = Gamma::new(shape, candidate.dispersion).map_or(0.0, |gamma| random.sample(gamma));
            done += amount * self.points_a_count.unwrap_or(1.0);
            level += step;
            path.push(done as f32);
        }
        path
    }
}
