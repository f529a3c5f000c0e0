//! Pinning a version, rolling back, and training again when a dataset changes.

use super::Workspace;
use crate::error::{Code, Result};
use crate::store::{ModelRecord, NewModel, Stale, Status};

impl Workspace {
    /// Makes its name serve this version, whatever is trained later. A bare name means the one that serves now.
    pub async fn pin(&self, reference: &str) -> Result<ModelRecord> {
        let model = self.model(reference).await?;
        if model.status != Status::Ready {
            return Err(Code::ModelNotReady.because(format!("`{model}` is {}, so it cannot serve", model.status)));
        }
        self.store.set_pinned(&model, true).await?;
        self.serving_now(&model.name).await
    }

    /// The name serves its newest ready version again.
    pub async fn unpin(&self, reference: &str) -> Result<ModelRecord> {
        let model = self.model(reference).await?;
        self.store.set_pinned(&model, false).await?;
        self.serving_now(&model.name).await
    }

    /// Pins the ready version before the one that serves.
    pub async fn roll_back(&self, reference: &str) -> Result<ModelRecord> {
        let serving = self.model(&self.model(reference).await?.name).await?;
        let earlier = self.store.version_before(&serving).await?;
        let earlier = earlier
            .ok_or_else(|| Code::NotFound.because(format!("`{serving}` has no earlier version that is ready")))?;
        self.pin(&earlier.id.to_string()).await
    }

    pub async fn set_retraining(&self, reference: &str, retrains: bool) -> Result<ModelRecord> {
        let model = self.model(reference).await?;
        self.store.set_retraining(&model, retrains).await?;
        self.retrain_stale(Stale::Of(model.dataset_id)).await;
        self.serving_now(&model.name).await
    }

    async fn serving_now(&self, name: &str) -> Result<ModelRecord> {
        self.shared.models.invalidate_all();
        self.model(name).await
    }

    /// It goes by what is stored, so whatever one call misses, the next makes up. A failure is only logged.
    pub(super) async fn retrain_stale(&self, which: Stale) {
        let retrain = async {
            for model in self.store.stale_models(which).await? {
                let Some(dataset) = self.store.dataset(&model.dataset_id.to_string()).await? else { continue };
                let next = NewModel {
                    name: &model.name,
                    dataset: &dataset,
                    recipe: &model.recipe.0,
                    retrains: None,
                    automatic: true,
                };
                self.store.create_model(next).await?;
            }
            self.store.prune_versions().await
        };
        if let Err(cause) = retrain.await {
            tracing::warn!(%cause, "models could not be queued to train again");
        }
    }
}
