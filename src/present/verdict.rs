//! A backtest's verdict, and why a model was set aside, in plain words.

use super::figures::by;
use super::{count, percent};
use crate::evaluation::{Contest, Evaluation, Fit, Scheme, SetAside, Standing, Totals, Verdict};

/// A headline, a paragraph on single items, and one on totals.
pub fn verdict(Evaluation { verdict, scheme, .. }: &Evaluation) -> [String; 3] {
    let how = match scheme {
        Scheme::Time {} => "each forecast only from work that had finished before it",
        Scheme::Cv { .. } => {
            "each forecast from the others, earlier or later, which is kinder than a test in time order"
        }
        Scheme::Holdout { .. } => "each forecast from the rest of the history",
    };
    let mut items = format!(
        "Single items: {} were tested, {how}. {}",
        count(verdict.projects),
        ranges(verdict.hit, verdict.ranges)
    );
    items += &accuracy(&verdict.against_no_model, verdict.against_team.as_ref());
    if let Some(Contest { ranges: Some(standing), .. }) = verdict.against_team {
        items += match standing {
            Standing::Better => " Its ranges are also sharper than the team's estimates with their usual margin.",
            Standing::Same => " The team's estimates with their usual margin would give ranges as good.",
            Standing::Worse => " The team's estimates with their usual margin would give better ranges.",
            Standing::TooFewToTell => "",
        };
    }
    [
        headline(verdict).into(),
        items,
        verdict.totals.as_ref().map_or("Totals: none could be tested with this method and scheme.".into(), totals),
    ]
}

fn headline(Verdict { ranges, against_no_model, against_team, .. }: &Verdict) -> &'static str {
    let beats_no_model =
        against_no_model.accuracy == Standing::Better || against_no_model.ranges == Some(Standing::Better);
    match (ranges, against_team.map(|contest| contest.accuracy)) {
        (Fit::TooFewToTell, _) => "The history is too short to tell whether the model can be trusted.",
        (Fit::TooNarrow, _) => "Do not rely on this model's ranges: they held less often than promised.",
        (_, Some(Standing::Worse)) => "The model is no better: the team's own estimates were more accurate.",
        _ if !beats_no_model => {
            "The model is no better than the plain spread of past efforts: the features say little."
        }
        (Fit::TooWide, Some(Standing::Same)) => {
            "The model is no more accurate than the team, and its ranges are wider than they need be."
        }
        (_, Some(Standing::Same)) => {
            "The model is no more accurate than the team's own estimates. What it adds is an honest range."
        }
        (_, Some(Standing::Better)) => {
            "The model was more accurate than the team's own estimates, and its ranges held."
        }
        _ if against_no_model.accuracy == Standing::Better => {
            "The model was more accurate than going by past efforts alone, and its ranges held."
        }
        _ => "The model is no more accurate than going by past efforts alone. What it adds is a sharper range.",
    }
}

fn totals(Totals { count: tested, size, hit, ranges: fit, against_no_model, against_team }: &Totals) -> String {
    let accuracy =
        if *fit == Fit::TooFewToTell { String::new() } else { accuracy(against_no_model, against_team.as_ref()) };
    format!("Totals: {} were tested, of about {size} items each. {}{accuracy}", count(*tested), ranges(*hit, *fit))
}

fn ranges(hit: f64, fit: Fit) -> String {
    let judgement = match fit {
        Fit::Honest => "which is as promised, allowing for chance",
        Fit::TooNarrow => "so they are too narrow",
        Fit::TooWide => "so they are wider than they need be",
        Fit::TooFewToTell => "but that is too few to tell",
    };
    format!("The 80% ranges held {} of the time, {judgement}.", percent(hit))
}

pub(super) fn judgement(contest: &Contest) -> &'static str {
    match contest.accuracy {
        Standing::Better => "a real gain",
        Standing::Same => "no real difference",
        Standing::Worse => "a real loss",
        Standing::TooFewToTell => "too few to tell",
    }
}

fn accuracy(no_model: &Contest, team: Option<&Contest>) -> String {
    let (ours, theirs) = (by(no_model.miss), by(no_model.their_miss));
    let mut text = format!(
        " On average the model was out by {ours}, and past efforts alone by {theirs}: {}.",
        judgement(no_model)
    );
    text.extend(team.map(|team| {
        let (ours, theirs) = (by(team.miss), by(team.their_miss));
        format!(
            " Where the team gave an estimate, it was out by {theirs}, and the model by {ours}: {}.",
            judgement(team)
        )
    }));
    text
}

pub fn set_aside(why: SetAside) -> String {
    match why {
        SetAside::Negative(place) => {
            format!("Scope error: it predicts less than nothing for description {}.", place + 1)
        }
        SetAside::Unbounded(place) => {
            format!("Scope error: its interval has no upper bound for description {}.", place + 1)
        }
        SetAside::OutOfScope(place) => {
            format!("Scope error: description {} is too unlike its history for a sound interval.", place + 1)
        }
        SetAside::Overconfident { cl, hit, count: checked } => {
            format!(
                "Its {} intervals held only {} of the time on {} projects that it had not seen.",
                percent(cl),
                percent(hit),
                count(checked)
            )
        }
    }
}
