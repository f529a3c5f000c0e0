//! The real binary, on a real database, seen from outside.
//! It runs on SQLite, or on the Postgres server that `TEST_DATABASE_URL` names.

mod bad_input;
mod commands;
mod datasets;
mod document;
mod estimates;
mod evaluations;
mod harness;
mod histories;
mod jobs;
mod keys;
mod models;
mod start;
