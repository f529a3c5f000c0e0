//! The choice of the least risky model, in plain words.

use super::range::span;
use super::{Measure, Union, percent};

/// `usable` counts the models that were not set aside.
pub fn decision(best: Option<(&str, &Union)>, usable: usize, unit: Option<&str>) -> String {
    let Some((name, union)) = best else {
        return "Rely on none of these models for this project: each was set aside.".into();
    };
    let why = if usable > 1 {
        "its range is the narrowest of those that can be trusted"
    } else {
        "it is the only one here that can be trusted with this project"
    };
    let chances = union.intervals.iter().map(|interval| {
        let verb = Measure::of(unit).verb;
        format!(" It is {} sure that the project will {verb} {}.", percent(interval.cl), span(interval, unit))
    });
    format!("Use `{name}`: {why}.{}", chances.collect::<String>())
}

pub fn outcome(union: Option<&Union>, set_aside: Option<&str>, unit: Option<&str>) -> String {
    let ranges = union.iter().flat_map(|union| &union.intervals).map(|interval| span(interval, unit));
    ranges.chain(set_aside.map(|why| format!("set aside. {why}"))).collect()
}
