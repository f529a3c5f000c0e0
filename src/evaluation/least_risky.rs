//! Choosing a model by its uncertainty about one project (Sarcia', Basili and Cantone, section 6).

use crate::history::Description;
use crate::methods::{Caveat, Confidence, HeldOut, Interval};
use crate::model::Model;
use crate::stats::significance::hit_surplus;

/// An honest model falls this many standard errors short one time in a hundred.
const MAX_SHORTFALL: f64 = 2.33;

/// How much a model leaves open.
#[derive(Clone, Copy, Debug)]
pub struct Risk {
    /// Covers every rival description.
    pub union: Interval,
    pub set_aside: Option<SetAside>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetAside {
    /// Scope errors, each with the place of the description that has it.
    Negative(usize),
    Unbounded(usize),
    OutOfScope(usize),
    /// On projects that it had not seen, its intervals held too seldom.
    Overconfident {
        cl: f64,
        hit: f64,
        count: usize,
    },
}

impl Risk {
    /// There is at least one description.
    pub fn of(model: &Model, held_out: &HeldOut, rivals: &[Description], level: Confidence) -> Self {
        let mut risk = Self { union: Interval { cl: level.get(), lower: f64::INFINITY, upper: 0.0 }, set_aside: None };
        for (place, forecast) in model.forecast_all(rivals).into_iter().enumerate() {
            let interval = forecast.effort.interval(level);
            let errors = [
                (forecast.caveats.contains(&Caveat::Negative), SetAside::Negative(place)),
                (interval.upper.is_infinite(), SetAside::Unbounded(place)),
                (forecast.caveats.contains(&Caveat::OutOfScope), SetAside::OutOfScope(place)),
            ];
            risk = Self {
                union: risk.union.union(interval),
                set_aside: risk.set_aside.or(errors.into_iter().find(|(is, _)| *is).map(|(_, error)| error)),
            };
        }
        let nearest =
            held_out.levels.iter().min_by(|a, b| (a.cl - level.get()).abs().total_cmp(&(b.cl - level.get()).abs()));
        let short = nearest.filter(|rate| {
            hit_surplus(rate.hit, rate.cl, held_out.count) < -MAX_SHORTFALL && rate.hit < rate.cl - 0.03
        });
        Self {
            set_aside: risk.set_aside.or(short.map(|rate| SetAside::Overconfident {
                cl: rate.cl,
                hit: rate.hit,
                count: held_out.count,
            })),
            ..risk
        }
    }
}

/// The place of the narrowest union among models that were not set aside.
pub fn least_risky(risks: &[Risk]) -> Option<usize> {
    let width = |place: &usize| risks[*place].union.upper - risks[*place].union.lower;
    (0..risks.len()).filter(|&place| risks[place].set_aside.is_none()).min_by(|a, b| width(a).total_cmp(&width(b)))
}
