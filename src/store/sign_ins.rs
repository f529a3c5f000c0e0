//! Browsers' sessions, and the one-time links that start them. Only digests of their tokens are stored.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Access, Result, Store, now};

/// What a token is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ticket {
    Link,
    Session,
}

/// The two forms in which a token may be stored.
#[derive(Clone, Copy, Debug)]
pub struct Digests {
    pub of_a_key: [u8; 32],
    /// It takes in the operator's key, so changing that key ends these sign-ins.
    pub of_the_operator: [u8; 32],
}

/// Whose it is. All are `None` for the operator, and none for a key.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct SignIn {
    pub key_id: Option<Uuid>,
    pub name: Option<String>,
    pub role: Option<Access>,
}

impl Store {
    pub async fn create_sign_in(
        &self,
        ticket: Ticket,
        digests: &Digests,
        key: Option<Uuid>,
        expires_at: DateTime<Utc>,
    ) -> Result<()> {
        let digest = if key.is_some() { &digests.of_a_key } else { &digests.of_the_operator };
        on_either!(self.writers, |pool| {
            let insert = sqlx::query(
                "INSERT INTO sign_ins (digest, key_id, is_link, expires_at)
                       VALUES ($1, $2, $3, $4)",
            )
            .bind(&digest[..])
            .bind(key);
            insert.bind(ticket == Ticket::Link).bind(expires_at).execute(pool).await?;
        });
        Ok(())
    }

    /// If it has not expired, and its key is live.
    pub async fn sign_in(&self, ticket: Ticket, digests: &Digests) -> Result<Option<SignIn>> {
        let sql = "SELECT key_id, name, role FROM sign_ins LEFT JOIN api_keys ON api_keys.id = key_id
                   WHERE sign_ins.digest IN ($1, $2) AND is_link = $3 AND expires_at > $4 AND revoked_at IS NULL
                   AND (key_id IS NULL) = (sign_ins.digest = $2) AND (key_id IS NULL OR api_keys.id IS NOT NULL)";
        Ok(on_either!(self.readers, |pool| {
            let query = sqlx::query_as(sql).bind(&digests.of_a_key[..]).bind(&digests.of_the_operator[..]);
            query.bind(ticket == Ticket::Link).bind(now()).fetch_optional(pool).await?
        }))
    }

    /// Tells whether this call ended it.
    pub async fn end_sign_in(&self, digests: &Digests) -> Result<bool> {
        Ok(on_either!(self.writers, |pool| {
            let delete = sqlx::query("DELETE FROM sign_ins WHERE digest IN ($1, $2)");
            delete.bind(&digests.of_a_key[..]).bind(&digests.of_the_operator[..]).execute(pool).await?.rows_affected()
        }) > 0)
    }

    pub async fn forget_expired_sign_ins(&self) -> Result<()> {
        let sql = "DELETE FROM sign_ins WHERE expires_at < $1";
        on_either!(self.writers, |pool| sqlx::query(sql).bind(now()).execute(pool).await.map(drop)?);
        Ok(())
    }
}
