//! Opening a database, and the little that differs between the two kinds.

use std::path::PathBuf;
use std::time::Duration;

use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::SqliteSynchronous::{Full, Normal};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{ConnectOptions, Connection, Database, PgPool, Postgres, Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;

use super::disk::Disk;
use super::reachability::outlasting_cuts;
use super::{Error, Pool, Result, Store, postgres};

/// apalis owns sqlx's default table for migrations.
const MIGRATIONS_TABLE: &str = "effortcast_migrations";
/// How long a query waits for a connection. An outage is noticed sooner.
const POSTGRES_PATIENCE: Duration = Duration::from_secs(15);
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
        match &store.readers {
            Pool::Postgres(pool) => {
                store.migrator().run(pool).await?;
                let migrated = PostgresStorage::migrations().run(pool).await.map_err(Error::from);
                if !matches!(migrated, Err(Error::Newer)) {
                    postgres::check_extensions(pool, migrated.as_ref().err()).await?;
                }
                migrated?;
            }
            Pool::Sqlite(pool) => {
                // A migration that makes a table anew would otherwise delete the rows that refer to it.
                let options = SqliteConnectOptions::clone(&pool.connect_options()).foreign_keys(false);
                let mut connection = options.connect().await?;
                store.migrator().run(&mut connection).await?;
                connection.close().await?;
                // `SqliteStorage::setup` would also turn off syncing to disk.
                SqliteStorage::migrations().run(pool).await?;
            }
        }
        if let Err(cause) = store.writers.make_shrinkable().await {
            tracing::warn!(%cause, "the database's file will not shrink when rows are deleted");
        }
        store.reclaim_space().await;
        Ok(store)
    }

    /// Connects to a database that is of this version already, and changes nothing in it.
    pub async fn open_as_it_is(location: &Location) -> Result<Self> {
        let store = Self::connect(location).await?;
        let sql = sqlx::AssertSqlSafe(format!("SELECT max(version) FROM {MIGRATIONS_TABLE}"));
        let applied: Option<i64> = match on_either!(store.readers, |pool| sqlx::query_scalar(sql).fetch_one(pool).await)
        {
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
        let [readers, writers, jobs] = match location {
            Location::Postgres { url } => {
                // PgBouncer refuses `extra_float_digits`, which values in binary form do not need.
                let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None).disable_statement_logging();
                [8, 6, 4].map(|size| {
                    let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(POSTGRES_PATIENCE);
                    Pool::Postgres(outlasting_cuts(pool, &reach).connect_lazy_with(options.clone()))
                })
            }
            Location::Sqlite { file } if !file.exists() => return Err(Error::Absent),
            Location::Sqlite { file } => {
                Disk(file.clone()).make_room_to_open();
                let options = SqliteConnectOptions::new()
                    .filename(file)
                    .journal_mode(SqliteJournalMode::Wal)
                    .pragma("secure_delete", "ON")
                    .busy_timeout(SQLITE_PATIENCE)
                    .disable_statement_logging();
                // It takes one writer at a time, and the pool's queue is fairer than its own. If a power cut loses the
                // job queue's last commits, a job only runs again, so those do not wait for the disk.
                [(8, Full), (1, Full), (6, Normal)].map(|(size, syncing)| {
                    let pool = SqlitePoolOptions::new().max_connections(size).acquire_timeout(SQLITE_PATIENCE);
                    let pool = pool.test_before_acquire(false);
                    Pool::Sqlite(pool.connect_lazy_with(options.clone().synchronous(syncing)))
                })
            }
        };
        let store = Self { readers, writers, jobs, job_queued: watch::Sender::default(), reach };
        match &store.readers {
            Pool::Postgres(pool) => postgres::check_sessions(pool).await?,
            Pool::Sqlite(_) => store.ping().await?,
        }
        Ok(store)
    }

    fn migrator(&self) -> Migrator {
        let mut migrator = match self.readers {
            Pool::Postgres(_) => sqlx::migrate!("migrations/postgres"),
            Pool::Sqlite(_) => sqlx::migrate!("migrations/sqlite"),
        };
        migrator.dangerous_set_table_name(MIGRATIONS_TABLE);
        migrator
    }

    pub async fn ping(&self) -> Result<()> {
        on_either!(self.readers, |pool| sqlx::query("SELECT 1").execute(pool).await.map(drop)?);
        Ok(())
    }

    pub async fn close(&self) {
        for pool in [&self.readers, &self.writers, &self.jobs] {
            on_either!(pool, |pool| pool.close().await);
        }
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
