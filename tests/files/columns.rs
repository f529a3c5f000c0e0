//! What each column is taken for.

use effortcast::history::{Column, Kind, Role, TrainingSet, Value};
use effortcast::import::{self, Describer, Options};
use effortcast::stats::random::stream;
use rand::RngExt;

use crate::{efforts, read, refused, warns, with_role};

struct Project {
    number: usize,
    size: f64,
    effort: f64,
    /// Between 0.5 and 1.5, and nothing to do with the effort.
    luck: f64,
}

/// Forty projects, with further columns.
fn history(names: &str, cells: impl Fn(&Project) -> String) -> String {
    let mut random = stream(3, 0);
    let rows = (1..=40).map(|number| {
        let size = random.random_range(20..900).into();
        let project = Project {
            number,
            size,
            effort: (size * random.random_range(4.0..12.0f64)).round(),
            luck: random.random_range(0.5..1.5),
        };
        format!("{size},{},{}\n", project.effort, cells(&project))
    });
    format!("volume,effort,{names}\n{}", rows.collect::<String>())
}

#[test]
fn what_is_worked_out_from_the_effort_is_left_out_whatever_its_name() {
    let file = history("a,b,c,Quoted hours,d", |Project { size, effort, luck, .. }| {
        let quote = (effort * luck).round();
        format!("{},{:.1},{:.3},{quote},{}", effort / 20.0, effort / size, size / effort, effort - quote)
    });
    let import = read(&file, "target=effort");
    assert_eq!(
        [with_role(&import, Role::Feature), with_role(&import, Role::Ignored)],
        [vec!["volume"], vec!["a", "b", "c", "d"]]
    );
    warns(
        &import,
        "`b` is left out: it is worked out from the effort and `volume`. If it is known before work starts, `feature=b`",
    );
    assert_eq!(with_role(&read(&file, "target=effort&feature=a"), Role::Feature), ["volume", "a"]);
}

#[test]
fn the_phases_of_the_effort_are_left_out() {
    let file = history("design,build,test", |Project { effort, luck, .. }| {
        let (design, test) = ((0.2 * effort * luck).round(), (0.15 * effort / luck).round());
        format!("{design},{},{test}", effort - design - test)
    });
    assert_eq!(with_role(&read(file, ""), Role::Ignored), ["design", "build", "test"]);
}

#[test]
fn a_variant_of_a_column_that_gives_the_effort_away_does_too() {
    let file = history("Productivity,NPD_FP", |Project { size, effort, luck, number }| {
        format!("{:.2},{:.2}", 100.0 * size / effort, 100.0 * size / effort * if number % 2 == 0 { *luck } else { 1.0 })
    });
    assert_eq!(with_role(&read(file, ""), Role::Feature), ["volume"]);
}

#[test]
fn what_is_known_only_afterwards_is_left_out_by_its_name() {
    let file =
        history("Actual cost,Duration,Planned duration,Team size", |Project { effort, luck, number, .. }| {
            let team = 2 + number % 5;
            format!("{:.0},{:.1},{:.0},{team}", 80.0 * effort * luck, effort / team as f64, 30.0 * luck)
        });
    assert_eq!(with_role(&read(file, ""), Role::Feature), ["volume", "Planned duration", "Team size"]);
}

#[test]
fn correlation_alone_condemns_nothing() {
    let file = history("gauge,kloc,Estimate", |Project { effort, luck, number, .. }| {
        format!(
            "{:.2},{},{:.0}",
            effort * luck.powf(0.01),
            effort / 100.0,
            if number % 8 == 0 { effort * luck } else { *effort }
        )
    });
    let import = read(file, "");
    assert_eq!(
        [with_role(&import, Role::Feature), with_role(&import, Role::Estimate)],
        [vec!["volume", "gauge", "kloc"], vec!["Estimate"]]
    );
}

#[test]
fn an_estimate_far_off_the_scale_is_questioned() {
    let file = history("Estimate", |project| format!("{:.0}", project.effort * project.luck / 8.0));
    let import = read(&file, "");
    assert_eq!(with_role(&import, Role::Feature), ["volume", "Estimate"]);
    warns(&import, "times smaller than `effort`");
    warns(&read(&file, "estimate=Estimate"), "another unit");
}

#[test]
fn names_row_numbers_and_keys_are_not_features() {
    let file = history("No.,n,Project name,Project key,Client code,Project", |Project { number, .. }| {
        format!("{},{number},Portal for client {number},K-{number},{},P{}", 3 * number, number % 4, number % 3)
    });
    let import = read(file, "");
    assert_eq!(
        [with_role(&import, Role::Ignored), with_role(&import, Role::Id)],
        [vec!["No.", "n", "Project name"], vec!["Project key"]]
    );
    assert_eq!(import.history.columns[6].kind, Kind::Category);
}

#[test]
fn what_numbers_the_work_is_its_id_unless_a_column_is_named_as_one() {
    let id = |names: &str, cells: &str| {
        with_role(&read(history(names, |project| cells.replace('#', &(7 * project.number).to_string())), ""), Role::Id)
            .concat()
    };
    for name in ["Job No.", "Project #", "Job Number", "Project Code", "Ticket"] {
        assert_eq!(id(name, "J-#"), name);
    }
    assert_eq!([id("Job No.,Ref", "#,R#"), id("No.", "#"), id("Project", "Portal #")], ["Ref", "", ""]);
}

#[test]
fn an_estimate_in_another_unit_is_compared_in_the_targets() {
    let import = read("Estimate (days),Actual hours\n2,20\n3,21\n", "estimate=Estimate (days)");
    let TrainingSet { columns, projects } = import.history.training_set();
    assert_eq!(Column::team_estimate(&columns, &projects[0].values), Some(16.0));
}

#[test]
fn ratings_are_ordinal_and_can_be_asked_in_any_spelling() {
    let file = history("rely,shirt,colour", |Project { number, .. }| {
        [["vl", "n", "xh"], ["XS", "m", "XXL"], ["low", "red", "high"]].map(|words| words[number % 3]).join(",")
    });
    let columns = read(file, "").history.columns;
    assert_eq!(
        columns[2..].iter().map(|column| column.kind).collect::<Vec<_>>(),
        [Kind::Ordinal, Kind::Ordinal, Kind::Category]
    );
    let describer = Describer::new(&columns);
    assert_eq!(
        describer.read([("rely", "Very_High"), ("shirt", "large")]).unwrap().values[2..4],
        [Value::Number(5.0), Value::Number(5.0)]
    );
    assert!(describer.read([("rely", "4")]).unwrap_err().to_string().contains("very low, low"));
}

#[test]
fn a_stray_word_among_numbers_is_reported_with_its_row() {
    let import = read(
        history(
            "screens",
            |project| if project.number == 12 { "tbd".into() } else { (project.number % 7).to_string() },
        ),
        "",
    );
    assert_eq!((import.history.columns[2].kind, import.history.training_set().projects.len()), (Kind::Number, 40));
    warns(&import, "`tbd` on row 13");
}

#[test]
fn the_target_is_the_one_evident_column() {
    let target = |header: &str| with_role(&read(format!("{header}\n1,2,3\n"), ""), Role::Target).concat();
    assert_eq!(
        ["size,Quoted hours,Hours", "Effort,Actual effort,x", "points,person_days,duration"].map(target),
        ["Hours", "Actual effort", "person_days"]
    );
    refused("Design hours,Test hours\n1,2\n", "", "`target=Design hours` or `target=Test hours`");
    refused("a,b,c\n1,x,2\n", "", "`target=a` or `target=c`");
    refused("title,Story points\nx,3\n", "", "sprint,points,person_days");
    assert_eq!(with_role(&read("title,Story points\nx,3\n", "target=story points"), Role::Target), ["Story points"]);
}

#[test]
fn a_subtotal_is_known_by_its_sums_whatever_it_is_called() {
    let quarter = "a,10,100\nb,20,180\nc,30,330\nd,15,140\n";
    for label in ["Q#", "202# Total", "Q# subtotal", "Total Q#", "Total for quarter #", "202#", ""] {
        let sections: String =
            ["1", "2", "3"].map(|number| format!("{quarter}{},75,750\n", label.replace('#', number))).concat();
        assert_eq!(
            read(format!("name,size,effort\n{sections}"), "").history.training_set().projects.len(),
            12,
            "{label}"
        );
    }
}

#[test]
fn headings_that_carry_their_sums_and_averages_of_sections_are_no_projects() {
    let quarter = "a,10,100\nb,20,180\nc,30,330\nd,15,140\n";
    for rows in [
        format!("Web,,750\n{quarter}Apps,,750\n{quarter}"),
        format!("All work,150,1500\nWeb,75,750\n{quarter}Apps,75,750\n{quarter}"),
        format!("{quarter}Q1 average,19,188\n{quarter}Q2 total,75,750\nQ2 avg,19,188\nMin,,100\nMax,,330\n"),
    ] {
        assert_eq!(read(format!("name,size,effort\n{rows}"), "").history.training_set().projects.len(), 8, "{rows}");
    }
}

#[test]
fn a_count_and_a_sum_of_money_are_not_taken_for_a_key_or_the_effort() {
    let file = history("Test case #,Budget (£)", |Project { number, luck, .. }| {
        format!("{},{:.0}", number * 37 % 101, 9_000.0 * luck)
    });
    assert_eq!(with_role(&read(file, ""), Role::Feature), ["volume", "Test case #", "Budget (£)"]);
    assert_eq!(with_role(&read("Actual hours,Invoiced (£)\n1,2\n", ""), Role::Target), ["Actual hours"]);
}

#[test]
fn a_length_of_time_is_counted_in_its_own_columns_unit() {
    assert_eq!(crate::efforts(&read("Effort (person-months)\n2.5m\n3\n", "")), [2.5, 3.0]);
    let columns =
        read(history("Estimate (days)", |project| format!("{:.0}", project.effort * project.luck / 8.0)), "unit=hours")
            .history
            .columns;
    assert_eq!(Describer::new(&columns).read([("Estimate (days)", "2w")]).unwrap().values[2], Value::Number(10.0));
}

#[test]
fn a_project_that_only_looks_like_a_total_is_kept() {
    let file =
        "summary,points,effort\nLog in,1,1\nLog out,2,1\nTotal price is wrong,,5\nAdd search,,7\nSum,3,2\nExport,5,9\n";
    assert_eq!(read(file, "").history.training_set().projects.len(), 6);
}

#[test]
fn a_rating_keeps_the_files_own_words() {
    let file = "effort,risk\n1,Lowest\n2,l\n3,Medium\n4,high\n";
    let history =
        effortcast::import::read(file.as_bytes(), &effortcast::import::Options::for_target("effort")).unwrap().history;
    assert_eq!(history.columns[1].levels[..4], ["lowest", "low", "medium", "high"]);
    assert_eq!(
        history.training_set().values(1).filter_map(|value| value.number()).collect::<Vec<_>>(),
        [1.0, 2.0, 3.0, 4.0]
    );
}

/// Sixty projects whose effort is in proportion to `driver`, with this much noise, and one further column.
fn beside(name: &str, noise: f64, value: impl Fn(f64) -> String) -> String {
    let rows = (1..=60).map(|row| {
        let driver = (2.0 + 4.0 * (f64::from(row) * 0.618).fract()).exp();
        let effort = (50.0 * driver * (noise * f64::from(row * row).sin()).exp()).round() / 10.0;
        format!("{driver:.1},{},{effort}\n", value(effort))
    });
    format!("driver,{name},effort\n{}", rows.collect::<String>())
}

#[test]
fn any_function_of_the_effort_is_left_out_until_it_is_brought_back() {
    let functions: [fn(f64) -> String; 7] = [
        |effort| format!("{:.3}", effort.log10()),
        |effort| format!("{:.1}", effort.ln_1p()),
        |effort| format!("{:.2}", effort.sqrt()),
        |effort| format!("{:.0}", 500.0 + 95.0 * effort),
        |effort| format!("{:.2}", 2.5 * effort.powf(0.38)),
        |effort| format!("{:.4}", (effort.ln() - 5.0) / 1.2),
        |effort| format!("{:.4}", effort / (effort + 300.0)),
    ];
    for file in functions.map(|function| beside("v1", 0.4, function)) {
        let import = read(&file, "");
        assert_eq!(with_role(&import, Role::Feature), ["driver"], "{file}");
        warns(&import, "`feature=v1` brings it back");
        assert_eq!(with_role(&read(&file, "feature=v1"), Role::Feature), ["driver", "v1"]);
    }
}

#[test]
fn nothing_is_left_out_just_for_predicting_well() {
    assert_eq!(with_role(&read(beside("site", 0.03, |_| "a".into()), ""), Role::Feature), ["driver", "site"]);
    assert_eq!(
        with_role(&read(beside("Function points", 0.4, |effort| format!("{:.2}", effort.sqrt())), ""), Role::Feature)
            .len(),
        2
    );
    assert_eq!(
        with_role(&read(beside("Estimate", 0.4, |effort| format!("{:.1}", effort + 4.0)), ""), Role::Estimate),
        ["Estimate"]
    );
}

#[test]
fn another_unit_converts_the_figures_or_is_refused() {
    let file = "id,Estimate,Actual hours\nA,20,16\nB,40,1d 4h\n";
    let import = read(file, "unit=person-days");
    let estimate = Column::team_estimate(&import.history.columns, &import.history.training_set().projects[0].values);
    assert_eq!((efforts(&import), estimate, import.unit.as_deref()), (vec![2.0, 1.5], Some(2.5), Some("person-days")));
    let later = b"id,Actual hours\nC,4\n";
    let later = import::read_more(later, import.history.columns, &Options::default(), &import.dialect).unwrap();
    assert_eq!(efforts(&later), [0.5]);

    assert_eq!(efforts(&read(file, "unit=staff hours")), [16.0, 12.0]);
    assert_eq!(efforts(&read("Effort (days)\n2\n", "unit=hours")), [16.0]);
    assert_eq!(efforts(&read("Effort\n2\n", "unit=days")), [2.0]);
    assert_eq!(efforts(&read("Cost last month\n2\n", "target=Cost last month&unit=EUR")), [2.0]);
    refused(file, "unit=EUR", "cannot be converted to `EUR`");
    refused(file, "sheet=Data", "`sheet` is for a workbook");
}

#[test]
fn the_day_on_which_work_began_is_kept_and_is_no_feature() {
    let file = "size,Start date,Finished,effort\n4,2026-01-05,2026-01-20,30\n9,2026-02-02,2026-03-01,70\n";
    assert_eq!(with_role(&read(file, ""), Role::Started), ["Start date"]);
    let serials = file.replace("2026-01-05", "46027").replace("2026-02-02", "46055");
    assert_eq!(with_role(&read(serials, ""), Role::Started), ["Start date"]);
    let renamed = read(file.replace("Start date", "Kick-off"), "started=Kick-off");
    assert_eq!([Role::Started, Role::Feature].map(|role| with_role(&renamed, role)), [["Kick-off"], ["size"]]);
}
