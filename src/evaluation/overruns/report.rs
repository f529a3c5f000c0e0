//! What a breakdown of overruns holds. Every ratio is actual over estimate, so 1.25 is 25% over.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::stats::group_means::Contrast;

/// Of every range.
pub(super) const LEVEL: f64 = 0.95;
/// No bound is further from its ratio than this, on a log scale, so that each is a finite number.
const MAX_REACH: f64 = 14.0;

/// Where estimates go wrong. Every ratio is actual over estimate, so 1.25 is 25% over.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Overruns {
    pub basis: Basis,
    /// How often a range holds the true ratio.
    #[schema(example = 0.95)]
    pub cl: f64,
    /// How many finished items have an estimate.
    pub count: usize,
    /// The share of them that came to exactly their estimate.
    pub as_estimated: f64,
    /// The geometric mean of the items' ratios, with extreme ones capped.
    pub typical: Ratio,
    /// All actuals added up, over all estimates added up.
    pub summed: Ratio,
    /// How many comparisons were allowed for in telling a difference from chance.
    pub comparisons: usize,
    /// In the order asked.
    pub breakdowns: Vec<Breakdown>,
}

/// Whose estimates they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = OverrunBasis)]
pub enum Basis {
    Team,
    /// The first method's forecasts of work that it had not seen.
    Model,
}

/// A ratio, and the range in which it would lie in the long run. That is not the range of single items.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ratio {
    #[schema(example = 1.25)]
    pub ratio: f64,
    #[schema(example = 1.14)]
    pub lower: f64,
    #[schema(example = 1.37)]
    pub upper: f64,
}

impl Ratio {
    pub(super) fn from_log(log: Contrast) -> Self {
        let reach = (log.interval(LEVEL).1 - log.value).min(MAX_REACH);
        Self { ratio: log.value.exp(), lower: (log.value - reach).exp(), upper: (log.value + reach).exp() }
    }
}

/// The work, grouped in one way.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = OverrunBreakdown)]
pub struct Breakdown {
    /// A column's name, `size` or `period`.
    #[schema(example = "type")]
    pub by: String,
    pub kind: GroupedBy,
    /// The 50 largest at most. Those that have an order come in it, and others from the greatest overrun down.
    pub groups: Vec<Group>,
    /// How many items are in none of them.
    pub ungrouped: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupedBy {
    Category,
    Ordinal,
    /// An item may be in several groups.
    Labels,
    /// Bands of a column of numbers.
    Number,
    /// Bands of the estimate, in the history's unit.
    Size,
    Period,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = OverrunGroup)]
pub struct Group {
    #[schema(example = "bug")]
    pub name: String,
    pub count: usize,
    /// Null for fewer than five items, which are too few to tell.
    pub typical: Option<Ratio>,
    /// Its actuals added up, over its estimates added up.
    pub summed: f64,
    /// Null unless it differs from the rest by more than chance would explain.
    pub difference: Option<Difference>,
}

/// How a group differs from the rest: the groups beside it that have no difference, or the items without its label.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = OverrunDifference)]
pub struct Difference {
    /// The typical ratio of the rest.
    pub rest: f64,
    /// The group's typical ratio over that.
    pub against_rest: Ratio,
    /// The chance of so large a difference if there were none, times the number of comparisons.
    pub p: f64,
    /// A stronger difference that this one may only reflect, as when a team does nothing but bugs.
    pub explained_by: Option<GroupName>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = OverrunGroupName)]
pub struct GroupName {
    #[schema(example = "type")]
    pub by: String,
    pub kind: GroupedBy,
    #[schema(example = "bug")]
    pub name: String,
}

/// A group that has a difference.
#[derive(Clone, Copy)]
pub struct Finding<'a> {
    pub breakdown: &'a Breakdown,
    pub group: &'a Group,
    pub typical: Ratio,
    pub difference: &'a Difference,
}

impl Overruns {
    /// From the one that accounts for the most error to the least, with those that may only reflect another last.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let groups =
            self.breakdowns.iter().flat_map(|breakdown| breakdown.groups.iter().map(move |group| (breakdown, group)));
        let findings = groups.filter_map(|(breakdown, group)| {
            Some(Finding { breakdown, group, typical: group.typical?, difference: group.difference.as_ref()? })
        });
        let mut findings: Vec<_> = findings.collect();
        let weight = |Finding { group, difference, .. }: &Finding| {
            (group.count * (self.count - group.count)) as f64 * difference.against_rest.ratio.ln().powi(2)
        };
        findings.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        findings.sort_by_key(|finding| finding.difference.explained_by.is_some());
        findings
    }
}
