//! What is expected of a project before the team's own record is read.

use super::super::Predictive;
use super::super::priors::{ColdStartPriors, ErrorPrior};
use crate::history::{Column, EstimatePoint, Value};
use crate::methods::PointMass;

/// Where a baseline comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Estimate,
    /// A borrowed model that starts from the team's estimate.
    AnchoredLender,
    Lender,
    Nothing,
}

pub struct Baseline {
    /// Of log effort.
    pub location: f64,
    /// The prior's spread is a multiple of this.
    pub scale: f64,
    /// The team's estimate, and the prior probability that the effort is exactly that.
    pub exact: Option<PointMass>,
    /// The logs of the low and the high end, of an estimate in two or three points.
    pub stated_ends: [Option<f64>; 2],
}

impl Source {
    pub fn prior(self, priors: &ColdStartPriors) -> ErrorPrior {
        match self {
            Self::Estimate => priors.of_estimates,
            Self::AnchoredLender => priors.of_anchored_lender,
            Self::Lender => priors.of_lender,
            Self::Nothing => priors.of_nothing,
        }
    }
}

impl Baseline {
    /// With no estimate, its location is 0, and the bias must then learn the whole size of the work.
    pub fn of_estimate(columns: &[Column], values: &[Value], priors: &ColdStartPriors) -> Self {
        let estimate = Column::team_estimate(columns, values);
        let location = estimate.map_or(0.0, f64::ln);
        let end = |point: EstimatePoint| {
            let place = columns.iter().position(|column| column.estimate_point == Some(point))?;
            Some((values[place].number().filter(|end| *end > 0.0)? * Column::effort_per_unit(columns, place)).ln())
        };
        Self {
            location,
            scale: 1.0,
            exact: estimate.map(|effort| PointMass { effort, probability: priors.exact_share }),
            stated_ends: [EstimatePoint::Low, EstimatePoint::High].map(end),
        }
    }

    /// One unit of the lender's effort is `unit` of the team's.
    pub fn of_forecast(forecast: &Predictive, unit: f64, estimate: Option<f64>) -> Self {
        Self {
            location: forecast.log_efforts().median() + unit.ln(),
            scale: forecast.log_efforts().spread(),
            exact: estimate.map(|effort| PointMass { effort, probability: forecast.exact_share() }),
            stated_ends: [None; 2],
        }
    }
}
