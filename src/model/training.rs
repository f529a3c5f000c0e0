//! Training: a model, with the report on how it did on work that it had not seen.

use super::fitted::Fitted;
use super::recipe::Params;
use super::{Model, PriorReport, Recipe, Report, drivers, held_out};
use crate::history::TrainingSet;
use crate::methods::{Cancelled, HeldOut, Progress};

#[derive(Debug)]
pub struct Trained {
    pub model: Model,
    pub report: Report,
}

impl Model {
    /// Fits on rayon's current pool. The history must be one that the method [accepts](Method::accepts).
    pub fn fit(history: &TrainingSet, recipe: &Recipe, progress: &Progress) -> Result<Trained, Cancelled> {
        let (history, whole) = (&recipe.method.narrowed(history), progress.whole());
        let forward = held_out::splits_in_time_order(history);
        let checking =
            if !forward.is_empty() || matches!(recipe.method.params, Params::Baseline(_)) { 0.3 } else { 0.0 };
        let (model, method, crossed) = Self::learn(history, recipe, forward.is_empty(), whole.part(0.95 - checking))?;
        let (settled, share) = (Recipe { method, seed: recipe.seed }, whole.part(checking));
        // New work comes after all that a model has seen, so a check that knows the future would flatter it.
        let held_out = if forward.is_empty() {
            crossed.map_or_else(|| held_out::cross_validate(history, &settled, share), Ok)?
        } else {
            HeldOut { in_time_order: true, ..held_out::check(history, &settled, &forward, share)? }
        };
        let drivers = drivers::find(history, model.log_estimator(), whole.part(0.05))?;
        let report = Report { prior: model.prior(), ..Report::new(history, held_out, drivers, settled.method) };
        Ok(Trained { model, report })
    }

    fn prior(&self) -> Option<PriorReport> {
        let Fitted::ColdStart(_) = &self.fitted else { return None };
        let is_shared = |place: &usize| self.lender().is_some_and(|lender| lender.reads(*place));
        let shared = (0..self.columns.len()).filter(is_shared).map(|place| self.columns[place].name.clone());
        Some(PriorReport { model: self.lender().map(|lender| lender.name.clone()), shared: shared.collect() })
    }
}
