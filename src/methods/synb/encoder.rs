//! A project's values as a point: an indicator for each common category, label and blank, then a z-score for each number.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Priors;
use super::loadings::Cause;
use super::scaling::Scale;
use crate::history::{Column, Kind, Project, Role, Value};
use crate::methods::scope::fingerprint;

/// The commonest values get an indicator each: so many in all, and in one column. The rest are left to the sparse terms.
const MAX_INDICATORS: (usize, usize) = (120, 50);
/// The key of a blank, among those of a column's values.
pub const BLANK: u64 = 0;

#[derive(Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub factors: Vec<Factor>,
    pub numbers: Vec<(usize, Scale)>,
    pub texts: Vec<usize>,
    pub indicator_count: usize,
    /// The column of the team's estimates, if effort is learned as a multiple of them, and one unit of it as effort.
    anchor: Option<(usize, f64)>,
}

/// A column of categories or labels, or the blanks of a column of numbers.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Factor {
    pub column: usize,
    pub is_category: bool,
    is_labels: bool,
    /// The axis of each value that has an indicator.
    pub axes: BTreeMap<u64, usize>,
    pub span: Range<usize>,
    /// How many projects have each value.
    counts: BTreeMap<u64, usize>,
}

impl Factor {
    pub fn count(&self, key: u64) -> usize {
        self.counts.get(&key).copied().unwrap_or(0)
    }

    /// The fingerprints of what a value holds.
    pub fn keys<'a>(&self, value: &'a Value) -> impl Iterator<Item = u64> + use<'a> {
        let blank = (value.is_missing() && !self.is_labels).then_some(BLANK);
        value.texts().iter().map(|text| fingerprint(text)).chain(blank)
    }

    /// If the value is a category that the history never had: each indicator's axis, with its mean in the history.
    fn means_if_new(&self, value: &Value) -> Vec<(usize, f64)> {
        if !self.is_category || self.keys(value).any(|key| self.count(key) > 0) {
            return Vec::new();
        }
        let projects = self.counts.values().sum::<usize>() as f64;
        self.axes.iter().map(|(&key, &axis)| (axis, self.count(key) as f64 / projects)).collect()
    }
}

impl Encoder {
    /// The team's estimate is a number only if it is the `anchor`. Otherwise just its absence counts.
    pub fn fit(columns: &[Column], projects: &[&Project], anchor: Option<usize>) -> Self {
        let predictors = || columns.iter().enumerate().filter(|(_, column)| column.role.predicts());
        let numeric = predictors().filter(|(position, column)| {
            column.kind.is_numeric() && (column.role != Role::Estimate || anchor == Some(*position))
        });
        let numbers = Vec::from_iter(numeric).into_par_iter().filter_map(|(column, _)| {
            let known = |project: &&Project| Some((project.values[column].number()?, project.effort.get().ln()));
            let (values, log_efforts): (Vec<_>, Vec<_>) = projects.iter().filter_map(known).unzip();
            Some((column, Scale::fit(&values, &log_efforts, anchor == Some(column))?))
        });
        let factors =
            predictors().filter(|(_, column)| column.kind != Kind::Text).map(|(column, Column { kind, .. })| {
                let (is_category, is_labels) = (*kind == Kind::Category, *kind == Kind::Labels);
                let (factor, mut counts) =
                    (Factor { column, is_category, is_labels, ..Factor::default() }, BTreeMap::new());
                for key in projects.iter().flat_map(|project| factor.keys(&project.values[column])) {
                    *counts.entry(key).or_default() += 1;
                }
                Factor { counts, ..factor }
            });
        let mut factors: Vec<_> = factors.filter(|factor| !factor.counts.is_empty()).collect();
        Self {
            indicator_count: assign_indicators(&mut factors, projects.len()),
            factors,
            anchor: anchor.map(|column| (column, Column::effort_per_unit(columns, column))),
            numbers: numbers.collect(),
            texts: predictors().filter(|(_, column)| column.kind == Kind::Text).map(|(position, _)| position).collect(),
        }
    }

    /// The team's estimate in the unit of effort, if it is the anchor and the project has one.
    pub fn estimate(&self, values: &[Value]) -> Option<f64> {
        self.anchor.and_then(|(column, unit)| Some(values[column].number()? * unit))
    }

    pub fn dimensions(&self) -> usize {
        self.indicator_count + self.numbers.len()
    }

    /// A blank number and a new category stand at the history's mean.
    pub fn point(&self, values: &[Value]) -> Vec<f64> {
        let mut point = vec![0.0; self.dimensions()];
        for factor in &self.factors {
            let value = &values[factor.column];
            factor.keys(value).filter_map(|key| factor.axes.get(&key)).for_each(|&axis| point[axis] = 1.0);
            factor.means_if_new(value).into_iter().for_each(|(axis, mean)| point[axis] = mean);
        }
        for (score, (column, scale)) in point[self.indicator_count..].iter_mut().zip(&self.numbers) {
            *score = values[*column].number().map_or(0.0, |value| scale.score(value));
        }
        point
    }

    /// The variance that a project's blank numbers leave: Σ β², as each z-score has a variance of 1.
    pub fn blank_variance(&self, values: &[Value], slopes: &[f64]) -> f64 {
        let numbers = self.numbers.iter().zip(&slopes[self.indicator_count..]);
        numbers.filter(|((column, _), _)| values[*column].is_missing()).map(|(_, slope)| slope * slope).sum()
    }

    /// The variances to add for what lies outside the history, each with its cause. A new category adds the variance of
    /// the known ones' effects. A number that lies d standard deviations outside adds (d × extrapolation × (|β| + noise))².
    pub fn novelty(&self, values: &[Value], slopes: &[f64], noise: f64, priors: &Priors) -> Vec<(Cause, f64)> {
        let of_categories = self.factors.iter().filter_map(|factor| {
            let shares = factor.means_if_new(&values[factor.column]);
            let moment = |power| shares.iter().map(|&(axis, share)| share * slopes[axis].powi(power)).sum::<f64>();
            let variance = Some(moment(2) - moment(1).powi(2)).filter(|variance| *variance > 0.0)?;
            Some((Cause::Novelty(factor.column, factor.keys(&values[factor.column]).next()), variance))
        });
        let numbers = self.numbers.iter().zip(&slopes[self.indicator_count..]);
        let of_numbers = numbers.filter_map(|((column, scale), slope)| {
            let score = scale.score(values[*column].number()?);
            let variance = ((score - scale.within(score)) * priors.extrapolation * (slope.abs() + noise)).powi(2);
            (variance > 0.0).then_some((Cause::Novelty(*column, None), variance))
        });
        of_categories.chain(of_numbers).collect()
    }
}

/// Gives an axis to each of the commonest values, unless one project or all have it. Returns how many there are.
fn assign_indicators(factors: &mut [Factor], projects: usize) -> usize {
    let mut ranked = Vec::new();
    for (place, factor) in factors.iter().enumerate() {
        let varying = factor.counts.iter().filter(|(_, count)| (2..projects).contains(count));
        let mut own: Vec<_> = varying.map(|(&key, &count)| (count, key, place)).collect();
        own.sort_unstable();
        ranked.extend(own.into_iter().rev().take(MAX_INDICATORS.1));
    }
    ranked.sort_unstable();
    let mut next = 0;
    for (place, factor) in factors.iter_mut().enumerate() {
        let own = ranked.iter().rev().take(MAX_INDICATORS.0).filter(|(.., owner)| *owner == place);
        factor.axes = own.map(|&(_, key, _)| key).zip(next..).collect();
        factor.span = next..next + factor.axes.len();
        next = factor.span.end;
    }
    next
}
