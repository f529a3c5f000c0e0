//! What each tracker calls its columns.

use crate::history::{Kind, fold};
use crate::import::table::Table;

/// The names that one column goes by, in lower case, in order of preference.
#[derive(Clone, Copy, Debug)]
pub struct Names(&'static [&'static str]);

impl Names {
    pub fn find(self, table: &Table) -> Option<usize> {
        self.all(table).next()
    }

    pub fn all(self, table: &Table) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|name| table.position(name))
    }

    pub fn has(self, name: &str) -> bool {
        self.0.contains(&&*fold(name))
    }
}

#[derive(Debug)]
pub struct Export {
    pub name: &'static str,
    /// An export has all of these. The first is particular to its tracker.
    pub signature: &'static [Names],
    pub id: Names,
    /// An item's own time, without its children's.
    pub spent: Names,
    pub estimate: Names,
    pub remaining: Names,
    pub other_times: Names,
    /// Of a length of time that is a bare number. Empty if it has none that is fixed.
    pub bare_unit: &'static str,
    pub date: Names,
    pub created: Names,
    pub status: Names,
    pub status_category: Names,
    pub resolution: Names,
    /// How much of the work is done.
    pub progress: Names,
    /// Labels and links, which can mark an item as dropped.
    pub marks: Names,
    pub parent: Names,
    /// What a child may call its parent by.
    pub parent_keys: Names,
    /// Whether a resolved item is finished, or still waits to be closed.
    pub resolved_is_finished: bool,
    /// Whether teams write the sum of children's time on their parent, for want of a total.
    pub has_hand_roll_ups: bool,
    /// The fields that are known before work starts.
    pub features: &'static [(Names, Kind)],
}

const NONE: Names = Names(&[]);

pub const PLAIN: Export = Export {
    name: "",
    signature: &[],
    id: NONE,
    spent: NONE,
    estimate: NONE,
    remaining: NONE,
    other_times: NONE,
    bare_unit: "",
    date: NONE,
    created: NONE,
    status: NONE,
    status_category: NONE,
    resolution: NONE,
    progress: Names(&["% complete", "percent complete", "complete %", "% done", "progress"]),
    marks: NONE,
    parent: NONE,
    parent_keys: NONE,
    resolved_is_finished: true,
    has_hand_roll_ups: false,
    features: &[],
};

pub const JIRA: Export = Export {
    name: "Jira",
    signature: &[Names(&["issue key"]), Names(&["issue id", "issue type", "time spent", "status"])],
    id: Names(&["issue key"]),
    spent: Names(&["time spent"]),
    estimate: Names(&["original estimate"]),
    remaining: Names(&["remaining estimate"]),
    other_times: Names(&["σ time spent", "σ original estimate", "σ remaining estimate"]),
    bare_unit: "s",
    date: Names(&["resolved"]),
    created: Names(&["created"]),
    status: Names(&["status"]),
    status_category: Names(&["status category"]),
    resolution: Names(&["resolution"]),
    parent: Names(&["parent id", "parent", "parent key", "custom field (epic link)"]),
    parent_keys: Names(&["issue id", "issue key"]),
    features: &[
        (Names(&["summary", "description"]), Kind::Text),
        (Names(&["issue type", "priority", "project key"]), Kind::Category),
        (Names(&["components", "component/s", "labels"]), Kind::Labels),
        (Names(&["custom field (story points)", "custom field (story point estimate)", "story points"]), Kind::Number),
    ],
    ..PLAIN
};

pub const GITLAB: Export = Export {
    name: "GitLab",
    signature: &[Names(&["created at (utc)", "closed at (utc)"]), Names(&["title"]), Names(&["state"])],
    id: Names(&["issue id", "id", "iid", "url"]),
    spent: Names(&["time spent"]),
    estimate: Names(&["time estimate"]),
    bare_unit: "s",
    date: Names(&["closed at (utc)"]),
    created: Names(&["created at (utc)"]),
    status: Names(&["state"]),
    marks: Names(&["labels"]),
    parent: Names(&["parent iid"]),
    parent_keys: Names(&["iid"]),
    features: &[
        (Names(&["title", "description"]), Kind::Text),
        (Names(&["type"]), Kind::Category),
        (Names(&["labels"]), Kind::Labels),
        (Names(&["weight"]), Kind::Number),
    ],
    ..PLAIN
};

/// In English, German, French and Spanish.
pub const REDMINE: Export = Export {
    name: "Redmine",
    signature: &[Names(&["tracker", "tipo"]), Names(&["#"]), Names(&["status", "statut", "estado"])],
    id: Names(&["#"]),
    spent: Names(&["spent time", "aufgewendete zeit", "temps passé", "tiempo dedicado"]),
    estimate: Names(&["estimated time", "geschätzter aufwand", "temps estimé", "tiempo estimado"]),
    other_times: Names(&["total spent time", "total estimated time"]),
    bare_unit: "h",
    date: Names(&["closed", "geschlossen am", "fermé", "cerrada"]),
    created: Names(&["created", "angelegt", "créé", "creado"]),
    status: Names(&["status", "statut", "estado"]),
    marks: Names(&["related issues", "zugehörige tickets", "demandes liées", "peticiones relacionadas"]),
    parent: Names(&["parent task", "übergeordnetes ticket", "tâche parente", "tarea padre"]),
    parent_keys: Names(&["#"]),
    resolved_is_finished: false,
    features: &[
        (Names(&["subject", "thema", "sujet", "asunto", "description", "beschreibung", "descripción"]), Kind::Text),
        (Names(&["tracker", "tipo", "priority", "priorität", "priorité", "prioridad"]), Kind::Category),
        (
            Names(&["category", "kategorie", "catégorie", "categoría", "project", "projekt", "projet", "proyecto"]),
            Kind::Category,
        ),
        (Names(&["story points", "points"]), Kind::Number),
    ],
    ..PLAIN
};

pub const AZURE_DEVOPS: Export = Export {
    name: "Azure DevOps",
    signature: &[Names(&["work item type"]), Names(&["id"]), Names(&["state"])],
    id: Names(&["id"]),
    spent: Names(&["completed work"]),
    estimate: Names(&["original estimate"]),
    remaining: Names(&["remaining work"]),
    date: Names(&["closed date"]),
    created: Names(&["created date"]),
    status: Names(&["state"]),
    marks: Names(&["resolved reason", "reason"]),
    parent: Names(&["parent"]),
    parent_keys: Names(&["id"]),
    resolved_is_finished: false,
    has_hand_roll_ups: true,
    features: &[
        (Names(&["title", "description"]), Kind::Text),
        (Names(&["work item type", "priority", "area path", "activity"]), Kind::Category),
        (Names(&["tags"]), Kind::Labels),
        // Scrum's `Effort` is story points.
        (Names(&["story points", "effort", "size"]), Kind::Number),
    ],
    ..PLAIN
};
