//! From the mirror into the dataset, as one revision.

use super::Run;
use crate::error::{Code, Result};
use crate::history::{Project, Role, Value, WorkItem};
use crate::mirror::{self, Layout, Ledger, Mirrored};
use crate::service::ledgers::Scan;
use crate::store::{Change, Dataset, Details, Edit, Json};
use crate::trackers::{Progress, Standing};

/// A row that differs from its item.
struct Difference {
    id: String,
    /// Its place, and whether a project is there now.
    stored: Option<(i64, bool)>,
    wanted: Option<Project>,
}

impl Difference {
    fn edit(&self) -> Option<Edit<'_>> {
        Some(match (self.stored, &self.wanted) {
            (None, wanted) => Edit::Add(wanted.as_ref()?),
            (Some((place, false)), wanted) => Edit::Restore(place, wanted.as_ref()?),
            (Some((place, true)), Some(wanted)) => Edit::Replace(place, wanted.clone()),
            (Some((place, true)), None) => Edit::Remove { place, id: Some(&self.id) },
        })
    }
}

/// How the mirror differs from the dataset.
#[derive(Default)]
struct Changes {
    differences: Vec<Difference>,
    /// The items that are no projects.
    others: Vec<WorkItem>,
    /// The folded keys of those that the tracker no longer has.
    gone: Vec<String>,
}

impl Run<'_> {
    pub(super) async fn publish(&mut self, ledger: &Ledger<'_>) -> Result<()> {
        let (store, layout, mut changes) = (&self.service.store, self.layout(ledger), Changes::default());
        let mut details = Details { dialect: mirror::dialect(self.connection), ..self.dataset.details.0.clone() };
        // A field that comes into use changes every row that has it.
        if let Some(only) = self.only.as_ref().filter(|_| layout.columns == details.columns) {
            let items = store.items(self.dataset.id, &Vec::from_iter(only.iter().cloned())).await?;
            self.compare(items, ledger, &layout, &mut changes).await?;
        } else {
            let whole = match self.only {
                Some(_) => Some(self.service.whole_ledger(self.connection, self.dataset.id).await?),
                None => None,
            };
            let (ledger, mut scan) = (whole.as_ref().unwrap_or(ledger), Scan::of(self.service, self.dataset.id, None));
            while let Some(items) = scan.next().await? {
                self.compare(items, ledger, &layout, &mut changes).await?;
            }
            details.findings = ledger.findings();
        }
        // Rows go in as the work finished, whatever order the database keeps keys in.
        let date = Role::Date.among(&layout.columns);
        let finished =
            |difference: &Difference| difference.wanted.as_ref()?.values[date?].number().map(|day| day as i64);
        changes
            .differences
            .sort_by_cached_key(|difference| (finished(difference), difference.id.len(), difference.id.clone()));
        self.report.warnings.extend(details.findings.warnings.iter().cloned());
        let edits: Vec<_> = changes.differences.iter().filter_map(Difference::edit).collect();
        self.revise(&edits, &changes.others, Details { columns: layout.columns, ..details }).await?;
        for key in changes.gone {
            store.delete_item(self.dataset.id, &key).await?;
        }
        Ok(())
    }

    async fn compare(
        &self,
        items: Vec<Mirrored>,
        ledger: &Ledger<'_>,
        layout: &Layout,
        changes: &mut Changes,
    ) -> Result<()> {
        let keys: Vec<_> = items.iter().map(Mirrored::folded_key).collect();
        let mut projects = self.service.store.projects_by_id(&self.dataset, &keys).await?;
        for (mirrored, key) in items.into_iter().zip(keys) {
            let gone = Progress::alone(Standing::Dropped("deleted".into()), mirrored.item.spent);
            let item = layout.item(&mirrored, ledger.get(&key).map_or(&gone, |(_, progress)| progress));
            // Only the id and the effort of a deleted item are kept, for the track record.
            let kept = |item| if mirrored.is_gone { WorkItem { values: Vec::new(), ..item } } else { item };
            let wanted = item.into_project().map_err(|other| changes.others.push(kept(other))).ok();
            let mut stored = projects.remove(&key);
            if let Some((_, Some(project))) = &mut stored {
                project.values.resize(layout.columns.len(), Value::Missing);
            }
            if stored.as_ref().and_then(|(_, project)| project.as_ref()) != wanted.as_ref() {
                let stored = stored.map(|(place, project)| (place, project.is_some()));
                changes.differences.push(Difference { id: mirrored.item.key.clone(), stored, wanted });
            }
            changes.gone.extend(mirrored.is_gone.then_some(key));
        }
        Ok(())
    }

    async fn revise(&mut self, edits: &[Edit<'_>], open: &[WorkItem], details: Details) -> Result<()> {
        let (store, report) = (&self.service.store, &mut self.report);
        [report.added, report.updated, report.removed] =
            [1, 0, -1].map(|rows| edits.iter().filter(|edit| edit.rows() == rows).count());
        report.rows = self.dataset.row_count as usize + report.added - report.removed;
        if report.rows == 0 && report.removed > 1 {
            return Err(Code::TrackerFailed.because(
                "by what the tracker now shows, no finished work has logged time, so nothing was changed; check the token's permissions",
            ));
        }
        if !edits.is_empty() {
            let revised = store
                .revise_dataset(Dataset { details: Json(details), ..self.dataset.clone() }, edits, Change::Upload(open))
                .await?;
            self.dataset = revised
                .ok_or_else(|| Code::NotFound.because("the dataset was changed or deleted while the sync ran"))?;
            return Ok(());
        }
        if details != self.dataset.details.0 {
            store.set_details(self.dataset.id, &details).await?;
        }
        Ok(store.note_open_work(&self.dataset, open).await?)
    }
}
