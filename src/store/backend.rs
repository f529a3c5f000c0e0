//! Opening a database, and the little that differs between the two kinds.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Database, PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::{Pool, Result, Store};

/// apalis owns sqlx's default table for migrations.
const MIGRATIONS_TABLE: &str = "effortcast_migrations";

/// Where the data is kept.
#[derive(Clone)]
pub enum Location {
    Postgres { url: String },
    Sqlite { file: PathBuf },
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location) -> Result<Self> {
        let pool = match location {
            Location::Postgres { url } => {
                let pool = PgPoolOptions::new().acquire_timeout(Duration::from_secs(10)).connect(url).await?;
                sqlx::migrate!("migrations/postgres").dangerous_set_table_name(MIGRATIONS_TABLE).run(&pool).await?;
                PostgresStorage::migrations().run(&pool).await?;
                Pool::Postgres(pool)
            }
            Location::Sqlite { file } => {
                let options = SqliteConnectOptions::new()
                    .filename(file)
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .busy_timeout(Duration::from_secs(60));
                let pool = SqlitePoolOptions::new().connect_with(options).await?;
                sqlx::migrate!("migrations/sqlite").dangerous_set_table_name(MIGRATIONS_TABLE).run(&pool).await?;
                // `SqliteStorage::setup` would also turn off syncing to disk.
                SqliteStorage::migrations().run(&pool).await?;
                Pool::Sqlite(pool)
            }
        };
        Ok(Self { pool, job_queued: Arc::default() })
    }

    pub async fn ping(&self) -> Result<()> {
        on_either!(self, |pool| sqlx::query("SELECT 1").execute(pool).await.map(drop)?);
        Ok(())
    }

    pub async fn close(&self) {
        on_either!(self, |pool| pool.close().await);
    }
}

pub(super) trait Writable<DB: Database> {
    /// Begins a transaction that will write.
    async fn write(&self) -> sqlx::Result<Transaction<'static, DB>>;
}

impl Writable<Postgres> for PgPool {
    async fn write(&self) -> sqlx::Result<Transaction<'static, Postgres>> {
        self.begin().await
    }
}

impl Writable<Sqlite> for SqlitePool {
    /// Takes the write lock at once: SQLite fails, and does not wait, when a reader turns writer.
    async fn write(&self) -> sqlx::Result<Transaction<'static, Sqlite>> {
        self.begin_with("BEGIN IMMEDIATE").await
    }
}
