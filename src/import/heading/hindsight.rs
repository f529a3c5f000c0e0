//! Names of what is known only after the work.

use super::name::{COLUMN, Name, has};
use crate::history::TimeUnit;

impl Name {
    /// Why such a column gives the answer away, if it does.
    pub fn hindsight(&self, is_number: bool) -> Option<&'static str> {
        if self.is_plan() && !self.has(&COLUMN.against_plan) {
            None
        } else if is_number && (self.has(&COLUMN.rate) || self.is_delivery_rate()) {
            Some("by its name, it is worked out from the effort")
        } else if self.has_any(&[&COLUMN.actual, &COLUMN.plan, &COLUMN.afterwards])
            || self.has(&COLUMN.after) && self.has(&COLUMN.delivery)
            || self.is_effort() && self.is_actual()
            || is_number && self.is_counted_afterwards()
        {
            Some("by its name, it is known only after the work is done")
        } else {
            None
        }
    }

    /// `Hours per point`, `Cost per FP` and `LOC per day`, but not `Hours per week` or `Cost per hour`.
    fn is_delivery_rate(&self) -> bool {
        let Some(per) = self.words.iter().position(|word| COLUMN.per.has(word)) else { return false };
        let (above, below) = self.words.split_at(per);
        let is_time = |words: &[String]| {
            has(words, &COLUMN.effort) || words.iter().any(|word| word.len() > 1 && TimeUnit::named(word).is_some())
        };
        is_time(above) && !is_time(below) && !self.has(&COLUMN.people)
            || is_time(below) && has(above, &COLUMN.size)
            || has(above, &COLUMN.cost)
                && !has(above, &COLUMN.price)
                && (has(below, &COLUMN.size) || has(below, &COLUMN.one_of_size))
    }

    fn is_counted_afterwards(&self) -> bool {
        self.has_any(&[&COLUMN.done, &COLUMN.hindsight]) && !self.has(&COLUMN.not_hindsight)
            || self.is_effort()
            || self.is_effort_left()
            || self.is_progress()
            || self.time_unit().is_some() && self.is_only(&[&COLUMN.lateness])
            || self.has(&COLUMN.late_count)
            || self.has(&COLUMN.faults) && !self.has(&COLUMN.known_faults)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn those(names: &[&'static str], holds: impl Fn(&Name) -> bool) -> Vec<&'static str> {
        names.iter().copied().filter(|name| holds(&Name::of(name))).collect()
    }

    #[test]
    fn what_is_known_only_afterwards() {
        let after = [
            "Actual.duration",
            "ACTUALCOST",
            "N_effort",
            "Test hours",
            "PDR_AFP",
            "Hours/FP",
            "LOC per day",
            "Productivity",
            "Cycle time (days)",
            "months",
            "Remaining estimate",
            "Actual vs estimate",
            "TimeSpent",
            "Overrun %",
            "Delivery rate",
            "Sprints taken",
            "Days over",
            "Change requests",
            "CSAT",
            "Within budget?",
            "Cost per function point",
            "Cost_per_FP",
            "Defects_first_month",
            "Defects per KLOC",
            "Value perceived after delivery",
            "Perceived_value_overall",
            "Post-release incidents",
        ];
        assert_eq!(those(&after, |name| name.hindsight(true).is_some()), after);
        let before = [
            "kloc",
            "time",
            "Real time",
            "Planned duration",
            "Quoted hours",
            "Hours per week",
            "Hourly rate",
            "Team size",
            "Experience (months)",
            "Effort multiplier",
            "Cost per hour",
            "Story points",
            "Contract type",
            "Actors",
            "Estimated cost",
            "Cost centre",
            "Price per FP",
            "Estimated cost per FP",
            "Known defects",
            "Bugs to fix",
            "Perceived complexity",
            "data",
            "year",
        ];
        assert_eq!(those(&before, |name| name.hindsight(true).is_some()), [""; 0]);
    }
}
