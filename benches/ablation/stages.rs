//! Leaves out one stage of the default method at a time, and prints how much worse each score gets.

use effortcast::methods::synb::{Priors, Stage};
use effortcast::stats::summary::mean;
use indexmap::IndexMap;
use strum::VariantArray;

use crate::splits::{Scorecard, Split, scores};
use crate::worlds::{WORLDS, World};

/// The sizes of the simulated histories, each with its number of teams.
const SIMULATED: [(usize, u64); 2] = [(100, 4), (600, 2)];

fn simulated(world: World) -> Scorecard {
    let teams = |(past, teams)| (0..teams).map(|seed| Split::simulated(world, past, seed)).collect();
    SIMULATED.into_iter().map(|size| (size.0.to_string(), teams(size))).collect()
}

/// Each history of a scorecard counts equally.
pub fn print(real: &IndexMap<String, Scorecard>) {
    let worlds = WORLDS.map(simulated);
    let means = |priors| Vec::from_iter(real.values().chain(&worlds).map(|scorecard| mean(scores(scorecard, priors))));
    let cells = |values: &[f64], show: fn(&f64) -> String| Vec::from_iter(values.iter().map(show)).join(" | ");

    let whole = means(Priors::default());
    let names = Vec::from_iter(real.keys().map(String::as_str)).join(" | ");
    println!("| left out | {names} | the simulated team that loses most |\n{}|", "| --- ".repeat(real.len() + 2));
    println!("| nothing | {} | |", cells(&whole[..real.len()], |score| format!("{score:.3}")));
    for &stage in Stage::VARIANTS {
        let without = means(Priors::default().without(stage));
        let losses = Vec::from_iter(without.iter().zip(&whole).map(|(without, whole)| 100.0 * (without / whole - 1.0)));
        let (on_real, on_simulated) = losses.split_at(real.len());
        let (world, most) =
            WORLDS.iter().zip(on_simulated).max_by(|a, b| a.1.total_cmp(b.1)).expect("there are worlds");
        println!("| {stage} | {} | {world:?} {most:+.1}% |", cells(on_real, |loss| format!("{loss:+.1}%")));
    }
}
