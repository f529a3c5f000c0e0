//! The real binary, on a real database, seen from outside.
//! It runs on SQLite, or on the Postgres server that `TEST_DATABASE_URL` names.

mod answers;
mod backlogs;
mod backup;
mod bad_input;
mod briefs;
#[cfg(all(unix, feature = "browser-tests"))]
mod browser;
mod choice;
mod commands;
mod datasets;
mod dates;
mod disk;
mod document;
mod doubts;
mod errors;
mod estimates;
mod evaluations;
mod first_day;
mod forecasts;
mod formats;
mod harness;
mod histories;
mod instances;
mod jobs;
mod keys;
mod kills;
mod limits;
mod models;
mod operating;
mod overruns;
mod own_tools;
mod portfolio;
#[cfg(all(unix, feature = "postgres-tests"))]
mod postgres;
mod quantities;
mod repairs;
mod retries;
mod run;
mod schema;
mod sign_in;
mod start;
mod timesheets;
mod trackers;
mod versions;
mod workspaces;
