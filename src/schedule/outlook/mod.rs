//! The one distribution behind an answer. There is a kind for each way in which work gets done.

mod capacity;
mod queue;
mod release;
mod set;

pub use capacity::{Capacity, Efforts};
pub use queue::Queue;
pub use release::Release;
pub use set::Set;

use super::grid::Moment;

pub trait Outlook: Sync {
    /// The chance that all that was asked about is done. There is none if the question has no end.
    fn finished_by(&self, at: Moment) -> Option<f64>;

    /// The quantiles of how much is done.
    fn done_by(&self, at: Moment, probabilities: &[f64]) -> Vec<u64>;

    /// The chance that the item at this place in the question is done.
    fn item_by(&self, _place: usize, _at: Moment) -> f64 {
        0.0
    }
}
