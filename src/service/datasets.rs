//! Uploading histories, reading them back, and deleting them.

use uuid::Uuid;

use super::{Code, Error, Result, Service, blocking, names};
use crate::history::{History, Project};
use crate::import::{self, Import, OpenWork, Options};
use crate::store::{self, Dataset, Deletion, Details, Page};

/// They are decoded on a thread that serves requests too.
pub(super) const ROWS_A_READ: i64 = 1_000;

/// A first file, read but not yet stored.
#[derive(Debug)]
pub struct Reading {
    pub name: String,
    pub details: Details,
    pub projects: Vec<Project>,
    pub open: Vec<OpenWork>,
}

impl Reading {
    pub fn of(name: String, options: &Options, file: &[u8]) -> Result<Self> {
        options.unit.iter().try_for_each(|unit| names::check_line("unit", unit))?;
        let Import { history, unit, dialect, findings, open, .. } = import::read(file, options)?;
        Ok(Self {
            name,
            details: Details { unit, columns: history.columns, dialect, findings, source: None },
            projects: history.projects,
            open,
        })
    }

    /// With its unit.
    pub fn into_history(self) -> (History, Option<String>) {
        (History { columns: self.details.columns, projects: self.projects }, self.details.unit)
    }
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

    pub async fn create_dataset(&self, Reading { name, details, projects, open }: Reading) -> Result<Dataset> {
        names::check(&name)?;
        match self.store.create_dataset(&name, details, &projects, &open).await {
            Err(store::Error::NameTaken) => Err(name_taken(&name)),
            dataset => Ok(dataset?),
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

fn name_taken(name: &str) -> Error {
    Code::NameTaken.because(format!("a dataset is named `{name}`; choose another `name`, or add projects to that one"))
}
