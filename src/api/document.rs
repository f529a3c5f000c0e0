//! What the OpenAPI document says of every route: the key that it needs, and how it refuses.

use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};

use super::problem::{MEDIA_TYPE, Problem};
use crate::import::{DateOrder, Decimal, Tracker};
use crate::store::Access;

const SCHEME: &str = "key";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(description = "Upload a history of finished work, train a model on it, and ask what new work will take."),
    tags(
        (name = "estimates", description = "What new work will take."),
        (name = "datasets", description = "Histories of finished work."),
        (name = "models", description = "What was learned from them."),
        (name = "evaluations", description = "How methods would have done on past work."),
        (name = "forecasts", description = "What was promised, and how that turned out."),
        (name = "trackers", description = "Projects that are followed in their issue trackers."),
        (name = "keys", description = "Who may do what."),
        (name = "health", description = "For load balancers and supervisors."),
    ),
    components(schemas(Problem, Decimal, DateOrder, Tracker))
)]
struct Outline;

pub fn assemble(parts: impl IntoIterator<Item = (Option<Access>, OpenApi)>) -> OpenApi {
    let mut document = <Outline as utoipa::OpenApi>::openapi();
    document
        .components
        .get_or_insert_default()
        .add_security_scheme(SCHEME, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for (role, mut part) in parts {
        let operations =
            part.paths.paths.values_mut().flat_map(|path| [&mut path.get, &mut path.post, &mut path.delete]);
        operations.flatten().for_each(|operation| complete(operation, role));
        document.merge(part);
    }
    document
}

fn complete(operation: &mut Operation, role: Option<Access>) {
    let mut refusals = vec![("5XX", "The service or its database is in trouble.")];
    if let Some(role) = role {
        refusals.push(("4XX", "The request is refused; `code` and `detail` say why."));
        operation.security = Some(vec![SecurityRequirement::new(SCHEME, [role.to_string()])]);
        let description = operation.description.take().map(|description| description + "\n\n");
        operation.description = Some(format!("{}Needs the role `{role}`.", description.unwrap_or_default()));
    }
    for (statuses, description) in refusals {
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let response = ResponseBuilder::new().description(description).content(MEDIA_TYPE, content);
        operation.responses.responses.insert(statuses.into(), response.into());
    }
}
