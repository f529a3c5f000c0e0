//! The paper method's parameters.

use serde::{Deserialize, Serialize};

use super::Combine;

/// The parameters of `synb-rvm-paper`. Those left out are tuned over the paper's grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PaperParams {
    /// The width c of the Gaussian bases.
    pub width: Option<f64>,
    /// The number M of bootstrap bags.
    pub bags: Option<usize>,
    /// How far ρ a repeated project moves toward its furthest neighbour.
    pub displacement: Option<f64>,
    /// The share τ of bags, the worst on the training rows, that is dropped. One always stays.
    pub prune: Option<f64>,
    pub combine: Option<Combine>,
    /// False turns off both prunings, as the paper's ablation does.
    pub pruning: Option<bool>,
}

/// Parameters with none left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub width: f64,
    pub bags: usize,
    pub displacement: f64,
    pub prune: f64,
    pub combine: Combine,
    pub pruning: bool,
}

impl PaperParams {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let limits = [
            ("width", self.width, 0.01, 1000.0),
            ("bags", self.bags.map(|bags| bags as f64), 1.0, 200.0),
            ("displacement", self.displacement, 0.0, 1.0),
            ("prune", self.prune, 0.0, 1.0),
        ];
        for (name, value, least, most) in limits {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(format!("`{name}` is {value}, and its limits are {least} and {most}"));
            }
        }
        match (self.pruning, self.prune) {
            (Some(false), Some(rate)) if rate > 0.0 => {
                Err("`prune` must be 0 or left out when `pruning` is false".into())
            }
            (Some(false), _) => Ok(Self { prune: Some(0.0), ..self }),
            _ => Ok(self),
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.width.is_some()
            && self.bags.is_some()
            && self.displacement.is_some()
            && self.prune.is_some()
            && self.combine.is_some()
    }
}

impl From<Settings> for PaperParams {
    fn from(Settings { width, bags, displacement, prune, combine, pruning }: Settings) -> Self {
        Self {
            width: Some(width),
            bags: Some(bags),
            displacement: Some(displacement),
            prune: Some(prune),
            combine: Some(combine),
            pruning: (!pruning).then_some(false),
        }
    }
}
