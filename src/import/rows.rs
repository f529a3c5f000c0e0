//! Turns a table's rows into projects, and accounts for each row that is not one.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cell::{self, Reading};
use super::notation::{Evidence, Notation};
use super::table::{Row, Table, excerpt};
use super::{Error, Import};
use crate::history::{Column, Effort, History, Kind, Project, Role, Value, fold};

const MAX_LISTED: usize = 10_000;
const MAX_ID_LENGTH: usize = 200;
const STRAYS_NAMED: usize = 5;
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "subtotal", "sum", "total:"];

/// What a reader noticed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Findings {
    /// The rows that could not be used: the first 10,000 of them.
    pub skipped: Vec<Skipped>,
    /// How many rows could not be used.
    pub skipped_count: usize,
    pub warnings: Vec<String>,
}

/// A row that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    /// As a spreadsheet numbers it. In JSON, the project's place in the list, from 1.
    #[schema(example = 14)]
    pub row: usize,
    #[schema(example = "effort is empty")]
    pub reason: String,
}

impl Findings {
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    fn skip(&mut self, row: usize, reason: String) {
        self.skipped_count += 1;
        if self.skipped.len() < MAX_LISTED {
            self.skipped.push(Skipped { row, reason });
        }
    }
}

/// Reads `columns` from their `sources` in the table.
pub fn read(
    table: &Table,
    columns: Vec<Column>,
    sources: &[Option<usize>],
    asked: Notation,
    earlier: Notation,
    mut findings: Findings,
) -> Result<Import, Error> {
    let (fields, notation) = fields(table, &columns, sources, asked, earlier)?;
    let mut reader = RowReader { table, fields, width: columns.len(), rows_by_id: HashMap::new(), summed: 0.0 };
    let mut projects = Vec::with_capacity(table.rows.len());
    for row in &table.rows {
        match reader.project(row) {
            Ok(project) => projects.push(project),
            Err(reason) => findings.skip(row.number, reason),
        }
    }
    if projects.is_empty() {
        return Err(Error::Invalid(match findings.skipped.first() {
            Some(Skipped { row, reason }) => format!("no row of the file can be used; on row {row}, {reason}"),
            None => "the file has no rows below its header".into(),
        }));
    }
    findings.warnings.extend(reader.fields.iter().filter_map(Field::stray_warning));
    let present = sources.iter().map(Option::is_some).collect();
    Ok(Import { history: History { columns, projects }, notation, findings, present })
}

/// A column that is read, with its place in the history and in the file.
struct Field<'a> {
    column: &'a Column,
    position: usize,
    source: usize,
    reading: Reading,
    strays: Vec<String>,
    stray_count: usize,
}

fn fields<'a>(
    table: &Table,
    columns: &'a [Column],
    sources: &[Option<usize>],
    asked: Notation,
    earlier: Notation,
) -> Result<(Vec<Field<'a>>, Notation), Error> {
    let used = || {
        let located = columns.iter().zip(sources).enumerate();
        located.filter_map(|(position, (column, source))| {
            Some((position, column, source.filter(|_| column.role != Role::Ignored)?))
        })
    };
    let of_kind = |kind| used().filter(move |(_, column, _)| column.kind == kind).map(|(_, _, source)| source);
    let numbers: HashMap<_, _> =
        of_kind(Kind::Number).map(|source| (source, Evidence::of_numbers(table, source))).collect();
    let dates: HashMap<_, _> = of_kind(Kind::Date).map(|source| (source, Evidence::of_dates(table, source))).collect();
    let of_file = Notation {
        decimal: asked.decimal.or(Evidence::agreed(numbers.values())).or(earlier.decimal),
        dates: asked.dates.or(Evidence::agreed(dates.values())).or(earlier.dates),
    };
    let fields = used().map(|(position, column, source)| {
        let reading = match column.kind {
            Kind::Number => {
                Reading::Number(numbers[&source].decimal(asked.decimal, of_file.decimal, table.semicolons)?)
            }
            Kind::Date => Reading::Date(dates[&source].order(asked.dates, of_file.dates)?),
            Kind::Category | Kind::Text => Reading::Text,
            Kind::Labels => Reading::Labels,
        };
        Ok(Field { column, position, source, reading, strays: Vec::new(), stray_count: 0 })
    });
    Ok((fields.collect::<Result<_, _>>()?, of_file))
}

impl Field<'_> {
    fn effort(&self, row: &Row) -> Result<Effort, String> {
        let (name, text) = (&self.column.name, row.cell(self.source));
        match self.reading.read(text) {
            Ok(Value::Number(amount)) => {
                Effort::new(amount).ok_or_else(|| format!("{name} is {text}, and must be above zero"))
            }
            Ok(_) => Err(format!("{name} is empty")),
            Err(expected) => Err(format!("{name} is `{}`, which is not {expected}", excerpt(text))),
        }
    }

    fn value(&mut self, row: &Row) -> Value {
        let text = row.cell(self.source);
        match self.reading.read(text) {
            // Trackers write 0 where nobody gave an estimate.
            Ok(Value::Number(estimate)) if self.column.role == Role::Estimate && estimate <= 0.0 => Value::Missing,
            Ok(value) => value,
            Err(_) => {
                self.stray_count += 1;
                if self.strays.len() < STRAYS_NAMED {
                    self.strays.push(format!("`{}` on row {}", excerpt(text), row.number));
                }
                Value::Missing
            }
        }
    }

    fn stray_warning(&self) -> Option<String> {
        let holds = if self.column.kind == Kind::Date { "dates" } else { "numbers" };
        let more = match self.stray_count - self.strays.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        (self.stray_count > 0).then(|| {
            format!(
                "Column `{}` holds {holds}, so these count as missing: {}{more}.",
                self.column.name,
                self.strays.join(", ")
            )
        })
    }
}

struct RowReader<'a> {
    table: &'a Table,
    fields: Vec<Field<'a>>,
    width: usize,
    rows_by_id: HashMap<String, usize>,
    /// The effort of the projects so far, by which a totals row is known.
    summed: f64,
}

impl RowReader<'_> {
    fn project(&mut self, row: &Row) -> Result<Project, String> {
        let named = self.table.names.len();
        if row.cells.iter().skip(named).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "it has more cells than the header's {named}; quote any text that holds the separator"
            ));
        }
        let with_role = |role| self.fields.iter().find(|field| field.column.role == role);
        let effort = with_role(Role::Target).ok_or("there is no target column")?.effort(row)?;
        if self.is_total(row, effort) {
            return Err("it is a total of other rows".into());
        }
        let id = with_role(Role::Id).map(|field| row.cell(field.source)).filter(|id| !cell::is_blank(id));
        if let Some(id) = id {
            self.claim(id, row.number)?;
        }
        let mut values = vec![Value::Missing; self.width];
        for field in self.fields.iter_mut().filter(|field| !matches!(field.column.role, Role::Target | Role::Id)) {
            values[field.position] = field.value(row);
        }
        self.summed += effort.get();
        Ok(Project { id: id.map(str::to_owned), effort, values })
    }

    fn claim(&mut self, id: &str, row: usize) -> Result<(), String> {
        if id.chars().count() > MAX_ID_LENGTH || id.contains(char::is_control) {
            return Err(format!("its id must be one line of {MAX_ID_LENGTH} characters or fewer"));
        }
        match *self.rows_by_id.entry(fold(id).into_owned()).or_insert(row) {
            first if first == row => Ok(()),
            first => Err(format!("its id `{id}` is already on row {first}")),
        }
    }

    /// Two signs of three make a totals row: it says so, it has gaps, and it adds up.
    fn is_total(&self, row: &Row, effort: Effort) -> bool {
        let first = row.cells.iter().map(str::trim).find(|cell| !cell.is_empty()).unwrap_or("");
        let says_so = TOTALS.iter().any(|word| first.eq_ignore_ascii_case(word));
        let has_gaps = (0..self.table.names.len()).any(|column| row.cell(column).is_empty());
        let is_last = self.table.rows.last().is_some_and(|last| last.number == row.number);
        let adds_up = is_last && self.table.rows.len() > 4 && (effort.get() / self.summed - 1.0).abs() < 1e-3;
        [says_so, has_gaps, adds_up].into_iter().filter(|sign| *sign).count() >= 2
    }
}
