//! All SQL: datasets, models, evaluations, forecasts, keys and the job queue, on Postgres or SQLite.

/// Expands one body for both databases, with `$pool` bound to the right kind of pool.
macro_rules! on_either {
    ($store:expr, |$pool:ident| $body:expr) => {
        match &$store.pool {
            $crate::store::Pool::Postgres($pool) => $body,
            $crate::store::Pool::Sqlite($pool) => $body,
        }
    };
}

mod backend;
mod datasets;
mod evaluations;
mod forecasts;
mod jobs;
mod keys;
mod mirrors;
mod models;
mod open_work;
mod projects;
mod queue;
mod sign_ins;
mod syncs;
mod versions;

pub use backend::Location;
pub use datasets::{Dataset, Deletion, Details};
pub use evaluations::EvaluationRecord;
pub use forecasts::{ForecastRecord, NewForecast};
pub use jobs::{Outcome, Started, Status};
pub use keys::{Access, Key};
pub use models::{ModelRecord, NewModel};
pub use open_work::Logged;
pub use projects::Edit;
pub use queue::{Job, Queue};
pub use sign_ins::{Digests, SignIn, Ticket};
pub use syncs::SyncRecord;

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{PgPool, SqlitePool};
use uuid::Uuid;

/// Few enough rows for both databases' limits on parameters.
const CHUNK_ROWS: usize = 4_000;

/// A handle on the database. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Store {
    pool: Pool,
    /// Wakes this process's workers when it has queued a job; other instances poll.
    job_queued: Arc<tokio::sync::watch::Sender<()>>,
}

#[derive(Clone, Debug)]
enum Pool {
    Postgres(PgPool),
    Sqlite(SqlitePool),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the name is taken")]
    NameTaken,
    #[error("what the row belongs to was deleted")]
    Gone,
    #[error("the database cannot be reached: {0}")]
    Unavailable(sqlx::Error),
    #[error("database error: {0}")]
    Database(sqlx::Error),
    #[error("the database cannot be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("the job queue failed: {0}")]
    Queue(Box<dyn std::error::Error + Send + Sync>),
    #[error("a stored value cannot be read: {0}")]
    Encoding(#[from] serde_json::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::Database(cause) if cause.is_unique_violation() => Self::NameTaken,
            sqlx::Error::Database(cause) if cause.is_foreign_key_violation() => Self::Gone,
            sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => Self::Unavailable(error),
            _ => Self::Database(error),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// A slice of a listing, newest first. Ids grow with time, so one serves as the cursor.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub after: Option<Uuid>,
    pub limit: u32,
}

impl Page {
    fn below(self) -> Uuid {
        self.after.unwrap_or(Uuid::max())
    }
}

/// A value kept as JSON in a text column. Postgres's `jsonb` would reorder keys and refuse NUL.
#[derive(Clone, Debug)]
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> TryFrom<String> for Json<T> {
    type Error = serde_json::Error;

    fn try_from(text: String) -> serde_json::Result<Self> {
        serde_json::from_str(&text).map(Self)
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// The present, to the microsecond that Postgres keeps.
pub fn now() -> chrono::DateTime<chrono::Utc> {
    chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 6)
}
