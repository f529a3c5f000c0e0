//! Keys, and who holds them. A key is 256 random bits, so one fast hash protects it as well as a slow one.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use moka::sync::Cache;
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use super::recent::Recent;
use crate::error::{Code, Result};
use crate::store::{Access, Author, Holder, Scope, WorkspaceId};

const MIN_ADMIN_KEY_LENGTH: usize = 24;

pub const PREFIX: &str = "ec_";

pub(super) type Digest = [u8; 32];

/// The operator's own key. It is not in the database, and cannot be revoked through the API.
#[derive(Clone)]
pub struct AdminKey(String);

impl AdminKey {
    pub fn generate() -> Self {
        Self(new_secret())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl FromStr for AdminKey {
    type Err = String;

    fn from_str(key: &str) -> std::result::Result<Self, String> {
        let key = key.trim();
        if key.len() < MIN_ADMIN_KEY_LENGTH || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!(
                "an admin key must be {MIN_ADMIN_KEY_LENGTH} or more ASCII characters, with no spaces"
            ));
        }
        Ok(Self(key.to_owned()))
    }
}

/// Who holds a key, or is signed in with it.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The operator's key has none.
    pub key_id: Option<Uuid>,
    /// That of the key.
    pub name: Arc<str>,
    pub role: Access,
    /// The only one that it may act in. The operator has none, and nor has a key that reads them all.
    pub(super) workspace: Option<WorkspaceId>,
    pub(super) expires_at: Option<DateTime<Utc>>,
}

impl From<Holder> for Caller {
    fn from(Holder { id, workspace_id, name, role, expires_at, .. }: Holder) -> Self {
        Self { key_id: Some(id), name: name.into(), role, workspace: workspace_id, expires_at }
    }
}

impl Caller {
    pub fn is_operator(&self) -> bool {
        self.key_id.is_none()
    }

    pub fn sees_all_workspaces(&self) -> bool {
        self.workspace.is_none()
    }

    pub(super) fn scope(&self) -> Scope {
        if self.is_operator() { Scope::Operator } else { Scope::Workspace }
    }

    pub(super) fn must_be_operator(&self) -> Result<()> {
        if self.is_operator() { Ok(()) } else { Err(Code::Forbidden.because("this needs the operator's key")) }
    }

    pub fn must_have(&self, needed: Access) -> Result<()> {
        if self.role >= needed {
            return Ok(());
        }
        Err(Code::Forbidden
            .because(format!("this needs a key with the role `{needed}`, and yours has `{}`", self.role)))
    }

    pub fn author(&self, request_id: &str) -> Author {
        Author { key_id: self.key_id, key_name: self.name.to_string(), request_id: request_id.into(), retry: None }
    }
}

pub(super) struct Keys {
    pub admin: Digest,
    pub operator: Caller,
    pub callers: Recent<Digest, Caller>,
    /// The keys whose use has been noted in the last minute, so that a busy one costs one write in that time.
    pub noted: Cache<Uuid, ()>,
}

impl Keys {
    pub fn new(admin_key: &AdminKey) -> Self {
        let operator =
            Caller { key_id: None, name: "operator".into(), role: Access::Admin, workspace: None, expires_at: None };
        let noted = Cache::builder().time_to_live(Duration::from_secs(60)).build();
        Self { admin: digest(admin_key.reveal()), operator, callers: Recent::new(), noted }
    }
}

pub(super) fn new_secret() -> String {
    format!("{PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()))
}

pub(super) fn digest(secret: &str) -> Digest {
    Sha256::digest(secret).into()
}
