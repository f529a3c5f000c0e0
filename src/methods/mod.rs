//! The default method, and the parts that it shares with those in `research`. It knows only histories, and does no I/O.

mod abandonment;
pub mod bag;
pub mod distribution;
mod name;
pub mod progress;
pub mod rvm;
pub mod scope;
pub mod sprints;
pub mod synb;
mod trial;

pub use abandonment::{Abandonment, stop_if_abandoned};
pub use distribution::{ByQuantiles, Confidence, Distribution, Interval, PointMass, null_as_infinite};
pub use name::MethodName;
pub use progress::{Cancelled, Progress, Subtask};
pub use scope::Caveat;
pub use synb::{Priors, Stage};
pub use trial::{HeldOut, HitRate, MIN_PROJECTS, Trial};
