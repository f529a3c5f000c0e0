//! A tracker's export: telling whose it is, and making a plain table of it.

use indexmap::IndexMap;

use super::table::{Row, Table};
use crate::error::{Code, Error};
use crate::history::fold;
use crate::stats::summary::{quantile, sorted};
use crate::trackers::{Field, Names, Tracker, Vendor};
use crate::values::{DateOrder, Decimal, is_number, numbers};

impl Names {
    pub(in crate::import) fn find(self, table: &Table) -> Option<usize> {
        self.positions(table).next()
    }

    pub(in crate::import) fn positions(self, table: &Table) -> impl Iterator<Item = usize> {
        self.all().filter_map(|name| table.position(name))
    }
}

pub fn tracker_of(table: &Table) -> Tracker {
    let is_signed =
        |tracker: &Tracker| tracker.vendor().columns.signature.iter().all(|names| names.find(table).is_some());
    Tracker::with_exports().find(is_signed).unwrap_or(Tracker::NONE)
}

/// Whether some tracker's export has a column of this name.
pub fn is_heading(cell: &str) -> bool {
    Tracker::with_exports()
        .map(Tracker::vendor)
        .any(|Vendor { columns, .. }| columns.spent.has(cell) || columns.signature[0].has(cell))
}

impl Vendor {
    /// Merges columns of one name into a list, and writes each length of time with its unit.
    pub(in crate::import) fn tidy(&self, table: Table, warnings: &mut Vec<String>) -> Result<Table, Error> {
        if self.columns.signature.is_empty() {
            return table.refuse_repeated_names().map(|()| table);
        }
        let mut merged = IndexMap::<_, (&str, Vec<usize>)>::new();
        for (place, name) in table.names.iter().enumerate() {
            let name = self.columns.tree_heading.filter(|_| self.depth(name).is_some()).unwrap_or(name);
            merged.entry(fold(name)).or_insert((name, Vec::new())).1.push(place);
        }
        let mut tidied = Table::default();
        tidied.semicolons = table.semicolons;
        merged.values().try_for_each(|(name, _)| tidied.add_column(name).map(drop))?;
        let is_tree =
            table.names.iter().any(|name| self.depth(name) == Some(2)) && self.columns.parent.find(&table).is_none();
        let tree = self
            .columns
            .id
            .find(&table)
            .filter(|_| is_tree)
            .map(|id| tidied.add_column(self.columns.parent.usual()).map(|_| self.parents_in_tree(&table, id)))
            .transpose()?;
        let suffix = self.bare_unit(&table, warnings);
        let is_time: Vec<_> = tidied
            .names
            .iter()
            .map(|name| {
                [
                    self.columns.spent,
                    self.columns.field(Field::Estimate),
                    self.columns.remaining,
                    self.columns.other_times,
                ]
                .iter()
                .any(|names| names.has(name))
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
        let cells = [self.columns.spent, self.columns.field(Field::Estimate)]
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
        if self.columns.bare_unit == "s" && !amounts.is_empty() && quantile(&amounts, 0.5) < 300.0 {
            warnings.push(format!("{} exports time in seconds, but these figures are too small for that, so they are taken as they stand.", self.name));
            return "";
        }
        self.columns.bare_unit
    }

    /// Where no date shows the order: English exports on a 12-hour clock start with the month, and the rest with the day.
    pub(in crate::import) fn usual_date_order(&self, table: &Table, warnings: &mut Vec<String>) -> Option<DateOrder> {
        let dates = [self.columns.created, self.columns.finished]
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

    /// A tree puts each title under `Title 1`, `Title 2` and so on, by its depth.
    fn depth(&self, name: &str) -> Option<usize> {
        fold(name).strip_prefix(&*fold(self.columns.tree_heading?))?.strip_prefix(' ')?.parse().ok()
    }

    fn parents_in_tree<'a>(&self, table: &'a Table, id: usize) -> Vec<&'a str> {
        let levels: Vec<_> =
            (0..table.names.len()).filter(|&place| self.depth(&table.names[place]).is_some()).collect();
        let mut ancestors = Vec::new();
        let parents = table.rows.iter().map(|row| {
            ancestors.truncate(levels.iter().position(|&place| !row.cell(place).is_empty()).unwrap_or(0));
            let parent = ancestors.last().copied().unwrap_or("");
            ancestors.push(row.cell(id));
            parent
        });
        parents.collect()
    }
}

pub fn logs_no_time() -> Error {
    Code::InvalidValue.because(
        "no finished item in the file has logged time or a finish date, and story points are a size, not effort. Export \
         the date on which each item was finished too, to learn when work will be done. Or bring the team's sprints: one \
         row a sprint, with the points done and the person-days that the team had, under the header `sprint,points,person_days`",
    )
}
