//! For load balancers and supervisors.

use std::sync::Arc;

use axum::extract::State;

use crate::service::{Result, Service};

/// Is the process alive?
///
/// Touches nothing.
#[utoipa::path(get, path = "/healthz", tag = "health", operation_id = "live",
    responses((status = 200, description = "It is.", body = str, example = "ok")))]
pub async fn live() -> &'static str {
    "ok"
}

/// Can it reach its database?
#[utoipa::path(get, path = "/readyz", tag = "health", operation_id = "ready",
    responses((status = 200, description = "It can.", body = str, example = "ok")))]
pub async fn ready(State(service): State<Arc<Service>>) -> Result<&'static str> {
    service.ready().await.map(|()| "ok")
}
