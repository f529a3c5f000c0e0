//! Adding a later file to a history.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use xxhash_rust::xxh3::Xxh3;

use super::belonging::{self, Known, LaterFile, folded_id};
use super::{Revision, Service, blocking};
use crate::error::Result;
use crate::history::{Project, State, Value, already_stored, fold};
use crate::import::{self, Dialect, Import};
use crate::present::count;
use crate::store::{Change, Dataset, Details, Edit};

/// Each field is a parameter of the API, and the flag of the same name.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[serde(default)]
#[into_params(parameter_in = Query)]
#[command(about = None, long_about = None)]
pub struct Adding {
    /// Show what would change, and store nothing
    #[arg(long, alias = "dry_run")]
    #[param(required = false)]
    pub dry_run: bool,
    /// Add the file even if it seems to be about other work
    #[arg(long)]
    #[param(required = false)]
    pub confirm: bool,
}

/// What a file changes.
#[derive(Default)]
struct Merge<'a> {
    edits: Vec<Edit<'a>>,
    added: usize,
    updated: usize,
    reopened: usize,
    /// Rows with no id that are stored already.
    repeated: usize,
}

impl Service {
    /// Adds a file's projects to a dataset. One whose id is there already is updated, and one with no id is not added twice.
    pub async fn add_projects(
        &self,
        reference: &str,
        dialect: Dialect,
        file: impl AsRef<[u8]> + Send + 'static,
        Adding { dry_run, confirm }: Adding,
    ) -> Result<Revision> {
        let mut dataset = self.editable_dataset(reference).await?;
        let Details { columns, dialect: earlier, .. } = dataset.details.0.clone();
        let import = blocking(move || import::read_more(file.as_ref(), columns, &dialect, &earlier)).await?;
        let Import { history, findings, present, other_columns, .. } = import;
        let (history, others) = history.split();
        let import = LaterFile { history, others, present, other_columns };
        let open_ids = import.others.iter().filter_map(|item| Some(fold(item.id.as_deref()?).into_owned()));
        let ids: Vec<_> = import.history.projects.iter().filter_map(folded_id).chain(open_ids).collect();
        // Another upload may be published first, and then these rows are placed anew.
        loop {
            let (id, known) = (dataset.id, self.store.projects_by_id(&dataset, &ids).await?);
            if !confirm {
                belonging::check(&import, &known, &dataset.name)?;
            }
            let without_id = self.store.projects_without_id(&dataset).await?;
            let Merge { edits, added, updated, reopened, repeated } = Merge::of(&import, known, &without_id);
            let revised = if dry_run {
                Some(Dataset { row_count: dataset.row_count + edits.iter().map(Edit::rows).sum::<i64>(), ..dataset })
            } else if edits.is_empty() {
                self.store.note_open_work(&dataset, &import.others).await.map(|()| Some(dataset))?
            } else {
                self.revise(dataset, &edits, Change::Upload(&import.others)).await?
            };
            if let Some(dataset) = revised {
                let (unchanged, mut findings) = (import.history.projects.len() - added - updated, findings);
                findings.warnings.extend((repeated > 0).then(|| {
                    format!("Rows with no id that were stored already, and are not added again: {}.", count(repeated))
                }));
                findings.warnings.extend((reopened > 0).then(|| {
                    format!("Projects that are open again, with more effort than they had, and so leave the history: {reopened}.")
                }));
                return Ok(Revision { dataset, added, updated, unchanged, reopened, removed: 0, findings });
            }
            dataset = self.dataset(&id.to_string()).await?;
        }
    }
}

impl<'a> Merge<'a> {
    fn of(import: &'a LaterFile, mut known: Known, without_id: &[(i64, Project)]) -> Self {
        let (mut merge, mut unknown) = (Self::default(), Vec::new());
        for project in &import.history.projects {
            match folded_id(project).and_then(|id| known.remove(&id)) {
                None => unknown.push(project),
                Some((place, None)) => merge.add(Edit::Restore(place, project)),
                Some((place, Some(stored))) => {
                    // A column that the file lacks keeps its stored values.
                    let values = project.values.iter().zip(&stored.values).zip(&import.present);
                    let values = values.map(|((new, old), is_present)| if *is_present { new } else { old }.clone());
                    let merged = Project { id: stored.id.clone(), effort: project.effort, values: values.collect() };
                    if merged != stored {
                        merge.edits.push(Edit::Replace(place, merged));
                        merge.updated += 1;
                    }
                }
            }
        }

        let print = |project| fingerprint(project, &import.present);
        let stored: Vec<_> = without_id.iter().map(|(_, project)| print(project)).collect();
        let twins = already_stored(&stored, &unknown.iter().map(|project| print(project)).collect::<Vec<_>>());
        for (project, twin) in unknown.into_iter().zip(twins) {
            match twin {
                None => merge.add(Edit::Add(project)),
                Some(_) if project.id.is_none() => merge.repeated += 1,
                // It has been given an id. A place keeps one id for good, so it moves to a new one.
                Some(twin) => {
                    merge.edits.extend([Edit::Remove { place: without_id[twin].0, id: None }, Edit::Add(project)]);
                    merge.updated += 1;
                }
            }
        }

        // An old file lists finished work as open too, but never with more effort.
        for item in import.others.iter().filter(|item| item.state == State::Open) {
            if let Some(id) = &item.id
                && let Some((place, Some(stored))) = known.get(&*fold(id))
                && item.spent() > stored.effort.get()
            {
                merge.edits.push(Edit::Remove { place: *place, id: Some(id) });
                merge.reopened += 1;
            }
        }
        merge
    }

    fn add(&mut self, edit: Edit<'a>) {
        self.edits.push(edit);
        self.added += 1;
    }
}

/// Of a project's effort, and its values in the columns that are `present`. Single precision drops the last digits,
/// which differ between a workbook and the CSV that was saved from it.
fn fingerprint(project: &Project, present: &[bool]) -> u64 {
    let mut hash = Xxh3::new();
    let effort = Value::Number(project.effort.get());
    for value in project
        .values
        .iter()
        .zip(present)
        .filter(|(_, is_present)| **is_present)
        .map(|(value, _)| value)
        .chain([&effort])
    {
        hash.update(&value.number().map_or([0xFF; 4], |number| (number as f32).to_le_bytes()));
        value.texts().iter().for_each(|text| hash.update(fold(text).as_bytes()));
    }
    hash.digest()
}
