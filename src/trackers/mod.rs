//! Issue trackers. Each has one module in `vendors/`, for its export and any API, and one row in the table there.
//! Exports and APIs both yield raw items, and `rules.rs` says where those stand. Nothing here knows the store.

mod adapter;
mod config;
mod connection;
mod error;
mod http;
mod item;
mod lenient;
mod rules;
mod tracker;
mod vendor;
mod vendors;
mod vocabulary;
mod webhook;

pub use adapter::{Adapter, COMMENT_MARK, Page, Pages};
pub use config::read_config;
pub use connection::{Connection, WriteBack};
pub use error::{Error, Result, found};
pub use http::install_tls;
pub use item::{Field, Group, GroupKind, Item, RawItem};
pub use rules::{Progress, Rules, UNFINISHED, UNLOGGED, unscoped};
pub use tracker::Tracker;
pub use vendor::{Api, Columns, Names, RollUps, Vendor};
pub use vocabulary::{BLANK, Standing, Vocabulary, has_begun, is_plainly_open};
pub use webhook::Forged;
