//! `effortcast upload` and `effortcast datasets`

use std::fs::File;
use std::io::{Read, stdin};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::output::{self, Bar, table};
use crate::api::{DatasetReply, Listing, RevisionReply};
use crate::history::{Column, Role};
use crate::import::{Dialect, MAX_BYTES, Options, excerpt};
use crate::present::count;
use crate::service::{Code, Reading};
use crate::store::Details;

/// Past this many, ignored columns that share a reason share a row of the table.
const MANY: usize = 5;

#[derive(Args)]
#[command(after_help = "Examples:
  effortcast upload bids.xlsx --target \"Actual hours\"
  effortcast upload jira.csv --name platform
  effortcast upload bids.csv --dry-run")]
pub struct Upload {
    /// CSV, TSV, xlsx, xls, ods, ARFF, JSON or JSON Lines; `-` for standard input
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
        let (name, file) = (self.name.unwrap_or_else(|| name_of(&self.file)), read_file(&self.file)?);
        if self.dry_run {
            return context.output.show(&Reading::of(name, &self.options, &file)?.into(), |dataset| {
                describe(dataset) + "\nNothing was stored."
            });
        }
        let query = [query(&[("name", &name)])?, query(&self.options)?, query(&self.options.dialect)?];
        let dataset: DatasetReply = send(context, &["datasets"], &query, file)?;
        let name = shlex::try_quote(&name)?;
        context.output.show(&dataset, |dataset| format!("{}\nNext: effortcast train {name}", describe(dataset)))
    }
}

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  effortcast datasets show bids\n  effortcast datasets add bids march.csv\n  effortcast datasets delete bids --cascade"
)]
pub enum Command {
    /// List them, newest first (the default)
    List,
    /// Show how one was read
    Show { dataset: String },
    /// Add a file's projects to one, or update them by their id
    Add {
        dataset: String,
        file: PathBuf,
        /// Show what would change, and store nothing
        #[arg(long, alias = "dry_run")]
        dry_run: bool,
        #[command(flatten)]
        dialect: Dialect,
    },
    /// Delete one
    Delete {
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
            Self::List => output.show(&context.client()?.list("datasets")?, list),
            Self::Show { dataset } => output.show(&context.client()?.get(&["datasets", &dataset])?, describe),
            Self::Add { dataset, file, dry_run, dialect } => {
                let query = [query(&[("dry_run", dry_run)])?, query(&dialect)?];
                let revision = send(context, &["datasets", &dataset, "projects"], &query, read_file(&file)?)?;
                output.show(&revision, |RevisionReply { dataset, added, updated, unchanged, .. }| {
                    let next = if dry_run { "Nothing was stored." } else { "Its models change when they are trained again." };
                    let findings = output::findings(&dataset.findings, dataset.unit.as_deref());
                    format!("{added} added, {updated} updated and {unchanged} unchanged, which makes {} projects. {next}\n{findings}", count(dataset.rows))
                })
            }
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
    let reading = Reading::of(name_of(file), options, &read_file(file)?)?;
    let Details { unit, columns, findings, .. } = &reading.details;
    let target = columns.iter().find(|column| column.role == Role::Target).map_or("", |column| &column.name);
    output::remark(&format!(
        "Learning `{target}` from {}\n{}",
        file.display(),
        output::findings(findings, unit.as_deref())
    ));
    Ok(reading)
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

fn list(datasets: &Listing<DatasetReply>) -> String {
    let row = |DatasetReply { name, rows, unit, updated_at, .. }: &DatasetReply| {
        [
            name.clone(),
            count(*rows),
            unit.clone().unwrap_or_default(),
            updated_at.map(|time| time.date_naive().to_string()).unwrap_or_default(),
        ]
    };
    match datasets.items.as_slice() {
        [] => "There are no datasets. Add one with `effortcast upload FILE`.".into(),
        datasets => table(["name", ">projects", "unit", "updated"], datasets.iter().map(row)),
    }
}

fn describe(DatasetReply { name, rows, unit, columns, dialect, findings, .. }: &DatasetReply) -> String {
    let mut heading = format!("`{name}` has {} projects", count(*rows));
    heading.extend(unit.as_ref().map(|unit| format!(", with effort in {unit}")));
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
