//! What `effortcast datasets` prints of a dataset's projects, and of the changes to them.

use anyhow::Result;
use indexmap::IndexSet;
use reqwest::Method;

use super::client::Client;
use super::output::{self, table, wide_table};
use crate::api::{Listing, RevisionReply};
use crate::history::{State, excerpt};
use crate::present::{count, figure};
use crate::service::{ProjectPage, ProjectQuery, RevisionEntry, StoredProject};

const VALUES_SHOWN: usize = 4;
const PROJECTS_A_REQUEST: usize = 1_000;

/// Every page, as one.
pub fn all(client: &Client, dataset: &str, state: Option<State>) -> Result<ProjectPage> {
    let mut all = ProjectPage { items: Vec::new(), next: None };
    loop {
        let query = ProjectQuery { state, after: all.next.take(), limit: Some(PROJECTS_A_REQUEST) };
        let page: ProjectPage =
            client.send(client.request(Method::GET, &["datasets", dataset, "projects"]).query(&query))?;
        all.items.extend(page.items);
        all.next = page.next;
        if all.next.is_none() {
            return Ok(all);
        }
    }
}

pub fn list(ProjectPage { items, .. }: &ProjectPage) -> String {
    if items.is_empty() {
        return "There are no such projects.".into();
    }
    let names: IndexSet<_> = items.iter().flat_map(|project| project.values.keys()).collect();
    let shown = || names.iter().take(VALUES_SHOWN);
    let header: Vec<_> = [">row", "id", "state", ">effort"]
        .map(String::from)
        .into_iter()
        .chain(shown().map(|name| excerpt(name)))
        .collect();
    let rows = items.iter().map(|StoredProject { id, row, state, effort, values }| {
        let first =
            [row.map(|row| row.to_string()), id.as_deref().map(excerpt), Some(state.to_string()), effort.map(figure)];
        let values = shown().map(|name| values.get(*name).map(|value| excerpt(value)));
        first.into_iter().chain(values).map(Option::unwrap_or_default).collect()
    });
    let more = if names.len() > VALUES_SHOWN { "\n\n`--json` gives the other columns too." } else { "" };
    wide_table(&header, rows) + more
}

pub fn list_revisions(revisions: &Listing<RevisionEntry>) -> String {
    let row = |RevisionEntry { revision, made_at, rows, undoes, .. }: &RevisionEntry| {
        let note = undoes.map(|undone| format!("undid {undone}")).unwrap_or_default();
        [revision.to_string(), made_at.format("%F %T UTC").to_string(), count(*rows as usize), note]
    };
    table([">revision", "when", ">projects changed", ""], revisions.items.iter().map(row))
}

pub fn describe_change(
    RevisionReply { dataset, added, updated, unchanged, reopened, removed }: &RevisionReply,
    is_dry_run: bool,
) -> String {
    let next = match added + updated + reopened + removed {
        _ if is_dry_run => "Nothing was stored.".into(),
        0 => "No finished project changed.".into(),
        _ => format!("That is revision {}. Its models change when they are trained again.", dataset.revision),
    };
    let removed = if *removed > 0 { format!("{removed} removed, ") } else { String::new() };
    let findings = output::findings(&dataset.findings, dataset.unit.as_deref());
    format!(
        "{removed}{added} added, {updated} updated and {unchanged} unchanged, which makes {} projects. {next}\n{findings}",
        count(dataset.rows)
    )
}
