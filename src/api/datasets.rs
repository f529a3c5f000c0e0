//! `/datasets`

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::extract::{Body, Query, Reference};
use super::paging::{Listing, Paging};
use crate::history::Column;
use crate::import::{DateOrder, Decimal, Findings, MAX_BYTES, Notation, Options};
use crate::service::{Reading, Result, Revision, Service, Upload};
use crate::store::{Dataset, Details};

/// A listing shows this many of each dataset's skipped rows.
const SKIPPED_IN_LISTINGS: usize = 10;
const EXAMPLE: &str = "id,kloc,kind,effort\nP1,12,new,340\nP2,40,migration,610\nP3,7,new,190\nP4,25,new,720\n\
                       P5,60,migration,980\nP6,18,migration,260\nP7,33,new,1010\nP8,9,migration,150\n";

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UploadQuery {
    /// The dataset's name.
    #[param(example = "bids")]
    name: String,
    /// The column of actual effort.
    #[param(example = "effort")]
    target: String,
    /// What effort is counted in. It is shown with every figure.
    #[param(example = "hours")]
    unit: Option<String>,
    /// The column that identifies a project. Later uploads update projects by it.
    id: Option<String>,
    /// The column of when a project finished.
    date: Option<String>,
    /// The column of when a project was raised.
    created: Option<String>,
    /// The column of the team's own estimate, in the target's unit.
    estimate: Option<String>,
    /// Columns of codes that look like numbers.
    #[serde(default)]
    categorical: Vec<String>,
    /// Columns of free text.
    #[serde(default)]
    text: Vec<String>,
    /// Columns that hold sets of labels.
    #[serde(default)]
    labels: Vec<String>,
    /// Columns to leave out.
    #[serde(default)]
    ignore: Vec<String>,
    /// The decimal mark, where the file leaves it in doubt.
    #[param(inline)]
    decimal: Option<Decimal>,
    /// Whether dates start with the day or the month, where the file leaves it in doubt.
    #[param(inline)]
    dates: Option<DateOrder>,
    /// Report the same, and store nothing.
    dry_run: Option<bool>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SpellingQuery {
    /// The decimal mark, where neither this file nor the first shows it.
    #[param(inline)]
    decimal: Option<Decimal>,
    /// The order of dates, where neither this file nor the first shows it.
    #[param(inline)]
    dates: Option<DateOrder>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeleteQuery {
    /// Delete its models too.
    cascade: Option<bool>,
}

/// A history of finished work. What was skipped, and the warnings, are those of its first file.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Dataset)]
pub struct DatasetReply {
    /// Null in a dry run.
    pub id: Option<Uuid>,
    #[schema(example = "bids")]
    pub name: String,
    /// How many projects it holds.
    #[schema(example = 91)]
    pub rows: usize,
    #[schema(example = "hours")]
    pub unit: Option<String>,
    /// Counts the uploads that changed it.
    #[schema(example = 1)]
    pub revision: i64,
    pub updated_at: Option<DateTime<Utc>>,
    pub columns: Vec<Column>,
    #[serde(flatten)]
    pub findings: Findings,
}

impl From<Reading> for DatasetReply {
    fn from(Reading { name, details, projects }: Reading) -> Self {
        let Details { unit, columns, findings, .. } = details;
        Self { id: None, name, rows: projects.len(), unit, revision: 0, updated_at: None, columns, findings }
    }
}

impl From<Dataset> for DatasetReply {
    fn from(Dataset { id, name, revision, row_count, details, updated_at, .. }: Dataset) -> Self {
        let Details { unit, columns, findings, .. } = details.0;
        Self {
            id: Some(id),
            name,
            rows: row_count as usize,
            unit,
            revision,
            updated_at: Some(updated_at),
            columns,
            findings,
        }
    }
}

/// A dataset after a later file. What was skipped, and the warnings, are that file's.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Revision)]
pub struct RevisionReply {
    #[serde(flatten)]
    pub dataset: DatasetReply,
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
}

/// Upload a history
///
/// The body is the file, as CSV or JSON, whatever its `Content-Type` says. It is stored whole or not at all.
#[utoipa::path(post, path = "/datasets", tag = "datasets", operation_id = "upload", params(UploadQuery),
    request_body(content = String, content_type = "text/csv", example = json!(EXAMPLE)),
    responses(
        (status = 201, description = "It is stored.", body = DatasetReply, headers(("Location" = String))),
        (status = 200, description = "A dry run.", body = DatasetReply)))]
pub async fn upload(
    State(service): State<Arc<Service>>,
    query: Result<Query<UploadQuery>>,
    Body(file): Body<MAX_BYTES>,
) -> Result<Response> {
    // The query is judged after the body is read, or a client that is still sending would miss the reply.
    let UploadQuery {
        name,
        target,
        unit,
        id,
        date,
        created,
        estimate,
        categorical,
        text,
        labels,
        ignore,
        decimal,
        dates,
        dry_run,
    } = query?.0;
    let options = Options { target, id, date, created, estimate, categorical, text, labels, ignore, decimal, dates };
    let reading = service.read_upload(Upload { name, unit, options }, file).await?;
    if dry_run == Some(true) {
        return Ok(Json(DatasetReply::from(reading)).into_response());
    }
    let dataset = service.create_dataset(reading).await?;
    Ok((StatusCode::CREATED, [(LOCATION, format!("/datasets/{}", dataset.id))], Json(DatasetReply::from(dataset)))
        .into_response())
}

/// Add or update projects
///
/// The file is read by the columns that the dataset has. A project whose id is there already is updated, and keeps
/// the values of columns that the file lacks. Models do not change until they are trained again.
#[utoipa::path(post, path = "/datasets/{dataset}/projects", tag = "datasets", operation_id = "add_projects",
    params(("dataset" = String, Path, description = "Its id or name.", example = "bids"), SpellingQuery),
    request_body(content = String, content_type = "text/csv", example = "id,kloc,kind,effort\nP9,21,new,655\n"),
    responses((status = 200, description = "All of the file's usable rows are stored.", body = RevisionReply)))]
pub async fn add_projects(
    State(service): State<Arc<Service>>,
    Reference(dataset): Reference,
    query: Result<Query<SpellingQuery>>,
    Body(file): Body<MAX_BYTES>,
) -> Result<Json<RevisionReply>> {
    let SpellingQuery { decimal, dates } = query?.0;
    let Revision { dataset, added, updated, unchanged, findings } =
        service.add_projects(&dataset, Notation { decimal, dates }, file).await?;
    Ok(Json(RevisionReply { dataset: DatasetReply { findings, ..dataset.into() }, added, updated, unchanged }))
}

/// List datasets
///
/// Each shows only its first ten skipped rows.
#[utoipa::path(get, path = "/datasets", tag = "datasets", operation_id = "list_datasets", params(Paging),
    responses((status = 200, description = "A page of datasets.", body = Listing<DatasetReply>)))]
pub async fn list(
    State(service): State<Arc<Service>>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<DatasetReply>>> {
    let page = paging.page()?;
    let mut datasets: Vec<_> = service.datasets(page).await?.into_iter().map(DatasetReply::from).collect();
    datasets.iter_mut().for_each(|dataset| dataset.findings.skipped.truncate(SKIPPED_IN_LISTINGS));
    Ok(Json(Listing::of(page, datasets, |dataset| dataset.id)))
}

/// Show a dataset
#[utoipa::path(get, path = "/datasets/{dataset}", tag = "datasets", operation_id = "show_dataset",
    params(("dataset" = String, Path, description = "Its id or name.", example = "bids")),
    responses((status = 200, description = "The dataset.", body = DatasetReply)))]
pub async fn show(State(service): State<Arc<Service>>, Reference(dataset): Reference) -> Result<Json<DatasetReply>> {
    Ok(Json(service.dataset(&dataset).await?.into()))
}

/// Delete a dataset
///
/// While models depend on it, this is refused without `cascade`.
#[utoipa::path(delete, path = "/datasets/{dataset}", tag = "datasets", operation_id = "delete_dataset",
    params(("dataset" = String, Path, description = "Its id or name.", example = "bids"), DeleteQuery),
    responses((status = 204, description = "It is gone.")))]
pub async fn delete(
    State(service): State<Arc<Service>>,
    Reference(dataset): Reference,
    Query(query): Query<DeleteQuery>,
) -> Result<StatusCode> {
    service.delete_dataset(&dataset, query.cascade == Some(true)).await.map(|()| StatusCode::NO_CONTENT)
}
