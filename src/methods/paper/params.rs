//! The paper method's parameters.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Combine;

/// The parameters of `synb-rvm-paper`. Those left out are tuned over the paper's grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PaperParams {
    /// The width c of the Gaussian bases.
    #[schema(minimum = 0.01, maximum = 1000)]
    pub width: Option<f64>,
    /// The number M of bootstrap bags.
    #[schema(minimum = 1, maximum = 200)]
    pub bags: Option<usize>,
    /// How far ρ a repeated project moves toward its furthest neighbour.
    #[schema(minimum = 0, maximum = 1)]
    pub displacement: Option<f64>,
    /// The share τ of bags, the worst on the training rows, that is dropped. One always stays.
    #[schema(minimum = 0, maximum = 1)]
    pub prune: Option<f64>,
    pub combine: Option<Combine>,
}

/// Parameters with none left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub width: f64,
    pub bags: usize,
    pub displacement: f64,
    pub prune: f64,
    pub combine: Combine,
}

impl PaperParams {
    pub(in crate::methods) fn checked(self) -> Result<Self, String> {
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
        Ok(self)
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
    fn from(Settings { width, bags, displacement, prune, combine }: Settings) -> Self {
        Self {
            width: Some(width),
            bags: Some(bags),
            displacement: Some(displacement),
            prune: Some(prune),
            combine: Some(combine),
        }
    }
}
