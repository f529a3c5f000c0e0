//! Exports of issue trackers: which it is, what its columns mean, and where each item stands.

mod evidence;
mod exports;
mod judge;
mod standing;
mod vocabulary;

pub use exports::Export;
pub use judge::{has_status, standings};
pub use standing::{BLANK, Standing, parents};
pub use vocabulary::{Vocabulary, has_begun, is_plainly_open};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Error;
use super::findings::Findings;
use super::source::Source;
use super::table::{Row, Table};
use super::values::{DateOrder, Decimal, is_number, numbers};
use super::wording::list;
use crate::history::fold;
use crate::stats::summary::{quantile, sorted};

/// The tracker that exported a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Tracker {
    Jira,
    Gitlab,
    Redmine,
    AzureDevops,
    /// A plain table, whatever its columns are called
    None,
}

impl Tracker {
    const KNOWN: [Self; 4] = [Self::Jira, Self::Gitlab, Self::Redmine, Self::AzureDevops];

    pub(super) fn of(table: &Table) -> Self {
        let is_signed = |tracker: &Self| tracker.export().signature.iter().all(|names| names.find(table).is_some());
        Self::KNOWN.into_iter().find(is_signed).unwrap_or(Self::None)
    }

    pub fn name(self) -> Option<&'static str> {
        (self != Self::None).then(|| self.export().name)
    }

    pub(super) fn export(self) -> &'static Export {
        match self {
            Self::Jira => &exports::JIRA,
            Self::Gitlab => &exports::GITLAB,
            Self::Redmine => &exports::REDMINE,
            Self::AzureDevops => &exports::AZURE_DEVOPS,
            Self::None => &exports::PLAIN,
        }
    }
}

/// Whether some tracker's export has a column of this name.
pub fn is_heading(cell: &str) -> bool {
    Tracker::KNOWN.iter().any(|tracker| tracker.export().spent.has(cell) || tracker.export().signature[0].has(cell))
}

impl Export {
    /// Merges columns of one name into a list, and writes each length of time with its unit.
    pub(super) fn tidy(&self, table: Table, warnings: &mut Vec<String>) -> Result<Table, Error> {
        if self.signature.is_empty() {
            return table.refuse_repeated_names().map(|()| table);
        }
        let mut merged = IndexMap::<_, (&str, Vec<usize>)>::new();
        for (place, name) in table.names.iter().enumerate() {
            let name = if tree_level(name).is_some() { "Title" } else { name };
            merged.entry(fold(name)).or_insert((name, Vec::new())).1.push(place);
        }
        let mut tidied = Table::default();
        tidied.semicolons = table.semicolons;
        merged.values().try_for_each(|(name, _)| tidied.add_column(name).map(drop))?;
        let is_tree = table.position("Title 2").is_some() && self.parent.find(&table).is_none();
        let tree = self
            .id
            .find(&table)
            .filter(|_| is_tree)
            .map(|id| tidied.add_column("Parent").map(|_| parents_in_tree(&table, id)))
            .transpose()?;
        let suffix = self.bare_unit(&table, warnings);
        let is_time: Vec<_> = tidied
            .names
            .iter()
            .map(|name| {
                [self.spent, self.estimate, self.remaining, self.other_times].iter().any(|names| names.has(name))
            })
            .collect();
        for (index, row) in table.rows.iter().enumerate() {
            let cells = merged.values().zip(&is_time).map(|((_, places), is_time)| {
                let cell = places
                    .iter()
                    .map(|&place| row.cell(place))
                    .filter(|cell| !cell.is_empty())
                    .collect::<Vec<_>>()
                    .join(", ");
                if *is_time && is_number(&cell) { cell + suffix } else { cell }
            });
            let beyond = row.cells.iter().skip(table.names.len()).map(str::to_owned);
            tidied.add_row(Row {
                number: row.number,
                cells: cells.chain(tree.as_ref().map(|parents| parents[index].to_owned())).chain(beyond).collect(),
            })?;
        }
        Ok(tidied)
    }

    /// People often turn an export's seconds into hours before they pass it on. Nobody logs less than a minute.
    fn bare_unit(&self, table: &Table, warnings: &mut Vec<String>) -> &'static str {
        let cells = [self.spent, self.estimate]
            .into_iter()
            .filter_map(|names| names.find(table))
            .flat_map(|place| table.sample(place));
        let amounts = cells.filter_map(|cell| {
            [Decimal::Point, Decimal::Comma]
                .into_iter()
                .filter_map(|decimal| numbers::parse(cell, decimal))
                .reduce(f64::max)
        });
        let amounts = sorted(amounts.filter(|amount| *amount > 0.0));
        if self.bare_unit == "s" && !amounts.is_empty() && quantile(&amounts, 0.5) < 300.0 {
            warnings.push(format!("{} exports time in seconds, but these figures are too small for that, so they are taken as they stand.", self.name));
            return "";
        }
        self.bare_unit
    }

    /// Where no date shows the order: English exports on a 12-hour clock start with the month, and the rest with the day.
    pub(super) fn usual_date_order(&self, table: &Table, warnings: &mut Vec<String>) -> Option<DateOrder> {
        let dates = [self.created, self.date]
            .into_iter()
            .filter_map(|names| names.find(table))
            .flat_map(|place| table.filled(place).next());
        let example = dates.into_iter().find(|date| {
            date.split('/').nth(1).is_some_and(|middle| middle.parse::<u8>().is_ok()) && date.find('/') < Some(3)
        })?;
        let (order, first) = match () {
            () if example.ends_with("AM") || example.ends_with("PM") => (DateOrder::Mdy, "month"),
            () if example.contains(':') => (DateOrder::Dmy, "day"),
            () => return None,
        };
        warnings.push(format!("Dates such as `{example}` are taken to start with the {first}. If they do not, add `dates=dmy` or `dates=mdy`."));
        Some(order)
    }
}

/// A tree query of Azure DevOps puts each title under `Title 1`, `Title 2` and so on, by its depth.
fn tree_level(name: &str) -> Option<usize> {
    fold(name).strip_prefix("title ")?.parse().ok()
}

fn parents_in_tree(table: &Table, id: usize) -> Vec<&str> {
    let levels: Vec<_> = (0..table.names.len()).filter(|&place| tree_level(&table.names[place]).is_some()).collect();
    let mut ancestors = Vec::new();
    let parents = table.rows.iter().map(|row| {
        ancestors.truncate(levels.iter().position(|&place| !row.cell(place).is_empty()).unwrap_or(0));
        let parent = ancestors.last().copied().unwrap_or("");
        ancestors.push(row.cell(id));
        parent
    });
    parents.collect()
}

/// Finished work whose time is not all logged makes a model too hopeful, so it is pointed out.
pub fn remark_on_logged_time(source: &Source, standings: &[Standing], spent: &[Option<f64>], findings: &mut Findings) {
    if !source.is_export() {
        return;
    }
    let (table, export) = (&source.table, source.export);
    let finished =
        || table.rows.iter().zip(standings).zip(spent).filter(|((_, standing), _)| **standing == Standing::Finished);
    let (count, unlogged) =
        (finished().count(), finished().filter(|(_, spent)| spent.is_none_or(|spent| spent <= 0.0)).count());
    findings.warn_of_unlogged(unlogged, count);
    let Some(remaining) = export.remaining.find(table) else { return };
    let is_left = |cell: &str| evidence::amount(cell) > Some(0.0);
    let unfinished = finished().filter(|((row, _), spent)| **spent > Some(0.0) && is_left(row.cell(remaining)));
    let ids: Vec<_> = unfinished.map(|((row, _), _)| export.id.find(table).map_or("", |id| row.cell(id))).collect();
    if !ids.is_empty() {
        let (count, examples) = (ids.len(), list(ids.into_iter().take(3)));
        findings.warn(format!("Finished items that still have time remaining: {count}, such as {examples}. They are kept, but their logged time may be short of the truth."));
    }
}

pub fn logs_no_time() -> Error {
    Error::Invalid(
        "no finished item in the file has logged time, and story points are a size, not effort. If the team logs time, \
         export that column too. If it does not, bring its sprints as the history: one row a sprint, with the points done \
         and the person-days that the team had, under the header `sprint,points,person_days`. Then ask about `points=40`"
            .into(),
    )
}
