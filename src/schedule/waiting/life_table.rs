//! The rate at which waiting items meet one kind of event, as a piecewise exponential model (Holford, 1980):
//!
//! ```text
//! rate(item, day) = calendar(day) × base(age band) × Π effect(level, age group)
//! ```
//!
//! Items that are still waiting, or that met another event, are censored. Each factor has a gamma prior about 1, and
//! they are fitted in turn. Recent days count for more.

use serde::{Deserialize, Serialize};

use crate::schedule::Priors;
use crate::schedule::record::Day;
use crate::schedule::series::{Counts, Window, halved};

/// The first age of each band. What ends on its first day is never open in an export, and so is left out.
const BANDS: [Day; 16] = [1, 2, 4, 7, 11, 16, 22, 30, 45, 60, 90, 130, 180, 270, 365, 730];
/// The first band of each later age group. A feature may matter more to young items than to old ones.
const GROUPS: [usize; 2] = [7, 11];
const ROUNDS: usize = 4;

/// A factor for each age group.
pub type ByAge = [f64; 3];

/// The time that an item spent waiting in one state.
pub struct Spell<'a> {
    pub from: Day,
    pub until: Day,
    pub levels: &'a [u32],
}

/// By age band, for an item of no features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rates([f64; BANDS.len()]);

pub struct LifeTable {
    pub rates: Rates,
    /// For each spell.
    pub effects: Vec<ByAge>,
    /// For each day, the events that there were, and those that the table expects.
    pub observed: Vec<f64>,
    pub expected: Vec<f64>,
}

/// What the tables of one history share.
pub struct Setting<'a> {
    pub window: Window,
    /// The calendar's, for each day.
    pub weights: &'a [f64],
    pub level_count: usize,
    pub priors: &'a Priors,
}

/// The days that one spell spent in one band, as places in the window.
struct Cell {
    spell: usize,
    band: usize,
    days: std::ops::Range<usize>,
    events: f64,
    expected: f64,
}

fn group_of(band: usize) -> usize {
    GROUPS.partition_point(|first| *first <= band)
}

impl Rates {
    pub fn at(&self, age: f64, effects: &ByAge) -> f64 {
        let band = BANDS.partition_point(|first| f64::from(*first) < age + 1.0).max(1) - 1;
        self.0[band] * effects[group_of(band)]
    }

    /// Rates fall about as one over the age in every public history.
    fn prior(scale: f64) -> Self {
        let middle = |band: usize| f64::from(BANDS[band] + BANDS.get(band + 1).unwrap_or(&(2 * BANDS[band]))) / 2.0;
        Self(std::array::from_fn(|band| scale / (middle(band) + 3.0)))
    }
}

impl LifeTable {
    /// `has_event` says whether a spell ended in this kind of event. `scale` is that of the prior rates.
    pub fn fit(spells: &[Spell], has_event: impl Fn(usize) -> bool, scale: f64, setting: &Setting) -> Self {
        let &Setting { window, weights, level_count, priors } = setting;
        let ends = || (0..spells.len()).filter(|&spell| has_event(spell)).map(|spell| &spells[spell]);
        let kept = Counts::of(window, ends().map(|spell| spell.until), priors.mass_closing).kept;
        let recency: Vec<_> =
            window.days().map(|day| halved(f64::from(window.last - day), priors.hazard_half_life)).collect();
        let mut exposure = vec![0.0];
        weights
            .iter()
            .zip(&recency)
            .for_each(|(weight, recency)| exposure.push(exposure[exposure.len() - 1] + weight * recency));

        let mut rates = Rates::prior(scale);
        let mut cells = cells(spells, window);
        for cell in &mut cells {
            let (last, spell) = (cell.days.end - 1, &spells[cell.spell]);
            cell.events = f64::from(has_event(cell.spell) && window.place(spell.until) == Some(last))
                * kept[last]
                * recency[last];
            cell.expected = rates.0[cell.band] * (exposure[cell.days.end] - exposure[cell.days.start]);
        }
        let mut by_level = vec![Vec::new(); level_count];
        for (place, cell) in cells.iter().enumerate() {
            spells[cell.spell].levels.iter().for_each(|&level| by_level[level as usize].push(place));
        }
        let all: Vec<_> = (0..cells.len()).collect();
        let (mut whole, mut groups, mut bands) = ([1.0], [1.0; 3], [1.0; BANDS.len()]);
        let mut levels = vec![([1.0], [1.0; 3]); level_count];
        for _ in 0..ROUNDS {
            refit(&mut cells, &all, &mut whole, |_| 0, 0.5);
            refit(&mut cells, &all, &mut groups, group_of, 1.0);
            refit(&mut cells, &all, &mut bands, |band| band, priors.band_evidence);
            for ((main, by_age), own) in levels.iter_mut().zip(&by_level) {
                refit(&mut cells, own, main, |_| 0, priors.level_evidence);
                refit(&mut cells, own, by_age, group_of, priors.interaction_evidence);
            }
        }
        let mut seen = [0.0; BANDS.len()];
        cells.iter().for_each(|cell| seen[cell.band] += cell.expected);
        // An age that hardly any item has reached goes on from the one before it.
        let mut factor: f64 = whole[0];
        for (band, rate) in rates.0.iter_mut().enumerate() {
            factor *= (whole[0] * groups[group_of(band)] * bands[band] / factor).powf(seen[band].min(1.0));
            *rate *= factor;
        }
        let effect = |spell: &Spell, group: usize| {
            spell
                .levels
                .iter()
                .map(|&level| levels[level as usize])
                .map(|(main, by_age)| main[0] * by_age[group])
                .product()
        };
        let effects: Vec<ByAge> =
            spells.iter().map(|spell| std::array::from_fn(|group| effect(spell, group))).collect();

        let mut changes = vec![0.0; weights.len() + 1];
        for Cell { spell, band, days, .. } in &cells {
            let rate = rates.0[*band] * effects[*spell][group_of(*band)];
            changes[days.start] += rate;
            changes[days.end] -= rate;
        }
        let mut rate = 0.0;
        let expected = changes.iter().zip(weights).map(|(change, weight)| {
            rate += change;
            rate.max(0.0) * weight
        });
        let waited = ends().filter(|spell| spell.until > spell.from);
        let observed = window.daily(waited.filter_map(|spell| Some((spell.until, kept[window.place(spell.until)?]))));
        Self { expected: expected.collect(), rates, effects, observed }
    }
}

fn cells(spells: &[Spell], window: Window) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (spell, &Spell { from, until, .. }) in spells.iter().enumerate() {
        for (band, age) in BANDS.iter().enumerate() {
            let last = BANDS.get(band + 1).map_or(until, |next| until.min(from + next - 1));
            if let (Some(first), Some(last)) = (window.place(window.first.max(from + age)), window.place(last))
                && first <= last
            {
                cells.push(Cell { spell, band, days: first..last + 1, events: 0.0, expected: 0.0 });
            }
        }
    }
    cells
}

/// Sets each factor to its posterior mean, given all the others. `factor_of` picks a band's.
fn refit<const N: usize>(
    cells: &mut [Cell],
    places: &[usize],
    factors: &mut [f64; N],
    factor_of: impl Fn(usize) -> usize,
    prior: f64,
) {
    let mut sums = [(0.0, 0.0); N];
    for cell in places.iter().map(|&place| &cells[place]) {
        let (events, expected) = &mut sums[factor_of(cell.band)];
        *events += cell.events;
        *expected += cell.expected;
    }
    let changes: [f64; N] = std::array::from_fn(|own| (sums[own].0 + prior) / (sums[own].1 + prior * factors[own]));
    places.iter().for_each(|&place| cells[place].expected *= changes[factor_of(cells[place].band)]);
    factors.iter_mut().zip(changes).for_each(|(factor, change)| *factor *= change);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::stats::random::stream;

    #[test]
    fn it_finds_known_rates_though_many_spells_are_censored() {
        let (window, levels, mut random) = (Window::new(0, 199), [[0], [1]], stream(1, 0));
        let (mut spells, mut events) = (Vec::new(), Vec::new());
        for item in 0..6_000 {
            let (from, rate) = (item % 200, [0.01, 0.03][item as usize / 3_000]);
            let end = (from + 1..).find(|_| random.random_bool(rate)).unwrap();
            spells.push(Spell { from, until: end.min(199), levels: &levels[item as usize / 3_000] });
            events.push(end <= 199);
        }
        let setting = Setting { window, weights: &[1.0; 200], level_count: 2, priors: &Priors::default() };
        let table = LifeTable::fit(&spells, |spell| events[spell], 0.25, &setting);
        for (spell, truth) in [(0, 0.01), (5_999, 0.03)] {
            for age in [12.0, 35.0, 70.0] {
                let found = table.rates.at(age, &table.effects[spell]);
                assert!((found / truth - 1.0).abs() < 0.15, "{found} at {age}, for {truth}");
            }
        }
    }
}
