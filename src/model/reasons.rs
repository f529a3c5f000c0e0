//! Why an estimate is what it is. Each feature gets its Shapley value, on log effort.
//!
//! The difference from a typical project is then shared out in proportion to those values (the logarithmic mean Divisia
//! index), so that the reasons add up in the history's unit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::shapley::Background;
use super::{Model, Precedents};
use crate::history::{DAYS_OPEN, Description, SHARE_COMPLETE, Value, excerpt, spell};

/// A smaller factor is left in the rest.
const LEAST_FACTOR: f64 = 1.005;
/// As many past projects are used as keep to about this many estimates.
const ESTIMATES: usize = 1_500;
const MAX_REFERENCES: usize = 300;
/// A method on raw effort may estimate 0. That counts as this share of the smallest past effort.
const FLOOR: f64 = 0.01;

/// `typical`, plus each `effort`, plus `rest_effort`, is the estimate before any allowance for scope growth. So is
/// `typical`, times each `factor`, times `rest`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Why {
    /// What the model says of a typical past project.
    pub typical: f64,
    /// Strongest first.
    pub factors: Vec<Contribution>,
    /// The effects that are each under half a percent, and those of features past the weightiest 24.
    pub rest: f64,
    #[serde(default)]
    pub rest_effort: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Contribution {
    /// A feature, `days_open`, `spent` or `share_complete`.
    #[schema(example = "kloc")]
    pub feature: String,
    /// Empty if it is blank.
    #[schema(example = "40")]
    pub value: String,
    /// Above 1, it pushes the estimate up.
    #[schema(example = 1.8)]
    pub factor: f64,
    /// What it adds to the estimate, in the history's unit. It may be negative.
    #[schema(example = 94.0)]
    #[serde(default)]
    pub effort: f64,
}

impl Why {
    /// `estimate` is the project's. There is none if there are no past projects to compare with.
    pub fn of(model: &Model, precedents: &Precedents, project: &Description, estimate: f64) -> Option<Self> {
        let floor = FLOOR * precedents.least_effort?;
        let median = |project: &Description| model.forecast(project).effort.median();
        let unreported = Description { share_complete: None, ..project.clone() };
        let when_spent = if project.share_complete.is_some() { median(&unreported) } else { estimate };
        let unstarted = Description { spent: 0.0, ..unreported };
        let when_aged = if project.spent > 0.0 { median(&unstarted) } else { when_spent };
        let new = Description { days_open: None, ..unstarted };
        let when_new = if project.days_open.is_some() { median(&new) } else { when_aged };

        let (typical, mut factors) = of_features(model, precedents, (&new, when_new), floor);
        let logarithmic_mean = match (when_new.max(floor) / typical).ln() {
            change if change.abs() < 1e-9 => typical,
            change => (when_new - typical) / change,
        };
        factors.iter_mut().for_each(|reason| reason.effort = logarithmic_mean * reason.factor.ln());
        let circumstances = [
            (DAYS_OPEN, project.days_open, when_new, when_aged),
            ("spent", Some(project.spent), when_aged, when_spent),
            (SHARE_COMPLETE, project.share_complete, when_spent, estimate),
        ];
        factors.extend(circumstances.map(|(feature, value, before, after)| Contribution {
            feature: feature.into(),
            value: value.unwrap_or_default().to_string(),
            factor: after.max(floor) / before.max(floor),
            effort: after - before,
        }));
        let strength = |reason: &Contribution| reason.factor.ln().abs();
        factors.retain(|reason| strength(reason) >= LEAST_FACTOR.ln());
        factors.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        Some(Self {
            typical,
            rest: estimate / factors.iter().fold(typical, |effort, reason| effort * reason.factor),
            rest_effort: estimate - factors.iter().fold(typical, |effort, reason| effort + reason.effort),
            factors,
        })
    }
}

/// With the estimate that they start from. Their efforts are yet to be filled in.
fn of_features(
    model: &Model,
    precedents: &Precedents,
    (project, estimate): (&Description, f64),
    floor: f64,
) -> (f64, Vec<Contribution>) {
    let (columns, values, lacking) = (model.columns(), &project.values, model.lacking(project));
    // A blank that the model reads is a fact about the project, like any value.
    let is_known = |column: &usize| !lacking.contains(column) && !project.unknown.contains(column);
    let known: Vec<_> =
        (0..columns.len()).filter(|column| columns[*column].role.predicts() && is_known(column)).collect();
    let median = model.median_of(&lacking);
    let log_median = |project: &Description| median(project).max(floor).ln();
    let background = precedents.backgrounds.get_with_by_ref(&known, || {
        let explained: Vec<_> = precedents.features().filter(is_known).collect();
        let past = references(model, precedents, &known, (ESTIMATES / (1 + explained.len())).min(MAX_REFERENCES));
        Arc::new(Background::new(past, explained, &log_median))
    });
    // A guess moves the estimate a little from that at its middle, and the guesses share that.
    let of_guess = || (estimate.max(floor).ln() - log_median(project)) / project.guesses.len() as f64;
    let contributions = background.contributions(values, &log_median).into_iter().map(|(column, change)| {
        let (value, change) = match project.guesses.iter().find(|guess| guess.column == column) {
            Some(guess) => (format!("{}..{}", guess.low, guess.high), change + of_guess()),
            None => (spell(&columns[column], &values[column]), change),
        };
        Contribution {
            feature: columns[column].name.clone(),
            value: excerpt(&value),
            factor: change.exp(),
            effort: 0.0,
        }
    });
    (background.estimate.exp(), contributions.collect())
}

/// The `known` columns of so many past projects. One that lacks a value which the model cannot do without takes that of
/// the next larger one.
fn references(model: &Model, precedents: &Precedents, known: &[usize], count: usize) -> Vec<Vec<Value>> {
    let past = precedents.references(count);
    let filled = (0..past.len()).map(|place| {
        let mut values = vec![Value::Missing; model.columns().len()];
        for &column in known {
            let mut candidates = past[place..].iter().chain(past.iter().rev()).map(|project| &project.values[column]);
            let usable = candidates.find(|value| !value.is_missing() || model.reads_blanks_of(column));
            values[column] = usable.cloned().unwrap_or_default();
        }
        values
    });
    filled.collect()
}
