//! A backlog's estimates, with its totals, as a reply and as a spreadsheet.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Answer, Cell, Sheet, Warning, WarningCode, advice, count, items, percent};
use crate::history::fold;
use crate::import::Backlog;

/// The items that carry this share of the risk carry most of it.
const MOST: f64 = 0.5;
const RISKIEST: usize = 10;

/// A backlog's estimates.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = BacklogEstimates)]
pub struct Plan {
    pub estimates: Vec<Line>,
    pub total: Answer,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// The items as they were read, in the same order, and the rows that were left out.
    pub backlog: Backlog,
}

/// An item's estimate.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ItemEstimate)]
pub struct Line {
    pub id: String,
    /// The start of its summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(flatten)]
    pub answer: Answer,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = BacklogGroup)]
pub struct Group {
    pub name: String,
    pub items: usize,
    pub total: Answer,
}

impl Plan {
    /// The few that carry most risk, in that order.
    pub fn riskiest(&self) -> Vec<&Line> {
        self.by_risk().into_iter().take(RISKIEST).map(|place| &self.estimates[place]).collect()
    }

    /// The places of the items, riskiest first.
    fn by_risk(&self) -> Vec<usize> {
        let mut places: Vec<_> = (0..self.estimates.len()).collect();
        places.sort_by(|&a, &b| self.risk(b).total_cmp(&self.risk(a)));
        places
    }

    fn risk(&self, place: usize) -> f64 {
        self.estimates[place].answer.risk_share.unwrap_or_default()
    }

    /// Says how few items carry most of the risk.
    pub fn concentration(&self) -> Option<String> {
        let (places, mut carried) = (self.by_risk(), 0.0);
        let few = 1 + places.iter().position(|&place| {
            carried += self.risk(place);
            carried > MOST
        })?;
        let (all, share) = (places.len(), percent(carried));
        match few {
            _ if all == 1 => None,
            1 => Some(format!("`{}` alone carries {share} of the risk.", self.estimates[places[0]].id)),
            _ => Some(format!("Of the {}, the riskiest {} carry {share} of the risk.", items(all), count(few))),
        }
    }

    /// Says how far down the list the budget reaches, if there is one.
    pub fn reach(&self) -> Option<String> {
        Some(advice::reach(self.total.budget?.reach?, self.estimates.iter().map(|line| line.id.as_str())))
    }

    /// Counts the items that have a warning of their own.
    pub fn warned(&self) -> usize {
        let is_own = |warning: &Warning| warning.code != WarningCode::ShortHistory;
        self.estimates.iter().filter(|line| line.answer.warnings.iter().any(is_own)).count()
    }

    /// The items and the totals.
    pub fn sheets(&self) -> [Sheet; 2] {
        [self.item_sheet(&self.backlog), self.total_sheet()]
    }

    /// It has no row of totals, which would double any sum of a column.
    fn item_sheet(&self, backlog: &Backlog) -> Sheet {
        let ours = [self.figure_names(), vec!["risk_share".into(), "warnings".into()]].concat();
        let theirs = backlog.names.iter();
        let theirs = theirs.map(|name| {
            if ours.iter().any(|own| *own == fold(name)) { format!("{name} (given)") } else { name.clone() }
        });
        let rows = backlog.items.iter().zip(&self.estimates).map(|(item, Line { answer, .. })| {
            let warnings: Vec<_> = answer.warnings.iter().map(|warning| warning.message.as_str()).collect();
            let last = [Cell::effort(answer.risk_share.unwrap_or_default()), Cell::Text(warnings.join(" "))];
            item.cells.iter().map(|cell| Cell::copied(cell)).chain(self.figures(answer)).chain(last).collect()
        });
        Sheet { name: "Items", header: theirs.chain(ours.clone()).collect(), rows: rows.collect() }
    }

    fn total_sheet(&self) -> Sheet {
        let groups = self.groups.iter().map(|group| (&*group.name, group.items, &group.total));
        let rows = groups.chain([("All items", self.estimates.len(), &self.total)]).map(|(name, items, total)| {
            let first = [Cell::Text(name.into()), Cell::Number(items as f64)];
            first
                .into_iter()
                .chain(self.figures(total))
                .chain([Cell::Text(total.covers.clone().unwrap_or_default())])
                .collect()
        });
        let header = [vec!["group".into(), "items".into()], self.figure_names(), vec!["covers".into()]].concat();
        Sheet { name: "Totals", header, rows: rows.collect() }
    }

    /// Whether any work has begun.
    pub fn is_under_way(&self) -> bool {
        self.total.spent > Some(0.0)
    }

    fn figure_names(&self) -> Vec<String> {
        let level = |level: f64| percent(level).replace('%', "");
        let bounds = self.total.intervals.iter();
        let bounds =
            bounds.flat_map(|interval| ["lower", "upper"].map(|side| format!("{side}_{}", level(interval.cl))));
        let commitments = self.total.quantiles.iter().map(|quantile| format!("p{}", level(quantile.p)));
        let progress = ["spent", "expected_remaining"].map(String::from).into_iter().filter(|_| self.is_under_way());
        ["estimate", "expected"]
            .map(String::from)
            .into_iter()
            .chain(bounds)
            .chain(commitments)
            .chain(progress)
            .collect()
    }

    fn figures(&self, answer: &Answer) -> impl Iterator<Item = Cell> {
        let (bounds, spent) = (
            answer.intervals.iter().flat_map(|interval| [interval.lower, interval.upper]),
            answer.spent.unwrap_or_default(),
        );
        let commitments = answer.quantiles.iter().map(|quantile| quantile.effort);
        let progress = [spent, answer.expected - spent].into_iter().filter(|_| self.is_under_way());
        [answer.estimate, answer.expected]
            .into_iter()
            .chain(bounds)
            .chain(commitments)
            .chain(progress)
            .map(Cell::effort)
    }
}
