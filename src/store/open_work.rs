//! What uploads and syncs have said of work that is not finished.

use chrono::{DateTime, Utc};
use sqlx::QueryBuilder;
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::{Action, CHUNK_ROWS, Dataset, Result, Store, now};
use crate::history::fold;
use crate::import::OpenWork;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Logged {
    pub folded_id: String,
    pub spent: f64,
    pub seen_at: DateTime<Utc>,
    /// When it was last seen with no work logged.
    pub unstarted_at: Option<DateTime<Utc>>,
    /// When it was first seen with some.
    pub started_at: Option<DateTime<Utc>>,
    pub is_withdrawn: bool,
}

pub(super) trait NoteOpenWork {
    /// Their ids must differ.
    async fn note_open_work(&mut self, dataset: Uuid, open: &[OpenWork]) -> Result<()>;
}

for_both!(impl NoteOpenWork {
    async fn note_open_work(&mut self, dataset: Uuid, open: &[OpenWork]) -> Result<()> {
        let seen_at = now();
        for chunk in open.chunks(CHUNK_ROWS) {
            let mut insert = QueryBuilder::new("INSERT INTO open_work ");
            insert.push_values(chunk, |mut row, OpenWork { id, spent, is_withdrawn }| {
                row.push_bind(dataset).push_bind(fold(id).into_owned()).push_bind(spent).push_bind(seen_at);
                row.push_bind((*spent == 0.0).then_some(seen_at)).push_bind((*spent > 0.0).then_some(seen_at));
                row.push_bind(is_withdrawn);
            });
            insert.push(
                " ON CONFLICT (dataset_id, folded_id) DO UPDATE SET spent = excluded.spent, seen_at = excluded.seen_at,
                  unstarted_at = coalesce(excluded.unstarted_at, open_work.unstarted_at),
                  started_at = coalesce(open_work.started_at, excluded.started_at), is_withdrawn = excluded.is_withdrawn",
            );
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
            transaction.note_open_work(dataset.id, open).await?;
            transaction.record(Action::AddProjects, dataset.id, Some(&dataset.name)).await?;
            transaction.commit().await?;
        });
        Ok(())
    }

    pub async fn open_work(&self, dataset: Uuid) -> Result<Vec<Logged>> {
        let sql = "SELECT * FROM open_work WHERE dataset_id = $1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(dataset).fetch_all(pool).await?))
    }
}
