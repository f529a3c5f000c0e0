//! `effortcast estimate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Context;
use super::backlog::BacklogArgs;
use super::estimator::Estimator;
use super::models::{RecipeArgs, pair};
use crate::api::Reply;
use crate::import::Options;
use crate::present::{self, Warning, WarningCode};
use crate::service::{Answer, Code, Question};

#[derive(Args)]
#[command(after_help = "Examples:
  effortcast estimate --history bids.xlsx --target effort kloc=40 kind=new
  effortcast estimate --model bids --cl 0.5 --cl 0.9 kloc=40
  effortcast estimate --history jira.csv --backlog jira.csv --group-by \"Fix versions\" --out plan.xlsx
  effortcast estimate --model platform --backlog jira.csv --where \"Issue Type=Bug\"")]
pub struct Estimate {
    /// What is known of the project
    #[arg(value_name = "NAME=VALUE", value_parser = pair, conflicts_with = "backlog")]
    features: Vec<(String, String)>,
    /// Learn from this file of finished work, with no server
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// A model of the server's: a name, `name@version` or an id [default: the only one]
    #[arg(long, conflicts_with = "history")]
    model: Option<String>,
    /// How sure a range must be, between 0 and 1 (repeatable) [default: 0.8]
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    cl: Vec<f64>,
    #[command(flatten)]
    backlog: BacklogArgs,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Estimate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        Question::new(&self.cl)?;
        let dialect = self.options.dialect.clone();
        let estimator = match &self.history {
            Some(file) => Estimator::learn(file, &self.options, &self.recipe.recipe()?)?,
            None if self.recipe.is_given()
                || self.options != Options { dialect: dialect.clone(), ..Options::default() } =>
            {
                Err(Code::MalformedRequest.because(
                    "the options for reading and training need `--history FILE`; a feature is given as NAME=VALUE",
                ))?
            }
            None => Estimator::find(context.client()?, self.model.as_deref())?,
        };
        if self.backlog.is_given() {
            return self.backlog.run(&estimator, dialect, self.history.as_deref(), &self.cl, &context.output);
        }
        let Reply { model, unit, answer } = estimator.ask(&[&self.features], &self.cl, false)?;
        let answer =
            answer.estimates.into_iter().next().ok_or_else(|| Code::Internal.because("the server gave no estimate"))?;
        context.output.show(&Reply { model, unit, answer }, |reply| {
            describe("This project", &reply.answer, reply.unit.as_deref())
        })
    }
}

pub fn describe(subject: &str, Answer { estimate, intervals, warnings, .. }: &Answer, unit: Option<&str>) -> String {
    let (missing, others): (Vec<_>, Vec<_>) =
        warnings.iter().partition(|warning| warning.code == WarningCode::MissingFeature);
    let missing: Vec<_> = missing.iter().filter_map(|warning| warning.feature.as_deref()).collect();
    let missing = (!missing.is_empty())
        .then(|| format!("Not given: `{}`. With more, the range may narrow.", missing.join("`, `")));
    let notes =
        others.iter().map(|Warning { message, .. }| message).chain(&missing).map(|note| format!("note: {note}\n"));
    format!(
        "{}\n\n{}\n\n{}",
        present::range(subject, *estimate, intervals, unit),
        present::picture(*estimate, intervals),
        notes.collect::<String>()
    )
}
