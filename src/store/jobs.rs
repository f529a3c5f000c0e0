//! The state of a job, which stands in the row of what it makes.

use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use utoipa::ToSchema;
use uuid::Uuid;

use super::audit::Record;
use super::backend::Writable;
use super::{Action, DatasetId, Error, Pool, Queue, Result, Store, Task, WorkspaceId, WorkspaceStore, now};

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, sqlx::Type, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "TEXT", rename_all = "snake_case")]
pub enum Status {
    Queued,
    /// The job is running, whatever its kind.
    #[serde(rename = "training")]
    #[sqlx(rename = "training")]
    Running,
    Ready,
    Failed,
    Cancelled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// How a job ends.
#[derive(Debug)]
pub enum Ending {
    /// Both are JSON. Only a training has something `fitted`.
    Ready {
        report: String,
        fitted: Option<String>,
    },
    Failed(String),
    Cancelled,
}

impl Ending {
    pub fn status(&self) -> Status {
        match self {
            Self::Ready { .. } => Status::Ready,
            Self::Failed(_) => Status::Failed,
            Self::Cancelled => Status::Cancelled,
        }
    }
}

/// One worker's try at a job.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub queue: Queue,
    pub job: Uuid,
    task: Task,
    runner: Uuid,
}

impl Attempt {
    pub fn at(queue: Queue, job: Uuid, task: Task) -> Self {
        Self { queue, job, task, runner: Uuid::now_v7() }
    }
}

/// A job that has been taken up.
#[derive(Debug, sqlx::FromRow)]
pub struct Started {
    #[sqlx(default)]
    dataset_id: Option<DatasetId>,
    #[sqlx(default)]
    dataset_revision: i64,
    /// What to do, as JSON.
    pub recipe: String,
    /// This one included.
    pub attempts: i64,
}

impl Started {
    /// The dataset and revision that it works on. A sync has none.
    pub fn source(&self) -> Result<(DatasetId, i64)> {
        Ok((self.dataset_id.ok_or(Error::Gone)?, self.dataset_revision))
    }
}

/// A queue's jobs that have not ended, on all instances.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Pending {
    pub waiting: i64,
    pub running: i64,
}

impl Queue {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Training => "models",
            Self::Evaluation => "evaluations",
            Self::Sync => "syncs",
        }
    }

    /// `changes` must be SQL of our own.
    pub(super) fn update(self, changes: &'static str) -> AssertSqlSafe<String> {
        AssertSqlSafe(format!("UPDATE {} SET {changes}", self.table()))
    }

    fn cancelling(self) -> Action {
        match self {
            Self::Training => Action::CancelTraining,
            Self::Evaluation => Action::CancelEvaluation,
            Self::Sync => Action::CancelSync,
        }
    }
}

impl Store {
    pub async fn pending_jobs(&self, queue: Queue) -> Result<Pending> {
        pending_jobs(&self.readers, queue, None).await
    }

    /// Marks a job as running and counts the attempt. Gives `None` if it has ended, is gone, or another task has it.
    /// A sync is refused as a name taken while another of its connection runs.
    pub async fn start_job(&self, Attempt { queue, job, task, runner }: Attempt) -> Result<Option<Started>> {
        let sql = queue.update(
            "status = 'training', progress = 0, attempts = attempts + 1, runner = $2, task = $3
             WHERE id = $1 AND (status = 'queued' OR status = 'training' AND coalesce(task, id) = $3) RETURNING *",
        );
        // Fetching all runs the statement to its end, which is when SQLite commits it.
        let mut started = on_either!(self.jobs, |pool| sqlx::query_as(sql)
            .bind(job)
            .bind(runner)
            .bind(task.id)
            .fetch_all(pool)
            .await?);
        Ok(started.pop())
    }

    /// Records progress, and tells whether the job is still wanted, and still this attempt's.
    pub async fn report_progress(&self, Attempt { queue, job, runner, .. }: Attempt, progress: f64) -> Result<bool> {
        let sql = queue.update("progress = $3 WHERE id = $1 AND runner = $2 AND status = 'training'");
        Ok(on_either!(self.jobs, |pool| {
            sqlx::query(sql).bind(job).bind(runner).bind(progress).execute(pool).await?.rows_affected() > 0
        }))
    }

    /// The attempt was stopped through no fault of the job's, so it does not count. Another may have taken over.
    pub async fn suspend_job(&self, Attempt { queue, job, runner, .. }: Attempt) -> Result<()> {
        let sql = queue.update(
            "attempts = attempts - 1, progress = 0, status = CASE WHEN runner = $2 THEN 'queued' ELSE status END
             WHERE id = $1 AND status IN ('queued', 'training')",
        );
        on_either!(self.jobs, |pool| sqlx::query(sql).bind(job).bind(runner).execute(pool).await.map(drop)?);
        Ok(())
    }
}

impl WorkspaceStore {
    pub async fn pending_jobs(&self, queue: Queue) -> Result<Pending> {
        pending_jobs(&self.readers, queue, Some(self.workspace)).await
    }

    /// Ends a job, unless it has ended. So one that runs twice yields one result, and a cancelled one
    /// yields none. Tells whether this call ended it.
    pub async fn end_job(&self, queue: Queue, id: Uuid, outcome: &Ending) -> Result<bool> {
        let (error, report, fitted) = match outcome {
            Ending::Ready { report, fitted } => (None, Some(report), fitted.as_ref()),
            Ending::Failed(error) => (Some(error), None, None),
            Ending::Cancelled => (None, None, None),
        };
        let sql = queue.update(
            "status = $2, error = $3, report = $4, finished_at = $5, progress = CASE WHEN $2 = 'ready' THEN 1 ELSE progress END
             WHERE id = $1 AND workspace_id = $6 AND status IN ('queued', 'training')",
        );
        // On SQLite, only the writers' commits wait for the disk.
        let durable = if matches!(self.jobs, Pool::Sqlite(_)) { &self.writers } else { &self.jobs };
        on_either!(durable, |pool| {
            let mut transaction = pool.write().await?;
            let end = sqlx::query(sql).bind(id).bind(outcome.status()).bind(error).bind(report).bind(now());
            if end.bind(self.workspace).execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            if let Some(fitted) = fitted {
                sqlx::query("INSERT INTO fitted_models (model_id, fitted) VALUES ($1, $2)")
                    .bind(id)
                    .bind(fitted)
                    .execute(&mut *transaction)
                    .await?;
            }
            if matches!(outcome, Ending::Cancelled) {
                transaction.record(Some(self.workspace), queue.cancelling(), id, None).await?;
            }
            transaction.commit().await?;
        });
        Ok(true)
    }
}

async fn pending_jobs(readers: &Pool, queue: Queue, workspace: Option<WorkspaceId>) -> Result<Pending> {
    let sql = AssertSqlSafe(format!(
        "SELECT count(*) FILTER (WHERE status = 'queued') AS waiting, count(*) FILTER (WHERE status = 'training') AS running
         FROM {} WHERE status IN ('queued', 'training') AND ($1 IS NULL OR workspace_id = $1)",
        queue.table()
    ));
    Ok(on_either!(readers, |pool| sqlx::query_as(sql).bind(workspace).fetch_one(pool).await?))
}
