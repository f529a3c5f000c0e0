//! Uploading histories, adding to them, and deleting them.

use std::collections::HashMap;

use super::{Code, Error, Result, Service, blocking, names};
use crate::history::{History, Project, Role, fold};
use crate::import::{self, Dialect, Findings, Import, Options};
use crate::store::{self, Dataset, Deletion, Details, Page};

/// A first file, read but not yet stored.
#[derive(Debug)]
pub struct Reading {
    pub name: String,
    pub details: Details,
    pub projects: Vec<Project>,
}

impl Reading {
    pub fn of(name: String, options: &Options, file: &[u8]) -> Result<Self> {
        options.unit.iter().try_for_each(|unit| names::check_line("unit", unit))?;
        let Import { history, unit, dialect, findings, .. } = import::read(file, options)?;
        Ok(Self {
            name,
            details: Details { unit, columns: history.columns, dialect, findings },
            projects: history.projects,
        })
    }

    /// With its unit.
    pub fn into_history(self) -> (History, Option<String>) {
        (History { columns: self.details.columns, projects: self.projects }, self.details.unit)
    }
}

/// What a later file did to a dataset.
#[derive(Debug)]
pub struct Revision {
    pub dataset: Dataset,
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub findings: Findings,
}

impl Service {
    /// Decides all that storing the file would, and stores nothing.
    pub async fn read_upload(
        &self,
        name: String,
        options: Options,
        file: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Reading> {
        names::check(&name)?;
        if self.store.dataset(&name).await?.is_some() {
            return Err(name_taken(&name));
        }
        blocking(move || Reading::of(name, &options, file.as_ref())).await
    }

    pub async fn create_dataset(&self, Reading { name, details, projects }: Reading) -> Result<Dataset> {
        names::check(&name)?;
        match self.store.create_dataset(&name, details, &projects).await {
            Err(store::Error::NameTaken) => Err(name_taken(&name)),
            dataset => Ok(dataset?),
        }
    }

    /// Adds a file's projects to a dataset. One whose id is there already is updated.
    /// A `dry_run` tells what would change, and stores nothing.
    pub async fn add_projects(
        &self,
        reference: &str,
        dialect: Dialect,
        file: impl AsRef<[u8]> + Send + 'static,
        dry_run: bool,
    ) -> Result<Revision> {
        let mut dataset = self.dataset(reference).await?;
        let Details { columns, dialect: earlier, .. } = dataset.details.0.clone();
        let mut import = blocking(move || Ok(import::read_more(file.as_ref(), columns, &dialect, &earlier)?)).await?;
        if import.history.column_with(Role::Id).is_none() {
            import.findings.warn("The dataset has no `id` column, so every row was added as a new project.".into());
        }
        let ids: Vec<_> = import.history.projects.iter().filter_map(folded_id).collect();
        // Another upload may be published first, and then these rows are placed anew.
        loop {
            let known = self.store.projects_by_id(&dataset, &ids).await?;
            let (added, updated) = changes(&import, known);
            let placed = (dataset.row_count..).zip(added.iter().copied());
            let placed: Vec<_> = placed.chain(updated.iter().map(|(place, project)| (*place, project))).collect();
            let id = dataset.id;
            let revised = if dry_run || placed.is_empty() {
                Some(Dataset { row_count: dataset.row_count + added.len() as i64, ..dataset })
            } else {
                self.store.revise_dataset(dataset, &placed).await?
            };
            if let Some(dataset) = revised {
                if !dry_run {
                    self.store.note_open_work(id, &import.open).await?;
                    self.retrain_stale().await;
                }
                let unchanged = import.history.projects.len() - placed.len();
                return Ok(Revision {
                    dataset,
                    added: added.len(),
                    updated: updated.len(),
                    unchanged,
                    findings: import.findings,
                });
            }
            dataset = self.dataset(&id.to_string()).await?;
        }
    }

    /// Finds a dataset by its id or its name.
    pub async fn dataset(&self, reference: &str) -> Result<Dataset> {
        let dataset = if names::is_line(reference) { self.store.dataset(reference).await? } else { None };
        dataset.ok_or_else(|| names::not_found("dataset", reference))
    }

    pub async fn datasets(&self, page: Page) -> Result<Vec<Dataset>> {
        Ok(self.store.datasets(page).await?)
    }

    pub async fn delete_dataset(&self, reference: &str, cascade: bool) -> Result<()> {
        let Dataset { id, name, .. } = self.dataset(reference).await?;
        if let Deletion::Refused { models, forecasts } = self.store.delete_dataset(id, cascade).await? {
            let detail = match forecasts {
                0 => format!("`{name}` has models ({models}); delete them first, or add `cascade=true`"),
                _ => format!(
                    "`{name}` has models ({models}) and kept forecasts ({forecasts}); to delete them too, add `cascade=true`"
                ),
            };
            return Err(Code::DatasetInUse.because(detail));
        }
        self.serving.forget();
        Ok(())
    }
}

/// The file's new projects, and those that differ from what is `known`, with their places.
/// A column that the file lacks keeps its stored values.
fn changes(import: &Import, mut known: HashMap<String, (i64, Project)>) -> (Vec<&Project>, Vec<(i64, Project)>) {
    let (mut added, mut updated) = (Vec::new(), Vec::new());
    for project in &import.history.projects {
        let Some((place, stored)) = folded_id(project).and_then(|id| known.remove(&id)) else {
            added.push(project);
            continue;
        };
        let values = project.values.iter().zip(&stored.values).zip(&import.present);
        let values = values.map(|((new, old), is_present)| if *is_present { new } else { old }.clone()).collect();
        let merged = Project { id: stored.id.clone(), effort: project.effort, values };
        if merged != stored {
            updated.push((place, merged));
        }
    }
    (added, updated)
}

fn folded_id(project: &Project) -> Option<String> {
    project.id.as_deref().map(|id| fold(id).into_owned())
}

fn name_taken(name: &str) -> Error {
    Code::NameTaken.because(format!("a dataset is named `{name}`; choose another `name`, or add projects to that one"))
}
