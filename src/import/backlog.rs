//! A file of work to come, read by the columns of a history.

use std::str::FromStr;

use chrono::NaiveDate;

use super::columns::Name;
use super::findings::{Findings, Named, Reason};
use super::footer::Sparse;
use super::rows::{Fields, Ids, too_wide};
use super::source::Source;
use super::status::mostly;
use super::table::{Row, Table};
use super::trackers::{self, Standing};
use super::values::{dates, is_blank, labels};
use super::wording::{excerpt, list, suggest};
use super::{DAYS_OPEN, Dialect, Error, Work, totals};
use crate::history::{Column, Kind, Role, fold};

/// Picks rows by a cell: `NAME=VALUE` or `NAME!=VALUE`.
#[derive(Clone, Debug)]
pub struct Filter {
    column: String,
    value: String,
    is_negated: bool,
}

impl FromStr for Filter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write it as COLUMN=VALUE or COLUMN!=VALUE")?;
        Ok(Self {
            column: name.trim_end_matches('!').into(),
            value: fold(value).into(),
            is_negated: name.ends_with('!'),
        })
    }
}

impl Filter {
    /// A cell that lists several values matches any of them.
    fn matches(&self, cell: &str) -> bool {
        std::iter::once(cell).chain(labels(cell)).any(|value| fold(value) == self.value)
    }
}

/// Which rows to take, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// Those on one column are alternatives; those on several must all hold.
    pub filters: &'a [Filter],
    pub group_by: Option<&'a str>,
    /// Whether the rows are rival descriptions of one project, and so may share its id.
    pub are_rivals: bool,
}

#[derive(Debug)]
pub struct Backlog {
    /// Of the columns that are worth showing beside the estimates.
    pub names: Vec<String>,
    /// Of all its columns.
    pub headings: Vec<String>,
    pub items: Vec<Item>,
    pub findings: Findings,
}

#[derive(Debug)]
pub struct Item {
    /// Its id, or else its first words or its row.
    pub name: String,
    /// The start of its first free text.
    pub title: Option<String>,
    /// One for each of the backlog's names.
    pub cells: Vec<String>,
    pub work: Work,
    pub group: Option<String>,
}

impl Backlog {
    /// Takes the open rows that the filters pick, each id once.
    pub fn read(
        bytes: &[u8],
        columns: &[Column],
        (asked, earlier): (&Dialect, &Dialect),
        Selection { filters, group_by, are_rivals }: Selection,
        today: NaiveDate,
    ) -> Result<Self, Error> {
        let predictors = || columns.iter().filter(|column| column.role.predicts());
        let source = Source::open(bytes, asked, Some(earlier), &|cell| {
            predictors().any(|column| fold(&column.name) == fold(cell))
        })?;
        let table = &source.table;
        let places: Vec<_> = columns.iter().map(|column| table.position(&column.name)).collect();
        if predictors().next().is_some() && predictors().all(|column| table.position(&column.name).is_none()) {
            return Err(Error::UnknownName(format!(
                "the backlog has none of the model's features: {}",
                list(predictors().map(|column| &*column.name))
            )));
        }
        let filters = filters
            .iter()
            .map(|filter| Ok((table.require("where", &filter.column)?, filter)))
            .collect::<Result<Vec<_>, Error>>()?;
        let group_by = group_by.map(|name| table.require("group-by", name)).transpose()?;
        let is_used = |place| {
            columns.iter().zip(&places).any(|(column, own)| *own == Some(place) && column.role != Role::Ignored)
        };
        let shown: Vec<_> = (0..table.names.len())
            .filter(|&place| !source.is_export() || is_used(place) || group_by == Some(place))
            .collect();

        let mut findings = Findings { warnings: source.warnings.clone(), ..Findings::default() };
        let (refusals, spent) = refusals(&source, columns, &places, &mut findings)?;
        let mut fields = Fields::new(&source, columns, &places)?;
        let is_title = |column: &Column| column.role.predicts() && column.kind == Kind::Text;
        let title = columns.iter().zip(&places).find_map(|(column, place)| place.filter(|_| is_title(column)));
        let (mut items, mut ids) = (Vec::new(), Ids::default());
        for ((row, refusal), spent) in
            table.rows.iter().zip(refusals).zip(spent).filter(|((row, _), _)| is_picked(row, &filters))
        {
            let is_remark = row.filled().count() == 1
                && table.names.len() > 1
                && predictors()
                    .filter_map(|column| table.position(&column.name))
                    .all(|place| row.cell(place).is_empty());
            let refusal = refusal
                .or_else(|| is_remark.then(|| "it has no feature, so it is taken as a heading or a note".into()))
                .or_else(|| ids.claim(fields.id(row).filter(|_| !are_rivals)?, row.number).err());
            if let Some(reason) = refusal {
                findings.skip(Named { row: row.number, id: fields.name(row), effort: 0.0 }, reason);
                continue;
            }
            let days_open = table.position(DAYS_OPEN).map(|place| row.cell(place));
            let features = features(columns, fields.spelled(row), days_open, today);
            items.push(Item {
                title: title.map(|place| excerpt(row.cell(place))),
                name: fields.name(row).unwrap_or_else(|| format!("row {}", row.number)),
                cells: shown.iter().map(|&place| row.cell(place).to_owned()).collect(),
                work: Work { id: fields.id(row).map(str::to_owned), features, spent },
                group: group_by.map(|place| row.cell(place).to_owned()),
            });
        }
        findings.warnings.extend(
            fields
                .warnings()
                .chain(lacking(table, columns))
                .chain(filters.iter().filter_map(|filter| unmatched(table, filter))),
        );
        if items.is_empty() {
            return Err(nothing_open(table, &filters, &findings));
        }
        let names = shown.iter().map(|&place| table.names[place].clone()).collect();
        Ok(Self { names, headings: table.names.clone(), items, findings })
    }
}

type Amounts = Vec<Option<f64>>;

/// For each row, why it is not open work, and the effort that it has used. With no status, work is finished
/// once it has an effort, unless all of it has.
fn refusals(
    source: &Source,
    columns: &[Column],
    places: &[Option<usize>],
    findings: &mut Findings,
) -> Result<(Vec<Option<Reason>>, Amounts), Error> {
    let rows = &source.table.rows;
    let amounts = |is_wanted: &dyn Fn(&Column) -> bool| -> Result<Amounts, Error> {
        let Some((column, place)) =
            columns.iter().zip(places).find_map(|(column, place)| Some((column, place.filter(|_| is_wanted(column))?)))
        else {
            return Ok(vec![None; rows.len()]);
        };
        let reading = source.reading(place, column)?;
        Ok(rows.iter().map(|row| reading.read(row.cell(place)).ok()?.number()).collect())
    };
    let mut spent = amounts(&|column| column.role == Role::Target)?;
    let sizes = amounts(&|column| column.role.predicts() && column.kind == Kind::Number)?;
    let [by_size, by_effort] = [&sizes, &spent].map(|figures| totals::find(&source.table, figures, Sparse::IsAProject));
    let totals: Vec<_> = by_size.into_iter().zip(by_effort).map(|(by_size, by_effort)| by_size.or(by_effort)).collect();
    spent.iter_mut().zip(&totals).filter(|(_, total)| total.is_some()).for_each(|(spent, _)| *spent = None);
    let has_status = trackers::has_status(source);
    let (standings, parents) = (trackers::standings(source, &spent, findings)?, trackers::parents(source));
    let is_mixed = spent.iter().zip(&totals).any(|(spent, total)| spent.is_none() && total.is_none());
    let refusals = (0..rows.len()).map(|index| match &standings[index] {
        _ if totals[index].is_some() => totals[index].clone(),
        _ if source.table.is_too_wide(&rows[index]) => Some(too_wide()),
        _ if !has_status => {
            (is_mixed && spent[index].is_some_and(|spent| spent > 0.0)).then(|| Standing::Finished.reason())
        }
        Standing::Open => {
            let has_open_children = parents[index].iter().flatten().any(|&child| standings[child] == Standing::Open);
            has_open_children.then(|| "its open children are listed, and carry its work".into())
        }
        Standing::OnChildren | Standing::RollUp => Some(Standing::Finished.reason()),
        other => Some(other.reason()),
    });
    let so_far = match spent_so_far(source, columns)? {
        Some(so_far) => so_far,
        None if has_status
            && places.iter().zip(columns).any(|(place, column)| place.is_some() && column.role == Role::Target) =>
        {
            spent.iter().map(|spent| Some(spent.unwrap_or(0.0).max(0.0))).collect()
        }
        None => vec![None; rows.len()],
    };
    Ok((refusals.collect(), so_far))
}

/// From a column that is there to say so, such as `Spent` or `Hours so far`.
fn spent_so_far(source: &Source, columns: &[Column]) -> Result<Option<Amounts>, Error> {
    let table = &source.table;
    let is_free =
        |name: &str| !columns.iter().any(|column| column.role != Role::Ignored && fold(&column.name) == fold(name));
    // An export also has the sum of an item's and its children's time, under such a name.
    let says_it = |name: &str| {
        if source.is_export() {
            Name::of(name).is_effort_so_far() || fold(name) == "spent"
        } else {
            Name::of(name).is_effort_used()
        }
    };
    let places = (0..table.names.len()).filter(|&place| is_free(&table.names[place]) && says_it(&table.names[place]));
    let places: Vec<_> = places
        .filter(|&place| {
            mostly(&table.sample(place), |cell| {
                cell.contains(|mark: char| mark.is_ascii_digit()) && !dates::is_date(cell)
            })
        })
        .collect();
    let (place, target) = match (&places[..], Role::Target.among(columns)) {
        (&[place], Some(target)) => (place, &columns[target]),
        ([_, _, ..], _) => {
            let names = list(places.iter().map(|&place| table.names[place].as_str()));
            return Err(Error::Ambiguous(format!(
                "the effort used so far could be any of {names}; keep one, and rename the others"
            )));
        }
        _ => return Ok(None),
    };
    let column =
        Column { written_in: Name::of(&table.names[place]).time_unit().or(target.written_in), ..target.clone() };
    let reading = source.reading(place, &column)?;
    let amounts = source.table.rows.iter().map(|row| match reading.read(row.cell(place)).map(|value| value.number()) {
        Ok(spent @ (None | Some(0.0..))) => Ok(spent),
        _ => Err(Error::Invalid(format!(
            "on row {}, `{}` must be a number, zero or more, not `{}`",
            row.number,
            source.table.names[place],
            excerpt(row.cell(place))
        ))),
    });
    amounts.collect::<Result<_, _>>().map(Some)
}

fn is_picked(row: &Row, filters: &[(usize, &Filter)]) -> bool {
    filters.iter().all(|&(place, filter)| {
        let mut alternatives = filters.iter().filter(|(other, filter)| *other == place && !filter.is_negated);
        if filter.is_negated {
            !filter.matches(row.cell(place))
        } else {
            alternatives.any(|(_, filter)| filter.matches(row.cell(place)))
        }
    })
}

fn features(
    columns: &[Column],
    spelled: Vec<(&Column, String)>,
    days_open: Option<&str>,
    today: NaiveDate,
) -> Vec<(String, String)> {
    let since_created = || {
        let created = spelled.iter().find(|(column, _)| column.role == Role::Created)?.1.parse::<NaiveDate>().ok()?;
        Some((today - created).num_days().max(0).to_string())
    };
    let has_dates = Column::have_both_dates(columns);
    let days_open = days_open.filter(|days| !is_blank(days)).map(str::to_owned).or_else(since_created);
    let given = spelled.into_iter().filter(|(column, _)| column.role.predicts());
    let given = given.map(|(column, text)| (column.name.clone(), text));
    given.chain(days_open.filter(|_| has_dates).map(|days| (DAYS_OPEN.to_owned(), days))).collect()
}

/// A feature under another name would otherwise go unnoticed.
fn lacking(table: &Table, columns: &[Column]) -> Option<String> {
    let lacking: Vec<_> = columns
        .iter()
        .filter(|column| column.role.predicts() && table.position(&column.name).is_none())
        .map(|column| &*column.name)
        .collect();
    let unused: Vec<_> = table
        .names
        .iter()
        .filter(|name| !columns.iter().any(|column| fold(&column.name) == fold(name)))
        .map(String::as_str)
        .collect();
    let hint = if unused.is_empty() {
        String::new()
    } else {
        format!(" If that is one of {}, rename the column.", list(unused))
    };
    (!lacking.is_empty()).then(|| format!("The backlog has no {}, so the ranges are wider.{hint}", list(lacking)))
}

fn unmatched(table: &Table, (place, filter): &(usize, &Filter)) -> Option<String> {
    (!table.rows.iter().any(|row| filter.matches(row.cell(*place)))).then(|| {
        let known: indexmap::IndexSet<_> = table.sample(*place).into_iter().flat_map(labels).collect();
        format!(
            "no row has `{}` in `{}`; {}",
            excerpt(&filter.value),
            filter.column,
            suggest(&filter.value, known.iter().copied(), "values")
        )
    })
}

fn nothing_open(table: &Table, filters: &[(usize, &Filter)], findings: &Findings) -> Error {
    let no_open_work = || {
        findings
            .skipped
            .first()
            .map(|skipped| format!("the backlog has no open work; on row {}, {}", skipped.row, skipped.reason))
    };
    Error::Invalid(
        filters
            .iter()
            .find_map(|filter| unmatched(table, filter))
            .or_else(no_open_work)
            .unwrap_or_else(|| "the filters leave no rows".into()),
    )
}
