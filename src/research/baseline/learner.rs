//! The learners, behind one face: points in, an effort out.

use serde::{Deserialize, Serialize};

use super::data::Data;
use super::design::{Design, Transform};
use super::line::Line;
use super::mlp::Mlp;
use super::params::BaselineParams;
use super::svr::Svr;
use super::tree::Tree;
use crate::history::{Column, Project, Value};
use crate::methods::MethodName;
use crate::methods::distribution::{ByQuantiles, ClippedNormal, Distribution};
use crate::research::encoding::Encoding;
use crate::research::paper::Machine;
use crate::stats::random::Random;
use crate::stats::summary::mean;
use crate::stats::vector::squared_distance;

/// How a project becomes a point, as the training rows alone decide.
#[derive(Debug, Serialize, Deserialize)]
pub struct Inputs {
    form: Form,
    pub least_effort: f64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Scores(Encoding),
    Design(Design),
}

impl Inputs {
    pub fn new(columns: &[Column], projects: &[&Project], params: &BaselineParams) -> Self {
        let form = if params.is_linear() {
            Form::Design(Design::new(columns, projects, params.uses_categories(), |values| {
                Transform::of(params.learner, values)
            }))
        } else {
            Form::Scores(Encoding::new(columns, projects))
        };
        Self { form, least_effort: projects.iter().map(|project| project.effort.get()).fold(f64::MAX, f64::min) }
    }

    pub fn encode(&self, values: &[Value]) -> Vec<f64> {
        match &self.form {
            Form::Scores(encoding) => encoding.encode(values),
            Form::Design(design) => design.encode(values),
        }
    }

    pub fn data(&self, projects: &[&Project]) -> Data {
        let (points, efforts) =
            projects.iter().map(|project| (self.encode(&project.values), project.effort.get())).unzip();
        Data { points, efforts }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Rvm(Machine),
    Knn { k: usize, data: Data },
    Svr(Svr),
    Mlp(Mlp),
    Tree(Tree),
    Line(Line),
}

impl Fit {
    /// `settings` are in the order of the learner's parameters.
    pub fn new(learner: MethodName, settings: &[f64], data: &Data, random: &mut Random) -> Self {
        match (learner, settings) {
            (MethodName::Rvm, &[width]) => Self::Rvm(Machine::fit(&data.matrix(), &data.efforts, width)),
            (MethodName::Knn, &[k]) => Self::Knn { k: k as usize, data: data.clone() },
            (MethodName::Svr, &[cost, epsilon]) => Self::Svr(Svr::fit(data, cost, epsilon, random)),
            (MethodName::Mlp, &[rate, momentum, epochs, hidden]) => {
                Self::Mlp(Mlp::fit(data, rate, momentum, epochs as usize, hidden as usize, random))
            }
            (MethodName::Tree, &[depth, leaf, error]) => {
                Self::Tree(Tree::fit(data, depth as usize, leaf as usize, error))
            }
            _ => Self::Line(Line::fit(data, Transform::of(learner, &data.efforts))),
        }
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        match self {
            Self::Rvm(machine) => machine.predict_mean(point),
            Self::Knn { k, data } => {
                let distance = |other: &Vec<f64>| squared_distance(point, other);
                let mut neighbours: Vec<_> = data.points.iter().map(distance).zip(&data.efforts).collect();
                neighbours.sort_by(|a, b| a.0.total_cmp(&b.0));
                mean(neighbours.iter().take(*k).map(|(_, effort)| **effort))
            }
            Self::Svr(svr) => svr.predict(point),
            Self::Mlp(mlp) => mlp.predict(point),
            Self::Tree(tree) => tree.predict(point),
            Self::Line(line) => line.predict(point),
        }
    }

    /// The learner's own spread, about an estimate. One that has none is certain.
    pub fn native(&self, point: &[f64], estimate: f64) -> ByQuantiles {
        match self {
            Self::Rvm(machine) => {
                let normal = ClippedNormal { mean: estimate, ..machine.predict(point) };
                ByQuantiles::new(move |probability| normal.quantile(probability))
            }
            Self::Line(line) => line.around(point, estimate),
            _ => ByQuantiles::new(move |_| estimate),
        }
    }
}
