//! Noticing that Postgres is out of reach. A query on a connection that has been cut may wait for ever, so whoever
//! must not hang races it against this.

use std::time::{Duration, Instant};

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, PgConnection};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::{Pool, Store};

const ASK_EVERY: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(3);
/// Otherwise Postgres would keep the locks of a connection that was cut for two hours.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '15s'; SET tcp_keepalives_idle = 30";
/// For a transaction that may wait on a pipe.
pub(super) const MAY_IDLE: &str = "SET LOCAL idle_in_transaction_session_timeout = 0";

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    is_lost: bool,
    changed_at: Option<Instant>,
}

impl Reach {
    fn is_steady_for(self, time: Duration) -> bool {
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

impl Store {
    /// Runs for ever. It has a connection of its own, so that a busy pool is not taken for an outage.
    pub async fn watch_reachability(&self) {
        let Pool::Postgres(pool) = &self.readers else { return };
        let mut connection = None;
        loop {
            connection = timeout(PATIENCE, working(connection, &pool.connect_options())).await.ok().flatten();
            let is_lost = connection.is_none();
            if is_lost != self.reach.borrow().is_lost {
                self.reach.send_replace(Reach { is_lost, changed_at: Some(Instant::now()) });
                tracing::warn!("the database is {}", if is_lost { "out of reach" } else { "back" });
            }
            sleep(ASK_EVERY).await;
        }
    }

    pub async fn lost(&self) {
        self.reach.subscribe().wait_for(|reach| reach.is_lost).await.ok();
    }

    pub async fn within_reach(&self) {
        self.reach.subscribe().wait_for(|reach| !reach.is_lost).await.ok();
    }
}

/// That connection, or a new one if it has been closed. One that is silent makes this wait, and so counts as an
/// outage even if a new one would work, as after a failover.
async fn working(connection: Option<PgConnection>, options: &PgConnectOptions) -> Option<PgConnection> {
    if let Some(mut connection) = connection
        && connection.ping().await.is_ok()
    {
        return Some(connection);
    }
    options.connect().await.ok()
}
