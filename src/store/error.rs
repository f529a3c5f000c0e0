//! The failures of a database, sorted by what can be done about them.

use sqlx::migrate::MigrateError;
use sqlx::postgres::PgDatabaseError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the name is taken")]
    NameTaken,
    #[error("what the row belongs to was deleted")]
    Gone,
    #[error("the database cannot be reached: {0}")]
    Unavailable(sqlx::Error),
    #[error("the database's disk is full, or cannot be written to: {0}")]
    Full(sqlx::Error),
    #[error("database error: {0}")]
    Database(sqlx::Error),
    #[error("the database is from a newer version of effortcast, and was left as it is; use that version")]
    Newer,
    #[error("the database is from an older version of effortcast; use that version, or start this one on it first")]
    Older,
    #[error(
        "no effortcast database was found; use the same `--data-dir` or `--database-url` as for `effortcast serve`"
    )]
    Absent,
    #[error(
        "Postgres is behind a pooler in transaction mode, such as PgBouncer, and effortcast needs whole sessions; connect directly, or set `pool_mode = session`"
    )]
    Pooled,
    #[error("the job queue needs the Postgres extension `{name}`, but {remedy}")]
    Extension { name: &'static str, remedy: String },
    #[error("the database cannot be migrated: {0}")]
    Migration(MigrateError),
    #[error("the job queue failed: {0}")]
    Queue(Box<dyn std::error::Error + Send + Sync>),
    #[error("a stored value cannot be read: {0}")]
    Encoding(#[from] serde_json::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
        match &error {
            Database(cause) if cause.is_unique_violation() => Self::NameTaken,
            Database(cause) if cause.is_foreign_key_violation() => Self::Gone,
            Database(cause) => match cause.try_downcast_ref::<PgDatabaseError>() {
                Some(cause) => of_postgres(cause.code())(error),
                None => of_sqlite(cause.code().and_then(|code| code.parse().ok()).unwrap_or(0))(error),
            },
            Io(_) | Tls(_) | PoolTimedOut | PoolClosed => Self::Unavailable(error),
            _ => Self::Database(error),
        }
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::Newer,
            error => Self::Migration(error),
        }
    }
}

/// By the codes of the manual's Appendix A.
fn of_postgres(code: &str) -> fn(sqlx::Error) -> Error {
    match code {
        "53100" => Error::Full,
        // A standby, as in the middle of a failover; and a transaction that stood idle for too long.
        "25006" | "25P03" => Error::Unavailable,
        // Connections, deadlocks, lack of resources, and a shutdown or start.
        _ if ["08", "40", "53", "57"].iter().any(|class| code.starts_with(class)) => Error::Unavailable,
        _ => Error::Database,
    }
}

fn of_sqlite(extended_code: u32) -> fn(sqlx::Error) -> Error {
    const BUSY: u32 = 5;
    /// A quota that is reached gives this.
    const IO_ERROR: u32 = 10;
    const FULL: u32 = 13;
    match extended_code & 0xff {
        BUSY => Error::Unavailable,
        IO_ERROR | FULL => Error::Full,
        _ => Error::Database,
    }
}
