//! A fitted model of any method, its report, and the questions that it answers. Nothing here does I/O.

mod cold_start;
mod drivers;
mod finite;
mod fitted;
mod guessing;
mod held_out;
mod learned;
mod precedents;
mod quantities;
mod reasons;
mod recipe;
mod releases;
mod report;
mod shapley;
mod share_complete;
mod sum;
mod training;
mod under_way;

pub use fitted::{Forecast, Model};
pub use held_out::is_learnable;
pub use learned::{Learned, Unopenable};
pub use precedents::{Precedents, Similar};
pub use quantities::QuantityModel;
pub use reasons::{Contribution, Why};
pub use recipe::{Method, MethodSpec, Recipe, Unlearnable};
pub use releases::{Growth, Release};
pub use report::{DatesReport, Direction, Driver, PriorReport, Report};
pub use sum::Sum;
pub use training::Trained;
pub use under_way::Grown;
