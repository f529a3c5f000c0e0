//! From the mirror into the dataset, as one revision.

use super::{Run, Scan, key};
use crate::history::Project;
use crate::import::{OpenWork, Standing};
use crate::service::{Code, Result};
use crate::store::{Change, Dataset, Details, Edit, Json};
use crate::trackers::{Entry, Ledger};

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

impl Run<'_> {
    pub(super) async fn publish(&mut self, ledger: &Ledger) -> Result<()> {
        let (store, layout) = (&self.service.store, ledger.layout());
        let (mut differences, mut open, mut gone) = (Vec::new(), Vec::new(), Vec::new());
        let mut scan = Scan::of(self.service, self.dataset.id);
        while let Some(items) = scan.next().await? {
            let mut stored = store.projects_by_id(&self.dataset, &items.iter().map(key).collect::<Vec<_>>()).await?;
            for mirrored in items {
                let (entry, id) = (ledger.get(&mirrored.item.key), mirrored.item.key.clone());
                let wanted = entry.filter(|entry| entry.teaches()).and_then(|_| layout.project(&mirrored.item));
                let stored = stored.remove(&key(&mirrored));
                let is_withdrawn = entry.is_none_or(|Entry { standing, .. }| *standing != Standing::Open);
                if wanted.is_none()
                    && (mirrored.kept.is_some() || !is_withdrawn)
                    && (self.is_about(&key(&mirrored)) || mirrored.is_gone)
                {
                    open.push(OpenWork { id: id.clone(), spent: mirrored.item.spent, is_withdrawn });
                }
                gone.extend(mirrored.is_gone.then(|| key(&mirrored)));
                if stored.as_ref().and_then(|(_, project)| project.as_ref()) != wanted.as_ref() {
                    differences.push(Difference {
                        id,
                        stored: stored.map(|(place, project)| (place, project.is_some())),
                        wanted,
                    });
                }
            }
        }
        // Rows go in as the work finished, whatever order the database keeps keys in.
        let finished =
            |difference: &Difference| difference.wanted.as_ref().and_then(|project| layout.finished(project));
        differences.sort_by(|a, b| {
            finished(a)
                .unwrap_or(0.0)
                .total_cmp(&finished(b).unwrap_or(0.0))
                .then((a.id.len(), &a.id).cmp(&(b.id.len(), &b.id)))
        });
        let findings = ledger.findings();
        self.report.warnings.extend(findings.warnings.iter().cloned());
        let details = Details {
            columns: layout.columns,
            dialect: self.connection.dialect(),
            findings,
            ..self.dataset.details.0.clone()
        };
        self.revise(&differences.iter().filter_map(Difference::edit).collect::<Vec<_>>(), &open, details).await?;
        for key in gone {
            store.delete_item(self.dataset.id, &key).await?;
        }
        Ok(())
    }

    async fn revise(&mut self, edits: &[Edit<'_>], open: &[OpenWork], details: Details) -> Result<()> {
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
