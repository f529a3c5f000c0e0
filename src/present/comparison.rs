//! Methods side by side, as rows of text for the terminal and the page.

use super::figures::or_dash;
use super::{figure, percent};
use crate::evaluation::{Evaluation, MethodResult, Scores};

/// Headings that start with `>` are of figures.
pub fn header(cl: f64) -> [String; 8] {
    let of_level = |figure: &str| format!(">{} {figure}", percent(cl));
    let [method, mean, median, sa, within] =
        ["method", ">mean error", ">median error", ">SA", ">within 30%"].map(String::from);
    [method, mean, median, sa, within, of_level("held"), of_level("width"), of_level("score")]
}

/// Such as `atlm (interval=empirical)`.
pub fn label(MethodResult { method, params, .. }: &MethodResult) -> String {
    let params: Vec<_> =
        params.iter().map(|(name, value)| format!("{name}={}", value.to_string().replace('"', ""))).collect();
    if params.is_empty() { method.to_string() } else { format!("{method} ({})", params.join(", ")) }
}

/// Each method, and then the yardsticks.
pub fn labelled(evaluation: &Evaluation) -> impl Iterator<Item = (String, &Scores)> {
    let methods = evaluation.results.iter().map(|result| (label(result), &result.scores));
    methods
        .chain(evaluation.team.as_ref().map(|team| ("the team's estimates".into(), team)))
        .chain([("past efforts alone".into(), &evaluation.no_model)])
}

pub fn rows(evaluation: &Evaluation, cl: f64) -> Vec<[String; 8]> {
    let row = |(label, scores): (String, &Scores)| {
        let usual = scores.at(cl);
        [
            label,
            figure(scores.mae),
            figure(scores.mdae),
            format!("{:.2}", scores.sa),
            percent(scores.pred30),
            or_dash(usual.map(|level| percent(level.hit))),
            or_dash(usual.and_then(|level| level.width).map(figure)),
            or_dash(usual.and_then(|level| level.score).map(|score| format!("{score:.3}"))),
        ]
    };
    labelled(evaluation).map(row).collect()
}
