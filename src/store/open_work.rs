//! What uploads and syncs have said of work that is not finished.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::{Action, CHUNK_ROWS, Dataset, Result, Store, now, push_list};
use crate::history::fold;
use crate::import::OpenWork;

const ALL: &str = "SELECT * FROM open_work WHERE dataset_id = $1";
const INSERT: &str = "INSERT INTO open_work (dataset_id, folded_id, id, spent, seen_at, started_at, is_withdrawn) ";

#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct Logged {
    pub folded_id: String,
    /// As it was written, unless it was stored in format 1.
    pub id: Option<String>,
    pub spent: f64,
    pub seen_at: DateTime<Utc>,
    /// When it was first seen with work logged.
    pub started_at: Option<DateTime<Utc>>,
    pub is_withdrawn: bool,
}

impl Logged {
    fn new(OpenWork { id, spent, is_withdrawn }: &OpenWork, seen_at: DateTime<Utc>) -> Self {
        Self {
            folded_id: fold(id).into_owned(),
            id: Some(id.clone()),
            spent: *spent,
            seen_at,
            started_at: (*spent > 0.0).then_some(seen_at),
            is_withdrawn: *is_withdrawn,
        }
    }
}

pub(super) trait NoteOpenWork {
    /// Their ids must differ.
    async fn note_open_work(&mut self, dataset: Uuid, open: &[OpenWork], seen_at: DateTime<Utc>) -> Result<()>;

    async fn open_work_among(&mut self, dataset: Uuid, folded_ids: &HashSet<String>) -> Result<Vec<Logged>>;

    async fn forget_open_work(&mut self, dataset: Uuid, folded_ids: &[String]) -> Result<()>;

    /// Takes back what was noted at one moment, unless it has been noted again since.
    async fn restore_open_work(&mut self, dataset: Uuid, noted_at: DateTime<Utc>, before: &[Logged]) -> Result<()>;

    async fn insert_open_work(&mut self, dataset: Uuid, rows: &[Logged], on_conflict: &'static str) -> Result<()>;
}

for_both!(impl NoteOpenWork {
    async fn note_open_work(&mut self, dataset: Uuid, open: &[OpenWork], seen_at: DateTime<Utc>) -> Result<()> {
        let update = "DO UPDATE SET id = excluded.id, spent = excluded.spent, seen_at = excluded.seen_at,
                      started_at = coalesce(open_work.started_at, excluded.started_at), is_withdrawn = excluded.is_withdrawn";
        let rows: Vec<_> = open.iter().map(|open| Logged::new(open, seen_at)).collect();
        self.insert_open_work(dataset, &rows, update).await
    }

    async fn open_work_among(&mut self, dataset: Uuid, folded_ids: &HashSet<String>) -> Result<Vec<Logged>> {
        if folded_ids.is_empty() {
            return Ok(Vec::new());
        }
        let all: Vec<Logged> = sqlx::query_as(ALL).bind(dataset).fetch_all(self).await?;
        Ok(all.into_iter().filter(|logged| folded_ids.contains(&logged.folded_id)).collect())
    }

    async fn forget_open_work(&mut self, dataset: Uuid, folded_ids: &[String]) -> Result<()> {
        for chunk in folded_ids.chunks(CHUNK_ROWS) {
            let mut delete = QueryBuilder::new("DELETE FROM open_work WHERE dataset_id = ");
            delete.push_bind(dataset).push(" AND folded_id IN");
            push_list(&mut delete, chunk).build().persistent(false).execute(&mut *self).await?;
        }
        Ok(())
    }

    async fn restore_open_work(&mut self, dataset: Uuid, noted_at: DateTime<Utc>, before: &[Logged]) -> Result<()> {
        let delete = sqlx::query("DELETE FROM open_work WHERE dataset_id = $1 AND seen_at = $2");
        delete.bind(dataset).bind(noted_at).execute(&mut *self).await?;
        self.insert_open_work(dataset, before, "DO NOTHING").await
    }

    async fn insert_open_work(&mut self, dataset: Uuid, rows: &[Logged], on_conflict: &'static str) -> Result<()> {
        for chunk in rows.chunks(CHUNK_ROWS) {
            let mut insert = QueryBuilder::new(INSERT);
            insert.push_values(chunk, |mut row, logged| {
                row.push_bind(dataset).push_bind(&logged.folded_id).push_bind(&logged.id).push_bind(logged.spent);
                row.push_bind(logged.seen_at).push_bind(logged.started_at);
                row.push_bind(logged.is_withdrawn);
            });
            insert.push(" ON CONFLICT (dataset_id, folded_id) ").push(on_conflict);
            insert.build().persistent(false).execute(&mut *self).await?;
        }
        Ok(())
    }
});

impl Store {
    /// For an upload or a sync that changes no project, and so makes no revision.
    pub async fn note_open_work(&self, dataset: &Dataset, open: &[OpenWork]) -> Result<()> {
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            transaction.note_open_work(dataset.id, open, now()).await?;
            transaction.record(Action::AddProjects, dataset.id, Some(&dataset.name)).await?;
            transaction.commit().await?;
        });
        Ok(())
    }

    /// It may list work that has since finished.
    pub async fn open_work(&self, dataset: Uuid) -> Result<Vec<Logged>> {
        Ok(on_either!(self.readers, |pool| sqlx::query_as(ALL).bind(dataset).fetch_all(pool).await?))
    }

    /// A page of the same, in the order of the folded ids.
    pub async fn open_work_after(&self, dataset: Uuid, folded_id: &str, limit: u32) -> Result<Vec<Logged>> {
        let sql = "SELECT * FROM open_work WHERE dataset_id = $1 AND folded_id > $2 ORDER BY folded_id LIMIT $3";
        Ok(on_either!(self.readers, |pool| {
            sqlx::query_as(sql).bind(dataset).bind(folded_id).bind(i64::from(limit)).fetch_all(pool).await?
        }))
    }
}
