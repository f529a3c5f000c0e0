//! A project's values as a point: a flag for each common category, label and gap, then a score for each number.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::number::Scale;
use crate::history::{Column, Kind, Project, Role, Value};
use crate::methods::scope::fingerprint;

/// The commonest values get a flag each; the rest are left to the online terms.
const MAX_FLAGS: usize = 120;
const MAX_FLAGS_A_COLUMN: usize = 50;
/// With this many gaps in a column, or values seen only once, the history itself shows what they cost.
const ENOUGH_TO_LEARN: usize = 25;
/// In a short history so many gaps are enough, if a fifth of the projects have one.
pub const FEWEST_TO_LEARN: usize = 8;
/// Stands for a gap among a column's values.
pub const GAP: u64 = 0;

#[derive(Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub flagged: Vec<Flagged>,
    pub numbers: Vec<Number>,
    pub texts: Vec<usize>,
    pub flag_count: usize,
    /// If efforts are learned as multiples of the team's estimate: its column, and how many units of effort one of
    /// that column's is.
    anchor: Option<(usize, f64)>,
}

/// A column of categories or labels, or a column of numbers that has gaps.
#[derive(Debug, Serialize, Deserialize)]
pub struct Flagged {
    pub column: usize,
    pub kind: Kind,
    /// The axis of each value that has a flag.
    pub axes: BTreeMap<u64, usize>,
    pub span: Range<usize>,
    /// How many projects have each value.
    counts: BTreeMap<u64, usize>,
    pub knows_gaps: bool,
    pub knows_newcomers: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Number {
    pub column: usize,
    pub scale: Scale,
}

impl Flagged {
    pub fn count(&self, key: u64) -> usize {
        self.counts.get(&key).copied().unwrap_or(0)
    }

    /// The fingerprints of what a value holds.
    pub fn keys<'a>(&self, value: &'a Value) -> impl Iterator<Item = u64> + use<'a> {
        let gap = (value.is_missing() && self.kind != Kind::Labels).then_some(GAP);
        value.texts().iter().map(|text| fingerprint(text)).chain(gap)
    }
}

impl Encoder {
    /// The team's estimate is a number only if it is the `anchor`. Otherwise just its absence counts.
    pub fn fit(columns: &[Column], projects: &[&Project], anchor: Option<usize>) -> Self {
        let predictors = || columns.iter().enumerate().filter(|(_, column)| column.role.predicts());
        let numeric = predictors().filter(|(position, column)| {
            column.kind.is_numeric() && (column.role != Role::Estimate || anchor == Some(*position))
        });
        let numbers = numeric.collect::<Vec<_>>().into_par_iter().filter_map(|(column, _)| {
            let known = projects
                .iter()
                .filter_map(|project| Some((project.values[column].number()?, project.effort.get().ln())));
            let (values, log_efforts): (Vec<_>, Vec<_>) = known.unzip();
            Some(Number { column, scale: Scale::fit(&values, &log_efforts, anchor == Some(column))? })
        });
        let flaggable = predictors().filter(|(_, column)| column.kind != Kind::Text);
        let flagged = flag(flaggable.map(|(position, column)| (position, column.kind)).collect(), projects);
        Self {
            flag_count: flagged.last().map_or(0, |last| last.span.end),
            flagged,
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
        self.flag_count + self.numbers.len()
    }

    /// A missing number scores as the mean.
    pub fn point(&self, values: &[Value]) -> Vec<f64> {
        let mut point = Vec::with_capacity(self.dimensions());
        point.resize(self.flag_count, 0.0);
        for flagged in &self.flagged {
            for axis in flagged.keys(&values[flagged.column]).filter_map(|key| flagged.axes.get(&key)) {
                point[*axis] = 1.0;
            }
        }
        point.extend(
            self.numbers
                .iter()
                .map(|number| values[number.column].number().map_or(0.0, |value| number.scale.score(value))),
        );
        point
    }

    pub fn flagged(&self, column: usize) -> Option<&Flagged> {
        self.flagged.binary_search_by_key(&column, |flagged| flagged.column).ok().map(|index| &self.flagged[index])
    }

    /// A column's number and its axis.
    pub fn number(&self, column: usize) -> Option<(usize, &Number)> {
        let index = self.numbers.binary_search_by_key(&column, |number| number.column).ok()?;
        Some((self.flag_count + index, &self.numbers[index]))
    }

    /// The axes that hold a column's value.
    pub fn axes(&self, column: usize) -> Range<usize> {
        let of_flags = || self.flagged(column).map_or(0..0, |flagged| flagged.span.clone());
        self.number(column).map_or_else(of_flags, |(axis, _)| axis..axis + 1)
    }

    /// The axes of the numbers that a project lacks.
    pub fn gaps(&self, values: &[Value]) -> impl Iterator<Item = usize> {
        let numbers = self.numbers.iter().zip(self.flag_count..);
        numbers.filter(|(number, _)| values[number.column].is_missing()).map(|(_, axis)| axis)
    }
}

pub fn shows_what_gaps_mean(gaps: usize, projects: usize) -> bool {
    gaps >= (projects / 5).clamp(FEWEST_TO_LEARN, ENOUGH_TO_LEARN)
}

fn flag(columns: Vec<(usize, Kind)>, projects: &[&Project]) -> Vec<Flagged> {
    let counted = columns.into_par_iter().filter_map(|(column, kind)| {
        let mut flagged = Flagged {
            column,
            kind,
            axes: BTreeMap::new(),
            span: 0..0,
            counts: BTreeMap::new(),
            knows_gaps: false,
            knows_newcomers: false,
        };
        let mut counts = BTreeMap::<u64, usize>::new();
        for key in projects.iter().flat_map(|project| flagged.keys(&project.values[column])) {
            *counts.entry(key).or_default() += 1;
        }
        flagged.knows_gaps = shows_what_gaps_mean(counts.get(&GAP).copied().unwrap_or(0), projects.len());
        flagged.knows_newcomers = counts.values().filter(|count| **count == 1).count() >= ENOUGH_TO_LEARN;
        let mut common: Vec<_> = counts.iter().map(|(&key, &count)| (count, key)).collect();
        common.retain(|(count, _)| (2..projects.len()).contains(count));
        common.sort_unstable_by(|a, b| b.cmp(a));
        common.truncate(MAX_FLAGS_A_COLUMN);
        (!counts.is_empty()).then_some((Flagged { counts, ..flagged }, common))
    });
    let counted: Vec<_> = counted.collect();
    let mut ranked: Vec<_> =
        counted.iter().flat_map(|(flagged, common)| common.iter().map(|&value| (value, flagged.column))).collect();
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    let first_left_out = ranked.get(MAX_FLAGS).copied();
    let mut next_axis = 0;
    let assign = |(mut flagged, common): (Flagged, Vec<(usize, u64)>)| {
        let kept = common.into_iter().filter(|&value| Some((value, flagged.column)) > first_left_out);
        flagged.axes = kept.map(|(_, key)| key).zip(next_axis..).collect();
        flagged.span = next_axis..next_axis + flagged.axes.len();
        next_axis = flagged.span.end;
        flagged
    };
    counted.into_iter().map(assign).collect()
}
