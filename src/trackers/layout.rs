//! A tracker's items as a history. Its columns are named as in the tracker's file export, so a model that has learned
//! from a sync can read such a file as a backlog.

use chrono::{DateTime, NaiveDate, Utc};

use super::{Field, GroupKind, Item, Kind as Tracker};
use crate::history::{Column, Effort, Kind, Project, Role, TimeUnit, Value, day_of};
use crate::import::{DAYS_OPEN, Describer, Work};

/// The id, the effort, when it finished, when it was raised, and its release.
type Fixed = [&'static str; 5];
const FINISHED: usize = 2;
const CREATED: usize = 3;
const RELEASE: usize = 4;
type Named = &'static [(Field, &'static str)];

pub struct Layout {
    pub columns: Vec<Column>,
    fields: Named,
    describer: Describer,
}

fn names(tracker: Tracker) -> (Fixed, Named) {
    use Field::*;
    match tracker {
        Tracker::JiraCloud | Tracker::JiraDc => (
            ["Issue key", "Time Spent", "Resolved", "Created", "Fix versions"],
            &[
                (Estimate, "Original Estimate"),
                (Summary, "Summary"),
                (Description, "Description"),
                (Type, "Issue Type"),
                (Priority, "Priority"),
                (Components, "Components"),
                (Labels, "Labels"),
                (Points, "Custom field (Story Points)"),
                (Assignee, "Assignee"),
            ],
        ),
        Tracker::Gitlab => (
            ["Issue ID", "Time Spent", "Closed At (UTC)", "Created At (UTC)", "Milestone"],
            &[
                (Estimate, "Time Estimate"),
                (Summary, "Title"),
                (Description, "Description"),
                (Type, "Type"),
                (Labels, "Labels"),
                (Points, "Weight"),
                (Assignee, "Assignee"),
            ],
        ),
        Tracker::Redmine => (
            ["#", "Spent time", "Closed", "Created", "Target version"],
            &[
                (Estimate, "Estimated time"),
                (Summary, "Subject"),
                (Description, "Description"),
                (Type, "Tracker"),
                (Priority, "Priority"),
                (Area, "Category"),
                (Points, "Points"),
                (Assignee, "Assignee"),
            ],
        ),
        Tracker::AzureDevops => (
            ["ID", "Completed Work", "Closed Date", "Created Date", "Iteration Path"],
            &[
                (Estimate, "Original Estimate"),
                (Summary, "Title"),
                (Description, "Description"),
                (Type, "Work Item Type"),
                (Priority, "Priority"),
                (Area, "Area Path"),
                (Labels, "Tags"),
                (Points, "Story Points"),
                (Assignee, "Assigned To"),
            ],
        ),
        Tracker::Github => (
            ["Issue", "Actual", "Closed", "Created", "Milestone"],
            &[
                (Estimate, "Estimate"),
                (Summary, "Title"),
                (Description, "Body"),
                (Area, "Repository"),
                (Labels, "Labels"),
                (Points, "Points"),
                (Assignee, "Assignees"),
            ],
        ),
    }
}

impl Layout {
    /// Columns keep their places as fields come into use. One that no finished item `has` is left out.
    pub fn new(tracker: Tracker, has: impl Fn(Field) -> bool) -> Self {
        let ([id, effort, finished, created, release], fields) = names(tracker);
        let hours = Some(TimeUnit::Hours);
        let mut columns = vec![
            Column::new(id, Kind::Category, Role::Id),
            Column { unit: hours, ..Column::new(effort, Kind::Number, Role::Target) },
            Column::new(finished, Kind::Date, Role::Date),
            Column::new(created, Kind::Date, Role::Created),
            Column { release: true, ..Column::new(release, Kind::Category, Role::Ignored) },
        ];
        columns.extend(fields.iter().map(|&(field, name)| {
            let column = match field {
                Field::Estimate => Column { unit: hours, ..Column::new(name, Kind::Number, Role::Estimate) },
                Field::Points => Column::new(name, Kind::Number, Role::Feature),
                Field::Summary | Field::Description => Column::new(name, Kind::Text, Role::Feature),
                Field::Components | Field::Labels => Column::new(name, Kind::Labels, Role::Feature),
                Field::Type | Field::Priority | Field::Area | Field::Assignee => {
                    Column::new(name, Kind::Category, Role::Feature)
                }
            };
            let reason = if field == Field::Assignee { "it names people, or is empty" } else { "it is empty" };
            if has(field) { column } else { Column { role: Role::Ignored, reason: Some(reason.into()), ..column } }
        }));
        Self { describer: Describer::new(&columns), columns, fields }
    }

    pub fn fields(&self) -> Named {
        self.fields
    }

    /// Of a finished item. One with no logged time is none.
    pub fn project(&self, item: &Item) -> Option<Project> {
        let mut values = self.describer.read(self.features(item)).ok()?.values;
        let day = |time: Option<DateTime<Utc>>| {
            time.map_or(Value::Missing, |time| Value::Number(day_of(time).to_epoch_days().into()))
        };
        let release = item.groups.iter().filter(|group| group.kind != GroupKind::Epic).min();
        (values[FINISHED], values[CREATED]) = (day(item.finished), day(item.created));
        values[RELEASE] = release.map_or(Value::Missing, |release| Value::Text(release.name.as_str().into()));
        Some(Project { id: Some(item.key.clone()), effort: Effort::new(item.spent)?, values })
    }

    /// The day on which one of its projects finished.
    pub fn finished(&self, project: &Project) -> Option<f64> {
        project.values[FINISHED].number()
    }

    /// Of an open item.
    pub fn work(&self, item: &Item, today: NaiveDate) -> Work {
        let days_open =
            item.created.map(|created| (DAYS_OPEN.into(), (today - day_of(created)).num_days().max(0).to_string()));
        let features = self.features(item).map(|(name, value)| (name.into(), value.into())).chain(days_open);
        Work { id: Some(item.key.clone()), features: features.collect(), spent: Some(item.spent) }
    }

    /// A field that the item lacks is blank, as it is in the history.
    fn features<'a>(&self, item: &'a Item) -> impl Iterator<Item = (&'static str, &'a str)> {
        self.fields.iter().map(|&(field, name)| (name, item.features.get(field).unwrap_or_default()))
    }
}
