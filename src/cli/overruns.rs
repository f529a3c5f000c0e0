//! Where estimates go wrong, as text for a terminal.

use super::output::wide_table;
use crate::evaluation::overruns::{Breakdown, Overruns};
use crate::history::excerpt;
use crate::present::count;
use crate::present::overrun::{bounds, key, label, left_out, remark, signed};

const HEADING: &str = "Where estimates go wrong";

pub fn in_brief(summary: &[String]) -> String {
    format!(
        "{HEADING}\n\n{}\n\n`--group-by NAME` shows each group of a column, of `size` or of `period`.",
        summary.join("\n\n")
    )
}

pub fn in_full(summary: &[String], overruns: &Overruns, unit: Option<&str>) -> String {
    let tables = overruns.breakdowns.iter().map(|breakdown| table(breakdown, unit));
    let parts = [HEADING.into()].into_iter().chain(summary.iter().cloned()).chain(tables).chain([key(overruns, unit)]);
    parts.collect::<Vec<_>>().join("\n\n")
}

fn table(breakdown: &Breakdown, unit: Option<&str>) -> String {
    let header = [&excerpt(&breakdown.by), ">items", ">typical", ">likely range", ">added up", ""].map(String::from);
    let rows = breakdown.groups.iter().filter_map(|group| {
        let (name, typical) = (label(breakdown.kind, &group.name, unit), group.typical?);
        Some(vec![
            name,
            count(group.count),
            signed(typical.ratio),
            bounds(typical),
            signed(group.summed),
            remark(group),
        ])
    });
    [wide_table(&header, rows)].into_iter().chain(left_out(breakdown)).collect::<Vec<_>>().join("\n")
}
