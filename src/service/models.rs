//! Asking for a training, following it, and finding and deleting models.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use scopeguard::defer;
use uuid::Uuid;

use super::lenders::Borrowed;
use super::{Job, Workspace, blocking, names};
use crate::error::{Code, Error, Result};
use crate::history::{History, Role, WorkItem, today};
use crate::methods::Progress;
use crate::model::{Learned, Recipe, Report};
use crate::store::{self, Dataset, Ending, ModelRecord, NewModel, Page, Queue, Started, Status};

const NAMES_LISTED: u32 = 10;

/// A request for a model.
#[derive(Clone, Debug)]
pub struct Training {
    pub dataset: String,
    /// The dataset's, if none is given.
    pub name: Option<String>,
    pub recipe: Recipe,
    /// Whether the name is to be trained again when the dataset changes. `None` leaves that as it is.
    pub retrain: Option<bool>,
}

impl Workspace {
    /// Queues the training of a name's next version, on the dataset as it stands now.
    pub async fn train(&self, Training { dataset, name, recipe, retrain }: Training) -> Result<ModelRecord> {
        let dataset = self.dataset(&dataset).await?;
        let name = name.as_ref().unwrap_or(&dataset.name);
        names::check(name)?;
        let (columns, rows) = (&dataset.details.0.columns, dataset.row_count as usize);
        match self.borrowed(&recipe.method, &dataset).await? {
            Some(Borrowed::Model(lender)) if lender.name.name == *name => {
                let cause = format!("`{name}` cannot borrow from itself; give the new team's model another `name`");
                return Err(Code::InvalidValue.because(cause).in_parameter("name"));
            }
            Some(Borrowed::Kept(lender)) if lender.name.contains('@') => {
                let cause = format!("`{}` is no longer lent to this workspace; leave `prior` out", lender.name);
                return Err(Code::NotFound.because(cause).in_parameter("prior"));
            }
            _ => {}
        }
        // The whole history is read only if its effort does not settle it.
        if recipe
            .method
            .accepts(columns, rows, Role::Target.among(columns).is_some() && self.efforts_differ(&dataset).await?)
            .is_err()
        {
            let (history, method) = (self.latest_history(&dataset).await?, recipe.method.clone());
            blocking(move || Learned::check(&history, &method, today())).await?;
        }
        self.check_queue(Queue::Training).await?;
        let model = NewModel { name, dataset: &dataset, recipe: &recipe, retrains: retrain, automatic: false };
        let model = self.store.create_model(model).await?;
        self.shared.models.expire_fresh();
        model.ok_or_else(|| Error::internal(&"a training that was asked for was not queued"))
    }

    /// Reads no further than the first two efforts that differ.
    async fn efforts_differ(&self, dataset: &Dataset) -> Result<bool> {
        let (mut start, mut count, mut first) = (0, 8, None);
        while start < dataset.place_count {
            let projects = self.store.projects(dataset.id, dataset.revision, start..start + count).await?;
            if projects
                .iter()
                .flatten()
                .filter_map(WorkItem::actual)
                .any(|effort| *first.get_or_insert(effort) != effort)
            {
                return Ok(true);
            }
            (start, count) = (start + count, (4 * count).min(8_192));
        }
        Ok(false)
    }

    /// Finds a model by its id, by `name@version`, or by its name: the version that serves, or else the newest.
    pub async fn model(&self, reference: &str) -> Result<ModelRecord> {
        let (name, version) =
            reference.split_once('@').map_or((reference, None), |(name, version)| (name, Some(version)));
        let model = match (Uuid::try_parse(reference), version.map(str::parse).transpose()) {
            (Ok(id), _) => self.store.model(id).await?,
            (_, Ok(version)) if names::is_line(name) => self.store.model_named(name, version).await?,
            _ => None,
        };
        model.ok_or_else(|| names::not_found("model", reference))
    }

    /// The model that is meant when none is named.
    pub(super) async fn only_model(&self) -> Result<ModelRecord> {
        match self.store.model_names(NAMES_LISTED).await?.as_slice() {
            [] => Err(Code::NotFound.because("there is no model yet; upload a history and train one")),
            [only] => self.model(only).await,
            names => Err(Code::Ambiguous
                .because(format!("there are several models; name one with `model`, such as `{}`", names.join("`, `")))
                .in_parameter("model")),
        }
    }

    /// For each of the first so many names, the version that it means.
    pub async fn named_models(&self, limit: u32) -> Result<Vec<ModelRecord>> {
        let mut models = Vec::new();
        for name in self.store.model_names(limit).await? {
            models.extend(self.store.model_named(&name, None).await?);
        }
        Ok(models)
    }

    pub async fn models(&self, name: Option<&str>, dataset: Option<&str>, page: Page) -> Result<Vec<ModelRecord>> {
        name.into_iter().try_for_each(names::check)?;
        let dataset = match dataset {
            Some(reference) => Some(self.dataset(reference).await?.id),
            None => None,
        };
        Ok(self.store.models(name, dataset, page).await?)
    }

    /// Stops a training that has not ended. A bare name means its newest version.
    pub async fn cancel_training(&self, reference: &str) -> Result<ModelRecord> {
        let model = self.model(reference).await?;
        let newest = self.store.models(Some(&model.name), None, Page { after: None, limit: 1 }).await?.pop();
        self.cancel(newest.filter(|_| reference == model.name).unwrap_or(model)).await
    }

    /// Deletes one version, and stops its training. A bare name must leave no doubt which.
    pub async fn delete_model(&self, reference: &str) -> Result<()> {
        let model = self.model(reference).await?;
        if reference == model.name
            && self.store.models(Some(reference), None, Page { after: None, limit: 2 }).await?.len() > 1
        {
            return Err(
                Code::Ambiguous.because(format!("`{reference}` has several versions; name one, such as `{model}`"))
            );
        }
        defer!(self.shared.models.invalidate_all());
        self.store.delete_model(&model).await?;
        Ok(())
    }
}

impl Job for ModelRecord {
    const QUEUE: Queue = Queue::Training;

    fn id(&self) -> Uuid {
        self.id
    }

    fn status(&self) -> Status {
        self.status
    }

    async fn load(workspace: &Workspace, id: Uuid) -> Result<Option<Self>> {
        Ok(workspace.store.model(id).await?)
    }

    fn run(workspace: &Workspace, job: Started, progress: Arc<Progress>) -> BoxFuture<'_, Result<Ending>> {
        Box::pin(async move {
            let Recipe { method, seed } = serde_json::from_str(&job.recipe).map_err(store::Error::from)?;
            let recipe = Recipe { method: workspace.with_lender(method, job.source()?.0).await?, seed };
            workspace.compute(job.source()?, progress, move |history, progress| fit(history, &recipe, progress)).await
        })
    }
}

fn fit(history: &History, recipe: &Recipe, progress: &Progress) -> serde_json::Result<Ending> {
    // Nobody checked the history for an automatic training.
    if let Err(why) = Learned::check(history, &recipe.method, today()) {
        return Ok(Ending::Failed(why.to_string()));
    }
    let Ok((learned, report)) = Learned::fit(history, recipe, today(), progress) else {
        return Ok(Ending::Cancelled);
    };
    let (fitted, report) = (learned.to_stored()?, serde_json::to_string(&report)?);
    // JSON has no infinity, so a report that holds one does not read back.
    serde_json::from_str::<Report>(&report)?;
    Ok(Ending::Ready { report, fitted: Some(fitted) })
}
