//! Answers from the database that may be a moment old: up to a second if another instance changed
//! them, and not at all if this one did.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use moka::future::Cache;

use crate::error::Result;

const LIFETIME: Duration = Duration::from_secs(1);
const CAPACITY: u64 = 10_000;

pub struct Recent<K, V> {
    entries: Cache<K, (u64, V)>,
    /// Counts this instance's changes. An answer that was asked for before the last one is stale, even if it came after.
    generation: AtomicU64,
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Clone + Send + Sync + 'static> Recent<K, V> {
    pub fn new() -> Self {
        Self {
            entries: Cache::builder().time_to_live(LIFETIME).max_capacity(CAPACITY).build(),
            generation: AtomicU64::new(0),
        }
    }

    /// Failures are not remembered.
    pub async fn get<Q, F>(&self, key: &Q, load: impl FnOnce() -> F) -> Result<V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
        F: Future<Output = Result<V>>,
    {
        let generation = self.generation.load(SeqCst);
        if let Some((_, value)) = self.entries.get(key).await.filter(|(asked, _)| *asked == generation) {
            return Ok(value);
        }
        // Boxed, so that the rare trip to the database does not swell every caller's future.
        let value = Box::pin(load()).await?;
        self.entries.insert(key.to_owned(), (generation, value.clone())).await;
        Ok(value)
    }

    /// Call this after a change has been committed.
    pub fn forget(&self) {
        self.generation.fetch_add(1, SeqCst);
    }
}
