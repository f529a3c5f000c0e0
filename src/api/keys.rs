//! `/keys`, and `/audit`: what their holders have changed.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::CACHE_CONTROL;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::{JsonBody, Query, Reference};
use super::paging::{Listing, Paging};
use crate::error::Result;
use crate::service::Service;
use crate::store::{Access, AuditEntry, Key};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRequest {
    /// What or whom the key is for.
    #[schema(example = "planning-board")]
    pub name: String,
    pub role: Access,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewKey {
    #[serde(flatten)]
    pub record: Key,
    /// The secret. Only its hash is stored, so it is shown this once.
    pub key: String,
}

/// Signs one browser in, once.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SignInLink {
    /// To be put after the service's address.
    #[schema(example = "/app/sign-in?link=ec_…")]
    pub path: String,
    pub expires_at: DateTime<Utc>,
}

/// Make a sign-in link for the web page
///
/// The sign-in has the role of the key that asks, and ends if that key is revoked.
#[utoipa::path(post, path = "/sign-in-links", tag = "keys", operation_id = "create_sign_in_link",
    responses((status = 201, description = "The link.", body = SignInLink)))]
pub async fn sign_in_link(State(service): State<Arc<Service>>, headers: HeaderMap) -> Result<impl IntoResponse> {
    let token = service.sign_in_link(super::access::key(&headers)?).await?;
    let link = SignInLink { path: token.path(), expires_at: token.expires_at };
    Ok((StatusCode::CREATED, [(CACHE_CONTROL, "no-store")], Json(link)))
}

/// Create a key
#[utoipa::path(post, path = "/keys", tag = "keys", operation_id = "create_key", request_body = KeyRequest,
    responses((status = 201, description = "The key, with its secret.", body = NewKey)))]
pub async fn create(
    State(service): State<Arc<Service>>,
    JsonBody(request): JsonBody<KeyRequest>,
) -> Result<impl IntoResponse> {
    let (record, key) = service.create_key(&request.name, request.role).await?;
    Ok((StatusCode::CREATED, [(CACHE_CONTROL, "no-store")], Json(NewKey { record, key })))
}

/// List keys
///
/// Revoked keys are listed too. The operator's own admin key is not.
#[utoipa::path(get, path = "/keys", tag = "keys", operation_id = "list_keys", params(Paging),
    responses((status = 200, description = "A page of keys.", body = Listing<Key>)))]
pub async fn list(State(service): State<Arc<Service>>, Query(paging): Query<Paging>) -> Result<Json<Listing<Key>>> {
    let page = paging.page()?;
    Ok(Json(Listing::of(page, service.keys(page).await?, |key| Some(key.id))))
}

/// Revoke a key
#[utoipa::path(delete, path = "/keys/{key}", tag = "keys", operation_id = "revoke_key",
    params(("key" = String, Path, description = "Its id or name.", example = "planning-board")),
    responses((status = 204, description = "It no longer works.")))]
pub async fn revoke(State(service): State<Arc<Service>>, Reference(key): Reference) -> Result<StatusCode> {
    service.revoke_key(&key).await.map(|()| StatusCode::NO_CONTENT)
}

/// List who changed what
///
/// Every change that a key or a sign-in has made. What the service does by itself is not listed.
#[utoipa::path(get, path = "/audit", tag = "keys", operation_id = "audit", params(Paging),
    responses((status = 200, description = "A page of changes.", body = Listing<AuditEntry>)))]
pub async fn audit(
    State(service): State<Arc<Service>>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<AuditEntry>>> {
    let page = paging.page()?;
    Ok(Json(Listing::of(page, service.audit(page).await?, |entry| Some(entry.id))))
}
