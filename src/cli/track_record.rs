//! `effortcast track-record`

use anyhow::Result;
use clap::Args;
use reqwest::Method;

use super::Context;
use super::output::{of_dates, table, wide_table};
use crate::evaluation::track_record::{ScoredForecast, Slice};
use crate::history::excerpt;
use crate::present::dates::tables;
use crate::present::{bounds, figure, record};
use crate::service::{Slicing, Standing};

#[derive(Args)]
#[command(after_help = "Examples:
  effortcast estimate --model bids --keep P94 kloc=40     keep a forecast
  effortcast datasets add bids finished.csv               bring its actual
  effortcast track-record bids --group-by team")]
pub struct TrackRecord {
    /// The model's name
    model: String,
    #[command(flatten)]
    slicing: Slicing,
}

impl TrackRecord {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let client = context.client()?;
        let request = client.request(Method::GET, &["models", &self.model, "track-record"]).query(&self.slicing);
        context.output.show(&client.send(request)?, describe)
    }
}

fn describe(Standing { summary, record, dates, .. }: &Standing) -> String {
    let sliced = |name: &str, slices: &[Slice]| {
        let rows = record::rows(slices, record.cl).into_iter().map(Vec::from);
        (slices.len() > 1).then(|| wide_table(&record::header(name, record.cl), rows))
    };
    let parts = [
        Some(summary.join("\n")),
        sliced("period", &record.periods),
        record.group_by.as_ref().and_then(|feature| sliced(feature, &record.groups)),
        sliced("version", &record.versions),
        outcomes("certain miss", &record.certain_misses),
        outcomes("total", &record.each_total),
    ];
    let moves = dates
        .subjects
        .iter()
        .map(|subject| Some(format!("{}\n{}", tables::subject_heading(subject), of_dates(tables::moves(subject)?))));
    parts.into_iter().chain(moves).flatten().collect::<Vec<_>>().join("\n\n")
}

fn outcomes(name: &str, outcomes: &[ScoredForecast]) -> Option<String> {
    let row = |outcome: &ScoredForecast| {
        [excerpt(&outcome.id), bounds(&outcome.interval), figure(outcome.spent), record::result(outcome).into()]
    };
    (!outcomes.is_empty()).then(|| table([name, ">promised", ">spent", "result"], outcomes.iter().map(row)))
}
