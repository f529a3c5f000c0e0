//! What is kept of an item between syncs.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::history::fold;
use crate::present::Answer;
use crate::trackers::{Adapter, Connection, Error, Field, Item, Result};

/// A forecast that has moved by less is not worth keeping or writing again.
const LEAST_MOVE: f64 = 1.1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mirrored {
    /// Its features are those from when work began, or from as near to that as is known.
    pub item: Item,
    /// As they are now, since one such as `wontfix` may come at any time.
    pub labels: Option<String>,
    /// When work began, if its change log tells.
    #[serde(default)]
    pub began: Option<DateTime<Utc>>,
    /// Whether its features have been set from its change log.
    pub is_rewound: bool,
    /// Deleted or moved away, but perhaps still in the dataset.
    pub is_gone: bool,
    /// The forecast that last entered the track record.
    pub kept: Option<Figures>,
    /// The one that stands on the ticket, and where.
    pub written: Option<(Figures, String)>,
}

impl Mirrored {
    /// An estimate or summary that is revised after work began gives the answer away, so it is not taken up.
    pub fn updated(earlier: Option<Self>, mut item: Item, connection: &Connection) -> Self {
        let labels = item.features.get(Field::Labels).map(String::from);
        let earlier = earlier.filter(|earlier| earlier.item.id == item.id);
        if let Some(earlier) = earlier.as_ref().filter(|_| item.has_begun()) {
            item.features = earlier.item.features.clone();
        }
        if !connection.people {
            item.features.set(Field::Assignee, None);
        }
        let earlier = earlier.unwrap_or_default();
        Self {
            began: earlier.began.filter(|_| item.has_begun()),
            is_rewound: earlier.is_rewound && item.has_begun(),
            is_gone: false,
            item,
            labels,
            ..earlier
        }
    }

    pub fn folded_key(&self) -> String {
        fold(&self.item.key).into_owned()
    }

    pub fn folded_parent(&self) -> Option<String> {
        self.item.parent.as_deref().map(|parent| fold(parent).into_owned())
    }

    /// An item whose log is gone, or may not be read, stays as it was seen.
    pub async fn rewind(&mut self, adapter: &dyn Adapter) -> Result<()> {
        match adapter.change_log(&self.item).await {
            Err(Error { status: Some(403 | 404 | 410), .. }) => {}
            log => self.began = log?.rewind(&mut self.item.features),
        }
        self.is_rewound = true;
        Ok(())
    }
}

/// A forecast's estimate and range, at completion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures([f64; 3]);

impl Figures {
    pub fn of(Answer { estimate, intervals, .. }: &Answer) -> Self {
        Self([*estimate, intervals[0].lower, intervals[0].upper.min(f64::MAX)])
    }

    /// Whether these will do in place of those, for work that has used so much.
    pub fn still_stand(self, fresh: Self, spent: f64) -> bool {
        let Self([_, lower, _]) = self;
        spent <= lower && self.0.iter().zip(fresh.0).all(|(old, new)| old.max(new) <= LEAST_MOVE * old.min(new))
    }
}
