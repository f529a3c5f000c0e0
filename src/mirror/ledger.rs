//! Where the items of a mirror stand, given their parents and children. It holds little text, so it is small.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::{Layout, Mirrored};
use crate::history::{Column, excerpt, fold, list};
use crate::import::{Findings, Named};
use crate::trackers::{Connection, Field, Group, GroupKind, Progress, Rules};

/// Ancestors are followed no further, since parents may form a ring.
pub const MAX_DEPTH: usize = 10;

pub struct Entry {
    /// Folded.
    pub key: String,
    pub name: String,
    pub title: String,
    pub created: Option<DateTime<Utc>>,
    is_rewound: bool,
    parent: Option<String>,
    groups: Vec<Group>,
    fields: Vec<Field>,
}

/// Gathers a ledger's items.
pub struct LedgerBuilder<'a>(Ledger<'a>);

pub struct Ledger<'a> {
    connection: &'a Connection,
    entries: Vec<Entry>,
    /// One for each entry.
    progress: Vec<Progress>,
    places: HashMap<String, usize>,
    rules: Rules,
}

impl<'a> LedgerBuilder<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        let (entries, progress, places, rules) = Default::default();
        Self(Ledger { connection, entries, progress, places, rules })
    }

    pub fn add(&mut self, mirrored: &Mirrored) {
        let (Self(ledger), Mirrored { item, labels, .. }, key) = (self, mirrored, mirrored.folded_key());
        if mirrored.is_gone || ledger.places.contains_key(&key) {
            return;
        }
        let words = ledger.connection.words();
        ledger.rules.add(item.raw(labels.as_deref(), words), words);
        ledger.places.insert(key.clone(), ledger.entries.len());
        ledger.entries.push(Entry {
            key,
            name: item.key.clone(),
            title: excerpt(item.features.get(Field::Summary).unwrap_or_default()),
            is_rewound: mirrored.is_rewound || !item.has_begun(),
            created: item.created,
            parent: mirrored.folded_parent(),
            groups: item.groups.clone(),
            fields: item.features.fields().collect(),
        });
    }

    pub fn count(&self) -> usize {
        self.0.entries.len()
    }

    pub fn finish(self) -> Ledger<'a> {
        let Self(mut ledger) = self;
        let parents: Vec<_> = (0..ledger.entries.len()).map(|child| ledger.parent(child)).collect();
        ledger.progress = ledger.rules.settle(ledger.connection.vendor(), |child| parents[child]);
        ledger
    }
}

impl Ledger<'_> {
    pub fn iter(&self) -> impl Iterator<Item = (&Entry, &Progress)> {
        self.entries.iter().zip(&self.progress)
    }

    pub fn get(&self, key: &str) -> Option<(&Entry, &Progress)> {
        self.places.get(&*fold(key)).map(|&place| (&self.entries[place], &self.progress[place]))
    }

    /// Those whose work has begun, and whose change log is still to be read.
    pub fn awaiting_logs(&self) -> impl Iterator<Item = &Entry> {
        let awaiting =
            self.iter().filter(|(entry, progress)| !entry.is_rewound && (progress.is_open() || progress.is_project()));
        awaiting.map(|(entry, _)| entry)
    }

    /// How many of the items that are learned from have the field.
    pub fn count(&self, field: Field) -> usize {
        let is_allowed = field != Field::Assignee || self.connection.people;
        self.iter()
            .filter(|(entry, progress)| is_allowed && progress.is_project() && entry.fields.contains(&field))
            .count()
    }

    /// A ledger of only some items is given the dataset's columns, so that those in use stay so.
    pub fn layout(&self, in_use: &[Column]) -> Layout {
        let is_in_use = |name: &str| in_use.iter().any(|column| column.name == name && column.role.predicts());
        Layout::new(self.connection.vendor(), |field, name| is_in_use(name) || self.count(field) > 0)
    }

    /// Each item with its groups: its own, or for a kind that it lacks its nearest ancestor's, and every epic above it.
    pub fn grouped(&self) -> impl Iterator<Item = (&Entry, &Progress, Vec<Group>)> {
        (0..self.entries.len()).map(|place| {
            let mut groups: Vec<Group> = Vec::new();
            for (entry, progress) in std::iter::successors(Some(place), |&place| self.parent(place))
                .take(MAX_DEPTH)
                .map(|place| (&self.entries[place], &self.progress[place]))
            {
                let inherited = entry.groups.iter().filter(|group| groups.iter().all(|own| own.kind != group.kind));
                let epic = progress.has_children.then(|| Group { kind: GroupKind::Epic, name: entry.name.clone() });
                groups.extend(inherited.cloned().chain(epic).collect::<Vec<_>>());
            }
            groups.sort();
            groups.dedup();
            (&self.entries[place], &self.progress[place], groups)
        })
    }

    /// What is left out of the history, and why.
    pub fn findings(&self) -> Findings {
        let mut findings = Findings::default();
        for ((entry, progress), row) in self.iter().zip(1..).filter(|((_, progress), _)| !progress.is_project()) {
            findings
                .skip(Named { row, id: Some(entry.name.clone()), effort: progress.spent }, progress.reason().into());
        }
        // A tracker has no rows.
        findings.skipped.clear();
        findings.warn_of_unlogged(self.progress.iter());
        if !self.rules.unknown.is_empty() {
            let words = list(self.rules.unknown.iter().map(String::as_str));
            findings.warn(format!(
                "Items marked {words} are taken as finished work. To leave such items out, list them under `dropped`."
            ));
        }
        findings
    }

    fn parent(&self, child: usize) -> Option<usize> {
        self.places.get(self.entries[child].parent.as_ref()?).copied().filter(|parent| *parent != child)
    }
}
