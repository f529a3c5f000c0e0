//! From what a request calls a model to that model, fitted and in memory.

use std::sync::Arc;

use super::{ModelName, Opened, Served, Service, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::today;
use crate::methods::Progress;
use crate::model::{Learned, MethodSpec, Precedents, Recipe, Report, Unopenable};
use crate::store::{ModelRecord, Status};

/// Of the scenarios that a forecaster of dates simulates when it is first asked.
const SCENARIO_BYTES: usize = 1 << 20;

impl Service {
    /// The part of a model that answers about effort.
    pub async fn served(&self, reference: Option<&str>) -> Result<Arc<Served>> {
        self.opened(reference).await?.effort.clone()
    }

    /// The model that a reference names. With none, the only model.
    pub async fn opened(&self, reference: Option<&str>) -> Result<Arc<Opened>> {
        let reference = reference.unwrap_or_default();
        let load = async || {
            let record = if reference.is_empty() { self.only_model().await? } else { self.model(reference).await? };
            self.models.by_id.try_get_with(record.id, self.open(record)).await.map_err(Arc::unwrap_or_clone)
        };
        self.models.by_reference.get(reference, load).await
    }

    /// The projects that a model learned from.
    pub async fn precedents(&self, served: &Arc<Served>) -> Result<Arc<Precedents>> {
        let load = async {
            let (served, (dataset, revision)) = (served.clone(), served.source);
            let history = self
                .training_set(dataset, revision)
                .await?
                .ok_or_else(|| names::not_found("model", &served.name.name))?;
            blocking(move || Ok(Arc::new(served.precedents(history)))).await
        };
        self.models.precedents.try_get_with(served.name.id, load).await.map_err(Arc::unwrap_or_clone)
    }

    async fn open(&self, record: ModelRecord) -> Result<Arc<Opened>> {
        let why_not = match record.status {
            Status::Ready => None,
            Status::Queued | Status::Running => {
                Some("is still being trained; ask again when its status is `ready`".into())
            }
            Status::Failed => Some(format!("failed to train: {}", record.error.as_deref().unwrap_or_default())),
            Status::Cancelled => Some("was cancelled; train it again".into()),
        };
        if let Some(why_not) = why_not {
            return Err(Code::ModelNotReady.because(format!("`{record}` {why_not}")));
        }
        let (stored, gone) =
            (self.store.fitted_model(record.id).await?, names::not_found("model", &record.to_string()));
        let stored = stored.ok_or_else(|| gone.clone())?;
        let (opened, size) = blocking(move || Ok((Learned::from_stored(&stored), stored.len()))).await?;
        let (learned, report, size) = match opened {
            // The report is read after the model, whose format says whether this version can.
            Ok(learned) => (learned, record.report()?.ok_or(gone)?, size),
            Err(Unopenable::Older) => Box::pin(self.refit(&record)).await?.ok_or(gone)?,
            Err(newer @ Unopenable::Newer(_)) => return Err(Code::ModelNotReady.because(newer.to_string())),
            Err(damaged) => return Err(Error::internal(&damaged)),
        };
        let ModelRecord { id, name, version, unit, recipe, dataset_id, dataset_revision, .. } = record;
        let name = ModelName { id, name, version, method: recipe.0.method.name() };
        let dialect = self.dataset(&dataset_id.to_string()).await?.details.0.dialect;
        let (source, bytes) =
            ((dataset_id, dataset_revision), size + learned.dates.as_ref().map_or(0, |_| SCENARIO_BYTES));
        let lacking = |what: &str, why: &Option<String>| {
            Code::Unanswerable.because(format!(
                "`{}` forecasts no {what}, since {}",
                name.name,
                why.as_deref().unwrap_or_default()
            ))
        };
        let (dates, model) = (
            learned.dates.ok_or_else(|| lacking("dates", &report.no_dates)),
            learned.effort.ok_or_else(|| lacking("effort", &report.no_effort)),
        );
        let effort = model.map(|model| Arc::new(Served::new(name.clone(), (unit, dialect), model, report, source)));
        Ok(Arc::new(Opened { name, effort, dates, source, bytes }))
    }

    /// Fits a model of an earlier format again, from the revision that it learned from and with the parameters that it
    /// was tuned to, and stores that in its place. Also gives its stored size. Gives `None` if it has been deleted.
    async fn refit(&self, record: &ModelRecord) -> Result<Option<(Learned, Report, usize)>> {
        let history = self.history(record.dataset_id, record.dataset_revision).await?;
        let Some((history, Report { params, .. })) = history.zip(record.report()?) else { return Ok(None) };
        let method = MethodSpec { method: record.recipe.0.method.name(), params }.try_into();
        let recipe = Recipe { method: method.map_err(|cause| Error::internal(&cause))?, seed: record.recipe.0.seed };
        let (learned, report, fitted) = blocking(move || {
            let (learned, report) = Learned::fit(&history, &recipe, today(), &Progress::default())
                .map_err(|cause| Error::internal(&cause))?;
            let fitted = serde_json::to_string(&learned).map_err(|cause| Error::internal(&cause))?;
            Ok((learned, report, fitted))
        })
        .await?;
        // It answers all the same on a full disk, and is then fitted again the next time that it is opened.
        if let Err(cause) = self.store.replace_fitted_model(record.id, &fitted, &report).await {
            tracing::warn!(%cause, model = %record, "a model was fitted again, but could not be stored");
        }
        Ok(Some((learned, report, fitted.len())))
    }
}
