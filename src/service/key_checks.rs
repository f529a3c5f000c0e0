//! From a key to who holds it.

use chrono::{DateTime, Utc};
use subtle::ConstantTimeEq;

use super::Service;
use super::caller::{Caller, PREFIX, digest};
use crate::error::Result;
use crate::present::minute;
use crate::store::{self, Access, Holder};

impl Service {
    pub async fn authorize(&self, secret: &str, needed: Access) -> Result<Caller> {
        let caller = self.holder(secret).await?;
        self.admission().admit(caller.key_id).and(caller.must_have(needed)).map(|()| caller)
    }

    pub(super) async fn holder(&self, secret: &str) -> Result<Caller> {
        let digest = digest(secret);
        if digest.ct_eq(&self.shared.keys.admin).into() {
            return Ok(self.shared.keys.operator.clone());
        }
        let look_up = async || {
            // What is not of our making is not worth a query.
            let holder = if secret.starts_with(PREFIX) {
                self.unless_cut_off(async { Ok(self.store.holder(&digest).await?) }).await?
            } else {
                None
            };
            self.let_in(holder.ok_or_else(|| self.admission().refuse_key("the key is not valid, or has been revoked"))?)
        };
        let caller = self.shared.keys.callers.get(&digest, look_up).await?;
        self.check_expiry(caller.expires_at).map(|()| caller)
    }

    /// Refuses a key that has expired, and notes the use of any other.
    pub(super) fn let_in(&self, holder: Holder) -> Result<Caller> {
        self.check_expiry(holder.expires_at)?;
        if self.shared.keys.noted.entry(holder.id).or_default().is_fresh() {
            let (store, id) = (self.store.clone(), holder.id);
            // No answer waits for the database's one writer.
            tokio::spawn(async move { store.note_use_of_key(id).await.ok() });
        }
        Ok(holder.into())
    }

    fn check_expiry(&self, expires_at: Option<DateTime<Utc>>) -> Result<()> {
        expires_at.filter(|expiry| *expiry <= store::now()).map_or(Ok(()), |expired| {
            let why = format!("the key expired at {}; ask an administrator for a new one", minute(&expired));
            Err(self.admission().refuse_key(&why))
        })
    }
}
