//! A tracker's export: telling whose it is, and making a plain table of it.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;

use super::status::is_date;
use super::table::{Row, SUBITEMS, Table};
use crate::error::{Code, Error};
use crate::history::{Kind, TimeUnit, fold};
use crate::language::english_headings;
use crate::stats::summary::{quantile, sorted};
use crate::trackers::{Columns, Field, Names, Tracker, Vendor};
use crate::values::{DateOrder, Decimal, numbers};

impl Names {
    pub(in crate::import) fn find(self, table: &Table) -> Option<usize> {
        self.positions(table).next()
    }

    /// A column of dates that no row has may hold a word such as `NA`.
    pub(in crate::import) fn holding_dates(self, table: &Table) -> Option<usize> {
        self.positions(table).find(|&place| table.filled(place).any(is_date))
    }

    pub(in crate::import) fn positions(self, table: &Table) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|name| table.heading(name))
    }
}

pub fn tracker_of(table: &Table) -> Tracker {
    let is_met = |signature: &&[Names]| signature.iter().all(|names| names.find(table).is_some());
    Tracker::with_exports()
        .find(|tracker| tracker.vendor().columns.signatures.iter().any(is_met))
        .unwrap_or(Tracker::NONE)
}

/// Whether some tracker's export has a column of this name.
pub fn is_heading(cell: &str) -> bool {
    static HEADINGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let particular = |Vendor { columns, .. }: &'static Vendor| {
            columns.signatures.iter().map(|signature| signature[0]).chain([columns.spent])
        };
        let names = Tracker::with_exports().map(Tracker::vendor).flat_map(particular);
        names.flat_map(|names| names.0).map(|name| fold(name).into_owned()).collect()
    });
    HEADINGS.contains(&*fold(cell)) || english_headings(cell).iter().any(|english| HEADINGS.contains(&*fold(english)))
}

impl Vendor {
    /// Merges columns of one name into a list, and writes each length of time with its unit.
    pub(in crate::import) fn tidy(&self, table: Table, warnings: &mut Vec<String>) -> Result<Table, Error> {
        if self.columns.signatures.is_empty() || self.columns.are_free {
            return table.refuse_repeated_names().map(|()| self.items_of_board(table, warnings));
        }
        warnings.extend(self.caveat.map(String::from));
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
        let bare_unit = self.bare_unit(&table, warnings);
        let Columns { spent, remaining, other_times, .. } = self.columns;
        let times = [spent, self.columns.field(Field::Estimate), remaining, other_times];
        let kind = |name: &str| {
            times
                .iter()
                .any(|names| names.has(name))
                .then_some(Kind::Number)
                .or_else(|| self.columns.feature_kind(name).filter(|kind| *kind == Kind::Labels))
        };
        let kinds: Vec<_> = tidied.names.iter().map(|name| kind(name)).collect();
        for (index, row) in table.rows.iter().enumerate() {
            let cells = merged.values().zip(&kinds).map(|((_, places), kind)| {
                let mut cells = places.iter().map(|&place| row.cell(place)).filter(|cell| !cell.is_empty());
                match kind {
                    // In Polish, Redmine has one heading for an issue's own time and for its total, which comes second.
                    Some(Kind::Number) => with_unit(cells.next().unwrap_or_default(), bare_unit),
                    Some(_) => cells.map(unbracketed).collect::<Vec<_>>().join(", "),
                    // A name's indent may be all that shows its place in an outline.
                    None if places.len() == 1 => row.cells.get(places[0]).unwrap_or_default().to_owned(),
                    None => cells.collect::<Vec<_>>().join(", "),
                }
            });
            let beyond = row.cells.iter().skip(table.names.len()).map(str::to_owned);
            tidied.add_row(Row {
                number: row.number,
                cells: cells.chain(tree.as_ref().map(|parents| parents[index].to_owned())).chain(beyond).collect(),
            })?;
        }
        Ok(tidied)
    }

    /// Takes out the titles and sums of a board's groups, and subitems, whose cells are of other columns.
    fn items_of_board(&self, mut table: Table, warnings: &mut Vec<String>) -> Table {
        let (Some(title), id) = (self.columns.title.find(&table), self.columns.id.find(&table)) else { return table };
        let parents = table.rows.iter().filter(|row| row.cell(title) == SUBITEMS).count();
        table.rows.retain(|row| {
            !["", SUBITEMS].contains(&row.cell(title))
                && id.map_or(row.filled().count() > 1, |id| !row.cell(id).is_empty())
        });
        warnings.extend((parents > 0).then(|| {
            format!("Items that have subitems: {parents}. The time of those counts only where the item's own column includes it.")
        }));
        table
    }

    /// People often turn an export's seconds into hours before they pass it on. Nobody logs less than a minute.
    fn bare_unit(&self, table: &Table, warnings: &mut Vec<String>) -> Option<TimeUnit> {
        let cells = [self.columns.spent, self.columns.field(Field::Estimate)]
            .into_iter()
            .filter_map(|names| names.find(table))
            .flat_map(|place| table.sample(place));
        let amounts = cells.map(unquoted).filter_map(|cell| {
            [Decimal::Point, Decimal::Comma]
                .into_iter()
                .filter_map(|decimal| numbers::parse(cell, decimal))
                .reduce(f64::max)
        });
        let amounts = sorted(amounts.filter(|amount| *amount > 0.0));
        let small = self.columns.bare_unit.filter(|unit| unit.seconds() <= 1.0);
        if let Some(unit) = small.filter(|_| !amounts.is_empty() && quantile(&amounts, 0.5) < 300.0) {
            warnings.push(format!(
                "{} exports time in {unit}, but these figures are too small for that, so they are taken as they stand.",
                self.name
            ));
            return None;
        }
        self.columns.bare_unit
    }

    /// Where no date shows the order: English exports on a 12-hour clock start with the month, and the rest with the day.
    pub(in crate::import) fn usual_date_order(&self, table: &Table, warnings: &mut Vec<String>) -> Option<DateOrder> {
        let dates = [self.columns.created, self.columns.finished, self.columns.planned_finish]
            .into_iter()
            .filter_map(|names| names.find(table))
            .flat_map(|place| table.filled(place).next());
        let example = dates.into_iter().find(|date| {
            date.split('/').nth(1).is_some_and(|middle| middle.parse::<u8>().is_ok()) && date.find('/') < Some(3)
        })?;
        let (order, first) = match () {
            () if example.split(' ').any(|word| ["AM", "PM"].contains(&word)) => (DateOrder::Mdy, "month"),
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

/// ClickUp puts quotation marks around some of its figures.
fn unquoted(cell: &str) -> &str {
    cell.trim_matches(['"', ' '])
}

/// ClickUp writes a list as `[api,web]`.
fn unbracketed(cell: &str) -> &str {
    cell.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(cell)
}

/// OpenProject may follow a time with its total: `10h · Σ 15h`.
fn with_unit(cell: &str, bare_unit: Option<TimeUnit>) -> String {
    let cell = unquoted(cell.split('·').next().unwrap_or_default());
    match bare_unit.zip(numbers::parse_either(cell)) {
        None => cell.to_owned(),
        Some((TimeUnit::Milliseconds, amount)) => format!("{}s", (amount / 1e3).round()),
        Some((unit, _)) => format!("{cell} {unit}"),
    }
}

pub fn logs_no_time() -> Error {
    Code::InvalidValue.because(
        "no finished item in the file has logged time or a finish date, and story points are a size, not effort. Export \
         the date on which each item was finished too, to learn when work will be done. Or upload a timesheet, and add this file to it. Or bring the team's sprints: one \
         row a sprint, with the points done and the person-days that the team had, under the header `sprint,points,person_days`",
    )
}
