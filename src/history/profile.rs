//! What a feature has held, for someone who must describe a new project.

use indexmap::IndexMap;

use super::{Kind, TrainingSet, Value, fold};
use crate::stats::summary::sorted;

const MAX_CHOICES: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    Numbers {
        least: f64,
        median: f64,
        most: f64,
    },
    /// The commonest categories or labels, commonest first. Free text has none.
    Choices(Vec<String>),
}

impl Profile {
    pub fn of(history: &TrainingSet, column: usize) -> Self {
        let numbers = sorted(history.values(column).filter_map(Value::number));
        if let (Some(&least), Some(&most)) = (numbers.first(), numbers.last()) {
            return Self::Numbers { least, median: numbers[numbers.len() / 2], most };
        }
        let mut counts = IndexMap::<_, (usize, &str)>::new();
        if history.columns[column].kind != Kind::Text {
            for text in history.values(column).flat_map(Value::texts) {
                counts.entry(fold(text)).or_insert((0, text)).0 += 1;
            }
        }
        counts.sort_by_key(|_, (count, _)| std::cmp::Reverse(*count));
        Self::Choices(counts.values().take(MAX_CHOICES).map(|(_, text)| (*text).to_owned()).collect())
    }
}
