//! How a set of forecasts fared.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cases::{Case, Promise};
use crate::evaluation::Fit;
use crate::evaluation::verdict::{Contest, miss};
use crate::methods::Interval;
use crate::stats::significance::wilson;
use crate::stats::summary::{mean, quantile, sorted};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    #[schema(example = 3)]
    pub open: usize,
    #[schema(example = 12)]
    pub scored: usize,
    /// Short work finishes first, so a record that is largely open may flatter the model.
    #[schema(example = 0.2)]
    pub open_share: f64,
    /// One for each level that was promised, from the lowest.
    pub levels: Vec<Kept>,
    /// The same for each `p` that was asked for: how often the work stayed within that commitment.
    pub commitments: Vec<Kept>,
    /// Null until something is scored.
    pub bias: Option<Bias>,
}

/// How far the promise of one level was kept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = KeptLevel)]
pub struct Kept {
    #[schema(example = 0.8)]
    pub cl: f64,
    /// How many of the scored forecasts had this level.
    pub count: usize,
    /// The share of them that held. Null if there are none.
    #[schema(example = 0.75)]
    pub hit: Option<f64>,
    /// The true hit rate lies between these, 95 times in 100.
    pub lower: f64,
    pub upper: f64,
    /// Open work that has used more than its upper bound. It is not in `hit`.
    pub certain_misses: usize,
    pub verdict: Fit,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Bias {
    /// The median of actual over estimate. Above 1, work takes more than estimated.
    pub factor: f64,
    /// The sum of the actuals over the sum of `expected`.
    pub summed: f64,
}

/// The team's own estimates beside the model's, on the scored projects that have both.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Team {
    pub count: usize,
    /// The median of actual over the team's estimate.
    pub factor: f64,
    #[serde(flatten)]
    pub contest: Contest,
}

impl Tally {
    pub(super) fn of(cases: &[Case]) -> Self {
        let scored = || cases.iter().filter(|case| case.actual.is_some());
        let open = cases.len() - scored().count();
        let ratios = sorted(cases.iter().filter_map(Case::ratio));
        let summed = mean(scored().filter_map(|case| case.actual)) / mean(scored().map(|case| case.promise.expected));
        Self {
            open,
            scored: cases.len() - open,
            open_share: open as f64 / cases.len().max(1) as f64,
            levels: Kept::of(cases, |promise| &promise.intervals),
            commitments: Kept::of(cases, |promise| &promise.commitments),
            bias: (!ratios.is_empty() && summed.is_finite()).then(|| Bias { factor: quantile(&ratios, 0.5), summed }),
        }
    }

    pub fn at(&self, cl: f64) -> Option<&Kept> {
        self.levels.iter().find(|level| level.cl == cl)
    }
}

impl Kept {
    /// For each level that is among those `promised`, from the lowest.
    fn of(cases: &[Case], promised: fn(&Promise) -> &[Interval]) -> Vec<Self> {
        let mut levels = BTreeMap::<_, (Vec<_>, usize)>::new();
        for case in cases {
            // A level may have been asked for twice.
            let intervals: BTreeMap<_, _> =
                promised(case.promise).iter().map(|interval| (interval.cl.to_bits(), interval)).collect();
            for (level, interval) in intervals {
                let (held, certain_misses) = levels.entry(level).or_default();
                held.extend(case.actual.map(|actual| f64::from(interval.holds(actual))));
                *certain_misses += usize::from(case.is_certain_miss(interval));
            }
        }
        let kept = levels.into_iter().map(|(level, (held, certain_misses))| {
            let hit = (!held.is_empty()).then(|| mean(held.iter().copied()));
            let (lower, upper) = hit.map_or((0.0, 1.0), |hit| wilson(hit, held.len()));
            let (cl, count, hits) = (f64::from_bits(level), held.len(), held.iter().sum::<f64>());
            let among = |count: usize| Fit::of(hits / count.max(1) as f64, count, cl);
            // Open work shows its misses before its hits, so it can cast doubt but cannot fail a level.
            let verdict = among(count).min(among(count + certain_misses).max(Fit::TooFewToTell));
            Self { cl, count, hit, lower, upper, certain_misses, verdict }
        });
        kept.collect()
    }
}

impl Team {
    pub(super) fn of(cases: &[Case]) -> Option<Self> {
        let both =
            cases.iter().filter_map(|case| Some((case.actual?, case.promise.estimate, case.promise.team_estimate?)));
        let misses: Vec<_> =
            both.clone().map(|(actual, ours, theirs)| (miss(ours, actual), miss(theirs, actual))).collect();
        let factor = quantile(&sorted(both.map(|(actual, _, theirs)| actual / theirs)), 0.5);
        (!misses.is_empty()).then(|| Self { count: misses.len(), factor, contest: Contest::of(&misses) })
    }
}
