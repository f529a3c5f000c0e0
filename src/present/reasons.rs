//! The reasons for an estimate as a sum, rounded so that it adds up to the figure that is shown.

use super::{Answer, count};
use crate::history::{DAYS_OPEN, SHARE_COMPLETE, excerpt};
use crate::model::Contribution;

/// The reasons that are no features, in the order in which they come to count, each with its label.
const CIRCUMSTANCES: [(&str, &str); 3] =
    [(DAYS_OPEN, "Days open so far"), ("spent", "Spent so far"), (SHARE_COMPLETE, "Share complete")];

pub struct Reasons {
    /// What a typical past project comes to.
    pub typical: String,
    pub steps: Vec<Step>,
    pub estimate: String,
}

pub struct Step {
    pub label: String,
    pub value: String,
    /// With its sign.
    pub change: String,
    /// The sum so far, before the step and after it.
    pub from: f64,
    pub to: f64,
}

impl Reasons {
    pub fn of(Answer { why, estimate, scope_growth, .. }: &Answer) -> Option<Self> {
        let why = why.as_ref()?;
        let (features, mut circumstances): (Vec<_>, Vec<_>) =
            why.factors.iter().partition(|reason| label(reason).is_none());
        circumstances.sort_by_key(|reason| CIRCUMSTANCES.iter().position(|(name, _)| *name == reason.feature));
        let named = |reason: &Contribution| match label(reason) {
            Some((label, value)) => (label.into(), value, reason.effort),
            None if reason.value.is_empty() => (excerpt(&reason.feature), "(blank)".into(), reason.effort),
            None => (excerpt(&reason.feature), reason.value.clone(), reason.effort),
        };
        let rest = ("Small effects together".into(), String::new(), why.rest_effort);
        let growth = scope_growth.map(|growth| ("Scope growth".into(), super::percent(growth.share), growth.effort));
        let terms =
            features.into_iter().map(named).chain([rest]).chain(circumstances.into_iter().map(named)).chain(growth);

        // The running sums are rounded as the estimate is, and each change is the difference of two.
        let exponent = if *estimate > 0.0 { estimate.log10().floor() - 2.0 } else { why.typical.log10().floor() - 2.0 };
        let (step, decimals) = (10f64.powf(exponent), (-exponent).clamp(0.0, 12.0) as usize);
        let rounded = |effort: f64| (effort / step).round() * step;
        let mut sum = why.typical;
        let steps = terms.filter_map(|(label, value, effort)| {
            let from = rounded(sum);
            sum += effort;
            let (to, sign) = (rounded(sum), if effort < 0.0 { '−' } else { '+' });
            let change = format!("{sign}{}", digits((to - from).abs(), decimals));
            (to != from).then_some(Step { label, value, change, from, to })
        });
        let steps = steps.collect();
        Some(Self {
            typical: digits(rounded(why.typical), decimals),
            steps,
            estimate: digits(rounded(*estimate), decimals),
        })
    }
}

/// The words for a reason that is no feature, and its value.
fn label(Contribution { feature, value, .. }: &Contribution) -> Option<(&'static str, String)> {
    let (_, label) = CIRCUMSTANCES.iter().find(|(name, _)| name == feature)?;
    let share = value.parse().ok().filter(|_| feature == SHARE_COMPLETE);
    Some((label, share.map_or_else(|| value.clone(), super::percent)))
}

/// With thousands grouped.
fn digits(effort: f64, decimals: usize) -> String {
    let text = format!("{effort:.decimals$}");
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    whole.parse().map_or_else(|_| text.clone(), |whole| count(whole) + fraction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Why;

    #[test]
    fn the_rounded_reasons_add_up_to_the_rounded_estimate() {
        let reason =
            |feature: &str, effort| Contribution { feature: feature.into(), value: "1".into(), factor: 1.0, effort };
        let factors = vec![reason("spent", 20.04), reason("kloc", -2_480.26), reason("kind", 10.26)];
        let why = Why { typical: 2_512.34, factors, rest: 1.0, rest_effort: 0.004 };
        let reasons = Reasons::of(&Answer { estimate: 62.384, why: Some(why), ..Answer::default() }).unwrap();
        let changes: Vec<_> = reasons.steps.iter().map(|step| format!("{} {}", step.label, step.change)).collect();
        assert_eq!(changes, ["kloc −2,480.2", "kind +10.2", "Spent so far +20.1"]);
        assert_eq!([reasons.typical, reasons.estimate], ["2,512.3", "62.4"]);
    }
}
