//! The names of the methods.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The methods that can be trained.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MethodName {
    /// Calibrated intervals, with nothing to tune
    #[default]
    SynbRvm,
    /// SynB-RVM as Song, Minku and Yao published it
    SynbRvmPaper,
    /// One relevance vector machine
    Rvm,
    /// A linear model, with each variable transformed to be least skewed
    Atlm,
    /// The mean of the nearest past projects
    Knn,
    /// Support vector regression, with a linear kernel
    Svr,
    /// A perceptron with one hidden layer
    Mlp,
    /// A regression tree
    Tree,
    /// Least squares
    Linear,
    /// Least squares on logarithms
    LogLinear,
}
