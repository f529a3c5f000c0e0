//! The HTTP interface: routes, wire types, errors and the OpenAPI document.

mod access;
mod choice;
mod connections;
mod datasets;
mod document;
mod estimates;
mod evaluations;
mod extract;
mod forecasts;
mod health;
mod keys;
mod models;
mod paging;
mod problem;
mod upload;
mod versions;

pub use connections::TotalQuery;
pub use datasets::{DatasetReply, RevisionReply};
pub use estimates::Reply;
pub use evaluations::{EvaluationReply, EvaluationRequest, Found};
pub use extract::{Body, MEGABYTE, Reference};
pub use keys::{KeyRequest, NewKey, SignInLink};
pub use models::{ModelReply, TrainingRequest, checked};
pub use paging::Listing;
pub use problem::{Problem, status};
pub use upload::Upload;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use tower_http::catch_panic::CatchPanicLayer;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::service::Service;
use crate::store::Access;

type Routes = OpenApiRouter<Arc<Service>>;

/// Every route, under the role that it needs. The guards and the document are both made from this.
fn routes() -> [(Option<Access>, Routes); 4] {
    let open = Routes::new()
        .routes(routes!(health::live))
        .routes(routes!(health::ready))
        .routes(routes!(connections::webhook));
    let read = Routes::new()
        .routes(routes!(estimates::one, estimates::batch))
        .routes(routes!(datasets::list))
        .routes(routes!(datasets::show))
        .routes(routes!(models::list))
        .routes(routes!(models::show))
        .routes(routes!(choice::least_risky))
        .routes(routes!(evaluations::list))
        .routes(routes!(evaluations::show))
        .routes(routes!(forecasts::list))
        .routes(routes!(forecasts::show))
        .routes(routes!(forecasts::track_record))
        .routes(routes!(connections::list))
        .routes(routes!(connections::show))
        .routes(routes!(connections::show_sync))
        .routes(routes!(connections::groups))
        .routes(routes!(connections::total))
        .routes(routes!(keys::sign_in_link));
    let write = Routes::new()
        .routes(routes!(datasets::upload))
        .routes(routes!(datasets::delete))
        .routes(routes!(datasets::add_projects))
        .routes(routes!(models::train))
        .routes(routes!(models::delete))
        .routes(routes!(models::cancel))
        .routes(routes!(versions::pin, versions::unpin))
        .routes(routes!(versions::roll_back))
        .routes(routes!(versions::start_retraining, versions::stop_retraining))
        .routes(routes!(forecasts::keep))
        .routes(routes!(connections::sync))
        .routes(routes!(connections::cancel_sync))
        .routes(routes!(evaluations::create))
        .routes(routes!(evaluations::cancel))
        .routes(routes!(evaluations::delete));
    let admin = Routes::new().routes(routes!(keys::create, keys::list)).routes(routes!(keys::revoke));
    [(Some(Access::Read), read), (Some(Access::Write), write), (Some(Access::Admin), admin), (None, open)]
}

/// The OpenAPI document.
pub fn openapi() -> OpenApi {
    document::assemble(routes().map(|(role, routes)| (role, routes.into_openapi())))
}

/// With the web page's routes, so that all share one way to refuse.
pub fn router(service: Arc<Service>, pages: Router<Arc<Service>>) -> Router {
    let guarded = routes().map(|(role, routes)| match role {
        Some(role) => Router::from(routes).route_layer(from_fn_with_state((service.clone(), role), access::guard)),
        None => routes.into(),
    });
    // By default the page would send the document's address to an outside validator.
    let docs = SwaggerUi::new("/docs").url("/openapi.json", openapi()).config(Config::default().validator_url("none"));
    guarded
        .into_iter()
        .fold(pages.merge(docs), Router::merge)
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(CatchPanicLayer::custom(problem::panicked))
        .with_state(service)
}
