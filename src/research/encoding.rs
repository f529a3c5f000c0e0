//! The paper's preparation (section 6): categories as integer codes, z-scores, and 1-NN imputation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::history::{Column, Kind, Project, Value, fold};
use crate::methods::scope::fingerprint;
use crate::stats::summary::{mean, variance};

/// The paper has no sets of labels. Each of the commonest becomes a feature of 0 or 1.
const MAX_LABELS: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Encoding {
    axes: Vec<Axis>,
    /// The training projects, from which gaps are filled.
    neighbours: Vec<Vec<Option<f64>>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Axis {
    column: usize,
    source: Source,
    mean: f64,
    deviation: f64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Number,
    /// The categories in the order of their codes.
    Code(Vec<u64>),
    Label(u64),
}

impl Source {
    fn of(column: usize, kind: Kind, projects: &[&Project]) -> Vec<Self> {
        let mut counts = BTreeMap::<_, usize>::new();
        for text in projects.iter().flat_map(|project| project.values[column].texts()) {
            *counts.entry(fold(text)).or_default() += 1;
        }
        match kind {
            Kind::Number | Kind::Ordinal | Kind::Date => vec![Self::Number],
            Kind::Category => vec![Self::Code(counts.keys().map(|text| fingerprint(text)).collect())],
            Kind::Labels => {
                let mut labels: Vec<_> = counts.into_iter().collect();
                labels.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
                labels.iter().take(MAX_LABELS).map(|(text, _)| Self::Label(fingerprint(text))).collect()
            }
            Kind::Text => Vec::new(),
        }
    }

    /// An unseen category has no code, and is imputed like a missing one.
    fn read(&self, value: &Value) -> Option<f64> {
        let mut fingerprints = value.texts().iter().map(|text| fingerprint(text));
        match self {
            Self::Number => value.number(),
            Self::Code(codes) => {
                fingerprints.next().and_then(|own| codes.iter().position(|code| *code == own)).map(|code| code as f64)
            }
            Self::Label(label) => Some(f64::from(fingerprints.any(|own| own == *label))),
        }
    }
}

impl Encoding {
    pub fn new(columns: &[Column], projects: &[&Project]) -> Self {
        let mut axes = Vec::new();
        for (column, Column { kind, .. }) in columns.iter().enumerate().filter(|(_, column)| column.role.predicts()) {
            for source in Source::of(column, *kind, projects) {
                let known: Vec<_> =
                    projects.iter().filter_map(|project| source.read(&project.values[column])).collect();
                if known.iter().any(|value| *value != known[0]) {
                    axes.push(Axis { column, source, deviation: variance(&known).sqrt(), mean: mean(known) });
                }
            }
        }
        let mut encoding = Self { axes, neighbours: Vec::new() };
        encoding.neighbours = projects.iter().map(|project| encoding.scores(&project.values)).collect();
        encoding
    }

    pub fn dimensions(&self) -> usize {
        self.axes.len()
    }

    /// Each gap takes the value of the nearest project that has one.
    pub fn encode(&self, values: &[Value]) -> Vec<f64> {
        let scores = self.scores(values);
        let mut by_distance = Vec::new();
        if scores.contains(&None) {
            by_distance.extend(self.neighbours.iter().map(|other| (distance(&scores, other), other)));
            by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let impute = |axis: usize| by_distance.iter().find_map(|(_, other)| other[axis]);
        scores.iter().enumerate().map(|(axis, score)| score.or_else(|| impute(axis)).unwrap_or(0.0)).collect()
    }

    fn scores(&self, values: &[Value]) -> Vec<Option<f64>> {
        self.axes
            .iter()
            .map(|axis| Some((axis.source.read(&values[axis.column])? - axis.mean) / axis.deviation))
            .collect()
    }
}

/// Squared, over the axes that `scores` has. A neighbour's own gap counts as two unrelated z-scores do.
fn distance(scores: &[Option<f64>], other: &[Option<f64>]) -> f64 {
    scores
        .iter()
        .zip(other)
        .filter_map(|(own, other)| own.map(|own| other.map_or(2.0, |other| (own - other).powi(2))))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::{Options, read};

    #[test]
    fn a_gap_takes_the_nearest_projects_value() {
        let history = read(b"size,kind,effort\n1,a,1\n2,a,1\n8,b,1\n9,c,1\n", &Options::for_target("effort"))
            .unwrap()
            .history
            .training_set();
        let encoding = Encoding::new(&history.columns, &history.projects.iter().collect::<Vec<_>>());
        let known = encoding.encode(&history.projects[2].values);
        assert!((known[0] - 3.0 / 12.5f64.sqrt()).abs() < 1e-12);
        assert_eq!(encoding.encode(&[Value::Number(8.0), Value::Missing, Value::Missing]), known);
        assert_eq!(encoding.encode(&[Value::Number(8.0), Value::Text("new".into()), Value::Missing]), known);
    }
}
