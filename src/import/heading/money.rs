//! Names of costs, and of estimates of those.

use super::name::{COLUMN, Name};
use crate::language::{WORDS, Words};

impl Name {
    /// `Cost`, `Budget (€)` or `Price in EUR`, but not `Cost per hour` or `Cost centre`.
    pub fn is_money(&self) -> bool {
        self.has(&COLUMN.money) && !self.has(&COLUMN.not_hindsight)
    }

    /// `Cost` or `Actual_cost_EUR`, but not `Travel cost`.
    pub fn is_cost(&self) -> bool {
        let says_it = self.has(&COLUMN.spend) || self.is_money() && self.is_actual();
        says_it && self.time_unit().is_none() && self.is_only_money(&[&COLUMN.done, &COLUMN.spend, &COLUMN.last])
    }

    /// `Estimated cost` or `Budget (€)`.
    pub fn is_estimate_of_cost(&self) -> bool {
        self.is_plan()
            && self.time_unit().is_none()
            && !self.has_any(&[&COLUMN.effort, &COLUMN.deadline])
            && self.is_only_money(&[&COLUMN.plan, &COLUMN.spend])
    }

    pub fn is_currency(&self) -> bool {
        self.is_just(&COLUMN.currency)
    }

    pub(super) fn is_only_money(&self, lists: &[&Words]) -> bool {
        let currencies: Vec<_> = WORDS.currency.values().collect();
        self.is_only(&[lists, &currencies, &[&COLUMN.money, &WORDS.cell.thousands, &WORDS.cell.millions]].concat())
    }
}
