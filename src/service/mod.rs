//! The use cases: upload, train, estimate, schedule, evaluate, sync, keep forecasts and sign in. Nothing here knows HTTP or SQL.

mod actuals;
mod additions;
mod admission;
mod alerts;
mod backlogs;
mod belonging;
mod briefing;
mod briefs;
mod caller;
mod choice;
mod computing;
mod connecting;
mod connection_state;
mod connections;
mod datasets;
mod date_forecasts;
mod date_question;
mod demo;
mod error;
mod estimates;
mod evaluations;
mod forecasts;
mod group_dates;
mod group_totals;
mod groups;
mod health;
mod invitations;
mod jobs;
mod key_checks;
mod keys;
mod known_connections;
mod ledgers;
mod lenders;
mod limits;
mod loans;
mod memory;
mod merge;
mod metrics;
mod model_cache;
mod models;
mod names;
mod no_history;
mod outages;
mod plan;
mod plans;
mod portfolio;
mod projects;
mod quantities;
mod question;
mod reading;
mod recent;
mod retries;
mod revisions;
mod schedules;
mod served;
mod serving;
mod sign_ins;
mod sync;
mod track_record;
mod tracker_items;
mod vault;
mod versions;
mod webhooks;
mod workspaces;

use std::sync::Arc;

pub use additions::Adding;
pub use admission::{Admission, Load, Permit};
pub use alerts::{Alert, AlertState};
pub use briefing::{BriefRequest, Briefing};
pub use briefs::SharedBrief;
pub use caller::{AdminKey, Caller};
pub use choice::Choice;
pub use computing::blocking;
pub use connecting::TrackerKind;
pub use connection_state::{ConnectionState, FirstSync, SyncStage};
pub use connections::{SyncJob, SyncOptions};
pub use date_forecasts::KeptDates;
pub use date_question::DateQuestion;
pub use demo::DEMO;
pub use estimates::{Inquiry, MAX_BATCH, Together};
pub use forecasts::{KeptForecast, Subject};
pub use group_dates::GroupDates;
pub use group_totals::GroupTotal;
pub use groups::GroupSummary;
pub use invitations::Invitation;
pub use jobs::Job;
pub use keys::KeyRequest;
pub use lenders::can_lend;
pub use limits::Limits;
pub use memory::keep_giving_memory_back;
pub use metrics::Metrics;
pub use models::Training;
pub use plan::{PlanEdit, PlanItem, PlanOutlook, PlanTerms, SavedPlan};
pub use projects::{ProjectPage, ProjectQuery, StoredProject};
pub use question::{Also, Amount, Asked, Question, once, parameter};
pub use reading::Reading;
pub use revisions::{Removal, Revision, RevisionEntry};
pub use schedules::{Scheduled, Scheduler};
pub use served::{ModelName, Opened, Served};
pub use serving::ModelFields;
pub use sign_ins::Token;
pub use sync::SyncReport;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
pub use track_record::{Slicing, Standing};
pub use tracker_items::{ItemQuery, TrackerItems};
pub use vault::{ENCRYPTION_KEY_VARIABLE, EncryptionKey, KeyFile, Vault};
pub use workspaces::{WorkspaceEntry, check_workspace_name};

use crate::error::{Error, Result};
use crate::store::{Reachability, Store, WorkspaceId, WorkspaceStore};
use crate::trackers::{AllowedHosts, Connection, DEFAULT_WORKSPACE};

/// What the operator has settled about trackers.
pub struct Trackers {
    pub file_connections: Vec<Connection>,
    /// These two are for stored connections.
    pub allowed_hosts: AllowedHosts,
    pub vault: Vault,
}

/// One running instance. It checks keys, runs jobs, and hands a caller the workspace that is theirs.
pub struct Service {
    store: Store,
    places: jobs::Places,
    file_connections: Vec<Arc<Connection>>,
    default_workspace: Arc<Workspace>,
    workspaces_by_id: recent::Recent<WorkspaceId, Arc<Workspace>>,
    workspaces_by_name: recent::Recent<String, Arc<Workspace>>,
    shared: Arc<Shared>,
}

/// One workspace, with every use case that reads or changes it. It has no way to another's data.
#[derive(Clone)]
pub struct Workspace {
    name: String,
    store: WorkspaceStore,
    file_connections: Vec<Arc<Connection>>,
    shared: Arc<Shared>,
}

/// What an instance's workspaces have in common. None of it opens the database.
struct Shared {
    keys: caller::Keys,
    models: model_cache::ModelCache,
    admission: Admission,
    reachability: Reachability,
    metrics: Metrics,
    allowed_hosts: AllowedHosts,
    vault: Vault,
    /// Tells those who wait that this instance has ended a job; they poll for other instances'.
    job_ended: watch::Sender<()>,
    alert_raised: Notify,
    stop: CancellationToken,
}

impl Workspace {
    fn new(
        name: String,
        store: WorkspaceStore,
        file_connections: &[Arc<Connection>],
        shared: &Arc<Shared>,
    ) -> Arc<Self> {
        let file_connections =
            file_connections.iter().filter(|connection| connection.workspace() == name).cloned().collect();
        Arc::new(Self { name, store, file_connections, shared: shared.clone() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_default(&self) -> bool {
        self.store.id() == WorkspaceId::DEFAULT
    }

    pub fn admission(&self) -> &Admission {
        &self.shared.admission
    }
}

impl Service {
    /// Cancelling `stop` hands running jobs back to the queue, and ends all waiting.
    pub fn new(
        store: Store,
        admin_key: &AdminKey,
        Trackers { file_connections, allowed_hosts, vault }: Trackers,
        limits: Limits,
        stop: CancellationToken,
    ) -> Result<Arc<Self>> {
        let file_connections: Vec<_> = file_connections.into_iter().map(Arc::new).collect();
        let shared = Arc::new(Shared {
            keys: caller::Keys::new(admin_key),
            models: model_cache::ModelCache::new(limits.model_cache_mb),
            admission: Admission::new(limits),
            reachability: store.reachability(),
            metrics: Metrics::new().map_err(|cause| Error::internal(&cause))?,
            allowed_hosts,
            vault,
            job_ended: watch::Sender::default(),
            alert_raised: Notify::new(),
            stop,
        });
        let default_store = store.of_workspace(WorkspaceId::DEFAULT);
        Ok(Arc::new(Self {
            default_workspace: Workspace::new(DEFAULT_WORKSPACE.into(), default_store, &file_connections, &shared),
            store,
            places: jobs::Places::default(),
            file_connections,
            workspaces_by_id: recent::Recent::new(),
            workspaces_by_name: recent::Recent::new(),
            shared,
        }))
    }

    pub fn admission(&self) -> &Admission {
        &self.shared.admission
    }

    pub fn metrics(&self) -> &Metrics {
        &self.shared.metrics
    }
}
