//! All that one training learns from a history: effort, dates or both, in a versioned stored form.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::finite::is_finite;
use super::{DatesReport, Method, Model, Recipe, Report, Trained, Unlearnable};
use crate::error::{Code, Error};
use crate::history::{History, Role};
use crate::methods::{Cancelled, Progress};
use crate::schedule::backtest::Backtest;
use crate::schedule::{Forecaster, Priors, Record, Unschedulable};

/// Raise this with any change to what a released model holds. One of an earlier form is fitted again, from its
/// revision alone. So a rise must also carry over the `Lender` of a model that borrows.
const FORMAT: u32 = 3;

#[derive(Debug, Serialize, Deserialize)]
pub struct Learned {
    format: u32,
    pub effort: Option<Model>,
    pub dates: Option<Forecaster>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unopenable {
    #[error("the model was stored by a newer effortcast (format {0}); upgrade, or train it again")]
    Newer(u32),
    #[error("the model was stored by an earlier effortcast, and must be fitted again")]
    Older,
    #[error("the stored model cannot be read: {0}")]
    Damaged(#[from] serde_json::Error),
}

impl Learned {
    /// Refuses a history that neither effort nor dates can be learned from.
    pub fn check(history: &History, method: &Method, today: NaiveDate) -> Result<(), Error> {
        let Err(no_effort) = method.accepts_projects(&history.columns, &history.training_set().projects) else {
            return Ok(());
        };
        match (&no_effort, Record::of(history, today).check()) {
            (_, Ok(())) if no_effort.spares_dates() => Ok(()),
            (Unlearnable::NoEffort, Err(no_dates)) => Err(Code::Unlearnable.because(no_dates.to_string())),
            (Unlearnable::TooShort(_), _) => {
                Err(Code::Unlearnable.because(no_effort.to_string()).in_parameter("prior"))
            }
            _ => Err(Code::Unlearnable.because(no_effort.to_string())),
        }
    }

    /// Fits on rayon's current pool. The history must pass the [check](Self::check).
    pub fn fit(
        history: &History,
        recipe: &Recipe,
        today: NaiveDate,
        progress: &Progress,
    ) -> Result<(Self, Report), Cancelled> {
        let (projects, priors) = (history.training_set(), Priors::default());
        let accepted = recipe.method.accepts_projects(&projects.columns, &projects.projects);
        let share = progress.whole().part(accepted.is_err().into());
        let fit_dates = || -> Result<_, Unschedulable> {
            Role::Date.among(&history.columns).ok_or(Unschedulable::NoDates)?;
            let record = Record::of(history, today);
            Ok((Forecaster::fit(&record, &priors, recipe.seed)?, Backtest::run(&record, &priors, recipe.seed, share)))
        };
        let (effort, dates) = rayon::join(|| accepted.map(|()| Model::fit(&projects, recipe, progress)), fit_dates);
        let (effort, mut report) = match effort {
            Ok(trained) => trained.map(|Trained { model, report }| (Some(model), report))?,
            Err(why) => (None, Report { no_effort: Some(why.to_string()), ..Report::default() }),
        };
        report.no_dates = dates.as_ref().err().map(ToString::to_string);
        let Ok((forecaster, backtest)) = dates else {
            return Ok((Self { format: FORMAT, effort, dates: None }, report));
        };
        let ((backtest, held_out), overview) = (backtest?, forecaster.overview.clone());
        if effort.is_none() {
            let (first_date, last_date) = (Some(overview.first_date), Some(overview.last_date));
            report = Report { rows: overview.finished, first_date, last_date, held_out, ..report };
        }
        report.dates = Some(DatesReport { overview, backtest });
        Ok((Self { format: FORMAT, effort, dates: Some(forecaster) }, report))
    }

    /// Refuses a model that could not be read back, since JSON has no infinity.
    pub fn to_stored(&self) -> serde_json::Result<String> {
        let (stored, is_finite) = rayon::join(|| serde_json::to_string(self), || is_finite(self));
        let stored = stored?;
        if !is_finite {
            serde_json::from_str::<Self>(&stored)?;
        }
        Ok(stored)
    }

    pub fn from_stored(stored: &str) -> Result<Self, Unopenable> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let whole = serde_json::from_str::<Self>(stored);
        let format = match &whole {
            Ok(learned) => learned.format,
            Err(_) => serde_json::from_str::<Header>(stored)?.format,
        };
        match format {
            ..FORMAT => Err(Unopenable::Older),
            FORMAT => Ok(whole?),
            newer => Err(Unopenable::Newer(newer)),
        }
    }
}
