//! For load balancers, supervisors and monitors.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use crate::error::Result;
use crate::service::Service;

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

/// Read the metrics
///
/// In Prometheus's text format. They are this instance's own.
#[utoipa::path(get, path = "/metrics", tag = "health", operation_id = "metrics",
    responses((status = 200, description = "The metrics.", body = str, example = "effortcast_database_up 1")))]
pub async fn metrics(State(service): State<Arc<Service>>) -> Result<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], service.report_metrics().await?))
}
