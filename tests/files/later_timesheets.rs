//! Timesheets that are added to each other, or joined to a list of the work.

use effortcast::history::{Role, State, WorkItem};
use effortcast::import::{self, Import};
use proptest::prelude::*;

use crate::timesheets::{Entry, Layout, OWN, TASKS, TEMPO, TOGGL_WITH_KEYS, entries, file, totals};
use crate::{efforts, options, read, seeded, warns, with_role};

/// The history after each later file is added, as a dataset would keep it.
fn added(first: &str, later: &[String]) -> Import {
    later.iter().fold(read(first, ""), |stored, file| {
        let mut import =
            import::read_more(file.as_bytes(), stored.history.columns, &options(""), &stored.dialect).unwrap();
        import::join(&mut import, stored.history.items.clone()).unwrap();
        let is_kept = |old: &WorkItem| import.history.items.iter().all(|new| new.id != old.id);
        let kept: Vec<_> = stored.history.items.into_iter().filter(is_kept).collect();
        import.history.items.extend(kept);
        import
            .history
            .items
            .sort_by_key(|item| item.id.as_deref().unwrap().rsplit([' ', '-']).next().unwrap().parse::<u32>().unwrap());
        import
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn two_timesheets_give_what_one_would(end in 12..40usize, overlap in 0..12usize, is_reversed: bool) {
        let entries = entries();
        let mut files = [&entries[..end], &entries[end - overlap..]].map(|part| file(OWN, part));
        if is_reversed && end < 30 {
            files.reverse();
        }
        let [first, second] = files;
        let import = added(&first, &[second.clone(), second]);
        prop_assert_eq!(efforts(&import), totals(&entries, TASKS - 1));
        prop_assert_eq!(import.history.items[TASKS - 1].state, State::Open);
    }
}

#[test]
fn a_corrected_entry_replaces_the_old_one_and_another_persons_file_adds() {
    let (entries, mut corrected) = (entries(), entries());
    corrected[5].hours += 2.0;
    let import = added(&file(OWN, &entries), &[file(OWN, &corrected)]);
    assert_eq!(efforts(&import), totals(&corrected, TASKS - 1));
    warns(&import, "corrects or no longer has: 1");

    let (first, mut second): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.person == "u1");
    assert_eq!(
        efforts(&added(&file(OWN, &first), &[file(OWN, &second)]))[..4],
        totals(&[&first[..], &second].concat(), 4)
    );
    let unnamed: Layout = ("Date,Task,Hours", |e| format!("{},job {},{}", e.day, e.task, e.hours));
    second.iter_mut().for_each(|entry| entry.hours += 0.25);
    assert_eq!(
        efforts(&added(&file(unnamed, &first), &[file(unnamed, &second)]))[..4],
        totals(&[first, second].concat(), 4)
    );
}

#[test]
fn a_person_or_a_task_under_a_new_name_is_not_counted_twice() {
    let (entries, in_projects): (_, Layout) = (
        entries(),
        ("Date,User,Project,Task,Hours", |e| format!("{},{},Pay,job {},{}", e.day, e.person, e.task, e.hours)),
    );
    let (first, later) = (file(in_projects, &entries[..30]), file(in_projects, &entries[10..]));
    for renamed in
        [later.replace("u1", "u1@example.com"), later.replace("job 4", "new job 4"), file(OWN, &entries[10..])]
    {
        let import = added(&first, &[renamed]);
        assert_eq!(efforts(&import), totals(&entries, TASKS - 1));
        warns(&import, "under another name");
    }
}

#[test]
fn a_list_with_neither_effort_nor_dates_gives_a_timesheet_its_states_and_estimates() {
    let rows: String = (0..TASKS)
        .map(|task| format!("PAY-{task},{},{}\n", if task == 0 { "To do" } else { "Done" }, 3 + task % 5))
        .collect();
    let joined = added(&file(TOGGL_WITH_KEYS, &entries()), &[format!("ID,Status,Estimate\n{rows}")]);
    assert_eq!(
        (efforts(&joined), with_role(&joined, Role::Estimate)),
        (totals(&entries(), TASKS)[1..].to_vec(), vec!["Estimate"])
    );
}

#[test]
fn a_new_export_of_the_same_days_may_move_a_tasks_last_entry() {
    let (entries, mut moved) = (entries(), entries());
    moved.iter_mut().rfind(|entry| entry.task == 4).unwrap().task = 5;
    assert_eq!(efforts(&added(&file(OWN, &entries), &[file(OWN, &moved)])), totals(&moved, TASKS - 1));
}

#[test]
fn a_later_file_is_read_as_the_first_was_however_little_it_shows() {
    let sheet = |heading: &str, [a, b, c]: [u32; 3]| {
        format!(
            "Date,User,Task,{heading}\n2026-03-02,u1,job 1,{a}\n2026-03-03,u1,job 1,{b}\n2026-03-20,u1,job 2,{c}\n2026-03-21,u1,job 2,{c}\n"
        )
    };
    let later = |heading: &str, figure: u32| [format!("Date,User,Task,{heading}\n2026-03-04,u1,job 1,{figure}\n")];
    assert_eq!(efforts(&added(&sheet("Duration", [90, 120, 60]), &later("Duration", 15))), [3.75]);
    assert_eq!(efforts(&added(&sheet("Hours to date", [3, 9, 1]), &later("Hours to date", 14))), [14.0]);
    assert_eq!(efforts(&added(&sheet("Hours", [3, 4, 1]), &later("Duration (h)", 2))), [9.0]);
}

#[test]
fn two_people_who_log_whole_days_are_two() {
    let of = |person| {
        file(
            OWN,
            &entries()
                .into_iter()
                .filter(|entry| entry.person == "u1")
                .map(|entry| Entry { person, hours: 8.0, ..entry })
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(efforts(&added(&of("u1"), &[of("u2")]))[..2], [32.0, 48.0]);
}

/// Its fourth item is open, and it lacks the last.
fn export(spent: Option<f64>) -> String {
    let row = |task: usize| {
        let (status, resolved) = if task == 3 { ("In Progress", "") } else { ("Done", "2026-05-04") };
        format!(
            "PAY-{task},job {task},Story,High,{status},2026-01-05,{resolved},7200,{}\n",
            spent.map_or(String::new(), |hours| (3600.0 * hours).to_string())
        )
    };
    let header = "Issue key,Summary,Issue Type,Priority,Status,Created,Resolved,Original Estimate,Time Spent\n";
    (0..TASKS - 1).map(row).fold(header.into(), |file, row| file + &row)
}

#[test]
fn a_timesheet_and_an_export_are_joined_by_the_key_in_either_order() {
    let (entries, mut expected) = (entries(), totals(&entries(), TASKS - 1));
    expected.remove(3);
    for layout in [TEMPO, TOGGL_WITH_KEYS] {
        let timesheet = file(layout, &entries);
        let joined = added(&export(None), &[timesheet.clone(), export(None), timesheet.clone()]);
        assert_eq!(efforts(&joined), expected);
        assert_eq!(with_role(&joined, Role::Estimate), ["Original Estimate"]);
        warns(&joined, "whose time is left out: 1, such as `PAY-11`");

        let joined = added(&timesheet, &[export(None)]);
        assert_eq!(efforts(&joined)[..expected.len()], expected);
        assert!(with_role(&joined, Role::Feature).contains(&"Priority"));
    }
}

#[test]
fn time_that_the_tracker_has_too_is_not_added_to_it() {
    let joined = added(&export(Some(4.0)), &[file(TEMPO, &entries())]);
    let larger: Vec<_> = totals(&entries(), 3).into_iter().map(|hours| hours.max(4.0)).collect();
    assert_eq!(efforts(&joined)[..3], larger);

    let mut mistyped = entries();
    mistyped[0].hours = 20.0;
    let corrected = added(&export(Some(4.0)), &[file(TEMPO, &mistyped), file(TEMPO, &entries())]);
    assert_eq!(efforts(&corrected)[..3], larger);
}
