//! Workspaces, and the handles on their parts of the database.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::disk::DeleteRows;
use super::{Action, DatasetId, Result, Store, WorkspaceId, WorkspaceStore, now};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct WorkspaceRecord {
    pub id: WorkspaceId,
    pub name: String,
    pub created_at: DateTime<Utc>,
}

impl Store {
    pub fn of_workspace(&self, workspace: WorkspaceId) -> WorkspaceStore {
        let Self { readers, writers, jobs, job_queued, .. } = self.clone();
        WorkspaceStore { workspace, readers, writers, jobs, job_queued }
    }

    pub async fn create_workspace(&self, name: &str) -> Result<WorkspaceRecord> {
        let id = Uuid::now_v7();
        let sql = "INSERT INTO workspaces (id, name, created_at) VALUES ($1, $2, $3) RETURNING *";
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            let record = sqlx::query_as(sql).bind(id).bind(name).bind(now()).fetch_one(&mut *transaction).await?;
            transaction.record(None, Action::CreateWorkspace, id, Some(name)).await?;
            transaction.commit().await?;
            Ok(record)
        })
    }

    pub async fn workspace(&self, id: WorkspaceId) -> Result<Option<WorkspaceRecord>> {
        let sql = "SELECT * FROM workspaces WHERE id = $1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(id).fetch_optional(pool).await?))
    }

    pub async fn workspace_named(&self, name: &str) -> Result<Option<WorkspaceRecord>> {
        let sql = "SELECT * FROM workspaces WHERE name = $1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(name).fetch_optional(pool).await?))
    }

    /// Oldest first, so `default` leads.
    pub async fn workspaces(&self) -> Result<Vec<WorkspaceRecord>> {
        let sql = "SELECT * FROM workspaces ORDER BY id";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).fetch_all(pool).await?))
    }

    /// Those that have stored connections.
    pub async fn connected_workspaces(&self) -> Result<Vec<WorkspaceId>> {
        let sql = "SELECT DISTINCT workspace_id FROM connections";
        Ok(on_either!(self.readers, |pool| sqlx::query_scalar(sql).fetch_all(pool).await?))
    }

    /// Tells whether it was deleted, with all that it holds. One that has datasets or connections needs `cascade`.
    pub async fn delete_workspace(&self, workspace: &WorkspaceRecord, cascade: bool) -> Result<bool> {
        self.writers.deleting(|| self.try_to_delete_workspace(workspace, cascade)).await
    }

    async fn try_to_delete_workspace(&self, workspace: &WorkspaceRecord, cascade: bool) -> Result<bool> {
        let WorkspaceRecord { id, name, .. } = workspace;
        on_either!(self.writers, |pool| {
            let mut transaction = pool.write().await?;
            // A change to its key holds off whatever would be added to it meanwhile. No name has a slash.
            let lock = sqlx::query("UPDATE workspaces SET name = '/' || name WHERE id = $1");
            lock.bind(id).execute(&mut *transaction).await?;
            let sql = "SELECT id FROM datasets WHERE workspace_id = $1 AND name IS NOT NULL
                       UNION SELECT id FROM connections WHERE workspace_id = $1";
            if !cascade && sqlx::query(sql).bind(id).fetch_optional(&mut *transaction).await?.is_some() {
                return Ok(false);
            }
            for sql in [
                "DELETE FROM sign_ins WHERE key_id IN (SELECT id FROM api_keys WHERE workspace_id = $1)",
                "DELETE FROM models WHERE workspace_id = $1",
            ] {
                sqlx::query(sql).bind(id).execute(&mut *transaction).await?;
            }
            let delete =
                sqlx::query_scalar::<_, DatasetId>("DELETE FROM datasets WHERE workspace_id = $1 RETURNING id");
            for dataset in delete.bind(id).fetch_all(&mut *transaction).await? {
                transaction.delete_rows(dataset).await?;
            }
            sqlx::query("DELETE FROM workspaces WHERE id = $1").bind(id).execute(&mut *transaction).await?;
            transaction.record(None, Action::DeleteWorkspace, id.0, Some(name)).await?;
            transaction.commit().await?;
        });
        Ok(true)
    }
}

impl WorkspaceStore {
    pub fn id(&self) -> WorkspaceId {
        self.workspace
    }
}
