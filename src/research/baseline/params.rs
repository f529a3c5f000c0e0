//! The baselines' parameters, with the grids of the paper's Table 7.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::history::{excerpt, suggest};
use crate::methods::MethodName;
use crate::research::paper::{MAX_ROWS, widths};

const MAX_BAGS: u64 = 200;
const USUAL_BAGS: usize = 50;
const MAX_LINEAR_ROWS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IntervalKind {
    Native,
    Empirical,
    Bootstrap,
    Bdf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BaselineParams {
    pub learner: MethodName,
    /// One for each of the learner's [settings].
    values: Vec<Option<f64>>,
    bags: Option<usize>,
    interval: Option<IntervalKind>,
    /// Whether a linear model uses them.
    categories: Option<bool>,
}

struct Setting {
    name: &'static str,
    limits: (f64, f64),
    is_whole: bool,
    grid: Vec<f64>,
}

/// In the order in which the learner takes them.
fn settings(learner: MethodName) -> Vec<Setting> {
    let real = |name, limits, grid: &[f64]| Setting { name, limits, is_whole: false, grid: grid.to_vec() };
    let whole = |name, limits, grid: &[f64]| Setting { is_whole: true, ..real(name, limits, grid) };
    match learner {
        MethodName::Rvm => vec![real("width", (0.01, 1e3), &widths())],
        MethodName::Knn => vec![whole("k", (1.0, 2e3), &(1..=75).map(f64::from).collect::<Vec<_>>())],
        MethodName::Svr => vec![
            real("cost", (1e-4, 1e3), &[0.01, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0]),
            real("epsilon", (0.0, 10.0), &[0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0]),
        ],
        MethodName::Mlp => vec![
            real("learning_rate", (1e-4, 1.0), &[0.1, 0.3, 0.5]),
            real("momentum", (0.0, 0.9), &[0.1, 0.3, 0.5]),
            whole("epochs", (1.0, 2e3), &[100.0, 500.0, 1e3]),
            whole("hidden", (1.0, 32.0), &[1.0, 5.0, 9.0]),
        ],
        MethodName::Tree => vec![
            whole("max_depth", (1.0, 64.0), &[64.0, 2.0, 6.0, 10.0]),
            whole("min_leaf", (1.0, 2e3), &[1.0, 2.0, 4.0, 6.0]),
            real("min_error", (0.0, 1.0), &[1e-4, 1e-3, 0.01, 0.1, 0.5]),
        ],
        _ => Vec::new(),
    }
}

impl BaselineParams {
    pub fn new(learner: MethodName, params: Map<String, Value>) -> Result<Self, String> {
        let settings = settings(learner);
        let mut checked =
            Self { learner, values: vec![None; settings.len()], bags: None, interval: None, categories: None };
        for (name, value) in params {
            let wrong = |takes: &str| format!("`{name}` is {}, and must be {takes}", excerpt(&value.to_string()));
            match (name.as_str(), settings.iter().position(|setting| setting.name == name)) {
                ("bags", _) => {
                    checked.bags = Some(
                        value
                            .as_u64()
                            .filter(|bags| (1..=MAX_BAGS).contains(bags))
                            .ok_or_else(|| wrong("a whole number from 1 to 200"))? as usize,
                    )
                }
                ("interval", _) => {
                    checked.interval = Some(
                        IntervalKind::deserialize(&value)
                            .map_err(|_| wrong("`native`, `empirical`, `bootstrap` or `bdf`"))?,
                    )
                }
                ("categories", _) if checked.is_linear() => {
                    checked.categories = Some(value.as_bool().ok_or_else(|| wrong("true or false"))?)
                }
                (_, Some(place)) => {
                    let Setting { limits: (least, most), is_whole, .. } = settings[place];
                    let number = value
                        .as_f64()
                        .filter(|number| (least..=most).contains(number) && (!is_whole || number.fract() == 0.0));
                    checked.values[place] = Some(number.ok_or_else(|| {
                        wrong(&format!("a {}number from {least} to {most}", if is_whole { "whole " } else { "" }))
                    })?);
                }
                (_, None) => {
                    let known = settings
                        .iter()
                        .map(|setting| setting.name)
                        .chain(["bags", "interval", "features"])
                        .chain(checked.is_linear().then_some("categories"));
                    return Err(format!(
                        "`{learner}` has no param `{}`; {}",
                        excerpt(&name),
                        suggest(&name, known, "params")
                    ));
                }
            }
        }
        if checked.interval == Some(IntervalKind::Native) && !checked.has_native() {
            return Err(format!("`{learner}` has no `native` interval; ask for `empirical`, `bootstrap` or `bdf`"));
        }
        Ok(checked)
    }

    pub fn to_map(&self) -> Map<String, Value> {
        let own = settings(self.learner).into_iter().zip(&self.values);
        let own = own.map(|(setting, value)| {
            (setting.name, if setting.is_whole { json!(value.map(|value| value as u64)) } else { json!(value) })
        });
        let common =
            [("bags", json!(self.bags)), ("interval", json!(self.interval)), ("categories", json!(self.categories))];
        own.chain(common).map(|(name, value)| (name.into(), value)).collect()
    }

    pub fn max_rows(&self) -> usize {
        if self.is_linear() { MAX_LINEAR_ROWS } else { MAX_ROWS }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.learner, MethodName::Atlm | MethodName::Linear | MethodName::LogLinear)
    }

    fn has_native(&self) -> bool {
        self.is_linear() || self.learner == MethodName::Rvm
    }

    pub fn uses_categories(&self) -> bool {
        self.categories != Some(false)
    }

    pub(super) fn interval(&self) -> IntervalKind {
        self.interval.unwrap_or(if self.has_native() { IntervalKind::Native } else { IntervalKind::Empirical })
    }

    pub(super) fn bags(&self) -> usize {
        self.bags.unwrap_or(if self.interval == Some(IntervalKind::Bootstrap) { USUAL_BAGS } else { 0 })
    }

    /// Every way to fill in what was left out.
    pub fn candidates(&self) -> Vec<Vec<f64>> {
        settings(self.learner).into_iter().zip(&self.values).fold(vec![Vec::new()], |candidates, (setting, given)| {
            let choices = given.map_or(setting.grid, |given| vec![given]);
            candidates
                .iter()
                .flat_map(|start| choices.iter().map(move |choice| [start.as_slice(), &[*choice]].concat()))
                .collect()
        })
    }

    pub(super) fn with(&self, values: &[f64]) -> Self {
        Self { values: values.iter().copied().map(Some).collect(), ..self.clone() }
    }
}
