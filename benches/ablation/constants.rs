//! Leaves out one history at a time. Each constant is tried at half and at twice its value, and chosen on the other
//! histories. The one that was left out is then scored with all of those choices.

use anyhow::{Context, Result};
use effortcast::methods::synb::Priors;
use indexmap::IndexMap;

use crate::splits::{Scorecard, score, scores};

const FACTORS: [f64; 3] = [1.0, 0.5, 2.0];

/// Those that bear on a scorecard, by their paths in the priors.
fn constants(scorecard: &str) -> &'static [&'static str] {
    match scorecard {
        "projects" => &["/pool_variance", "/bag_penalty", "/robust_threshold", "/displacement", "/extrapolation"],
        "tickets" => &["/class_width", "/class_prior_count", "/class_scepticism", "/forgetting"],
        "totals" => &[
            "/class_width",
            "/class_prior_count",
            "/period_correlation",
            "/visible_correlation",
            "/least_lasting_correlation",
            "/drift_factor",
        ],
        _ => &[
            "/cold_start/of_estimates/bias",
            "/cold_start/of_estimates/bias_doubt",
            "/cold_start/of_estimates/slope",
            "/cold_start/of_estimates/spread",
            "/cold_start/spread_doubt",
            "/cold_start/exact_share",
            "/cold_start/prior_count",
            "/cold_start/exact_slope",
            "/cold_start/chance_of_round_figures",
            "/cold_start/fade",
        ],
    }
}

fn scaled(factors: &[(&str, f64)]) -> Result<Priors> {
    let mut priors = serde_json::to_value(Priors::default())?;
    for &(path, factor) in factors {
        let constant = priors.pointer_mut(path).context("there is no such constant")?;
        *constant = (factor * constant.as_f64().context("it is not a number")?).into();
    }
    Ok(serde_json::from_value(priors)?)
}

pub fn print(real: &IndexMap<String, Scorecard>) -> Result<()> {
    println!("| suite | history left out | score | with constants chosen without it |\n{}|", "| --- ".repeat(4));
    for (suite, scorecard) in real {
        let usual = scores(scorecard, Priors::default());
        let mut tried = Vec::new();
        for &path in constants(suite) {
            let [_, half, twice] = FACTORS.map(|factor| scaled(&[(path, factor)]));
            tried.push((path, [usual.clone(), scores(scorecard, half?), scores(scorecard, twice?)]));
        }
        for (left_out, (history, splits)) in scorecard.iter().enumerate() {
            let others = || (0..usual.len()).filter(|other| *other != left_out);
            let loss = |scores: &[f64]| others().map(|other| scores[other] / usual[other]).sum::<f64>();
            let chosen = tried.iter().filter_map(|(path, results)| {
                let best = FACTORS.iter().zip(results).min_by(|a, b| loss(a.1).total_cmp(&loss(b.1)))?;
                Some((*path, *best.0))
            });
            let without = score(splits, scaled(&chosen.collect::<Vec<_>>())?);
            println!("| {suite} | {history} | {:.3} | {without:.3} |", usual[left_out]);
        }
    }
    Ok(())
}
