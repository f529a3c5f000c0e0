//! Asking for an evaluation, and following it.

use std::time::Duration;

use uuid::Uuid;

use super::{Code, Result, Service, blocking, names};
use crate::evaluation::{self, Evaluation, Plan};
use crate::history::History;
use crate::methods::Progress;
use crate::store::{EvaluationRecord, Outcome, Page, Queue, Status};

impl Service {
    /// Queues it, on the dataset as it stands now. A plan that cannot be run is refused at once.
    pub async fn evaluate(&self, reference: &str, plan: Plan) -> Result<EvaluationRecord> {
        let dataset = self.dataset(reference).await?;
        self.check_queue(Queue::Evaluation).await?;
        let history =
            self.history(dataset.id, dataset.revision).await?.ok_or_else(|| names::not_found("dataset", reference))?;
        let plan = blocking(move || plan.splits(&history).map(|_| plan).map_err(|why| Code::InvalidValue.because(why)))
            .await?;
        Ok(self.store.create_evaluation(&dataset, &plan).await?)
    }

    /// As it stands when it ends, or when `patience` runs out.
    pub async fn wait_for_evaluation(&self, record: EvaluationRecord, patience: Duration) -> Result<EvaluationRecord> {
        let id = record.id.to_string();
        self.wait(record, patience, |record| record.status, || self.evaluation(&id)).await
    }

    pub async fn evaluation(&self, id: &str) -> Result<EvaluationRecord> {
        let missing = || names::not_found("evaluation", id);
        self.store.evaluation(Uuid::try_parse(id).map_err(|_| missing())?).await?.ok_or_else(missing)
    }

    /// The newest that was asked for with this plan.
    pub async fn latest_evaluation(&self, dataset: Uuid, plan: &Plan) -> Result<Option<EvaluationRecord>> {
        Ok(self.store.latest_evaluation(dataset, plan).await?)
    }

    pub async fn evaluations(&self, page: Page) -> Result<Vec<EvaluationRecord>> {
        Ok(self.store.evaluations(page).await?)
    }

    pub async fn cancel_evaluation(&self, id: &str) -> Result<EvaluationRecord> {
        self.end_job(Queue::Evaluation, self.evaluation(id).await?.id, &Outcome::Cancelled).await?;
        match self.evaluation(id).await? {
            record if record.status == Status::Cancelled => Ok(record),
            record => {
                Err(Code::JobEnded
                    .because(format!("the evaluation cannot be cancelled, since it is {}", record.status)))
            }
        }
    }

    pub async fn delete_evaluation(&self, id: &str) -> Result<()> {
        Ok(self.store.delete_evaluation(self.evaluation(id).await?.id).await?)
    }
}

/// The job itself.
pub(super) fn evaluate(history: &History, plan: &str, progress: &Progress) -> serde_json::Result<Outcome> {
    let plan: Plan = serde_json::from_str(plan)?;
    let report = match plan.splits(history).map(|splits| evaluation::run(history, &plan, &splits, progress.whole())) {
        Ok(Ok(evaluation)) => serde_json::to_string(&evaluation)?,
        Ok(Err(_)) => return Ok(Outcome::Cancelled),
        Err(why) => return Ok(Outcome::Failed(why)),
    };
    serde_json::from_str::<Evaluation>(&report)?;
    Ok(Outcome::Ready { report, fitted: None })
}
