//! `effortcast forecasts`

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;

use super::Context;
use super::output::table;
use crate::api::Listing;
use crate::history::{day_of, excerpt};
use crate::present::{bounds, figure};
use crate::service::KeptForecast;

#[derive(Subcommand)]
#[command(after_help = "Examples:
  effortcast forecasts list --model bids --id P94
  effortcast forecasts retract 01994f3c-7a10-7c4e-9d2b-5e8f0a1b2c3d")]
pub enum Command {
    /// List them, newest first (the default)
    List(Filter),
    /// Take one out of the track record. It stays listed, as retracted
    Retract {
        /// Its own id, from the list
        forecast: String,
    },
}

#[derive(Args, Default, serde::Serialize)]
pub struct Filter {
    /// Only those kept under this model's name
    #[arg(long)]
    model: Option<String>,
    /// Only those of this project or total
    #[arg(long)]
    id: Option<String>,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let client = context.client()?;
        match self {
            Self::List(filter) => context.output.show(&client.list_where(&["forecasts"], &filter)?, list),
            Self::Retract { forecast } => {
                let kept = client.send(client.request(Method::POST, &["forecasts", &forecast, "retract"]))?;
                context.output.show(&kept, |KeptForecast { id, items, .. }| {
                    let with = if items.is_empty() { "" } else { ", with those of its items" };
                    format!("Retracted that forecast of `{id}`{with}. It stays on record, and is not scored.")
                })
            }
        }
    }
}

fn list(forecasts: &Listing<KeptForecast>) -> String {
    let row = |kept: &KeptForecast| {
        let note = if kept.retracted_at.is_some() {
            "retracted"
        } else if kept.late {
            "late"
        } else {
            ""
        };
        [
            kept.forecast.to_string(),
            excerpt(&kept.id),
            format!("{}@{}", kept.model.name, kept.model.version),
            day_of(kept.made_at).to_string(),
            figure(kept.answer.estimate),
            kept.answer.intervals.first().map(bounds).unwrap_or_default(),
            note.into(),
        ]
    };
    match forecasts.items.as_slice() {
        [] => "There are no such forecasts. Keep one with `effortcast estimate --keep ID`.".into(),
        forecasts => table(["forecast", "id", "model", "made", ">estimate", ">range", ""], forecasts.iter().map(row)),
    }
}
