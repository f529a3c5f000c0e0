//! A backtest as one self-contained page.

use askama::Template;

use super::{comparison, plots, verdict};
use crate::evaluation::{Character, Evaluation};

#[derive(Template)]
#[template(path = "backtest.html")]
struct Page<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    verdict: [String; 3],
    hit_rates: String,
    /// Each line's colour and label.
    legend: Vec<(String, String)>,
    estimates: String,
    intervals: String,
    header: [&'static str; 8],
    rows: Vec<[String; 8]>,
    history: &'a Character,
}

pub fn backtest_page(
    name: &str,
    unit: Option<&str>,
    evaluation: &Evaluation,
) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let page = Page {
        name,
        unit,
        verdict: verdict(evaluation),
        hit_rates: plots::hit_rates(evaluation.results.iter().map(|result| &result.scores))?,
        legend: evaluation
            .results
            .iter()
            .enumerate()
            .map(|(place, result)| (plots::series_colour(place), comparison::label(result)))
            .collect(),
        estimates: plots::estimates(&evaluation.points)?,
        intervals: plots::intervals(&evaluation.points)?,
        header: comparison::HEADER.map(|heading| heading.trim_start_matches('>')),
        rows: comparison::rows(evaluation),
        history: &evaluation.history,
    };
    Ok(page.render()?)
}
