//! `effortcast estimate --backlog`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{Local, NaiveDate};
use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use super::datasets::read_file;
use super::estimate::describe;
use super::estimator::Estimator;
use super::output::{self, Output, remark, wide_table};
use crate::api::Reply;
use crate::history::fold;
use crate::import::{Backlog, Dialect, Filter, Item, excerpt};
use crate::present::{Cell, Sheet, count, figure, percent};
use crate::service::{Answer, Answers, Code, Error};

/// With `--out`, the terminal shows only so many of the largest items.
const SHOWN_BESIDE_A_FILE: usize = 10;

#[derive(Args)]
#[command(next_help_heading = "A backlog", about = None, long_about = None)]
pub struct BacklogArgs {
    /// Estimate each open row of this file, and their total
    #[arg(long = "backlog", id = "backlog", value_name = "FILE")]
    file: Option<PathBuf>,
    /// Its sheet, if that is not the history's
    #[arg(long, value_name = "NAME", requires = "backlog")]
    backlog_sheet: Option<String>,
    /// Only rows with this value, or with `!=` without it (repeatable)
    #[arg(long = "where", value_name = "COLUMN=VALUE", requires = "backlog")]
    filters: Vec<Filter>,
    /// Also give a total for each value of this column
    #[arg(long, value_name = "COLUMN", requires = "backlog")]
    group_by: Option<String>,
    /// Write the estimates to a .csv or .xlsx file. The column to add up is `expected`
    #[arg(long, value_name = "FILE", requires = "backlog", value_parser = spreadsheet)]
    out: Option<PathBuf>,
    /// The day up to which items have been open, as YYYY-MM-DD [default: today]
    #[arg(long, value_name = "DATE", requires = "backlog")]
    today: Option<NaiveDate>,
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn spreadsheet(file: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(file))
        .filter(|file| has_extension(file, "csv") || has_extension(file, "xlsx"))
        .ok_or("its name must end in .csv or .xlsx")
}

/// The API's reply to the batch, with each estimate's item, and the groups.
#[derive(Serialize)]
struct Plan {
    estimates: Vec<Line>,
    total: Answer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Line {
    id: String,
    #[serde(flatten)]
    answer: Answer,
}

#[derive(Serialize)]
struct Group {
    name: String,
    items: usize,
    total: Answer,
}

impl BacklogArgs {
    pub fn is_given(&self) -> bool {
        self.file.is_some()
    }

    pub fn run(
        self,
        estimator: &Estimator,
        dialect: Dialect,
        history: Option<&Path>,
        levels: &[f64],
        output: &Output,
    ) -> Result<()> {
        let file = self.file.unwrap_or_default();
        let is_same = |first: &Path, second: &Path| {
            first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
        };
        if self.out.as_ref().is_some_and(|out| history.into_iter().chain([&*file]).any(|input| is_same(out, input))) {
            Err(Code::InvalidValue.because("`--out` names a file that is being read; choose another name"))?;
        }
        // Beside a history, `--sheet` is that file's.
        let dialect = Dialect { sheet: self.backlog_sheet.or(dialect.sheet.filter(|_| history.is_none())), ..dialect };
        let today = self.today.unwrap_or_else(|| Local::now().date_naive());
        let backlog = Backlog::read(
            &read_file(&file)?,
            &estimator.columns,
            (&dialect, &estimator.dialect),
            &self.filters,
            self.group_by.as_deref(),
            today,
        );
        let backlog = backlog.map_err(Error::from)?;
        remark(&format!(
            "Estimating {} from {}\n{}",
            items(backlog.items.len()),
            file.display(),
            output::findings(&backlog.findings, None)
        ));

        let reply = plan(estimator, &backlog, levels)?;
        if let Some(out) = &self.out {
            let sheets = [item_sheet(&backlog, &reply.answer), total_sheet(&reply.answer)];
            let bytes = if has_extension(out, "csv") { sheets[0].to_csv()? } else { Sheet::to_xlsx(&sheets)? };
            std::fs::write(out, bytes).with_context(|| format!("cannot write {}", out.display()))?;
        }
        output.show(&reply, |reply| {
            report(&reply.answer, reply.unit.as_deref(), self.group_by.as_deref(), self.out.as_deref())
        })
    }
}

fn plan<'a>(estimator: &'a Estimator, backlog: &Backlog, levels: &[f64]) -> Result<Reply<'a, Plan>> {
    let ask = |items: &[&Item]| -> Result<_> {
        let Reply { model, unit, answer: Answers { estimates, total, .. } } =
            estimator.ask(&items.iter().map(|item| &*item.features).collect::<Vec<_>>(), levels, true)?;
        Ok((model, unit, estimates, total.context("the server gave no total")?))
    };
    let mut grouped = IndexMap::<_, (&str, Vec<_>)>::new();
    for (item, group) in backlog.items.iter().filter_map(|item| Some((item, item.group.as_deref()?))) {
        grouped
            .entry(fold(group))
            .or_insert((if group.is_empty() { "(none)" } else { group }, Vec::new()))
            .1
            .push(item);
    }
    grouped.sort_keys();
    let groups = grouped
        .into_values()
        .map(|(name, items)| Ok(Group { name: name.into(), items: items.len(), total: ask(&items)?.3 }));
    let groups = groups.collect::<Result<_>>()?;
    let (model, unit, estimates, total) = ask(&backlog.items.iter().collect::<Vec<_>>())?;
    let estimates =
        backlog.items.iter().zip(estimates).map(|(item, answer)| Line { id: item.name.clone(), answer }).collect();
    Ok(Reply { model, unit, answer: Plan { estimates, total, groups } })
}

fn items(number: usize) -> String {
    if number == 1 { "1 item".into() } else { format!("{} items", count(number)) }
}

fn report(
    Plan { estimates, total, groups }: &Plan,
    unit: Option<&str>,
    group_by: Option<&str>,
    out: Option<&Path>,
) -> String {
    let table = |first: &[&str], rows: Vec<(Vec<String>, &Answer)>| {
        let ranges = total.intervals.iter().map(|interval| format!(">{} range", percent(interval.cl)));
        let header: Vec<_> =
            first.iter().chain(&[">estimate", ">expected"]).map(|name| name.to_string()).chain(ranges).collect();
        let row = |(mut cells, answer): (Vec<String>, &Answer)| {
            cells.extend([answer.estimate, answer.expected].map(figure));
            cells.extend(
                answer
                    .intervals
                    .iter()
                    .map(|interval| format!("{} to {}", figure(interval.lower), figure(interval.upper))),
            );
            cells
        };
        wide_table(&header, rows.into_iter().map(row)) + "\n\n"
    };
    let mut lines: Vec<_> = estimates.iter().collect();
    let mut text = String::new();
    if out.is_some() && lines.len() > SHOWN_BESIDE_A_FILE {
        lines.sort_by(|a, b| b.answer.expected.total_cmp(&a.answer.expected));
        lines.truncate(SHOWN_BESIDE_A_FILE);
        text += "The largest:\n";
    }
    text += &table(&["item"], lines.iter().map(|line| (vec![line.id.clone()], &line.answer)).collect());
    text.extend(group_by.map(|column| {
        table(
            &[column, ">items"],
            groups.iter().map(|group| (vec![excerpt(&group.name), count(group.items)], &group.total)).collect(),
        )
    }));
    text += &describe(&format!("In all, the backlog of {}", items(estimates.len())), total, unit);
    let warned = estimates.iter().filter(|line| !line.answer.warnings.is_empty()).count();
    text.extend((warned > 0).then(|| {
        format!(
            "note: A feature is missing or unlike the history in {}; `--out` and `--json` say which.\n",
            items(warned)
        )
    }));
    text += "The total covers the listed items only. To add items up yourself, use `expected`.\n";
    text.extend(out.map(|out| format!("Wrote {}.", out.display())));
    text
}

fn figure_names(answer: &Answer) -> Vec<String> {
    let level = |cl: f64| percent(cl).replace('%', "");
    let bounds = answer
        .intervals
        .iter()
        .flat_map(|interval| ["lower", "upper"].map(|side| format!("{side}_{}", level(interval.cl))));
    ["estimate", "expected"].map(String::from).into_iter().chain(bounds).collect()
}

fn figures(answer: &Answer) -> impl Iterator<Item = Cell> {
    [answer.estimate, answer.expected]
        .into_iter()
        .chain(answer.intervals.iter().flat_map(|interval| [interval.lower, interval.upper]))
        .map(Cell::effort)
}

/// It has no row of totals, which would double any sum of a column.
fn item_sheet(backlog: &Backlog, plan: &Plan) -> Sheet {
    let ours = [figure_names(&plan.total), vec!["warnings".into()]].concat();
    let theirs = backlog
        .names
        .iter()
        .map(|name| if ours.iter().any(|own| *own == fold(name)) { format!("{name} (given)") } else { name.clone() });
    let rows = backlog.items.iter().zip(&plan.estimates).map(|(item, Line { answer, .. })| {
        let warnings: Vec<_> = answer.warnings.iter().map(|warning| warning.message.as_str()).collect();
        item.cells
            .iter()
            .map(|cell| Cell::copied(cell))
            .chain(figures(answer))
            .chain([Cell::Text(warnings.join(" "))])
            .collect()
    });
    Sheet { name: "Items", header: theirs.chain(ours.clone()).collect(), rows: rows.collect() }
}

fn total_sheet(plan: &Plan) -> Sheet {
    let totals = plan.groups.iter().map(|group| (&*group.name, group.items, &group.total)).chain([(
        "All items",
        plan.estimates.len(),
        &plan.total,
    )]);
    let rows = totals.map(|(name, items, total)| {
        [Cell::Text(name.into()), Cell::Number(items as f64)].into_iter().chain(figures(total)).collect()
    });
    Sheet {
        name: "Totals",
        header: [vec!["group".into(), "items".into()], figure_names(&plan.total)].concat(),
        rows: rows.collect(),
    }
}
