//! `effortcast evaluate`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use reqwest::Method;

use super::datasets::read_history;
use super::models::{pair, params};
use super::output::{remark, wide_table, with_progress};
use super::reading::{ReadingArgs, with_renamed_flag};
use super::{Context, overruns, reproduce};
use crate::api::{EvaluationReply, EvaluationRequest, Found};
use crate::error::Code;
use crate::evaluation::{self, Scheme};
use crate::import::Options;
use crate::methods::{Confidence, MethodName};
use crate::model::MethodSpec;
use crate::present::{self, comparison};

#[derive(Args)]
#[command(after_help = "Examples:
  effortcast evaluate jira.csv --report backtest.html
  effortcast evaluate jira.csv --group-by \"Issue Type\" --group-by size --group-by period
  effortcast evaluate bids --method synb-rvm --method atlm:interval=empirical --scheme cv --repeats 30
  effortcast evaluate --paper maxwell.csv kitchenham.csv cocomo81.csv nasa93.csv")]
pub struct Evaluate {
    /// A file, which needs no server, or an uploaded dataset. `--paper` takes several files
    #[arg(value_name = "FILE|DATASET", required_unless_present_any = ["history", "dataset"])]
    sources: Vec<String>,
    #[arg(long, hide = true, conflicts_with_all = ["sources", "dataset"])]
    history: Option<PathBuf>,
    #[arg(long, hide = true, conflicts_with = "sources")]
    dataset: Option<String>,
    /// Show where estimates go wrong by this column, by `size` or by `period` (repeatable)
    #[arg(long, alias = "group_by", value_name = "NAME")]
    group_by: Vec<String>,
    /// How to split the history [default: time if it has dates, or else cv]
    #[arg(long)]
    scheme: Option<SchemeName>,
    /// For cv [default: 10]
    #[arg(long)]
    folds: Option<usize>,
    /// For cv [default: 1, or 30 with --paper]
    #[arg(long)]
    repeats: Option<usize>,
    /// For holdout: the id of a project to test on (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with_all = ["folds", "repeats"])]
    test: Vec<String>,
    /// A method, with any params (repeatable). The verdict is on the first [default: synb-rvm]
    #[arg(long = "method", alias = "methods", value_name = "NAME[:PARAM=VALUE,...]", value_parser = method)]
    methods: Vec<MethodSpec>,
    /// A level to score (repeatable) [default: twelve, from 0.1 to 0.9973]
    #[arg(long, value_name = "LEVEL")]
    cl: Vec<f64>,
    /// One seed gives one result [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Also write one self-contained page with plots
    #[arg(long, value_name = "FILE.html", value_parser = page)]
    report: Option<PathBuf>,
    /// Run the whole experiment of Song, Minku and Yao, and print its tables
    #[arg(long, conflicts_with_all = ["methods", "report", "scheme", "test", "cl", "history", "dataset", "group_by"])]
    paper: bool,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SchemeName {
    /// Cut the history into ten parts by finish date, and forecast each of the last five from earlier work
    Time,
    /// Repeated k-fold validation
    Cv,
    /// The projects named by --test, from all the others
    Holdout,
}

fn method(text: &str) -> Result<MethodSpec, String> {
    let (name, given) = text.split_once(':').unwrap_or((text, ""));
    let names: Vec<_> = MethodName::value_variants().iter().map(MethodName::to_string).collect();
    let method = MethodName::from_str(name, true).map_err(|_| format!("the methods are {}", names.join(", ")))?;
    Ok(MethodSpec { method, params: params(&given.split_terminator(',').map(pair).collect::<Result<Vec<_>, _>>()?) })
}

fn page(file: &str) -> Result<PathBuf, &'static str> {
    [".html", ".htm"]
        .iter()
        .any(|end| file.to_lowercase().ends_with(end))
        .then(|| file.into())
        .ok_or("its name must end in .html")
}

impl Evaluate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = self
            .history
            .iter()
            .map(|file| file.display().to_string())
            .chain(self.dataset.clone())
            .chain(self.sources.clone())
            .next()
            .unwrap_or_default();
        let methods = Some(self.methods.clone()).filter(|methods| !methods.is_empty());
        let request = EvaluationRequest {
            dataset: source,
            scheme: self.scheme()?,
            methods,
            cl: self.cl.clone(),
            seed: self.seed,
            group_by: self.group_by.clone(),
        };
        let options = &self.reading.options;
        if self.paper {
            context.server.refuse_flags("`--paper`")?;
            return reproduce::run(&self.sources, options, request.plan()?, &context.output).map_err(with_renamed_flag);
        } else if self.sources.len() > 1 {
            Err(Code::MalformedRequest.because("give one file or dataset; only `--paper` takes several"))?;
        }
        let (name, file) = (request.dataset.as_str(), Path::new(&request.dataset));
        let is_file = self.dataset.is_none()
            && (self.history.is_some()
                || name == "-"
                || name.contains('/')
                || file.is_file()
                || *options != Options::default());
        let found = if is_file {
            context.server.refuse_flags("a backtest of a file")?;
            let found = here(file, options, &request)?;
            context.output.show(&found, |found| describe(found, &request))?;
            found
        } else {
            let reply = on_server(context, &request)?;
            context.output.show(&reply, |reply| describe(&reply.findings, &request))?;
            reply.findings
        };
        if let Some((report, evaluation)) = self.report.zip(found.evaluation) {
            let title = file.file_name().map_or(name.into(), |name| name.to_string_lossy());
            let page =
                present::report_page(&title, found.unit.as_deref(), &evaluation).map_err(|cause| anyhow!(cause))?;
            std::fs::write(&report, page).with_context(|| format!("cannot write {}", report.display()))?;
            remark(&format!("\nWrote {}.", report.display()));
        }
        Ok(())
    }

    /// The flags of a scheme imply it.
    fn scheme(&self) -> Result<Option<Scheme>> {
        let implied = (self.paper || self.folds.or(self.repeats).is_some())
            .then_some(SchemeName::Cv)
            .or((!self.test.is_empty()).then_some(SchemeName::Holdout));
        if self.scheme.zip(implied).is_some_and(|(asked, implied)| asked != implied) {
            Err(Code::MalformedRequest
                .because("`--folds` and `--repeats` go with `--scheme cv`, and `--test` with `--scheme holdout`"))?;
        }
        let repeats = self.repeats.unwrap_or(if self.paper { reproduce::REPEATS } else { Scheme::usual_repeats() });
        Ok(self.scheme.or(implied).map(|scheme| match scheme {
            SchemeName::Time => Scheme::Time {},
            SchemeName::Cv => Scheme::Cv { folds: self.folds.unwrap_or_else(Scheme::usual_folds), repeats },
            SchemeName::Holdout => Scheme::Holdout { test: self.test.clone() },
        }))
    }
}

fn here(file: &Path, options: &Options, request: &EvaluationRequest) -> Result<Found> {
    let plan = request.plan()?;
    plan.methods.iter().try_for_each(|method| method.check_needs_no_server())?;
    let (history, unit) = read_history(file, options).map_err(with_renamed_flag)?.into_history();
    let splits = plan.check(&history)?;
    let evaluation =
        with_progress("Evaluating", |progress| evaluation::run(&history, &plan, &splits, progress.whole()))?;
    Ok(Found::new(unit, Some(evaluation)))
}

fn on_server(context: &Context, request: &EvaluationRequest) -> Result<EvaluationReply> {
    let client = context
        .client()
        .with_context(|| format!("`{}` is not a file, so it is taken as a dataset", request.dataset))?;
    let reply: EvaluationReply = client.send(client.request(Method::POST, &["evaluations"]).json(request))?;
    let reply = client.follow("Evaluating", "evaluations", reply, |job| (job.id, job.status, job.progress))?;
    if reply.findings.evaluation.is_none() {
        bail!("the evaluation ended as {} {}", reply.status, reply.error.unwrap_or_default());
    }
    Ok(reply)
}

/// With a table for each level that was asked for. A breakdown that was asked for comes first.
fn describe(Found { unit, summary, overruns_summary, evaluation }: &Found, request: &EvaluationRequest) -> String {
    let levels = if request.cl.is_empty() { &[Confidence::USUAL.get()][..] } else { &request.cl };
    let methods = evaluation.iter().flat_map(|evaluation| {
        levels
            .iter()
            .map(|&cl| wide_table(&comparison::header(cl), comparison::rows(evaluation, cl).into_iter().map(Vec::from)))
    });
    let key = format!(
        "Errors are in {}. A lower score is better: it charges for width and for misses.",
        unit.as_deref().unwrap_or("the history's unit")
    );
    let backtest = summary.iter().cloned().chain(methods).chain([key]).collect::<Vec<_>>().join("\n\n");
    match (evaluation.as_ref().and_then(|evaluation| evaluation.overruns.as_ref()), request.group_by.is_empty()) {
        (None, true) => backtest,
        (None, false) => format!("Too few items were forecast to tell where estimates go wrong.\n\n{backtest}"),
        (Some(_), true) => format!("{backtest}\n\n{}", overruns::in_brief(overruns_summary)),
        (Some(found), false) => {
            let breakdown = overruns::in_full(overruns_summary, found, unit.as_deref());
            format!("{breakdown}\n\nHow the model would have done\n\n{backtest}")
        }
    }
}
