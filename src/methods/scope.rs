//! What a history covers, and where a new project lies outside it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::history::{Description, Kind, TrainingSet, Value, fold};

/// A reason to trust a forecast less. `column` is a position among the history's columns.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// Nothing was said of it.
    Unknown {
        column: usize,
    },
    Blank {
        column: usize,
    },
    Unseen {
        column: usize,
        value: Box<str>,
    },
    OutOfRange {
        column: usize,
        value: f64,
        min: f64,
        max: f64,
    },
    /// A method on raw effort predicted less than nothing.
    Negative,
    /// The discrimination function gives no sound interval for the project.
    OutOfScope,
    /// The work has used more than nearly any such work takes.
    Overrun,
    /// What is spent and the share complete point to an effort that such work hardly ever takes.
    UnlikelyShare,
    /// The team has finished so little that the answer rests on public histories, or on a borrowed model.
    ShortHistory {
        projects: usize,
        lender: Option<Box<str>>,
        is_estimated: bool,
    },
}

impl Caveat {
    pub fn column(&self) -> Option<usize> {
        match *self {
            Self::Unknown { column }
            | Self::Blank { column }
            | Self::Unseen { column, .. }
            | Self::OutOfRange { column, .. } => Some(column),
            Self::Negative | Self::OutOfScope | Self::Overrun | Self::UnlikelyShare | Self::ShortHistory { .. } => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope(Vec<Seen>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Seen {
    Unused,
    Range { min: f64, max: f64 },
    Categories(BTreeSet<u64>),
    Labels(BTreeSet<u64>),
    Text,
}

/// Stands for a category or a word in a stored model.
pub fn fingerprint(text: &str) -> u64 {
    xxh3_64(fold(text).as_bytes())
}

impl Scope {
    /// Covers the predicting columns that hold anything, and whose kind the method `reads`.
    pub fn of(history: &TrainingSet, reads: impl Fn(Kind) -> bool) -> Self {
        let columns = history.columns.iter().enumerate().map(|(position, column)| {
            let values = || history.values(position);
            let numbers = || values().filter_map(Value::number);
            let fingerprints = || values().flat_map(Value::texts).map(|text| fingerprint(text)).collect();
            match column.kind {
                kind if !column.role.predicts() || !reads(kind) || values().all(Value::is_missing) => Seen::Unused,
                // A question about many sprints has more points than any one of them.
                Kind::Number if column.proportional => Seen::Range { min: 0.0, max: f64::MAX },
                Kind::Number | Kind::Ordinal | Kind::Date => {
                    Seen::Range { min: numbers().fold(f64::MAX, f64::min), max: numbers().fold(f64::MIN, f64::max) }
                }
                Kind::Category => Seen::Categories(fingerprints()),
                Kind::Labels => Seen::Labels(fingerprints()),
                Kind::Text => Seen::Text,
            }
        });
        Self(columns.collect())
    }

    pub fn check(&self, Description { values, unknown, .. }: &Description) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        for (column, (seen, value)) in self.0.iter().zip(values).enumerate() {
            match (seen, value) {
                (Seen::Unused, _) => {}
                (_, Value::Missing) if unknown.binary_search(&column).is_ok() => {
                    caveats.push(Caveat::Unknown { column })
                }
                // No labels is a value like any other.
                (Seen::Labels(_), Value::Missing) => {}
                (_, Value::Missing) => caveats.push(Caveat::Blank { column }),
                (&Seen::Range { min, max }, &Value::Number(value)) if value < min || value > max => {
                    caveats.push(Caveat::OutOfRange { column, value, min, max });
                }
                (Seen::Categories(known) | Seen::Labels(known), _) => {
                    let unseen = value.texts().iter().find(|text| !known.contains(&fingerprint(text)));
                    caveats.extend(unseen.map(|text| Caveat::Unseen { column, value: text.clone() }));
                }
                _ => {}
            }
        }
        caveats
    }
}
