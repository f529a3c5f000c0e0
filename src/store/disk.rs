//! SQLite's room on its disk. It needs free space even to open a database or to delete from it, so a file beside it
//! holds some in reserve for the day that the disk is full.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqlitePool};

use super::{DatasetId, Error, Pool, Result, Store};

/// The reserve is this, plus a quarter of the database.
const RESERVE_BYTES: u64 = 32 << 20;
/// Enough for the journal's index, and for the first few writes.
const BYTES_TO_OPEN: u64 = 256 << 10;
/// A deleted dataset's rows go so many at a time, or fewer where the disk has no room for that.
const ROWS_PER_STEP: i64 = 1 << 18;
/// The ids of deleted datasets that still have rows. It skips through the index from one id to the next.
const DELETED_DATASETS: &str = "WITH RECURSIVE owners (id) AS (
        SELECT min(dataset_id) FROM projects
        UNION ALL SELECT (SELECT min(dataset_id) FROM projects WHERE dataset_id > id) FROM owners WHERE id IS NOT NULL)
    SELECT id FROM owners WHERE id IS NOT NULL AND id NOT IN (SELECT id FROM datasets)";
const DELETE_FIRST_ROWS: &str = "DELETE FROM projects WHERE dataset_id = $1
    AND place < (SELECT min(place) FROM projects WHERE dataset_id = $1) + $2
    AND NOT EXISTS (SELECT 1 FROM datasets WHERE id = $1)";

/// The file of a database, and its reserve.
pub(super) struct Disk(pub PathBuf);

impl Disk {
    fn of(pool: &SqlitePool) -> Self {
        Self(pool.connect_options().get_filename().into())
    }

    fn reserve(&self) -> io::Result<File> {
        File::options().write(true).create(true).truncate(false).open(self.0.with_extension("reserve"))
    }

    fn size(&self) -> io::Result<u64> {
        Ok(fs::metadata(&self.0)?.len())
    }

    fn top_up_reserve(&self) -> io::Result<()> {
        let (reserve, space) = (self.reserve()?, fs4::statvfs(&self.0)?);
        reserve.set_permissions(fs::metadata(&self.0)?.permissions())?;
        let held = reserve.metadata()?.len();
        match reserve_size(self.size()?, space.total_space(), held + space.available_space()) {
            bytes if bytes > held => fs4::FileExt::allocate(&reserve, bytes),
            _ => Ok(()),
        }
    }

    fn release(&self, bytes: u64) -> io::Result<()> {
        let reserve = self.reserve()?;
        reserve.set_len(reserve.metadata()?.len().saturating_sub(bytes))
    }

    /// If this fails, opening will say that the disk is full.
    pub fn make_room_to_open(&self) {
        if fs4::available_space(&self.0).is_ok_and(|free| free < BYTES_TO_OPEN) {
            self.release(BYTES_TO_OPEN).ok();
        }
    }
}

/// At most an eighth of the disk, and half of what would be free with no reserve.
fn reserve_size(database: u64, disk: u64, free: u64) -> u64 {
    (RESERVE_BYTES + database / 4).min(disk / 8).min(free / 2)
}

impl Store {
    /// Finishes what a deletion or a crash has left undone.
    pub async fn reclaim_space(&self) {
        self.writers.reclaim_space().await;
    }
}

impl Pool {
    /// Runs a deletion, on the reserve if the disk is full, and gives what it freed back to the disk.
    pub(super) async fn deleting<T, F: Future<Output = Result<T>>>(&self, delete: impl Fn() -> F) -> Result<T> {
        let deleted = self.on_reserve_if_full(delete).await;
        // It goes on even if the client leaves.
        let pool = self.clone();
        tokio::spawn(async move { pool.reclaim_space().await }).await.ok();
        deleted
    }

    async fn on_reserve_if_full<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T> {
        match (work().await, self) {
            (Err(Error::Full(_)), Self::Sqlite(pool)) => {
                release_reserve(pool).await;
                work().await
            }
            (done, _) => done,
        }
    }

    async fn reclaim_space(&self) {
        let Self::Sqlite(pool) = self else { return };
        let reclaim = || async { delete_rows_of_deleted_datasets(pool).await.and(shrink(pool).await) };
        if let Err(cause) = self.on_reserve_if_full(reclaim).await {
            tracing::warn!(%cause, "the space of deleted rows could not be given back yet");
        }
        if let Err(cause) = Disk::of(pool).top_up_reserve() {
            tracing::warn!(%cause, "no space could be set aside for deleting from a full disk");
        }
    }

    /// Rewrites a database whose file cannot shrink yet. One that lacks the room for that stays as it is.
    pub(super) async fn make_shrinkable(&self) -> Result<()> {
        let Self::Sqlite(pool) = self else { return Ok(()) };
        let disk = Disk::of(pool);
        let has_room = disk.size().and_then(|size| Ok(fs4::available_space(&disk.0)? > 3 * size)).unwrap_or(false);
        if has_room && sqlx::query_scalar::<_, i64>("PRAGMA auto_vacuum").fetch_one(pool).await? == 0 {
            tracing::info!("the database is being rewritten once, so that deleting will shrink its file");
            sqlx::raw_sql("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").execute(pool).await?;
        }
        Ok(())
    }

    /// An upload must leave room to be undone, which takes as much as its rows fill.
    pub(super) fn keep_room_to_delete(&self, bytes: usize) -> Result<()> {
        let Self::Sqlite(pool) = self else { return Ok(()) };
        if fs4::available_space(Disk::of(pool).0).is_ok_and(|free| free < 2 * bytes as u64) {
            return Err(Error::Full(sqlx::Error::Io(io::ErrorKind::StorageFull.into())));
        }
        Ok(())
    }
}

async fn release_reserve(pool: &SqlitePool) {
    Disk::of(pool).release(u64::MAX).ok();
    empty_journal(pool).await.ok();
}

async fn delete_rows_of_deleted_datasets(pool: &SqlitePool) -> Result<()> {
    let mut step = ROWS_PER_STEP;
    for dataset in sqlx::query_scalar::<_, DatasetId>(DELETED_DATASETS).fetch_all(pool).await? {
        loop {
            match sqlx::query(DELETE_FIRST_ROWS).bind(dataset).bind(step).execute(pool).await.map_err(Error::from) {
                Err(Error::Full(_)) if step > 1 => {
                    release_reserve(pool).await;
                    step /= 8;
                }
                deleted => match deleted?.rows_affected() {
                    0 => break,
                    _ => drop(empty_journal(pool).await?),
                },
            }
        }
    }
    Ok(())
}

/// Cuts the free pages off the file, a few at a time, since that too goes through the journal.
async fn shrink(pool: &SqlitePool) -> Result<()> {
    let mut free_before = i64::MAX;
    while empty_journal(pool).await? {
        let free = sqlx::query_scalar("PRAGMA freelist_count").fetch_one(pool).await?;
        if free == 0 || free >= std::mem::replace(&mut free_before, free) {
            break;
        }
        let has_room = fs4::available_space(Disk::of(pool).0).is_ok_and(|free| free > 4 * RESERVE_BYTES);
        let sql = if has_room { "PRAGMA incremental_vacuum(4096)" } else { "PRAGMA incremental_vacuum(128)" };
        sqlx::query(sql).execute(pool).await?;
    }
    Ok(())
}

/// The journal holds deleted rows, and takes up room. This gives way to a long reader, and tells whether it was emptied.
async fn empty_journal(pool: &SqlitePool) -> Result<bool> {
    let options = SqliteConnectOptions::clone(&pool.connect_options()).busy_timeout(Duration::from_secs(1));
    let mut connection = options.connect().await?;
    let was_busy: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut connection).await?;
    connection.close().await?;
    Ok(!was_busy)
}

pub(super) trait DeleteRows {
    /// Deletes the rows of a dataset that this transaction deletes.
    async fn delete_rows(&mut self, dataset: DatasetId) -> sqlx::Result<()>;
}

impl DeleteRows for sqlx::PgConnection {
    async fn delete_rows(&mut self, dataset: DatasetId) -> sqlx::Result<()> {
        sqlx::query("DELETE FROM projects WHERE dataset_id = $1").bind(dataset).execute(self).await.map(drop)
    }
}

/// Does nothing, since the rows may not fit in the journal at once. [`Pool::deleting`] removes them afterwards.
impl DeleteRows for sqlx::SqliteConnection {
    async fn delete_rows(&mut self, _: DatasetId) -> sqlx::Result<()> {
        Ok(())
    }
}
