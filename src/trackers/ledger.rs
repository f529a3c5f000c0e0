//! Where every item of a project stands, given its parents and children. It holds little text, so it is small.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};

use super::{Connection, Field, Group, GroupKind, Kind, Layout, Mirrored};
use crate::history::fold;
use crate::import::{Dialect, Findings, Named, Standing, excerpt, list};

/// Parents may form a ring.
const MAX_DEPTH: usize = 10;

pub struct Entry {
    /// Folded.
    pub key: String,
    pub name: String,
    pub title: String,
    pub standing: Standing,
    pub spent: f64,
    pub has_open_children: bool,
    /// Whether its change log is still to be read.
    pub awaits_log: bool,
    pub created: Option<DateTime<Utc>>,
    has_children: bool,
    parent: Option<String>,
    groups: Vec<Group>,
    fields: Vec<Field>,
}

impl Entry {
    /// Whether it belongs in the history.
    pub fn teaches(&self) -> bool {
        self.standing == Standing::Finished && self.spent > 0.0
    }

    /// Without any that are only its children's over again.
    pub fn own_hours(&self) -> f64 {
        if self.standing == Standing::RollUp { 0.0 } else { self.spent }
    }

    /// Whether it gets a forecast. A parent's open children carry its work.
    pub fn is_to_do(&self) -> bool {
        self.standing == Standing::Open && !self.has_open_children
    }
}

pub struct Ledger {
    pub entries: Vec<Entry>,
    places: HashMap<String, usize>,
    tracker: Kind,
    dialect: Dialect,
    people: bool,
    unknown_resolutions: BTreeSet<String>,
}

impl Ledger {
    pub fn new(connection: &Connection) -> Self {
        let (tracker, dialect, people) = (connection.kind, connection.dialect(), connection.people);
        Self {
            entries: Vec::new(),
            places: HashMap::new(),
            tracker,
            dialect,
            people,
            unknown_resolutions: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, Mirrored { item, labels, is_rewound, is_gone, .. }: &Mirrored) {
        let (key, standing) = (fold(&item.key).into_owned(), item.standing(labels.as_deref(), &self.dialect));
        if *is_gone || self.places.contains_key(&key) {
            return;
        }
        let unknown = item.unknown_resolution(&self.dialect).filter(|_| standing == Standing::Finished);
        self.unknown_resolutions.extend(unknown.map(String::from));
        self.places.insert(key.clone(), self.entries.len());
        self.entries.push(Entry {
            key,
            name: item.key.clone(),
            title: excerpt(item.features.get(Field::Summary).unwrap_or_default()),
            awaits_log: !is_rewound
                && item.has_begun()
                && (standing == Standing::Open || standing == Standing::Finished && item.spent > 0.0),
            standing,
            spent: item.spent,
            has_open_children: false,
            has_children: false,
            created: item.created,
            parent: item.parent.as_deref().map(|parent| fold(parent).into_owned()),
            groups: item.groups.clone(),
            fields: item.features.fields().collect(),
        });
    }

    /// Call this when all have been added.
    pub fn settled(mut self) -> Self {
        let mut of_children = vec![0.0; self.entries.len()];
        for child in 0..self.entries.len() {
            let Some(parent) = self.parent(child) else { continue };
            of_children[parent] += self.entries[child].spent;
            self.entries[parent].has_children = true;
            self.entries[parent].has_open_children |= self.entries[child].standing == Standing::Open;
        }
        for (entry, theirs) in self.entries.iter_mut().zip(of_children) {
            entry.standing =
                entry.standing.clone().beside_children(entry.spent, theirs, self.tracker == Kind::AzureDevops);
        }
        self
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        Some(&self.entries[*self.places.get(&*fold(key))?])
    }

    /// How many of the items in the history have the field.
    pub fn count(&self, field: Field) -> usize {
        let is_allowed = field != Field::Assignee || self.people;
        self.entries.iter().filter(|entry| is_allowed && entry.teaches() && entry.fields.contains(&field)).count()
    }

    pub fn layout(&self) -> Layout {
        Layout::new(self.tracker, |field| self.count(field) > 0)
    }

    /// Each item with its groups: its own, or for a kind that it lacks its nearest ancestor's, and every epic above it.
    pub fn grouped(&self) -> impl Iterator<Item = (&Entry, Vec<Group>)> {
        (0..self.entries.len()).map(|place| {
            let mut groups: Vec<Group> = Vec::new();
            for entry in std::iter::successors(Some(place), |&place| self.parent(place))
                .take(MAX_DEPTH)
                .map(|place| &self.entries[place])
            {
                let inherited = entry.groups.iter().filter(|group| groups.iter().all(|own| own.kind != group.kind));
                let epic = entry.has_children.then(|| Group { kind: GroupKind::Epic, name: entry.name.clone() });
                groups.extend(inherited.cloned().chain(epic).collect::<Vec<_>>());
            }
            groups.sort();
            groups.dedup();
            (&self.entries[place], groups)
        })
    }

    /// What is left out of the history, and why.
    pub fn findings(&self) -> Findings {
        let mut findings = Findings::default();
        for (entry, row) in self.entries.iter().zip(1..).filter(|(entry, _)| !entry.teaches()) {
            let reason = if entry.standing == Standing::Finished {
                "it has no logged time".into()
            } else {
                entry.standing.reason()
            };
            findings.skip(Named { row, id: Some(entry.name.clone()), effort: entry.spent }, reason);
        }
        // A tracker has no rows.
        findings.skipped.clear();
        let finished = || self.entries.iter().filter(|entry| entry.standing == Standing::Finished);
        findings.warn_of_unlogged(finished().filter(|entry| !entry.teaches()).count(), finished().count());
        if !self.unknown_resolutions.is_empty() {
            let words = list(self.unknown_resolutions.iter().map(String::as_str));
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
