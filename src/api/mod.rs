//! The HTTP interface: routes, wire types, errors and the OpenAPI document.

mod access;
mod alerts;
mod backlogs;
mod body;
mod briefs;
mod choice;
mod connecting;
mod connections;
mod csv;
mod datasets;
mod document;
mod estimates;
mod evaluations;
mod extract;
mod forecasts;
mod health;
mod keys;
mod loans;
mod models;
mod no_history;
mod observe;
mod origins;
mod overruns;
mod paging;
mod portfolio;
mod problem;
mod projects;
mod releases;
mod retries;
mod schedules;
mod server;
mod upload;
mod versions;
mod workspaces;

use std::sync::Arc;

use access::Needs;
pub use access::{WORKSPACE_HEADER, named_workspace};
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::MethodRouter;
pub use body::{Body, Expected};
pub use connecting::segment;
pub use datasets::DatasetReply;
pub use estimates::{Reply, features};
pub use evaluations::{EvaluationReply, EvaluationRequest, Found};
pub use extract::{Current, Reference, parse_json, parse_with_question};
pub use keys::{NewInvitation, NewKey, SignInLink};
pub use loans::LoanRequest;
pub use models::{ModelReply, TrainingRequest, checked};
pub use observe::RequestId;
pub use origins::Origins;
pub use paging::Listing;
pub use problem::{Problem, retry_after, status};
pub use projects::RevisionReply;
pub use server::serve;
use tower_http::catch_panic::CatchPanicLayer;
pub use upload::Upload;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use utoipa_swagger_ui::{Config, SwaggerUi};
pub use workspaces::WorkspaceRequest;

use crate::service::Service;
use crate::store::Access;

type Routes = OpenApiRouter<Arc<Service>>;

/// Routes under what they need. The guards and the document are both made from this.
type Table = Vec<(Option<Needs>, Routes)>;

/// All that an instance answers if it only works on jobs.
fn probes() -> Table {
    let open = Routes::new().routes(routes!(health::live)).routes(routes!(health::ready));
    vec![(None, open), (Some(Needs::ReadKeyOnly), Routes::new().routes(routes!(health::metrics)))]
}

fn routes() -> Table {
    let open = Routes::new().routes(routes!(connections::webhook)).routes(routes!(connections::workspace_webhook));
    let from_memory = Routes::new()
        .routes(routes!(estimates::one, estimates::batch))
        .routes(routes!(backlogs::stored, backlogs::of_file))
        .routes(routes!(schedules::ask));
    let read = Routes::new()
        .routes(routes!(briefs::make))
        .routes(routes!(schedules::list))
        .routes(routes!(schedules::show))
        .routes(routes!(datasets::list))
        .routes(routes!(datasets::show))
        .routes(routes!(projects::list))
        .routes(routes!(projects::revisions))
        .routes(routes!(overruns::show))
        .routes(routes!(models::list))
        .routes(routes!(models::show))
        .routes(routes!(models::fields))
        .routes(routes!(choice::least_risky))
        .routes(routes!(evaluations::list))
        .routes(routes!(evaluations::show))
        .routes(routes!(forecasts::list))
        .routes(routes!(forecasts::show))
        .routes(routes!(forecasts::track_record))
        .routes(routes!(connections::list))
        .routes(routes!(connections::show))
        .routes(routes!(connections::show_sync))
        .routes(routes!(releases::groups))
        .routes(routes!(releases::total))
        .routes(routes!(releases::items))
        .routes(routes!(alerts::list))
        .routes(routes!(workspaces::list))
        .routes(routes!(loans::list))
        .routes(routes!(portfolio::list))
        .routes(routes!(keys::sign_in_link));
    let write = Routes::new()
        .routes(routes!(datasets::upload))
        .routes(routes!(datasets::delete))
        .routes(routes!(projects::add, projects::remove))
        .routes(routes!(projects::undo))
        .routes(routes!(models::train))
        .routes(routes!(models::delete))
        .routes(routes!(models::cancel))
        .routes(routes!(versions::pin, versions::unpin))
        .routes(routes!(versions::roll_back))
        .routes(routes!(versions::start_retraining, versions::stop_retraining))
        .routes(routes!(forecasts::keep))
        .routes(routes!(forecasts::retract))
        .routes(routes!(schedules::keep))
        .routes(routes!(schedules::retract))
        .routes(routes!(connections::sync))
        .routes(routes!(connections::cancel_sync))
        .routes(routes!(evaluations::create))
        .routes(routes!(evaluations::cancel))
        .routes(routes!(evaluations::delete));
    let admin = Routes::new()
        .routes(routes!(connecting::kinds))
        .routes(routes!(connecting::test_tracker))
        .routes(routes!(connecting::create))
        .routes(routes!(connecting::settings))
        .routes(routes!(connecting::test))
        .routes(routes!(connecting::change, connecting::delete))
        .routes(routes!(keys::create, keys::list))
        .routes(routes!(alerts::send_test))
        .routes(routes!(keys::revoke))
        .routes(routes!(keys::invite))
        .routes(routes!(loans::lend))
        .routes(routes!(loans::end))
        .routes(routes!(workspaces::create))
        .routes(routes!(workspaces::delete))
        .routes(routes!(keys::audit));
    let stored = [(Access::Read, read), (Access::Write, write), (Access::Admin, admin)];
    let stored = stored.map(|(role, routes)| (Some(Needs::Role(role)), routes));
    [(Some(Needs::ReadKeyOnly), from_memory)].into_iter().chain(stored).chain([(None, open)]).chain(probes()).collect()
}

/// The OpenAPI document.
pub fn openapi() -> OpenApi {
    document::assemble(routes().into_iter().map(|(needs, routes)| (needs.map(Needs::role), routes.into_openapi())))
}

/// With the web page's routes and the Model Context Protocol's, so that all share one way to refuse.
pub fn router(
    service: Arc<Service>,
    pages: Router<Arc<Service>>,
    mcp: MethodRouter<Arc<Service>>,
    origins: &Origins,
) -> Router {
    // By default the page would send the document's address to an outside validator.
    let docs = SwaggerUi::new("/docs").url("/openapi.json", openapi()).config(Config::default().validator_url("none"));
    let mut table = routes();
    table.push((Some(Needs::ReadKeyOnly), Routes::new().route("/mcp", mcp)));
    let mut api = guarded(&service, table);
    if let Some(cors) = origins.cors() {
        api = api.layer(cors);
    }
    let rest = pages.merge(docs).method_not_allowed_fallback(problem::wrong_method);
    observed(service, rest.merge(api).fallback(problem::no_route))
}

/// For an instance that only works on jobs.
pub fn worker_router(service: Arc<Service>) -> Router {
    let probes = guarded(&service, probes());
    observed(service, probes.fallback(problem::only_a_worker))
}

fn guarded(service: &Arc<Service>, table: Table) -> Router<Arc<Service>> {
    let guarded = table.into_iter().map(|(needs, routes)| match needs {
        Some(needs) => Router::from(routes).route_layer(from_fn_with_state((service.clone(), needs), access::guard)),
        None => routes.into(),
    });
    guarded.fold(Router::new(), Router::merge).method_not_allowed_fallback(problem::wrong_method)
}

fn observed(service: Arc<Service>, router: Router<Arc<Service>>) -> Router {
    router
        .layer((from_fn_with_state(service.clone(), observe::observe), CatchPanicLayer::custom(problem::panicked)))
        .with_state(service)
}
