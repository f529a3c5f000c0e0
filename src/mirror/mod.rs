//! A tracker's items as they were last seen, and the history that they make. Nothing here knows the store.

mod layout;
mod ledger;
mod mirrored;
mod survey;

pub use layout::{Layout, dialect};
pub use ledger::{Entry, Ledger, LedgerBuilder, MAX_DEPTH};
pub use mirrored::{Figures, Mirrored};
pub use survey::Survey;
