//! An answer, as text for a terminal.

use super::output::{remark, wide_table};
use crate::history::excerpt;
use crate::model::{Similar, Why};
use crate::present;
use crate::present::{Answer, Measure, advice, amount, figure};
use crate::service::KeptForecast;

const FEATURES_SHOWN: usize = 4;

pub fn say_kept(KeptForecast { id, late, .. }: &KeptForecast) {
    let fate = if *late {
        "It will not count, since an actual is already known"
    } else {
        "It is scored when the dataset has the actual"
    };
    remark(&format!("\nKept as `{id}`. {fate}."));
}

pub fn describe(subject: &str, answer: &Answer, unit: Option<&str>) -> String {
    let Answer { estimate, intervals, similar, why, .. } = answer;
    let notes: Vec<_> = advice::notes(answer).iter().map(|note| format!("note: {note}")).collect();
    let parts = [
        present::range(subject, *estimate, intervals, unit),
        present::picture(*estimate, intervals),
        advice::advice(answer, unit).join("\n"),
        why.as_ref().map(|why| reasons(why, unit)).unwrap_or_default(),
        similar.as_deref().map(|similar| precedents(similar, unit)).unwrap_or_default(),
        notes.join("\n"),
    ];
    parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}\n\n")).collect()
}

fn reasons(why: &Why, unit: Option<&str>) -> String {
    let typical = format!("A typical past project comes to {}.", amount(why.typical, unit));
    let factors = advice::reasons(why, usize::MAX);
    if factors.is_empty() {
        return typical + " Nothing that was given sets this one apart.";
    }
    let rows = factors.iter().map(|push| vec![excerpt(&push.feature), push.value.clone(), advice::effect(push)]);
    format!("{typical} This one differs by:\n{}", wide_table(&["feature", "value", ">effect"].map(String::from), rows))
}

fn precedents(similar: &[Similar], unit: Option<&str>) -> String {
    let Some(first) = similar.first() else { return "Give a feature to see similar past projects.".into() };
    let names = first.features.keys().take(FEATURES_SHOWN).map(|name| excerpt(name));
    let header: Vec<_> = ["id".into(), format!(">{}", Measure::of(unit).past)].into_iter().chain(names).collect();
    let rows = similar.iter().map(|Similar { id, effort, features, .. }| {
        let values = features.values().take(FEATURES_SHOWN).map(|value| excerpt(value));
        [excerpt(id.as_deref().unwrap_or("–")), figure(*effort)].into_iter().chain(values).collect()
    });
    format!("The nearest past projects:\n{}", wide_table(&header, rows))
}
