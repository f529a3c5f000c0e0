//! Making and deleting workspaces, and handing each caller the ones that are theirs.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use scopeguard::defer;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Caller, Service, Workspace, names};
use crate::error::{Code, Error, Result};
use crate::store::{self, WorkspaceId, WorkspaceRecord};

const MAX_WORKSPACES: usize = 1_000;
const MAX_NAME_LENGTH: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Workspace)]
pub struct WorkspaceEntry {
    #[schema(example = "north")]
    pub name: String,
    pub created_at: DateTime<Utc>,
}

impl From<WorkspaceRecord> for WorkspaceEntry {
    fn from(WorkspaceRecord { name, created_at, .. }: WorkspaceRecord) -> Self {
        Self { name, created_at }
    }
}

/// It must work in a header and a path, and `model@workspace` must not be taken for `model@version`.
pub fn check_workspace_name(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if is_plain && name.len() <= MAX_NAME_LENGTH && name.contains(|letter: char| letter.is_ascii_alphabetic()) {
        return Ok(());
    }
    let cause = format!(
        "a workspace's `name` has up to {MAX_NAME_LENGTH} of the letters a to z, digits, `-`, `_` and `.`, with at least one letter"
    );
    Err(Code::InvalidValue.because(cause).in_parameter("name"))
}

fn not_found(name: &str) -> Error {
    names::not_found("workspace", name)
}

impl Service {
    /// The workspace that a caller acts in. To a key of one workspace, there is no other.
    pub async fn workspace(&self, caller: &Caller, named: Option<&str>) -> Result<Arc<Workspace>> {
        match (caller.workspace, named) {
            (Some(own), None) => self.workspace_by_id(own).await,
            (Some(own), Some(name)) => {
                Some(self.workspace_by_id(own).await?).filter(|own| own.name == name).ok_or_else(|| not_found(name))
            }
            (None, Some(name)) => self.workspace_named(name).await,
            (None, None) => Ok(self.default_workspace.clone()),
        }
    }

    /// Those that the caller may act in, oldest first.
    pub async fn workspaces(&self, caller: &Caller) -> Result<Vec<WorkspaceEntry>> {
        let records = match caller.workspace {
            Some(own) => self.store.workspace(own).await?.into_iter().collect(),
            None => self.store.workspaces().await?,
        };
        Ok(records.into_iter().map(WorkspaceEntry::from).collect())
    }

    pub async fn create_workspace(&self, caller: &Caller, name: &str) -> Result<WorkspaceEntry> {
        caller.must_be_operator()?;
        check_workspace_name(name)?;
        if self.store.workspaces().await?.len() >= MAX_WORKSPACES {
            return Err(Code::TooLarge
                .because(format!("there are {MAX_WORKSPACES} workspaces, which is the limit; delete one")));
        }
        match self.store.create_workspace(name).await {
            Err(store::Error::NameTaken) => Err(Code::NameTaken
                .because(format!("a workspace is named `{name}`; choose another `name`"))
                .in_parameter("name")),
            created => Ok(created?.into()),
        }
    }

    /// One that holds histories or connections is deleted only with `cascade`. Its keys and its audit go in any case.
    pub async fn delete_workspace(&self, caller: &Caller, name: &str, cascade: bool) -> Result<()> {
        let workspace = self.workspace(caller, Some(name)).await?;
        caller.must_be_operator()?;
        if workspace.is_default() {
            return Err(Code::InvalidValue.because("`default` cannot be deleted; delete its datasets instead"));
        }
        if !workspace.file_connections.is_empty() {
            let cause = format!("`{name}` has connections in the operator's file; take them out, and restart first");
            return Err(Code::WorkspaceInUse.because(cause));
        }
        let record = self.store.workspace(workspace.store.id()).await?.ok_or_else(|| not_found(name))?;
        defer! {
            self.workspaces_by_id.invalidate_all();
            self.workspaces_by_name.invalidate_all();
            self.shared.keys.callers.invalidate_all();
            self.shared.models.invalidate_all();
        }
        if !self.store.delete_workspace(&record, cascade).await? {
            let error = Code::WorkspaceInUse.because(format!("`{name}` has histories or connections"));
            return Err(error.remedy("cascade", "true", "to delete all that it holds"));
        }
        Ok(())
    }

    /// Makes the workspaces that the file's connections name, and warns of stored connections that those hide.
    pub async fn take_up_file_connections(&self) -> Result<()> {
        for connection in &self.file_connections {
            names::check(&connection.name).map_err(|error| error.at("a connection"))?;
            let name = connection.workspace();
            check_workspace_name(name).map_err(|error| error.at(format!("the connection `{}`", connection.name)))?;
            if self.store.workspace_named(name).await?.is_none() {
                match self.store.create_workspace(name).await {
                    // Another instance has just made it.
                    Err(store::Error::NameTaken) => {}
                    created => drop(created?),
                }
            }
            if self.workspace_named(name).await?.store.connection(&connection.name).await?.is_some() {
                let connection = &connection.name;
                tracing::warn!(connection, "a stored connection is not used, since one in the file has its name");
            }
        }
        Ok(())
    }

    /// Those that have connections, stored or in the file.
    pub(super) async fn connected_workspaces(&self) -> Result<Vec<Arc<Workspace>>> {
        let (stored, mut all) = (self.store.connected_workspaces().await?, self.all_workspaces().await?);
        all.retain(|workspace| !workspace.file_connections.is_empty() || stored.contains(&workspace.store.id()));
        Ok(all)
    }

    pub(super) async fn all_workspaces(&self) -> Result<Vec<Arc<Workspace>>> {
        Ok(self.store.workspaces().await?.into_iter().map(|record| self.handle(record)).collect())
    }

    pub(super) async fn workspace_by_id(&self, id: WorkspaceId) -> Result<Arc<Workspace>> {
        if id == WorkspaceId::DEFAULT {
            return Ok(self.default_workspace.clone());
        }
        let load = async || {
            let record = self.unless_cut_off(async { Ok(self.store.workspace(id).await?) }).await?;
            record
                .map(|record| self.handle(record))
                .ok_or_else(|| Code::NotFound.because("the workspace has been deleted"))
        };
        self.workspaces_by_id.get(&id, load).await
    }

    pub(super) async fn workspace_named(&self, name: &str) -> Result<Arc<Workspace>> {
        let load = async || {
            check_workspace_name(name).map_err(|_| not_found(name))?;
            let record = self.unless_cut_off(async { Ok(self.store.workspace_named(name).await?) }).await?;
            record.map(|record| self.handle(record)).ok_or_else(|| not_found(name))
        };
        self.workspaces_by_name.get(name, load).await
    }

    fn handle(&self, WorkspaceRecord { id, name, .. }: WorkspaceRecord) -> Arc<Workspace> {
        Workspace::new(name, self.store.of_workspace(id), &self.file_connections, &self.shared)
    }
}
