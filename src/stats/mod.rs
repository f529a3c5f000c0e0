//! Statistics that know nothing of projects.

pub mod clusters;
pub mod glm;
pub mod group_means;
pub mod linear;
pub mod random;
pub mod significance;
pub mod splits;
pub mod summary;
pub mod vector;

pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}
