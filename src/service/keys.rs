//! Who may do what. A key is 256 random bits, so one fast hash protects it as well as a slow one.

use std::str::FromStr;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::recent::Recent;
use super::{Code, Result, Service, names};
use crate::store::{self, Access, AuditEntry, Author, Key, Page};

const MIN_ADMIN_KEY_LENGTH: usize = 24;
const PREFIX: &str = "ec_";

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
}

impl Caller {
    pub fn may_write(&self) -> bool {
        self.role >= Access::Write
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
    callers: Recent<Digest, Caller>,
}

impl Keys {
    pub fn new(admin_key: &AdminKey) -> Self {
        let operator = Caller { key_id: None, name: "operator".into(), role: Access::Admin };
        Self { admin: digest(admin_key.reveal()), operator, callers: Recent::new() }
    }
}

impl Service {
    pub async fn authorize(&self, secret: &str, needed: Access) -> Result<Caller> {
        let caller = self.holder(secret).await?;
        self.gates.admit(&caller).and(caller.must_have(needed)).map(|()| caller)
    }

    pub(super) async fn holder(&self, secret: &str) -> Result<Caller> {
        let digest = digest(secret);
        if digest.ct_eq(&self.keys.admin).into() {
            return Ok(self.keys.operator.clone());
        }
        let look_up = async || {
            // What is not of our making is not worth a query.
            let key = if secret.starts_with(PREFIX) {
                self.unless_cut_off(async { Ok(self.store.live_key(&digest).await?) }).await?
            } else {
                None
            };
            let Key { id, name, role, .. } =
                key.ok_or_else(|| self.gates.refuse_key("the key is not valid, or has been revoked"))?;
            Ok(Caller { key_id: Some(id), name: name.into(), role })
        };
        self.keys.callers.get(&digest, look_up).await
    }

    /// Gives the key with its secret, which cannot be had again.
    pub async fn create_key(&self, name: &str, role: Access) -> Result<(Key, String)> {
        names::check(name)?;
        let secret = new_secret();
        match self.store.create_key(name, role, &digest(&secret)).await {
            Err(store::Error::NameTaken) => {
                Err(Code::NameTaken.because(format!("a key is named `{name}`; revoke it, or choose another `name`")))
            }
            key => Ok((key?, secret)),
        }
    }

    pub async fn keys(&self, page: Page) -> Result<Vec<Key>> {
        Ok(self.store.keys(page).await?)
    }

    pub async fn revoke_key(&self, reference: &str) -> Result<()> {
        if !names::is_line(reference) || !self.store.revoke_key(reference).await? {
            return Err(names::not_found("live key", reference));
        }
        self.keys.callers.forget();
        Ok(())
    }

    /// Who changed what.
    pub async fn audit(&self, page: Page) -> Result<Vec<AuditEntry>> {
        Ok(self.store.audit(page).await?)
    }
}

pub(super) fn new_secret() -> String {
    format!("{PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()))
}

pub(super) fn digest(secret: &str) -> Digest {
    Sha256::digest(secret).into()
}
