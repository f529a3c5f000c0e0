//! Lending a model to another workspace. The borrower gets its answers about effort, and nothing of its history.

use std::sync::Arc;

use scopeguard::defer;

use super::served::Origin;
use super::{ModelName, Opened, Served, Workspace, check_workspace_name, names};
use crate::error::{Code, Result};
use crate::import::Dialect;
use crate::model::Report;
use crate::store::Loan;

impl Workspace {
    /// Lends the name, so the borrower asks whichever version serves. Lending it twice changes nothing.
    pub async fn lend(&self, model: &str, borrower: &str) -> Result<Loan> {
        let name = self.model(model).await?.name;
        self.served(Some(&name)).await?;
        if borrower == self.name {
            return Err(Code::InvalidValue
                .because("`workspace` must be another than the model's own")
                .in_parameter("workspace"));
        }
        if check_workspace_name(borrower).is_ok() {
            self.store.lend(&name, borrower).await?;
            self.shared.models.expire_fresh();
        }
        let mut loans = self.loans().await?.into_iter();
        let loan = loans.find(|loan| loan.is_called(&name) && loan.borrower == borrower);
        loan.ok_or_else(|| names::not_found("workspace", borrower).in_parameter("workspace"))
    }

    /// Those that it has made and those that it has got, newest first.
    pub async fn loans(&self) -> Result<Vec<Loan>> {
        Ok(self.store.loans().await?)
    }

    pub async fn end_loan(&self, id: &str) -> Result<()> {
        let loan = self.loans().await?.into_iter().find(|loan| id.parse() == Ok(loan.id));
        defer!(self.shared.models.invalidate_all());
        self.store.end_loan(&loan.ok_or_else(|| names::not_found("loan", id))?).await?;
        Ok(())
    }

    /// Those of the models that are lent to it that can answer now.
    pub async fn borrowed_models(&self) -> Result<Vec<Arc<Served>>> {
        let mut models = Vec::new();
        for loan in self.loans().await?.iter().filter(|loan| loan.is_borrowed) {
            models.extend(self.borrowed_model(&loan.reference).await?.and_then(|opened| opened.effort.clone().ok()));
        }
        Ok(models)
    }

    /// By its id, or as `name@workspace`. Only this holds the lender's handle, and it passes on no way to the history.
    pub(super) async fn borrowed_model(&self, reference: &str) -> Result<Option<Arc<Opened>>> {
        let lender = if reference.contains(char::is_control) { None } else { self.store.lender_of(reference).await? };
        let Some((lender, store, id)) = lender else { return Ok(None) };
        let lender = Self::new(lender, store, &[], &self.shared);
        let Some(record) = lender.store.model(id).await? else { return Ok(None) };
        let own = lender.opened_record(record).await?;
        let name = ModelName { name: format!("{}@{}", own.name.name, lender.name), ..own.name.clone() };
        let withheld = |why: &str| Code::Unanswerable.because(format!("`{}` {why}", name.name));
        let effort = own.effort.as_ref().map_err(|_| withheld("forecasts no effort")).map(|served| {
            let report =
                Report { rows: served.report.rows, held_out: served.report.held_out.clone(), ..Report::default() };
            let dialect =
                Dialect { decimal: served.dialect.decimal, dates: served.dialect.dates, ..Dialect::default() };
            let reading = (served.unit.clone(), dialect);
            Arc::new(Served::new(name.clone(), reading, served.model.clone(), report, Origin::Lent))
        });
        let dates = Err(withheld("is lent for effort alone, since dates go by its own team's pace and open work"));
        Ok(Some(Arc::new(Opened {
            name,
            effort,
            dates,
            origin: Origin::Lent,
            bytes: own.bytes,
            is_provisional: false,
        })))
    }
}
