//! Where estimates go wrong, as HTML: a part of the web page, or of a backtest's self-contained page.

use askama::Template;

use super::overrun::{self, Words};
use super::plots::RatioScale;
use super::{Backtest, STYLE, Unrenderable, backtest_page, count};
use crate::evaluation::Evaluation;
use crate::evaluation::overruns::{Basis, Breakdown, Group, Overruns};

#[derive(Template)]
#[template(path = "parts/overruns.html")]
pub struct OverrunCards {
    words: Words,
    basis: Basis,
    plots: Vec<Plot>,
    key: String,
}

struct Plot {
    by: String,
    axis: String,
    rows: Vec<Row>,
    left_out: Option<String>,
}

struct Row {
    name: String,
    /// The style sheet's class.
    mark: String,
    remark: String,
    picture: String,
    typical: String,
    bounds: String,
    summed: String,
    count: String,
}

impl OverrunCards {
    /// The plots that show a difference come first. All have one scale, so that a small difference looks small.
    pub fn of(overruns: &Overruns, unit: Option<&str>) -> Self {
        let mut breakdowns: Vec<_> = overruns.breakdowns.iter().collect();
        let groups = overruns.breakdowns.iter().flat_map(|breakdown| &breakdown.groups);
        let scale = RatioScale::covering(groups.filter_map(|group| group.typical));
        let findings = overruns.findings();
        breakdowns
            .sort_by_key(|own| findings.iter().position(|found| found.breakdown.by == own.by).unwrap_or(usize::MAX));
        Self {
            words: Words::of(overruns, unit),
            basis: overruns.basis,
            plots: breakdowns.into_iter().map(|breakdown| Plot::of(breakdown, &scale, unit)).collect(),
            key: overrun::key(overruns, unit),
        }
    }
}

impl Plot {
    fn of(breakdown: &Breakdown, scale: &RatioScale, unit: Option<&str>) -> Self {
        let rows = breakdown.groups.iter().filter_map(|group| {
            let typical = group.typical?;
            Some(Row {
                name: overrun::label(breakdown.kind, &group.name, unit),
                mark: mark(group),
                remark: overrun::remark(group),
                picture: scale.row(typical),
                typical: overrun::signed(typical.ratio),
                bounds: overrun::bounds(typical),
                summed: overrun::signed(group.summed),
                count: count(group.count),
            })
        });
        Self {
            by: breakdown.by.clone(),
            axis: scale.axis(),
            rows: rows.collect(),
            left_out: overrun::left_out(breakdown),
        }
    }
}

fn mark(group: &Group) -> String {
    let Some(difference) = &group.difference else { return "alike".into() };
    let side = if difference.against_rest.ratio > 1.0 { "higher" } else { "lower" };
    if difference.explained_by.is_some() { format!("{side} reflected") } else { side.into() }
}

#[derive(Template)]
#[template(path = "report_with_overruns.html")]
struct Report<'a> {
    name: &'a str,
    backtest: Backtest,
    overruns: OverrunCards,
}

/// A backtest's page, with its overruns if it has any.
pub fn report_page(name: &str, unit: Option<&str>, evaluation: &Evaluation) -> Result<String, Unrenderable> {
    let Some(overruns) = &evaluation.overruns else { return backtest_page(name, unit, evaluation) };
    Ok(Report { name, backtest: Backtest::of(evaluation, unit)?, overruns: OverrunCards::of(overruns, unit) }
        .render()?)
}
