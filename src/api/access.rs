//! The check of a request's key.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;

use crate::service::{Code, Result, Service};
use crate::store::Access;

pub async fn guard(
    State((service, role)): State<(Arc<Service>, Access)>,
    request: Request,
    next: Next,
) -> Result<Response> {
    service.authorize(key(request.headers())?, role).await?;
    Ok(next.run(request).await)
}

pub fn key(headers: &HeaderMap) -> Result<&str> {
    bearer(headers).ok_or_else(|| Code::Unauthorized.because("send a key, as `Authorization: Bearer KEY`"))
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim())
}
