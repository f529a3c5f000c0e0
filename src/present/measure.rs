//! The words for what a history measures: work takes effort, and costs money.

use crate::history::currency;

#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub noun: &'static str,
    pub verb: &'static str,
    pub past: &'static str,
}

impl Measure {
    pub fn of(unit: Option<&str>) -> Self {
        match currency::is_money(unit) {
            true => Self { noun: "cost", verb: "cost", past: "cost" },
            false => Self { noun: "effort", verb: "take", past: "took" },
        }
    }
}
