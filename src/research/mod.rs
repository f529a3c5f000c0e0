//! The systems of the two papers, as published. They are there to study and to compare with, and the default method
//! uses none of them.

pub mod baseline;
pub mod encoding;
pub mod paper;

pub use encoding::Encoding;
pub use paper::BAGS;
