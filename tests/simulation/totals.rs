//! Totals hold as totals.

use effortcast::methods::{Confidence, Priors, Progress, Stage};
use effortcast::model::{Model, Recipe};
use rayon::prelude::*;

use crate::tally::{Tally, teams};
use crate::worlds::{Later, RELEASE, Trial, World};

/// Each team's later work is cut into `each` totals of `size` projects.
fn totals(world: World, past: usize, size: usize, each: usize, count: u64) -> Tally {
    let teams = teams(world, past, size * each, count);
    Tally::of(teams.iter().flat_map(|(model, later)| {
        later.chunks(size).map(|release| {
            let projects: Vec<_> = release.iter().map(|later| later.project.clone()).collect();
            (model.total(&projects).unwrap(), release.iter().map(|later| later.effort).sum())
        })
    }))
}

#[test]
fn of_two_projects() {
    totals(World::Plain, 100, 2, 60, 12).holds(0.05);
}

/// Here nearly all of the error is the model's own, which every project shares.
#[test]
fn of_two_thousand_with_no_dates() {
    let tally = totals(World::Plain, 100, 2_000, 1, 60);
    assert!((0.03..=0.28).contains(&(tally.under + tally.over)) && tally.width < 0.25, "{tally:?}");
}

/// Independent errors would give a width of about 0.2, and hold about half of the time.
#[test]
fn of_releases_that_share_their_luck() {
    totals(World::Releases, 1_600, RELEASE, 30, 8).holds(0.07);
}

#[test]
fn of_tickets_whose_expected_efforts_add_up() {
    let tally = totals(World::Tickets, 1_500, RELEASE, 30, 8).holds(0.08);
    assert!((tally.expected_over_actual - 1.0).abs() < 0.08, "{tally:?}");
}

/// A smooth model puts some of a one-day task below a day, and its sums drift with the noise in its other features.
#[test]
fn of_tasks_that_are_logged_in_whole_days() {
    let score = |priors: Priors| {
        let scores = (0..6).into_par_iter().flat_map_iter(|seed| {
            let Trial { history, later } = World::WholeDays.trial(1_500, 30 * RELEASE, seed);
            let recipe = Recipe { method: priors.into(), seed: 0 };
            let model = Model::fit_bare(&history, &recipe, Progress::default().whole()).unwrap();
            let score = |release: &[Later]| {
                let projects: Vec<_> = release.iter().map(|later| later.project.clone()).collect();
                let effort = release.iter().map(|later| later.effort).sum();
                model.total(&projects).unwrap().interval(Confidence::USUAL).score(effort)
            };
            later.chunks(RELEASE).map(score).collect::<Vec<_>>()
        });
        scores.sum::<f64>()
    };
    let (with, without) = (score(Priors::default()), score(Priors::default().without(Stage::ReferenceClasses)));
    assert!(with < 0.95 * without, "{with} {without}");
}

#[test]
fn of_a_team_that_is_still_speeding_up() {
    totals(World::Trend, 400, RELEASE, 15, 12).holds(0.12);
}
