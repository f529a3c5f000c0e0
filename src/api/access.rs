//! The check of a request's key, whose holder is then the author of what it changes.

use std::borrow::Cow;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::extract::Current;
use super::observe::RequestId;
use super::{csv, retries};
use crate::error::{Code, Result};
use crate::service::{Caller, Service, Workspace};
use crate::store::Access;

/// Names the workspace, for a key that may act in several.
pub const WORKSPACE_HEADER: &str = "Effortcast-Workspace";

/// What a route needs before it is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// A key with this role, and the database.
    Role(Access),
    /// Only a key that may read. It answers from memory where it can, and must itself give up on a database that is
    /// out of reach.
    ReadKeyOnly,
}

impl Needs {
    pub fn role(self) -> Access {
        match self {
            Self::Role(role) => role,
            Self::ReadKeyOnly => Access::Read,
        }
    }
}

/// Leaves the caller and the workspace among the request's extensions, and the response's, for the log.
pub async fn guard(
    State((service, needs)): State<(Arc<Service>, Needs)>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let caller = service.authorize(key(request.headers())?, needs.role()).await?;
    let workspace = service.workspace(&caller, named_workspace(request.headers()).as_deref()).await?;
    request.extensions_mut().insert(Current(workspace.clone()));
    request.extensions_mut().insert(caller.clone());
    let response = match needs {
        Needs::ReadKeyOnly if !csv::is_wanted(request.headers()) => Ok(next.run(request).await),
        Needs::ReadKeyOnly => Box::pin(csv::answer(service.admission(), request, next)).await,
        Needs::Role(role) => Box::pin(service.unless_cut_off(pass_on(&workspace, &caller, role, request, next))).await,
    };
    Ok((Extension((caller, Current(workspace))), response).into_response())
}

async fn pass_on(
    workspace: &Arc<Workspace>,
    caller: &Caller,
    role: Access,
    request: Request,
    next: Next,
) -> Result<Response> {
    let author = |request: &Request| caller.author(RequestId::of(request));
    match role {
        _ if (role == Access::Read || request.method() == Method::GET) && csv::is_wanted(request.headers()) => {
            csv::answer(workspace.admission(), request, next).await
        }
        Access::Read => Ok(next.run(request).await),
        Access::Write => retries::once(workspace, author(&request), request, next).await,
        // A new key's secret is never stored, so its reply cannot be given again. Nor is a hash of a token kept.
        Access::Admin => author(&request).does(async { Ok(next.run(request).await) }).await,
    }
}

pub fn named_workspace(headers: &HeaderMap) -> Option<Cow<'_, str>> {
    headers.get(WORKSPACE_HEADER).map(|name| String::from_utf8_lossy(name.as_bytes()))
}

pub fn key(headers: &HeaderMap) -> Result<&str> {
    bearer(headers).ok_or_else(|| Code::Unauthorized.because("send a key, as `Authorization: Bearer KEY`"))
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim())
}
