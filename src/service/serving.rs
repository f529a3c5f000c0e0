//! From what a request calls a model to that model, fitted and in memory.

use std::sync::Arc;
use std::time::Duration;

use moka::future::Cache;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::recent::Recent;
use super::{Code, Error, Reading, Result, Service, blocking, names};
use crate::history::{Column, History};
use crate::import::Describer;
use crate::methods::{MethodName, MethodSpec, Model, Precedents, Progress, Recipe, Report, Trained, Unopenable};
use crate::store::{ModelRecord, Status};

/// The histories that `similar` and `why` read are kept beside the models, in proportion.
const CELLS_A_MEGABYTE: u64 = 16_000;
const IDLE_LIFETIME: Duration = Duration::from_secs(3_600);

/// Which model answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ModelName {
    pub id: Uuid,
    #[schema(example = "bids")]
    pub name: String,
    #[schema(example = 2)]
    pub version: i64,
    pub method: MethodName,
}

/// A model that is ready to answer.
#[derive(Debug)]
pub struct Served {
    pub name: ModelName,
    pub unit: Option<String>,
    pub describer: Describer,
    pub(super) model: Model,
    pub report: Report,
    /// The dataset and revision that it learned from.
    pub(super) source: (Uuid, i64),
    stored_size: usize,
}

impl Served {
    /// Learns a file's history here and now, with no store. Its model has no id.
    pub fn learn(reading: Reading, recipe: &Recipe, progress: &Progress) -> Result<(Self, Precedents)> {
        let name = ModelName { id: Uuid::nil(), name: reading.name.clone(), version: 1, method: recipe.method.name() };
        let (history, unit) = reading.into_history();
        recipe.method.accepts_projects(&history.columns, &history.projects)?;
        let Trained { model, report } =
            Model::fit(&history, recipe, progress).map_err(|cause| Error::internal(&cause))?;
        let served = Self::new(name, unit, model, report, (Uuid::nil(), 1), 0);
        let precedents = served.precedents(history);
        Ok((served, precedents))
    }

    pub fn columns(&self) -> &[Column] {
        self.model.columns()
    }

    fn precedents(&self, History { projects, .. }: History) -> Precedents {
        Precedents::new(History { columns: self.columns().to_vec(), projects }, &self.report.drivers)
    }

    fn new(
        name: ModelName,
        unit: Option<String>,
        model: Model,
        report: Report,
        source: (Uuid, i64),
        stored_size: usize,
    ) -> Self {
        Self { name, unit, describer: Describer::new(model.columns()), model, report, source, stored_size }
    }
}

pub(super) struct Serving {
    /// By what the request called it, which is empty if it named none.
    by_reference: Recent<String, Arc<Served>>,
    /// A model never changes, so these do not go stale.
    by_id: Cache<Uuid, Arc<Served>>,
    /// By their model's id. Few questions need them, so they are read from the dataset when one does.
    precedents: Cache<Uuid, Arc<Precedents>>,
}

impl Serving {
    /// Models are weighed by their stored size, which is about what they take in memory.
    pub fn new(megabytes: u32) -> Self {
        let (bytes, most_cells) = (u64::from(megabytes) << 20, u64::from(megabytes) * CELLS_A_MEGABYTE);
        let weigh = |_: &Uuid, served: &Arc<Served>| served.stored_size.try_into().unwrap_or(u32::MAX);
        let by_id = Cache::builder().weigher(weigh).max_capacity(bytes).time_to_idle(IDLE_LIFETIME).build();
        let cells = |_: &Uuid, precedents: &Arc<Precedents>| {
            let History { columns, projects } = precedents.history();
            (columns.len() * projects.len()).try_into().unwrap_or(u32::MAX)
        };
        let precedents = Cache::builder().weigher(cells).max_capacity(most_cells).time_to_idle(IDLE_LIFETIME).build();
        Self { by_reference: Recent::new(), by_id, precedents }
    }

    pub async fn cached_bytes(&self) -> u64 {
        self.by_id.run_pending_tasks().await;
        self.by_id.weighted_size()
    }

    /// Call this when a name may have come to mean another model.
    pub fn forget(&self) {
        self.by_reference.forget();
    }
}

impl Service {
    /// The model that a reference names. With none, the only model.
    pub async fn served(&self, reference: Option<&str>) -> Result<Arc<Served>> {
        let reference = reference.unwrap_or_default();
        let load = async || {
            let record = if reference.is_empty() { self.only_model().await? } else { self.model(reference).await? };
            self.serving.by_id.try_get_with(record.id, self.open(record)).await.map_err(Arc::unwrap_or_clone)
        };
        self.serving.by_reference.get(reference, load).await
    }

    /// The projects that a model learned from.
    pub async fn precedents(&self, served: &Arc<Served>) -> Result<Arc<Precedents>> {
        let load = async {
            let (served, (dataset, revision)) = (served.clone(), served.source);
            let history =
                self.history(dataset, revision).await?.ok_or_else(|| names::not_found("model", &served.name.name))?;
            blocking(move || Ok(Arc::new(served.precedents(history)))).await
        };
        self.serving.precedents.try_get_with(served.name.id, load).await.map_err(Arc::unwrap_or_clone)
    }

    async fn open(&self, record: ModelRecord) -> Result<Arc<Served>> {
        let why_not = match record.status {
            Status::Ready => None,
            Status::Queued | Status::Training => {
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
        let (opened, size) = blocking(move || Ok((Model::from_stored(&stored), stored.len()))).await?;
        let (Trained { model, report }, size) = match opened {
            // The report is read after the model, whose format says whether this version can.
            Ok(model) => (Trained { model, report: record.report()?.ok_or(gone)? }, size),
            Err(Unopenable::Older) => Box::pin(self.refit(&record)).await?.ok_or(gone)?,
            Err(newer @ Unopenable::Newer(_)) => return Err(Code::ModelNotReady.because(newer.to_string())),
            Err(damaged) => return Err(Error::internal(&damaged)),
        };
        let ModelRecord { id, name, version, unit, recipe, dataset_id, dataset_revision, .. } = record;
        let name = ModelName { id, name, version, method: recipe.0.method.name() };
        Ok(Arc::new(Served::new(name, unit, model, report, (dataset_id, dataset_revision), size)))
    }

    /// Fits a model of an earlier format again, from the revision that it learned from and with the parameters that it
    /// was tuned to, and stores that in its place. Also gives its stored size. Gives `None` if it has been deleted.
    async fn refit(&self, record: &ModelRecord) -> Result<Option<(Trained, usize)>> {
        let history = self.history(record.dataset_id, record.dataset_revision).await?;
        let Some((history, Report { params, .. })) = history.zip(record.report()?) else { return Ok(None) };
        let method = MethodSpec { method: record.recipe.0.method.name(), params }.try_into();
        let recipe = Recipe { method: method.map_err(|cause| Error::internal(&cause))?, seed: record.recipe.0.seed };
        let (trained, fitted) = blocking(move || {
            let trained =
                Model::fit(&history, &recipe, &Progress::default()).map_err(|cause| Error::internal(&cause))?;
            let fitted = trained.model.to_stored().map_err(|cause| Error::internal(&cause))?;
            Ok((trained, fitted))
        })
        .await?;
        // It answers all the same on a full disk, and is then fitted again the next time that it is opened.
        if let Err(cause) = self.store.replace_fitted_model(record.id, &fitted, &trained.report).await {
            tracing::warn!(%cause, model = %record, "a model was fitted again, but could not be stored");
        }
        Ok(Some((trained, fitted.len())))
    }
}
