//! What a column's name says about it.

use super::words::{
    AFTERWARDS, DONE, EFFORT, FAULTS, FILLER, HINDSIGHT, NOT_AMOUNT, NUMBERING, OF_SIZE, PEOPLE, PLAN, RATES, SIZE,
    STEMS, WORK, Words,
};
use crate::history::TimeUnit;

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

    fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }

    fn has_phrase(&self, phrases: &[[&str; 2]]) -> bool {
        self.0.windows(2).any(|pair| phrases.iter().any(|phrase| pair == phrase))
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        self.0.last().is_some_and(|word| words.contains(&word.as_str()))
    }

    /// Whether it is made of these words, units and filler alone.
    fn is_only(&self, words: &[Words]) -> bool {
        let is_allowed = |word: &String| {
            [FILLER, PEOPLE, EFFORT].iter().chain(words).any(|words| words.contains(&word.as_str()))
                || TimeUnit::named(word).is_some()
        };
        !self.0.is_empty() && self.0.iter().all(is_allowed)
    }

    pub fn time_unit(&self) -> Option<TimeUnit> {
        self.0
            .iter()
            .rev()
            .filter(|word| word.len() > 1 || ["h", "d"].contains(&word.as_str()))
            .find_map(|word| TimeUnit::named(word))
    }

    /// The unit that it gives, such as `hours` or `person-days`.
    pub fn unit(&self) -> Option<String> {
        self.time_unit().map(|unit| {
            if self.has(PEOPLE) && unit != TimeUnit::Hours { format!("person-{unit}") } else { unit.to_string() }
        })
    }

    /// The unit of `Actual hours` or `Duration (days)`. `Cost per hour` and `Cost last month` have none.
    pub fn counted_in(&self) -> Option<TimeUnit> {
        let ends_with_unit = self.0.last().is_some_and(|word| TimeUnit::named(word).is_some())
            && !self.ends_with(&["hour", "day", "week", "month"])
            && !self.has(&["per"]);
        self.time_unit().filter(|_| self.is_effort() || ends_with_unit)
    }

    pub fn is_effort(&self) -> bool {
        let is_amount = self.has(EFFORT)
            || self.has(PEOPLE) && self.time_unit().is_some()
            || self.has(DONE) && self.is_only(&[DONE]);
        is_amount
            && !self.is_effort_left()
            && ![PLAN, NOT_AMOUNT, HINDSIGHT, RATES, &["%", "calendar"]].iter().any(|words| self.has(words))
    }

    /// Whether it says that it holds what really happened.
    pub fn is_actual(&self) -> bool {
        self.has(DONE) || self.has(&["real"])
    }

    pub fn is_plan(&self) -> bool {
        self.has(PLAN)
    }

    /// `Quoted hours`, but not `Estimated KLOC` or `Planned duration`.
    pub fn is_estimate(&self) -> bool {
        self.has(PLAN) && self.is_only(&[PLAN]) && !self.has(&["target", "due", "deadline"])
    }

    pub fn is_first(&self) -> bool {
        self.has(&["original", "first", "initial"])
    }

    /// `Function points`, but not `PDR_FP` or `Team size`.
    pub fn is_size(&self) -> bool {
        self.has(SIZE) && self.0.iter().all(|word| SIZE.contains(&word.as_str()) || OF_SIZE.contains(&word.as_str()))
    }

    /// `Hours to date` or `Days spent so far`, but not `Cost to date`.
    pub fn is_effort_so_far(&self) -> bool {
        self.has_phrase(&[["to", "date"], ["so", "far"]]) && self.is_only(&[DONE, &["to", "date", "so", "far", "used"]])
    }

    /// `Spent`, `Hours logged` or `Time used`: in a list of open work, what it has used.
    pub fn is_effort_used(&self) -> bool {
        const USED: Words = &["used", "burned", "burnt", "consumed", "already"];
        self.is_effort_so_far() || (self.has(DONE) || self.has(USED)) && self.is_only(&[DONE, USED])
    }

    /// `State` or `Current status`, but not `Requirements status`.
    pub fn is_status(&self) -> bool {
        self.is_of_the_work(&["status", "state"])
    }

    /// A status whatever it holds. `State` may be a place, and `RAG status` a rating.
    pub fn is_surely_status(&self) -> bool {
        self.is_of_the_work(&["status"]) && !self.has(&["rag"])
    }

    /// `Active?` or `In progress`: yes means that the work is not finished.
    pub fn is_open_flag(&self) -> bool {
        const OPEN: Words = &[
            "active",
            "open",
            "ongoing",
            "running",
            "wip",
            "underway",
            "unfinished",
            "incomplete",
            "outstanding",
            "pending",
        ];
        self.is_of_the_work(OPEN) || self.has_phrase(&[["in", "progress"]]) && self.is_of_the_work(&["progress"])
    }

    /// `Cancelled?`
    pub fn is_dropped_flag(&self) -> bool {
        self.is_of_the_work(&["cancelled", "canceled", "abandoned", "dropped", "aborted", "rejected"])
    }

    /// What may be a status, or else the kind of work.
    pub fn is_stage(&self) -> bool {
        self.is_of_the_work(&["stage", "phase", "progress", "open", "closed"])
    }

    /// `Completed` or `Done?`
    pub fn is_done_flag(&self) -> bool {
        self.is_of_the_work(&["done", "complete", "completed", "finished", "closed", "delivered", "shipped"])
    }

    fn is_of_the_work(&self, words: Words) -> bool {
        const QUALIFIERS: Words = &[
            "current",
            "overall",
            "delivery",
            "completion",
            "workflow",
            "rag",
            "work",
            "item",
            "is",
            "still",
            "code",
            "flag",
        ];
        // As in `Done (Y/N)`, where the slash is read as `per`.
        const YES_OR_NO: Words = &["y", "n", "yes", "no", "per"];
        self.has(words) && self.is_only(&[words, WORK, QUALIFIERS, YES_OR_NO])
    }

    pub fn is_sprint(&self) -> bool {
        self.has(&["sprint", "iteration"])
    }

    /// `Release`, `Milestone`, `Fix Version/s` or `Target version`, but not `Release date` or `Affects versions`.
    pub fn is_release(&self) -> bool {
        self.has(&["release", "milestone", "zielversion"]) && self.0.len() == 1
            || self.has(&["version", "versions"]) && self.has(&["fix", "target"])
    }

    pub fn is_points(&self) -> bool {
        self.has(&["points"]) && self.is_only(&[&["points", "done", "completed", "delivered"]])
            || self.has_phrase(&[["story", "points"], ["story", "point"]])
    }

    /// Why such a column gives the answer away, if it does.
    pub fn hindsight(&self, is_number: bool) -> Option<&'static str> {
        let counts_time = |words: &[String]| {
            words
                .iter()
                .any(|word| EFFORT.contains(&word.as_str()) || word.len() > 1 && TimeUnit::named(word).is_some())
        };
        let has_any = |words: &[String], wanted: Words| words.iter().any(|word| wanted.contains(&word.as_str()));
        // `Hours per point`, `Cost per FP` and `LOC per day`, but not `Hours per week` or `Cost per hour`.
        let is_delivery_rate = self.0.iter().position(|word| word == "per").is_some_and(|per| {
            let (above, below) = self.0.split_at(per);
            counts_time(above) && !counts_time(below) && !self.has(PEOPLE)
                || counts_time(below) && has_any(above, SIZE)
                || has_any(above, &["cost", "costs", "money", "eur", "euros", "usd", "gbp", "days"])
                    && !has_any(above, &["price"])
                    && (has_any(below, SIZE)
                        || has_any(below, &["point", "story", "line", "screen", "page", "feature"]))
        });
        if self.has(PLAN)
            && !self.has_phrase(&[["at", "completion"], ["on", "budget"], ["within", "budget"], ["under", "budget"]])
            && !self.has(&[
                "remaining",
                "final",
                "revised",
                "error",
                "variance",
                "vs",
                "accuracy",
                "actual",
                "over",
                "ratio",
            ])
        {
            None
        } else if is_number
            && (self.has(RATES) || is_delivery_rate || self.has_phrase(&[["delivery", "rate"], ["work", "ratio"]]))
        {
            Some("by its name, it is worked out from the effort")
        } else if self.has(&DONE[..2])
            || self.has(PLAN)
            || self.has(&["duration", "outcome", "overrun", "lessons", "retrospective"])
            || is_number
                && (self.has(DONE) || self.has(HINDSIGHT))
                && !self.has(&["per", "rate", "driver", "centre", "center", "code"])
            || is_number
                && (self.is_effort()
                    || self.time_unit().is_some()
                        && self.is_only(&[&[
                            "calendar", "open", "late", "over", "under", "overdue", "behind", "used", "working",
                        ]]))
            || is_number && self.has(&["taken", "csat", "nps", "commits"])
            || is_number
                && self.has(FAULTS)
                && !self.has(&[
                    "known", "open", "existing", "legacy", "backlog", "fix", "scope", "prior", "previous", "before",
                ])
            || self.has(AFTERWARDS)
            || self.has_phrase(&[["perceived", "value"], ["value", "perceived"], ["first", "month"]])
            || self.has(&["after", "post"])
                && self.has(&[
                    "delivery",
                    "release",
                    "launch",
                    "live",
                    "golive",
                    "completion",
                    "project",
                    "mortem",
                    "implementation",
                    "deployment",
                ])
            || self.has_phrase(&[
                ["change", "requests"],
                ["on", "time"],
                ["cycle", "time"],
                ["lead", "time"],
                ["%", "complete"],
                ["%", "done"],
                ["time", "taken"],
            ])
        {
            Some("by its name, it is known only after the work is done")
        } else {
            None
        }
    }

    /// `ID` or `Project key`: what a later upload may update projects by.
    pub fn is_key(&self) -> bool {
        self.ends_with(&["id", "key", "ref", "reference", "uuid"]) && !self.has(&["row", "line", "record"])
    }

    /// `Job No.` or `Project code`, but not `No.`, which starts again in the next file.
    pub fn is_work_code(&self) -> bool {
        self.has(WORK) && self.is_code() && self.is_only(&[WORK, NUMBERING, &["code"]])
    }

    /// `Screen #` may say which, or how many.
    pub fn may_be_a_count(&self) -> bool {
        self.ends_with(NUMBERING) && !self.is_only(&[WORK, NUMBERING, &["row", "line", "record"]])
    }

    /// `Remaining hours` or `Days left`.
    pub fn is_effort_left(&self) -> bool {
        (self.has(&["remaining", "left", "outstanding", "etc"]) || self.has_phrase(&[["to", "go"], ["to", "complete"]]))
            && self.is_only(&[&[
                "remaining",
                "left",
                "outstanding",
                "etc",
                "to",
                "go",
                "complete",
                "estimate",
                "estimated",
            ]])
    }

    /// What numbers things: `No.`, `Row` or `Client code`.
    pub fn is_code(&self) -> bool {
        self.ends_with(&[
            "id", "key", "ref", "code", "no", "nr", "#", "number", "index", "idx", "row", "line", "record", "rank",
            "seq", "unnamed",
        ]) && !self.is_size()
            || self.0.first().is_some_and(|word| word == "unnamed")
    }

    /// Of those, what numbers things even where its values repeat.
    pub fn is_category_code(&self) -> bool {
        self.ends_with(&["id", "key", "code"])
    }

    /// What a project is called.
    pub fn is_title(&self) -> bool {
        self.ends_with(&["name"])
            || self.0.len() == 1
                && self.has(&["project", "projekt", "projet", "job", "sprint", "ticket", "issue", "case"])
    }

    pub fn is_prose(&self) -> bool {
        self.ends_with(&["summary", "title", "description", "subject", "notes", "details"])
    }

    pub fn is_finish(&self) -> bool {
        let words = [
            "finished",
            "finish",
            "completed",
            "completion",
            "closed",
            "resolved",
            "delivered",
            "delivery",
            "done",
            "end",
            "ended",
            "shipped",
            "ende",
        ];
        !self.has(PLAN)
            && (self.has(&words) || self.has_phrase(&[["go", "live"]]) || self.0 == ["date"] || self.0 == ["datum"])
    }

    /// `Finished` or `Date created`, but not `Delivered lines`.
    pub fn is_only_a_date(&self) -> bool {
        (self.is_finish() || self.is_creation()) && (self.0.len() == 1 || self.has(&["date", "on", "at"]))
    }

    pub fn is_creation(&self) -> bool {
        self.has(&["created", "raised", "opened", "requested", "reported", "submitted"])
    }
}

fn parts(word: &str) -> Vec<String> {
    let split = STEMS.iter().filter(|_| !STEMS.contains(&word)).find_map(|stem| {
        let at_start = word.strip_prefix(stem).filter(|rest| rest.len() >= 2).map(|rest| (*stem, rest));
        at_start.or_else(|| word.strip_suffix(stem).filter(|rest| rest.len() >= 3).map(|rest| (rest, *stem)))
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
