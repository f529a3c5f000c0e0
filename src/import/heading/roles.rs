//! Names of statuses, groups, keys and dates.

use super::name::{COLUMN, Name};
use crate::language::Words;

impl Name {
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

    /// `% Complete` or `Progress`.
    pub fn is_progress(&self) -> bool {
        self.has(&COLUMN.progress) && self.is_made_of(&[&COLUMN.progress, &COLUMN.percent, &COLUMN.filler], false)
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

    /// `ID` or `Project key`: what a later upload may update projects by.
    pub fn is_key(&self) -> bool {
        self.is_a(&COLUMN.key) && !self.has(&COLUMN.row)
    }

    /// `Job No.` or `Project code`, but not `No.`, which starts again in the next file.
    pub fn is_work_code(&self) -> bool {
        self.has(&COLUMN.work) && self.is_code() && self.is_only(&[&COLUMN.work, &COLUMN.numbering, &COLUMN.code])
    }

    /// `Screen #` may say which, or how many.
    pub fn may_be_a_count(&self) -> bool {
        self.is_a(&COLUMN.numbering) && !self.is_only(&[&COLUMN.work, &COLUMN.numbering, &COLUMN.row])
    }

    /// What numbers things: `No.`, `Row` or `Client code`.
    pub fn is_code(&self) -> bool {
        let lists = [&COLUMN.category_code, &COLUMN.numbering, &COLUMN.index, &COLUMN.row, &COLUMN.unnamed];
        lists.iter().any(|words| self.is_a(words)) && !self.is_size()
            || self.words.first().is_some_and(|word| COLUMN.unnamed.has(word))
    }

    /// Of those, what numbers things even where its values repeat.
    pub fn is_category_code(&self) -> bool {
        self.is_a(&COLUMN.category_code)
    }

    /// What a project is called.
    pub fn is_title(&self) -> bool {
        self.is_a(&COLUMN.name) || self.is_just(&COLUMN.title)
    }

    pub fn is_prose(&self) -> bool {
        self.is_a(&COLUMN.prose)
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
            && (self.words.len() == 1 || self.has_any(&[&COLUMN.date, &COLUMN.at]))
    }
}
