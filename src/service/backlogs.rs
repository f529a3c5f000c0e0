//! Estimating a backlog: each open item, their total, and a total for each group.

use indexmap::IndexMap;

use super::estimates::no_total;
use super::{Inquiry, Question, Together, Workspace, blocking};
use crate::error::Result;
use crate::history::{excerpt, fold};
use crate::import::{Backlog, BacklogOptions, Dialect};
use crate::model::Sum;
use crate::present::backlog::{Group, Line, Plan};
use crate::present::{Answers, advice, items};

impl Inquiry {
    /// Of a file's open rows. It uses every core, so it is not for the async threads.
    pub fn backlog(&self, file: &[u8], dialect: &Dialect, options: &BacklogOptions) -> Result<Plan> {
        self.plan(Backlog::read(file, self.served.columns(), (dialect, &self.served.dialect), options)?)
    }

    pub(super) fn plan(&self, backlog: Backlog) -> Result<Plan> {
        let all: Vec<_> = backlog.items.iter().map(|item| &item.work).collect();
        // A row with no id is better known by its name than by its place.
        for item in backlog.items.iter().filter(|item| item.work.id.is_none() && self.served.model.needs_estimate()) {
            self.served.describe(&item.work).map_err(|error| error.at(format!("`{}`", item.name)))?;
        }
        let projects = self.describe(&all)?;
        let forecasts = self.served.model.forecast_all(&projects);
        let Answers { estimates, total, .. } = self.answer_forecasts(&all, &projects, &forecasts, Together::Summed)?;
        let lines = backlog.items.iter().zip(estimates);
        let lines = lines.map(|(item, answer)| Line { id: item.name.clone(), title: item.title.clone(), answer });

        let mut grouped = IndexMap::<_, (&str, Vec<usize>)>::new();
        for (place, group) in
            backlog.items.iter().enumerate().filter_map(|(place, item)| Some((place, item.group.as_deref()?)))
        {
            let name = if group.is_empty() { "(none)" } else { group };
            grouped.entry(fold(group)).or_insert((name, Vec::new())).1.push(place);
        }
        grouped.sort_keys();
        // A budget is for the whole backlog, and not for each group.
        let question = Question { budget: None, budgets: Vec::new(), ..self.question.clone() };
        let of_group = Self { served: self.served.clone(), precedents: None, question };
        let groups = grouped.into_values().map(|(name, places)| {
            let (work, forecasts): (Vec<_>, Vec<_>) =
                places.iter().map(|&place| (all[place], forecasts[place].clone())).unzip();
            let mut total = of_group.of_total(&Sum::of(&forecasts).ok_or_else(no_total)?, &work);
            let subject = format!("`{}`, with {},", excerpt(name), items(work.len()));
            total.sentence = advice::sentence(&subject, &total, self.served.unit.as_deref());
            Ok(Group { name: name.into(), items: work.len(), total })
        });
        let (estimates, groups) = (lines.collect(), groups.collect::<Result<_>>()?);
        Ok(Plan { estimates, total: total.unwrap_or_default(), groups, backlog })
    }
}

impl Workspace {
    /// Of the open items that the model's dataset holds now.
    pub async fn stored_backlog(&self, inquiry: Inquiry) -> Result<Plan> {
        let (dataset, _) = inquiry.served.origin.stored()?;
        let open =
            self.unless_cut_off(async { self.open_items(&self.dataset(&dataset.to_string()).await?).await }).await?;
        blocking(move || inquiry.plan(Backlog::of(&open)?)).await
    }
}
