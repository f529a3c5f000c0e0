//! The command line.

mod alerts;
mod answer;
mod backlog;
mod backup;
mod brief;
mod client;
mod connecting;
mod connections;
mod context;
mod datasets;
mod estimate;
mod estimator;
mod evaluate;
mod failure;
mod forecasts;
mod home;
mod interrupt;
mod keys;
mod least_risky;
mod loans;
mod logging;
mod mcp;
mod models;
mod output;
mod overruns;
mod portfolio;
mod projects;
mod prompt;
mod reading;
mod releases;
mod reproduce;
mod require;
mod schedule;
mod serve;
mod settings;
mod track_record;
mod workspaces;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use context::Context;

use crate::error::{Code, Error};

const EXAMPLES: &str = "Examples:
  effortcast schedule --history jira.csv --release 4.2         when a release will be done
  effortcast estimate --history bids.xlsx kloc=40 kind=new     one answer, with no server
  effortcast estimate --history jira.csv --backlog jira.csv    the open items, and their total
  effortcast evaluate jira.csv --report backtest.html          how it would have done
  effortcast evaluate jira.csv --group-by size                 where estimates go wrong
  effortcast serve --demo                                      the service, with a model to try

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 input refused, 4 not found, 5 conflict, 6 key refused, 7 no server,
8 the chance is below --require, 130 interrupted";

/// Learns from a team's finished work and says what new work will take, and when it will be done, as a range that can be trusted.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten, next_help_heading = "General")]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a project or a backlog will take
    Estimate(Box<estimate::Estimate>),
    /// Say when a release, a plan or the next items will be done
    Schedule(Box<schedule::ScheduleArgs>),
    /// Write one printable page about a project, a plan or a release, for a steering committee
    Brief(Box<brief::BriefArgs>),
    /// Show how a model would have done on past work, and where the team's own estimates go wrong
    Evaluate(Box<evaluate::Evaluate>),
    /// Choose, of several models, the one that leaves the least open about a project
    LeastRisky(Box<least_risky::LeastRisky>),
    /// Show how the forecasts that were kept have turned out
    TrackRecord(track_record::TrackRecord),
    /// List and retract the forecasts that were kept
    Forecasts {
        #[command(subcommand)]
        command: Option<forecasts::Command>,
    },
    /// List every model and open release, with its forecast and how far that can be trusted
    #[command(after_help = "Examples:\n  effortcast portfolio\n  effortcast portfolio --workspace north")]
    Portfolio,
    /// Let an AI assistant ask the service, by the Model Context Protocol over standard input and output
    #[command(
        after_help = "Give this command to the assistant, with EFFORTCAST_URL and EFFORTCAST_KEY.\n\nExamples:\n  effortcast mcp"
    )]
    Mcp,
    /// Run the service
    Serve(Box<serve::Serve>),
    /// Print a link that signs one browser in to the web page
    #[command(
        after_help = "It works once, within 15 minutes, and has the role of the key that made it.\n\nExamples:\n  effortcast sign-in"
    )]
    SignIn,
    /// Send a history to the service
    Upload(Box<datasets::Upload>),
    /// Train a model on an uploaded history
    Train(models::Train),
    /// List, show, add to, repair and delete uploaded histories
    Datasets {
        #[command(subcommand)]
        command: Option<datasets::Command>,
    },
    /// List, show, pin, roll back and delete models
    Models {
        #[command(subcommand)]
        command: Option<models::Command>,
    },
    /// Connect trackers, check and sync them, and total their releases
    Connections {
        #[command(subcommand)]
        command: Option<connections::Command>,
    },
    /// Give each team a workspace of its own
    Workspaces {
        #[command(subcommand)]
        command: Option<workspaces::Command>,
    },
    /// Lend models to other workspaces
    Loans {
        #[command(subcommand)]
        command: Option<loans::Command>,
    },
    /// Create, list and revoke keys, and invite people
    Keys {
        #[command(subcommand)]
        command: Option<keys::Command>,
    },
    /// List who changed what, newest first
    Audit(keys::Audit),
    /// Write all that the service stores to one file, while it runs or not
    Export(backup::Export),
    /// Load a file that `export` wrote into an empty database, or one workspace into any
    Restore(backup::Restore),
    /// Print a script that completes these commands in a shell
    #[command(
        after_help = "Examples:\n  source <(effortcast completions bash)\n  effortcast completions fish | source"
    )]
    Completions { shell: clap_complete::Shell },
}

/// A command that is refused for a doubt runs again, once the user has answered.
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    loop {
        let Cli { command, context } = Cli::parse_from(&arguments);
        let Err(error) = run(command, &context) else { return ExitCode::SUCCESS };
        let accepts = |more: &str| Cli::try_parse_from(arguments.iter().cloned().chain([more.into()])).is_ok();
        let doubt = error.downcast_ref().filter(|_| !context.output.json);
        match doubt.and_then(|doubt| prompt::settle(doubt, accepts)) {
            Some(answer) => arguments.push(answer.into()),
            None => return failure::report(&error, &context.output),
        }
    }
}

impl Command {
    /// Refuses a general option that this command would ignore.
    fn check(&self, Context { server, output, .. }: &Context) -> Result<(), Error> {
        let (name, has_json) = match self {
            Self::Serve(_) => ("`serve`", false),
            Self::Completions { .. } => ("`completions`", false),
            Self::Export(_) => ("`export`", true),
            Self::Restore(_) => ("`restore`", true),
            Self::Connections { command: Some(connections::Command::Check { .. }) } => ("`connections check`", true),
            _ => return Ok(()),
        };
        if output.json && !has_json {
            return Err(Code::MalformedRequest
                .because(format!("{name} has no reply to print, so `--json` would have no effect")));
        }
        if server.workspace_by_flag().is_some() && !has_json {
            return Err(Code::MalformedRequest
                .because(format!("{name} is of no one workspace, so `--workspace` would have no effect")));
        }
        server.refuse_flags(name)
    }
}

fn run(command: Command, context: &Context) -> Result<()> {
    command.check(context)?;
    match command {
        Command::Estimate(estimate) => estimate.run(context),
        Command::Schedule(schedule) => schedule.run(context),
        Command::Brief(brief) => brief.run(context),
        Command::Evaluate(evaluate) => evaluate.run(context),
        Command::LeastRisky(choice) => choice.run(context),
        Command::TrackRecord(record) => record.run(context),
        Command::Forecasts { command } => {
            command.unwrap_or_else(|| forecasts::Command::List(forecasts::Filter::default())).run(context)
        }
        Command::Portfolio => portfolio::run(context),
        Command::Mcp => mcp::run(context),
        Command::SignIn => keys::sign_in(context),
        Command::Serve(serve) => serve.run(&context.home),
        Command::Upload(upload) => upload.run(context),
        Command::Train(train) => train.run(context),
        Command::Datasets { command } => command.unwrap_or(datasets::Command::List).run(context),
        Command::Models { command } => command.unwrap_or(models::Command::List).run(context),
        Command::Connections { command } => command.unwrap_or(connections::Command::List).run(context),
        Command::Workspaces { command } => command.unwrap_or(workspaces::Command::List).run(context),
        Command::Loans { command } => command.unwrap_or(loans::Command::List).run(context),
        Command::Keys { command } => command.unwrap_or(keys::Command::List).run(context),
        Command::Audit(audit) => audit.run(context),
        Command::Export(export) => export.run(context),
        Command::Restore(restore) => restore.run(context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            output::print(&String::from_utf8(script)?)
        }
    }
}
