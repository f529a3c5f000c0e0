//! What a connection's project holds, found without storing anything.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Connection, Entry, Ledger, Mirrored, Pages, Result};
use crate::import::{Findings, Standing};

#[derive(Debug, Serialize)]
pub struct Survey {
    /// Whom the token belongs to.
    pub account: String,
    pub items: usize,
    pub open: usize,
    pub finished: usize,
    /// The finished items that have logged time, and their hours.
    pub rows: usize,
    pub hours: f64,
    /// The fields that will be used, each with how many of those items have it.
    pub fields: IndexMap<&'static str, usize>,
    #[serde(flatten)]
    pub findings: Findings,
}

impl Connection {
    /// `on_page` is told how many items have been read.
    pub async fn survey(&self, on_page: impl Fn(usize)) -> Result<Survey> {
        let (adapter, mut ledger) = (self.open().await?, Ledger::new(self));
        let mut pages = Pages::new(&*adapter, None, None);
        while let Some(page) = pages.next().await? {
            page.items.into_iter().for_each(|item| ledger.add(&Mirrored::updated(None, item, self)));
            on_page(ledger.entries.len());
        }
        let ledger = ledger.settled();
        let those = |is_so: fn(&&Entry) -> bool| ledger.entries.iter().filter(is_so);
        let fields = ledger.layout().fields().iter().map(|&(field, name)| (name, ledger.count(field)));
        Ok(Survey {
            account: adapter.account(),
            items: ledger.entries.len(),
            open: those(|entry| entry.standing == Standing::Open).count(),
            finished: those(|entry| entry.standing == Standing::Finished).count(),
            rows: those(|entry| entry.teaches()).count(),
            hours: those(|entry| entry.teaches()).fold(0.0, |hours, entry| hours + entry.spent),
            fields: fields.filter(|(_, count)| *count > 0).collect(),
            findings: ledger.findings(),
        })
    }
}
