//! Making, listing and revoking a workspace's keys.

use chrono::{DateTime, TimeDelta, Utc};
use scopeguard::defer;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::caller::{Caller, digest, new_secret};
use super::{Workspace, names};
use crate::error::{Code, Result};
use crate::store::{self, Access, AuditEntry, Key, NewKey, Page};

const MAX_DAYS: f64 = 3_650.0;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRequest {
    /// What or whom the key is for.
    #[schema(example = "planning-board")]
    pub name: String,
    pub role: Access,
    /// The workspace that it acts in, by default the one of this request. Only the operator can name another.
    pub workspace: Option<String>,
    /// Makes a `read` key that sees every workspace. Only the operator can.
    #[serde(default)]
    pub all_workspaces: bool,
    /// By default it does not expire.
    #[schema(exclusive_minimum = 0, maximum = 3_650, example = 90)]
    pub expires_in_days: Option<f64>,
}

impl KeyRequest {
    fn check(&self, caller: &Caller) -> Result<()> {
        names::check(&self.name)?;
        if self.expires_in_days.is_some_and(|days| !(days > 0.0 && days <= MAX_DAYS)) {
            let cause = format!("`expires_in_days` must be above 0, and at most {MAX_DAYS}");
            return Err(Code::InvalidValue.because(cause).in_parameter("expires_in_days"));
        }
        if self.all_workspaces {
            caller.must_be_operator()?;
            if self.role != Access::Read || self.workspace.is_some() {
                let cause = "a key for `all_workspaces` has the role `read`, and names no `workspace`";
                return Err(Code::InvalidValue.because(cause).in_parameter("all_workspaces"));
            }
        }
        Ok(())
    }
}

impl Workspace {
    /// Gives the key with its secret, which cannot be had again.
    pub async fn create_key(&self, caller: &Caller, request: &KeyRequest) -> Result<(Key, String)> {
        self.store_key(caller, request, None).await
    }

    pub(super) async fn store_key(
        &self,
        caller: &Caller,
        request: &KeyRequest,
        invited_until: Option<DateTime<Utc>>,
    ) -> Result<(Key, String)> {
        request.check(caller)?;
        let (&KeyRequest { ref name, role, all_workspaces, expires_in_days, .. }, secret) = (request, new_secret());
        let expires_at = expires_in_days.map(|days| store::now() + TimeDelta::seconds((days * 86_400.0).ceil() as i64));
        let key = NewKey { name, role, all_workspaces, digest: digest(&secret), expires_at, invited_until };
        match self.store.create_key(key).await {
            Err(store::Error::NameTaken) => Err(Code::NameTaken
                .because(format!("a key is named `{name}`; revoke it, or choose another `name`"))
                .in_parameter("name")),
            key => Ok((key?, secret)),
        }
    }

    pub async fn keys(&self, caller: &Caller, page: Page) -> Result<Vec<Key>> {
        Ok(self.store.keys(caller.scope(), page).await?)
    }

    pub async fn revoke_key(&self, caller: &Caller, reference: &str) -> Result<()> {
        defer!(self.shared.keys.callers.invalidate_all());
        if !names::is_line(reference) || !self.store.revoke_key(caller.scope(), reference).await? {
            return Err(names::not_found("live key", reference));
        }
        Ok(())
    }

    /// Who changed what.
    pub async fn audit(&self, caller: &Caller, page: Page) -> Result<Vec<AuditEntry>> {
        Ok(self.store.audit(caller.scope(), page).await?)
    }
}
