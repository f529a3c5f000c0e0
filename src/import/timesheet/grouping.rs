//! The narrowest thing that a table's rows name: an issue, a task, or else a project.

use std::cmp::Reverse;

use super::sheet::Sheet;
use super::spread::Spread;
use super::tasks::Tasks;
use crate::error::{Code, Error};
use crate::import::heading::Name;
use crate::import::status::{is_date, mostly};
use crate::values::{is_duration, is_number};

/// Fewer items than this cannot be learned from.
const ENOUGH_ITEMS: usize = 8;

/// The column in which most rows name an issue, for a timesheet that is to be joined to a tracker's items.
pub fn keyed(sheet: &Sheet) -> Option<Tasks> {
    let as_they_are = sheet.named(Name::is_task).map(|place| Tasks::of(sheet, place));
    let found = with_keys(sheet, |name| name.is_task() || name.may_name_an_issue());
    found.chain(as_they_are.filter(|tasks| tasks.holds_keys(sheet))).min_by_key(|tasks| Reverse(tasks.codes.filled()))
}

fn with_keys(sheet: &Sheet, is: fn(&Name) -> bool) -> impl Iterator<Item = Tasks> {
    let may_have_keys = |place: &usize| sheet.table.sample(*place).iter().any(|cell| cell.contains(['-', '#']));
    sheet
        .named(is)
        .filter(may_have_keys)
        .map(|place| Tasks::of_keys(sheet, place))
        .filter(|tasks| tasks.codes.count() > 0)
}

pub fn narrowest(sheet: &Sheet) -> Result<Option<Tasks>, Error> {
    let filled =
        |is| sheet.named(is).map(|place| Tasks::of(sheet, place)).filter(|tasks| tasks.codes.is_mostly_filled());
    let client = sheet.named(Name::is_client).next().map(|place| Tasks::of(sheet, place));
    let project = filled(Name::is_project).min_by_key(|tasks| tasks.holds_keys(sheet));
    let project = project.map(|project| project.scoped(sheet, client.clone()));
    let outer = project.clone().or(client);
    let is_task = |tasks: &Tasks| !is_activity(sheet, tasks, project.as_ref());

    // Of a story and its tasks, it is the task. A key is surer than a name, unless many names have none or share one.
    let named: Vec<_> = filled(Name::is_task).filter(is_task).collect();
    let (most, fullest) = named
        .iter()
        .fold((0, 0), |(most, fullest), tasks| (tasks.codes.count().max(most), tasks.codes.filled().max(fullest)));
    let is_fine = |tasks: &Tasks| {
        2 * tasks.codes.count() > most && 10 * tasks.codes.filled() >= 9 * fullest && tasks.codes.is_mostly_filled()
    };
    let by_key = with_keys(sheet, Name::is_task).find(is_fine);
    let task = by_key.or_else(|| {
        named
            .into_iter()
            .min_by_key(|tasks| (!(is_fine(tasks) && tasks.holds_keys(sheet)), Reverse(tasks.codes.count())))
    });
    let in_notes = || with_keys(sheet, Name::may_name_an_issue).find(|tasks| tasks.codes.is_mostly_filled());
    if let Some(task) = task.or_else(in_notes) {
        return Ok(Some(task.scoped(sheet, outer)));
    }
    let projects = project.as_ref().map_or(0, |project| project.codes.count());
    match (by_their_values(sheet, projects).find(is_task), project) {
        (Some(tasks), Some(project)) if projects >= ENOUGH_ITEMS => {
            let [tasks, project] = [tasks, project].map(|tasks| &sheet.table.names[tasks.place()]);
            Err(Code::Ambiguous
                .because(format!("the rows are time entries, and could be added up by `{project}` or by `{tasks}`"))
                .remedy("group_by", project, "to forecast whole projects")
                .remedy("group_by", tasks, "if that names the tasks"))
        }
        (Some(tasks), _) => Ok(Some(tasks.scoped(sheet, outer))),
        (None, project) => Ok(project.or_else(|| filled(Name::is_task).next()).or_else(|| filled(Name::is_key).next())),
    }
}

/// Columns under any name, such as `Description` or `Deliverable`, whose many values each come back for a while.
fn by_their_values(sheet: &Sheet, projects: usize) -> impl Iterator<Item = Tasks> {
    let is_something_else = |name: &Name| {
        name.is_period()
            || name.is_project()
            || name.is_client()
            || name.is_billing()
            || name.is_release()
            || name.names_an_epic()
    };
    let holds_words = move |place: &usize| {
        !sheet.people.contains(place)
            && !is_something_else(&sheet.names[*place])
            && mostly(&sheet.table.sample(*place), |cell| {
                !is_number(cell) && !is_duration(cell) && !is_date(cell) && cell.contains(char::is_alphabetic)
            })
    };
    let places = sheet.day.into_iter().flat_map(|_| 0..sheet.names.len()).filter(holds_words);
    places.map(|place| Tasks::of(sheet, place)).filter(move |Tasks { codes, .. }| {
        let count = codes.count();
        codes.is_mostly_filled()
            && count >= ENOUGH_ITEMS
            && 2 * count > 3 * projects
            && 3 * count <= 2 * codes.filled()
            && {
                let spread = Spread::of(sheet, codes);
                spread.runs_on() && !spread.lasts_throughout()
            }
    })
}

/// `Design` and `Testing` come back in project after project, or all through the file.
pub fn is_activity(sheet: &Sheet, tasks: &Tasks, projects: Option<&Tasks>) -> bool {
    let count = tasks.codes.count();
    let is_shared = projects.is_some_and(|Tasks { codes: projects, .. }| {
        tasks.codes.within(projects).count() >= 2 * count && projects.count() >= count.min(ENOUGH_ITEMS)
    });
    let is_one_of_few =
        count < ENOUGH_ITEMS && tasks.codes.filled() >= ENOUGH_ITEMS * count && !tasks.holds_keys(sheet);
    is_shared || is_one_of_few && Spread::of(sheet, &tasks.codes).lasts_throughout()
}
