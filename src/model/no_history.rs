//! Models for a team that has no history at all, and lending a model to a team that has a short one.

use std::sync::Arc;

use super::Model;
use super::fitted::Fitted;
use crate::history::{Column, TimeUnit, TrainingSet};
use crate::methods::scope::Scope;
use crate::methods::synb::{ColdStartModel, Lender, Priors, SynbModel};

#[derive(Debug, thiserror::Error)]
#[error("`{0}` cannot be borrowed: only a `synb-rvm` model that has learned effort from 8 or more projects can")]
pub struct Unlendable(String);

impl Model {
    /// It goes by how estimates turn out in public histories.
    pub fn without_history(unit: Option<TimeUnit>) -> Self {
        let history = TrainingSet { columns: Column::of_no_history(unit), projects: Vec::new() };
        Self::with_no_projects(&history, Scope::of(&history, |_| false), None)
    }

    /// This model, as it answers for another team that has no history. `name` is what answers call it.
    pub fn for_another_team(&self, name: &str) -> Result<Self, Unlendable> {
        let lender = Lender::whole(name.into(), self.lendable(name)?.clone());
        let history = TrainingSet { columns: self.columns().to_vec(), projects: Vec::new() };
        Ok(Self::with_no_projects(&history, self.scope.clone(), Some(lender)))
    }

    /// This model, as the prior of a history with these columns. It may have to fit.
    pub fn lend(&self, name: &str, borrower: &[Column]) -> Result<Lender, Unlendable> {
        Ok(Lender::new(name.into(), self.lendable(name)?, borrower))
    }

    pub fn lendable(&self, name: &str) -> Result<&Arc<SynbModel>, Unlendable> {
        self.synb().ok_or_else(|| Unlendable(name.into()))
    }

    fn with_no_projects(history: &TrainingSet, scope: Scope, lender: Option<Lender>) -> Self {
        let model = ColdStartModel::fit(history, lender.map(Arc::new), None, &Priors::default().cold_start);
        Self { columns: history.columns.clone(), scope, fitted: Fitted::ColdStart(Box::new(model)) }
    }
}
