//! What a backtest shows, for someone who must decide whether to rely on the model.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Fit;
use super::outcomes::{Outcome, Outcomes, TotalOutcome};
use crate::methods::Confidence;
use crate::stats::significance::wilcoxon;
use crate::stats::summary::{mean, quantile, sorted};

/// With fewer, a contest is not judged.
const ENOUGH: usize = 15;
const SIGNIFICANCE: f64 = 0.05;
/// A smaller gain may be real, but is not worth a change of habit.
const WORTHWHILE: f64 = 0.05;
/// One wild miss, in log effort, does not decide a contest.
const MAX_MISS: f64 = 5.0;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    /// How many different projects were tested.
    pub projects: usize,
    /// The share of 80% intervals that held.
    pub hit: f64,
    pub ranges: Fit,
    pub against_no_model: Contest,
    pub against_team: Option<Contest>,
    /// Null if the method gives no totals.
    pub totals: Option<Totals>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Better,
    /// No difference that is both significant and worthwhile.
    Same,
    Worse,
    TooFewToTell,
}

/// The model against a yardstick, on the same projects.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Contest {
    pub accuracy: Standing,
    /// The factor by which the model's estimates were out, on average.
    pub miss: f64,
    pub their_miss: f64,
    /// By the interval score at 80%. Null for totals.
    pub ranges: Option<Standing>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Totals {
    pub count: usize,
    /// How many projects a total usually had.
    pub size: usize,
    pub hit: f64,
    pub ranges: Fit,
    pub against_no_model: Contest,
    pub against_team: Option<Contest>,
}

pub(super) fn miss(estimate: f64, actual: f64) -> f64 {
    (estimate.max(0.0) / actual).ln().abs().min(MAX_MISS)
}

impl Verdict {
    /// How its ranges did for single items, and for totals if there were any. It goes by the counts, so that a verdict
    /// which an earlier version stored is worded by today's rule.
    pub fn fits(&self) -> (Fit, Option<Fit>) {
        let level = Confidence::USUAL.get();
        (
            Fit::of(self.hit, self.projects, level),
            self.totals.as_ref().map(|totals| Fit::of(totals.hit, totals.count, level)),
        )
    }

    pub(super) fn of(model: &Outcomes, no_model: &Outcomes, team: &Outcomes) -> Self {
        let against = |theirs: &Outcomes| {
            let paired = |loss: &dyn Fn(&Outcome) -> f64| {
                let ours = model.by_project(loss);
                theirs
                    .by_project(loss)
                    .into_iter()
                    .filter_map(|(row, theirs)| Some((*ours.get(&row)?, theirs)))
                    .collect::<Vec<_>>()
            };
            let scores = paired(&|outcome| outcome.usual.score(outcome.actual).min(10.0 * MAX_MISS));
            Contest {
                ranges: Some(Standing::of(&scores)),
                ..Contest::of(&paired(&|outcome| miss(outcome.estimate, outcome.actual)))
            }
        };
        let held = model.by_project(|outcome| outcome.usual.holds(outcome.actual).into());
        let (projects, hit) = (held.len(), mean(held.into_values()));
        Self {
            projects,
            hit,
            ranges: Fit::of(hit, projects, Confidence::USUAL.get()),
            against_no_model: against(no_model),
            against_team: (!team.items.is_empty()).then(|| against(team)),
            totals: (!model.totals.is_empty()).then(|| Totals::of(&model.totals)),
        }
    }
}

impl Totals {
    fn of(totals: &[TotalOutcome]) -> Self {
        let misses = |theirs: &dyn Fn(&TotalOutcome) -> Option<f64>| -> Vec<_> {
            totals
                .iter()
                .filter_map(|total| Some((miss(total.estimate, total.actual), miss(theirs(total)?, total.actual))))
                .collect()
        };
        let hit = mean(totals.iter().map(|total| total.usual.holds(total.actual).into()));
        Self {
            count: totals.len(),
            size: quantile(&sorted(totals.iter().map(|total| total.size as f64)), 0.5).round() as usize,
            hit,
            ranges: Fit::of(hit, totals.len(), Confidence::USUAL.get()),
            against_no_model: Contest::of(&misses(&|total| Some(total.no_model))),
            against_team: Some(misses(&|total| total.team))
                .filter(|misses| !misses.is_empty())
                .map(|misses| Contest::of(&misses)),
        }
    }
}

impl Contest {
    pub(super) fn of(misses: &[(f64, f64)]) -> Self {
        let (miss, their_miss) =
            (mean(misses.iter().map(|pair| pair.0)).exp(), mean(misses.iter().map(|pair| pair.1)).exp());
        Self { accuracy: Standing::of(misses), miss, their_miss, ranges: None }
    }
}

impl Standing {
    /// From pairs of our loss and theirs. The ranks and the means must point the same way.
    fn of(losses: &[(f64, f64)]) -> Self {
        let differences: Vec<_> = losses.iter().map(|(ours, theirs)| ours - theirs).collect();
        let change = mean(differences.iter().copied()) / mean(losses.iter().map(|pair| pair.1));
        let (ranks, _) = crate::stats::significance::ranks(
            &differences.iter().map(|difference| difference.abs()).collect::<Vec<_>>(),
        );
        let direction: f64 = differences
            .iter()
            .zip(ranks)
            .filter(|(difference, _)| **difference != 0.0)
            .map(|(difference, rank)| rank.copysign(*difference))
            .sum();
        match change {
            _ if losses.len() < ENOUGH => Self::TooFewToTell,
            _ if wilcoxon(&differences) >= SIGNIFICANCE => Self::Same,
            _ if change <= -WORTHWHILE && direction < 0.0 => Self::Better,
            _ if change >= WORTHWHILE && direction > 0.0 => Self::Worse,
            _ => Self::Same,
        }
    }
}
