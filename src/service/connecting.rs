//! Testing, making, changing and deleting stored connections.

use std::time::Duration;

use scopeguard::defer;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use utoipa::ToSchema;

use super::known_connections::{Known, undecryptable};
use super::limits::MAX_STORED_CONNECTIONS;
use super::sync::{Cause, Request};
use super::{ConnectionState, SyncOptions, Workspace, names};
use crate::error::{Code, Error, Result};
use crate::store::{self, ConnectionRecord};
use crate::trackers::{self, Api, Connection, Project, Settings};

/// Somebody is waiting, so a tracker gets less time than a sync would give it.
const PATIENCE: Duration = Duration::from_secs(60);

/// A tracker that can be connected.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrackerKind {
    /// As a connection's `kind` gives it.
    pub kind: String,
    pub name: String,
    pub example_url: String,
    /// Whether that address is also the default.
    pub has_one_url: bool,
    /// The hosts that it may reach without the operator's leave. `*.` stands for any subdomain.
    pub cloud_hosts: Vec<String>,
    /// What its token needs.
    pub access: String,
    /// Whether it needs `user`, the email address that the token belongs to.
    pub needs_user: bool,
}

impl From<&Api> for TrackerKind {
    fn from(api: &Api) -> Self {
        Self {
            kind: api.kind.into(),
            name: api.name.into(),
            example_url: api.example_url.into(),
            has_one_url: api.has_one_url,
            cloud_hosts: api.cloud_hosts.iter().map(ToString::to_string).collect(),
            access: api.access.into(),
            needs_user: api.needs_user,
        }
    }
}

impl Workspace {
    /// The projects that a token can see. Nothing is stored.
    pub async fn test_tracker(&self, settings: &Settings) -> Result<Vec<Project>> {
        self.list_projects(&settings.trial()?).await
    }

    /// The same, for a stored connection as it would be with these changes.
    pub async fn test_connection(&self, name: &str, changes: &Settings) -> Result<Vec<Project>> {
        let (known, _) = self.stored_connection(name).await?;
        self.list_projects(&changed(&known, changes)?).await
    }

    async fn list_projects(&self, connection: &Connection) -> Result<Vec<Project>> {
        self.shared.allowed_hosts.check(connection)?;
        let mut projects = in_time((connection.api().projects)(connection)).await?;
        projects.sort_by_cached_key(|project| project.name.to_lowercase());
        Ok(projects)
    }

    /// Stores it if the tracker knows its token and its project, and queues its first sync.
    pub async fn create_connection(&self, settings: &Settings) -> Result<ConnectionState> {
        let connection = settings.connection()?;
        let name = &connection.name;
        names::check(name)?;
        self.shared.allowed_hosts.check(&connection)?;
        let stored = self.store.connections().await?;
        if self.file_connection(name).is_some() || stored.iter().any(|record| record.name == *name) {
            return Err(name_taken("a connection", name));
        }
        if stored.len() >= MAX_STORED_CONNECTIONS {
            return Err(Code::TooLarge
                .because(format!("there are {MAX_STORED_CONNECTIONS} connections, which is the limit; remove one")));
        }
        if let Some(holder) = self.rival_for_name(&connection).await? {
            return Err(name_taken(holder, name));
        }
        in_time(connection.open()).await?;
        let (settings, secrets) = self.encrypted(&connection)?;
        let recipe = Request::new(&connection, Cause::Request).recipe()?;
        match self.store.create_connection(name, &settings, &secrets, &recipe).await {
            Err(store::Error::NameTaken) => return Err(name_taken("a connection", name)),
            created => created?,
        }
        self.connection_state(name).await
    }

    /// A sync that runs ends with the settings that it began with.
    pub async fn change_connection(&self, name: &str, changes: &Settings) -> Result<ConnectionState> {
        let (known, record) = self.stored_connection(name).await?;
        let (earlier, connection) = (&known.connection, changed(&known, changes)?);
        self.shared.allowed_hosts.check(&connection)?;
        if connection.source() != earlier.source() && self.rival_for_name(&connection).await?.is_some() {
            return Err(Code::NameTaken.because(format!(
                "the dataset `{name}` holds another project's work; delete it first, or make a new connection"
            )));
        }
        // Other changes must be possible while the tracker is down.
        if changes.has("token") || connection.asks_more_than(earlier) {
            in_time(connection.open()).await?;
        }
        let (settings, secrets) = self.encrypted(&connection)?;
        if !self.store.change_connection(&record, &settings, &secrets).await? {
            return Err(Code::Busy.because("somebody else changed the connection meanwhile; look at it, and try again"));
        }
        // Otherwise the failure that a new token has mended would stand until the next sync.
        if changes.has("token") && self.connection_state(name).await?.last_sync.is_some_and(|job| job.error.is_some()) {
            self.ask_for_sync(name, SyncOptions::default()).await?;
        }
        self.connection_state(name).await
    }

    /// Its dataset goes too if no model or forecast depends on that. With `cascade` they all go.
    pub async fn delete_connection(&self, name: &str, cascade: bool) -> Result<()> {
        let (known, record) = self.stored_connection(name).await?;
        if !self.store.delete_connection(&record).await? {
            return Err(names::not_found("connection", name));
        }
        if let Some(dataset) = self.store.dataset(name).await?.filter(|dataset| dataset.follows(&known.connection)) {
            defer!(self.shared.models.invalidate_all());
            self.store.delete_dataset(&dataset, cascade).await?;
        }
        Ok(())
    }

    async fn stored_connection(&self, name: &str) -> Result<(Known, ConnectionRecord)> {
        let known = self.known_connection(name).await?;
        let record = known.record.clone().ok_or_else(|| {
            Code::InvalidValue.because(format!("`{name}` is in the operator's file, and can be changed only there"))
        })?;
        Ok((known, record))
    }

    /// What else has its name, and would stop every sync. Its own project's dataset, left from before, does not.
    async fn rival_for_name(&self, connection: &Connection) -> Result<Option<&'static str>> {
        let dataset = self.store.dataset(&connection.name).await?;
        if dataset.as_ref().is_some_and(|dataset| !dataset.follows(connection)) {
            return Ok(Some("a dataset"));
        }
        let model = self.newest_model(&connection.name).await?;
        Ok(model.filter(|model| Some(model.dataset_id) != dataset.map(|dataset| dataset.id)).map(|_| "a model"))
    }
}

fn changed(Known { connection, is_decrypted, .. }: &Known, changes: &Settings) -> Result<Connection> {
    if !is_decrypted && !changes.has("token") {
        return Err(undecryptable());
    }
    changes.applied_to(connection)
}

async fn in_time<T>(asking: impl Future<Output = trackers::Result<T>>) -> Result<T> {
    let too_slow = |_| {
        let seconds = PATIENCE.as_secs();
        Code::TrackerFailed.because(format!("the tracker did not answer within {seconds} seconds; check `url`"))
    };
    Ok(timeout(PATIENCE, asking).await.map_err(too_slow)??)
}

fn name_taken(holder: &str, name: &str) -> Error {
    Code::NameTaken.because(format!("{holder} is named `{name}` already; choose another `name`")).in_parameter("name")
}
