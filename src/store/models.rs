//! Models: their records, and what was fitted.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::backend::Writable;
use super::queue::Enqueue;
use super::{Dataset, Job, Json, Page, Queue, Result, Status, Store, json, now};
use crate::methods::{Recipe, Report};

pub(super) const FORGET_UNUSED_NAMES: &str = "DELETE FROM model_names WHERE name NOT IN (SELECT name FROM models)";

/// One version of a model, without what was fitted.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ModelRecord {
    pub id: Uuid,
    pub name: String,
    pub version: i64,
    pub dataset_id: Uuid,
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
}

impl Store {
    /// Adds the name's next version, and queues its training in the same transaction.
    pub async fn create_model(&self, model: NewModel<'_>) -> Result<ModelRecord> {
        let id = Uuid::now_v7();
        let record = on_either!(self, |pool| {
            let mut transaction = pool.write().await?;
            let sql = "INSERT INTO model_names VALUES ($1, 1) ON CONFLICT (name)
                       DO UPDATE SET last_version = model_names.last_version + 1 RETURNING last_version";
            let version: i64 = sqlx::query_scalar(sql).bind(model.name).fetch_one(&mut *transaction).await?;
            let sql = "INSERT INTO models VALUES ($1, $2, $3, $4, $5, $6, $7, 'queued', 0, 0, NULL, NULL, $8, NULL) RETURNING *";
            let insert = sqlx::query_as(sql).bind(id).bind(model.name).bind(version).bind(model.dataset.id);
            let insert = insert
                .bind(model.dataset.revision)
                .bind(&model.dataset.details.0.unit)
                .bind(json(model.recipe)?)
                .bind(now());
            let record = insert.fetch_one(&mut *transaction).await?;
            transaction.enqueue(Queue::Training, Job { id }).await?;
            transaction.commit().await?;
            record
        });
        self.job_queued.send_replace(());
        Ok(record)
    }

    pub async fn model(&self, id: Uuid) -> Result<Option<ModelRecord>> {
        let sql = "SELECT * FROM models WHERE id = $1";
        Ok(on_either!(self, |pool| sqlx::query_as(sql).bind(id).fetch_optional(pool).await?))
    }

    /// That version of a name. With none given: the newest that is ready, or else the newest.
    pub async fn model_named(&self, name: &str, version: Option<i64>) -> Result<Option<ModelRecord>> {
        let sql = "SELECT * FROM models WHERE name = $1 AND ($2 IS NULL OR version = $2)
                   ORDER BY status = 'ready' DESC, version DESC LIMIT 1";
        Ok(on_either!(self, |pool| sqlx::query_as(sql).bind(name).bind(version).fetch_optional(pool).await?))
    }

    pub async fn model_names(&self, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT name FROM model_names ORDER BY name LIMIT $1";
        Ok(on_either!(self, |pool| sqlx::query_scalar(sql).bind(i64::from(limit)).fetch_all(pool).await?))
    }

    pub async fn models(&self, name: Option<&str>, dataset: Option<Uuid>, page: Page) -> Result<Vec<ModelRecord>> {
        let sql = "SELECT * FROM models WHERE ($1 IS NULL OR name = $1) AND ($2 IS NULL OR dataset_id = $2) AND id < $3
                   ORDER BY id DESC LIMIT $4";
        Ok(on_either!(self, |pool| {
            sqlx::query_as(sql)
                .bind(name)
                .bind(dataset)
                .bind(page.below())
                .bind(i64::from(page.limit))
                .fetch_all(pool)
                .await?
        }))
    }

    pub async fn fitted_model(&self, id: Uuid) -> Result<Option<String>> {
        let sql = "SELECT fitted FROM fitted_models WHERE model_id = $1";
        Ok(on_either!(self, |pool| sqlx::query_scalar(sql).bind(id).fetch_optional(pool).await?))
    }

    pub async fn delete_model(&self, id: Uuid) -> Result<()> {
        on_either!(self, |pool| {
            let mut transaction = pool.write().await?;
            sqlx::query("DELETE FROM models WHERE id = $1").bind(id).execute(&mut *transaction).await?;
            sqlx::query(FORGET_UNUSED_NAMES).execute(&mut *transaction).await?;
            transaction.commit().await?;
        });
        Ok(())
    }
}
