//! One method beside another.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::outcomes::{Outcome, Outcomes};
use super::{Level, Scores};
use crate::stats::significance::{a12, wilcoxon};
use crate::stats::summary::mean;

/// By absolute error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    /// Wilcoxon's signed-rank test over the projects: the chance of so large a difference if there were none.
    pub wilcoxon_p: f64,
    /// The chance that this method's error is the larger: that of a run if there are repeats, or else of a project.
    pub a12: f64,
}

impl Comparison {
    pub(super) fn of(own: &Outcomes, other: &Outcomes) -> Self {
        let by_project =
            [own, other].map(|outcomes| outcomes.by_project(Outcome::miss).into_values().collect::<Vec<_>>());
        let by_run = [own, other]
            .map(|outcomes| outcomes.runs().map(|run| mean(run.iter().map(Outcome::miss))).collect::<Vec<_>>());
        let differences: Vec<_> = by_project[0].iter().zip(&by_project[1]).map(|(own, other)| own - other).collect();
        let [own, other] = if by_run[0].len() > 1 { by_run } else { by_project };
        Self { wilcoxon_p: wilcoxon(&differences), a12: a12(&own, &other) }
    }
}

/// Widths can be compared only where hit rates are alike (section 8.2.2).
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct LikeHits {
    /// The highest hit rate that every method reaches.
    pub benchmark: f64,
    /// This method's level whose hit rate is nearest to that.
    #[serde(flatten)]
    pub level: Level,
}

pub(super) fn at_like_hits(methods: &[Scores]) -> Vec<Option<LikeHits>> {
    let benchmark = methods
        .iter()
        .map(|scores| scores.levels.iter().map(|level| level.hit).fold(0.0, f64::max))
        .fold(1.0, f64::min);
    let nearest = |scores: &Scores| {
        scores.levels.iter().copied().min_by(|a, b| (a.hit - benchmark).abs().total_cmp(&(b.hit - benchmark).abs()))
    };
    methods.iter().map(|scores| nearest(scores).map(|level| LikeHits { benchmark, level })).collect()
}
