//! Leaves out one history at a time. One constant after another is tried at two thirds and at one and a half times its
//! value, and chosen on the other histories. The one that was left out is then scored with those choices.

use std::collections::HashMap;

use anyhow::{Context, Result};
use effortcast::methods::synb::Priors;
use indexmap::IndexMap;

use crate::splits::{Scorecard, scores};

const FACTORS: [f64; 2] = [2.0 / 3.0, 1.5];

/// Those that bear on a scorecard, by their paths in the priors.
fn constants(scorecard: &str) -> &'static [&'static str] {
    match scorecard {
        "projects" => &["/pool_variance", "/bag_penalty", "/robust_threshold"],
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
            "/cold_start/of_estimates/bias_sd",
            "/cold_start/of_estimates/slope",
            "/cold_start/of_estimates/spread",
            "/cold_start/spread_sd",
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
        // Different histories left out often lead to the same choices.
        let mut tried = HashMap::new();
        for (left_out, history) in scorecard.keys().enumerate() {
            let others = || (0..usual.len()).filter(|other| *other != left_out);
            let loss = |scores: &[f64]| others().map(|other| scores[other] / usual[other]).sum::<f64>();
            let (mut chosen, mut best) = (Vec::new(), usual.clone());
            for &path in constants(suite) {
                let before = chosen.clone();
                for factor in FACTORS {
                    let choices = [&before[..], &[(path, factor)]].concat();
                    let priors = scaled(&choices)?;
                    let results = tried.entry(format!("{choices:?}")).or_insert_with(|| scores(scorecard, priors));
                    if loss(results) < loss(&best) {
                        (chosen, best) = (choices, results.clone());
                    }
                }
            }
            println!("| {suite} | {history} | {:.3} | {:.3} |", usual[left_out], best[left_out]);
        }
    }
    Ok(())
}
