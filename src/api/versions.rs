//! Which version a name serves, and whether it trains itself again.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;

use super::ModelReply;
use super::extract::Reference;
use crate::error::Result;
use crate::service::Service;

/// Pin a version
///
/// Its name serves this version from now on, whatever is trained later.
#[utoipa::path(post, path = "/models/{model}/pin", tag = "models", operation_id = "pin",
    params(("model" = String, Path, description = "Its id, `name@version`, or a name, for the version that serves.", example = "demo@1")),
    responses((status = 200, description = "The version that serves now.", body = ModelReply)))]
pub async fn pin(State(service): State<Arc<Service>>, Reference(model): Reference) -> Result<Json<ModelReply>> {
    service.pin(&model).await?.try_into().map(Json)
}

/// Unpin a name
///
/// It serves its newest ready version again.
#[utoipa::path(delete, path = "/models/{model}/pin", tag = "models", operation_id = "unpin",
    params(("model" = String, Path, description = "Its name.", example = "demo")),
    responses((status = 200, description = "The version that serves now.", body = ModelReply)))]
pub async fn unpin(State(service): State<Arc<Service>>, Reference(model): Reference) -> Result<Json<ModelReply>> {
    service.unpin(&model).await?.try_into().map(Json)
}

/// Roll back
///
/// Pins the ready version before the one that serves.
#[utoipa::path(post, path = "/models/{model}/rollback", tag = "models", operation_id = "roll_back",
    params(("model" = String, Path, description = "Its name.", example = "demo")),
    responses((status = 200, description = "The version that serves now.", body = ModelReply)))]
pub async fn roll_back(State(service): State<Arc<Service>>, Reference(model): Reference) -> Result<Json<ModelReply>> {
    service.roll_back(&model).await?.try_into().map(Json)
}

/// Train again when the dataset changes
///
/// A training that fails never replaces the version that serves. Automatic versions are deleted once five newer ones
/// are ready, unless they are pinned.
#[utoipa::path(post, path = "/models/{model}/retraining", tag = "models", operation_id = "start_retraining",
    params(("model" = String, Path, description = "Its name.", example = "demo")),
    responses((status = 200, description = "The version that serves now.", body = ModelReply)))]
pub async fn start_retraining(
    State(service): State<Arc<Service>>,
    Reference(model): Reference,
) -> Result<Json<ModelReply>> {
    service.set_retraining(&model, true).await?.try_into().map(Json)
}

/// Stop training again
#[utoipa::path(delete, path = "/models/{model}/retraining", tag = "models", operation_id = "stop_retraining",
    params(("model" = String, Path, description = "Its name.", example = "demo")),
    responses((status = 200, description = "The version that serves now.", body = ModelReply)))]
pub async fn stop_retraining(
    State(service): State<Arc<Service>>,
    Reference(model): Reference,
) -> Result<Json<ModelReply>> {
    service.set_retraining(&model, false).await?.try_into().map(Json)
}
