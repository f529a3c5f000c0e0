//! The team's own estimate, in one column or in two or three points.

use super::Plan;
use super::units::{self, is_plausible};
use crate::history::{Column, Effort, EstimatePoint, Kind, Role, currency, list};
use crate::import::heading::Name;
use crate::stats::random::spaced;
use crate::stats::summary::{quantile, sorted};

const SAMPLE: usize = 1_000;
const ENOUGH_ROWS: usize = 8;
/// What the column is called that is worked out from the points.
const MEAN: &str = "Mean estimate";

impl Plan<'_> {
    /// Gives the column that the history gains, if the estimate is in points.
    pub(super) fn find_estimate(&mut self, efforts: &[Effort]) -> Option<Column> {
        let target = self.with_role(Role::Target)?;
        let named = self.with_role(Role::Estimate);
        let is_of_the_target = |name: &Name| match self.columns[target].money.is_some() {
            true => name.is_estimate_of_cost(),
            false => name.is_estimate(),
        };
        let evident = self.free_numbers().filter(|&position| is_of_the_target(&self.name(position)));
        let evident: Vec<_> = evident.collect();
        if let Some(mean) = named.is_none().then(|| self.find_points_of_estimate(target, &evident, efforts)).flatten() {
            return Some(mean);
        }
        let position = named.or(evident.into_iter().min_by_key(|&position| !self.name(position).is_first()))?;
        self.take_unit(position, target, self.name(position).unit().is_some());
        let ratios = self.ratios(position, efforts);
        let (name, ratio) = (self.columns[position].name.clone(), quantile(&ratios, 0.5));
        if !ratios.is_empty() && !is_plausible(ratio) {
            let (factor, way) = if ratio > 1.0 { (ratio, "larger") } else { (1.0 / ratio, "smaller") };
            let advice = if named.is_some() {
                String::new()
            } else {
                format!(" It is used as a plain feature; `estimate={name}` makes it the team's estimate.")
            };
            let (own, target) = (&self.columns[position], &self.columns[target]);
            let doubt = match own.unit.filter(|_| own.in_units_of(target) != 1.0) {
                Some(unit) => format!("By its name it is in another unit, and is read as {unit}."),
                None => "Is it an estimate in another unit?".into(),
            };
            let target = &target.name;
            self.warnings
                .push(format!("Column `{name}` is typically {factor:.0} times {way} than `{target}`. {doubt}{advice}"));
        } else if named.is_none() && ratios.len() >= ENOUGH_ROWS && ratios.iter().all(|ratio| *ratio == 1.0) {
            self.give_away(position, "it equals the effort in every row");
        } else {
            self.assign(position, Role::Estimate);
        }
        None
    }

    fn free_numbers(&self) -> impl Iterator<Item = usize> {
        self.free().into_iter().filter(|&position| self.columns[position].kind == Kind::Number)
    }

    /// An estimate that names no unit is in the target's.
    fn take_unit(&mut self, position: usize, target: usize, has_its_own: bool) {
        let Column { unit, written_in, money, .. } = self.columns[target];
        let column = &mut self.columns[position];
        // An estimate that names no currency is on the target's scale too.
        column.money = money
            .map(|scale| if currency::is_money(Some(&column.name)) { currency::scale(&column.name) } else { scale });
        let fine = units::by_figures(&self.samples[position])
            .or(written_in.filter(|unit| unit.seconds() <= 1.0 && !has_its_own));
        if let Some(fine) = fine.filter(|_| money.is_none() && unit.is_some()) {
            (column.unit, column.written_in) = (unit, Some(fine));
        } else if !has_its_own {
            column.unit = written_in.or(unit).or(column.unit).filter(|_| money.is_none());
        }
    }

    /// Of a column's figures to the efforts, in order of size.
    fn ratios(&self, position: usize, efforts: &[Effort]) -> Vec<f64> {
        let filled: Vec<_> =
            (0..efforts.len()).filter(|&row| !self.source.table.rows[row].cell(position).is_empty()).collect();
        let rows: Vec<_> = spaced(filled.len(), SAMPLE).map(|index| filled[index]).collect();
        let scale = Column::effort_per_unit(&self.columns, position);
        sorted(self.numbers(position, &rows).into_iter().zip(&rows).filter_map(|(estimate, &row)| {
            Some(scale * estimate.filter(|estimate| *estimate > 0.0)? / efforts[row].get())
        }))
    }

    /// The ends must be named so, be in order, and be of about the effort's size. A `plain` estimate
    /// between them is the likely one.
    fn find_points_of_estimate(&mut self, target: usize, plain: &[usize], efforts: &[Effort]) -> Option<Column> {
        let is_of_the_target = |name: &Name| self.columns[target].money.is_some() || !name.is_money();
        let find = |point| {
            self.free_numbers().find(|&position| {
                let name = self.name(position);
                name.estimate_point() == Some(point) && is_of_the_target(&name)
            })
        };
        let high = find(EstimatePoint::High)?;
        let is_other_end =
            |&position: &usize| position != high && self.name(position).is_other_end_of(&self.name(high));
        let low = find(EstimatePoint::Low).or_else(|| self.free_numbers().find(is_other_end))?;
        let likely =
            find(EstimatePoint::Likely).or_else(|| plain.iter().copied().find(|other| ![low, high].contains(other)));
        let points =
            [(Some(low), EstimatePoint::Low), (likely, EstimatePoint::Likely), (Some(high), EstimatePoint::High)];
        let points: Vec<_> = points.into_iter().filter_map(|(position, point)| Some((position?, point))).collect();
        let before = self.columns.clone();
        let unit = self.name(high).time_unit();
        for &(position, _) in &points {
            // Beside `Estimate max`, the `min` of `Estimate min` is not minutes.
            self.columns[position].unit = before[high].unit;
            self.take_unit(position, target, unit.is_some());
        }
        let [lows, highs] = [low, high].map(|position| quantile(&self.ratios(position, efforts), 0.5));
        if !(lows <= highs && is_plausible(lows.midpoint(highs))) {
            self.columns = before;
            return None;
        }
        for &(position, point) in &points {
            self.assign(position, Role::Feature);
            self.columns[position].estimate_point = Some(point);
        }
        let name =
            if self.source.table.position(MEAN).is_some() { format!("{MEAN} (worked out)") } else { MEAN.into() };
        let how = if likely.is_some() { "(low + 4 × likely + high) / 6, of" } else { "the middle of" };
        let names = list(points.iter().map(|&(position, _)| self.columns[position].name.as_str()));
        self.warnings.push(format!("The team's estimate is `{name}`: {how} {names}."));
        let Column { unit, money, .. } = self.columns[high];
        Some(Column { unit, money, ..Column::new(&name, Kind::Number, Role::Estimate) })
    }
}
