//! Where estimates go wrong: actual over estimate, for all the work and by group, and the differences that chance would
//! not explain. `docs/evaluation.md` has the method.

mod differences;
mod groups;
mod report;
mod sample;

use differences::Compared;
use groups::Division;
pub use groups::{check, choices};
pub use report::{Basis, Breakdown, Difference, Finding, Group, GroupName, GroupedBy, Overruns, Ratio};
use sample::{MIN_ITEMS, Sample};

use crate::error::{Code, Result};
use crate::history::{Column, Role, TrainingSet};

/// Of the team's own estimates.
pub fn of_team(history: &TrainingSet, group_by: &[String]) -> Result<Overruns> {
    if history.column_with(Role::Estimate).is_none() {
        return Err(Code::Unanswerable.because(
            "the history has no estimates of the team's beside its actuals; a backtest shows where the model's forecasts go wrong instead",
        ));
    }
    let estimates = history.projects.iter().map(|project| Column::team_estimate(&history.columns, &project.values));
    of(history, Basis::Team, estimates.enumerate().filter_map(|(row, estimate)| Some((row, estimate?))), group_by)
}

/// Each estimate comes after its row. Whichever groupings are asked for, the usual ones are tested too, so
/// that trying one column after another turns up no more false findings than asking for all.
pub(super) fn of(
    history: &TrainingSet,
    basis: Basis,
    estimates: impl IntoIterator<Item = (usize, f64)>,
    group_by: &[String],
) -> Result<Overruns> {
    let (sources, shown) = groups::sources(&history.columns, group_by)?;
    let sample = Sample::new(history, estimates).map_err(|count| {
        Code::Unanswerable.because(format!(
            "it takes {MIN_ITEMS} finished items with an estimate to tell where estimates go wrong, and the history has {count}"
        ))
    })?;
    let divisions: Vec<_> = sources.into_iter().map(|(name, source)| Division::of(&sample, name, source)).collect();
    let compared = Compared::of(&sample, &divisions);
    let breakdowns = shown.into_iter().map(|place| compared.breakdown(place));
    Ok(Overruns {
        basis,
        cl: report::LEVEL,
        count: sample.logs.len(),
        as_estimated: sample.as_estimated(),
        typical: sample.typical(),
        summed: sample.summed(),
        comparisons: compared.comparisons,
        breakdowns: breakdowns.filter(|breakdown| !group_by.is_empty() || breakdown.groups.len() > 1).collect(),
    })
}
