//! What to fit: a method with checked parameters, and a seed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paper::{self, PaperParams};

const MIN_PROJECTS: usize = 8;

/// The methods that can be trained.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MethodName {
    /// Calibrated intervals, with nothing to tune.
    #[default]
    SynbRvm,
    /// SynB-RVM as Song, Minku and Yao published it.
    SynbRvmPaper,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", content = "params", rename_all = "kebab-case")]
pub enum Method {
    #[default]
    SynbRvm,
    SynbRvmPaper(PaperParams),
}

/// With a history, all that decides a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub method: Method,
    pub seed: u64,
}

/// Why a method cannot learn from a history.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unlearnable {
    #[error("the history has {0} usable projects, and at least {MIN_PROJECTS} are needed; add finished work to it")]
    TooShort(usize),
    #[error(
        "every project has the same effort, so there is no spread to learn; check that `target` names the actual effort"
    )]
    OneEffort,
    #[error("the history has {rows} projects, and this method's limit is {limit}; `synb-rvm` takes any number")]
    TooLong { rows: usize, limit: usize },
}

impl Method {
    /// Checks a method's parameters. The error names the parameter and what it takes.
    pub fn new(name: MethodName, params: serde_json::Map<String, serde_json::Value>) -> Result<Self, String> {
        match name {
            MethodName::SynbRvm => match params.keys().next() {
                Some(param) => {
                    Err(format!("`synb-rvm` takes no params; remove `{param}`, or ask for `synb-rvm-paper`"))
                }
                None => Ok(Self::SynbRvm),
            },
            MethodName::SynbRvmPaper => {
                let params = serde_path_to_error::deserialize(serde_json::Value::Object(params));
                params
                    .map_err(|error| format!("params: {error}"))
                    .and_then(PaperParams::checked)
                    .map(Self::SynbRvmPaper)
            }
        }
    }

    pub fn name(&self) -> MethodName {
        match self {
            Self::SynbRvm => MethodName::SynbRvm,
            Self::SynbRvmPaper(_) => MethodName::SynbRvmPaper,
        }
    }

    /// Whether the method can learn from so many projects, whose efforts do or do not differ.
    pub fn accepts(&self, rows: usize, efforts_differ: bool) -> Result<(), Unlearnable> {
        match self {
            _ if rows < MIN_PROJECTS => Err(Unlearnable::TooShort(rows)),
            Self::SynbRvmPaper(_) if rows > paper::MAX_ROWS => {
                Err(Unlearnable::TooLong { rows, limit: paper::MAX_ROWS })
            }
            _ if !efforts_differ => Err(Unlearnable::OneEffort),
            _ => Ok(()),
        }
    }
}
