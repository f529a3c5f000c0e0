//! The columns that only forecasts of dates go by: releases, sprints, epics and points.

use super::Plan;
use crate::error::{Code, Error};
use crate::history::{Grouping, Kind, Role};
use crate::import::rows::Aside;
use crate::trackers::Field;
use crate::values::{is_blank, is_number};

impl Plan<'_> {
    /// A release that has not begun is named only in the rows that were set `aside`.
    pub(super) fn find_groups(&mut self, aside: &[Aside]) {
        let named = self.decided.iter().position(|option| *option == Some("release"));
        if self.with_role(Role::Date).is_none() {
            self.warnings.extend(named.map(|_| "To learn from releases, the history needs `date`.".into()));
            return;
        }
        let cells = |position: usize| {
            let others = aside.iter().map(move |aside| aside.row.cell(position)).filter(|cell| !is_blank(cell));
            self.source.table.filled(position).chain(others)
        };
        let may_group = |position: &usize| {
            self.decided[*position] != Some("ignore")
                && matches!(self.columns[*position].role, Role::Feature | Role::Ignored)
                && Some(*position) != named
                && cells(*position).next().is_some()
        };
        let candidates: Vec<_> = (0..self.columns.len()).filter(may_group).collect();
        let those = |fits: &dyn Fn(usize) -> bool| {
            candidates.iter().copied().filter(|&position| fits(position)).collect::<Vec<_>>()
        };
        let is_release = |position: usize| {
            self.name(position).is_release() || self.source.export.release.has(&self.columns[position].name)
        };
        let release = named.or(those(&is_release).first().copied());
        let is_table_of_sprints = self.columns.iter().any(|column| column.proportional);
        let sprint = those(&|position| self.name(position).names_a_sprint() && !is_table_of_sprints).first().copied();
        // Jira's `Epic Name` is filled on the epic itself, and not on its items.
        let is_own_name =
            |position: usize| self.source.is_export() && self.columns[position].name.contains("Epic Name");
        let mut epics = those(&|position| self.name(position).names_an_epic() && !is_own_name(position));
        // People know an epic by its key or title, and not by its number, if the file has both.
        let in_words: Vec<_> = epics.iter().copied().filter(|&position| !cells(position).all(is_number)).collect();
        if !in_words.is_empty() {
            epics = in_words;
        }

        let found = [
            (Vec::from_iter(release), Grouping::Release),
            (Vec::from_iter(sprint), Grouping::Sprint),
            (epics, Grouping::Epic),
        ];
        for (position, kind) in
            found.into_iter().flat_map(|(positions, kind)| positions.into_iter().map(move |position| (position, kind)))
        {
            let is_list =
                kind != Grouping::Epic && (self.source.is_export() || cells(position).any(|cell| cell.contains(';')));
            let column = &mut self.columns[position];
            // As a number, release 4.10 would be 4.1.
            if column.role == Role::Ignored || kind == Grouping::Release && column.kind == Kind::Number {
                column.set_kind(if is_list { Kind::Labels } else { Kind::Category });
            }
            if column.role == Role::Ignored {
                column.reason = Some(format!("it names {kind}s, and is used only to forecast those"));
            }
            (column.release, column.sprint, column.epic) =
                (kind == Grouping::Release, kind == Grouping::Sprint, kind == Grouping::Epic);
        }
    }

    /// Of several, it is the one that is most often filled.
    pub(super) fn find_points(&mut self, named: Option<&str>) -> Result<(), Error> {
        let is_evident = |&position: &usize| {
            let column = &self.columns[position];
            (self.name(position).is_points() || self.source.export.field(Field::Points).has(&column.name))
                && column.kind == Kind::Number
                && column.role != Role::Target
                && self.decided[position] != Some("ignore")
        };
        let evident = (0..self.columns.len())
            .filter(is_evident)
            .max_by_key(|&position| self.source.table.filled(position).count());
        let named = named.map(|name| self.source.table.require("points", name)).transpose()?;
        if let Some(position) = named.or(evident).filter(|_| self.with_role(Role::Date).is_some()) {
            let column = &mut self.columns[position];
            if matches!(column.role, Role::Feature | Role::Ignored) {
                column.set_kind(Kind::Number);
            }
            column.points = true;
            return Ok(());
        }
        self.question_counts()
    }

    /// A table with a row for each week would be taken for one item a week.
    fn question_counts(&self) -> Result<(), Error> {
        let has_periods = self.with_role(Role::Target).is_none()
            && self.with_role(Role::Date).is_some_and(|date| self.all_differ(date));
        let is_count = |&position: &usize| {
            self.columns[position].kind == Kind::Number
                && self.name(position).is_finish()
                && self.decided[position] != Some("ignore")
        };
        let Some(count) = (0..self.columns.len()).find(is_count).filter(|_| has_periods) else { return Ok(()) };
        let name = &self.columns[count].name;
        Err(Code::Ambiguous
            .because(format!("each row may be a period, with the work finished in it under `{name}`"))
            .in_column(name)
            .remedy("points", name, "and ask in points, if so")
            .remedy("ignore", name, "if each row is one item"))
    }
}
