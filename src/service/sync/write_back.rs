//! Putting forecasts on their tickets.
//!
//! What is written holds only figures and words of our own, so no user's text can become a mention, a macro or a quick
//! action. It is written again only when the forecast has moved, so the webhook that a write sets off leads to no other.

use super::{SyncReport, Write};
use crate::error::{Code, Result};
use crate::mirror::{Figures, Mirrored};
use crate::present::{self, Answer, count};
use crate::trackers::{self, Adapter, COMMENT_MARK, Connection, Item, WriteBack};

/// Each sends mail to somebody. Later syncs write the rest.
const WRITES_A_SYNC: usize = 500;
const FAILURES_IN_A_ROW: usize = 5;
const WRITES_LISTED: usize = 20;

pub struct Writer<'a> {
    connection: &'a Connection,
    adapter: &'a dyn Adapter,
    is_dry_run: bool,
    written: usize,
    listed: Vec<Write>,
    put_off: usize,
    failures: Vec<String>,
    failures_in_a_row: usize,
}

impl<'a> Writer<'a> {
    pub fn new(connection: &'a Connection, adapter: &'a dyn Adapter, is_dry_run: bool) -> Self {
        let is_dry_run = is_dry_run || connection.dry_run;
        Self {
            connection,
            adapter,
            is_dry_run,
            written: 0,
            listed: Vec::new(),
            put_off: 0,
            failures: Vec::new(),
            failures_in_a_row: 0,
        }
    }

    /// Tells whether it changed the ticket, which it then notes in `mirrored`.
    pub async fn write(&mut self, mirrored: &mut Mirrored, answer: &Answer) -> bool {
        let (figures, place) = (Figures::of(answer), self.connection.write_field.clone().unwrap_or_default());
        let stands =
            |(written, at): &(Figures, String)| *at == place && written.still_stand(figures, mirrored.item.spent);
        if self.connection.write_back == WriteBack::Off && !self.is_dry_run
            || mirrored.written.as_ref().is_some_and(stands)
        {
            return false;
        }
        if !self.is_dry_run && (self.written >= WRITES_A_SYNC || self.failures_in_a_row >= FAILURES_IN_A_ROW) {
            self.put_off += 1;
            return false;
        }
        let id = mirrored.item.key.clone();
        match self.send(&mirrored.item, answer).await {
            Ok(text) => {
                (self.written, self.failures_in_a_row) = (self.written + 1, 0);
                self.listed.extend((self.listed.len() < WRITES_LISTED).then_some(Write { id, text }));
                mirrored.written = Some((figures, place));
                !self.is_dry_run
            }
            Err(cause) => {
                self.failures.push(format!("`{id}`: {cause}"));
                self.failures_in_a_row += 1;
                false
            }
        }
    }

    /// Gives what it wrote, or would have.
    async fn send(&self, item: &Item, answer: &Answer) -> trackers::Result<String> {
        if self.connection.write_back == WriteBack::Field {
            let amount = ((answer.estimate / self.connection.hours_per_unit() * 100.0).ceil() / 100.0).min(1e12);
            if !self.is_dry_run {
                self.adapter.set_field(item, amount).await?;
            }
            return Ok(amount.to_string());
        }
        let text = format!(
            "{COMMENT_MARK} {}",
            present::range("In all, this", answer.estimate, &answer.intervals, Some("hours"))
        );
        if !self.is_dry_run {
            // It is looked for each time, so that neither a lost reply nor a restored database leads to a second.
            self.adapter.comment(item, self.adapter.own_comment(item).await?.as_deref(), &text).await?;
        }
        Ok(text)
    }

    /// A ticket that refuses is a warning. If none could be written to, the sync has failed.
    pub fn finish(self, report: &mut SyncReport) -> Result<()> {
        (report.written, report.writes, report.dry_run) = (self.written, self.listed, self.is_dry_run);
        report.warnings.extend(
            (self.put_off > 0).then(|| format!("Tickets that later syncs will write to: {}.", count(self.put_off))),
        );
        match self.failures.first() {
            Some(first) if self.written == 0 && self.failures.len() >= FAILURES_IN_A_ROW.min(report.forecast) => {
                Err(Code::TrackerFailed.because(format!(
                    "the history and forecasts are up to date, but no ticket could be written to; {first}"
                )))
            }
            first => {
                let failed = count(self.failures.len());
                report.warnings.extend(
                    first.map(|first| format!("Tickets that could not be written to: {failed}. The first is {first}.")),
                );
                Ok(())
            }
        }
    }
}
