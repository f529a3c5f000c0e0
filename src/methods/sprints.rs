//! A table of sprints, each with the points that were done and the effort that the team had.
//!
//! Capacity hardly changes from sprint to sprint, so a regression would find that more points take no more effort.
//! What the sprints show is the velocity `v`, in points for each unit of effort, and how much one sprint's varies:
//!
//! ```text
//! log effort(points) ~ Student's t about log(points / v), with variance  cv² / sprints + drift²  +  cv² × usual / points
//! ```
//!
//! The first part is the doubt about `v`, which all work shares. The second averages out over many sprints.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Distribution;
use super::synb::{Loadings, RunCorrelation};
use crate::history::{Column, Role, TrainingSet, Value};

/// A sprint's points vary by about this share, as if so many sprints had shown it.
const PRIOR_VARIATION: (f64, f64) = (0.25, 2.0);
/// How far the velocity may move from that of the past, on the log scale.
const DRIFT: f64 = 0.05;
/// Of log effort, for work that is a small part of one sprint.
const MAX_OWN_VARIANCE: f64 = 0.5;

#[derive(Debug, Serialize, Deserialize)]
pub struct SprintModel {
    column: usize,
    velocity: f64,
    /// The points of a sprint, on average. They stand in where a question gives none.
    usual: f64,
    /// The square of the coefficient of variation.
    variation: f64,
    sprints: f64,
}

struct LogStudent {
    location: f64,
    scale: f64,
    shape: StudentsT,
    /// That of the log-normal of the same variance, since its own mean is infinite.
    expected: f64,
}

impl SprintModel {
    /// The column of points, if these are the columns of a table of sprints.
    pub fn points_column(columns: &[Column]) -> Option<usize> {
        columns.iter().position(|column| column.proportional && column.role == Role::Feature)
    }

    /// There is none unless the history is a table of sprints, some of which have points. One with 0 points counts.
    pub fn fit(history: &TrainingSet) -> Option<Self> {
        let column = Self::points_column(&history.columns)?;
        let rows = history
            .projects
            .iter()
            .filter_map(|sprint| Some((sprint.values[column].number()?.max(0.0), sprint.effort.get())));
        let (sprints, total) = (rows.clone().count() as f64, rows.clone().map(|(points, _)| points).sum::<f64>());
        let (velocity, usual) = (total / rows.clone().map(|(_, effort)| effort).sum::<f64>(), total / sprints);
        let squares: f64 =
            rows.map(|(points, effort)| (points - velocity * effort).powi(2) / (velocity * effort * usual)).sum();
        let (prior, worth) = PRIOR_VARIATION;
        let variation = (squares + worth * prior * prior) / (sprints - 1.0 + worth);
        (total > 0.0).then_some(Self { column, velocity, usual, variation, sprints })
    }

    fn points(&self, values: &[Value]) -> f64 {
        values[self.column].number().filter(|points| *points > 0.0).unwrap_or(self.usual)
    }

    pub fn log_estimate(&self, values: &[Value]) -> f64 {
        (self.points(values) / self.velocity).ln()
    }

    pub fn forecast(&self, values: &[Value]) -> (impl Distribution + use<>, Loadings) {
        let shared = self.variation / self.sprints + DRIFT * DRIFT;
        let own = (self.variation * self.usual / self.points(values)).ln_1p().min(MAX_OWN_VARIANCE);
        let freedom = self.sprints + PRIOR_VARIATION.1;
        let (shape, scale) =
            (StudentsT::new(0.0, 1.0, freedom).expect("it has degrees of freedom"), (shared + own).sqrt());
        let half_variance = |squared_scale: f64| squared_scale * freedom / (freedom - 2.0) / 2.0;
        // It is the means that add up, so that many small items take as long as one large one.
        let location = self.log_estimate(values) - half_variance(own);
        let effort = LogStudent { location, scale, shape, expected: (location + half_variance(shared + own)).exp() };
        (effort, Loadings::on_level((shared / (shared + own)).sqrt(), RunCorrelation::default()))
    }
}

impl Distribution for LogStudent {
    fn quantile(&self, probability: f64) -> f64 {
        (self.location + self.scale * self.shape.inverse_cdf(probability)).exp().min(f64::MAX)
    }

    fn probability(&self, effort: f64) -> f64 {
        if effort > 0.0 { self.shape.cdf((effort.ln() - self.location) / self.scale) } else { 0.0 }
    }

    fn expected(&self) -> f64 {
        self.expected
    }
}
