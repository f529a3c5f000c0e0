//! Learning from a history, and answering with distributions. Nothing here does I/O.

mod bag;
mod distribution;
mod drivers;
mod model;
mod paper;
mod progress;
mod recipe;
mod report;
mod rvm;
mod scope;
mod synb;

pub use distribution::{Confidence, Distribution, Interval};
pub use model::{Forecast, Model, Trained, Unopenable};
pub use paper::{Combine, PaperParams};
pub use progress::{Cancelled, Progress};
pub use recipe::{Method, MethodName, Recipe, Unlearnable};
pub use report::{Direction, Driver, HeldOut, HitRate, Report};
pub use scope::Caveat;
