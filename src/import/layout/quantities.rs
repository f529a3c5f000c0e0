//! The columns that record a project's cost, duration or effort, beside its target.

use super::{Plan, units};
use crate::history::{Column, Kind, Quantity, Recorded, Role};
use crate::import::heading::Name;

impl Plan<'_> {
    /// They are among those that were left out for being known only afterwards.
    pub(super) fn find_quantities(&mut self) {
        let Some(target) = self.with_role(Role::Target) else { return };
        let of_target = match self.columns[target].money {
            Some(_) => Quantity::Cost,
            None => quantity(&self.name(target)).unwrap_or(Quantity::Effort),
        };
        for wanted in [Quantity::Effort, Quantity::Cost, Quantity::Duration].into_iter().filter(|own| *own != of_target)
        {
            let holds_it = |position: &usize| {
                let Column { kind, reason, .. } = &self.columns[*position];
                *kind == Kind::Number
                    && reason.is_some()
                    && self.noted.contains(position)
                    && quantity(&self.name(*position)) == Some(wanted)
            };
            let mut candidates: Vec<_> = (0..self.columns.len()).filter(holds_it).collect();
            if candidates.len() > 1 {
                candidates.retain(|&position| self.name(position).is_actual());
            }
            if let [only] = candidates[..] {
                self.record(only, wanted);
            }
        }
    }

    /// Nobody asked for it, so a doubt about its figures leaves it out, and does not refuse the file.
    fn record(&mut self, position: usize, quantity: Quantity) {
        let own = &self.columns[position];
        let read = match quantity {
            Quantity::Duration => {
                Ok((own.clone(), own.unit.map(|unit| unit.to_string()).or(self.name(position).unit())))
            }
            Quantity::Effort | Quantity::Cost => units::of_target(self.source, position, None, false),
        };
        if let Some((column, unit)) = read.ok().filter(|(column, _)| self.source.reading(position, column).is_ok()) {
            let records = Some(Recorded { quantity, unit });
            self.columns[position] = Column { role: Role::Ignored, reason: own.reason.clone(), records, ..column };
        }
    }
}

fn quantity(name: &Name) -> Option<Quantity> {
    match name {
        _ if name.is_duration() => Some(Quantity::Duration),
        _ if name.is_cost() => Some(Quantity::Cost),
        _ if name.is_whole_effort() => Some(Quantity::Effort),
        _ => None,
    }
}
