//! Putting questions to a model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Code, Result, Served};
use crate::history::Description;
use crate::import::excerpt;
use crate::methods::{Confidence, Distribution, Interval};
use crate::present::{self, Warning, count};

pub const MAX_BATCH: usize = 10_000;
/// A full batch fits while its model has 500 columns or fewer.
const MAX_BATCH_CELLS: usize = 5_000_000;
const MAX_LEVELS: usize = 100;

/// What is asked of each project.
#[derive(Clone, Debug)]
pub struct Question {
    levels: Vec<Confidence>,
}

impl Question {
    /// With no levels, it asks for the 80% interval.
    pub fn new(levels: &[f64]) -> Result<Self> {
        if levels.len() > MAX_LEVELS {
            return Err(Code::TooLarge.because(format!("`cl` has more than {MAX_LEVELS} levels, which is the limit")));
        }
        let levels =
            levels.iter().map(|level| Confidence::new(*level).ok_or_else(|| Self::bad_level(&level.to_string())));
        let levels = levels.collect::<Result<Vec<_>>>()?;
        Ok(Self { levels: if levels.is_empty() { vec![Confidence::USUAL] } else { levels } })
    }

    pub fn bad_level(level: &str) -> super::Error {
        Code::InvalidValue
            .because(format!("`cl` must be strictly between 0 and 1, such as 0.8 for 80%, not `{}`", excerpt(level)))
    }

    fn put_to(&self, effort: &dyn Distribution, mut warnings: Vec<Warning>) -> Answer {
        let intervals: Vec<_> = self.levels.iter().map(|level| effort.interval(*level)).collect();
        warnings.extend(intervals.iter().find(|interval| interval.upper.is_infinite()).map(present::unbounded));
        Answer { estimate: effort.median(), expected: effort.expected(), intervals, warnings }
    }
}

/// What a project, or several together, will take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    /// The median: the effort is as likely to be more as less. Medians do not add up.
    #[schema(example = 212.4)]
    pub estimate: f64,
    /// The mean, made safe against the far tail. This is the figure to add up.
    #[schema(example = 231.9)]
    pub expected: f64,
    /// In the order asked.
    pub intervals: Vec<Interval>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answers {
    /// In the order sent.
    pub estimates: Vec<Answer>,
    /// For the sum of the projects, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<Answer>,
    /// For rival descriptions of one project, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub union: Option<Union>,
}

/// Intervals that cover those of every rival description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Union {
    pub intervals: Vec<Interval>,
}

/// What a batch's projects are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Together {
    Unrelated,
    /// Parts of a total.
    Summed,
    /// Rival descriptions of one project.
    Rivals,
}

impl Served {
    pub fn answer(&self, project: &Description, question: &Question) -> Answer {
        let forecast = self.model.forecast(project);
        question.put_to(&*forecast.effort, present::warnings(&forecast.caveats, self.model.columns()))
    }

    /// Refuses a batch that is too large, before its projects are read.
    pub fn check_batch(&self, projects: usize) -> Result<()> {
        let limit = MAX_BATCH.min(MAX_BATCH_CELLS / self.model.columns().len());
        match projects {
            0 => Err(Code::InvalidValue.because("`projects` is empty; list at least one")),
            _ if projects > limit => {
                Err(Code::TooLarge.because(format!("`projects` lists more than {}, which is the limit", count(limit))))
            }
            _ => Ok(()),
        }
    }

    /// Uses every core, so it is not for the async threads.
    pub fn answer_all(&self, projects: &[Description], question: &Question, together: Together) -> Result<Answers> {
        let total = (together == Together::Summed).then(|| {
            let total = self.model.total(projects).ok_or_else(|| {
                Code::Unanswerable.because("this model's method does not know how errors move together, so it gives no `total`; train with `synb-rvm`")
            });
            total.map(|total| question.put_to(&*total, Vec::new()))
        });
        let total = total.transpose()?;
        let estimates: Vec<_> = projects.par_iter().map(|project| self.answer(project, question)).collect();
        let covering = |level: usize| estimates.iter().map(|answer| answer.intervals[level]).reduce(Interval::union);
        let union = (together == Together::Rivals)
            .then(|| Union { intervals: (0..question.levels.len()).filter_map(covering).collect() });
        Ok(Answers { estimates, total, union })
    }
}
