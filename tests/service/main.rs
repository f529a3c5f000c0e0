//! The real binary, on a real database, seen from outside.
//! It runs on SQLite, or on the Postgres server that `TEST_DATABASE_URL` names.

mod answers;
mod bad_input;
#[cfg(all(unix, feature = "browser-tests"))]
mod browser;
mod commands;
mod datasets;
mod document;
mod estimates;
mod evaluations;
mod forecasts;
mod harness;
mod histories;
mod jobs;
mod keys;
mod models;
mod sign_in;
mod start;
mod trackers;
mod versions;
