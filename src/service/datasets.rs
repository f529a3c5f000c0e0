//! Uploading histories, reading them back, and deleting them.

use uuid::Uuid;

use super::{Reading, Service, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{History, Project, TrainingSet, Value, WorkItem};
use crate::import::Options;
use crate::store;
use crate::store::{Dataset, Deletion, Logged, Page};

/// They are decoded on a thread that serves requests too.
pub(super) const ROWS_A_READ: i64 = 1_000;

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

    pub async fn create_dataset(&self, Reading { name, details, projects, others }: Reading) -> Result<Dataset> {
        names::check(&name)?;
        match self.store.create_dataset(&name, details, &projects, &others).await {
            Err(store::Error::NameTaken) => Err(name_taken(&name)),
            dataset => Ok(dataset?),
        }
    }

    /// Finds a dataset by its id or its name.
    pub async fn dataset(&self, reference: &str) -> Result<Dataset> {
        let dataset = if names::is_line(reference) { self.store.dataset(reference).await? } else { None };
        dataset.ok_or_else(|| names::not_found("dataset", reference))
    }

    /// A history's projects as they stood at a revision. Gives `None` if it has been deleted.
    pub(super) async fn training_set(&self, dataset: Uuid, revision: i64) -> Result<Option<TrainingSet>> {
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
        let Some(columns) = dataset.map(|dataset| dataset.details.0.columns) else { return Ok(None) };
        // A synced dataset can gain a column, which its earlier rows lack.
        projects.iter_mut().for_each(|project: &mut Project| project.values.resize(columns.len(), Value::Missing));
        Ok(Some(TrainingSet { columns, projects }))
    }

    /// Those of these items that have not become projects since, each with its folded id.
    pub(super) async fn other_items(&self, dataset: &Dataset, logged: Vec<Logged>) -> Result<Vec<(String, WorkItem)>> {
        let ids: Vec<_> = logged.iter().map(|logged| logged.folded_id.clone()).collect();
        let known = self.store.projects_by_id(dataset, &ids).await?;
        let others = logged
            .into_iter()
            .filter(|logged| known.get(&logged.folded_id).is_none_or(|(_, project)| project.is_none()));
        Ok(others.map(|logged| logged.item().map(|item| (logged.folded_id, item))).collect::<store::Result<_>>()?)
    }

    /// A dataset's items that are open now.
    pub(super) async fn open_items(&self, dataset: &Dataset) -> Result<History> {
        let mut open = self.store.open_work(dataset.id).await?;
        open.retain(|logged| !logged.is_withdrawn);
        open.sort_unstable_by(|a, b| (a.folded_id.len(), &a.folded_id).cmp(&(b.folded_id.len(), &b.folded_id)));
        let items = self.other_items(dataset, open).await?.into_iter().map(|(_, item)| item).collect();
        Ok(History { columns: dataset.details.0.columns.clone(), items })
    }

    pub async fn datasets(&self, page: Page) -> Result<Vec<Dataset>> {
        Ok(self.store.datasets(page).await?)
    }

    pub async fn delete_dataset(&self, reference: &str, cascade: bool) -> Result<()> {
        let dataset = self.dataset(reference).await?;
        if let Deletion::Refused { models, forecasts } = self.store.delete_dataset(&dataset, cascade).await? {
            let name = dataset.name;
            let forecasts = if forecasts > 0 { format!(" and kept forecasts ({forecasts})") } else { String::new() };
            let error = Code::DatasetInUse.because(format!("`{name}` has models ({models}){forecasts}"));
            return Err(error.remedy("cascade", "true", "to delete those too"));
        }
        self.models.forget();
        Ok(())
    }
}

fn name_taken(name: &str) -> Error {
    Code::NameTaken
        .because(format!("a dataset is named `{name}`; choose another `name`, or add projects to that one"))
        .in_parameter("name")
}
