//! Cost and duration, beside the effort that was asked about.

use std::sync::Arc;

use rayon::prelude::*;
use strum::VariantArray;

use super::estimates::grown;
use super::{Also, Inquiry};
use crate::error::{Code, Result};
use crate::history::{Description, Quantity};
use crate::methods::{Distribution, MIN_PROJECTS};
use crate::model::{Forecast, Grown, QuantityModel, Sum};
use crate::present::Answer;
use crate::present::answer::QuantityAnswer;

impl Inquiry {
    /// Adds what was also asked for to each of the `answers`, and to their `total`. It may have to fit.
    pub(super) fn add_quantities(
        &self,
        (projects, forecasts): (&[Description], &[Forecast]),
        answers: &mut [Answer],
        mut total: Option<&mut Answer>,
    ) -> Result<()> {
        let growth = self.question.scope_growth;
        let own_growth = growth.filter(|_| total.is_none());
        for model in self.quantity_models(projects)? {
            let amounts = projects.par_iter().zip(forecasts).map(|(project, forecast)| {
                model.forecast(project, &grown(&forecast.effort, Some(forecast.spent), own_growth), forecast)
            });
            let amounts: Vec<_> = amounts.collect();
            for (answer, amount) in answers.iter_mut().zip(&amounts) {
                answer.also.push(self.of_quantity(&model, &*amount.effort));
            }
            // Projects may run side by side, so their durations do not add up.
            let sum = Sum::of(&amounts).filter(|_| total.is_some() && model.recorded.quantity != Quantity::Duration);
            if let Some((total, sum)) = total.as_deref_mut().zip(sum) {
                let (listed, effort) = (sum.total(), forecasts.iter().map(|forecast| forecast.effort.expected()));
                let spent = listed.expected() * total.spent.unwrap_or(0.0) / effort.sum::<f64>();
                total.also.push(self.of_quantity(&model, &Grown { listed, spent, share: growth.unwrap_or(0.0) }));
            }
        }
        Ok(())
    }

    fn quantity_models(&self, projects: &[Description]) -> Result<Vec<Arc<QuantityModel>>> {
        let asked = &self.question.also;
        let is_named = |quantity: Quantity| asked.contains(&Also::from(quantity));
        let wanted = Quantity::VARIANTS.iter().filter(|quantity| is_named(**quantity) || asked.contains(&Also::All));
        let models = wanted.filter_map(|&quantity| {
            let model = self.precedents.as_ref().and_then(|precedents| precedents.quantity(quantity, projects));
            let dates = if quantity == Quantity::Duration { ", or start and finish dates," } else { "" };
            let lacking = || {
                let cause = format!(
                    "to `also` forecast {quantity}, the history needs a column of actual {quantity} beside its target{dates} for {MIN_PROJECTS} projects or more"
                );
                Err(Code::Unanswerable.because(cause).in_parameter("also"))
            };
            model.map(Ok).or_else(|| is_named(quantity).then(lacking))
        });
        models.collect()
    }

    fn of_quantity(&self, model: &QuantityModel, amount: &dyn Distribution) -> QuantityAnswer {
        QuantityAnswer {
            quantity: model.recorded.quantity,
            unit: model.recorded.unit.clone(),
            estimate: amount.median(),
            expected: amount.expected(),
            intervals: self.question.intervals(amount),
            quantiles: self.question.quantiles(amount),
        }
    }
}
