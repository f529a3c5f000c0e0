//! Issue trackers, each behind one trait. Nothing here knows the store.

mod azure;
mod config;
mod github;
mod gitlab;
mod http;
mod item;
mod jira;
mod layout;
mod ledger;
mod lenient;
mod mirror;
mod redmine;
mod survey;
mod webhook;

pub use config::{Connection, Kind, WriteBack, read_config};
pub use http::install_tls;
pub use item::{Field, Group, GroupKind, Item};
pub use layout::Layout;
pub use ledger::{Entry, Ledger};
pub use mirror::{Figures, Mirrored};
pub use survey::Survey;
pub use webhook::Forged;

use std::collections::HashSet;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use item::ChangeLog;

/// How our comment starts, and how it is known again.
pub const COMMENT_MARK: &str = "effortcast forecast:";

/// Why a tracker could not be used. It never holds a token.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    /// If the tracker refused the request.
    pub status: Option<u16>,
    pub detail: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(detail: impl Into<String>) -> Self {
        Self { status: None, detail: detail.into() }
    }
}

/// Gives `None` for what the tracker does not have.
fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error { status: Some(404 | 410), .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// It may be short or empty, and yet not the last.
pub struct Page {
    pub items: Vec<Item>,
    pub next: Option<String>,
}

/// One project of a tracker, with credentials that have been checked.
#[async_trait]
pub trait Adapter: Send + Sync {
    /// Whom the token belongs to.
    fn account(&self) -> String;

    /// All items, or at least those that changed `since`. The cursor is an earlier page's `next`.
    async fn list(&self, since: Option<DateTime<Utc>>, cursor: Option<&str>) -> Result<Page>;

    /// Gives `None` if it is gone, or is not of this project.
    async fn fetch(&self, id: &str) -> Result<Option<Item>>;

    async fn change_log(&self, item: &Item) -> Result<ChangeLog>;

    /// The id of the comment that this account has marked as ours.
    async fn own_comment(&self, item: &Item) -> Result<Option<String>>;

    /// The text is of our own making, and holds none of a user's.
    async fn comment(&self, item: &Item, existing: Option<&str>, text: &str) -> Result<()>;

    /// Sets the connection's `write_field`, in the tracker's unit.
    async fn set_field(&self, item: &Item, amount: f64) -> Result<()>;
}

impl Connection {
    /// Checks the credentials first: with a dead token, some trackers answer 200 and list nothing.
    pub async fn open(&self) -> Result<Box<dyn Adapter>> {
        Ok(match self.kind {
            Kind::JiraCloud | Kind::JiraDc => Box::new(jira::Jira::open(self).await?),
            Kind::Gitlab => Box::new(gitlab::Gitlab::open(self).await?),
            Kind::Redmine => Box::new(redmine::Redmine::open(self).await?),
            Kind::AzureDevops => Box::new(azure::Azure::open(self).await?),
            Kind::Github => Box::new(github::Github::open(self).await?),
        })
    }
}

/// The pages of a listing, in turn.
pub struct Pages<'a> {
    adapter: &'a dyn Adapter,
    since: Option<DateTime<Utc>>,
    /// `None` once the last has been read.
    next: Option<Option<String>>,
    seen: HashSet<String>,
}

impl<'a> Pages<'a> {
    pub fn new(adapter: &'a dyn Adapter, since: Option<DateTime<Utc>>, cursor: Option<String>) -> Self {
        Self { adapter, since, next: Some(cursor), seen: HashSet::new() }
    }

    pub async fn next(&mut self) -> Result<Option<Page>> {
        let Some(cursor) = self.next.take() else { return Ok(None) };
        let page = self.adapter.list(self.since, cursor.as_deref()).await?;
        if page.next.clone().is_some_and(|next| !self.seen.insert(next)) {
            return Err(Error::new("the tracker's paging goes round in a circle"));
        }
        self.next = page.next.clone().map(Some);
        Ok(Some(page))
    }
}
