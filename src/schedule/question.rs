//! What may be asked about dates.

use std::str::FromStr;

use chrono::NaiveDate;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DaysOff, TeamChange};
use crate::methods::Confidence;
use crate::stats::random::Random;

#[derive(Clone, Debug)]
pub struct Question {
    pub subject: Subject,
    /// At least one.
    pub levels: Vec<Confidence>,
    pub probabilities: Vec<Confidence>,
    pub by: Vec<NaiveDate>,
    pub days_off: Vec<DaysOff>,
    pub team: Vec<TeamChange>,
    pub unwritten: Option<Unwritten>,
    /// The share of the team's pace that a queue or a plan gets.
    pub focus: f64,
    pub has_burn_up: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// All that the team finishes.
    Everything(Unit),
    Next(u64, Unit),
    Ids(Vec<String>),
    AllOpen,
    Plan(Vec<String>),
    Release {
        name: String,
        share: f64,
    },
    Releases {
        names: Vec<String>,
        share: f64,
    },
}

/// What work is counted in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = WorkUnit)]
pub enum Unit {
    #[default]
    Items,
    Points,
}

/// How many items are not written yet: a number, or the least and the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "a whole number, or the least and the most, such as [10, 20]")]
pub enum Unwritten {
    Exactly(u32),
    Between([u32; 2]),
}

impl Unwritten {
    pub fn least(self) -> usize {
        match self {
            Self::Exactly(count) => count as usize,
            Self::Between([one, other]) => one.min(other) as usize,
        }
    }

    pub fn most(self) -> usize {
        match self {
            Self::Exactly(count) => count as usize,
            Self::Between([one, other]) => one.max(other) as usize,
        }
    }

    pub(super) fn draw(self, random: &mut Random) -> usize {
        random.random_range(self.least()..=self.most())
    }
}

impl FromStr for Unwritten {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = |text: &str| {
            text.trim().parse().or(Err("items that are not written yet are a whole number, or a range such as 10..20"))
        };
        match text.split_once("..").or(text.split_once(['-', '–'])) {
            Some((least, most)) => Ok(Self::Between([count(least)?, count(most)?])),
            None => count(text).map(Self::Exactly),
        }
    }
}

impl From<Subject> for Question {
    /// At the usual level, with nothing else asked.
    fn from(subject: Subject) -> Self {
        Self {
            subject,
            levels: vec![Confidence::USUAL],
            probabilities: Vec::new(),
            by: Vec::new(),
            days_off: Vec::new(),
            team: Vec::new(),
            unwritten: None,
            focus: 1.0,
            has_burn_up: false,
        }
    }
}
