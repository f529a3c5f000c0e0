//! A dataset's rows. An upload is staged in chunks that nothing reads, then published by one short
//! transaction, so it is stored whole or not at all and SQLite's one writer stays free.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use chrono::{DateTime, TimeDelta, Utc};
use sqlx::QueryBuilder;
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::open_work::NoteOpenWork;
use super::{
    Action, CHUNK_ROWS, Dataset, DatasetId, Details, Edit, Error, Json, Result, RevisionRecord, Tally, WorkspaceStore,
    json, now, push_list,
};
use crate::history::{WorkItem, fold};

/// An upload that is still unpublished after this long belongs to a process that died.
const ABANDONED_AFTER: TimeDelta = TimeDelta::hours(1);
/// About what a row's keys and index entries take.
const ROW_OVERHEAD_BYTES: usize = 150;

/// An upload whose rows nothing reads yet.
#[derive(Clone, Copy, Debug)]
struct Staged {
    id: Uuid,
    dataset: DatasetId,
}

/// What makes a revision, beside its edits.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// A file or a sync, with those of its items that have no actual yet.
    Upload(&'a [&'a WorkItem]),
    /// With the folded ids that it names.
    Removal(&'a [String]),
    Undo(&'a RevisionRecord),
}

impl Change<'_> {
    /// The folded ids of the open work that it changes.
    fn open_ids(self) -> Vec<String> {
        match self {
            Self::Upload(open) => open.iter().filter_map(|item| Some(fold(item.id.as_deref()?).into_owned())).collect(),
            Self::Removal(ids) => ids.to_vec(),
            Self::Undo(_) => Vec::new(),
        }
    }
}

impl WorkspaceStore {
    /// Stores a new dataset with its items. The `open` ones among them are noted for track records too.
    pub async fn create_dataset(
        &self,
        name: &str,
        details: Details,
        items: &[WorkItem],
        open: &[&WorkItem],
    ) -> Result<Dataset> {
        let (id, created_at) = (DatasetId(Uuid::now_v7()), now());
        let sql =
            "INSERT INTO datasets (id, revision, row_count, place_count, details, created_at, updated_at, workspace_id)
                       VALUES ($1, 0, 0, 0, $2, $3, $3, $4)";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(id)
            .bind(json(&details)?)
            .bind(created_at)
            .bind(self.workspace)
            .execute(pool)
            .await
            .map(drop)?);
        let (name, details) = (name.to_owned(), Json(details));
        let empty = Dataset {
            id,
            name,
            revision: 0,
            row_count: 0,
            place_count: 0,
            details,
            created_at,
            updated_at: created_at,
        };
        let stored = self
            .revise_dataset(empty, &items.iter().map(Edit::add).collect::<Vec<_>>(), Change::Upload(open))
            .await
            .and_then(|dataset| dataset.ok_or(Error::Gone));
        if stored.is_err() {
            // If this fails too, it is cleared away later.
            let sql = "DELETE FROM datasets WHERE id = $1 AND revision = 0
                       AND NOT EXISTS (SELECT 1 FROM uploads WHERE dataset_id = $1)";
            on_either!(self.writers, |pool| drop(sqlx::query(sql).bind(id).execute(pool).await));
        }
        stored
    }

    /// Makes the dataset's next revision, with these edits and the details that it is given with.
    /// Gives `None`, and stores nothing, if the dataset has changed since it was read.
    pub async fn revise_dataset(
        &self,
        dataset: Dataset,
        edits: &[Edit<'_>],
        change: Change<'_>,
    ) -> Result<Option<Dataset>> {
        let upload = Staged { id: Uuid::now_v7(), dataset: dataset.id };
        let mut revised = Dataset { revision: dataset.revision + 1, updated_at: now(), ..dataset };
        revised.row_count += Tally::of(edits, &revised.details.0.columns).change();
        let mut new_place = || {
            revised.place_count += 1;
            revised.place_count - 1
        };
        let placed: Vec<_> = edits.iter().map(|edit| (edit.place.unwrap_or_else(&mut new_place), edit)).collect();
        let published = async {
            self.stage(upload, &placed, revised.updated_at).await?;
            self.publish(upload, &revised, change).await
        };
        match published.await {
            Ok(true) => Ok(Some(revised)),
            unpublished => unpublished.and(self.discard(upload).await).map(|()| None),
        }
    }

    async fn stage(&self, upload: Staged, placed: &[(i64, &Edit<'_>)], started_at: DateTime<Utc>) -> Result<()> {
        on_either!(self.writers, |pool| {
            let begin = sqlx::query("INSERT INTO uploads (id, dataset_id, started_at) VALUES ($1, $2, $3)");
            begin.bind(upload.id).bind(upload.dataset).bind(started_at).execute(pool).await?;
            let mut bytes = 0;
            for chunk in placed.chunks(CHUNK_ROWS) {
                let encoded = chunk.iter().map(|(_, edit)| json(&edit.after)).collect::<Result<Vec<_>>>()?;
                bytes += encoded.iter().map(|project| project.len() + ROW_OVERHEAD_BYTES).sum::<usize>();
                self.readers.keep_room_to_delete(bytes)?;
                let mut insert =
                    QueryBuilder::new("INSERT INTO projects (dataset_id, place, upload_id, folded_id, project) ");
                insert.push_values(chunk.iter().zip(encoded), |mut row, ((place, edit), encoded)| {
                    let folded_id = edit.id().map(|id| fold(id).into_owned());
                    row.push_bind(upload.dataset)
                        .push_bind(place)
                        .push_bind(upload.id)
                        .push_bind(folded_id)
                        .push_bind(encoded);
                });
                // With the upload locked, whoever deletes it sees all its rows, and none come after.
                let mut transaction = pool.write().await?;
                let lock = sqlx::query("UPDATE uploads SET revision = NULL WHERE id = $1").bind(upload.id);
                if lock.execute(&mut *transaction).await?.rows_affected() == 0 {
                    return Err(Error::Gone);
                }
                // Each length of chunk is another statement, which is not worth keeping prepared.
                insert.build().persistent(false).execute(&mut *transaction).await?;
                transaction.commit().await?;
            }
        });
        Ok(())
    }

    async fn publish(&self, upload: Staged, revised: &Dataset, change: Change<'_>) -> Result<bool> {
        // A tracker's dataset cannot be undone, and nor can a first upload.
        let may_be_undone = revised.revision > 1 && revised.details.0.source.is_none();
        let open_ids = if may_be_undone { change.open_ids() } else { Vec::new() };
        let undoes = if let Change::Undo(undone) = change { Some(undone.revision) } else { None };
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            let sql = "UPDATE datasets SET name = $2, revision = $3, row_count = $4, updated_at = $5, place_count = $6, details = $7
                       WHERE id = $1 AND revision = $3 - 1";
            let dataset = sqlx::query(sql).bind(revised.id).bind(&revised.name).bind(revised.revision);
            let dataset = dataset
                .bind(revised.row_count)
                .bind(revised.updated_at)
                .bind(revised.place_count)
                .bind(json(&revised.details.0)?)
                .execute(&mut *transaction)
                .await?;
            let open_before = json(&transaction.open_work_among(revised.id, &open_ids).await?)?;
            let rows = sqlx::query(
                "UPDATE uploads SET revision = $2, undoes = $3, open_before = $4, as_of = $5 WHERE id = $1",
            );
            let rows = rows.bind(upload.id).bind(revised.revision).bind(undoes).bind(open_before);
            let rows = rows.bind(revised.details.0.as_of.map(|day| day.to_string()));
            if dataset.rows_affected() == 0 || rows.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            let action = match change {
                Change::Upload(open) => {
                    transaction.note_open_work(revised.id, open, revised.updated_at).await?;
                    if revised.revision == 1 { Action::Upload } else { Action::AddProjects }
                }
                Change::Removal(ids) => {
                    transaction.forget_open_work(revised.id, ids).await.map(|()| Action::RemoveProjects)?
                }
                Change::Undo(undone) => {
                    transaction
                        .restore_open_work(revised.id, upload.id, undone.started_at, &undone.open_before()?)
                        .await?;
                    Action::Undo
                }
            };
            transaction.record(Some(self.workspace), action, revised.id.0, Some(&revised.name)).await?;
            transaction.commit().await?;
        });
        Ok(true)
    }

    /// Removes an upload's rows, unless it was published after all: a commit can fail to be acknowledged.
    async fn discard(&self, upload: Staged) -> Result<()> {
        self.writers.deleting(|| self.try_to_discard(upload)).await
    }

    async fn try_to_discard(&self, upload: Staged) -> Result<()> {
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            let forget = sqlx::query("DELETE FROM uploads WHERE id = $1 AND revision IS NULL");
            forget.bind(upload.id).execute(&mut *transaction).await?;
            let sql = "DELETE FROM projects WHERE dataset_id = $1 AND upload_id = $2
                       AND NOT EXISTS (SELECT 1 FROM uploads WHERE id = $2)";
            sqlx::query(sql).bind(upload.dataset).bind(upload.id).execute(&mut *transaction).await?;
            transaction.commit().await?;
        });
        Ok(())
    }

    /// Clears away what processes left when they died in the middle of an upload.
    pub async fn discard_abandoned_uploads(&self) -> Result<()> {
        let before = now() - ABANDONED_AFTER;
        let sql = "SELECT id, dataset_id FROM uploads WHERE revision IS NULL AND started_at < $2
                   AND dataset_id IN (SELECT id FROM datasets WHERE workspace_id = $1)";
        let abandoned: Vec<(Uuid, DatasetId)> = on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(self.workspace)
            .bind(before)
            .fetch_all(pool)
            .await?);
        for (id, dataset) in abandoned {
            self.discard(Staged { id, dataset }).await?;
        }
        let sql = "DELETE FROM datasets WHERE workspace_id = $1 AND revision = 0 AND created_at < $2
                   AND NOT EXISTS (SELECT 1 FROM uploads WHERE dataset_id = datasets.id)";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(self.workspace)
            .bind(before)
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }

    /// The items at these places, as they stood at a revision. Places count from 0. A removed one is `None`.
    pub async fn projects(
        &self,
        dataset: DatasetId,
        revision: i64,
        places: Range<i64>,
    ) -> Result<Vec<Option<WorkItem>>> {
        // They come as one JSON list, since handing rows over one by one takes longer than reading them.
        let sql = "SELECT '[' || coalesce(string_agg(project, ',' ORDER BY place), '') || ']'
                   FROM projects JOIN uploads ON uploads.id = upload_id
                   WHERE projects.dataset_id = $1 AND revision <= $2 AND place >= $3 AND place < $4 AND NOT EXISTS (
                       SELECT 1 FROM projects AS other JOIN uploads AS later ON later.id = other.upload_id
                       WHERE other.dataset_id = $1 AND other.place >= $3 AND other.place < $4
                         AND other.place = projects.place AND other.upload_id <> projects.upload_id
                         AND later.revision > uploads.revision AND later.revision <= $2)";
        let list: String = on_either!(self.readers, |pool| {
            let query = sqlx::query_scalar(sql).bind(dataset).bind(revision);
            query.bind(places.start).bind(places.end).fetch_one(pool).await?
        });
        Ok(serde_json::from_str(&list)?)
    }

    /// The items that have no id, with their places, in order.
    pub async fn projects_without_id(&self, dataset: &Dataset) -> Result<Vec<(i64, WorkItem)>> {
        let sql = "SELECT place, project FROM projects JOIN uploads ON uploads.id = upload_id
                   WHERE projects.dataset_id = $1 AND revision <= $2 AND folded_id IS NULL ORDER BY revision";
        let rows: Vec<(i64, String)> = on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(dataset.id)
            .bind(dataset.revision)
            .fetch_all(pool)
            .await?);
        let mut projects = Vec::new();
        for (place, project) in BTreeMap::from_iter(rows) {
            projects.extend(serde_json::from_str::<Option<WorkItem>>(&project)?.map(|project| (place, project)));
            tokio::task::consume_budget().await;
        }
        Ok(projects)
    }

    /// Those of these folded ids that the dataset holds or has held, each with its place and, if it still does, its item.
    pub async fn projects_by_id(
        &self,
        dataset: &Dataset,
        ids: &[String],
    ) -> Result<HashMap<String, (i64, Option<WorkItem>)>> {
        let mut found = HashMap::new();
        self.each_version(dataset, ids, |id, place, item| drop(found.insert(id, (place, item)))).await.map(|()| found)
    }

    /// Those of these folded ids that have had an actual, at any revision.
    pub async fn ever_with_actual(&self, dataset: &Dataset, ids: &[String]) -> Result<HashSet<String>> {
        let mut found = HashSet::new();
        let note = |id, _, item: Option<WorkItem>| found.extend(item.and_then(|item| item.actual()).map(|_| id));
        self.each_version(dataset, ids, note).await.map(|()| found)
    }

    /// An id's versions come in order.
    async fn each_version(
        &self,
        dataset: &Dataset,
        ids: &[String],
        mut take: impl FnMut(String, i64, Option<WorkItem>),
    ) -> Result<()> {
        for chunk in ids.chunks(CHUNK_ROWS) {
            let rows: Vec<(String, i64, String)> = on_either!(self.readers, |pool| {
                let sql = "SELECT folded_id, place, project FROM projects JOIN uploads ON uploads.id = upload_id";
                let mut select = QueryBuilder::new(sql);
                select.push(" WHERE projects.dataset_id = ").push_bind(dataset.id);
                select.push(" AND revision <= ").push_bind(dataset.revision).push(" AND folded_id IN");
                push_list(&mut select, chunk).push(" ORDER BY revision");
                select.build_query_as().persistent(false).fetch_all(pool).await?
            });
            for (id, place, project) in rows {
                take(id, place, serde_json::from_str(&project)?);
            }
        }
        Ok(())
    }
}
