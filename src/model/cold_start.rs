//! Models for a team that has no history, and what a model lends to a team that has a short one.

use std::sync::Arc;

use super::Model;
use super::fitted::Fitted;
use crate::error::{Code, Result};
use crate::history::{Column, TrainingSet};
use crate::methods::MIN_PROJECTS;
use crate::methods::scope::Scope;
use crate::methods::synb::{ColdStartModel, Lender, Priors, SynbModel};

impl Model {
    /// It goes by how estimates turn out in public histories. One of the columns must be the team's estimate.
    pub fn without_history(columns: Vec<Column>) -> Self {
        let history = TrainingSet { columns, projects: Vec::new() };
        Self::with_no_projects(&history, Scope::of(&history, |_| false), None)
    }

    /// This model, as it answers for another team that has no history. `name` is what answers call it.
    pub fn for_another_team(&self, name: &str) -> Result<Self> {
        let lender = Lender::whole(name.into(), self.lendable(name)?.clone());
        let history = TrainingSet { columns: self.columns().to_vec(), projects: Vec::new() };
        Ok(Self::with_no_projects(&history, self.scope.clone(), Some(lender)))
    }

    /// This model, as the prior of a history with these columns. It may have to fit.
    pub fn lend(&self, name: &str, borrower: &[Column]) -> Result<Arc<Lender>> {
        Ok(Arc::new(Lender::new(name.into(), self.lendable(name)?, borrower)))
    }

    /// What it has learned from its own history alone.
    pub fn lendable(&self, name: &str) -> Result<&Arc<SynbModel>> {
        let own = match &self.fitted {
            Fitted::SynbRvm(model) => Some(model),
            Fitted::ColdStart(model) => model.own.as_ref(),
            _ => None,
        };
        own.ok_or_else(|| {
            Code::Unanswerable.because(format!(
                "`{name}` cannot be borrowed: that takes the default method, and the efforts of {MIN_PROJECTS} projects or more"
            ))
        })
    }

    /// What it has borrowed, while that counts.
    pub fn lender(&self) -> Option<&Arc<Lender>> {
        if let Fitted::ColdStart(model) = &self.fitted { model.lender.as_ref() } else { None }
    }

    /// Whether the team's estimate is all that it has to go by.
    pub fn needs_estimate(&self) -> bool {
        matches!(&self.fitted, Fitted::ColdStart(model) if model.projects == 0 && model.lender.is_none())
    }

    fn with_no_projects(history: &TrainingSet, scope: Scope, lender: Option<Lender>) -> Self {
        let model = ColdStartModel::fit(history, lender.map(Arc::new), None, &Priors::default().cold_start);
        Self { columns: history.columns.clone(), scope, fitted: Fitted::ColdStart(Box::new(model)) }
    }
}
