//! Uploading histories, reading them back, and deleting them.

use scopeguard::defer;

use super::reading::without_actuals;
use super::{Reading, Workspace, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{History, State, TrainingSet, Value, WorkItem};
use crate::import::Options;
use crate::store;
use crate::store::DatasetId;
use crate::store::{Dataset, Deletion, Logged, Page};

/// They are decoded on a thread that serves requests too.
pub(super) const ROWS_A_READ: i64 = 1_000;

impl Workspace {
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

    pub async fn create_dataset(&self, Reading { name, details, history }: Reading) -> Result<Dataset> {
        names::check(&name)?;
        match self.store.create_dataset(&name, details, &history.items, &without_actuals(&history)).await {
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
    pub(super) async fn history(&self, dataset: DatasetId, revision: i64) -> Result<Option<History>> {
        let mut items = Vec::new();
        for start in (0..).step_by(ROWS_A_READ as usize) {
            let places = self.store.projects(dataset, revision, start..start + ROWS_A_READ).await?;
            let is_last = places.len() < ROWS_A_READ as usize;
            items.extend(places.into_iter().flatten());
            if is_last {
                break;
            }
        }
        let as_of = self.store.revision(dataset, revision).await?.and_then(|revision| revision.as_of());
        // Asked last, so that a deletion in the middle of the reading is seen.
        let dataset = self.store.dataset(&dataset.to_string()).await?;
        let Some(columns) = dataset.map(|dataset| dataset.details.0.columns) else { return Ok(None) };
        // A synced dataset can gain a column, which its earlier rows lack.
        items.iter_mut().for_each(|item: &mut WorkItem| item.values.resize(columns.len(), Value::Missing));
        Ok(Some(History { columns, items, as_of }))
    }

    pub(super) async fn latest_history(&self, dataset: &Dataset) -> Result<History> {
        self.history(dataset.id, dataset.revision).await?.ok_or_else(|| names::not_found("dataset", &dataset.name))
    }

    pub(super) async fn training_set(&self, dataset: DatasetId, revision: i64) -> Result<Option<TrainingSet>> {
        Ok(self.history(dataset, revision).await?.map(|history| history.training_set()))
    }

    /// Those of these notes on open work that the dataset has no row for.
    pub(super) async fn without_rows(&self, dataset: &Dataset, mut logged: Vec<Logged>) -> Result<Vec<Logged>> {
        let ids: Vec<_> = logged.iter().map(|logged| logged.folded_id.clone()).collect();
        let known = self.store.projects_by_id(dataset, &ids).await?;
        logged.retain(|logged| known.get(&logged.folded_id).is_none_or(|(_, item)| item.is_none()));
        Ok(logged)
    }

    /// A dataset's items that are open now.
    pub(super) async fn open_items(&self, dataset: &Dataset) -> Result<History> {
        let mut history = self.latest_history(dataset).await?;
        let noted = self.without_rows(dataset, self.store.open_work(dataset.id).await?).await?;
        history.items.extend(noted.iter().map(Logged::bare_item));
        history.items.retain(|item| item.state == State::Open);
        Ok(history)
    }

    pub async fn datasets(&self, page: Page) -> Result<Vec<Dataset>> {
        Ok(self.store.datasets(page).await?)
    }

    pub async fn delete_dataset(&self, reference: &str, cascade: bool) -> Result<()> {
        let dataset = self.dataset(reference).await?;
        defer!(self.shared.models.invalidate_all());
        if let Deletion::Refused { models, forecasts } = self.store.delete_dataset(&dataset, cascade).await? {
            let name = dataset.name;
            let forecasts = if forecasts > 0 { format!(" and kept forecasts ({forecasts})") } else { String::new() };
            let error = Code::DatasetInUse.because(format!("`{name}` has models ({models}){forecasts}"));
            return Err(error.remedy("cascade", "true", "to delete those too"));
        }
        Ok(())
    }
}

fn name_taken(name: &str) -> Error {
    Code::NameTaken
        .because(format!("a dataset is named `{name}`; choose another `name`, or add projects to that one"))
        .in_parameter("name")
}
