//! Forecasts for a team that has finished little or nothing.
//!
//! Each project has a baseline: the team's estimate, or the forecast of a model that another team lends. How the team's
//! efforts differ from their baselines is learned by Bayes' rule, from a prior that public histories give. Once there
//! are enough projects to fit the team's own model, that takes over by degrees.

mod baseline;
mod errors;
mod lender;
mod model;
mod posterior;
mod rounding;

pub use lender::Lender;
pub use model::ColdStartModel;
