//! Why an estimate is what it is. Past projects are turned into the new one a feature at a time, in random order,
//! and each feature gets the mean of the changes that it made: its Shapley value, on log effort.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Model, Precedents};
use crate::history::{DAYS_OPEN, Description, Kind, Role, excerpt, spell};
use crate::stats::random::{shuffled, stream};

/// A smaller push is left in the rest.
const LEAST_FACTOR: f64 = 1.02;
/// As many past projects are used as keep to about this many estimates.
const ESTIMATES: usize = 1_500;
const MAX_REFERENCES: usize = 300;

/// `typical`, times each factor, times `rest`, is the estimate before any allowance for scope growth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Why {
    /// What the model says of a typical past project.
    pub typical: f64,
    /// Strongest first.
    pub factors: Vec<Contribution>,
    pub rest: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Contribution {
    /// A feature, `days_open` or `spent`.
    #[schema(example = "kloc")]
    pub feature: String,
    #[schema(example = "40")]
    pub value: String,
    /// Above 1, it pushes the estimate up.
    #[schema(example = 1.8)]
    pub factor: f64,
}

impl Why {
    pub fn of(model: &Model, precedents: &Precedents, project: &Description) -> Self {
        let median = |project: &Description| model.forecast(project).effort.median();
        let (estimate, unstarted) = (median(project), Description { spent: 0.0, ..project.clone() });
        let (before_work, when_new) = (median(&unstarted), median(&Description { days_open: None, ..unstarted }));
        let circumstances = [
            (DAYS_OPEN, project.days_open.unwrap_or_default(), before_work / when_new),
            ("spent", project.spent, estimate / before_work),
        ];
        let circumstances = circumstances.map(|(feature, value, factor)| Contribution {
            feature: feature.into(),
            value: value.to_string(),
            factor,
        });
        let strength = |push: &Contribution| push.factor.ln().abs();
        let (typical, mut factors) = of_features(model, precedents, project);
        factors.extend(circumstances);
        factors.retain(|push| (LEAST_FACTOR.ln()..f64::INFINITY).contains(&strength(push)));
        factors.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        Self { typical, rest: estimate / factors.iter().fold(typical, |effort, push| effort * push.factor), factors }
    }
}

/// With the estimate that they start from.
fn of_features(model: &Model, precedents: &Precedents, project: &Description) -> (f64, Vec<Contribution>) {
    let (columns, values) = (model.columns(), &project.values);
    let given: Vec<_> = precedents.features().filter(|&column| !values[column].is_missing()).collect();
    // To have no estimate, labels or text is a fact about a project. Any other blank is left as the past project has it.
    let is_borrowed = |&column: &usize| {
        let is_fact =
            columns[column].role == Role::Estimate || matches!(columns[column].kind, Kind::Labels | Kind::Text);
        given.contains(&column) || values[column].is_missing() && !is_fact
    };
    let borrowed: Vec<_> = (0..columns.len()).filter(is_borrowed).collect();
    let (references, mut changes, mut random) = (
        precedents.references((ESTIMATES / (1 + given.len())).min(MAX_REFERENCES)),
        vec![0.0; given.len()],
        stream(0, 0),
    );
    let (log_estimate, mut typical) = (model.log_estimator(&model.lacking(project)), 0.0);
    for reference in &references {
        let mut between = values.clone();
        borrowed.iter().for_each(|&column| between[column] = reference.values[column].clone());
        let mut before = log_estimate(&between);
        typical += before / references.len() as f64;
        for place in shuffled(given.len(), &mut random) {
            between[given[place]] = values[given[place]].clone();
            let after = log_estimate(&between);
            changes[place] += (after - std::mem::replace(&mut before, after)) / references.len() as f64;
        }
    }
    let contributions = given.into_iter().zip(changes).map(|(column, change)| {
        let range = project.guesses.iter().find(|guess| guess.column == column);
        let value = range
            .map_or_else(|| spell(&columns[column], &values[column]), |guess| format!("{}..{}", guess.low, guess.high));
        Contribution { feature: columns[column].name.clone(), value: excerpt(&value), factor: change.exp() }
    });
    (typical.exp(), contributions.collect())
}
