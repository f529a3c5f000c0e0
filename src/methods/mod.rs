//! Learning from a history, and answering with distributions. Nothing here does I/O.

mod bag;
mod baseline;
mod distribution;
mod drivers;
mod model;
mod paper;
mod progress;
mod recipe;
mod report;
mod rvm;
mod scope;
mod scores;
mod synb;

pub use distribution::{ByQuantiles, Confidence, Distribution, Interval};
pub use model::{Forecast, Model, Trained, Unopenable};
pub use progress::{Cancelled, Progress, Share};
pub use recipe::{MIN_PROJECTS, Method, MethodName, MethodSpec, Recipe, Unlearnable};
pub use report::{Direction, Driver, HeldOut, HitRate, Report};
pub use scope::Caveat;
pub use scores::Encoding;
