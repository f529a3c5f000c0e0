//! Names of a timesheet's columns.

use super::name::{COLUMN, Name};
use crate::history::TimeUnit;
use crate::language::Words;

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
        self.is_effort() || says_length && self.is_only(&[&COLUMN.length, &COLUMN.done, &COLUMN.of_length])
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

    /// What tells of an entry and not of its task, such as `Activity`, `Week` or `Billable rate`.
    pub fn is_of_an_entry(&self) -> bool {
        self.is_billing() || self.has(&COLUMN.of_entry) && !self.is_plan() || self.is_day_worked()
    }

    fn names_a(&self, lists: &[&Words]) -> bool {
        let naming = [&COLUMN.key, &COLUMN.numbering, &COLUMN.code, &COLUMN.name, &COLUMN.summary, &COLUMN.of_name];
        self.has_any(lists) && self.is_made_of(&[lists, &naming].concat(), false)
    }
}
