//! How much past releases grew after work on them began.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::history::{Role, TrainingSet, fold, spell};
use crate::stats::summary::{quantile, sorted};

/// A smaller release shows little but chance.
const MIN_ITEMS: usize = 3;
const MAX_LISTED: usize = 20;

/// Work counts as added if it was raised after its release's first item had finished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Growth {
    /// How many releases were measured. The one that finished last may still be open, and is left out.
    pub count: usize,
    /// The effort of the added work, as a share of that of the work known before.
    #[schema(example = 0.25)]
    pub median: f64,
    /// Eight releases in ten grew by between this and `upper`.
    pub lower: f64,
    pub upper: f64,
    /// The latest 20.
    pub releases: Vec<Release>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub name: String,
    pub growth: f64,
}

struct Item {
    created: f64,
    finished: f64,
    effort: f64,
}

impl Growth {
    pub fn of(history: &TrainingSet) -> Option<Self> {
        let release = history.columns.iter().position(|column| column.release)?;
        let (created, finished) = (history.column_with(Role::Created)?, history.column_with(Role::Date)?);
        let mut releases = IndexMap::<_, (String, Vec<Item>)>::new();
        for project in history.projects.iter().filter(|project| !project.values[release].is_missing()) {
            let name = spell(&history.columns[release], &project.values[release]);
            let dates = project.values[created].number().zip(project.values[finished].number());
            let item = dates.map(|(created, finished)| Item { created, finished, effort: project.effort.get() });
            releases.entry(fold(&name).into_owned()).or_insert((name, Vec::new())).1.extend(item);
        }
        let end = |items: &[Item]| items.iter().map(|item| item.finished).fold(f64::MIN, f64::max);
        releases.sort_by(|_, a, _, b| end(&b.1).total_cmp(&end(&a.1)));
        let measured = releases.into_values().skip(1).filter(|(_, items)| items.len() >= MIN_ITEMS);
        let mut releases: Vec<_> =
            measured.filter_map(|(name, items)| Some(Release { name, growth: growth(&items)? })).collect();
        let shares = sorted(releases.iter().map(|release| release.growth));
        releases.truncate(MAX_LISTED);
        let [lower, median, upper] = [0.1, 0.5, 0.9].map(|probability| quantile(&shares, probability));
        (!shares.is_empty()).then_some(Self { count: shares.len(), median, lower, upper, releases })
    }
}

fn growth(items: &[Item]) -> Option<f64> {
    let start = items.iter().map(|item| item.finished).fold(f64::MAX, f64::min);
    let effort = |is_added: bool| -> f64 {
        items.iter().filter(|item| (item.created > start) == is_added).fold(0.0, |sum, item| sum + item.effort)
    };
    Some(effort(true) / effort(false)).filter(|share| share.is_finite())
}
