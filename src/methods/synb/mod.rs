//! The default method: a synthetic-bootstrap ensemble of relevance vector machines (RVMs) on log effort, whose
//! intervals are calibrated on its own out-of-sample errors.
//!
//! Start at `forecaster.rs`, which runs the stages in order. `docs/methods.md` gives each stage's equations, and
//! what it is worth.

mod age_bands;
mod bases;
mod copula;
mod encoder;
mod ensemble;
mod forecaster;
mod large_effects;
mod location_scale;
mod model;
mod online;
mod outliers;
mod periods;
mod pooled;
mod predictive;
mod predictor;
mod priors;
mod scaling;
mod shape;
mod terms;
mod timeline;
mod validation;

pub use copula::{Loadings, Summand, risk_shares, simulate};
pub use forecaster::Fitting;
pub use model::SynbModel;
pub use predictor::Predictor;
pub use priors::{Priors, Stage};
