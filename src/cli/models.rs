//! `effortcast train` and `effortcast models`

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::Value;

use super::Context;
use super::output::table;
use crate::api::{Listing, ModelReply, TrainingRequest, checked};
use crate::history::day_of;
use crate::methods::MethodName;
use crate::model::{MethodSpec, Recipe};
use crate::present::{count, percent};
use crate::store::Status;

#[derive(Args)]
#[command(next_help_heading = "Training", about = None, long_about = None)]
pub struct RecipeArgs {
    /// The method [default: synb-rvm]
    #[arg(long)]
    method: Option<MethodName>,
    /// A parameter of the method, such as bags=50 (repeatable)
    #[arg(long = "param", alias = "params", value_name = "NAME=VALUE", value_parser = pair)]
    params: Vec<(String, String)>,
    /// The same seed and history always give the same model [default: 0]
    #[arg(long)]
    seed: Option<u64>,
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

impl RecipeArgs {
    pub fn is_given(&self) -> bool {
        self.method.is_some() || !self.params.is_empty() || self.seed.is_some()
    }

    pub fn recipe(&self) -> Result<Recipe> {
        let method = checked(MethodSpec { method: self.method.unwrap_or_default(), params: params(&self.params) })?;
        Ok(Recipe { method, seed: self.seed.unwrap_or_default() })
    }
}

/// A value is JSON if it can be. `features` is repeated to make a list.
pub fn params(pairs: &[(String, String)]) -> serde_json::Map<String, Value> {
    let features = || pairs.iter().filter(|(name, _)| name == "features").map(|(_, column)| column.as_str()).collect();
    let value = |name: &str, text: &str| {
        if name == "features" { features() } else { text.parse().unwrap_or_else(|_| text.into()) }
    };
    pairs.iter().map(|(name, text)| (name.clone(), value(name, text))).collect()
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  effortcast train bids\n  effortcast train mobile --prior platform\n  effortcast train bids --name paper --method synb-rvm-paper --param bags=50"
)]
pub struct Train {
    /// Its name or id
    dataset: String,
    /// The model's name [default: the dataset's]. If the name exists, this trains its next version
    #[arg(long)]
    name: Option<String>,
    /// Borrow another team's model, to lean on while this history is short
    #[arg(long, value_name = "MODEL")]
    prior: Option<String>,
    /// Train it again whenever the dataset changes
    #[arg(long)]
    retrain: bool,
    /// Queue the training, and do not wait for it
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Train {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let Self { dataset, name, prior, retrain, no_wait, recipe } = self;
        let client = context.client()?;
        let request = TrainingRequest {
            dataset,
            name,
            method: recipe.method,
            params: Some(params(&recipe.params)),
            prior,
            seed: recipe.seed,
            retrain: retrain.then_some(true),
        };
        let mut model: ModelReply = client.send(client.request(Method::POST, &["models"]).json(&request))?;
        if !no_wait {
            model = client.follow("Training", "models", model, |model| (model.id, model.status, model.progress))?;
        }
        if matches!(model.status, Status::Failed | Status::Cancelled) {
            bail!("{}", describe(&model));
        }
        context.output.show(&model, describe)
    }
}

#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  effortcast models show bids\n  effortcast models pin bids@2\n  effortcast models retrain bids\n  effortcast models delete bids@2"
)]
pub enum Command {
    /// List every version, newest first (the default)
    List,
    /// Show what one learned, and how it did
    Show {
        /// A name, `name@version` or an id
        model: String,
    },
    /// Serve this version, whatever is trained later
    Pin {
        /// A model's name, `name@version` or id
        model: String,
    },
    /// Serve the newest version again
    Unpin {
        /// A model's name, `name@version` or id
        model: String,
    },
    /// Pin the version before the one that serves
    Rollback {
        /// A model's name, `name@version` or id
        model: String,
    },
    /// Train again whenever the dataset changes
    Retrain {
        /// A model's name, `name@version` or id
        model: String,
        /// Stop doing so
        #[arg(long)]
        off: bool,
    },
    /// Stop a training
    Cancel {
        /// A model's name, `name@version` or id
        model: String,
    },
    /// Delete one version
    Delete {
        /// A model's name, `name@version` or id
        model: String,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (client, output) = (context.client()?, &context.output);
        let change = |method, model: &str, what| {
            output.show(&client.send(client.request(method, &["models", model, what]))?, serving)
        };
        match self {
            Self::Pin { model } => change(Method::POST, &model, "pin"),
            Self::Unpin { model } => change(Method::DELETE, &model, "pin"),
            Self::Rollback { model } => change(Method::POST, &model, "rollback"),
            Self::Retrain { model, off } => {
                change(if off { Method::DELETE } else { Method::POST }, &model, "retraining")
            }
            Self::List => output.show(&client.list(&["models"])?, list),
            Self::Show { model } => output.show(&client.get(&["models", &model])?, describe),
            Self::Cancel { model } => {
                output.show(&client.send(client.request(Method::POST, &["models", &model, "cancel"]))?, describe)
            }
            Self::Delete { model } => output
                .show(&client.send(client.request(Method::DELETE, &["models", &model]))?, |()| {
                    format!("Deleted `{model}`.")
                }),
        }
    }
}

fn status(model: &ModelReply) -> String {
    match model.status {
        Status::Running => format!("training ({})", percent(model.progress)),
        status if model.pinned => format!("{status}, pinned"),
        status if model.serving => format!("{status}, serving"),
        status => status.to_string(),
    }
}

fn serving(ModelReply { name, version, pinned, retrain, .. }: &ModelReply) -> String {
    let pin = if *pinned { ", and is pinned to it" } else { "" };
    let retrains = if *retrain { "is trained again" } else { "stays as it is" };
    format!("`{name}` serves version {version}{pin}. It {retrains} when its dataset changes.")
}

fn list(models: &Listing<ModelReply>) -> String {
    let row = |model: &ModelReply| {
        let projects = model.report.as_ref().map(|report| count(report.rows)).unwrap_or_default();
        [
            format!("{}@{}", model.name, model.version),
            status(model),
            model.method.to_string(),
            projects,
            day_of(model.created_at).to_string(),
        ]
    };
    match models.items.as_slice() {
        [] => "There are no models. Make one with `effortcast train DATASET`.".into(),
        models => table(["model", "status", "method", ">projects", "created"], models.iter().map(row)),
    }
}

fn describe(model: &ModelReply) -> String {
    let lines = model.error.iter().chain(&model.summary).map(|line| format!("\n  {line}"));
    format!("`{}@{}`: {}{}", model.name, model.version, status(model), lines.collect::<String>())
}
