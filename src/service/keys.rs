//! Who may do what. A key is 256 random bits, so one fast hash protects it as well as a slow one.

use std::str::FromStr;

use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;

use super::recent::Recent;
use super::{Code, Result, Service, names};
use crate::store::{self, Access, Key, Page};

const MIN_ADMIN_KEY_LENGTH: usize = 24;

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

pub(super) struct Keys {
    pub admin: Digest,
    roles: Recent<Digest, Access>,
}

impl Keys {
    pub fn new(admin_key: &AdminKey) -> Self {
        Self { admin: digest(admin_key.reveal()), roles: Recent::new() }
    }

    pub fn is_operator(&self, digest: &Digest) -> bool {
        digest.ct_eq(&self.admin).into()
    }
}

impl Service {
    pub async fn authorize(&self, secret: &str, needed: Access) -> Result<()> {
        let digest = digest(secret);
        if self.keys.is_operator(&digest) {
            return Ok(());
        }
        permit(self.keys.roles.get(&digest, async || Ok(self.live_key(&digest).await?.role)).await?, needed)
    }

    pub(super) async fn live_key(&self, digest: &Digest) -> Result<Key> {
        self.store
            .live_key(digest)
            .await?
            .ok_or_else(|| Code::Unauthorized.because("the key is not valid, or has been revoked"))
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
        self.keys.roles.forget();
        Ok(())
    }
}

pub fn permit(role: Access, needed: Access) -> Result<()> {
    if role >= needed {
        return Ok(());
    }
    Err(Code::Forbidden.because(format!("this needs a key with the role `{needed}`, and yours has `{role}`")))
}

pub(super) fn new_secret() -> String {
    format!("ec_{}", hex::encode(rand::random::<[u8; 32]>()))
}

pub(super) fn digest(secret: &str) -> Digest {
    Sha256::digest(secret).into()
}
