//! What each vendor's folder says about its tracker.

use futures_util::future::BoxFuture;

use super::webhook::Webhook;
use super::{Adapter, Connection, Field, Result};
use crate::history::{Kind, fold};
use crate::language::WORDS;

pub struct Vendor {
    /// As the option `tracker` gives it.
    pub key: &'static str,
    pub name: &'static str,
    pub columns: Columns,
    /// Whether a resolved item is finished, or still waits to be closed.
    pub resolved_is_finished: bool,
    /// Whether teams write the sum of children's time on their parent, for want of a total.
    pub has_hand_roll_ups: bool,
    pub apis: &'static [Api],
}

/// The headings of its export. A synced dataset's columns have the same names, so its model can read an export.
pub struct Columns {
    /// An export has all of these, and the first is particular to its tracker. A tracker with no export has none.
    pub signature: &'static [Names],
    pub id: Names,
    /// An item's own time, without its children's.
    pub spent: Names,
    pub remaining: Names,
    pub other_times: Names,
    /// The unit of a length of time that is a bare number. It is empty if there is no fixed one.
    pub bare_unit: &'static str,
    pub created: Names,
    pub finished: Names,
    pub release: Names,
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
    /// If an export can be a tree: the heading that is numbered by depth, as in `Title 1` and `Title 2`.
    pub tree_heading: Option<&'static str>,
    /// What is known before work starts. Stored datasets rely on this order, so a new one goes last.
    pub fields: &'static [(Field, Names)],
    /// Categories that only an export has.
    pub other_categories: Names,
}

type Opening<'a> = BoxFuture<'a, Result<Box<dyn Adapter>>>;

/// One kind of connection.
pub struct Api {
    /// As a connection's `kind` gives it.
    pub kind: &'static str,
    /// Checks the credentials first: with a dead token, some trackers answer 200 and list nothing.
    pub open: fn(&Connection) -> Opening<'_>,
    /// What is wrong with a connection's settings, for this tracker.
    pub fault: fn(&Connection) -> Option<&'static str>,
    pub webhook: Webhook,
    /// Every item is read this often. It is 0 if the tracker cannot list only what changed.
    pub full_read_hours: i64,
    pub has_change_log: bool,
}

/// The English headings that one column goes by, the usual one first.
#[derive(Clone, Copy)]
pub struct Names(pub &'static [&'static str]);

impl Names {
    pub fn usual(self) -> &'static str {
        self.0.first().unwrap_or(&"")
    }

    /// With their translations, in order of preference.
    pub fn all(self) -> impl Iterator<Item = &'static str> {
        let translations = self.0.iter().filter_map(|name| WORDS.headings.get(*name)).flatten();
        self.0.iter().copied().chain(translations.map(String::as_str))
    }

    pub fn has(self, name: &str) -> bool {
        let name = fold(name);
        self.all().any(|own| fold(own) == name)
    }
}

impl Columns {
    pub fn field(&self, field: Field) -> Names {
        self.fields.iter().find(|(own, _)| *own == field).map_or(NONE, |(_, names)| *names)
    }

    /// The kind of a heading that an export's model learns from. People's names and a second estimate are left out.
    pub fn feature_kind(&self, name: &str) -> Option<Kind> {
        let field = self
            .fields
            .iter()
            .find(|(field, names)| ![Field::Assignee, Field::Estimate].contains(field) && names.has(name));
        field.map(|(field, _)| field.kind()).or(self.other_categories.has(name).then_some(Kind::Category))
    }

    /// The other headings of the same column, such as `Component/s` for `Components`.
    pub fn synonyms(&self, name: &str) -> Names {
        let fixed = [self.id, self.spent, self.created, self.finished, self.release];
        fixed
            .into_iter()
            .chain(self.fields.iter().map(|(_, names)| *names))
            .find(|names| names.has(name))
            .unwrap_or(NONE)
    }
}

const NONE: Names = Names(&[]);

/// A table that no tracker exported. Vendors start from this.
pub const PLAIN: Vendor = Vendor {
    key: "none",
    name: "",
    columns: Columns {
        signature: &[],
        id: NONE,
        spent: NONE,
        remaining: NONE,
        other_times: NONE,
        bare_unit: "",
        created: NONE,
        finished: NONE,
        release: NONE,
        status: NONE,
        status_category: NONE,
        resolution: NONE,
        progress: Names(&["% Complete", "Percent complete", "Complete %", "% Done", "Progress"]),
        marks: NONE,
        parent: NONE,
        parent_keys: NONE,
        tree_heading: None,
        fields: &[],
        other_categories: NONE,
    },
    resolved_is_finished: true,
    has_hand_roll_ups: false,
    apis: &[],
};
