//! The models that are kept in memory.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, NaiveDate, Utc};
use moka::future::Cache;
use uuid::Uuid;

use super::Opened;
use super::recent::Recent;
use crate::history::TrainingSet;
use crate::model::Precedents;
use crate::present::portfolio::PortfolioLine;
use crate::store::WorkspaceId;

/// The histories that `similar` and `why` read are kept beside the models, in proportion.
const CELLS_A_MEGABYTE: u64 = 16_000;

const IDLE_LIFETIME: Duration = Duration::from_secs(3_600);

/// How long a portfolio may lack a forecast that has been kept or retracted.
const PORTFOLIO_LIFETIME: Duration = Duration::from_secs(600);

/// A model, when its history last changed or was synced, and the day.
type PortfolioKey = (WorkspaceId, Uuid, DateTime<Utc>, NaiveDate);

pub(super) struct ModelCache {
    /// By who asked, and what they called it, which is empty if they named none.
    pub by_reference: Recent<(WorkspaceId, String), Arc<Opened>>,
    /// A model never changes, so these do not go stale.
    pub by_id: Cache<(WorkspaceId, Uuid), Arc<Opened>>,
    /// By their model's id. Few questions need them, so they are read from the dataset when one does.
    pub precedents: Cache<(WorkspaceId, Uuid), Arc<Precedents>>,
    pub portfolios: Cache<PortfolioKey, Arc<Vec<PortfolioLine>>>,
}

impl ModelCache {
    /// Models are weighed by their stored size, which is about what they take in memory.
    pub fn new(megabytes: u32) -> Self {
        let (bytes, most_cells) = (u64::from(megabytes) << 20, u64::from(megabytes) * CELLS_A_MEGABYTE);
        let weigh = |opened: &Arc<Opened>| opened.bytes.try_into().unwrap_or(u32::MAX);
        let by_id = Cache::builder().weigher(move |_, opened| weigh(opened));
        let by_id = by_id.max_capacity(bytes).time_to_idle(IDLE_LIFETIME).build();
        let cells = |_: &_, precedents: &Arc<Precedents>| {
            let TrainingSet { columns, projects } = precedents.history();
            (columns.len() * projects.len()).try_into().unwrap_or(u32::MAX)
        };
        let precedents = Cache::builder().weigher(cells).max_capacity(most_cells).time_to_idle(IDLE_LIFETIME).build();
        let portfolios = Cache::builder().max_capacity(10_000).time_to_live(PORTFOLIO_LIFETIME).build();
        Self { by_reference: Recent::weighed(bytes, weigh), by_id, precedents, portfolios }
    }

    pub async fn cached_bytes(&self) -> u64 {
        self.by_id.run_pending_tasks().await;
        self.by_id.weighted_size()
    }

    /// Call this when a name may have a newer version.
    pub fn expire_fresh(&self) {
        self.by_reference.expire_fresh();
    }

    /// Call this when what a name meant may no longer answer under it.
    pub fn invalidate_all(&self) {
        self.by_reference.invalidate_all();
    }
}
