//! What each part of the method for dates is worth, and how its constants fare with one history left out in turn.
//!
//! `cargo bench --bench dates -- FOLDER`. The folder holds the histories and the `suites.json` that `docs/benchmarks.md` describes.

mod suites;

use anyhow::{Context, Result};
use effortcast::schedule::{Priors, Stage};
use effortcast::stats::summary::mean;
use strum::VariantArray;
use suites::{SUITES, Team};

const PACE: [bool; 4] = [true, false, false, false];
const ITEMS: [bool; 4] = [false, true, true, false];
const RELEASES: [bool; 4] = [false, false, false, true];

/// Each is tried at half and at twice its value, on the suites that it bears on.
const CONSTANTS: [(&str, [bool; 4]); 22] = [
    ("/year_end_pace", PACE),
    ("/dispersion/centre", PACE),
    ("/drift/centre", PACE),
    ("/swing/centre", PACE),
    ("/swing_weeks", PACE),
    ("/jump_chance", PACE),
    ("/break_chance", PACE),
    ("/demand_limit", PACE),
    ("/evidence_weeks", PACE),
    ("/demand/0", PACE),
    ("/demand/1", PACE),
    ("/demand/2", PACE),
    ("/widening/spread", PACE),
    ("/hazard_half_life", ITEMS),
    ("/band_evidence", ITEMS),
    ("/level_evidence", ITEMS),
    ("/interaction_evidence", ITEMS),
    ("/shared_variance", ITEMS),
    ("/release_half_life", RELEASES),
    ("/cases_a_release", RELEASES),
    ("/growth/0/centre", RELEASES),
    ("/duration/2/centre", RELEASES),
];

/// By history, and then by suite.
type Scores = Vec<[Option<f64>; 4]>;

fn scores(teams: &[Team], priors: &Priors, wanted: [bool; 4], with_starts: bool) -> Scores {
    teams.iter().map(|team| team.scores(priors, wanted, with_starts)).collect()
}

/// The mean change from the default's score in a suite, over these histories.
fn change(own: &Scores, default: &Scores, suite: usize, teams: impl Iterator<Item = usize>) -> Option<f64> {
    let changes: Vec<_> = teams.filter_map(|team| Some(own[team][suite]? / default[team][suite]? - 1.0)).collect();
    (!changes.is_empty()).then(|| mean(changes))
}

fn row(name: impl std::fmt::Display, changes: impl Fn(usize) -> Option<f64>) {
    let cells = (0..SUITES.len())
        .map(|suite| changes(suite).map_or(String::new(), |change| format!("{:+.1}%", 100.0 * change)));
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).context("name the folder of histories")?;
    let (teams, priors) = (suites::load(folder.as_ref())?, Priors { scenarios: 999, ..Priors::default() });
    let (default, all) = (scores(&teams, &priors, [true; 4], false), || 0..teams.len());
    teams.iter().zip(&default).for_each(|(team, scores)| println!("{}: {scores:.4?}", team.name));

    println!("\n| without | {} |", SUITES.join(" | "));
    for &stage in Stage::VARIANTS {
        let wanted = match stage {
            Stage::PastReleases => RELEASES,
            Stage::Demand | Stage::PastMisses => PACE,
            Stage::Features | Stage::AgeInteractions | Stage::SharedFactor | Stage::Starts => ITEMS,
            _ => [true, true, true, false],
        };
        let with_starts = stage == Stage::Starts;
        let with = if with_starts { scores(&teams, &priors, wanted, true) } else { default.clone() };
        let without = scores(&teams, &priors.without(stage), wanted, with_starts);
        row(stage, |suite| change(&without, &with, suite, all()));
    }

    println!("\nFor each history, a constant's value is chosen on the others, and scored on that one.");
    println!("| constant, and the factors chosen | {} |", SUITES.join(" | "));
    for (constant, wanted) in CONSTANTS {
        let scaled = |factor: f64| -> Result<_> {
            let mut values = serde_json::to_value(priors)?;
            let value = values.pointer_mut(constant).context("there is no such constant")?;
            *value = (value.as_f64().context("it is no number")? * factor).into();
            Ok((factor, scores(&teams, &serde_json::from_value(values)?, wanted, false)))
        };
        let tried = [(1.0, default.clone()), scaled(0.5)?, scaled(2.0)?];
        let chosen = all().map(|left_out| {
            let on_others = |own: &Scores| {
                let changes = (0..SUITES.len())
                    .filter_map(|suite| change(own, &default, suite, all().filter(|team| *team != left_out)));
                changes.sum::<f64>()
            };
            tried.iter().min_by(|a, b| on_others(&a.1).total_cmp(&on_others(&b.1))).unwrap_or(&tried[0])
        });
        let (factors, own): (Vec<_>, Scores) =
            chosen.enumerate().map(|(team, (factor, scores))| (*factor, scores[team])).unzip();
        row(format!("{constant} {factors:?}"), |suite| change(&own, &default, suite, all()).filter(|_| wanted[suite]));
    }
    Ok(())
}
