//! Sorts a table's rows into projects and the rest, and reads the projects' cells.

use std::collections::HashMap;

use super::findings::{Findings, Named, Reason};
use super::footer::Sparse;
use super::source::Source;
use super::table::Row;
use super::trackers::{self, Standing};
use super::values::{Reading, is_blank, spell};
use super::wording::excerpt;
use super::{Error, Import, OpenWork, totals};
use crate::history::{Column, Effort, History, Kind, Project, Role, Value, fold};

pub const MAX_ID_LENGTH: usize = 200;
const STRAYS_NAMED: usize = 5;

/// What is known once only finished projects are left in the table.
pub struct Sorted {
    /// For each row that is left.
    pub efforts: Vec<Effort>,
    pub findings: Findings,
    left_out: Vec<(Row, f64, Reason)>,
    /// The numbers of the rows whose work is open or dropped, and which.
    open_rows: HashMap<usize, bool>,
}

/// A later file may bring only news of open work.
#[derive(PartialEq)]
pub enum Purpose {
    First,
    Later,
}

impl Sorted {
    /// Takes the other rows out of the table, so that they have no say in what its columns are.
    pub fn out_of(source: &mut Source, position: usize, target: &Column, purpose: Purpose) -> Result<Self, Error> {
        let reading = source.reading(position, target)?;
        let mut amounts: Vec<_> =
            source.table.rows.iter().map(|row| reading.read(row.cell(position)).ok()?.number()).collect();
        let mut findings = Findings { warnings: std::mem::take(&mut source.warnings), ..Findings::default() };
        let mut totals = totals::find(&source.table, &amounts, Sparse::IsANote);
        amounts.iter_mut().zip(&totals).filter(|(_, total)| total.is_some()).for_each(|(amount, _)| *amount = None);
        let standings = trackers::standings(source, &amounts, &mut findings)?;
        trackers::remark_on_logged_time(source, &standings, &amounts, &mut findings);

        let work = source.table.rows.iter().zip(&standings).zip(&totals).filter(|(_, total)| total.is_none());
        let open_rows = work.filter_map(|((row, standing), _)| match standing {
            Standing::Open | Standing::Dropped(_) => Some((row.number, *standing != Standing::Open)),
            _ => None,
        });
        let open_rows: HashMap<_, _> = open_rows.collect();
        let (mut efforts, mut left_out) = (Vec::new(), Vec::new());
        for (index, row) in std::mem::take(&mut source.table.rows).into_iter().enumerate() {
            let effort = match (totals[index].take(), &standings[index]) {
                (Some(reason), _) => Err(reason),
                _ if source.table.is_too_wide(&row) => Err(too_wide()),
                (_, Standing::Finished) => effort(reading, row.cell(position), source.is_export()),
                (_, other) => Err(other.reason()),
            };
            match effort {
                Ok(effort) => {
                    efforts.push(effort);
                    source.table.rows.push(row);
                }
                Err(reason) => left_out.push((row, amounts[index].unwrap_or(0.0).max(0.0), reason)),
            }
        }
        if efforts.is_empty() && (purpose == Purpose::First || open_rows.is_empty()) {
            return Err(match left_out.first() {
                _ if source.is_export() && standings.contains(&Standing::Finished) => trackers::logs_no_time(),
                Some((row, ..)) if open_rows.len() == left_out.len() && source.status.is_some() => {
                    let place = source.status.unwrap_or_default();
                    let (name, example) = (&source.table.names[place], row.cell(place));
                    Error::Invalid(format!(
                        "by `{name}`, no row of the file is finished; if some are, say which value means that, such as `done={}`",
                        if example.is_empty() { trackers::BLANK.into() } else { excerpt(example) }
                    ))
                }
                Some((row, _, reason)) => Error::Invalid(format!(
                    "no row of the file can be used; on row {}, {}",
                    row.number,
                    reason.particular.as_ref().unwrap_or(&reason.general)
                )),
                None => Error::Invalid("the file has no rows below its header".into()),
            });
        }
        Ok(Self { efforts, findings, left_out, open_rows })
    }

    /// Reads `columns` from their `places` in the table.
    pub fn read(self, mut source: Source, columns: Vec<Column>, places: &[Option<usize>]) -> Result<Import, Error> {
        let Self { efforts, mut findings, mut left_out, open_rows } = self;
        let mut fields = Fields::new(&source, &columns, places)?;
        let mut ids = Ids::default();
        let mut projects = Vec::with_capacity(efforts.len());
        for (row, effort) in std::mem::take(&mut source.table.rows).into_iter().zip(efforts) {
            let id = fields.id(&row).map(str::to_owned);
            match id.as_deref().map_or(Ok(()), |id| ids.claim(id, row.number)) {
                Ok(()) => projects.push(Project { id, effort, values: fields.values(&row) }),
                Err(reason) => left_out.push((row, effort.get(), reason)),
            }
        }
        left_out.sort_by_key(|(row, ..)| row.number);
        let mut open = Vec::new();
        for (row, effort, reason) in left_out {
            let id =
                fields.id(&row).filter(|id| open_rows.contains_key(&row.number) && ids.claim(id, row.number).is_ok());
            open.extend(id.map(|id| OpenWork {
                id: id.to_owned(),
                spent: effort,
                is_withdrawn: open_rows[&row.number],
            }));
            findings.skip(Named { row: row.number, id: fields.name(&row), effort }, reason);
        }
        findings.warnings.extend(fields.warnings());
        let present = places.iter().map(Option::is_some).collect();
        Ok(Import {
            history: History { columns, projects },
            unit: None,
            dialect: source.dialect,
            findings,
            present,
            other_columns: Vec::new(),
            open,
        })
    }
}

pub fn too_wide() -> Reason {
    "it has more cells than the header; quote any text that holds the separator".into()
}

fn effort(reading: Reading, text: &str, is_export: bool) -> Result<Effort, Reason> {
    let name = &reading.column.name;
    match reading.read(text) {
        Ok(Value::Missing | Value::Number(0.0)) if is_export => Err("it has no logged time".into()),
        Ok(Value::Number(amount)) => Effort::new(amount).ok_or_else(|| {
            Reason::from(format!("{name} is not above zero"))
                .namely(format!("{name} is {}, and must be above zero", excerpt(text)))
        }),
        Ok(_) => Err(format!("{name} is empty").into()),
        Err(_) => Err(Reason::from(format!("{name} is not a number"))
            .namely(format!("{name} is `{}`, which is not a number", excerpt(text)))),
    }
}

#[derive(Default)]
pub struct Ids(HashMap<String, usize>);

impl Ids {
    pub fn claim(&mut self, id: &str, row: usize) -> Result<(), Reason> {
        if id.chars().count() > MAX_ID_LENGTH || id.contains(char::is_control) {
            return Err(format!("its id must be one line of {MAX_ID_LENGTH} characters or fewer").into());
        }
        match *self.0.entry(fold(id).into_owned()).or_insert(row) {
            first if first == row => Ok(()),
            first => {
                Err(Reason::from("its id is on an earlier row")
                    .namely(format!("its id `{id}` is already on row {first}")))
            }
        }
    }
}

/// The columns of a history that a file has.
pub struct Fields<'a> {
    fields: Vec<Field<'a>>,
    id: Option<usize>,
    width: usize,
}

struct Field<'a> {
    reading: Reading<'a>,
    /// In the history, and in the file.
    position: usize,
    place: usize,
    expected: String,
    strays: Vec<String>,
    stray_count: usize,
}

impl Field<'_> {
    /// A cell that cannot be read counts as missing, and is noted.
    fn value(&mut self, row: &Row) -> Value {
        self.reading.read(row.cell(self.place)).unwrap_or_else(|expected| {
            (self.expected, self.stray_count) = (expected, self.stray_count + 1);
            if self.strays.len() < STRAYS_NAMED {
                self.strays.push(format!("`{}` on row {}", excerpt(row.cell(self.place)), row.number));
            }
            Value::Missing
        })
    }
}

impl<'a> Fields<'a> {
    pub fn new(source: &Source, columns: &'a [Column], places: &[Option<usize>]) -> Result<Self, Error> {
        let located = || {
            columns
                .iter()
                .zip(places)
                .enumerate()
                .filter_map(|(position, (column, place))| Some((position, column, (*place)?)))
        };
        let fields = located().filter(|(_, column, _)| column.is_kept());
        let fields = fields.map(|(position, column, place)| {
            Ok(Field {
                reading: source.reading(place, column)?,
                position,
                place,
                expected: String::new(),
                strays: Vec::new(),
                stray_count: 0,
            })
        });
        let id = located().find(|(_, column, _)| column.role == Role::Id).map(|(.., place)| place);
        Ok(Self { fields: fields.collect::<Result<_, _>>()?, id, width: columns.len() })
    }

    pub fn id<'r>(&self, row: &'r Row) -> Option<&'r str> {
        Some(row.cell(self.id?)).filter(|id| !is_blank(id))
    }

    /// What to call a row in a report.
    pub fn name(&self, row: &Row) -> Option<String> {
        self.id(row).or_else(|| row.filled().next().filter(|cell| cell.contains(char::is_alphabetic))).map(excerpt)
    }

    pub fn values(&mut self, row: &Row) -> Vec<Value> {
        let mut values = vec![Value::Missing; self.width];
        self.fields.iter_mut().for_each(|field| values[field.position] = field.value(row));
        values
    }

    /// The values of work to come, as text, which is empty for a blank cell. A number may then be a range.
    pub fn spelled(&mut self, row: &Row) -> Vec<(&'a Column, String)> {
        let spelled = self.fields.iter_mut().map(|field| match field.reading.range(row.cell(field.place)) {
            Some([low, high]) => (field.reading.column, format!("{low}..{high}")),
            None => (field.reading.column, spell(field.reading.column, &field.value(row))),
        });
        spelled.collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter(|field| field.stray_count > 0).map(
            |Field { reading, expected, strays, stray_count, .. }| {
                let more = if *stray_count > strays.len() {
                    format!(" and {} more", stray_count - strays.len())
                } else {
                    String::new()
                };
                let Column { name, kind, .. } = reading.column;
                let mend = if *kind == Kind::Date {
                    String::new()
                } else {
                    format!(" If they are values too, add `categorical={name}`.")
                };
                format!(
                    "A cell of `{name}` must be {expected}, so these count as missing: {}{more}.{mend}",
                    strays.join(", ")
                )
            },
        )
    }
}
