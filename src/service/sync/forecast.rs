//! Forecasts for the open items, which enter the track record.

use super::Run;
use super::write_back::Writer;
use crate::error::Result;
use crate::mirror::{Figures, Ledger};
use crate::service::{Asked, Subject, Together, blocking};

const ITEMS_AT_ONCE: usize = 1_000;

impl Run<'_> {
    pub(super) async fn forecast(&mut self, ledger: &Ledger<'_>) -> Result<()> {
        let (service, layout) = (self.service, self.layout(ledger));
        let model = service.served(Some(&self.connection.name)).await?.name.clone();
        let (id, question) = (model.id.to_string(), Asked::default().check()?);
        let mut to_do: Vec<_> = ledger
            .iter()
            .filter(|(entry, item)| item.is_to_do() && self.is_about(&entry.key))
            .map(|(entry, _)| entry)
            .collect();
        to_do.sort_by_key(|entry| std::cmp::Reverse(entry.created));
        let mut writer = Writer::new(self.connection, self.adapter, self.request.dry_run);
        for entries in to_do.chunks(ITEMS_AT_ONCE) {
            let mut items = service
                .store
                .items(self.dataset.id, &entries.iter().map(|entry| entry.key.clone()).collect::<Vec<_>>())
                .await?;
            let (inquiry, work) =
                (service.inquire(Some(&id), question.clone()).await?, items.iter().map(|item| layout.work(item)));
            let work: Vec<_> = work.collect();
            let (answers, work) = blocking(move || {
                Ok((inquiry.answer_all(&work.iter().collect::<Vec<_>>(), Together::Unrelated)?, work))
            })
            .await?;

            // Only the last from before the work counts, so later ones are not kept, and nor are those that say the same.
            let (mut changed, mut to_keep) = (Vec::new(), Vec::new());
            for ((mirrored, answer), work) in items.iter_mut().zip(&answers.estimates).zip(work) {
                let figures = Figures::of(answer);
                if mirrored.kept.is_none_or(|kept| mirrored.item.spent == 0.0 && !kept.still_stand(figures, 0.0)) {
                    mirrored.kept = Some(figures);
                    changed.push(mirrored.clone());
                    to_keep.push(work);
                }
            }
            (self.report.forecast, self.report.kept) =
                (self.report.forecast + items.len(), self.report.kept + to_keep.len());
            if !to_keep.is_empty() {
                service.keep_with_items(Some(&id), question.clone(), Subject::Projects(to_keep), &changed).await?;
            }
            for (mut mirrored, answer) in items.into_iter().zip(&answers.estimates) {
                if writer.write(&mut mirrored, answer).await {
                    service.store.put_items(self.dataset.id, &[mirrored], None).await?;
                }
            }
        }
        self.report.model = Some(model);
        writer.finish(&mut self.report)
    }
}
