//! What the pace's own past misses teach. Teams speed up when work piles up, so a signal of demand foretells a miss:
//!
//! ```text
//! signal = w₁ log(arrivals lately / usual) + w₂ log(open work / usual) + w₃ log(long-run pace / forecast)
//! log(finished / forecast) ~ t₆(gain × signal, widening² × the forecast's variance + counting noise)
//! ```
//!
//! The gain and the widening are posterior means, from the forecast that the filter made at the end of each past week.

use serde::{Deserialize, Serialize};

use super::filter::Ahead;
use crate::schedule::Priors;
use crate::schedule::record::{Day, Item, Record};
use crate::schedule::series::{Counts, Window, halved, weekly};
use crate::stats::summary::weighted_mean;

/// How far ahead the forecasts look that are checked.
pub const WEEKS: usize = 8;
const LATELY: f64 = 30.0;
const USUALLY: f64 = 120.0;
/// An open item presses half as much for each so many days of its age.
const URGENCY_HALF_LIFE: f64 = 60.0;
/// Added to the open work, so that one item more does not move a small team's forecast.
const OPEN_ANYWAY: f64 = 8.0;
const MISS_HALF_LIFE_WEEKS: f64 = 78.0;
const GAINS: [f64; 7] = [-0.33, 0.0, 0.33, 0.67, 1.0, 1.33, 1.67];
const WIDENINGS: [f64; 6] = [0.4, 0.55, 0.75, 1.0, 1.35, 1.8];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Correction {
    /// Of the log pace.
    pub shift: f64,
    pub widening: f64,
}

/// A team's finishes and working time by week, and what was forecast at the end of each.
pub struct Weeks<'a> {
    pub window: Window,
    /// For each day, the share of its finishes that counts.
    pub kept: &'a [f64],
    pub counts: &'a [f64],
    pub exposures: &'a [f64],
    pub forecasts: &'a [Ahead],
}

impl Correction {
    pub fn learn(record: &Record, weeks: &Weeks, priors: &Priors) -> Self {
        let (signals, last) = (signals(record, weeks, priors), weeks.counts.len() - 1);
        let misses = (WEEKS / 2..(last + 1).saturating_sub(WEEKS)).map(|week| {
            let (forecast, ahead) =
                (weeks.forecasts[week], |values: &[f64]| values[week + 1..=week + WEEKS].iter().sum::<f64>());
            let padding = forecast.dispersion / 2.0;
            let expected = forecast.log_rate.exp() * ahead(weeks.exposures) + padding;
            (week, ((ahead(weeks.counts) + padding) / expected).ln(), forecast.dispersion / expected)
        });
        let misses: Vec<_> = misses.collect();
        let log_posterior = |gain: f64, widening: f64| {
            let terms = misses.iter().map(|&(week, miss, noise)| {
                let variance = widening * widening * weeks.forecasts[week].variance + noise;
                let density =
                    -0.5 * variance.ln() - 3.5 * ((miss - gain * signals[week]).powi(2) / (5.0 * variance)).ln_1p();
                // The forecasts overlap, so together they count once for each stretch of weeks.
                density * halved((last - week) as f64, MISS_HALF_LIFE_WEEKS) / WEEKS as f64
            });
            terms.sum::<f64>() + priors.demand_gain.at(gain) + priors.widening.at_log(widening)
        };
        let grid = GAINS.map(|gain| WIDENINGS.map(|widening| (gain, widening, log_posterior(gain, widening)))).concat();
        let best = grid.iter().map(|point| point.2).fold(f64::MIN, f64::max);
        let gain = weighted_mean(grid.iter().map(|point| (point.0, (point.2 - best).exp())));
        // A team whose pace never moves is at its limit, and more demand will not move it either.
        let limit = priors.demand_limit * weeks.forecasts[last].variance.sqrt();
        Self {
            shift: (gain * signals[last]).clamp(-limit, limit),
            widening: weighted_mean(grid.iter().map(|point| (point.1, (point.2 - best).exp()))),
        }
    }
}

/// At the end of each week. An export of finished work lacks the latest arrivals, and so gives no signal.
fn signals(record: &Record, weeks: &Weeks, priors: &Priors) -> Vec<f64> {
    if !record.has_raised_dates() || !record.items.iter().any(|item| item.is_open()) {
        return vec![0.0; weeks.counts.len()];
    }
    // What was closed in a clean-up was never pressing.
    let is_cleaned =
        |item: &Item| item.finished().and_then(|day| weeks.window.place(day)).is_some_and(|day| weeks.kept[day] < 1.0);
    let items = || record.items.iter().filter(|item| !is_cleaned(item));
    let raised = items().filter_map(|item| item.raised);
    let arrivals = weekly(&Counts::of(weeks.window, raised, priors.mass_closing).daily);
    let open = open_work(items(), record.today, weeks.counts.len());
    let [lately, usually] = [LATELY, USUALLY].map(|half_life| log_rates(&arrivals, weeks.exposures, half_life));
    let usually_open = log_rates(&open, &vec![1.0; open.len()], USUALLY);
    let long_run = log_rates(weeks.counts, weeks.exposures, USUALLY);
    let signal = |week: usize| {
        let parts = [
            lately[week] - usually[week],
            open[week].ln() - usually_open[week],
            long_run[week] - weeks.forecasts[week].log_rate,
        ];
        parts.iter().zip(priors.demand).map(|(part, weight)| part * weight).sum()
    };
    (0..open.len()).map(signal).collect()
}

/// Exponentially weighted, as they stood at the end of each week.
fn log_rates(amounts: &[f64], exposures: &[f64], half_life: f64) -> Vec<f64> {
    let (kept, mut sums) = (halved(7.0, half_life), (0.0, 0.0));
    let rates = amounts.iter().zip(exposures).map(|(amount, exposure)| {
        sums = (kept * sums.0 + amount, kept * sums.1 + exposure);
        ((sums.0 + 1.0) / sums.1.max(1e-9)).ln()
    });
    rates.collect()
}

/// At the end of each week, with older items counting for less.
fn open_work<'a>(items: impl Iterator<Item = &'a Item>, today: Day, weeks: usize) -> Vec<f64> {
    let week_of = |day: Day| weeks as Day - 1 - (today - day) / 7;
    let urgency = |from: Day, week: Day| halved(f64::from(7 * (week - from)), URGENCY_HALF_LIFE);
    let mut changes = vec![0.0; weeks];
    for item in items {
        let Some((raised, _)) = item.raised.zip(item.last_seen(today)) else { continue };
        let from = week_of(raised);
        for (week, sign) in [(Some(from), 1.0), (item.ended.map(week_of), -1.0)] {
            week.map(|week| week.max(0))
                .into_iter()
                .for_each(|week| changes[week as usize] += sign * urgency(from, week));
        }
    }
    let mut open = 0.0;
    let totals = changes.iter().map(|change| {
        open = open * urgency(0, 1) + change;
        open + OPEN_ANYWAY
    });
    totals.collect()
}
