//! Whether a table's rows are entries, and what they are to be added up by.

use super::codes::Codes;
use super::sheet::Sheet;
use crate::error::{Code, Error};
use crate::import::heading::Name;
use crate::import::status::mostly;
use crate::stats::random::spaced;
use crate::stats::summary::{quantile, sorted};
use crate::values::{is_duration, is_number};

/// As `group_by`, it says that each row is an item of its own.
pub const NO_GROUPS: &str = "none";
/// Fewer items than this cannot be learned from.
const ENOUGH_ITEMS: usize = 8;
/// Rows of one name that are usually further apart may be work that recurs.
const USUAL_GAP_DAYS: f64 = 14.0;
const SAMPLE: usize = 20_000;

/// What a timesheet's rows belong to.
pub struct Tasks {
    /// From the widest to the narrowest, such as client, project and task.
    pub places: Vec<usize>,
    /// Whether it goes by the key in the last of those, such as `PAY-12` in `PAY-12 Refunds`.
    pub by_key: bool,
    pub codes: Codes,
}

impl Tasks {
    pub fn by(sheet: &Sheet, places: Vec<usize>, by_key: bool) -> Option<Self> {
        let (&last, outer) = places.split_last()?;
        let codes = Codes::of_part(sheet.table, last, if by_key { issue_key } else { Some });
        let codes = outer.iter().fold(codes, |codes, &place| codes.within(&Codes::of(sheet.table, place)));
        Some(Self { places, by_key, codes })
    }

    pub fn place(&self) -> usize {
        self.places[self.places.len() - 1]
    }

    /// Whether its cells are keys, as against names.
    pub fn holds_keys(&self, sheet: &Sheet) -> bool {
        let is_key = |cell: &str| !cell.contains(' ') && cell.contains(|mark: char| mark.is_ascii_digit());
        sheet.names[self.place()].is_key() || mostly(&sheet.table.sample(self.place()), is_key)
    }

    /// Two projects may each have a task of one name or number.
    fn scoped(self, sheet: &Sheet, outer: impl IntoIterator<Item = usize>) -> Self {
        let outer: Vec<_> = outer.into_iter().collect();
        let codes = outer.iter().fold(self.codes.clone(), |codes, &place| codes.within(&Codes::of(sheet.table, place)));
        if (self.by_key || self.holds_keys(sheet)) && 10 * codes.count() <= 11 * self.codes.count() {
            return self;
        }
        Self { places: [outer, self.places].concat(), codes, ..self }
    }
}

/// `PAY-12` or the `12` of `#12`, wherever in a text it stands.
pub fn issue_key(text: &str) -> Option<&str> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_project = |text: &str| {
        text.starts_with(|mark: char| mark.is_ascii_uppercase()) && !text.contains(char::is_lowercase) && text.len() > 1
    };
    text.split(|mark: char| !mark.is_ascii_alphanumeric() && !matches!(mark, '-' | '#' | '_')).find_map(|word| {
        let numbered = word.rsplit_once('#').map(|(_, number)| number).filter(|number| is_number(number));
        let keyed = || word.split_once('-').filter(|(project, number)| is_project(project) && is_number(number));
        numbered.or_else(|| keyed().map(|_| word))
    })
}

/// The column in which most rows name an issue, for a timesheet that is to be joined to a tracker's items.
pub fn keyed(sheet: &Sheet) -> Option<Tasks> {
    let as_they_are = sheet.named(Name::is_task).filter_map(|place| Tasks::by(sheet, vec![place], false));
    let mut found: Vec<_> = with_keys(sheet).collect();
    found.extend(as_they_are.filter(|tasks| tasks.holds_keys(sheet)));
    found.into_iter().min_by_key(|tasks| std::cmp::Reverse(tasks.codes.filled()))
}

fn with_keys(sheet: &Sheet) -> impl Iterator<Item = Tasks> {
    let has_keys = |place: &usize| sheet.table.sample(*place).into_iter().any(|cell| issue_key(cell).is_some());
    let places = sheet.named(Name::is_task).chain(sheet.named(Name::is_note)).filter(has_keys);
    places.filter_map(|place| Tasks::by(sheet, vec![place], true))
}

/// The narrowest thing that rows name: an issue, a task, or else a project.
pub fn narrowest(sheet: &Sheet) -> Result<Option<Tasks>, Error> {
    let filled = |is| {
        let all = sheet.named(is).filter_map(|place| Tasks::by(sheet, vec![place], false));
        all.filter(|tasks| tasks.codes.is_mostly_filled())
    };
    let client = sheet.named(Name::is_client).next();
    let project = filled(Name::is_project).min_by_key(|tasks| tasks.holds_keys(sheet));
    let project = project.map(|project| project.scoped(sheet, client));
    let outer = project.as_ref().map_or(Vec::from_iter(client), |project| project.places.clone());
    let is_task = |tasks: &Tasks| !is_activity(sheet, tasks, project.as_ref());

    let keyed = with_keys(sheet).find(|tasks| tasks.codes.is_mostly_filled());
    let task = keyed.or_else(|| filled(Name::is_task).filter(is_task).min_by_key(|tasks| !tasks.holds_keys(sheet)));
    if let Some(task) = task {
        return Ok(Some(task.scoped(sheet, outer)));
    }
    // Some timers have no tasks, so people write the task as each entry's description.
    let projects = project.as_ref().map_or(0, |project| project.codes.count());
    let names_tasks = |notes: &Tasks| {
        let count = notes.codes.count();
        count >= ENOUGH_ITEMS && 2 * count > 3 * projects && 2 * count <= notes.codes.filled() && is_task(notes)
    };
    match (filled(Name::is_note).find(names_tasks).filter(|_| sheet.day.is_some()), project) {
        (Some(notes), Some(project)) if projects >= ENOUGH_ITEMS => {
            let [notes, project] = [notes, project].map(|tasks| &sheet.table.names[tasks.place()]);
            Err(Code::Ambiguous
                .because(format!("the rows are time entries, and could be added up by `{project}` or by `{notes}`"))
                .remedy("group_by", project, "to forecast whole projects")
                .remedy("group_by", notes, "if that names the tasks"))
        }
        (Some(notes), _) => Ok(Some(notes.scoped(sheet, outer))),
        (None, project) => Ok(project.or_else(|| filled(Name::is_task).next()).or_else(|| filled(Name::is_key).next())),
    }
}

/// `Design` and `Testing` come back in project after project, or all through the file.
fn is_activity(sheet: &Sheet, tasks: &Tasks, projects: Option<&Tasks>) -> bool {
    let count = tasks.codes.count();
    let is_shared = projects.is_some_and(|Tasks { codes: projects, .. }| {
        tasks.codes.within(projects).count() >= 2 * count && projects.count() >= count.min(ENOUGH_ITEMS)
    });
    let is_one_of_few =
        || count < ENOUGH_ITEMS && tasks.codes.filled() >= ENOUGH_ITEMS * count && !tasks.holds_keys(sheet);
    is_shared || is_one_of_few() && lasts_throughout(sheet, &tasks.codes)
}

fn lasts_throughout(sheet: &Sheet, codes: &Codes) -> bool {
    let days = days_of_each(sheet, codes);
    let span = |days: &[f64]| days.last().zip(days.first()).map_or(0.0, |(last, first)| last - first);
    2.0 * quantile(&sorted(days.iter().map(|days| span(days))), 0.5) > span(&sorted(days.concat()))
}

/// For each value, the days of some of its rows, in order.
fn days_of_each(sheet: &Sheet, codes: &Codes) -> Vec<Vec<f64>> {
    let mut days = vec![Vec::new(); codes.count()];
    for row in spaced(codes.of_row.len(), SAMPLE) {
        codes.of_row[row].into_iter().for_each(|code| days[code as usize].extend(sheet.rough_day(row)));
    }
    days.into_iter().map(sorted).collect()
}

/// Whether rows that name one task are parts of it. Refuses a table that may as well have a task in each row.
pub fn are_entries(sheet: &Sheet, tasks: &Tasks) -> Result<bool, Error> {
    let Tasks { codes, .. } = tasks;
    let varies = |place: usize| !codes.settles(sheet.table, place);
    // A row with an estimate or a size of its own is a task of its own.
    let is_planned = |name: &Name| name.is_estimate() || name.is_size() || name.is_points();
    if sheet.named(is_planned).any(varies) {
        return Ok(false);
    }
    let names_tasks = !sheet.names[tasks.place()].is_project() && !sheet.names[tasks.place()].is_client();
    let has_own_features = || {
        let is_of_an_entry = |name: &Name| {
            name.is_of_an_entry()
                || name.is_of_a_person()
                || name.is_note()
                || name.is_time_worked()
                || name.is_finish()
        };
        let is_figure = |place: usize| mostly(&sheet.table.sample(place), |cell| is_number(cell) || is_duration(cell));
        (0..sheet.names.len()).any(|place| {
            let name = &sheet.names[place];
            !is_of_an_entry(name)
                && !name.is_task()
                && !sheet.people.contains(&place)
                && !(name.is_money() && is_figure(place))
                && varies(place)
        })
    };
    let Some(day) = sheet.day else {
        let (repeated, shared) = codes.varying(|first, row| sheet.are_of_two_people(first, row));
        return Ok(shared >= 2 && 10 * shared >= 8 * repeated && (names_tasks || !has_own_features()));
    };
    let cell = |row: usize| sheet.table.rows[row].cell(day);
    let differs = |first, row| cell(first) != cell(row) || sheet.are_of_two_people(first, row);
    let continued = codes.repeats().filter(|&(_, first, row)| differs(first, row)).count();
    if sheet.names[day].is_work_date() {
        return Ok(true);
    } else if continued < 2 || 10 * continued < codes.filled() {
        return Ok(false);
    }
    let is_billed = sheet.named(Name::is_billing).next().is_some() && !sheet.people.is_empty();
    let is_settled = match names_tasks {
        true => tasks.by_key || tasks.holds_keys(sheet) || runs_on(sheet, codes) && !is_activity(sheet, tasks, None),
        false => !has_own_features(),
    };
    if is_billed || is_settled {
        return Ok(true);
    }
    let name = &sheet.table.names[tasks.place()];
    Err(Code::Ambiguous
        .because(format!("several rows have the same `{name}`, and each may be a time entry or a task of its own"))
        .in_column(name)
        .remedy("group_by", name, "to add them up")
        .remedy("group_by", NO_GROUPS, "if each row is a task"))
}

/// Whether the rows of one name follow each other closely.
fn runs_on(sheet: &Sheet, codes: &Codes) -> bool {
    let days = days_of_each(sheet, codes);
    let gaps = sorted(days.iter().flat_map(|days| days.windows(2).map(|pair| pair[1] - pair[0])));
    gaps.is_empty() || quantile(&gaps, 0.5) <= USUAL_GAP_DAYS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_wherever_it_stands() {
        for text in ["PAY-12", "[PAY-12] Refunds", "Refunds (PAY-12)", "https://example.com/browse/PAY-12"] {
            assert_eq!(issue_key(text), Some("PAY-12"), "{text}");
        }
        assert_eq!(issue_key("Bug #500: see PAY-12"), Some("500"));
        for text in ["follow-up", "Phase-2", "2026-03-04", "C# port", "PAY-12-A"] {
            assert_eq!(issue_key(text), None, "{text}");
        }
    }
}
