//! A tracker's items as a history. Its columns are named as in the tracker's file export, so a model that has learned
//! from a sync can read such a file as a backlog.

use chrono::{DateTime, Utc};

use super::Mirrored;
use crate::history::{Column, Kind, Role, TimeUnit, Value, WorkItem, day_of, today};
use crate::import::{Describer, Dialect, Work};
use crate::trackers::{Connection, Field, GroupKind, Names, Progress, Standing, Tracker, Vendor};

pub struct Layout {
    pub columns: Vec<Column>,
    fields: &'static [(Field, Names)],
    describer: Describer,
}

/// How a file that the connection's tracker exported is read.
pub fn dialect(connection: &Connection) -> Dialect {
    let (done, dropped) = (connection.done.clone(), connection.dropped.clone());
    Dialect { tracker: Some(Tracker::of(connection.vendor())), done, dropped, ..Dialect::default() }
}

impl Layout {
    /// Columns keep their places as fields come into use. One that is not `in_use` is ignored.
    pub fn new(Vendor { columns: headings, .. }: &'static Vendor, in_use: impl Fn(Field, &str) -> bool) -> Self {
        let hours = Some(TimeUnit::Hours);
        let fixed = [
            Column::new(headings.id.usual(), Kind::Category, Role::Id),
            Column { unit: hours, ..Column::new(headings.spent.usual(), Kind::Number, Role::Target) },
            Column::new(headings.finished.usual(), Kind::Date, Role::Date),
            Column::new(headings.created.usual(), Kind::Date, Role::Created),
            Column { release: true, ..Column::new(headings.release.usual(), Kind::Category, Role::Ignored) },
        ];
        let features = headings.fields.iter().map(|&(field, names)| {
            let column = match Column::new(names.usual(), field.kind(), Role::Feature) {
                column if field == Field::Estimate => Column { unit: hours, role: Role::Estimate, ..column },
                column => Column { points: field == Field::Points, ..column },
            };
            let reason = if field == Field::Assignee { "it names people, or is empty" } else { "it is empty" };
            let is_used = in_use(field, &column.name);
            if is_used { column } else { Column { role: Role::Ignored, reason: Some(reason.into()), ..column } }
        });
        let started = Column::new("Work began", Kind::Date, Role::Started);
        let columns: Vec<_> = fixed.into_iter().chain(features).chain([started]).collect();
        Self { describer: Describer::new(&columns), columns, fields: headings.fields }
    }

    /// The question that an open ticket puts.
    pub fn work(&self, mirrored: &Mirrored) -> Work {
        Work::of(&self.item(mirrored, &Progress::alone(Standing::Open, mirrored.item.spent)), &self.columns, today())
    }

    /// A field that the ticket lacks is blank.
    pub fn item(&self, Mirrored { item, began, .. }: &Mirrored, progress: &Progress) -> WorkItem {
        let features =
            self.fields.iter().map(|(field, names)| (names.usual(), item.features.get(*field).unwrap_or_default()));
        let mut values = self.describer.read(features).map(|read| read.values).unwrap_or_default();
        values.resize(self.columns.len(), Value::Missing);
        let day = |time: Option<DateTime<Utc>>| {
            time.map_or(Value::Missing, |time| Value::Number(day_of(time).to_epoch_days().into()))
        };
        let release = item.groups.iter().filter(|group| group.kind != GroupKind::Epic).min();
        for (column, value) in self.columns.iter().zip(&mut values) {
            match column.role {
                Role::Date => *value = day(item.finished.filter(|_| !progress.is_open())),
                Role::Created => *value = day(item.created),
                Role::Started => *value = day(*began),
                _ if column.release => {
                    *value = release.map_or(Value::Missing, |release| Value::Text(release.name.as_str().into()))
                }
                _ => {}
            }
        }
        progress.item(Some(item.key.clone()), values)
    }
}
