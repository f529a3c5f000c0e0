//! Several projects together: their total, where its risk lies, and how many of them a budget covers.

use std::sync::Arc;

use rayon::prelude::*;

use super::under_way::Grown;
use super::{Forecast, Model};
use crate::history::Description;
use crate::methods::Distribution;
use crate::methods::synb::{self, Summand};

pub struct Sum<'a> {
    pub forecasts: &'a [Forecast],
    /// Empty if there is just one project.
    summands: Vec<Summand<'a>>,
}

impl<'a> Sum<'a> {
    /// Of one model's forecasts. There is none if the method does not know how errors move together, unless there is just one project.
    pub fn of(forecasts: &'a [Forecast]) -> Option<Self> {
        let summand = |forecast: &'a Forecast| Some(Summand::new(&*forecast.effort, forecast.loadings.as_ref()?));
        let summands =
            if forecasts.len() == 1 { Some(Vec::new()) } else { forecasts.par_iter().map(summand).collect() };
        Some(Self { forecasts, summands: summands? })
    }

    /// At completion.
    pub fn total(&self) -> Arc<dyn Distribution> {
        self.first(self.forecasts.len())
    }

    /// They add up to 1.
    pub fn risk_shares(&self) -> Vec<f64> {
        if self.summands.is_empty() { vec![1.0] } else { synb::risk_shares(&self.summands) }
    }

    /// How many projects from the top of the list stay within the budget, with this probability.
    /// What the others have used is spent all the same.
    pub fn reach(&self, budget: f64, probability: f64, scope_growth: f64) -> usize {
        let spent = |forecasts: &[Forecast]| forecasts.iter().map(|forecast| forecast.spent).sum::<f64>();
        let fits = |&count: &usize| {
            let (first, others) = self.forecasts.split_at(count);
            let effort = Grown { listed: self.first(count), spent: spent(first), share: scope_growth };
            effort.quantile(probability) + spent(others) <= budget
        };
        (1..=self.forecasts.len()).collect::<Vec<_>>().partition_point(fits)
    }

    /// The total of the first so many, at completion.
    pub fn first(&self, count: usize) -> Arc<dyn Distribution> {
        match count {
            1 => self.forecasts[0].effort.clone(),
            _ => Arc::new(synb::simulate(&self.summands[..count])),
        }
    }
}

impl Model {
    /// The distribution of the projects' summed effort.
    pub fn total(&self, projects: &[Description]) -> Option<Arc<dyn Distribution>> {
        Sum::of(&self.forecast_all(projects)).map(|sum| sum.total())
    }
}
