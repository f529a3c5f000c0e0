//! Names of effort, and of estimates of it.

use super::name::{COLUMN, Name};
use crate::history::{EstimatePoint, TimeUnit};
use crate::language::WORDS;

impl Name {
    pub fn time_unit(&self) -> Option<TimeUnit> {
        // In `Min estimate`, `min` is no unit.
        let may_be_one = |word: &&String| {
            (word.len() > 1 || ["h", "d"].contains(&word.as_str())) && !(COLUMN.low.has(word) && self.is_least())
        };
        let mut words = self.words.iter().rev().filter(may_be_one);
        words.find_map(|word| TimeUnit::named(word))
    }

    /// The unit that it gives, such as `hours` or `person-days`.
    pub fn unit(&self) -> Option<String> {
        self.time_unit().map(|unit| {
            if self.has(&COLUMN.people) && unit != TimeUnit::Hours {
                format!("person-{unit}")
            } else {
                unit.to_string()
            }
        })
    }

    /// The unit of `Actual hours` or `Duration (days)`. `Cost per hour` and `Cost last month` have none.
    pub fn counted_in(&self) -> Option<TimeUnit> {
        let is_unit = |word: &String| TimeUnit::named(word).is_some() && !WORDS.unit.singular.has(word);
        let ends_with_unit = self.words.last().is_some_and(is_unit) && !self.has(&COLUMN.per);
        self.time_unit().filter(|_| self.is_effort() || ends_with_unit)
    }

    pub fn is_effort(&self) -> bool {
        let is_amount = self.has(&COLUMN.effort)
            || self.has(&COLUMN.people) && self.time_unit().is_some()
            || self.has_any(&[&COLUMN.done, &COLUMN.work_done]) && self.is_only(&[&COLUMN.done, &COLUMN.work_done]);
        is_amount
            && !self.is_effort_left()
            && !self.has_any(&[&COLUMN.plan, &COLUMN.not_an_amount, &COLUMN.hindsight, &COLUMN.rate])
    }

    /// `Actual hours` or `Total effort`, but not `Test hours`.
    pub fn is_whole_effort(&self) -> bool {
        self.is_effort()
            && self.is_only(&[&COLUMN.effort, &COLUMN.done, &COLUMN.real, &COLUMN.people, &WORDS.cell.total])
    }

    /// `Duration (weeks)` or `Actual elapsed time`, but not `Test duration` or `Planned duration`.
    pub fn is_duration(&self) -> bool {
        self.has(&COLUMN.duration) && self.is_only(&[&COLUMN.duration, &COLUMN.of_duration, &COLUMN.done, &COLUMN.real])
    }

    /// Whether it says that it holds what really happened. What was billed may be more or less than that.
    pub fn is_actual(&self) -> bool {
        self.has_any(&[&COLUMN.done, &COLUMN.real]) && !self.has(&COLUMN.billing)
    }

    /// `Actual design`, which does not say what it counts, but not `Actual size` or `Actual staff`.
    pub fn may_be_actual_effort(&self) -> bool {
        self.has(&COLUMN.done)
            && !self.has_any(&[&COLUMN.billing, &COLUMN.people, &COLUMN.date, &COLUMN.started, &COLUMN.finish])
            && !self.is_money()
            && !self.has_any(&[
                &COLUMN.size,
                &COLUMN.hindsight,
                &COLUMN.faults,
                &COLUMN.rate,
                &COLUMN.plan,
                &COLUMN.not_an_amount,
            ])
    }

    pub fn is_unit(&self) -> bool {
        self.is_just(&COLUMN.unit)
    }

    /// `Effort`, which some trackers call their points.
    pub fn is_just_effort(&self) -> bool {
        self.is_just(&COLUMN.effort) && self.time_unit().is_none()
    }

    pub fn is_total(&self) -> bool {
        self.has(&WORDS.cell.total)
    }

    pub fn is_plan(&self) -> bool {
        self.has(&COLUMN.plan)
    }

    /// `Quoted hours`, but not `Estimated KLOC` or `Planned duration`.
    pub fn is_estimate(&self) -> bool {
        self.is_plan() && self.is_only(&[&COLUMN.plan, &COLUMN.work]) && !self.has(&COLUMN.deadline)
    }

    /// Which point of an estimate in two or three it gives: `Estimate min`, `Most likely hours` or `Pessimistic`.
    pub fn estimate_point(&self) -> Option<EstimatePoint> {
        let points = [
            (&COLUMN.high, EstimatePoint::High),
            (&COLUMN.likely, EstimatePoint::Likely),
            (&COLUMN.low, EstimatePoint::Low),
        ];
        let (words, point) = points.into_iter().find(|(words, _)| self.has(words))?;
        let rest = self.without(words).without(&COLUMN.of_point);
        (rest.words.is_empty() || rest.is_only_money(&[&COLUMN.plan, &COLUMN.work, &COLUMN.spend])).then_some(point)
    }

    /// `Aufwand von` or `Мин. оценка`, whose word for the low end is also one for `of` or for minutes.
    pub fn may_be_a_low_end(&self) -> bool {
        self.words.iter().any(|word| word == "minutes") || self.words.last().is_some_and(|word| word == "of")
    }

    pub fn is_other_end_of(&self, high: &Self) -> bool {
        let rest = |name: &Self| name.without(&COLUMN.high).without(&COLUMN.filler).without(&WORDS.unit.minutes).words;
        (self.may_be_a_low_end() || self.words.len() == high.words.len()) && rest(self) == rest(high)
    }

    /// Last in a name with no other unit, `min` is minutes: `Estimate (min)`.
    fn is_least(&self) -> bool {
        self.words.iter().any(|word| TimeUnit::named(word).is_some() && !COLUMN.low.has(word))
            || self.words.last().is_some_and(|last| !COLUMN.low.has(last))
    }

    pub fn is_first(&self) -> bool {
        self.has(&COLUMN.first)
    }

    /// `Function points`, but not `PDR_FP` or `Team size`.
    pub fn is_size(&self) -> bool {
        self.has(&COLUMN.size) && self.words.iter().all(|word| COLUMN.size.has(word) || COLUMN.of_size.has(word))
    }

    /// `Hours to date` or `Days spent so far`, but not `Cost to date`.
    pub fn is_effort_so_far(&self) -> bool {
        self.has(&COLUMN.so_far) && self.is_only(&[&COLUMN.done, &COLUMN.so_far, &COLUMN.used])
    }

    /// `Spent`, `Hours logged` or `Time used`: in a list of open work, what it has used.
    pub fn is_effort_used(&self) -> bool {
        self.is_effort_so_far()
            || self.has_any(&[&COLUMN.done, &COLUMN.used]) && self.is_only(&[&COLUMN.done, &COLUMN.used])
    }

    /// `Remaining hours` or `Days left`.
    pub fn is_effort_left(&self) -> bool {
        self.has(&COLUMN.left) && self.is_only(&[&COLUMN.left, &COLUMN.of_left])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn those(names: &[&'static str], holds: impl Fn(&Name) -> bool) -> Vec<&'static str> {
        names.iter().copied().filter(|name| holds(&Name::of(name))).collect()
    }

    #[test]
    fn efforts_and_estimates() {
        let names = [
            "Real_Effort_Person_Hours",
            "act_effort",
            "person-days",
            "Actual",
            "Quoted hours",
            "First.estimate",
            "Estimated KLOC",
            "Story points",
            "Actual size",
        ];
        assert_eq!(those(&names, Name::is_effort), names[..4]);
        assert_eq!(those(&names, Name::is_estimate), names[4..6]);
        assert_eq!(
            ["Effort (h)", "person_days", "effort"].map(|name| Name::of(name).unit()),
            [Some("hours".into()), Some("person-days".into()), None]
        );
    }
}
