//! Noticing that Postgres is out of reach. A query on a connection that has been cut may wait for ever, so whoever
//! must not hang races it against this.

use std::time::{Duration, Instant};

use sqlx::postgres::PgPoolOptions;
use sqlx::{Connection, Executor};
use tokio::sync::watch;
use tokio::time::timeout;

/// How long a connection may take to answer before it counts as cut.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);
/// Otherwise Postgres would keep the locks of a connection that was cut for two hours.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '15s'; SET tcp_keepalives_idle = 30";
/// For a transaction that may wait on a pipe.
pub(super) const MAY_IDLE: &str = "SET LOCAL idle_in_transaction_session_timeout = 0";

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    pub is_lost: bool,
    pub changed_at: Option<Instant>,
}

impl Reach {
    pub fn is_steady_for(self, time: Duration) -> bool {
        self.changed_at.is_none_or(|changed_at| changed_at.elapsed() > time)
    }
}

/// A connection from before an outage may never answer again, so it is closed unasked. Otherwise each would cost a
/// request its patience, or keep its place in the pool for good.
pub(super) fn outlasting_cuts(pool: PgPoolOptions, reach: &watch::Sender<Reach>) -> PgPoolOptions {
    let (taken, given_back) = (reach.subscribe(), reach.subscribe());
    pool.after_connect(|connection, _| Box::pin(async { connection.execute(SESSION).await.map(drop) }))
        .test_before_acquire(false)
        .before_acquire(move |connection, about| {
            let is_fresh = taken.borrow().is_steady_for(about.age);
            Box::pin(async move { Ok(is_fresh && matches!(timeout(PATIENCE, connection.ping()).await, Ok(Ok(())))) })
        })
        .after_release(move |_, about| Box::pin(std::future::ready(Ok(given_back.borrow().is_steady_for(about.age)))))
}
