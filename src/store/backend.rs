//! Opening a database, and the little that differs between the two kinds.

use std::path::PathBuf;
use std::time::Duration;

use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Database, PgPool, Postgres, Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;

use super::reachability::shedding_stale_connections;
use super::{Error, Pool, Result, Store};

/// apalis owns sqlx's default table for migrations.
const MIGRATIONS_TABLE: &str = "effortcast_migrations";
const POSTGRES_CONNECTIONS: u32 = 16;
const POSTGRES_PATIENCE: Duration = Duration::from_secs(4);
/// How long a writer waits for the one before it.
const SQLITE_PATIENCE: Duration = Duration::from_secs(60);

/// Where the data is kept.
#[derive(Clone)]
pub enum Location {
    Postgres { url: String },
    Sqlite { file: PathBuf },
}

impl Store {
    /// Connects, and brings the schema up to date. On SQLite, processes must take turns at this.
    pub async fn open(location: &Location) -> Result<Self> {
        let store = Self::connect(location).await?;
        on_either!(store, |pool| store.migrator().run(pool).await?);
        match &store.pool {
            Pool::Postgres(pool) => PostgresStorage::migrations().run(pool).await?,
            // `SqliteStorage::setup` would also turn off syncing to disk.
            Pool::Sqlite(pool) => SqliteStorage::migrations().run(pool).await?,
        }
        Ok(store)
    }

    /// Connects to a database that is of this version already, and changes nothing in it.
    pub async fn open_as_it_is(location: &Location) -> Result<Self> {
        let store = Self::connect(location).await?;
        let sql = sqlx::AssertSqlSafe(format!("SELECT max(version) FROM {MIGRATIONS_TABLE}"));
        let applied: Option<i64> = match on_either!(store, |pool| sqlx::query_scalar(sql).fetch_one(pool).await) {
            Err(sqlx::Error::Database(_)) => return Err(Error::Absent),
            applied => applied?,
        };
        match applied.cmp(&store.migrator().iter().map(|migration| migration.version).max()) {
            std::cmp::Ordering::Less => Err(Error::Older),
            std::cmp::Ordering::Equal => Ok(store),
            std::cmp::Ordering::Greater => Err(Error::Newer),
        }
    }

    async fn connect(location: &Location) -> Result<Self> {
        let reach = watch::Sender::default();
        let pool = match location {
            Location::Postgres { url } => {
                let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
                let pool =
                    PgPoolOptions::new().max_connections(POSTGRES_CONNECTIONS).acquire_timeout(POSTGRES_PATIENCE);
                Pool::Postgres(shedding_stale_connections(pool, &reach).connect_with(options).await?)
            }
            Location::Sqlite { file } if !file.exists() => return Err(Error::Absent),
            Location::Sqlite { file } => {
                let options = SqliteConnectOptions::new()
                    .filename(file)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .pragma("secure_delete", "ON")
                    .busy_timeout(SQLITE_PATIENCE)
                    .disable_statement_logging();
                Pool::Sqlite(SqlitePoolOptions::new().acquire_timeout(SQLITE_PATIENCE).connect_with(options).await?)
            }
        };
        Ok(Self { pool, job_queued: watch::Sender::default(), reach })
    }

    fn migrator(&self) -> Migrator {
        let mut migrator = match self.pool {
            Pool::Postgres(_) => sqlx::migrate!("migrations/postgres"),
            Pool::Sqlite(_) => sqlx::migrate!("migrations/sqlite"),
        };
        migrator.dangerous_set_table_name(MIGRATIONS_TABLE);
        migrator
    }

    /// Empties SQLite's journal, which holds deleted rows and takes up room. It gives way to a long reader.
    pub(super) async fn shed_journal(&self) -> Result<()> {
        let Pool::Sqlite(pool) = &self.pool else { return Ok(()) };
        let options = SqliteConnectOptions::clone(&pool.connect_options()).busy_timeout(Duration::from_secs(1));
        let mut connection = options.connect().await?;
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut connection).await?;
        Ok(connection.close().await?)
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
