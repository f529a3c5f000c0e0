//! What kind of history it is (Song, Minku and Yao, section 10.1).

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::history::{Kind, TrainingSet};
use crate::research::Encoding;
use crate::stats::clusters;
use crate::stats::random::spaced;
use crate::stats::summary::correlation;

/// The silhouette takes time by the square of this.
const MAX_CLUSTERED: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Character {
    /// Features over projects. Higher is harder.
    pub complexity: f64,
    /// The correlation of log effort with the log of `size`. Null if no feature is a positive number.
    pub linearity: Option<f64>,
    /// The feature that is taken as the size: the one that correlates best.
    pub size: Option<String>,
    /// How many groups of three or more its projects fall into, by k-means.
    pub clusters: usize,
}

impl Character {
    pub(super) fn of(history: &TrainingSet) -> Self {
        let TrainingSet { columns, projects } = history;
        let numbers =
            columns.iter().enumerate().filter(|(_, column)| column.role.predicts() && column.kind == Kind::Number);
        let correlations = numbers.filter_map(|(position, column)| {
            let logs = projects.iter().filter_map(|project| {
                Some((project.values[position].number().filter(|size| *size > 0.0)?.ln(), project.effort.get().ln()))
            });
            let (sizes, efforts): (Vec<_>, Vec<_>) = logs.unzip();
            (2 * sizes.len() > projects.len()).then(|| (correlation(&sizes, &efforts), column.name.clone()))
        });
        let (linearity, size) = correlations.max_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        let sample: Vec<_> = spaced(projects.len(), MAX_CLUSTERED).map(|row| &projects[row]).collect();
        let encoding = Encoding::new(columns, &sample);
        Self {
            complexity: columns.iter().filter(|column| column.role.predicts()).count() as f64 / projects.len() as f64,
            linearity,
            size,
            clusters: clusters::count(
                &sample.iter().map(|project| encoding.encode(&project.values)).collect::<Vec<_>>(),
            ),
        }
    }
}
