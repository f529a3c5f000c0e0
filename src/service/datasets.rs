//! Uploading histories, adding to them, and deleting them.

use std::collections::HashMap;

use uuid::Uuid;

use super::{Code, Error, Result, Service, blocking, names};
use crate::history::{History, Project, Role, fold};
use crate::import::{self, Dialect, Findings, Import, OpenWork, Options};
use crate::store::{self, Dataset, Deletion, Details, Edit, Page};

/// They are decoded on a thread that serves requests too.
const ROWS_A_READ: i64 = 1_000;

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
            details: Details { unit, columns: history.columns, dialect, findings, source: None },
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
    pub reopened: usize,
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
        let Details { columns, dialect: earlier, source, .. } = dataset.details.0.clone();
        if source.is_some() {
            return Err(Code::InvalidValue
                .because(format!("`{}` follows a tracker, and takes its projects from there alone", dataset.name)));
        }
        let mut import = blocking(move || Ok(import::read_more(file.as_ref(), columns, &dialect, &earlier)?)).await?;
        if import.history.column_with(Role::Id).is_none() {
            import.findings.warn("The dataset has no `id` column, so every row was added as a new project.".into());
        }
        let open_ids = import.open.iter().map(|open| fold(&open.id).into_owned());
        let ids: Vec<_> = import.history.projects.iter().filter_map(folded_id).chain(open_ids).collect();
        // Another upload may be published first, and then these rows are placed anew.
        loop {
            let (id, edits) = (dataset.id, edits(&import, self.store.projects_by_id(&dataset, &ids).await?));
            let [added, updated, reopened] =
                [1, 0, -1].map(|rows| edits.iter().filter(|edit| edit.rows() == rows).count());
            let revised = if dry_run {
                Some(Dataset { row_count: dataset.row_count + edits.iter().map(Edit::rows).sum::<i64>(), ..dataset })
            } else if edits.is_empty() {
                self.store.note_open_work(&dataset, &import.open).await.map(|()| Some(dataset))?
            } else {
                self.store.revise_dataset(dataset, &edits, &import.open).await?
            };
            if let Some(dataset) = revised {
                if !dry_run {
                    self.retrain_stale().await;
                }
                let (unchanged, mut findings) = (import.history.projects.len() - added - updated, import.findings);
                if reopened > 0 {
                    findings.warn(format!("Projects that are open again, with more effort than they had, and so leave the history: {reopened}."));
                }
                return Ok(Revision { dataset, added, updated, unchanged, reopened, findings });
            }
            dataset = self.dataset(&id.to_string()).await?;
        }
    }

    /// Finds a dataset by its id or its name.
    pub async fn dataset(&self, reference: &str) -> Result<Dataset> {
        let dataset = if names::is_line(reference) { self.store.dataset(reference).await? } else { None };
        dataset.ok_or_else(|| names::not_found("dataset", reference))
    }

    /// A history as it stood at a revision. Gives `None` if it has been deleted.
    pub(super) async fn history(&self, dataset: Uuid, revision: i64) -> Result<Option<History>> {
        let mut projects = Vec::new();
        for start in (0..).step_by(ROWS_A_READ as usize) {
            let places = self.store.projects(dataset, revision, start..start + ROWS_A_READ).await?;
            let is_last = places.len() < ROWS_A_READ as usize;
            projects.extend(places.into_iter().flatten());
            if is_last {
                break;
            }
        }
        // Asked last, so that a deletion in the middle of the reading is seen.
        let dataset = self.store.dataset(&dataset.to_string()).await?;
        Ok(dataset.map(|dataset| History { columns: dataset.details.0.columns, projects }))
    }

    pub async fn datasets(&self, page: Page) -> Result<Vec<Dataset>> {
        Ok(self.store.datasets(page).await?)
    }

    pub async fn delete_dataset(&self, reference: &str, cascade: bool) -> Result<()> {
        let dataset = self.dataset(reference).await?;
        if let Deletion::Refused { models, forecasts } = self.store.delete_dataset(&dataset, cascade).await? {
            let name = dataset.name;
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

/// What the file changes in what is `known`. A column that it lacks keeps its stored values.
fn edits(import: &Import, mut known: HashMap<String, (i64, Option<Project>)>) -> Vec<Edit<'_>> {
    let finished = import.history.projects.iter().filter_map(|project| {
        match folded_id(project).and_then(|id| known.remove(&id)) {
            None => Some(Edit::Add(project)),
            Some((place, None)) => Some(Edit::Restore(place, project)),
            Some((place, Some(stored))) => {
                let values = project.values.iter().zip(&stored.values).zip(&import.present);
                let values =
                    values.map(|((new, old), is_present)| if *is_present { new } else { old }.clone()).collect();
                let merged = Project { id: stored.id.clone(), effort: project.effort, values };
                (merged != stored).then_some(Edit::Replace(place, merged))
            }
        }
    });
    let mut edits: Vec<_> = finished.collect();
    // An old file lists finished work as open too, but never with more effort.
    for OpenWork { id, spent, .. } in import.open.iter().filter(|open| !open.is_withdrawn) {
        let reopened = known
            .get(&*fold(id))
            .filter(|(_, stored)| stored.as_ref().is_some_and(|stored| *spent > stored.effort.get()));
        edits.extend(reopened.map(|&(place, _)| Edit::Remove { place, id }));
    }
    edits
}

fn folded_id(project: &Project) -> Option<String> {
    project.id.as_deref().map(|id| fold(id).into_owned())
}

fn name_taken(name: &str) -> Error {
    Code::NameTaken.because(format!("a dataset is named `{name}`; choose another `name`, or add projects to that one"))
}
