//! Which version a name serves, and which names train themselves again.

use uuid::Uuid;

use super::{ModelRecord, Result, Store};

/// So many ready versions are kept to roll back to. Older ones go only if they were automatic.
const KEPT_VERSIONS: i64 = 5;

impl Store {
    /// With no version, the name serves its newest again.
    pub async fn pin(&self, name: &str, version: Option<Uuid>) -> Result<()> {
        let sql = "UPDATE models SET pinned = coalesce(id = $2, FALSE) WHERE name = $1";
        on_either!(self, |pool| sqlx::query(sql).bind(name).bind(version).execute(pool).await.map(drop)?);
        Ok(())
    }

    /// The newest ready version below this one.
    pub async fn version_before(&self, model: &ModelRecord) -> Result<Option<ModelRecord>> {
        let sql = "SELECT * FROM model_records WHERE name = $1 AND version < $2 AND status = 'ready'
                   ORDER BY version DESC LIMIT 1";
        Ok(on_either!(self, |pool| sqlx::query_as(sql)
            .bind(&model.name)
            .bind(model.version)
            .fetch_optional(pool)
            .await?))
    }

    pub async fn set_retraining(&self, name: &str, retrains: bool) -> Result<()> {
        let sql = "UPDATE model_names SET retrains = $2 WHERE name = $1";
        on_either!(self, |pool| sqlx::query(sql).bind(name).bind(retrains).execute(pool).await.map(drop)?);
        Ok(())
    }

    /// For each name that retrains itself, the version to follow, if its dataset has changed since.
    pub async fn stale_models(&self) -> Result<Vec<ModelRecord>> {
        let sql = "SELECT * FROM model_records AS model WHERE retrains
                   AND dataset_revision < (SELECT revision FROM datasets WHERE datasets.id = model.dataset_id)
                   AND id = (SELECT id FROM models WHERE name = model.name ORDER BY status = 'ready' DESC, version DESC LIMIT 1)";
        Ok(on_either!(self, |pool| sqlx::query_as(sql).fetch_all(pool).await?))
    }

    pub async fn prune_versions(&self) -> Result<()> {
        let sql = "DELETE FROM models WHERE automatic AND NOT pinned AND $1 <= (
                       SELECT count(*) FROM models AS newer
                       WHERE newer.name = models.name AND newer.version > models.version AND newer.status = 'ready')";
        on_either!(self, |pool| sqlx::query(sql).bind(KEPT_VERSIONS).execute(pool).await.map(drop)?);
        Ok(())
    }
}
