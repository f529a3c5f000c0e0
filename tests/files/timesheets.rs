//! Files with a row for each time entry, or for each person on a task.

use chrono::{Days, NaiveDate};
use effortcast::history::{Role, State};

use crate::{efforts, read, reasons, refused, warns, with_role};

pub const TASKS: usize = 12;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub task: usize,
    pub day: NaiveDate,
    pub person: &'static str,
    pub hours: f64,
}

impl Entry {
    fn clock(&self) -> String {
        format!("{:02}:{:02}:00", self.hours as u32, (self.hours.fract() * 60.0) as u32)
    }

    fn activity(&self) -> &str {
        ["Design", "Programming"][self.day.to_epoch_days() as usize % 2]
    }
}

/// A task starts every week, and lasts two to four days. Two people work on every third. The last is still under way.
pub fn entries() -> Vec<Entry> {
    let first = NaiveDate::from_ymd_opt(2026, 1, 13).unwrap();
    let of_task = |task: usize| {
        (0..2 + task % 3).flat_map(move |step| {
            let (day, hours) = (first + Days::new((7 * task + step) as u64), 0.5 + 0.75 * ((task + step) % 5) as f64);
            let people = ["u1", "u2"].into_iter().take(if task.is_multiple_of(3) { 2 } else { 1 });
            people.map(move |person| Entry { task, day, person, hours })
        })
    };
    (0..TASKS).flat_map(of_task).collect()
}

pub fn totals(entries: &[Entry], tasks: usize) -> Vec<f64> {
    (0..tasks).map(|task| entries.iter().filter(|entry| entry.task == task).map(|entry| entry.hours).sum()).collect()
}

pub type Layout = (&'static str, fn(&Entry) -> String);

pub fn file((header, row): Layout, entries: &[Entry]) -> String {
    entries.iter().fold(format!("{header}\n"), |file, entry| file + &row(entry) + "\n")
}

pub const TEMPO: Layout = (
    "Issue Key,Issue summary,Hours,Work date,Username,Issue Type,Issue Status,Epic Link,Billed Hours,Issue Original Estimate,Epic Link",
    |e| {
        format!(
            "PAY-{0},job {0} of ours,{1},{2} 09:00,{3},Story,Done,PAY-90,0,{4},PAY-90",
            e.task,
            e.hours,
            e.day,
            e.person,
            2 + e.task
        )
    },
);
const TOGGL: Layout = ("Description,Duration,Member,Project,Client,Start date,Start time,Stop date,Stop time", |e| {
    format!("{},{},{},job {},-,{4},09:00:00,{4},17:00:00", e.activity(), e.clock(), e.person, e.task, e.day)
});
pub const TOGGL_WITH_KEYS: Layout = ("User,Project,Task,Description,Billable,Start date,Duration", |e| {
    format!("{},Payments,,[PAY-{}] {},No,{},{}", e.person, e.task, e.activity(), e.day, e.clock())
});
const TOGGL_WITH_NO_TASKS: Layout = ("User,Project,Task,Description,Billable,Start date,Duration", |e| {
    format!("{},Part {},,job {},No,{},{}", e.person, e.task % 2, e.task, e.day, e.clock())
});
// Each name is that of two tasks, in two projects.
const CLOCKIFY: Layout =
    ("Project,Description,Task,User,Billable,Start Date,Duration (h),Duration (decimal),Billable Rate (USD)", |e| {
        format!(
            "Part {},,job {},{},Yes,{},{},{:.2},90",
            e.task % 2,
            e.task / 2,
            e.person,
            e.day.format("%m/%d/%Y"),
            e.clock(),
            e.hours
        )
    });
const HARVEST: Layout =
    ("Date,Client,Project,Task,Hours,Hours Rounded,Billable?,Invoiced?,First Name,Last Name,Cost Amount", |e| {
        format!(
            "{},Client {},job {},{},{},{},Yes,No,a,{},{}",
            e.day,
            e.task % 3,
            e.task,
            e.activity(),
            e.hours,
            e.hours.ceil(),
            e.person,
            50.0 * e.hours
        )
    });
const REDMINE_IN_GERMAN: Layout = ("Projekt;Datum;Benutzer;Aktivität;Ticket;Kommentar;Stunden", |e| {
    let hours = format!("{:.2}", e.hours).replace('.', ",");
    format!("Kasse;{};{};{};Fehler #{}: Beleg;;{hours}", e.day.format("%d.%m.%Y"), e.person, e.activity(), e.task)
});
const IN_SECONDS: Layout =
    ("Ticket,Author,Started,Time Spent", |e| format!("{},{},{},{}", 500 + e.task, e.person, e.day, 3600.0 * e.hours));
const OWN_IN_JAPANESE: Layout = ("日付,担当者,タスク,作業時間", |e| {
    format!("{},{},作業 {},{}", e.day.format("%Y年%-m月%-d日"), e.person, e.task, e.hours)
});
pub const OWN: Layout = ("Date,Name,Task,Hours", |e| format!("{},{},job {},{}", e.day, e.person, e.task, e.hours));

#[test]
fn each_tools_entries_add_up_to_the_same_tasks() {
    let entries = entries();
    let with_no_status = [
        TOGGL,
        TOGGL_WITH_KEYS,
        TOGGL_WITH_NO_TASKS,
        CLOCKIFY,
        HARVEST,
        REDMINE_IN_GERMAN,
        IN_SECONDS,
        OWN_IN_JAPANESE,
        OWN,
    ];
    for (layout, finished) in with_no_status.into_iter().map(|layout| (layout, TASKS - 1)).chain([(TEMPO, TASKS)]) {
        let import = read(file(layout, &entries), "");
        assert_eq!(
            (efforts(&import), import.unit.as_deref()),
            (totals(&entries, finished), Some("hours")),
            "{}",
            layout.0
        );
        assert_eq!(import.history.items.len(), TASKS, "{}", layout.0);
        assert_eq!(import.findings.warnings.len(), 1, "{:?}", import.findings.warnings);
        let days = import.history.items[1].days(&import.history.columns);
        assert_eq!([days.started, days.finished].map(|day| day.unwrap().to_string()), ["2026-01-20", "2026-01-22"]);
    }
}

#[test]
fn a_sheet_of_ones_own_may_write_the_time_and_the_task_in_many_ways() {
    fn end(entry: &Entry) -> String {
        Entry { hours: entry.hours + 9.5, ..*entry }.clock()
    }
    let layouts: [Layout; 9] = [
        ("Date,Employee,Task,Time In,Time Out,Total", |e| {
            format!("{},{},job {},09:30,{},{}", e.day, e.person, e.task, end(e), e.hours)
        }),
        ("Date,Employee,Task,Start,End,Break", |e| {
            format!("{},{},job {},09:00,{},30", e.day, e.person, e.task, end(e))
        }),
        ("Date,Employee,Task,Hours,Minutes", |e| {
            format!("{},{},job {},{},{}", e.day, e.person, e.task, e.hours.floor(), 60.0 * e.hours.fract())
        }),
        ("Date,Employee,Task,Billable hours,Non-billable hours", |e| {
            format!("{},{},job {},{},0.25", e.day, e.person, e.task, e.hours - 0.25)
        }),
        ("Date,Employee,Task,Time,Duration", |e| {
            format!("{},{},job {},09:30,{}", e.day, e.person, e.task, 60.0 * e.hours)
        }),
        ("Date,Name,Deliverable,Hours", |e| format!("{},{},job {},{}", e.day, e.person, e.task, e.hours)),
        ("Date,User,Project,Notes,Hours", |e| {
            format!("{},{},Pay,UTF-8 in pay-{}_fix,{}", e.day, e.person, e.task, e.hours)
        }),
        ("Date (Spent),User,Work package,Units,Costs", |e| {
            format!("{},{},Task #{}: a,{},90", e.day, e.person, e.task, e.hours)
        }),
        ("Date,Employee,Task,Hours", |e| {
            let is_first = e.person == "u1" && e.day.to_epoch_days() % 7 == 5;
            format!(
                "{},{},{},{}",
                e.day,
                e.person,
                if is_first { format!("job {}", e.task) } else { String::new() },
                e.hours
            )
        }),
    ];
    for layout in layouts {
        assert_eq!(efforts(&read(file(layout, &entries()), "")), totals(&entries(), TASKS - 1), "{}", layout.0);
    }
    let dial = "Date,Ticket,Start,End\n2026-03-02,A-1,9:00,5:00\n2026-03-03,A-1,1:00,2:30\n2026-03-04,A-1,9:00,10:00\n";
    assert_eq!(efforts(&read(dial, "done=(blank)")), [10.5]);
    let running =
        "Date,Ticket,Hours to date\n2026-03-02,A-1,2\n2026-03-03,A-1,5\n2026-03-04,A-2,1\n2026-03-05,A-2,30\n";
    assert_eq!(efforts(&read(running, "done=(blank)")), [5.0, 30.0]);
}

#[test]
fn a_mistyped_year_does_not_end_the_work_that_is_under_way() {
    let import = read(file(OWN, &entries()).replace("2026-01-21", "2027-01-21"), "");
    assert_eq!(import.history.items.iter().filter(|item| item.state == State::Open).count(), 2);
    warns(&import, "2027-01-21 lies far past the rest");
}

#[test]
fn only_what_tells_of_the_task_is_learned_from() {
    let tempo = read(file(TEMPO, &entries()), "");
    assert_eq!(with_role(&tempo, Role::Estimate), ["Issue Original Estimate"]);
    assert_eq!(tempo.history.items[3].id.as_deref(), Some("PAY-3"));
    assert!(!with_role(&tempo, Role::Feature).contains(&"Billed Hours"));
    assert_eq!(with_role(&read(file(HARVEST, &entries()), ""), Role::Feature), ["Client", "Project"]);
}

#[test]
fn entries_are_added_up_by_whatever_is_named() {
    let (entries, harvest) = (entries(), file(HARVEST, &entries()));
    let by_client = efforts(&read(&harvest, "group_by=client&done=(blank)"));
    assert_eq!((by_client.len(), by_client.iter().sum::<f64>()), (3, totals(&entries, TASKS).iter().sum()));
    assert_eq!(read(&harvest, "group_by=Project&group_by=Task").history.items.len(), 2 * TASKS);
    assert_eq!(efforts(&read(&harvest, "group_by=none&target=Hours")).len(), entries.len());
    assert_eq!(efforts(&read(&harvest, "target=Cost Amount"))[0], 50.0 * totals(&entries, 1)[0]);
    assert_eq!(efforts(&read(&harvest, "unit=days"))[0], totals(&entries, 1)[0] / 8.0);
    refused(&harvest, "group_by=Projekt", "did you mean `Project`");
}

#[test]
fn a_task_that_was_worked_on_at_the_end_is_open_unless_the_user_knows_better() {
    let own = file(OWN, &entries());
    assert_eq!(reasons(&read(&own, "")), [("it is not finished", 1, totals(&entries(), TASKS)[TASKS - 1])]);
    assert_eq!(efforts(&read(&own, "done=(blank)")).len(), TASKS);
    assert_eq!(efforts(&read(&own, "as_of=2026-06-30")).len(), TASKS);
}

#[test]
fn rows_that_are_no_entries_are_left_out_and_a_date_need_not_be_repeated() {
    let sheet = "Date,Who,Task,Hours\n2026-03-02,u1,Login,2\n,u2,Login,3\n2026-03-03,u1,Login,1\n2026-03-03,u1,,4\n\
                 2026-03-09,u1,Search,2\n2026-03-10,u1,Search,tbd\n2026-03-11,u1,Search,-0.5\nTotal,,,11.5\n";
    let import = read(sheet, "done=(blank)");
    assert_eq!(efforts(&import), [6.0, 1.5]);
    let expected = [
        ("it names no task in Task", 1, 4.0),
        ("Hours is not a number", 1, 0.0),
        ("it is a total of other rows", 1, 11.5),
    ];
    assert_eq!(reasons(&import), expected);
}

#[test]
fn a_list_of_tasks_is_not_added_up_and_a_doubtful_one_is_asked_about() {
    let rows = |row: fn(usize) -> String| (0..20).map(row).collect::<String>();
    let sized = rows(|n| format!("2026-03-{:02},Part {},{},{}\n", n + 1, n % 3, n % 7 + 1, n % 5 + 1));
    assert_eq!(efforts(&read(format!("Date,Project,Points,Hours\n{sized}"), "")).len(), 20);
    let named = rows(|n| format!("2026-03-{:02},Part {},job {n},u{},{}\n", n + 1, n % 3, n % 2, n % 5 + 1));
    assert_eq!(efforts(&read(format!("Date,Project,Task,Developer,Hours\n{named}"), "")).len(), 20);
    let recurring = rows(|n| format!("{n},job {},u{},2026-03-{:02},{}\n", n % 5, n % 3, n + 1, n % 5 + 1));
    assert_eq!(efforts(&read(format!("ID,Task,Assignee,Completed,Hours\n{recurring}"), "")).len(), 20);
    let in_stories = rows(|n| format!("story {},job {n},u{},{}\n", n / 4, n % 3, n % 5 + 1));
    assert_eq!(efforts(&read(format!("Story,Task,Developer,Hours\n{in_stories}"), "")).len(), 20);
    let spanning =
        rows(|n| format!("Part {},2026-03-{:02},2026-04-{:02},Yes,u{},{}\n", n % 3, n + 1, n + 1, n % 2, n % 5 + 1));
    assert_eq!(
        efforts(&read(format!("Project,Start date,End date,Billable,Assignee,Hours\n{spanning}"), "")).len(),
        20
    );
    let typed = rows(|n| format!("2026-03-{:02},Part {},{},{}\n", n + 1, n % 3, ["bug", "story"][n % 2], n % 5 + 1));
    refused(format!("Date,Project,Type,Hours\n{typed}"), "", "`group_by=Project` to add them up, or `group_by=none`");

    let both: Layout = (TOGGL.0, |e| format!("step {} of {},1:00,u1,job {1},-,{2},,{2},", e.person, e.task, e.day));
    let two_each: Vec<_> =
        entries().into_iter().flat_map(|entry| ["a", "b"].map(|person| Entry { person, ..entry })).collect();
    refused(file(both, &two_each), "", "by `Project` or by `Description`");
}

#[test]
fn a_row_for_each_person_gives_the_task_once() {
    let rows = |row: fn(usize, usize) -> String| {
        (1..10).flat_map(|task| (0..=task % 2).map(move |person| row(task, person))).collect::<String>()
    };
    let whole: Vec<_> = (1..10).map(|task| (4 * task) as f64).collect();
    let both = rows(|task, person| {
        let part = if task % 2 == 0 { 4 * task } else { [task, 3 * task][person] };
        format!("{task},Part {},{},D{person},{part}\n", task % 3, 4 * task)
    });
    let both = format!("Task No,Project,Actual hours,Developer,Developer hours\n{both}");
    for query in ["", "target=Actual hours", "target=Developer hours", "id=Task No"] {
        assert_eq!(efforts(&read(&both, query)), whole, "{query}");
    }
    assert_eq!(efforts(&read(&both, "group_by=Project")).iter().sum::<f64>(), whole.iter().sum::<f64>());

    let repeated =
        format!("Task No,Assignee,Hours\n{}", rows(|task, person| format!("{task},D{person},{}\n", 4 * task)));
    refused(&repeated, "", "`id=Task No` if that is the whole task's");
    assert_eq!(efforts(&read(&repeated, "id=Task No")), whole);
    assert_eq!(efforts(&read(&repeated, "group_by=Task No"))[..2], [8.0, 8.0]);
}
