//! Totals hold as totals.

use crate::tally::{Tally, teams};
use crate::worlds::{RELEASE, World};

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
