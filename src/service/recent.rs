//! Answers from the database that may be a moment old: up to a second if another instance changed
//! them, and not at all if this one did. While the database is out of reach, the last answer stands for longer.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use moka::future::Cache;

use crate::error::{Code, Result};

const LIFETIME: Duration = Duration::from_secs(1);
/// It outlasts a restart or a failover. It also bounds how long a key that was revoked elsewhere can go on working.
const LIFETIME_IN_AN_OUTAGE: Duration = Duration::from_secs(600);
const CAPACITY: u64 = 10_000;

pub struct Recent<K, V> {
    fresh: Answers<K, V>,
    last_known: Answers<K, V>,
}

struct Answers<K, V> {
    entries: Cache<K, (u64, V)>,
    /// Counts this instance's changes. An answer that was asked for before the last one is stale, even if it came after.
    generation: AtomicU64,
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Clone + Send + Sync + 'static> Answers<K, V> {
    fn of(entries: Cache<K, (u64, V)>) -> Self {
        Self { entries, generation: AtomicU64::new(0) }
    }

    async fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (asked, value) = self.entries.get(key).await?;
        (asked == self.generation.load(SeqCst)).then_some(value)
    }
}

impl<K: Hash + Eq + Send + Sync + 'static, V: Clone + Send + Sync + 'static> Recent<K, V> {
    pub fn new() -> Self {
        Self::weighed(CAPACITY, |_| 1)
    }

    /// What is kept for an outage weighs `capacity` at most.
    pub fn weighed(capacity: u64, weigh: fn(&V) -> u32) -> Self {
        let last_known = Cache::builder().weigher(move |_, (_, value): &(u64, V)| weigh(value)).max_capacity(capacity);
        Self {
            fresh: Answers::of(Cache::builder().time_to_live(LIFETIME).max_capacity(CAPACITY).build()),
            last_known: Answers::of(last_known.time_to_live(LIFETIME_IN_AN_OUTAGE).build()),
        }
    }

    /// Failures are not remembered.
    pub async fn get<Q, F>(&self, key: &Q, load: impl FnOnce() -> F) -> Result<V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
        F: Future<Output = Result<V>>,
    {
        match self.fresh.get(key).await {
            Some(value) => Ok(value),
            // Boxed, so that the rare trip to the database does not swell every caller's future.
            None => Box::pin(self.load(key, load)).await,
        }
    }

    async fn load<Q, F>(&self, key: &Q, load: impl FnOnce() -> F) -> Result<V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
        F: Future<Output = Result<V>>,
    {
        let asked = [&self.fresh, &self.last_known].map(|answers| (answers, answers.generation.load(SeqCst)));
        match load().await {
            Ok(value) => {
                for (answers, generation) in asked {
                    answers.entries.insert(key.to_owned(), (generation, value.clone())).await;
                }
                Ok(value)
            }
            Err(error) if error.code == Code::Unavailable => self.last_known.get(key).await.ok_or(error),
            Err(error) => {
                self.last_known.entries.invalidate(key).await;
                Err(error)
            }
        }
    }

    /// Call this after something has been added, so that an answer may no longer be the latest.
    pub fn expire_fresh(&self) {
        self.fresh.generation.fetch_add(1, SeqCst);
    }

    /// Call this after something has been taken away, so that an answer may be wrong to give even in an outage. Use
    /// `defer!` for that: a change can be stored although its request fails or is dropped.
    pub fn invalidate_all(&self) {
        self.last_known.generation.fetch_add(1, SeqCst);
        self.expire_fresh();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_last_answer_stands_in_an_outage_unless_it_was_taken_away() {
        let recent = Recent::<u8, &str>::new();
        let ask = async |from_database: std::result::Result<&'static str, Code>| {
            recent.expire_fresh();
            recent.get(&1, async || from_database.map_err(|code| code.because(""))).await.map_err(|error| error.code)
        };
        let outage = Err(Code::Unavailable);
        assert_eq!([ask(outage).await, ask(Ok("first")).await, ask(outage).await], [outage, Ok("first"), Ok("first")]);
        recent.invalidate_all();
        assert_eq!([ask(outage).await, ask(Ok("second")).await], [outage, Ok("second")]);
        assert_eq!([ask(Err(Code::NotFound)).await, ask(outage).await], [Err(Code::NotFound), outage]);
    }
}
