//! What a column's name says about it.

use std::sync::LazyLock;

use crate::history::TimeUnit;
use crate::language::{ColumnWords, WORDS, Words};

static COLUMN: LazyLock<&ColumnWords> = LazyLock::new(|| &WORDS.column);

/// A name as words in lower case.
pub struct Name(Vec<String>);

impl Name {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::new();
        for (mark, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
            match mark {
                '/' => spaced.push_str(" per "),
                '#' | '%' => spaced.extend([' ', mark, ' ']),
                '$' | '€' | '£' | '¥' => spaced.push_str(" money "),
                _ if !mark.is_alphanumeric() => spaced.push(' '),
                _ if mark.is_uppercase() && before.is_lowercase() => spaced.extend([' ', mark]),
                _ => spaced.push(mark),
            }
        }
        Self(spaced.to_lowercase().split_whitespace().flat_map(parts).collect())
    }

    fn has(&self, words: &Words) -> bool {
        has(&self.0, words)
    }

    fn has_any(&self, lists: &[&Words]) -> bool {
        lists.iter().any(|words| self.has(words))
    }

    fn ends_with(&self, words: &Words) -> bool {
        self.0.last().is_some_and(|word| words.has(word))
    }

    fn is_just(&self, words: &Words) -> bool {
        self.0.len() == 1 && self.has(words)
    }

    /// Whether it is made of these words, units and filler alone.
    fn is_only(&self, lists: &[&Words]) -> bool {
        let lists = [&[&COLUMN.filler, &COLUMN.people, &COLUMN.effort], lists].concat();
        let entries = || lists.iter().flat_map(|words| words.iter()).flat_map(|entry| entry.split(' '));
        !self.0.is_empty()
            && self.0.iter().all(|word| entries().any(|own| own == word) || TimeUnit::named(word).is_some())
    }

    pub fn time_unit(&self) -> Option<TimeUnit> {
        let mut words = self.0.iter().rev().filter(|word| word.len() > 1 || ["h", "d"].contains(&word.as_str()));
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
        let ends_with_unit = self.0.last().is_some_and(|word| TimeUnit::named(word).is_some())
            && !self.ends_with(&WORDS.unit.singular)
            && !self.has(&COLUMN.per);
        self.time_unit().filter(|_| self.is_effort() || ends_with_unit)
    }

    pub fn is_effort(&self) -> bool {
        let is_amount = self.has(&COLUMN.effort)
            || self.has(&COLUMN.people) && self.time_unit().is_some()
            || self.has(&COLUMN.done) && self.is_only(&[&COLUMN.done]);
        is_amount
            && !self.is_effort_left()
            && !self.has_any(&[&COLUMN.plan, &COLUMN.not_an_amount, &COLUMN.hindsight, &COLUMN.rate])
    }

    /// Whether it says that it holds what really happened.
    pub fn is_actual(&self) -> bool {
        self.has_any(&[&COLUMN.done, &COLUMN.real])
    }

    pub fn is_plan(&self) -> bool {
        self.has(&COLUMN.plan)
    }

    /// `Quoted hours`, but not `Estimated KLOC` or `Planned duration`.
    pub fn is_estimate(&self) -> bool {
        self.is_plan() && self.is_only(&[&COLUMN.plan]) && !self.has(&COLUMN.deadline)
    }

    pub fn is_first(&self) -> bool {
        self.has(&COLUMN.first)
    }

    /// `Function points`, but not `PDR_FP` or `Team size`.
    pub fn is_size(&self) -> bool {
        self.has(&COLUMN.size) && self.0.iter().all(|word| COLUMN.size.has(word) || COLUMN.of_size.has(word))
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

    /// `State` or `Current status`, but not `Requirements status`.
    pub fn is_status(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.status, &COLUMN.state])
    }

    /// A status whatever it holds. `State` may be a place, and `RAG status` a rating.
    pub fn is_surely_status(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.status]) && !self.has(&COLUMN.rating)
    }

    /// `Active?` or `In progress`: yes means that the work is not finished.
    pub fn is_open_flag(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.open_flag])
    }

    /// `Cancelled?`
    pub fn is_dropped_flag(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.dropped_flag])
    }

    /// What may be a status, or else the kind of work.
    pub fn is_stage(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.stage])
    }

    /// `Completed` or `Done?`
    pub fn is_done_flag(&self) -> bool {
        self.is_of_the_work(&[&COLUMN.done_flag])
    }

    fn is_of_the_work(&self, lists: &[&Words]) -> bool {
        self.has_any(lists) && self.is_only(&[lists, &[&COLUMN.work, &COLUMN.of_status]].concat())
    }

    pub fn is_sprint(&self) -> bool {
        self.has(&COLUMN.sprint)
    }

    /// `Sprint` or `Iteration name`, but not `Sprints taken`.
    pub fn names_a_sprint(&self) -> bool {
        self.is_sprint() && self.is_only(&[&COLUMN.sprint, &COLUMN.of_group])
    }

    /// `Epic`, `Parent key` or `Custom field (Epic Link)`.
    pub fn names_an_epic(&self) -> bool {
        self.has(&COLUMN.epic) && self.is_only(&[&COLUMN.epic, &COLUMN.of_group])
    }

    /// `Release`, `Milestone`, `Fix Version/s` or `Target version`, but not `Release date` or `Affects versions`.
    pub fn is_release(&self) -> bool {
        self.is_just(&COLUMN.release) || self.has(&COLUMN.version) && self.has(&COLUMN.of_version)
    }

    pub fn is_points(&self) -> bool {
        self.has(&COLUMN.points) && self.is_only(&[&COLUMN.points, &COLUMN.of_points]) || self.has(&COLUMN.story_points)
    }

    /// Why such a column gives the answer away, if it does.
    pub fn hindsight(&self, is_number: bool) -> Option<&'static str> {
        if self.is_plan() && !self.has(&COLUMN.against_plan) {
            None
        } else if is_number && (self.has(&COLUMN.rate) || self.is_delivery_rate()) {
            Some("by its name, it is worked out from the effort")
        } else if self.has_any(&[&COLUMN.actual, &COLUMN.plan, &COLUMN.afterwards])
            || self.has(&COLUMN.after) && self.has(&COLUMN.delivery)
            || is_number && self.is_counted_afterwards()
        {
            Some("by its name, it is known only after the work is done")
        } else {
            None
        }
    }

    /// `Hours per point`, `Cost per FP` and `LOC per day`, but not `Hours per week` or `Cost per hour`.
    fn is_delivery_rate(&self) -> bool {
        let Some(per) = self.0.iter().position(|word| COLUMN.per.has(word)) else { return false };
        let (above, below) = self.0.split_at(per);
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
            || self.time_unit().is_some() && self.is_only(&[&COLUMN.lateness])
            || self.has(&COLUMN.late_count)
            || self.has(&COLUMN.faults) && !self.has(&COLUMN.known_faults)
    }

    /// `ID` or `Project key`: what a later upload may update projects by.
    pub fn is_key(&self) -> bool {
        self.ends_with(&COLUMN.key) && !self.has(&COLUMN.row)
    }

    /// `Job No.` or `Project code`, but not `No.`, which starts again in the next file.
    pub fn is_work_code(&self) -> bool {
        self.has(&COLUMN.work) && self.is_code() && self.is_only(&[&COLUMN.work, &COLUMN.numbering, &COLUMN.code])
    }

    /// `Screen #` may say which, or how many.
    pub fn may_be_a_count(&self) -> bool {
        self.ends_with(&COLUMN.numbering) && !self.is_only(&[&COLUMN.work, &COLUMN.numbering, &COLUMN.row])
    }

    /// What numbers things: `No.`, `Row` or `Client code`.
    pub fn is_code(&self) -> bool {
        let lists = [&COLUMN.category_code, &COLUMN.numbering, &COLUMN.index, &COLUMN.row, &COLUMN.unnamed];
        lists.iter().any(|words| self.ends_with(words)) && !self.is_size()
            || self.0.first().is_some_and(|word| COLUMN.unnamed.has(word))
    }

    /// Of those, what numbers things even where its values repeat.
    pub fn is_category_code(&self) -> bool {
        self.ends_with(&COLUMN.category_code)
    }

    /// What a project is called.
    pub fn is_title(&self) -> bool {
        self.ends_with(&COLUMN.name) || self.is_just(&COLUMN.title)
    }

    pub fn is_prose(&self) -> bool {
        self.ends_with(&COLUMN.prose)
    }

    pub fn is_finish(&self) -> bool {
        !self.is_plan() && (self.has(&COLUMN.finish) || self.is_just(&COLUMN.date))
    }

    pub fn is_start(&self) -> bool {
        !self.is_plan() && self.has(&COLUMN.started)
    }

    pub fn is_creation(&self) -> bool {
        self.has(&COLUMN.created)
    }

    /// `Finished` or `Date created`, but not `Delivered lines`.
    pub fn is_only_a_date(&self) -> bool {
        (self.is_finish() || self.is_creation() || self.is_start())
            && (self.0.len() == 1 || self.has_any(&[&COLUMN.date, &COLUMN.at]))
    }
}

/// Whether one of the words, or two side by side, is in the list.
fn has(words: &[String], list: &Words) -> bool {
    words.iter().any(|word| list.has(word)) || words.windows(2).any(|pair| list.has(&pair.join(" ")))
}

fn parts(word: &str) -> Vec<String> {
    let split = COLUMN.stems.iter().filter(|_| !COLUMN.stems.has(word)).find_map(|stem| {
        let at_start = word.strip_prefix(stem).filter(|rest| rest.len() >= 2).map(|rest| (stem, rest));
        at_start.or_else(|| word.strip_suffix(stem).filter(|rest| rest.len() >= 3).map(|rest| (rest, stem)))
    });
    split.map_or_else(|| vec![word.to_owned()], |(first, second)| [parts(first), parts(second)].concat())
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
