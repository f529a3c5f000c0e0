//! Models: their records, and what was fitted.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::names::Names;
use super::queue::Enqueue;
use super::{Action, Dataset, DatasetId, Json, Page, Queue, Result, Status, Task, WorkspaceStore, json, now};
use crate::model::{Recipe, Report};

const BY_ID: &str = "SELECT * FROM model_records WHERE workspace_id = $1 AND id = $2";

/// One version of a model, without what was fitted.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ModelRecord {
    pub id: Uuid,
    pub name: String,
    pub version: i64,
    pub dataset_id: DatasetId,
    pub dataset_revision: i64,
    /// What its efforts are counted in.
    pub unit: Option<String>,
    #[sqlx(try_from = "String")]
    pub recipe: Json<Recipe>,
    pub status: Status,
    pub progress: f64,
    pub error: Option<String>,
    report: Option<String>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    /// Whether it was trained because its dataset changed.
    pub automatic: bool,
    pub pinned: bool,
    /// Whether its name means this version.
    pub serving: bool,
    /// Whether its name is trained again when the dataset changes.
    pub retrains: bool,
}

impl ModelRecord {
    /// What training found, once the model is ready.
    pub fn report(&self) -> Result<Option<Report>> {
        Ok(self.report.as_deref().map(serde_json::from_str).transpose()?)
    }
}

impl std::fmt::Display for ModelRecord {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}@{}", self.name, self.version)
    }
}

#[derive(Debug)]
pub struct NewModel<'a> {
    pub name: &'a str,
    pub dataset: &'a Dataset,
    pub recipe: &'a Recipe,
    /// Whether the name is to retrain itself from now on, if that changes.
    pub retrains: Option<bool>,
    pub automatic: bool,
}

impl WorkspaceStore {
    /// Adds the name's next version, and queues its training in the same transaction. An automatic one is not
    /// added while another is pending, or if one has seen this revision.
    pub async fn create_model(&self, model: NewModel<'_>) -> Result<Option<ModelRecord>> {
        let NewModel { name, dataset, recipe, retrains, automatic } = model;
        let id = Uuid::now_v7();
        let record = on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            // The dataset's lock comes before the name's, as when a dataset is deleted.
            let lock = sqlx::query("UPDATE datasets SET revision = revision WHERE id = $1");
            lock.bind(dataset.id).execute(&mut *transaction).await?;
            let sql = "INSERT INTO model_names (workspace_id, name, last_version, retrains) VALUES ($1, $2, 1, coalesce($3, FALSE))
                       ON CONFLICT (workspace_id, name) DO UPDATE
                       SET last_version = model_names.last_version + 1, retrains = coalesce($3, model_names.retrains)
                       RETURNING last_version";
            let next = sqlx::query_scalar(sql).bind(self.workspace).bind(name).bind(retrains);
            let version: i64 = next.fetch_one(&mut *transaction).await?;
            let sql = "SELECT count(*) FROM models WHERE workspace_id = $1 AND name = $2
                       AND (status IN ('queued', 'training') OR dataset_id = $3 AND dataset_revision >= $4)";
            let rivals = sqlx::query_scalar::<_, i64>(sql)
                .bind(self.workspace)
                .bind(name)
                .bind(dataset.id)
                .bind(dataset.revision);
            if automatic && rivals.fetch_one(&mut *transaction).await? > 0 {
                return Ok(None);
            }
            let sql = "INSERT INTO models (id, name, version, dataset_id, dataset_revision, unit, recipe, status, progress, attempts, created_at, automatic, pinned, workspace_id)
                       VALUES ($1, $2, $3, $4, $5, $6, $7, 'queued', 0, 0, $8, $9, FALSE, $10)";
            let insert = sqlx::query(sql).bind(id).bind(name).bind(version).bind(dataset.id).bind(dataset.revision);
            let insert = insert.bind(&dataset.details.0.unit).bind(json(recipe)?).bind(now()).bind(automatic);
            insert.bind(self.workspace).execute(&mut *transaction).await?;
            let record = sqlx::query_as(BY_ID).bind(self.workspace).bind(id).fetch_one(&mut *transaction).await?;
            transaction.enqueue(Queue::Training, Task { id }).await?;
            if !automatic {
                transaction.record(Some(self.workspace), Action::Train, id, Some(&format!("{name}@{version}"))).await?;
            }
            transaction.commit().await?;
            record
        });
        self.job_queued.send_replace(());
        Ok(Some(record))
    }

    pub async fn model(&self, id: Uuid) -> Result<Option<ModelRecord>> {
        Ok(on_either!(self.readers, |pool| sqlx::query_as(BY_ID)
            .bind(self.workspace)
            .bind(id)
            .fetch_optional(pool)
            .await?))
    }

    /// That version of a name. With none given: the one that serves, or else the newest.
    pub async fn model_named(&self, name: &str, version: Option<i64>) -> Result<Option<ModelRecord>> {
        let sql = "SELECT * FROM model_records WHERE workspace_id = $1 AND name = $2 AND ($3 IS NULL OR version = $3)
                   ORDER BY serving DESC, version DESC LIMIT 1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql)
            .bind(self.workspace)
            .bind(name)
            .bind(version)
            .fetch_optional(pool)
            .await?))
    }

    pub async fn model_names(&self, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT name FROM models WHERE workspace_id = $1 ORDER BY name LIMIT $2";
        Ok(on_either!(self.readers, |pool| sqlx::query_scalar(sql)
            .bind(self.workspace)
            .bind(i64::from(limit))
            .fetch_all(pool)
            .await?))
    }

    pub async fn models(&self, name: Option<&str>, dataset: Option<DatasetId>, page: Page) -> Result<Vec<ModelRecord>> {
        let sql = "SELECT * FROM model_records WHERE workspace_id = $1 AND ($2 IS NULL OR name = $2)
                   AND ($3 IS NULL OR dataset_id = $3) AND id < $4 ORDER BY id DESC LIMIT $5";
        Ok(on_either!(self.readers, |pool| {
            sqlx::query_as(sql)
                .bind(self.workspace)
                .bind(name)
                .bind(dataset)
                .bind(page.below())
                .bind(i64::from(page.limit))
                .fetch_all(pool)
                .await?
        }))
    }

    pub async fn fitted_model(&self, id: Uuid) -> Result<Option<String>> {
        let sql =
            "SELECT fitted FROM fitted_models JOIN models ON models.id = model_id WHERE workspace_id = $1 AND id = $2";
        Ok(on_either!(self.readers, |pool| sqlx::query_scalar(sql)
            .bind(self.workspace)
            .bind(id)
            .fetch_optional(pool)
            .await?))
    }

    /// For a model that has been fitted again.
    pub async fn replace_fitted_model(&self, model: &ModelRecord, fitted: &str, report: &Report) -> Result<()> {
        let replace = "INSERT INTO fitted_models (model_id, fitted) VALUES ($1, $2) ON CONFLICT (model_id) DO UPDATE SET fitted = $2";
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            for (sql, value) in [("UPDATE models SET report = $2 WHERE id = $1", &*json(report)?), (replace, fitted)] {
                sqlx::query(sql).bind(model.id).bind(value).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
        });
        Ok(())
    }

    pub async fn delete_model(&self, model: &ModelRecord) -> Result<()> {
        self.writers.deleting(|| self.try_to_delete_model(model)).await
    }

    async fn try_to_delete_model(&self, model: &ModelRecord) -> Result<()> {
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            transaction.lock_name(self.workspace, &model.name).await?;
            let delete = sqlx::query("DELETE FROM models WHERE workspace_id = $1 AND id = $2");
            delete.bind(self.workspace).bind(model.id).execute(&mut *transaction).await?;
            transaction.record(Some(self.workspace), Action::DeleteModel, model.id, Some(&model.to_string())).await?;
            transaction.forget_name_if_unused(self.workspace, &model.name).await?;
            transaction.commit().await?;
        });
        Ok(())
    }
}
