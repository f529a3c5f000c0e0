//! Long work, which outlives the request that asked for it.

mod attempt;
mod job;
mod pools;
mod worker;

pub use job::Job;
pub use pools::WorkerPools;
