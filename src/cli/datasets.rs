//! `effortcast upload` and `effortcast datasets`

use std::fs::File;
use std::io::{Read, stdin};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::{self, Bar, table};
use super::{Context, projects};
use crate::api::{DatasetReply, Listing, RevisionReply};
use crate::error::Code;
use crate::history::{Column, Role, State, day_of, excerpt};
use crate::import::{Dialect, MAX_BYTES, Options};
use crate::present::{Measure, count};
use crate::service::{Adding, Reading, Removal};
use crate::store::Details;

/// Past this many, ignored columns that share a reason share a row of the table.
const MANY: usize = 5;

#[derive(Args)]
#[command(after_help = "Examples:
  effortcast upload bids.xlsx --target \"Actual hours\"
  effortcast upload jira.csv --name platform
  effortcast upload jira.csv --timesheet tempo.csv
  effortcast upload toggl.csv --group-by Project
  effortcast upload bids.csv --dry-run")]
pub struct Upload {
    /// CSV, TSV, xlsx, xls, ods, HTML, ARFF, JSON or JSON Lines; `-` for standard input
    file: PathBuf,
    /// The dataset's name [default: the file's]
    #[arg(long)]
    name: Option<String>,
    /// Show how the file would be read, and store nothing. This needs no server
    #[arg(long, alias = "dry_run")]
    dry_run: bool,
    #[command(flatten)]
    options: Options,
}

impl Upload {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let name = self.name.unwrap_or_else(|| name_of(&self.file));
        let tried = |dataset: &DatasetReply| describe(dataset) + "\nNothing was stored.";
        let has_timesheets = !self.options.timesheet.is_empty();
        if self.dry_run && (has_timesheets || !context.server.has_flags()) {
            return context.output.show(&read_joined(&name, &self.file, &self.options)?.0.into(), tried);
        }
        // They are sent one by one, so one that would be refused must stop the first.
        let mut files = if has_timesheets {
            read_joined(&name, &self.file, &self.options)?.1
        } else {
            vec![read_file(&self.file)?]
        };
        let query = [
            query(&[("name", &name)])?,
            query(&[("dry_run", self.dry_run)])?,
            query(&self.options)?,
            query(&self.options.dialect)?,
        ];
        let mut dataset: DatasetReply = send(context, &["datasets"], &query, files.remove(0))?;
        for file in files {
            let added: RevisionReply = send(context, &["datasets", &name, "projects"], &[], file)?;
            dataset = context.client()?.get(&["datasets", &name])?;
            dataset.findings.join(added.dataset.findings);
        }
        let name = shlex::try_quote(&name)?;
        context.output.show(&dataset, |dataset| {
            if self.dry_run { tried(dataset) } else { format!("{}\nNext: effortcast train {name}", describe(dataset)) }
        })
    }
}

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  effortcast datasets show bids\n  effortcast datasets add bids march.csv\n  effortcast datasets projects bids --state open\n  effortcast datasets remove bids P7 P9\n  effortcast datasets undo bids\n  effortcast datasets delete bids --cascade"
)]
pub enum Command {
    /// List them, newest first (the default)
    List,
    /// Show how one was read
    Show {
        /// The dataset's name or id
        dataset: String,
    },
    /// Add a file's projects to one, or update them by their id
    Add {
        /// The dataset's name or id
        dataset: String,
        file: PathBuf,
        #[command(flatten)]
        adding: Adding,
        #[command(flatten)]
        dialect: Box<Dialect>,
    },
    /// List the projects that one holds
    Projects {
        /// The dataset's name or id
        dataset: String,
        /// Only those in this state
        #[arg(long)]
        state: Option<State>,
    },
    /// Remove projects from one, by their ids or rows
    Remove {
        /// The dataset's name or id
        dataset: String,
        #[command(flatten)]
        removal: Removal,
    },
    /// List the changes to one, newest first
    Revisions {
        /// The dataset's name or id
        dataset: String,
    },
    /// Take back an upload or a removal
    Undo {
        /// The dataset's name or id
        dataset: String,
        /// The revision to take back [default: the latest]
        #[arg(long)]
        revision: Option<u32>,
    },
    /// Delete one
    Delete {
        /// The dataset's name or id
        dataset: String,
        /// Delete its models and forecasts too
        #[arg(long)]
        cascade: bool,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let Context { output, .. } = context;
        match self {
            Self::List => output.show(&context.client()?.list(&["datasets"])?, list),
            Self::Show { dataset } => output.show(&context.client()?.get(&["datasets", &dataset])?, describe),
            Self::Add { dataset, file, adding, dialect } => {
                let revision = send(
                    context,
                    &["datasets", &dataset, "projects"],
                    &[query(&adding)?, query(&dialect)?],
                    read_file(&file)?,
                )?;
                output.show(&revision, |revision| projects::describe_change(revision, adding.dry_run))
            }
            Self::Projects { dataset, state } => {
                output.show(&projects::all(&context.client()?, &dataset, state)?, projects::list)
            }
            Self::Remove { dataset, removal } => {
                change(context, Method::DELETE, &["datasets", &dataset, "projects"], &removal)
            }
            Self::Revisions { dataset } => {
                output.show(&context.client()?.list(&["datasets", &dataset, "revisions"])?, projects::list_revisions)
            }
            Self::Undo { dataset, revision } => change(
                context,
                Method::POST,
                &["datasets", &dataset, "undo"],
                &Vec::from_iter(revision.map(|revision| ("revision", revision))),
            ),
            Self::Delete { dataset, cascade } => {
                let client = context.client()?;
                client.send::<()>(
                    client.request(Method::DELETE, &["datasets", &dataset]).query(&[("cascade", cascade)]),
                )?;
                output.show(&(), |()| format!("Deleted `{dataset}`."))
            }
        }
    }
}

/// Reads a history here, and says on standard error how.
pub fn read_history(file: &Path, options: &Options) -> Result<Reading> {
    let (reading, _) = read_joined(&name_of(file), file, options)?;
    let Details { unit, columns, findings, .. } = &reading.details;
    let target = columns.iter().find(|column| column.role == Role::Target);
    let target = target.map_or("dates".into(), |column| format!("`{}`", column.name));
    output::remark(&format!(
        "Learning {target} from {}\n{}",
        file.display(),
        output::findings(findings, unit.as_deref())
    ));
    Ok(reading)
}

/// With its timesheets, in the order in which a dataset is to get them. A list with neither effort nor dates cannot start
/// one, so a timesheet then does.
fn read_joined(name: &str, file: &Path, options: &Options) -> Result<(Reading, Vec<Vec<u8>>)> {
    let paths: Vec<_> = std::iter::once(file).chain(options.timesheet.iter().map(PathBuf::as_path)).collect();
    let mut files = paths.into_iter().map(|path| Ok((path, read_file(path)?))).collect::<Result<Vec<_>>>()?;
    let mut reading = match Reading::of(name.into(), options, &files[0].1) {
        Err(refusal) if files.len() > 1 && refusal.code == Code::InvalidValue => {
            files.rotate_left(1);
            Reading::of(name.into(), options, &files[0].1).map_err(|_| refusal)
        }
        reading => reading,
    }?;
    for (path, later) in &files[1..] {
        reading.join(later, *path != file).map_err(|error| error.at(path.display()))?;
    }
    Ok((reading, files.into_iter().map(|(_, bytes)| bytes).collect()))
}

/// Reads no more than the limit on a file.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    let read =
        if path == Path::new("-") { read(&mut stdin()) } else { File::open(path).and_then(|mut file| read(&mut file)) };
    match read {
        Err(cause) => Err(Code::UnreadableFile.because(format!("cannot read {}: {cause}", path.display())))?,
        Ok(0) => Err(Code::UnreadableFile.because(format!("{} is empty", path.display())))?,
        Ok(_) => Ok(bytes),
    }
}

pub fn name_of(file: &Path) -> String {
    let stem = file.file_stem().map(|stem| stem.to_string_lossy().trim().replace('@', "-"));
    stem.filter(|stem| stem != "-").unwrap_or_else(|| "history".into())
}

fn query(parameters: &impl Serialize) -> Result<String> {
    Ok(serde_html_form::to_string(parameters)?)
}

fn send<T: DeserializeOwned>(context: &Context, path: &[&str], query: &[String], file: Vec<u8>) -> Result<T> {
    let (client, query) = (context.client()?, query.join("&"));
    let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let bar = Bar::new("Uploading");
    client.send(client.request(Method::POST, path).query(&pairs).body(bar.sending(file)))
}

fn change(context: &Context, method: Method, path: &[&str], parameters: &impl Serialize) -> Result<()> {
    let (client, query) = (context.client()?, query(parameters)?);
    let revision =
        client.send(client.request(method, path).query(&Vec::from_iter(form_urlencoded::parse(query.as_bytes()))))?;
    context.output.show(&revision, |revision| projects::describe_change(revision, false))
}

fn list(datasets: &Listing<DatasetReply>) -> String {
    let row = |DatasetReply { name, rows, unit, updated_at, .. }: &DatasetReply| {
        [
            name.clone(),
            count(*rows),
            unit.clone().unwrap_or_default(),
            updated_at.map(|time| day_of(time).to_string()).unwrap_or_default(),
        ]
    };
    match datasets.items.as_slice() {
        [] => "There are no datasets. Add one with `effortcast upload FILE`.".into(),
        datasets => table(["name", ">projects", "unit", "updated"], datasets.iter().map(row)),
    }
}

fn describe(DatasetReply { name, rows, unit, columns, dialect, findings, .. }: &DatasetReply) -> String {
    let mut heading = format!("`{name}` has {} {}", count(*rows), if *rows == 1 { "project" } else { "projects" });
    heading.extend(unit.as_ref().map(|unit| format!(", with {} in {unit}", Measure::of(Some(unit)).noun)));
    heading.extend(
        dialect.tracker.and_then(|tracker| tracker.name()).map(|tracker| format!(", from an export of {tracker}")),
    );
    heading.extend(dialect.sheet.as_ref().map(|sheet| format!(", from the sheet `{sheet}`")));
    let row = |column: &Column| {
        let Column { name, kind, role, reason, .. } = column;
        let why = column.short_reason().to_owned();
        let alike = || columns.iter().filter(|other| other.reason == *reason);
        match reason.as_ref().map(|_| (alike().count(), alike().next() == Some(column))) {
            Some((count @ MANY.., true)) => {
                Some([format!("{} and {} more", excerpt(name), count - 1), String::new(), role.to_string(), why])
            }
            Some((MANY.., false)) => None,
            _ => Some([excerpt(name), kind.to_string(), role.to_string(), why]),
        }
    };
    let table = table(["column", "kind", "role", "why"], columns.iter().filter_map(row));
    format!("{heading}.\n\n{table}\n\n{}", output::findings(findings, unit.as_deref())).trim_end().to_owned() + "\n"
}
