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
        let share = whole.part(checking);
        // New work comes after all that a model has seen, so a check that knows the future would flatter it.
        let in_time_order = |recipe: &Recipe| {
            held_out::check(history, recipe, &forward, share).map(|results| HeldOut { in_time_order: true, ..results })
        };
        // The default method tunes nothing, so its check need not wait for the fit.
        let can_check_now = !forward.is_empty() && matches!(recipe.method.params, Params::SynbRvm(_));
        let (learned, checked) = rayon::join(
            || Self::learn(history, recipe, forward.is_empty(), whole.part(0.95 - checking)),
            || can_check_now.then(|| in_time_order(recipe)),
        );
        let (model, method, crossed) = learned?;
        let settled = Recipe { method, seed: recipe.seed };
        let held_out = if forward.is_empty() {
            crossed.map_or_else(|| held_out::cross_validate(history, &settled, share), Ok)?
        } else {
            checked.unwrap_or_else(|| in_time_order(&settled))?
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
