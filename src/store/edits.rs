//! A change to one of a dataset's rows.

use std::borrow::Cow;

use crate::history::{Column, WorkItem};

#[derive(Debug)]
pub struct Edit<'a> {
    /// There is none for a row that is new.
    pub place: Option<i64>,
    pub before: Option<WorkItem>,
    pub after: Option<Cow<'a, WorkItem>>,
}

/// What edits do to a dataset's projects. Open work that finishes is a project added, and reopened work one removed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub added: usize,
    pub updated: usize,
    pub removed: usize,
}

impl<'a> Edit<'a> {
    pub fn add(item: &'a WorkItem) -> Self {
        Self { place: None, before: None, after: Some(Cow::Borrowed(item)) }
    }

    pub fn replace(place: i64, before: Option<WorkItem>, after: Option<WorkItem>) -> Self {
        Self { place: Some(place), before, after: after.map(Cow::Owned) }
    }

    pub fn id(&self) -> Option<&str> {
        self.after.as_deref().or(self.before.as_ref())?.id.as_deref()
    }
}

impl Tally {
    pub fn of(edits: &[Edit], columns: &[Column]) -> Self {
        let mut tally = Self::default();
        for edit in edits {
            match [edit.before.as_ref(), edit.after.as_deref()]
                .map(|item| item.is_some_and(|item| item.is_project(columns)))
            {
                [false, true] => tally.added += 1,
                [true, true] => tally.updated += 1,
                [true, false] => tally.removed += 1,
                [false, false] => {}
            }
        }
        tally
    }

    pub fn change(self) -> i64 {
        self.added as i64 - self.removed as i64
    }
}
