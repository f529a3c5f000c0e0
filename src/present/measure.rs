//! The words for what a history measures: work takes effort, and costs money.

use crate::history::{Quantity, currency};

#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub noun: &'static str,
    pub verb: &'static str,
    pub past: &'static str,
}

impl Measure {
    pub fn of(unit: Option<&str>) -> Self {
        Self::of_quantity(if currency::is_money(unit) { Quantity::Cost } else { Quantity::Effort })
    }

    pub fn of_quantity(quantity: Quantity) -> Self {
        match quantity {
            Quantity::Effort => Self { noun: "effort", verb: "take", past: "took" },
            Quantity::Cost => Self { noun: "cost", verb: "cost", past: "cost" },
            Quantity::Duration => Self { noun: "duration", verb: "last", past: "lasted" },
        }
    }
}
