//! effortcast learns from a team's finished work and says what new work will take, as a range that
//! can be trusted.
//!
//! Each module imports only from those below it in this list; `docs/architecture.md` is the map.
//!
//! - [`cli`]: commands, settings and start-up
//! - [`web`]: pages and sign-in
//! - [`api`]: routes, wire types and errors
//! - [`service`]: the use cases and their jobs
//! - [`store`]: all SQL, and the job queue
//! - [`trackers`]: one adapter for each issue tracker
//! - [`present`]: sentences and rounding
//! - [`evaluation`]: backtests, and comparing methods
//! - [`methods`]: learning, and answering with distributions
//! - [`import`]: from the bytes of a file to a history
//! - [`history`]: projects, columns and values
//! - [`stats`]: statistics that know nothing of projects

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

// The binary's allocator.
use mimalloc as _;

pub mod api;
pub mod cli;
pub mod evaluation;
pub mod history;
pub mod import;
pub mod methods;
pub mod present;
pub mod service;
pub mod stats;
pub mod store;
pub mod trackers;
pub mod web;
