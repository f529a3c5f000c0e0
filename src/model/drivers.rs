//! Which features move a model's estimates: each is swapped between projects, and the change measured.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Direction, Driver};
use crate::history::{Kind, Project, TrainingSet, Value, fold};
use crate::methods::progress::{Cancelled, Subtask};
use crate::stats::random::{shuffled, stream};
use crate::stats::summary::{correlation, mean};

const MAX_PROJECTS: usize = 240;
/// Fewer projects are tried where there are many columns, to keep to about this many estimates.
const MAX_ESTIMATES: usize = 8_000;
const MAX_LISTED: usize = 10;
/// A feature that moves estimates by less is not worth a mention.
const LEAST_FACTOR: f64 = 1.03;

/// `log_estimate` gives the log of the model's estimate for a project's values.
pub fn find(
    history: &TrainingSet,
    log_estimate: impl Fn(&[Value]) -> f64 + Sync,
    share: Subtask,
) -> Result<Vec<Driver>, Cancelled> {
    let features: Vec<_> = history.columns.iter().enumerate().filter(|(_, column)| column.role.predicts()).collect();
    let count = (MAX_ESTIMATES / features.len().max(1)).clamp(8, MAX_PROJECTS);
    let order = shuffled(history.projects.len(), &mut stream(0, 0));
    let sample: Vec<&Project> = order.iter().take(count).map(|&row| &history.projects[row]).collect();
    let before: Vec<_> = sample.par_iter().map(|project| log_estimate(&project.values)).collect();
    let drivers = features.par_iter().with_max_len(1).map(|&(position, column)| {
        let swaps =
            sample.iter().zip(&before).zip(sample.iter().cycle().skip(1)).filter_map(|((project, before), other)| {
                let (from, to) = (&project.values[position], &other.values[position]);
                (column.kind == Kind::Labels || !from.is_missing() && !to.is_missing()).then(|| {
                    let mut values = project.values.clone();
                    values[position] = to.clone();
                    Swap { from, to, change: log_estimate(&values) - before }
                })
            });
        let swaps: Vec<_> = swaps.collect();
        // A swap is the difference of two projects' effects, so it has twice the variance of one.
        let factor = (mean(swaps.iter().map(|swap| swap.change.powi(2))) / 2.0).sqrt().exp();
        share.one_of(features.len()).finish()?;
        Ok(Driver { feature: column.name.clone(), factor, direction: direction(column.kind, &swaps) })
    });
    let mut drivers = drivers.collect::<Result<Vec<_>, _>>()?;
    drivers.retain(|driver| driver.factor >= LEAST_FACTOR);
    drivers.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    drivers.truncate(MAX_LISTED);
    Ok(drivers)
}

struct Swap<'a> {
    from: &'a Value,
    to: &'a Value,
    change: f64,
}

fn direction(kind: Kind, swaps: &[Swap]) -> Direction {
    match kind {
        Kind::Number | Kind::Ordinal | Kind::Date => {
            let rise = |swap: &Swap| {
                swap.to.number().partial_cmp(&swap.from.number()).map_or(0.0, |order| f64::from(order as i8))
            };
            let (rises, changes): (Vec<_>, Vec<_>) = swaps.iter().map(|swap| (rise(swap), swap.change)).unzip();
            match correlation(&rises, &changes) {
                0.45.. => Direction::Rises,
                ..-0.45 => Direction::Falls,
                _ => Direction::Mixed,
            }
        }
        Kind::Category | Kind::Labels => extremes(swaps).unwrap_or(Direction::Mixed),
        Kind::Text => Direction::Mixed,
    }
}

fn extremes(swaps: &[Swap]) -> Option<Direction> {
    let mut effects = BTreeMap::<_, (&str, Vec<f64>)>::new();
    for swap in swaps {
        for (value, sign) in [(swap.to, 1.0), (swap.from, -1.0)] {
            for text in value.texts() {
                effects.entry(fold(text)).or_insert((text, Vec::new())).1.push(sign * swap.change);
            }
        }
    }
    let common = effects.into_values().filter(|(_, changes)| changes.len() >= 6);
    let mut ranked: Vec<_> = common.map(|(text, changes)| (mean(changes), text)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    match ranked.as_slice() {
        [(_, least), .., (_, most)] => {
            Some(Direction::Between { most: (*most).to_owned(), least: (*least).to_owned() })
        }
        _ => None,
    }
}
