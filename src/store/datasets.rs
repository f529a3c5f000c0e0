//! Datasets, apart from their rows.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::disk::DeleteRows;
use super::names::Names;
use super::receipts::FORGET_ORPHANED_REPLIES;
use super::{Action, DatasetId, Json, Page, Result, WorkspaceStore};
use crate::history::Column;
use crate::import::{Dialect, Findings, Import};
use crate::trackers::Connection;

/// A stored history.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Dataset {
    pub id: DatasetId,
    pub name: String,
    /// Counts the uploads that changed it, from 1.
    pub revision: i64,
    /// How many of its items are projects.
    pub row_count: i64,
    /// All its items, and the places of those that were removed.
    pub place_count: i64,
    #[sqlx(try_from = "String")]
    pub details: Json<Details>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

impl Dataset {
    pub fn follows(&self, connection: &Connection) -> bool {
        self.details.0.source == Some(connection.source())
    }
}

/// How a dataset's first file was read, or its tracker's items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub unit: Option<String>,
    pub columns: Vec<Column>,
    pub dialect: Dialect,
    pub findings: Findings,
    /// The tracker's project that it follows, if it is a connection's.
    pub source: Option<String>,
    /// The day that it describes now, if that was said.
    #[serde(default)]
    pub as_of: Option<NaiveDate>,
}

impl Details {
    /// Takes on what a file that was joined with timesheets adds: columns, a unit, and how to read the next such file.
    pub fn follow(&mut self, import: &Import) {
        self.unit = self.unit.take().or(import.unit.clone());
        (self.columns, self.dialect) = (import.history.columns.clone(), import.dialect.clone());
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Deletion {
    Done,
    Refused { models: i64, forecasts: i64 },
}

impl WorkspaceStore {
    /// Finds a dataset by its id or its name.
    pub async fn dataset(&self, reference: &str) -> Result<Option<Dataset>> {
        let sql = "SELECT * FROM datasets WHERE workspace_id = $1 AND name IS NOT NULL AND (id = $2 OR name = $3)";
        let id = Uuid::try_parse(reference).ok();
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(self.workspace)
            .bind(id)
            .bind(reference)
            .fetch_optional(pool)
            .await?))
    }

    pub async fn datasets(&self, page: Page) -> Result<Vec<Dataset>> {
        let sql =
            "SELECT * FROM datasets WHERE workspace_id = $1 AND name IS NOT NULL AND id < $2 ORDER BY id DESC LIMIT $3";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(self.workspace)
            .bind(page.below())
            .bind(i64::from(page.limit))
            .fetch_all(pool)
            .await?))
    }

    /// For details that no model depends on, so it makes no revision.
    pub async fn set_details(&self, id: DatasetId, details: &Details) -> Result<()> {
        let sql = "UPDATE datasets SET details = $2 WHERE id = $1";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(id)
            .bind(super::json(details)?)
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }

    /// Deletes a dataset. One that has models or forecasts is deleted only with `cascade`, and takes them along.
    pub async fn delete_dataset(&self, dataset: &Dataset, cascade: bool) -> Result<Deletion> {
        self.writers.deleting(|| self.try_to_delete_dataset(dataset, cascade)).await
    }

    async fn try_to_delete_dataset(&self, dataset: &Dataset, cascade: bool) -> Result<Deletion> {
        let Dataset { id, name, details, .. } = dataset;
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            // Takes the row's lock, so that no model or upload is added behind this check.
            sqlx::query("UPDATE datasets SET name = NULL WHERE id = $1").bind(id).execute(&mut *transaction).await?;
            let sql = "SELECT (SELECT count(*) FROM models WHERE dataset_id = $1),
                              (SELECT count(*) FROM forecasts WHERE dataset_id = $1)";
            let (models, forecasts): (i64, i64) = sqlx::query_as(sql).bind(id).fetch_one(&mut *transaction).await?;
            if models + forecasts > 0 && !cascade {
                return Ok(Deletion::Refused { models, forecasts });
            }
            let sql = "SELECT name FROM models WHERE dataset_id = $1
                       UNION SELECT model_name FROM forecasts WHERE dataset_id = $1 ORDER BY 1";
            let names: Vec<String> = sqlx::query_scalar(sql).bind(id).fetch_all(&mut *transaction).await?;
            for name in &names {
                transaction.lock_name(self.workspace, name).await?;
            }
            for sql in ["DELETE FROM models WHERE dataset_id = $1", "DELETE FROM datasets WHERE id = $1"] {
                sqlx::query(sql).bind(id).execute(&mut *transaction).await?;
            }
            transaction.delete_rows(*id).await?;
            if details.0.source.is_some() {
                // These quote its items.
                for sql in [
                    "DELETE FROM syncs WHERE workspace_id = $1 AND connection = $2 AND finished_at IS NOT NULL",
                    "DELETE FROM alerts WHERE workspace_id = $1 AND connection = $2",
                ] {
                    sqlx::query(sql).bind(self.workspace).bind(name).execute(&mut *transaction).await?;
                }
            }
            for name in &names {
                transaction.forget_name_if_unused(self.workspace, name).await?;
            }
            sqlx::query(FORGET_ORPHANED_REPLIES).bind(self.workspace).execute(&mut *transaction).await?;
            transaction.record(Some(self.workspace), Action::DeleteDataset, id.0, Some(name)).await?;
            transaction.commit().await?;
        });
        Ok(Deletion::Done)
    }
}
