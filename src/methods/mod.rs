//! Learning from a history, and answering with distributions. Nothing here does I/O.

mod bag;
mod baseline;
mod distribution;
mod drivers;
mod guessing;
mod held_out;
mod model;
mod paper;
mod precedents;
mod progress;
mod reasons;
mod recipe;
mod releases;
mod report;
mod rvm;
mod scope;
mod scores;
mod sum;
mod synb;
mod under_way;

pub use distribution::{ByQuantiles, Confidence, Distribution, Interval, PointMass, null_as_infinite};
pub use held_out::is_learnable;
pub use model::{Forecast, Model, Trained, Unopenable};
pub use paper::BAGS;
pub use precedents::{Precedents, Similar};
pub use progress::{Cancelled, Progress, Share};
pub use reasons::{Push, Why};
pub use recipe::{MIN_PROJECTS, Method, MethodName, MethodSpec, Recipe, Unlearnable};
pub use releases::{Growth, Release};
pub use report::{Direction, Driver, HeldOut, HitRate, Report};
pub use scope::Caveat;
pub use scores::Encoding;
pub use sum::Sum;
pub use under_way::Grown;
