//! An answer, as text for a terminal.

use super::output::{remark, wide_table};
use crate::history::excerpt;
use crate::model::Similar;
use crate::present;
use crate::present::{Answer, Measure, Reasons, advice, figure};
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
    let Answer { estimate, intervals, similar, .. } = answer;
    let notes: Vec<_> = advice::notes(answer).iter().map(|note| format!("note: {note}")).collect();
    let parts = [
        present::range(subject, *estimate, intervals, unit),
        present::picture(*estimate, intervals),
        advice::advice(answer, unit).join("\n"),
        advice::also(answer).join("\n"),
        Reasons::of(answer).map(|why| reasons(why, unit)).unwrap_or_default(),
        similar.as_deref().map(|similar| precedents(similar, unit)).unwrap_or_default(),
        notes.join("\n"),
    ];
    parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}\n\n")).collect()
}

fn reasons(Reasons { typical, steps, estimate }: Reasons, unit: Option<&str>) -> String {
    if steps.is_empty() {
        return "Nothing that was given sets this project apart from a typical past one.".into();
    }
    let whole = |label: &str, figure: String| [vec![label.into(), String::new(), figure]];
    let steps = steps.into_iter().map(|step| vec![step.label, step.value, step.change]);
    let rows = whole("A typical past project", typical).into_iter().chain(steps).chain(whole("This project", estimate));
    wide_table(&["reason".into(), "value".into(), format!(">{}", unit.unwrap_or(Measure::of(unit).noun))], rows)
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
