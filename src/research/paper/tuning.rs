//! Tuning over the paper's grid (Table 7), by cross-validated absolute error.
//! As in section 7.5, the width is chosen for a single RVM, and the rest with that width fixed.

use rayon::prelude::*;

use super::Combine;
use super::params::{PaperParams, Settings};
use super::training::{EncodedSet, prune};
use crate::history::TrainingSet;
use crate::methods::progress::{Cancelled, Subtask};
use crate::stats::splits::{Split, pick};

pub const BAGS: [usize; 3] = [30, 50, 80];
const DISPLACEMENTS: [f64; 3] = [0.01, 0.1, 0.3];
const PRUNING_RATES: [f64; 3] = [0.0, 0.1, 0.2];

/// 0.1 to 14.9, in steps of 0.2.
pub fn widths() -> Vec<f64> {
    (0..75).map(|step| f64::from(1 + 2 * step) / 10.0).collect()
}

/// Fills in the parameters that were left out.
pub fn settle(
    history: &TrainingSet,
    given: &PaperParams,
    splits: &[Split],
    seed: u64,
    share: Subtask,
) -> Result<Settings, Cancelled> {
    let folds = Folds { history, splits };
    let width = folds.best(&given.width.map_or_else(widths, |width| vec![width]), share.part(0.25), width_errors)?;
    let mut grid = Vec::new();
    for displacement in choices(given.displacement, DISPLACEMENTS) {
        for bags in choices(given.bags, BAGS) {
            for prune in choices(given.prune, PRUNING_RATES) {
                let settings = |combine| Settings {
                    width,
                    bags,
                    displacement,
                    prune,
                    combine,
                    pruning: given.pruning != Some(false),
                };
                grid.extend(choices(given.combine, Combine::ALL).into_iter().map(settings));
            }
        }
    }
    folds.best(&grid, share.part(0.75), |fold, grid, share| ensemble_errors(fold, grid, seed, share))
}

fn choices<T: Copy>(given: Option<T>, grid: [T; 3]) -> Vec<T> {
    given.map_or(grid.to_vec(), |given| vec![given])
}

struct Folds<'a> {
    history: &'a TrainingSet,
    splits: &'a [Split],
}

/// The test projects are prepared by what the training projects alone show.
struct Fold {
    training: EncodedSet,
    tests: Vec<(Vec<f64>, f64)>,
}

impl Folds<'_> {
    /// The candidate whose `errors` have the least sum over the folds.
    fn best<T: Copy>(
        &self,
        candidates: &[T],
        share: Subtask,
        errors: impl Fn(&Fold, &[T], Subtask) -> Result<Vec<f64>, Cancelled>,
    ) -> Result<T, Cancelled> {
        let mut sums = vec![0.0; candidates.len()];
        for split in self.splits.iter().filter(|_| candidates.len() > 1) {
            let errors = errors(&self.fold(split), candidates, share.one_of(self.splits.len()))?;
            sums.iter_mut().zip(errors).for_each(|(sum, error)| *sum += error);
        }
        Ok(candidates[(0..sums.len()).min_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(0)])
    }

    fn fold(&self, split: &Split) -> Fold {
        let TrainingSet { columns, projects } = self.history;
        let training = EncodedSet::new(columns, &pick(projects, &split.train));
        let tests = pick(projects, &split.test)
            .into_iter()
            .map(|project| (training.encoding.encode(&project.values), project.effort.get()))
            .collect();
        Fold { training, tests }
    }
}

fn width_errors(fold: &Fold, widths: &[f64], share: Subtask) -> Result<Vec<f64>, Cancelled> {
    let errors = widths.par_iter().map(|&width| {
        let machine = fold.training.fit_plain(width);
        share.one_of(widths.len()).finish()?;
        Ok(fold.tests.iter().map(|(point, effort)| (machine.predict_mean(point) - effort).abs()).sum())
    });
    errors.collect()
}

/// Settings with one displacement share their bags: fewer bags are the first of more.
fn ensemble_errors(fold: &Fold, grid: &[Settings], seed: u64, share: Subtask) -> Result<Vec<f64>, Cancelled> {
    let mut errors = Vec::new();
    for alike in grid.chunk_by(|a, b| a.displacement == b.displacement) {
        let most = alike.iter().map(|settings| settings.bags).max().unwrap_or(1);
        let share = share.part(alike.len() as f64 / grid.len() as f64);
        let bags = fold.training.fit_bags(alike[0].width, alike[0].displacement, most, seed, share)?;
        errors.par_extend(alike.par_iter().map(|settings| {
            let kept = prune(&bags[..settings.bags], settings.prune);
            let error = |(point, effort): &(Vec<f64>, f64)| {
                let predictions: Vec<_> = kept.iter().map(|bag| bag.machine.predict(point)).collect();
                (settings.combine.apply(&predictions, settings.pruning).mean.max(0.0) - effort).abs()
            };
            fold.tests.iter().map(error).sum::<f64>()
        }));
    }
    Ok(errors)
}
