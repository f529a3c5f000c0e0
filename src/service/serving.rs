//! From what a request calls a model to that model, fitted and in memory.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tracing::Instrument;
use utoipa::ToSchema;

use super::served::Origin;
use super::{ModelName, Opened, Served, Workspace, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{Column, today};
use crate::import::Dialect;
use crate::methods::Progress;
use crate::model::{Learned, Method, MethodSpec, Precedents, Recipe, Report, Unopenable};
use crate::store::{ModelRecord, Status};

/// Of the scenarios that a forecaster of dates simulates when it is first asked.
const SCENARIO_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelFields {
    pub model: ModelName,
    #[schema(example = "hours")]
    pub unit: Option<String>,
    /// A question gives those whose role is `feature` or `estimate`.
    pub columns: Vec<Column>,
    pub dialect: Dialect,
    /// Whether `also` can be asked: its history records a cost, a duration or an effort beside its target.
    pub records_more: bool,
}

/// With its size, if it was stored.
type Refitted = (Learned, Report, Option<usize>);

impl Workspace {
    /// The part of a model that answers about effort.
    pub async fn served(&self, reference: Option<&str>) -> Result<Arc<Served>> {
        self.opened(reference).await?.effort.clone()
    }

    /// The model that a reference names. With none, the only model.
    pub async fn opened(&self, reference: Option<&str>) -> Result<Arc<Opened>> {
        let reference = reference.unwrap_or_default();
        let find =
            async || match if reference.is_empty() { self.only_model().await } else { self.model(reference).await } {
                Err(missing) if missing.code == Code::NotFound => self.borrowed_model(reference).await?.ok_or(missing),
                record => self.opened_record(record?).await,
            };
        self.shared
            .models
            .by_reference
            .get(&(self.store.id(), reference.to_owned()), || self.unless_cut_off(find()))
            .await
    }

    pub(super) async fn opened_record(&self, record: ModelRecord) -> Result<Arc<Opened>> {
        let (workspace, key) = (self.clone(), (self.store.id(), record.id));
        // It goes on if the client leaves, so that a long refit is done once and kept.
        let opening = async move {
            let models = &workspace.shared.models.by_id;
            let open = workspace.unless_cut_off(workspace.open(record));
            let opened = models.try_get_with(key, open).await.map_err(Arc::unwrap_or_clone)?;
            if opened.is_provisional {
                models.invalidate(&key).await;
            }
            Ok(opened)
        };
        tokio::spawn(opening.in_current_span()).await.map_err(|cause| Error::internal(&cause))?
    }

    /// What a question to a model of effort may give, and how its values are read.
    pub async fn model_fields(&self, reference: &str) -> Result<ModelFields> {
        let served = self.served(Some(reference)).await?;
        Ok(ModelFields {
            model: served.name.clone(),
            unit: served.unit.clone(),
            columns: served.columns().to_vec(),
            dialect: served.dialect.clone(),
            records_more: !served.report.also.is_empty(),
        })
    }

    /// The projects that a model learned from.
    pub async fn precedents(&self, served: &Arc<Served>) -> Result<Arc<Precedents>> {
        let (dataset, revision) = served.origin.stored()?;
        let load = async {
            let served = served.clone();
            let history = self.unless_cut_off(self.training_set(dataset, revision)).await?;
            let history = history.ok_or_else(|| names::not_found("model", &served.name.name))?;
            blocking(move || Ok(Arc::new(served.precedents(history)))).await
        };
        self.shared
            .models
            .precedents
            .try_get_with((self.store.id(), served.name.id), load)
            .await
            .map_err(Arc::unwrap_or_clone)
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
        let read =
            move || Ok(stored.map(|stored| Learned::from_stored(&stored).map(|learned| (learned, stored.len()))));
        let (learned, report, size) = match blocking(read).await? {
            // The report is read after the model, whose format says whether this version can.
            Some(Ok((learned, size))) => (learned, record.report()?.ok_or(gone)?, Some(size)),
            // A workspace's export leaves out what was fitted with another's model as its prior.
            Some(Err(Unopenable::Older)) | None => self.refit(&record).await?.ok_or(gone)?,
            Some(Err(newer @ Unopenable::Newer(_))) => return Err(Code::ModelNotReady.because(newer.to_string())),
            Some(Err(damaged)) => return Err(Error::internal(&damaged)),
        };
        let ModelRecord { id, name, version, unit, recipe, dataset_id, dataset_revision, .. } = record;
        if size.is_some() {
            // They may hold estimates of a provisional fit.
            self.shared.models.precedents.invalidate(&(self.store.id(), id)).await;
        }
        let name = ModelName { id, name, version, method: recipe.0.method.name() };
        let dialect = self.dataset(&dataset_id.to_string()).await?.details.0.dialect;
        let bytes = size.unwrap_or(0) + learned.dates.as_ref().map_or(0, |_| SCENARIO_BYTES);
        let origin = Origin::Stored(dataset_id, dataset_revision);
        Ok(Arc::new(Opened {
            bytes,
            is_provisional: size.is_none(),
            ..Opened::new(name, (unit, dialect), learned, report, origin)
        }))
    }

    /// Fits a model again, from the revision that it learned from and with the parameters that it
    /// was tuned to, and stores that in its place. One that has to do without its prior is not stored.
    /// Gives `None` if it has been deleted.
    fn refit<'a>(&'a self, record: &'a ModelRecord) -> BoxFuture<'a, Result<Option<Refitted>>> {
        Box::pin(async move {
            let history = self.history(record.dataset_id, record.dataset_revision).await?;
            let Some((history, Report { params, .. })) = history.zip(record.report()?) else { return Ok(None) };
            let method = Method::try_from(MethodSpec { method: record.recipe.0.method.name(), params });
            let method = method.map_err(|cause| Error::internal(&cause))?;
            let lender = match record.recipe.0.method.prior() {
                Some(prior) => Some(self.lender_if_any(prior, &history.columns).await?),
                None => None,
            };
            let (method, lacks_prior) = match lender {
                Some(Some(lender)) => (method.borrowing(lender), false),
                Some(None) => (method.with_prior(None)?, true),
                None => (method, false),
            };
            let recipe = Recipe { method, seed: record.recipe.0.seed };
            let (learned, report, fitted) = blocking(move || {
                let (learned, report) = Learned::fit(&history, &recipe, today(), &Progress::default())
                    .map_err(|cause| Error::internal(&cause))?;
                let fitted = learned.to_stored().map_err(|cause| Error::internal(&cause))?;
                Ok((learned, report, fitted))
            })
            .await?;
            if lacks_prior {
                return Ok(Some((learned, report, None)));
            }
            // It answers all the same on a full disk, and is then fitted again the next time that it is opened.
            if let Err(cause) = self.store.replace_fitted_model(record, &fitted, &report).await {
                tracing::warn!(%cause, model = %record, "a model was fitted again, but could not be stored");
            }
            Ok(Some((learned, report, Some(fitted.len()))))
        })
    }
}
