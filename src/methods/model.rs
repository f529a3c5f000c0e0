//! A fitted model: all that is needed to answer, in a versioned stored form.

use serde::{Deserialize, Serialize};

use super::paper::PaperModel;
use super::scope::Scope;
use super::synb::SynbModel;
use super::{Cancelled, Caveat, Distribution, Method, Progress, Recipe, Report, drivers};
use crate::history::{Column, Description, History, Kind, Value};

/// Raise this with any change to what a stored model holds, and keep reading the earlier forms.
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    format: u32,
    columns: Vec<Column>,
    scope: Scope,
    fitted: Fitted,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fitted {
    SynbRvm(Box<SynbModel>),
    SynbRvmPaper(PaperModel),
}

#[derive(Debug)]
pub struct Trained {
    pub model: Model,
    pub report: Report,
}

pub struct Forecast {
    pub effort: Box<dyn Distribution>,
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unopenable {
    #[error("the model was stored by a newer effortcast (format {0}); upgrade, or train it again")]
    Newer(u32),
    #[error("the stored model cannot be read: {0}")]
    Damaged(#[from] serde_json::Error),
}

impl Model {
    /// Fits on rayon's current pool. The history must be one that the method [accepts](Method::accepts).
    pub fn fit(history: &History, recipe: &Recipe, progress: &Progress) -> Result<Trained, Cancelled> {
        let (fitting, explaining) = (progress.whole().part(0.95), progress.whole().part(0.05));
        let (fitted, scope, held_out, params) = match &recipe.method {
            Method::SynbRvm => {
                let (model, held_out) = SynbModel::fit(history, recipe.seed, fitting)?;
                (Fitted::SynbRvm(Box::new(model)), Scope::of(history, |_| true), held_out, None)
            }
            Method::SynbRvmPaper(params) => {
                let (model, held_out, params) = PaperModel::fit(history, params, recipe.seed, fitting)?;
                (Fitted::SynbRvmPaper(model), Scope::of(history, |kind| kind != Kind::Text), held_out, Some(params))
            }
        };
        let drivers = drivers::find(history, |values| fitted.log_estimate(values), explaining)?;
        let model = Self { format: FORMAT, columns: history.columns.clone(), scope, fitted };
        Ok(Trained { model, report: Report::new(history, held_out, drivers, params) })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn forecast(&self, project: &Description) -> Forecast {
        let mut caveats = self.scope.check(&project.values);
        let effort: Box<dyn Distribution> = match &self.fitted {
            Fitted::SynbRvm(model) => Box::new(model.forecast(project, &caveats)),
            Fitted::SynbRvmPaper(model) => {
                let effort = model.forecast(&project.values);
                caveats.extend((effort.mean < 0.0).then_some(Caveat::Negative));
                Box::new(effort)
            }
        };
        Forecast { effort, caveats }
    }

    /// The distribution of the projects' summed effort, if the method knows how their errors move together.
    pub fn total(&self, projects: &[Description]) -> Option<Box<dyn Distribution>> {
        match (&self.fitted, projects) {
            (_, [only]) => Some(self.forecast(only).effort),
            (Fitted::SynbRvm(model), _) => Some(Box::new(model.total(projects, &self.scope))),
            (Fitted::SynbRvmPaper(_), _) => None,
        }
    }

    pub fn to_stored(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    pub fn from_stored(stored: &str) -> Result<Self, Unopenable> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match serde_json::from_str::<Header>(stored)?.format {
            ..=FORMAT => Ok(serde_json::from_str(stored)?),
            newer => Err(Unopenable::Newer(newer)),
        }
    }
}

impl Fitted {
    fn log_estimate(&self, values: &[Value]) -> f64 {
        match self {
            Self::SynbRvm(model) => model.log_estimate(values),
            Self::SynbRvmPaper(model) => model.log_estimate(values),
        }
    }
}
