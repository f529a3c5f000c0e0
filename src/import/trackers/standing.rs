//! Where an item stands: finished, open or dropped, alone and beside its children.

use std::collections::HashMap;

use crate::history::fold;
use crate::import::findings::Reason;
use crate::import::source::Source;

/// What a spreadsheet's filter calls an empty cell.
pub const BLANK: &str = "(blank)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Finished,
    Open,
    /// With the tracker's word for it.
    Dropped(String),
    /// Finished, with all its time on its children.
    OnChildren,
    /// Finished, with a time that is just the sum of its children's.
    RollUp,
}

impl Standing {
    /// How a parent stands, given its own time and its children's.
    pub fn beside_children(self, own: f64, theirs: f64, has_hand_roll_ups: bool) -> Self {
        match own {
            _ if self != Self::Finished || theirs <= 0.0 => self,
            0.0 => Self::OnChildren,
            _ if has_hand_roll_ups && (own - theirs).abs() < 1e-6 * own => Self::RollUp,
            _ => self,
        }
    }

    /// Why a row that stands so is left out.
    pub fn reason(&self) -> Reason {
        match self {
            Self::Finished => "it is finished".into(),
            Self::Open => "it is not finished".into(),
            Self::Dropped(word) => format!("it was dropped ({word})").into(),
            Self::OnChildren => "its time is logged on its children".into(),
            Self::RollUp => "its time is the sum of its children's".into(),
        }
    }
}

/// For each row that is a parent of others in the file, those rows.
pub fn parents(source: &Source) -> Vec<Option<Vec<usize>>> {
    let Source { table, export, .. } = source;
    let keys = export
        .parent_keys
        .all(table)
        .flat_map(|place| table.rows.iter().enumerate().map(move |(index, row)| (fold(row.cell(place)), index)));
    let rows_by_key: HashMap<_, _> = keys.filter(|(key, _)| !key.is_empty()).collect();
    let places: Vec<_> = export.parent.all(table).collect();
    let mut children = vec![None; table.rows.len()];
    for (child, row) in table.rows.iter().enumerate() {
        // Redmine may write `Bug #12: its subject`.
        let key = |&place: &usize| {
            row.cell(place).split_once('#').map_or(row.cell(place), |(_, rest)| rest.split(':').next().unwrap_or(rest))
        };
        if let Some(&parent) =
            places.iter().map(key).find_map(|key| rows_by_key.get(&fold(key))).filter(|parent| **parent != child)
        {
            children[parent].get_or_insert_with(Vec::new).push(child);
        }
    }
    children
}
