//! Items' features as sets of levels, each of which can speed an item up or slow it down.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::history::{Column, History, Kind, State, Value, fold};
use crate::stats::summary::{quantile, sorted};

const MAX_COLUMNS: usize = 30;
const MAX_LABELS: usize = 10;
/// A number is cut into this many bins, each time afresh. Neighbouring values then share the coarser ones.
const BINS: [usize; 4] = [2, 3, 5, 9];
/// A column is filled in as work goes on, as an assignee is, if this much more of it is blank in open items than in
/// finished ones. It would make every waiting item look hopeless, and is left out.
const MAX_BLANKER: f64 = 0.5;
/// So is a stage under another name, whose values in open and finished items hardly overlap.
const MIN_OVERLAP: f64 = 0.1;

pub struct Levels {
    pub count: usize,
    pub of_items: Vec<Vec<u32>>,
}

#[derive(Hash, PartialEq, Eq)]
enum Level {
    Blank,
    Word(String),
    Bin { of: usize, place: usize },
}

impl Levels {
    pub fn of(history: &History) -> Self {
        let is_used = |column: &Column| {
            column.role.predicts() && column.grouping().is_none() && !matches!(column.kind, Kind::Text | Kind::Date)
        };
        let mut all = Self { count: 0, of_items: vec![Vec::new(); history.items.len()] };
        for column in (0..history.columns.len()).filter(|&column| is_used(&history.columns[column])).take(MAX_COLUMNS) {
            let own = Self::of_column(history.items.iter().map(|item| &item.values[column]));
            if own.is_set_early(history, column) {
                for (levels, own) in all.of_items.iter_mut().zip(own.of_items) {
                    levels.extend(own.into_iter().map(|level| all.count as u32 + level));
                }
                all.count += own.count;
            }
        }
        all
    }

    fn of_column<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Self {
        let numbers = sorted(values.clone().filter_map(Value::number));
        let cuts =
            BINS.map(|bins| (1..bins).map(|cut| quantile(&numbers, cut as f64 / bins as f64)).collect::<Vec<_>>());
        let mut known = IndexSet::new();
        let of_items = values.map(|value| {
            let levels = match value {
                Value::Missing => vec![Level::Blank],
                Value::Number(number) => {
                    let bin = |(of, cuts): (usize, &Vec<f64>)| Level::Bin {
                        of,
                        place: cuts.partition_point(|cut| cut < number),
                    };
                    cuts.iter().enumerate().map(bin).collect()
                }
                words => words.texts().iter().take(MAX_LABELS).map(|word| Level::Word(fold(word).into())).collect(),
            };
            levels.into_iter().map(|level| known.insert_full(level).0 as u32).collect()
        });
        Self { of_items: of_items.collect(), count: known.len() }
    }

    /// Whether the column is set when an item is raised, by how open and finished items differ in it.
    fn is_set_early(&self, history: &History, column: usize) -> bool {
        let (mut differences, mut blanker) = (FxHashMap::<_, f64>::default(), 0.0);
        for (state, sign) in [(State::Open, 1.0), (State::Finished, -1.0)] {
            let items = || history.items.iter().zip(&self.of_items).filter(|(item, _)| item.state == state);
            let weight = sign / items().count() as f64;
            for (item, levels) in items() {
                *differences.entry(levels.first()).or_default() += weight;
                blanker += weight * f64::from(item.values[column].is_missing());
            }
        }
        let overlap = 1.0 - differences.values().map(|difference| difference.abs()).sum::<f64>() / 2.0;
        blanker <= MAX_BLANKER && overlap >= MIN_OVERLAP
    }
}
