//! In each kind of history, intervals hold their level and are nearly as narrow as the truth allows.

use effortcast::history::{Description, Effort, spell};
use effortcast::import::{self, Describer};
use effortcast::methods::{Confidence, Progress};
use effortcast::model::{Model, Recipe};
use effortcast::stats::random::stream;
use effortcast::stats::summary::mean;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::json;

use crate::tally::{Tally, fit, method, teams};
use crate::worlds::{Later, World};

/// The deviation of log effort that no model can explain, in most worlds.
const NOISE: f64 = 0.3;

fn all(world: World, past: usize, count: u64) -> Tally {
    Tally::of_kind(&teams(world, past, 400, count), "")
}

#[test]
fn from_ten_projects_to_twenty_thousand() {
    all(World::Plain, 10, 80).holds(0.06).is_narrow(NOISE, 1.7);
    all(World::Plain, 60, 20).holds(0.04).is_narrow(NOISE, 1.15);
    Tally::of_kind(&teams(World::Plain, 20_000, 4_000, 1), "").holds(0.02).is_narrow(NOISE, 1.03);
}

#[test]
fn many_weak_ratings_all_count() {
    all(World::Ratings, 100, 10).holds(0.04).is_narrow(NOISE, 1.25);
}

#[test]
fn each_kind_of_work_has_its_own_spread() {
    let teams = teams(World::Kinds, 300, 400, 10);
    Tally::of_kind(&teams, "routine").holds(0.04).is_narrow(0.2, 1.15);
    Tally::of_kind(&teams, "research").holds(0.04).is_narrow(0.8, 1.1);
}

#[test]
fn overruns_need_not_mirror_underruns() {
    all(World::Skewed, 400, 8).holds(0.03);
    let teams = teams(World::OppositeSkews, 1_000, 600, 6);
    Tally::of_kind(&teams, "routine").holds(0.04);
    Tally::of_kind(&teams, "research").holds(0.04);
}

#[test]
fn a_team_that_changed_is_forecast_as_it_is_now() {
    all(World::Step, 40, 20).holds(0.06).is_narrow(NOISE, 1.4);
    all(World::Step, 400, 8).holds(0.04).is_narrow(NOISE, 1.1);
    // It also allows for the trend to go on, which here it does not.
    all(World::Trend, 400, 8).holds(0.05).is_narrow(NOISE, 1.15);
}

#[test]
fn mistyped_efforts_spoil_neither_intervals_nor_sums() {
    let tally = all(World::Typos, 300, 10).holds(0.05).is_narrow(NOISE, 1.15);
    assert!((tally.expected_over_actual - 1.0).abs() < 0.1, "{tally:?}");
}

#[test]
fn real_disasters_are_within_the_widest_ranges() {
    for (past, count) in [(100, 40), (300, 16), (3_000, 3)] {
        let teams = teams(World::Disasters, past, 2_000, count);
        let outcomes = teams
            .iter()
            .flat_map(|(model, later)| later.iter().map(move |later| (model.forecast(&later.project), later)));
        let held = mean(outcomes.map(|(forecast, later)| {
            forecast.effort.interval(Confidence::new(0.99).unwrap()).holds(later.effort).into()
        }));
        // No range can be expected to reach past the worst of n errors, which one new error in n + 1 passes.
        assert!((0.987 - 1.0 / (past as f64 + 1.0)..0.997).contains(&held), "{past}: {held}");
        let tally = Tally::of_kind(&teams, "").holds(0.04).is_narrow(NOISE, 1.2);
        assert!((tally.expected_over_actual - 1.0).abs() < 0.08, "{past}: {tally:?}");
    }
}

#[test]
fn one_mistyped_effort_changes_little() {
    for (past, factor) in
        [20, 60, 500].into_iter().flat_map(|past| [0.01, 10.0, 60.0, 1e4].map(|factor| (past, factor)))
    {
        let figures = |factor: f64| {
            let teams = (0..6).map(|seed| {
                let mut trial = World::Plain.trial(past, 100, seed);
                let project = &mut trial.history.projects[7];
                project.effort = Effort::new(project.effort.get() * factor).unwrap();
                (fit(&trial.history), trial.later)
            });
            Tally::of_kind(&teams.collect::<Vec<_>>(), "")
        };
        let (clean, mistyped) = (figures(1.0), figures(factor));
        assert!(mistyped.width < 1.45 * clean.width, "{past} {factor}: {clean:?} {mistyped:?}");
        assert!(
            (mistyped.expected_over_actual / clean.expected_over_actual - 1.0).abs() < 0.2,
            "{past} {factor}: {clean:?} {mistyped:?}"
        );
    }
}

#[test]
fn a_question_that_leaves_features_out_is_answered_as_by_a_model_without_them() {
    for (world, given) in [
        (World::Telling, &["size"][..]),
        (World::Ratings, &["size", "rating3"]),
        (World::Tickets, &["assignee"]),
        (World::Plain, &[]),
    ] {
        let trial = world.trial(200, 300, 0);
        let alone = Recipe { method: method("synb-rvm", json!({"features": given})), seed: 0 };
        let (whole, alone) =
            (fit(&trial.history), Model::fit(&trial.history, &alone, &Progress::default()).unwrap().model);
        let (columns, describer) = (whole.columns(), Describer::new(whole.columns()));
        let results = trial.later.iter().map(|later| {
            let cells = columns.iter().zip(&later.project.values).filter(|(column, _)| given.contains(&&*column.name));
            let project = describer.read(cells.map(|(column, value)| (&column.name, spell(column, value)))).unwrap();
            let [ours, theirs] = [&whole, &alone].map(|model| model.forecast(&project).effort);
            assert_eq!(ours.interval(Confidence::USUAL), theirs.interval(Confidence::USUAL), "{world:?}");
            (ours, later.effort)
        });
        Tally::of(results).holds(0.08);
    }
}

#[test]
fn a_blank_says_what_the_historys_blanks_did() {
    for past in [40, 400] {
        let model = fit(&World::Telling.trial(past, 0, 0).history);
        let median = |more: &[(&str, &str)]| {
            let project = Describer::new(model.columns()).read([("size", "50")].iter().chain(more).copied()).unwrap();
            model.forecast(&project).effort.median()
        };
        assert!((median(&[("platform", ""), ("labels", ""), ("summary", "")]) / 250.0).ln().abs() < 0.25, "{past}");
        assert!(median(&[]) > 380.0, "{past}");
    }
}

/// Thirty projects take a quarter of the usual effort. A category, a label or a word may be all that marks them.
#[test]
fn a_rare_kind_of_work_is_learned_in_a_long_history() {
    for (column, option) in [("product", "categorical"), ("site", "categorical"), ("tags", "labels"), ("title", "text")]
    {
        let mut random = stream(3, 0);
        let rows = (0..30_000).map(|row| {
            let (size, luck) = (random.random_range(2.0..6.0f64).exp(), random.sample::<f64, _>(StandardNormal));
            let usual = format!("w{}", row % if column == "site" { 3 } else { 211 });
            let (value, factor) = if row % 1_000 == 0 { ("firmware", 0.25) } else { (&*usual, 1.0) };
            format!("{size:.2},{value},{:.2}\n", 5.0 * size * factor * (NOISE * luck).exp())
        });
        let options = serde_html_form::from_str(&format!("{option}={column}")).unwrap();
        let file = format!("size,{column},effort\n{}", rows.collect::<String>());
        let model = fit(&import::read(file.as_bytes(), &options).unwrap().history.training_set());
        for (value, truth) in [("firmware", 62.5), ("w1", 250.0)] {
            let project = Describer::new(model.columns()).read([("size", "50"), (column, value)]).unwrap();
            let effort = model.forecast(&project).effort;
            let width = (effort.quantile(0.9) / effort.quantile(0.1)).ln();
            assert!(
                (effort.median() / truth).ln().abs() < 0.15 && width < 1.0,
                "{column}={value}: {} {width}",
                effort.median()
            );
        }
    }
}

#[test]
fn a_ticket_raised_today_is_a_new_ticket() {
    let (model, later) = teams(World::Tickets, 1_000, 20, 1).remove(0);
    for Later { project, .. } in later {
        let median = |days_open| {
            model.forecast(&Description { days_open, ..project.clone() }).effort.interval(Confidence::USUAL)
        };
        assert_eq!([median(Some(0.0)), median(Some(0.5))], [median(None); 2]);
        assert!(median(Some(30.0)).upper > median(None).upper);
    }
}

#[test]
fn there_may_be_more_columns_than_projects() {
    all(World::Wide, 100, 8).holds(0.05).is_narrow(NOISE, 1.2);
}

/// Straight lines alone would leave 1.9 times the noise in each.
#[test]
fn effects_need_not_be_straight_lines() {
    all(World::Curved, 400, 6).holds(0.04).is_narrow(NOISE, 1.2);
    all(World::Interacting, 400, 6).holds(0.04).is_narrow(NOISE, 1.3);
}

/// Leaving the client out would leave 1.9 times the noise.
#[test]
fn rare_values_of_a_category_are_learned_and_hold_too() {
    let teams = teams(World::Clients, 1_000, 600, 6);
    Tally::of_kind(&teams, "common").holds(0.05).is_narrow(NOISE, 1.2);
    Tally::of_kind(&teams, "rare").holds(0.05).is_narrow(NOISE, 1.5);
}

#[test]
fn each_label_of_a_set_counts() {
    all(World::Labels, 300, 6).holds(0.04).is_narrow(NOISE, 1.1);
}

#[test]
fn projects_with_gaps_hold_and_do_not_widen_the_rest() {
    let teams = teams(World::Gaps, 200, 400, 12);
    Tally::of_kind(&teams, "gap").holds(0.05);
    Tally::of_kind(&teams, "whole").holds(0.05).is_narrow(NOISE, 1.15);
}

#[test]
fn tickets_hold_with_an_estimate_and_without() {
    let teams = teams(World::Tickets, 2_000, 1_000, 4);
    Tally::of_kind(&teams, "estimated").holds(0.05).is_narrow(0.58, 0.9);
    // Without their words, these would leave a deviation of 1.15.
    Tally::of_kind(&teams, "unestimated").holds(0.05).is_narrow(0.83, 1.08);

    let (model, later) = &teams[0];
    let is_exact = |later: &&Later| model.forecast(&later.project).effort.median() == later.effort;
    assert!(later.iter().filter(is_exact).count() > 150, "an estimate that is usually met is the median itself");
}

#[test]
fn work_that_has_long_been_open_is_known_to_be_harder() {
    let teams = teams(World::Tickets, 2_000, 2_000, 4);
    let backlog = |says_so: bool| {
        Tally::of(teams.iter().flat_map(|(model, later)| {
            later.iter().filter(|later| later.duration >= 8.0).map(move |later| {
                let project = Description { days_open: says_so.then_some(8.0), ..later.project.clone() };
                (model.forecast(&project).effort, later.effort)
            })
        }))
    };
    assert!(backlog(false).over > 0.25);
    backlog(true).holds(0.06);
}

#[test]
fn a_models_own_report_foretells_how_it_does() {
    for world in [World::Plain, World::Tickets] {
        let trial = world.trial(2_000, 4_000, 1);
        let trained = Model::fit(&trial.history, &Recipe::default(), &Progress::default()).unwrap();
        let later = Tally::of_kind(&[(trained.model, trial.later)], "");
        assert!(trained.report.held_out.count >= 900);
        assert!((trained.report.held_out.levels[1].hit - (1.0 - later.under - later.over)).abs() < 0.04, "{world:?}");
    }
}
