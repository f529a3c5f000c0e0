//! A connection's versions, milestones, sprints and epics, and how its syncing stands.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect};

use super::HOME;
use super::fields::Fields;
use super::model::{self, Model, Ready};
use super::page::{Page, drawn, render_with};
use super::session::Writer;
use crate::error::Result;
use crate::history::excerpt;
use crate::present::backlog::Plan;
use crate::present::{self, Measure, advice, bounds, count, percent, plots};
use crate::service::{ConnectionState, GroupSummary, GroupTotal, Service, SyncOptions};
use crate::trackers::Group;

const GROUPS_SHOWN: usize = 300;

#[derive(Template)]
#[template(path = "releases.html")]
struct Releases {
    model: Model,
    fields: Fields,
    connection: ConnectionState,
    groups: Vec<GroupSummary>,
    chosen: Option<Group>,
    view: Option<Result<View>>,
}

struct View {
    plan: Plan,
    sentence: String,
    /// There is none if all is finished.
    plot: Option<String>,
}

impl Releases {
    fn link(&self, Group { kind, name }: &Group) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("kind", &kind.to_string()), ("name", name)])
            .finish();
        format!("{}/releases?{query}", self.model.path)
    }

    fn is_chosen(&self, group: &Group) -> bool {
        self.chosen.as_ref() == Some(group)
    }
}

pub async fn show(State(service): State<Arc<Service>>, Ready(model): Ready, fields: Fields) -> Page {
    let name = &model.dataset.name;
    let (connection, mut groups) = (service.connection_state(name).await?, service.groups(name).await?);
    groups.truncate(GROUPS_SHOWN);
    let asked = fields.choice("kind")?.map(|kind| Group { kind, name: fields.text("name").into() });
    let chosen = asked.or_else(|| groups.first().map(|first| first.group.clone()));
    let view = match chosen.clone() {
        Some(group) => Some(view(&service, name, group, &fields).await),
        None => None,
    };
    let page = Releases { model, fields, connection, groups, chosen, view };
    render_with(page.view.as_ref().and_then(|view| view.as_ref().err()), &page)
}

async fn view(service: &Service, connection: &str, group: Group, fields: &Fields) -> Result<View> {
    let GroupTotal { unit, summary, total, estimates, .. } =
        service.group_total(connection, group, fields.asked()?, true).await?;
    Ok(View {
        sentence: present::range(&summary.subject(), total.estimate, &total.intervals, unit.as_deref()),
        plot: drawn((!estimates.is_empty()).then(|| plots::chances(&total, Measure::of(None))).transpose())?,
        plan: Plan { estimates, total, groups: Vec::new(), backlog: Default::default() },
    })
}

pub async fn sync(State(service): State<Arc<Service>>, _: Writer, fields: Fields) -> Page {
    let name = fields.text("connection");
    service.ask_for_sync(name, SyncOptions::default()).await?;
    let has_model = service.model(name).await.is_ok();
    Ok(Redirect::to(&if has_model { format!("{}/releases", model::path(name)) } else { HOME.into() }).into_response())
}
