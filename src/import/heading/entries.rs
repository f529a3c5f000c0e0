//! Names of a timesheet's columns.

use super::name::{COLUMN, Name};
use crate::history::TimeUnit;
use crate::language::{WORDS, Words, is_weekday};

impl Name {
    /// `Date`, `Work date` or `Start date`, but not `Date closed`.
    pub fn is_day_worked(&self) -> bool {
        self.has_any(&[&COLUMN.date, &COLUMN.day, &COLUMN.started, &COLUMN.worked_on])
            && self.is_made_of(&[&COLUMN.date, &COLUMN.day, &COLUMN.started, &COLUMN.worked_on, &COLUMN.of_day], false)
    }

    /// Of those, what only a timesheet has.
    pub fn is_work_date(&self) -> bool {
        self.has(&COLUMN.worked_on)
    }

    pub fn is_week(&self) -> bool {
        self.time_unit() == Some(TimeUnit::Weeks)
    }

    /// `Hours`, `Duration (decimal)` or `Time`, but not `Start time`.
    pub fn is_time_worked(&self) -> bool {
        let says_length = self.has(&COLUMN.length) || self.counted_in().is_some();
        let is_length = says_length && self.is_only(&[&COLUMN.length, &COLUMN.done, &COLUMN.of_length]);
        (self.is_effort() || is_length) && !self.is_clock_in() && !self.is_clock_out() && !self.is_break()
    }

    /// `Duration` or `Time spent`, but not `Effort`.
    pub fn is_a_length(&self) -> bool {
        self.has(&COLUMN.length)
    }

    /// It may be a time of day.
    pub fn is_just_time(&self) -> bool {
        self.is_just(&COLUMN.filler)
    }

    /// `Total` or `Total hours`.
    pub fn is_total_time(&self) -> bool {
        self.is_total() && self.is_only(&[&WORDS.cell.total, &COLUMN.done])
    }

    /// `Time in` or `Start`.
    pub fn is_clock_in(&self) -> bool {
        self.is_on_the_clock(&[&COLUMN.clock_in, &COLUMN.started])
    }

    pub fn is_clock_out(&self) -> bool {
        self.is_on_the_clock(&[&COLUMN.clock_out])
    }

    fn is_on_the_clock(&self, lists: &[&Words]) -> bool {
        self.has_any(lists) && self.is_made_of(&[lists, &[&COLUMN.clock]].concat(), false)
    }

    pub fn is_break(&self) -> bool {
        self.has(&COLUMN.pause)
    }

    pub fn is_not_billable(&self) -> bool {
        self.has(&COLUMN.not_billable)
    }

    pub fn is_billing(&self) -> bool {
        self.has(&COLUMN.billing)
    }

    /// `User`, `Developer ID` or `Last name`.
    pub fn is_person(&self) -> bool {
        self.names_a(&[&COLUMN.person, &COLUMN.part_of_name])
    }

    pub fn is_assignee(&self) -> bool {
        self.names_a(&[&COLUMN.assignee])
    }

    /// A person's, or else a task's.
    pub fn is_just_a_name(&self) -> bool {
        self.is_just(&COLUMN.name)
    }

    /// `Last name`
    pub fn is_part_of_a_name(&self) -> bool {
        self.has(&COLUMN.part_of_name)
    }

    /// `Developer hours`, as against a whole task's.
    pub fn is_of_a_person(&self) -> bool {
        self.is_person() || self.has(&COLUMN.person) && !self.has(&COLUMN.people)
    }

    /// `Task`, `Issue key` or `Ticket title`, but not `Issue type`.
    pub fn is_task(&self) -> bool {
        self.names_a(&[&COLUMN.task]) || self.is_made_of(&[&COLUMN.summary], false)
    }

    pub fn is_project(&self) -> bool {
        self.names_a(&[&COLUMN.project])
    }

    pub fn is_client(&self) -> bool {
        self.names_a(&[&COLUMN.client])
    }

    /// `Notes` or `Work description`.
    pub fn is_note(&self) -> bool {
        self.has(&COLUMN.note) && !self.has_any(&[&COLUMN.task, &COLUMN.project])
    }

    /// A note or a link, in which people put an issue's key.
    pub fn may_name_an_issue(&self) -> bool {
        self.is_note() || self.has(&COLUMN.link) && !self.has(&COLUMN.epic)
    }

    /// `Week`, `Month` or `Sprint`.
    pub fn is_period(&self) -> bool {
        self.time_unit().is_some() || self.is_sprint() || self.has(&COLUMN.period)
    }

    /// What tells of an entry and not of its task, such as `Activity`, `Week` or `Billable rate`.
    pub fn is_of_an_entry(&self) -> bool {
        self.is_billing()
            || self.has(&COLUMN.of_entry) && !self.is_plan()
            || self.is_day_worked()
            || self.is_clock_in()
            || self.is_clock_out()
            || self.is_break()
            || self.is_weekday()
    }

    fn is_weekday(&self) -> bool {
        matches!(&self.words[..], [only] if is_weekday(only))
    }

    fn names_a(&self, lists: &[&Words]) -> bool {
        let naming = [&COLUMN.key, &COLUMN.numbering, &COLUMN.code, &COLUMN.name, &COLUMN.summary, &COLUMN.of_name];
        self.has_any(lists) && self.is_made_of(&[lists, &naming].concat(), false)
    }
}
