//! The columns whose meaning is known: from a tracker's headings, or from adding up a timesheet.

use super::Plan;
use crate::history::{Kind, Role};
use crate::import::source::Source;
use crate::trackers::Field;

impl Plan<'_> {
    pub(super) fn follow_timesheet(&mut self) {
        let Some(summed) = &self.source.summed else { return };
        // Later timesheets find a task by this, whichever column was asked for.
        self.columns.iter_mut().filter(|column| column.role == Role::Id).for_each(|column| column.role = Role::Ignored);
        self.assign(summed.id, Role::Id);
        if let Some(title) = summed.title.filter(|&title| self.is_free(title)) {
            self.assign(title, Role::Feature);
            self.columns[title].set_kind(Kind::Text);
        }
        for &(position, reason) in &summed.unused {
            if self.is_free(position) {
                self.leave_out(position, reason.into(), false);
            }
        }
    }

    /// Only the fields that are known before work starts are used.
    pub(super) fn follow_export(&mut self) {
        let Source { table, export, vendor, .. } = self.source;
        let is_filled = |position: &usize| !self.samples[*position].is_empty();
        // In the export of a GitLab group, each project numbers its own issues.
        let id = export.id.positions(table).find(|&position| self.all_differ(position)).or(export.id.find(table));
        // An estimate of time is no baseline for a target that is not time.
        let is_time = self.with_role(Role::Target).is_none_or(|target| self.columns[target].unit.is_some());
        let estimate = export.field(Field::Estimate).find(table).filter(|_| is_time && !export.are_free);
        let roles =
            [(id, Role::Id), (estimate, Role::Estimate)].map(|(position, role)| (position.filter(is_filled), role));
        let dates = [
            (export.finished, Role::Date),
            (export.planned_finish, Role::Date),
            (export.created, Role::Created),
            (export.started, Role::Started),
        ];
        let dates = dates.map(|(names, role)| (names.holding_dates(table), role));
        for (position, role) in roles {
            if let Some(position) =
                position.filter(|&position| self.is_free(position) && self.with_role(role).is_none())
            {
                self.assign(position, role);
            }
        }
        for (position, role) in dates {
            position.into_iter().for_each(|position| self.offer_date(position, role));
        }
        let unknown = format!("it is not among the fields of {} that are known before work starts", vendor.name);
        for position in self.free() {
            let name = &table.names[position];
            match export.feature_kind(name) {
                _ if self.samples[position].is_empty()
                    && (!export.signatures.is_empty() || self.source.summed.is_some()) =>
                {
                    self.leave_out(position, "it is empty".into(), false)
                }
                Some(kind) => {
                    self.assign(position, Role::Feature);
                    self.columns[position].set_kind(kind);
                }
                // A team's own field may be the estimate.
                None if self.with_role(Role::Estimate).is_none()
                    && self.name(position).is_estimate()
                    && self.columns[position].kind == Kind::Number => {}
                None if self.source.is_export() || export.no_features.has(name) => {
                    self.leave_out(position, unknown.clone(), false)
                }
                None => {}
            }
        }
    }
}
