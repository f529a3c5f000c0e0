//! The loop, written once for every tracker: read what changed, bring the dataset into line, train, forecast the open
//! items, and write that back. Each step goes by what is stored, so one that is cut off is made up by the next sync.

mod forecast;
mod publish;
mod read;
mod write_back;

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Code, ModelName, Reading, Result, Service, Training};
use crate::history::{TimeUnit, fold};
use crate::import::Findings;
use crate::methods::{Progress, Recipe};
use crate::present::count;
use crate::store::{self, Dataset, Details, Outcome, Page};
use crate::trackers::{Adapter, Connection, Ledger, Mirrored};

const ITEMS_A_READ: i64 = 2_000;
/// Open items are forecast by the version before, if the training takes longer.
const TRAINING_PATIENCE: Duration = Duration::from_secs(1_800);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = SyncCause)]
pub enum Cause {
    Request,
    Schedule,
    Webhook,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub connection: String,
    pub cause: Cause,
    pub full: Option<bool>,
    pub dry_run: bool,
}

impl Request {
    pub fn new(connection: &Connection, cause: Cause) -> Self {
        Self { connection: connection.name.clone(), cause, full: None, dry_run: false }
    }

    pub fn recipe(&self) -> store::Result<String> {
        Ok(serde_json::to_string(self)?)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SyncReport {
    /// Whether every item was read, and not only those that changed.
    pub full: bool,
    /// How many items the tracker sent.
    pub read: usize,
    /// The dataset's rows, and what became of them.
    pub rows: usize,
    pub added: usize,
    pub updated: usize,
    pub removed: usize,
    /// The model that made the forecasts. Null until there is enough finished work.
    pub model: Option<ModelName>,
    /// How many open items were forecast, and how many of those forecasts entered the track record.
    pub forecast: usize,
    pub kept: usize,
    /// How many tickets were written to or, in a dry run, would have been.
    pub written: usize,
    pub dry_run: bool,
    /// The first 20 of those.
    pub writes: Vec<Write>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = TicketWrite)]
pub struct Write {
    pub id: String,
    /// The comment, or the field's value.
    pub text: String,
}

impl SyncReport {
    pub fn sentences(&self) -> Vec<String> {
        let [read, rows, added, updated, removed, forecast, kept, written] =
            [self.read, self.rows, self.added, self.updated, self.removed, self.forecast, self.kept, self.written]
                .map(count);
        let history = format!(
            "Items read: {read}. The history has {rows} finished: {added} added, {updated} updated and {removed} removed."
        );
        let forecasts = self.model.as_ref().map(|ModelName { name, version, .. }| {
            format!("Open items forecast by `{name}@{version}`: {forecast}. New on the track record: {kept}.")
        });
        let writes = match self.dry_run {
            true => Some(format!("A dry run. Tickets that would be written to: {written}.")),
            false => (self.written > 0).then(|| format!("Tickets written to: {written}.")),
        };
        [Some(history), forecasts, writes].into_iter().flatten().collect()
    }
}

/// One sync under way.
struct Run<'a> {
    service: &'a Service,
    connection: &'a Connection,
    adapter: &'a dyn Adapter,
    request: Request,
    dataset: Dataset,
    report: SyncReport,
    /// The folded keys of the items that this is about, if it is not about all.
    only: Option<HashSet<String>>,
}

impl Service {
    pub(super) async fn run_sync(&self, recipe: &str, progress: &Progress) -> Result<Outcome> {
        let request: Request = serde_json::from_str(recipe).map_err(store::Error::from)?;
        let connection = self.connection(&request.connection)?;
        let (adapter, report) = (connection.open().await?, SyncReport::default());
        let dataset = self.own_dataset(connection).await?;
        let run = Run { service: self, connection, adapter: &*adapter, request, dataset, report, only: None };
        let report = serde_json::to_string(&run.finish(progress).await?).map_err(store::Error::from)?;
        Ok(Outcome::Ready { report, fitted: None })
    }

    /// A dataset that is anybody else's is never touched.
    async fn own_dataset(&self, connection: &Connection) -> Result<Dataset> {
        let (name, source) = (connection.name.clone(), Some(connection.source()));
        match self.store.dataset(&name).await? {
            Some(dataset) if dataset.details.0.source == source => Ok(dataset),
            Some(_) => Err(Code::NameTaken
                .because(format!("the dataset `{name}` is not of this project; delete it, or rename the connection"))),
            None => {
                let (unit, columns) = (Some(TimeUnit::Hours.to_string()), Ledger::new(connection).layout().columns);
                let details =
                    Details { unit, columns, dialect: connection.dialect(), findings: Findings::default(), source };
                self.create_dataset(Reading { name, details, projects: Vec::new(), open: Vec::new() }).await
            }
        }
    }

    pub(super) async fn ledger(&self, connection: &Connection, dataset: Uuid) -> Result<Ledger> {
        let (mut ledger, mut scan) = (Ledger::new(connection), Scan::of(self, dataset));
        while let Some(items) = scan.next().await? {
            items.iter().for_each(|item| ledger.add(item));
        }
        Ok(ledger.settled())
    }
}

impl Run<'_> {
    async fn finish(mut self, progress: &Progress) -> Result<SyncReport> {
        let done = |share| progress.whole().part(share).finish().ok();
        self.read().await?;
        done(0.4);
        let ledger = self.rewind(self.service.ledger(self.connection, self.dataset.id).await?).await?;
        done(0.2);
        self.publish(&ledger).await?;
        done(0.1);
        if self.train().await? {
            done(0.2);
            self.forecast(&ledger).await?;
        }
        Ok(self.report)
    }

    /// Tells whether there is a model to forecast with. A webhook's sync does not wait for a newer one.
    async fn train(&mut self) -> Result<bool> {
        let (service, name) = (self.service, &self.connection.name);
        let newest = async || {
            Ok::<_, store::Error>(service.store.models(Some(name), None, Page { after: None, limit: 1 }).await?.pop())
        };
        match newest().await? {
            Some(model) if model.dataset_id != self.dataset.id => {
                return Err(Code::NameTaken.because(format!(
                    "the model `{name}` is of another dataset; delete it, or rename the connection"
                )));
            }
            Some(_) => service.retrain_stale().await,
            None => match service
                .train(Training { dataset: name.clone(), name: None, recipe: Recipe::default(), retrain: Some(true) })
                .await
            {
                Err(error) if error.code == Code::Unlearnable => {
                    self.report.warnings.push(format!("There is no model yet: {error}."))
                }
                other => drop(other?),
            },
        }
        let Some(model) = newest().await? else { return Ok(false) };
        let model =
            service.wait_for(model, if self.only.is_some() { Duration::ZERO } else { TRAINING_PATIENCE }).await?;
        self.report.warnings.extend(model.error.as_ref().map(|why| format!("`{model}` failed to train: {why}.")));
        Ok(service.model(name).await?.serving)
    }

    fn is_about(&self, folded_key: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(folded_key))
    }
}

/// Every item of a dataset, a few at a time.
struct Scan<'a> {
    service: &'a Service,
    dataset: Uuid,
    after: String,
    /// Leaves out those that this pass has listed.
    unlisted_in: Option<Uuid>,
}

impl<'a> Scan<'a> {
    fn of(service: &'a Service, dataset: Uuid) -> Self {
        Self { service, dataset, after: String::new(), unlisted_in: None }
    }

    async fn next(&mut self) -> Result<Option<Vec<Mirrored>>> {
        let items = self.service.store.items_after(self.dataset, &self.after, self.unlisted_in, ITEMS_A_READ).await?;
        let Some(last) = items.last() else { return Ok(None) };
        self.after = key(last);
        Ok(Some(items))
    }
}

fn key(mirrored: &Mirrored) -> String {
    fold(&mirrored.item.key).into_owned()
}
