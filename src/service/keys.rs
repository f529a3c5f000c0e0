//! Checking, making and revoking keys.

use subtle::ConstantTimeEq;

use super::caller::{Caller, PREFIX, digest, new_secret};
use super::{Service, names};
use crate::error::{Code, Result};
use crate::store;
use crate::store::{Access, AuditEntry, Key, Page};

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
