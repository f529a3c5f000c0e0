//! The default method: a synthetic-bootstrap ensemble of relevance vector machines (RVMs) on log effort, whose
//! intervals are calibrated on its own out-of-sample errors.
//!
//! Start at `forecaster.rs`, which runs the stages in order. `docs/methods.md` gives each stage's equations, and
//! what it is worth.

mod age_bands;
mod bases;
mod cold_start;
mod copula;
mod correlation;
mod encoder;
mod ensemble;
mod forecaster;
mod large_effects;
mod loadings;
mod location_scale;
mod marginal;
mod model;
mod online;
mod outliers;
mod periods;
mod pooled;
mod predictive;
mod predictor;
mod priors;
mod quantiles;
mod reference_classes;
mod sample;
mod scaling;
mod shape;
mod step;
mod terms;
mod timeline;
mod validation;

pub use cold_start::{ColdStartModel, Lender};
pub use copula::{Summand, risk_shares, simulate};
pub use correlation::RunCorrelation;
pub use forecaster::Fitting;
pub use loadings::Loadings;
pub use model::SynbModel;
pub use predictive::Predictive;
pub use predictor::Predictor;
pub use priors::{ColdStartPriors, Priors, Stage};
pub use quantiles::Quantiles;
