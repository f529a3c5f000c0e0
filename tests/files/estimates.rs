//! Which column is the actual, estimates in several points, and money.

use effortcast::history::{Column, Role};
use effortcast::import::{self, Describer, Import};

use crate::{efforts, options, read, reasons, refused, warns, with_role};

fn team_estimates(import: &Import) -> Vec<f64> {
    import
        .history
        .items
        .iter()
        .filter_map(|item| Column::team_estimate(&import.history.columns, &item.values))
        .collect()
}

#[test]
fn of_two_plausible_efforts_neither_is_chosen_in_silence() {
    for names in [["Actual design", "HoursToCount"], ["Effort", "Completed Work"], ["Hours", "Billed hours"]] {
        let file = format!("{},{},size\n30,2,5\n70,5,9\n", names[0], names[1]);
        refused(&file, "", &format!("`target={}` or `target={}`", names[0], names[1]));
    }
    assert_eq!(efforts(&read("Actual hours,Test hours,Actual size\n30,2,5\n70,5,9\n", "")), [30.0, 70.0]);
    refused("A,B,Total,Story points\n1,2,3,1\n4,4,8,3\n", "", "`target=Total`, or `target=A`");
}

#[test]
fn a_task_that_happens_to_equal_a_sum_is_kept() {
    let file = "Task,Estimate,Actual\na,1,1\nb,2,1.5\nc,1,2\nd,2,1.5\ne,6,6\nf,3,4\ng,2,2.5\n";
    assert_eq!((efforts(&read(file, "")).len(), reasons(&read(file, "")).len()), (7, 0));
    let sections =
        "Task,Estimate,Actual\na,1,1\nb,2,1.5\nc,1,2\nd,2,1.5\nWeb,6,6\nf,3,4\ng,2,2.5\nh,1,1\ni,1,2\nApp,7,9.5\n";
    assert_eq!(efforts(&read(sections, "")).len(), 8);
}

#[test]
fn a_column_of_statuses_is_known_by_its_values() {
    let file = |heading: &str, [done, open]: [&str; 2]| {
        format!("{heading},size,hours\n{}", format!("{done},1,2\n{done},2,5\n{done},4,7\n{open},3,1\n").repeat(2))
    };
    for (heading, words) in [
        ("Lane", ["Finished", "Cancelled"]),
        ("Wo", ["Fertig", "Läuft"]),
        ("Fortschritt", ["100%", "40%"]),
        ("Status", ["Closed - Complete", "Closed - Cancelled"]),
    ] {
        assert_eq!(efforts(&read(file(heading, words), "")), [2.0, 5.0, 7.0].repeat(2), "{heading}");
    }
    assert_eq!(efforts(&read(file("Lane", ["Done", "Doing"]), "feature=Lane")).len(), 8);
    for words in [["Closed", "Active"], ["Live", "In progress"], ["Done", ""]] {
        refused(file("Lane", words), "", "`status=Lane`");
    }
}

#[test]
fn figures_show_what_a_heading_does_not() {
    let file = |header: &str, times: u32| {
        (0..9).fold(format!("{header}\n"), |file, n| {
            file + &format!("{},{}\n", times * (n % 4 + 2), times * [1, 2, 3, 5, 8][n as usize % 5])
        })
    };
    for (header, times) in [
        ("Original estimate,Time spent", 3_600),
        ("预估工时,已记录工时", 3_600),
        ("Time estimate,Time logged", 3_600_000),
    ] {
        let import = read(file(header, times), "");
        assert_eq!(
            (efforts(&import)[3], team_estimates(&import)[0], import.unit.as_deref()),
            (5.0, 2.0, Some("hours")),
            "{header}"
        );
    }
    assert_eq!(efforts(&read(file("size,Actual", 3_600), "unit=hours"))[0], 3_600.0);
    refused(file("Priority,Effort", 1), "", "`points=Effort` if it is a size");
    assert_eq!(with_role(&read(file("Completed Work,Effort", 1), ""), Role::Target), ["Completed Work"]);
    assert_eq!(read("size,Actual,Unit\n1,4,A\n2,3,D\n", "").unit, None);
    refused("size,Actual,Unit\n1,4,hours\n2,3,days\n", "", "are in `hours`, `days`");
}

#[test]
fn an_estimate_in_points_is_their_mean() {
    for header in [
        "Estimate min (hr),Estimate max (hr)",
        "Min estimate,Max estimate",
        "Estimate min,Estimate max",
        "Best case,Worst case",
        "Schätzung min,Schätzung max",
        "Aufwand von,Aufwand bis",
        "Мин. оценка,Макс. оценка",
    ] {
        let import = read(format!("{header},Actual hours\n1,3,3\n4,12,7\n"), "");
        assert_eq!((team_estimates(&import), with_role(&import, Role::Feature).len()), (vec![2.0, 8.0], 2), "{header}");
    }
    let three = read("Optimistic (days),Most likely (days),Pessimistic (days),Actual hours\n1,2,9,20\n,5,,30\n", "");
    assert_eq!(team_estimates(&three), [24.0, 40.0]);
    warns(&three, "(low + 4 × likely + high) / 6");
    assert_eq!(team_estimates(&read("Estimate,Actual\n2-4,3\n5-10,7\n6,6\n", "")), [3.0, 7.5, 6.0]);
    assert_eq!(team_estimates(&read("Estimate (min),Actual hours\n90,2\n240,3\n", "")), [1.5, 4.0]);
}

#[test]
fn questions_and_later_files_give_the_points_too() {
    let first = read("Estimate min (hr),Estimate max (hr),Actual\n1,3,3\n4,12,7\n", "");
    assert_eq!(first.unit.as_deref(), Some("hours"));
    let (columns, describer) = (&first.history.columns, Describer::new(&first.history.columns));
    let both = describer.read([("Estimate min (hr)", "2"), ("Estimate max (hr)", "10")]).unwrap();
    assert_eq!((Column::team_estimate(columns, &both.values), both.unknown.len()), (Some(6.0), 0));
    assert_eq!(describer.read([("Estimate min (hr)", "2")]).unwrap().unknown.len(), 2);
    let later = import::read_more(
        b"Estimate min (hr),Estimate max (hr),Actual\n5,7,9\n",
        columns.clone(),
        &options(""),
        &first.dialect,
    )
    .unwrap();
    assert_eq!((team_estimates(&later), later.findings.warnings.len()), (vec![6.0], 0));
}

#[test]
fn money_has_its_currency_as_its_unit() {
    for (file, unit, first) in [
        ("size,Estimated_cost_EUR,Actual_cost_EUR\n1,400k,450k\n2,1M,1.2M\n", "EUR", 450e3),
        ("size,Budget,Actual cost\n1,£400k,\"£450,000\"\n2,£1m,£1.2m\n", "GBP", 450e3),
        ("size,Budget,Actual cost,Currency\n1,400,450,CHF\n2,1000,1200,CHF\n", "CHF", 450.0),
        ("size,Budget (k€),Actual cost (EUR)\n1,400,450k\n2,1M,1.2M\n", "EUR", 450e3),
        ("Größe;Plankosten (k€);Istkosten (k€)\n1;400;450,5\n2;1000;1200\n", "thousand EUR", 450.5),
    ] {
        let import = read(file, "");
        assert_eq!((import.unit.as_deref(), efforts(&import)[0]), (Some(unit), first), "{file}");
        assert_eq!(team_estimates(&import)[1] / efforts(&import)[1], 1.0 / 1.2, "{file}");
    }
    assert_eq!(efforts(&read("Estimated hours,Actual hours,Actual cost (EUR)\n2,3,300\n5,4,380\n", "")), [3.0, 4.0]);
    assert!(with_role(&read("Estimated hours,Cost (USD)\n200,300\n500,380\n", ""), Role::Estimate).is_empty());
    refused("size,Actual cost\n1,€450\n2,$1200\n", "", "convert them to one of those");
}
