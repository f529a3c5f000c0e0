//! All SQL: datasets, models, evaluations, forecasts, keys, the job queue and exports, on Postgres or SQLite.

/// Expands one body for both databases, with `$pool` bound to the right kind of pool.
macro_rules! on_either {
    ($either:expr, |$pool:ident| $body:expr) => {
        match &$either {
            $crate::store::Pool::Postgres($pool) => $body,
            $crate::store::Pool::Sqlite($pool) => $body,
        }
    };
}

/// Implements a trait for both kinds of connection, so that one step can be part of several transactions.
macro_rules! for_both {
    (impl $step:ident { $($body:tt)* }) => {
        impl $step for sqlx::PgConnection { $($body)* }
        impl $step for sqlx::SqliteConnection { $($body)* }
    };
}

mod action;
mod alerts;
mod audit;
mod backend;
mod briefs;
mod connections;
mod datasets;
mod disk;
mod edits;
mod error;
mod evaluations;
mod export;
mod forecasts;
mod ids;
mod invitations;
mod jobs;
mod keys;
mod loans;
mod mirrors;
mod models;
mod names;
mod open_work;
mod outages;
mod plans;
mod postgres;
mod projects;
mod queue;
mod reachability;
mod receipts;
mod revisions;
mod sign_ins;
mod syncs;
mod tidying;
mod turns;
mod versions;
mod workspaces;

pub use action::Action;
pub use alerts::AlertRecord;
pub use audit::{AuditEntry, Author, Scope};
pub use backend::Location;
pub use briefs::{BriefRecord, NewBrief};
pub use connections::ConnectionRecord;
pub use datasets::{Dataset, Deletion, Details};
pub use edits::{Edit, Tally};
pub use error::{Error, Result};
pub use evaluations::EvaluationRecord;
pub use export::{Contents, Export, ExportError, Extract};
pub use forecasts::{ForecastKind, ForecastRecord, NewForecast};
pub use ids::{DatasetId, WorkspaceId};
pub use jobs::{Attempt, Ending, Pending, Started, Status};
pub use keys::{Access, Holder, Key, NewKey};
pub use loans::Loan;
pub use models::{ModelRecord, NewModel};
pub use open_work::Logged;
pub use outages::Reachability;
pub use plans::PlanRecord;
pub use projects::Change;
pub use queue::{Queue, Task};
pub use receipts::{Receipt, Retry};
pub use revisions::{RevisedRow, RevisionRecord};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use sign_ins::{Digests, SignIn, Ticket};
use sqlx::{PgPool, SqlitePool};
pub use syncs::SyncRecord;
use tokio::sync::watch;
pub use turns::WaitingJob;
use uuid::Uuid;
pub use versions::Stale;
pub use workspaces::WorkspaceRecord;

/// Few enough rows for both databases' limits on parameters.
const CHUNK_ROWS: usize = 4_000;

/// A handle on the whole database, for what belongs to no one workspace. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Store {
    /// Each kind of use has its own connections, so that writers who wait for a lock hold up neither of the others.
    readers: Pool,
    writers: Pool,
    jobs: Pool,
    /// Wakes this process's workers when it has queued a job; other instances poll.
    job_queued: watch::Sender<()>,
    reach: watch::Sender<reachability::Reach>,
}

/// A handle on one workspace's part of the database. Each query names the workspace, or a [`DatasetId`] of it.
#[derive(Clone, Debug)]
pub struct WorkspaceStore {
    workspace: WorkspaceId,
    readers: Pool,
    writers: Pool,
    jobs: Pool,
    job_queued: watch::Sender<()>,
}

#[derive(Clone, Debug)]
enum Pool {
    Postgres(PgPool),
    Sqlite(SqlitePool),
}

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

/// Adds ` (a, b, c)`, as parameters. There is at least one.
fn push_list<'q, 'v, DB: sqlx::Database, T: sqlx::Encode<'v, DB> + sqlx::Type<DB>>(
    query: &'q mut sqlx::QueryBuilder<DB>,
    values: &'v [T],
) -> &'q mut sqlx::QueryBuilder<DB> {
    let mut list = query.push(" (").separated(", ");
    values.iter().for_each(|value| _ = list.push_bind(value));
    query.push(")")
}

/// The present, to the microsecond that Postgres keeps.
pub fn now() -> chrono::DateTime<chrono::Utc> {
    chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 6)
}
