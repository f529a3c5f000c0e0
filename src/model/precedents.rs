//! The past projects that are nearest to a new one, by the features that move a model's estimates.

use std::sync::Arc;

use chrono::NaiveDate;
use indexmap::IndexMap;
use moka::sync::Cache;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::shapley::Background;
use super::{Driver, QuantityModel};
use crate::history::{
    Column, Description, Kind, Profile, Project, Quantity, Role, TrainingSet, Value, calendar_day, spell,
};
use crate::methods::scope::fingerprint;
use crate::stats::random::spaced;
use crate::stats::summary::{correlation, first_by, mean, variance};

/// The latest so many are searched.
const MAX_PROJECTS: usize = 100_000;
const MAX_FEATURES: usize = 24;
/// A feature that does not move estimates only breaks ties.
const LEAST_FACTOR: f64 = 1.01;
const MAX_CACHED: u64 = 32;
const MAX_WORDS: usize = 200;
const MAX_SHOWN_LENGTH: usize = 200;
/// The squared distance between two unrelated z-scores.
const UNRELATED: f64 = 2.0;

/// A past project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Similar {
    #[schema(example = "P7")]
    pub id: Option<String>,
    #[schema(example = 240)]
    pub effort: f64,
    /// When it finished.
    pub date: Option<NaiveDate>,
    /// Those that were compared, the weightiest first.
    #[schema(value_type = Object)]
    pub features: IndexMap<String, String>,
}

/// With the columns that a question leaves out.
type QuantityKey = (Quantity, Vec<usize>);

pub struct Precedents {
    /// Latest first.
    history: TrainingSet,
    measures: Vec<Measure>,
    /// Of every feature, by its column.
    profiles: Vec<(usize, Profile)>,
    /// Few questions need them, so they are fitted when one does.
    quantities: Cache<QuantityKey, Option<Arc<QuantityModel>>>,
    /// What reasons start from, by the columns that a question gives.
    pub(super) backgrounds: Cache<Vec<usize>, Arc<Background>>,
    pub(super) least_effort: Option<f64>,
}

struct Measure {
    column: usize,
    weight: f64,
    points: Points,
}

enum Points {
    Numbers {
        scale: Scale,
        scores: Vec<Option<f64>>,
    },
    /// Of categories, labels or words, as an inverted index.
    Sets {
        members: FxHashMap<u64, Postings>,
        /// For each project, 1 over the length of its set.
        scales: Vec<f64>,
    },
}

#[derive(Default)]
struct Postings {
    /// The projects that have it.
    rows: Vec<u32>,
    /// A word counts by how rare it is.
    weight: f64,
}

#[derive(Clone, Copy)]
struct Scale {
    /// Values are logged, and none is taken to be less than this.
    floor: Option<f64>,
    spread: f64,
}

impl Precedents {
    /// The history's columns must be the model's.
    pub fn new(mut history: TrainingSet, drivers: &[Driver]) -> Self {
        history.projects.reverse();
        if let Some(date) = history.column_with(Role::Date) {
            let day = |project: &Project| project.values[date].number().unwrap_or(f64::MIN);
            history.projects.sort_by(|a, b| day(b).total_cmp(&day(a)));
        }
        history.projects.truncate(MAX_PROJECTS);
        let factor = |column: &Column| {
            drivers.iter().find(|driver| driver.feature == column.name).map_or(LEAST_FACTOR, |driver| driver.factor)
        };
        let features = history.columns.iter().enumerate().filter(|(_, column)| column.role.predicts());
        let mut features: Vec<_> = features.map(|(position, column)| (position, factor(column).ln().powi(2))).collect();
        let profiles = features.iter().map(|&(column, _)| (column, Profile::of(&history, column))).collect();
        features.sort_by(|a, b| b.1.total_cmp(&a.1));
        let measures = features.into_iter().take(MAX_FEATURES);
        let measures =
            measures.map(|(column, weight)| Measure { column, weight, points: Points::of(&history, column) });
        Self {
            measures: measures.collect(),
            profiles,
            least_effort: history.projects.iter().map(|project| project.effort.get()).reduce(f64::min),
            history,
            quantities: Cache::new(MAX_CACHED),
            backgrounds: Cache::new(MAX_CACHED),
        }
    }

    pub fn history(&self) -> &TrainingSet {
        &self.history
    }

    pub fn profiles(&self) -> &[(usize, Profile)] {
        &self.profiles
    }

    /// It may have to fit. Do not call it from parallel work, whose thread could then wait for its own fit.
    pub fn quantity(&self, quantity: Quantity, projects: &[Description]) -> Option<Arc<QuantityModel>> {
        let is_unknown = |column: &usize| projects.iter().all(|project| project.unknown.contains(column));
        let unknown: Vec<_> = projects.first()?.unknown.iter().copied().filter(is_unknown).collect();
        let fit = || QuantityModel::fit(quantity, &self.history, &unknown).map(Arc::new);
        self.quantities.get_with((quantity, unknown.clone()), fit)
    }

    /// Nearest first, and the latest first among equals. With nothing to go by, there are none.
    pub fn nearest(&self, values: &[Value], count: usize) -> Vec<Similar> {
        let given: Vec<_> = self.measures.iter().filter(|measure| !values[measure.column].is_missing()).collect();
        let mut distances = vec![0.0; if given.is_empty() { 0 } else { self.history.projects.len() }];
        for Measure { column, weight, points } in &given {
            points.add_distances(&mut distances, *weight, &values[*column], self.history.columns[*column].kind);
        }
        let nearest = first_by(distances, count, |own, other| own < other);
        nearest.into_iter().map(|row| self.shown(&self.history.projects[row], &given)).collect()
    }

    /// The columns that are compared, the weightiest first.
    pub(super) fn features(&self) -> impl Iterator<Item = usize> {
        self.measures.iter().map(|measure| measure.column)
    }

    /// A few projects that stand for all, from the smallest to the largest.
    pub(super) fn references(&self, count: usize) -> Vec<&Project> {
        let projects = &self.history.projects;
        let mut sample: Vec<_> = spaced(projects.len(), 16 * count).map(|row| &projects[row]).collect();
        sample.sort_by(|a, b| a.effort.get().total_cmp(&b.effort.get()));
        spaced(sample.len(), count).map(|place| sample[place]).collect()
    }

    fn shown(&self, project: &Project, measures: &[&Measure]) -> Similar {
        let feature = |measure: &&Measure| {
            let column = &self.history.columns[measure.column];
            (
                column.name.clone(),
                spell(column, &project.values[measure.column]).chars().take(MAX_SHOWN_LENGTH).collect(),
            )
        };
        let date = self.history.column_with(Role::Date).and_then(|date| project.values[date].number());
        Similar {
            id: project.id.clone(),
            effort: project.effort.get(),
            date: date.map(calendar_day),
            features: measures.iter().map(feature).collect(),
        }
    }
}

impl Points {
    fn of(history: &TrainingSet, column: usize) -> Self {
        let kind = history.columns[column].kind;
        if kind.is_numeric() {
            let scale = Scale::of(history, column);
            let scores = history.values(column).map(|value| value.number().map(|number| scale.score(number)));
            return Self::Numbers { scale, scores: scores.collect() };
        }
        let (count, mut members) = (history.projects.len(), FxHashMap::<_, Postings>::default());
        for (value, row) in history.values(column).zip(0..) {
            set(value, kind).into_iter().for_each(|member| members.entry(member).or_default().rows.push(row));
        }
        let mut squared_lengths = vec![0.0; count];
        for Postings { rows, weight } in members.values_mut() {
            *weight = if kind == Kind::Text { (count as f64 / rows.len() as f64).ln_1p().powi(2) } else { 1.0 };
            rows.iter().for_each(|&row| squared_lengths[row as usize] += *weight);
        }
        Self::Sets { members, scales: squared_lengths.into_iter().map(|square| square.sqrt().recip()).collect() }
    }

    /// Adds `weight` times the squared distance to each past project, less a part that is the same for all.
    fn add_distances(&self, sums: &mut [f64], weight: f64, value: &Value, kind: Kind) {
        match self {
            Self::Numbers { scale, scores } => {
                let own = scale.score(value.number().unwrap_or_default());
                for (sum, score) in sums.iter_mut().zip(scores) {
                    *sum += weight * score.map_or(UNRELATED, |score| (score - own).powi(2));
                }
            }
            // The distance is UNRELATED × (1 − cosine).
            Self::Sets { members, scales } => {
                let own: Vec<_> = set(value, kind).iter().map(|member| members.get(member)).collect();
                let length = own.iter().map(|member| member.map_or(1.0, |member| member.weight)).sum::<f64>().sqrt();
                for member in own.into_iter().flatten() {
                    let nearness = weight * UNRELATED * member.weight / length;
                    member.rows.iter().for_each(|&row| sums[row as usize] -= nearness * scales[row as usize]);
                }
            }
        }
    }
}

/// In order.
fn set(value: &Value, kind: Kind) -> Vec<u64> {
    let splits = |mark: char| kind == Kind::Text && !mark.is_alphanumeric();
    let members = value.texts().iter().flat_map(|text| text.split(splits)).filter(|member| !member.is_empty());
    let mut set: Vec<_> = members.take(MAX_WORDS).map(fingerprint).collect();
    set.sort_unstable();
    set.dedup();
    set
}

impl Scale {
    /// Logged if effort follows the logarithm more closely.
    fn of(history: &TrainingSet, column: usize) -> Self {
        let known = history.projects.iter();
        let known = known.filter_map(|project| Some((project.values[column].number()?, project.effort.get().ln())));
        let (numbers, efforts): (Vec<_>, Vec<_>) = known.unzip();
        let least = numbers.iter().copied().filter(|number| *number > 0.0).reduce(f64::min);
        let floor = least.filter(|_| numbers.iter().all(|number| *number >= 0.0)).map(|least| least / 2.0);
        let tried = [None, floor].map(|floor| {
            let scores: Vec<_> = numbers.iter().map(|number| Self { floor, spread: 1.0 }.score(*number)).collect();
            let spread = variance(&scores).sqrt().max(1e-9 * mean(scores.iter().map(|score| score.abs())).max(1e-30));
            (correlation(&scores, &efforts).abs(), Self { floor, spread })
        });
        if tried[1].0 > tried[0].0 { tried[1].1 } else { tried[0].1 }
    }

    fn score(self, number: f64) -> f64 {
        self.floor.map_or(number, |floor| number.max(floor).ln()) / self.spread
    }
}
