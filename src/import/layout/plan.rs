//! The columns as they are being decided, and the steps that go by options and by dates.

use crate::error::{Code, Error};
use crate::history::{Column, Kind, Role};
use crate::import::Options;
use crate::import::heading::Name;
use crate::import::source::Source;
use crate::values::dates;

/// Every column starts as a feature.
pub struct Plan<'a> {
    pub source: &'a Source,
    pub columns: Vec<Column>,
    /// For each column that is settled, what settled it.
    pub decided: Vec<Option<&'static str>>,
    pub samples: Vec<Vec<&'a str>>,
    pub warnings: &'a mut Vec<String>,
    /// The columns that were left out for a reason that the user may want to overrule.
    pub noted: Vec<usize>,
}

impl Plan<'_> {
    pub(super) fn is_free(&self, position: usize) -> bool {
        self.decided[position].is_none()
    }

    pub(super) fn free(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&position| self.is_free(position)).collect()
    }

    pub(super) fn name(&self, position: usize) -> Name {
        Name::of(&self.columns[position].name)
    }

    pub(super) fn with_role(&self, role: Role) -> Option<usize> {
        role.among(&self.columns)
    }

    pub(super) fn assign(&mut self, position: usize, role: Role) {
        self.decided[position].get_or_insert("evidence");
        self.columns[position].role = role;
        match role {
            Role::Id => self.columns[position].set_kind(Kind::Category),
            Role::Date | Role::Created | Role::Started => self.columns[position].set_kind(Kind::Date),
            Role::Estimate => self.columns[position].set_kind(Kind::Number),
            Role::Feature | Role::Target | Role::Ignored => {}
        }
    }

    pub(super) fn leave_out(&mut self, position: usize, reason: String, warn: bool) {
        self.assign(position, Role::Ignored);
        self.noted.extend(warn.then_some(position));
        self.columns[position].reason = Some(reason);
    }

    pub(super) fn follow_options(&mut self, options: &Options) -> Result<(), Error> {
        let by_option = [
            ("id", options.id.as_slice(), Role::Id, None),
            ("date", options.date.as_slice(), Role::Date, None),
            ("created", options.created.as_slice(), Role::Created, None),
            ("started", options.started.as_slice(), Role::Started, None),
            ("estimate", options.estimate.as_slice(), Role::Estimate, None),
            ("release", options.release.as_slice(), Role::Ignored, None),
            ("ignore", &options.ignore, Role::Ignored, None),
            ("categorical", &options.categorical, Role::Feature, Some(Kind::Category)),
            ("text", &options.text, Role::Feature, Some(Kind::Text)),
            ("labels", &options.labels, Role::Feature, Some(Kind::Labels)),
            ("feature", &options.feature, Role::Feature, None),
        ];
        for (option, names, role, kind) in by_option {
            for name in names {
                let position = self.source.table.require(option, name)?;
                let agrees =
                    |other: &str| other == option || option == "feature" && self.columns[position].role.predicts();
                match self.decided[position].replace(option) {
                    Some(other) if !agrees(other) => {
                        return Err(Code::InvalidValue
                            .because(format!("`{other}` and `{option}` both name column `{name}`; keep one")));
                    }
                    Some(_) => continue,
                    None => self.assign(position, role),
                }
                kind.into_iter().for_each(|kind| self.columns[position].set_kind(kind));
            }
        }
        Ok(())
    }

    pub(super) fn set_aside_the_empty(&mut self) {
        for position in self.free() {
            if self.samples[position].is_empty() {
                self.leave_out(position, "it is empty".into(), !self.source.table.names[position].is_empty());
            } else if self.source.table.names[position].is_empty() {
                self.leave_out(position, "it has no name".into(), true);
            } else if dates::is_date(&self.source.table.names[position]) {
                self.leave_out(position, "it is the time worked on one day".into(), false);
            } else if self.source.status == Some(position) && self.columns[position].kind != Kind::Date {
                self.leave_out(position, "it says which rows are finished".into(), false);
            }
        }
    }

    pub(super) fn find_dates(&mut self) {
        for position in self.free() {
            if self.columns[position].kind != Kind::Date {
                continue;
            }
            let name = self.name(position);
            [(name.is_finish(), Role::Date), (name.is_creation(), Role::Created), (name.is_start(), Role::Started)]
                .into_iter()
                .filter(|(fits, _)| *fits)
                .for_each(|(_, role)| self.offer_date(position, role));
            if self.is_free(position) {
                let column = &self.columns[position].name;
                let reason = format!(
                    "it holds dates. If that is when work finished, add `date={column}`; if it is when work was raised, `created={column}`"
                );
                self.leave_out(position, reason, self.with_role(Role::Date).is_none() && !name.is_plan());
            }
        }
    }

    /// Nobody asked for these dates, so a doubt about them leaves them out, and does not refuse the file.
    pub(super) fn offer_date(&mut self, position: usize, role: Role) {
        if self.is_free(position) && self.with_role(role).is_none() {
            match self.source.reading(position, &Column::new(&self.columns[position].name, Kind::Date, role)) {
                Ok(_) => self.assign(position, role),
                Err(doubt) => self.leave_out(position, doubt.to_string(), true),
            }
        }
    }

    /// One row a sprint, with its points.
    pub(super) fn find_sprints(&mut self) {
        let is_sprint = |position: usize| self.name(position).is_sprint() && self.all_differ(position);
        let is_points =
            |position: &usize| self.name(*position).is_points() && self.columns[*position].kind == Kind::Number;
        let points =
            (0..self.columns.len()).filter(is_points).find(|&position| self.columns[position].role == Role::Feature);
        if let Some(points) = points.filter(|_| (0..self.columns.len()).any(is_sprint)) {
            self.columns[points].proportional = true;
            self.warnings.push(format!(
                "Each row is a sprint, so effort is taken to be in proportion to `{}`.",
                self.columns[points].name
            ));
        }
    }
}
