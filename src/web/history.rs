//! What a model learned from, newer work to add to that, and its versions.

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use super::columns::{self, Account};
use super::fields::{Dropped, Fields};
use super::model::Model;
use super::page::{Page, render_with, unless_ended};
use super::viewer::Writer;
use crate::api::Current;
use crate::error::{Code, Result};
use crate::history::Role;
use crate::methods::MethodName;
use crate::model::Recipe;
use crate::present::{self, count, percent};
use crate::service::{Adding, Revision, RevisionEntry, Training, Workspace};
use crate::store::{self, ModelRecord, Status};

const VERSIONS_SHOWN: u32 = 20;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage {
    model: Model,
    fields: Fields,
    summary: Vec<String>,
    account: Account,
    versions: Vec<ModelRecord>,
    /// The latest first. A tracker's history has none that could be undone.
    changes: Vec<RevisionEntry>,
    /// The names of the models that it could borrow. There are none once its own history is long.
    lenders: Vec<String>,
    added: Option<Result<(Revision, Account)>>,
}

impl HistoryPage {
    fn is_undone(&self, change: &RevisionEntry) -> bool {
        self.changes.iter().any(|later| later.undoes == Some(change.revision))
    }

    /// A training that ended after the model was read counts too, so that the page loads once more.
    fn is_training(&self) -> bool {
        let shown = &self.model.record;
        let has_changed = |version: &ModelRecord| (version.status, version.serving) != (shown.status, shown.serving);
        self.versions
            .iter()
            .any(|version| !version.status.has_ended() || version.id == shown.id && has_changed(version))
    }
}

/// A file is first shown as it would be added, and is added only by its button.
fn is_preview(fields: &Fields) -> bool {
    fields.get("preview").is_some() && fields.get("add").is_none()
}

pub async fn show(Current(workspace): Current, model: Model, fields: Fields) -> Page {
    page(&workspace, model, fields, None).await
}

pub async fn add(Current(workspace): Current, _: Writer, model: Model, dropped: Dropped) -> Page {
    let Dropped { file, fields } = dropped;
    let _until_stored = file.permit.clone();
    let adding = Adding {
        dry_run: is_preview(&fields),
        confirm: fields.get("confirm").is_some(),
        group_by: fields.answered("group_by"),
        target: fields.settled("target").map(Into::into),
        ..Adding::default()
    };
    let revision =
        workspace.add_projects(&model.record.dataset_id.to_string(), columns::dialect(&fields)?, file, adding).await;
    let added = revision.map(|revision| {
        let account = Account::of(&[], &[], &revision.findings, model.unit(), &fields);
        (revision, account)
    });
    page(&workspace, model, fields, Some(added)).await
}

pub async fn change(Current(workspace): Current, _: Writer, model: Model, fields: Fields) -> Page {
    let (Model { record, viewer, .. }, mut back) = (&model, "/history");
    let (name, dataset, version) =
        (&record.name, record.dataset_id.to_string(), format!("{}@{}", record.name, fields.text("version")));
    match fields.text("action") {
        "pin" => workspace.pin(&version).await.map(drop),
        "unpin" => workspace.unpin(name).await.map(drop),
        "follow" => workspace.set_retraining(name, true).await.map(drop),
        "unfollow" => workspace.set_retraining(name, false).await.map(drop),
        "cancel" => unless_ended(workspace.cancel_training(&version).await),
        "train" => train(&workspace, record, record.recipe.0.clone()).await,
        "borrow" => {
            let Recipe { method, seed } = record.recipe.0.clone();
            train(&workspace, record, Recipe { method: method.with_prior(fields.get("prior"))?, seed }).await
        }
        "undo" => {
            back = "/history?undone=yes";
            workspace.undo(&dataset, fields.text("version").parse().ok()).await.map(drop)
        }
        "delete" => {
            workspace.delete_dataset(&dataset, true).await?;
            return Ok(Redirect::to(&format!("{}?removed=history", viewer.root)).into_response());
        }
        _ => Err(Code::MalformedRequest.because("there is no such `action`")),
    }?;
    Ok(Redirect::to(&(viewer.model_path(name) + back)).into_response())
}

/// While the same training is under way, no second is started.
async fn train(workspace: &Workspace, record: &ModelRecord, recipe: Recipe) -> Result<()> {
    let newest = workspace.models(Some(&record.name), None, store::Page { after: None, limit: 1 }).await?.pop();
    if newest.is_some_and(|newest| !newest.status.has_ended() && newest.recipe.0 == recipe) {
        return Ok(());
    }
    let training =
        Training { dataset: record.dataset_id.to_string(), name: Some(record.name.clone()), recipe, retrain: None };
    workspace.train(training).await.map(drop)
}

async fn page(workspace: &Workspace, model: Model, fields: Fields, added: Option<Result<(Revision, Account)>>) -> Page {
    let details = &model.dataset.details.0;
    let page = HistoryPage {
        summary: model.report.as_ref().map(|report| present::summary(report, model.unit())).unwrap_or_default(),
        account: Account::of(&details.columns, &[], &details.findings, model.unit(), &Fields::default()),
        versions: workspace
            .models(Some(&model.record.name), None, store::Page { after: None, limit: VERSIONS_SHOWN })
            .await?,
        changes: match model.is_synced() {
            true => Vec::new(),
            false => {
                workspace.revisions(&model.dataset.name, store::Page { after: None, limit: VERSIONS_SHOWN }).await?
            }
        },
        lenders: match model.record.recipe.0.method.name() {
            MethodName::SynbRvm if Role::Target.among(&details.columns).is_some() => {
                workspace.lenders(model.dataset.row_count as usize, model.unit(), Some(model.dataset.id)).await?
            }
            _ => Vec::new(),
        },
        model,
        fields,
        added,
    };
    render_with(page.added.as_ref().and_then(|added| added.as_ref().err()), &page)
}
