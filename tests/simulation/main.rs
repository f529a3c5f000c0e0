//! The methods, on simulated teams whose truth is known. Every test is seeded.

mod coverage;
mod laws;
mod tally;
mod totals;
mod worlds;
