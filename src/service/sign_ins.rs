//! Signing a browser in. A session has its key's role, and lasts no longer than its key.

use chrono::{DateTime, TimeDelta, Utc};
use uuid::Uuid;

use super::keys::{digest, new_secret};
use super::{Code, Result, Service};
use crate::store::{self, Access, Digests, SignIn, Ticket};

const LINK_LIFETIME: TimeDelta = TimeDelta::minutes(15);
const SESSION_LIFETIME: TimeDelta = TimeDelta::days(14);

/// A secret that stands for a key, for a while.
pub struct Token {
    pub secret: String,
    pub expires_at: DateTime<Utc>,
}

impl Token {
    /// Where a browser redeems a link's token.
    pub fn path(&self) -> String {
        format!("/app/sign-in?link={}", self.secret)
    }
}

/// Who is signed in.
#[derive(Clone, Debug)]
pub struct Viewer {
    /// That of the key.
    pub name: String,
    pub role: Access,
}

impl Viewer {
    pub fn may_write(&self) -> bool {
        self.role >= Access::Write
    }
}

impl Service {
    /// A link that signs one browser in, as the holder of this key.
    pub async fn sign_in_link(&self, key: &str) -> Result<Token> {
        self.issue(Ticket::Link, self.key_id(key).await?).await
    }

    pub async fn sign_in_with_key(&self, key: &str) -> Result<Token> {
        self.issue(Ticket::Session, self.key_id(key.trim()).await?).await
    }

    pub async fn sign_in_with_link(&self, link: &str) -> Result<Token> {
        let digests = self.digests(link);
        match self.store.sign_in(Ticket::Link, &digests).await? {
            // Of two browsers that follow it at once, only one ends it.
            Some(link) if self.store.end_sign_in(&digests).await? => self.issue(Ticket::Session, link.key_id).await,
            _ => Err(Code::Unauthorized
                .because("that link has been used, or has expired; `effortcast sign-in` makes another")),
        }
    }

    pub async fn viewer(&self, session: &str) -> Result<Viewer> {
        let found = self.store.sign_in(Ticket::Session, &self.digests(session)).await?;
        let SignIn { name, role, .. } =
            found.ok_or_else(|| Code::Unauthorized.because("your sign-in has ended; sign in again"))?;
        Ok(Viewer { name: name.unwrap_or_else(|| "operator".into()), role: role.unwrap_or(Access::Admin) })
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        Ok(self.store.end_sign_in(&self.digests(session)).await.map(drop)?)
    }

    /// The operator's key has none.
    async fn key_id(&self, key: &str) -> Result<Option<Uuid>> {
        let digest = digest(key);
        Ok(if self.keys.is_operator(&digest) { None } else { Some(self.live_key(&digest).await?.id) })
    }

    async fn issue(&self, ticket: Ticket, key: Option<Uuid>) -> Result<Token> {
        let lifetime = if ticket == Ticket::Link { LINK_LIFETIME } else { SESSION_LIFETIME };
        let token = Token { secret: new_secret(), expires_at: store::now() + lifetime };
        self.store.create_sign_in(ticket, &self.digests(&token.secret), key, token.expires_at).await?;
        Ok(token)
    }

    fn digests(&self, token: &str) -> Digests {
        Digests {
            of_a_key: digest(token),
            of_the_operator: digest(&format!("{}{token}", hex::encode(self.keys.admin))),
        }
    }
}
