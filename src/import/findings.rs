//! What a reader noticed, and its account of the rows that it left out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::trackers::{Progress, Standing};

const MAX_LISTED: usize = 10_000;
const LARGEST_NAMED: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Findings {
    /// The rows that were left out: the first 10,000 of them.
    pub skipped: Vec<Skipped>,
    /// How many rows were left out.
    pub skipped_count: usize,
    /// The same rows, by reason.
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

/// A row that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    /// As a spreadsheet numbers it. In JSON, the project's place in the list, from 1.
    #[schema(example = 14)]
    pub row: usize,
    #[schema(example = "effort is empty")]
    pub reason: String,
}

/// The rows that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    #[schema(example = "it was dropped as Won't Fix")]
    pub reason: String,
    #[schema(example = 2)]
    pub rows: usize,
    /// The effort that they hold, in the dataset's unit.
    #[schema(example = 36.5)]
    pub effort: f64,
    /// The three with most effort.
    pub largest: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Named {
    pub row: usize,
    /// Its id, or else its first words.
    #[schema(example = "PAY-112")]
    pub id: Option<String>,
    pub effort: f64,
}

/// Why a row is left out.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The same for all such rows.
    pub general: String,
    pub particular: Option<String>,
}

impl<T: Into<String>> From<T> for Reason {
    fn from(general: T) -> Self {
        Self { general: general.into(), particular: None }
    }
}

impl Reason {
    pub fn namely(self, particular: String) -> Self {
        Self { particular: Some(particular), ..self }
    }
}

impl Findings {
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Finished work whose time is not all logged makes a model too hopeful.
    pub fn warn_of_unlogged<'a>(&mut self, items: impl Iterator<Item = &'a Progress> + Clone) {
        let finished = items.filter(|item| item.standing == Standing::Finished);
        let (unlogged, finished) = (finished.clone().filter(|item| !item.is_project()).count(), finished.count());
        if unlogged > 0 {
            let share = (100.0 * unlogged as f64 / finished as f64).round();
            self.warn(format!("{unlogged} of the {finished} finished items ({share}%) have no logged time. The model learns from the rest, which may not be like them."));
        }
    }

    /// Rows come in order. One that has no effort is given 0.
    pub fn skip(&mut self, row: Named, Reason { general, particular }: Reason) {
        self.skipped_count += 1;
        if self.skipped.len() < MAX_LISTED {
            self.skipped.push(Skipped { row: row.row, reason: particular.unwrap_or_else(|| general.clone()) });
        }
        let place = self.left_out.iter().position(|group| group.reason == general).unwrap_or_else(|| {
            self.left_out.push(LeftOut { reason: general, rows: 0, effort: 0.0, largest: Vec::new() });
            self.left_out.len() - 1
        });
        let group = &mut self.left_out[place];
        group.rows += 1;
        group.effort += row.effort;
        group.largest.insert(group.largest.partition_point(|other| other.effort >= row.effort), row);
        group.largest.truncate(LARGEST_NAMED);
    }
}

pub fn too_wide() -> Reason {
    "it has more cells than the header; quote any text that holds the separator".into()
}

pub fn only_units() -> Reason {
    "it only gives the columns' units".into()
}
