//! In each kind of history, intervals hold their level and are nearly as narrow as the truth allows.

use effortcast::history::Description;
use effortcast::methods::{Model, Progress, Recipe};

use crate::tally::{Tally, teams};
use crate::worlds::World;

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
    let is_exact = |later: &&crate::worlds::Later| model.forecast(&later.project).effort.median() == later.effort;
    assert!(later.iter().filter(is_exact).count() > 150, "an estimate that is usually met is the median itself");
}

#[test]
fn work_that_has_long_been_open_is_known_to_be_harder() {
    let teams = teams(World::Tickets, 2_000, 2_000, 4);
    let backlog = |says_so: bool| {
        Tally::of(teams.iter().flat_map(|(model, later)| {
            later.iter().filter(|later| later.duration > 7.0).map(move |later| {
                let project = Description { days_open: says_so.then_some(7.0), ..later.project.clone() };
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
