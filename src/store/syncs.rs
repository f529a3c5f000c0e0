//! Syncs as jobs, and what sets them off: schedules and webhooks.

use chrono::{DateTime, TimeDelta, Utc};
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::queue::Enqueue;
use super::{Action, Queue, Result, Status, Store, Task, now};

/// Of each connection.
const KEPT_SYNCS: i64 = 200;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SyncRecord {
    pub id: Uuid,
    pub connection: String,
    /// Both are JSON.
    pub recipe: String,
    pub report: Option<String>,
    pub status: Status,
    pub progress: f64,
    pub error: Option<String>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

trait QueueSync {
    async fn queue_sync(&mut self, connection: &str, recipe: &str) -> Result<SyncRecord>;
}

for_both!(impl QueueSync {
    async fn queue_sync(&mut self, connection: &str, recipe: &str) -> Result<SyncRecord> {
        let sql = "SELECT * FROM syncs WHERE connection = $1 AND recipe = $2 AND status = 'queued' LIMIT 1";
        if let Some(waiting) = sqlx::query_as(sql).bind(connection).bind(recipe).fetch_optional(&mut *self).await? {
            return Ok(waiting);
        }
        let id = Uuid::now_v7();
        let sql = "INSERT INTO syncs (id, connection, recipe, status, progress, attempts, created_at)
                       VALUES ($1, $2, $3, 'queued', 0, 0, $4) RETURNING *";
        let record = sqlx::query_as(sql).bind(id).bind(connection).bind(recipe).bind(now()).fetch_one(&mut *self).await?;
        let sql = "DELETE FROM syncs WHERE connection = $1 AND finished_at IS NOT NULL
                   AND id < (SELECT id FROM syncs WHERE connection = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
        sqlx::query(sql).bind(connection).bind(KEPT_SYNCS).execute(&mut *self).await?;
        self.enqueue(Queue::Sync, Task { id }).await?;
        Ok(record)
    }
});

impl Store {
    /// Queues a sync, unless one just like it is waiting, which it then gives.
    pub async fn create_sync(&self, connection: &str, recipe: &str) -> Result<SyncRecord> {
        let record = on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            let record = transaction.queue_sync(connection, recipe).await?;
            transaction.record(Action::Sync, record.id, Some(connection)).await?;
            transaction.commit().await?;
            record
        });
        self.job_queued.send_replace(());
        Ok(record)
    }

    /// Queues a sync if the period has passed since any instance last did.
    pub async fn create_sync_if_due(&self, connection: &str, recipe: &str, period: TimeDelta) -> Result<()> {
        let sql = "INSERT INTO schedules (connection, fired_at) VALUES ($1, $2) ON CONFLICT (connection) DO UPDATE SET fired_at = $2
                   WHERE schedules.fired_at <= $3";
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            let claim = sqlx::query(sql).bind(connection).bind(now()).bind(now() - period);
            if claim.execute(&mut *transaction).await?.rows_affected() > 0 {
                transaction.queue_sync(connection, recipe).await?;
            }
            transaction.commit().await?;
        });
        self.job_queued.send_replace(());
        Ok(())
    }

    pub async fn sync(&self, id: Uuid) -> Result<Option<SyncRecord>> {
        let sql = "SELECT * FROM syncs WHERE id = $1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(id).fetch_optional(pool).await?))
    }

    /// The newest of those that have ended, or of those that have not.
    pub async fn latest_sync(&self, connection: &str, has_ended: bool) -> Result<Option<SyncRecord>> {
        let sql = "SELECT * FROM syncs WHERE connection = $1 AND (finished_at IS NOT NULL) = $2
                   ORDER BY status = 'training' DESC, id DESC LIMIT 1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(connection)
            .bind(has_ended)
            .fetch_optional(pool)
            .await?))
    }

    pub async fn note_change_to(&self, connection: &str, item_id: &str) -> Result<()> {
        let sql = "INSERT INTO nudges (connection, item_id, stamp) VALUES ($1, $2, $3) ON CONFLICT (connection, item_id) DO UPDATE SET stamp = $3";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(connection)
            .bind(item_id)
            .bind(Uuid::now_v7())
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }

    /// Each item's id, with the stamp of its latest notice from a webhook.
    pub async fn notices(&self, connection: &str) -> Result<Vec<(String, Uuid)>> {
        let sql = "SELECT item_id, stamp FROM nudges WHERE connection = $1 ORDER BY stamp";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(connection).fetch_all(pool).await?))
    }

    /// One that has come since stays.
    pub async fn forget_notice(&self, connection: &str, item_id: &str, stamp: Uuid) -> Result<()> {
        let sql = "DELETE FROM nudges WHERE connection = $1 AND item_id = $2 AND stamp = $3";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(connection)
            .bind(item_id)
            .bind(stamp)
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }
}
