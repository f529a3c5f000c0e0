//! What a sync needs of a tracker's API.

use std::collections::HashSet;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::item::ChangeLog;
use super::{Error, Item, Result};

/// Our comment starts with this, and is found again by it.
pub const COMMENT_MARK: &str = "effortcast forecast:";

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
