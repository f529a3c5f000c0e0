//! What a column's name says about it, in any of the languages.

mod effort;
mod entries;
mod hindsight;
mod money;
mod name;
mod roles;

pub use name::Name;
