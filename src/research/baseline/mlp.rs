//! A perceptron with one sigmoid layer, trained a project at a time by back-propagation with momentum.
//! Inputs and effort are scaled to lie within ±1, which the paper's large learning rates need.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::data::Data;
use crate::stats::logistic;
use crate::stats::random::{Random, shuffled};
use crate::stats::vector::{add_scaled, dot, wide};

#[derive(Debug, Serialize, Deserialize)]
pub struct Mlp {
    /// The largest size of each input.
    reaches: Vec<f64>,
    /// Each unit's weights end with its bias, as the output's do.
    hidden: Vec<Vec<f64>>,
    output: Vec<f64>,
    /// The middle of the efforts, and half their range.
    scale: (f64, f64),
}

impl Mlp {
    pub fn fit(data: &Data, rate: f64, momentum: f64, epochs: usize, units: usize, random: &mut Random) -> Self {
        let mut small = |count: usize| -> Vec<f64> { (0..=count).map(|_| random.random_range(-0.05..0.05)).collect() };
        let (least, most) = data
            .efforts
            .iter()
            .fold((f64::MAX, 0.0f64), |(least, most), &effort| (least.min(effort), most.max(effort)));
        let mut mlp = Self {
            reaches: (0..data.dimensions())
                .map(|axis| data.points.iter().map(|point| point[axis].abs()).fold(1.0, f64::max))
                .collect(),
            hidden: (0..units).map(|_| small(data.dimensions())).collect(),
            output: small(units),
            scale: (f64::midpoint(least, most), ((most - least) / 2.0).max(f64::MIN_POSITIVE)),
        };
        let examples = shuffled(data.efforts.len(), random).into_iter();
        let examples: Vec<_> = examples
            .map(|row| (mlp.inputs(&data.points[row]), (data.efforts[row] - mlp.scale.0) / mlp.scale.1))
            .collect();
        let (mut hidden_moves, mut output_moves, mut activations) =
            (vec![vec![0.0; data.dimensions() + 1]; units], vec![0.0; units + 1], vec![1.0; units + 1]);
        let step = |weights: &mut [f64], moves: &mut [f64], pull: f64, inputs: &[f64]| {
            moves.iter_mut().zip(inputs).for_each(|(moved, input)| *moved = momentum * *moved + rate * pull * input);
            add_scaled(weights, 1.0, moves);
        };
        wide(
            #[inline(always)]
            || {
                for (inputs, target) in examples.iter().cycle().take(epochs * examples.len()) {
                    // No true error is larger, so cutting it only keeps a high rate from diverging.
                    let error = (target - mlp.forward(inputs, &mut activations)).clamp(-2.0, 2.0);
                    for (unit, (weights, moves)) in mlp.hidden.iter_mut().zip(&mut hidden_moves).enumerate() {
                        step(
                            weights,
                            moves,
                            error * mlp.output[unit] * activations[unit] * (1.0 - activations[unit]),
                            inputs,
                        );
                    }
                    step(&mut mlp.output, &mut output_moves, error, &activations);
                }
            },
        );
        mlp
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        self.scale.0 + self.scale.1 * self.forward(&self.inputs(point), &mut vec![1.0; self.output.len()])
    }

    fn inputs(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.reaches).map(|(value, reach)| value / reach).chain([1.0]).collect()
    }

    #[inline(always)]
    fn forward(&self, inputs: &[f64], activations: &mut [f64]) -> f64 {
        // Cut short of the subnormal numbers, which are slow.
        self.hidden
            .iter()
            .zip(&mut *activations)
            .for_each(|(weights, activation)| *activation = logistic(dot(weights, inputs).clamp(-40.0, 40.0)));
        dot(&self.output, activations)
    }
}
