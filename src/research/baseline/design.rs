//! The inputs of a linear model: transformed numbers, and a dummy for each category. All are centred,
//! so what is missing or unseen stands at the training mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::history::{Column, Kind, Project, Value};
use crate::methods::MethodName;
use crate::methods::scope::fingerprint;
use crate::stats::summary::{mean, skewness, variance};

const MAX_DUMMIES_A_COLUMN: usize = 50;
/// A fit takes time by the cube of this.
const MAX_AXES: usize = 400;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    None,
    Root,
    /// What has no logarithm is given that of the floor.
    Log {
        floor: f64,
    },
}

impl Transform {
    /// ATLM takes the one that leaves the values least skewed.
    pub fn of(learner: MethodName, values: &[f64]) -> Self {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let log = (least > 0.0).then_some(Self::Log { floor: least / 2.0 });
        // Rounded, so that two values, which every transform leaves as skewed, stay as they are.
        let skew = |transform: &Self| {
            (1e9 * skewness(&values.iter().map(|value| transform.apply(*value)).collect::<Vec<_>>()).abs()).round()
                as u64
        };
        let chosen = match learner {
            MethodName::Atlm => {
                [Some(Self::None), (least >= 0.0).then_some(Self::Root), log].into_iter().flatten().min_by_key(skew)
            }
            MethodName::LogLinear => log,
            _ => None,
        };
        chosen.unwrap_or(Self::None)
    }

    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).sqrt(),
            Self::Log { floor } => if value > 0.0 { value } else { floor }.ln(),
        }
    }

    pub fn undo(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).powi(2),
            Self::Log { .. } => value.min(200.0).exp(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Design(Vec<Block>);

/// One column's axes.
#[derive(Debug, Serialize, Deserialize)]
struct Block {
    column: usize,
    reader: Reader,
    /// For each axis, its mean and deviation.
    scales: Vec<(f64, f64)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reader {
    Number(Transform),
    Categories(Vec<u64>),
    Labels(Vec<u64>),
}

impl Reader {
    /// Gives `None` for what is missing or unseen.
    fn read(&self, value: &Value) -> Option<Vec<f64>> {
        let own: Vec<_> = value.texts().iter().map(|text| fingerprint(text)).collect();
        let dummies = |known: &[u64]| known.iter().map(|key| f64::from(own.contains(key))).collect();
        match self {
            Self::Number(transform) => Some(vec![transform.apply(value.number()?)]),
            Self::Categories(known) => own.iter().any(|key| known.contains(key)).then(|| dummies(known)),
            Self::Labels(known) => Some(dummies(known)),
        }
    }
}

impl Design {
    pub fn new(
        columns: &[Column],
        projects: &[&Project],
        with_categories: bool,
        transform: impl Fn(&[f64]) -> Transform,
    ) -> Self {
        let blocks = columns.iter().enumerate().filter(|(_, column)| column.role.predicts()).filter_map(
            |(column, Column { kind, .. })| {
                let values = || projects.iter().map(|project| &project.values[column]);
                let commonest = || {
                    let mut counts = BTreeMap::<_, usize>::new();
                    values().flat_map(Value::texts).for_each(|text| *counts.entry(fingerprint(text)).or_default() += 1);
                    let mut keys: Vec<_> = counts.keys().copied().collect();
                    keys.sort_by_key(|key| std::cmp::Reverse(counts[key]));
                    keys.into_iter().take(MAX_DUMMIES_A_COLUMN).collect()
                };
                let reader = match kind {
                    _ if kind.is_numeric() => {
                        Reader::Number(transform(&values().filter_map(Value::number).collect::<Vec<_>>()))
                    }
                    Kind::Category if with_categories => Reader::Categories(commonest()),
                    Kind::Labels if with_categories => Reader::Labels(commonest()),
                    _ => return None,
                };
                let known: Vec<_> = values().filter_map(|value| reader.read(value)).collect();
                let scale = |axis: usize| {
                    let values: Vec<_> = known.iter().map(|point| point[axis]).collect();
                    let is_constant = values.iter().all(|value| *value == values[0]);
                    (mean(values.iter().copied()), if is_constant { 0.0 } else { variance(&values).sqrt() })
                };
                Some(Block { column, scales: (0..known.first()?.len()).map(scale).collect(), reader })
            },
        );
        let mut axes = 0;
        Self(
            blocks
                .take_while(|block| {
                    axes += block.scales.len();
                    axes <= MAX_AXES
                })
                .collect(),
        )
    }

    pub fn encode(&self, values: &[Value]) -> Vec<f64> {
        let axes = self.0.iter().flat_map(|Block { column, reader, scales }| {
            let read = reader.read(&values[*column]);
            scales.iter().enumerate().map(move |(axis, &(mean, deviation))| {
                read.as_ref().filter(|_| deviation > 0.0).map_or(0.0, |read| (read[axis] - mean) / deviation)
            })
        });
        axes.collect()
    }
}
