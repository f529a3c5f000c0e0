//! Which groups differ from the rest by more than chance would explain.

use super::groups::Division;
use super::report::{Breakdown, Difference, Group, GroupName, GroupedBy, Ratio};
use super::sample::Sample;
use crate::stats::group_means::{Contrast, GroupMeans};

/// The chance of any false finding in a history. Bonferroni's correction shares it among all the comparisons.
const SIGNIFICANCE: f64 = 0.05;
/// A smaller group is not compared, and counts among the rest.
const MIN_GROUP: usize = 5;
/// A smaller difference may be real, but is not worth a change of habit.
const WORTHWHILE: f64 = 1.05;
/// A difference may only reflect another if less than this share of it is left among work that is alike in the other.
const LEFT_OVER: f64 = 2.0 / 3.0;

/// Groups that do not overlap: all of one division's, or just one label.
struct Partition<'a> {
    division: usize,
    /// Those that are compared, by their places in the division. Any other items make one more class, after these.
    groups: Vec<usize>,
    class_of_item: Vec<usize>,
    counts: Vec<usize>,
    means: GroupMeans<'a>,
}

/// A class of a partition that differs from the classes in `rest`.
struct Found {
    partition: usize,
    class: usize,
    rest: Vec<usize>,
    contrast: Contrast,
    /// The place of the finding that it may only reflect.
    explained_by: Option<usize>,
}

pub struct Compared<'a> {
    sample: &'a Sample<'a>,
    divisions: &'a [Division],
    partitions: Vec<Partition<'a>>,
    /// From the strongest.
    found: Vec<Found>,
    pub comparisons: usize,
}

impl<'a> Partition<'a> {
    fn new(sample: &'a Sample, divisions: &[Division], division: usize, groups: Vec<usize>) -> Self {
        let mut members: Vec<_> = groups.iter().map(|&group| &divisions[division].groups[group].1[..]).collect();
        let mut class_of_item = vec![groups.len(); sample.logs.len()];
        for (class, places) in members.iter().enumerate() {
            places.iter().for_each(|&place| class_of_item[place] = class);
        }
        let others: Vec<_> = (0..class_of_item.len()).filter(|&place| class_of_item[place] == groups.len()).collect();
        members.extend((!others.is_empty()).then_some(&others[..]));
        let means = GroupMeans::of(&sample.logs, &members, &sample.blocks);
        Self { division, groups, class_of_item, counts: members.iter().map(|places| places.len()).collect(), means }
    }

    /// Of two classes, each against the other is one comparison.
    fn comparisons(&self) -> usize {
        if self.counts.len() <= 2 { self.counts.len() - 1 } else { self.groups.len() }
    }

    fn count(&self, classes: &[usize]) -> usize {
        classes.iter().map(|&class| self.counts[class]).sum()
    }

    /// The classes that differ, and the rest. The clearest is set apart first, or else one group that overruns would make
    /// each of the others seem to run under.
    fn differing(&self, threshold: f64) -> (Vec<usize>, Vec<usize>) {
        let is_real = |contrast: Contrast| contrast.p() < threshold && contrast.value.abs() >= WORTHWHILE.ln();
        let (mut apart, mut rest): (Vec<_>, Vec<_>) = (Vec::new(), (0..self.counts.len()).collect());
        loop {
            let real = rest.iter().filter(|&&class| class < self.groups.len()).filter_map(|&class| {
                let others: Vec<_> = rest.iter().copied().filter(|&other| other != class).collect();
                let contrast = (self.count(&others) >= MIN_GROUP).then(|| self.means.difference(class, &others))?;
                // Either of two could be named. The one to act on is the smaller, or the further from its estimates.
                let clarity = match others.len() {
                    1 => self.means.mean(class).value.abs().max(WORTHWHILE.ln()) / self.counts[class] as f64,
                    _ => (contrast.value / contrast.error).abs(),
                };
                is_real(contrast).then_some((class, clarity))
            });
            let Some((class, _)) = real.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            apart.push(class);
            rest.retain(|&other| other != class);
        }
        // One that was set apart early may not differ from what is left in the end.
        while let Some(place) = apart.iter().position(|&class| !is_real(self.means.difference(class, &rest))) {
            rest.push(apart.remove(place));
        }
        (apart, rest)
    }
}

impl<'a> Compared<'a> {
    pub fn of(sample: &'a Sample, divisions: &'a [Division]) -> Self {
        let partitions = divisions.iter().enumerate().flat_map(|(place, Division { kind, groups, .. })| {
            let large: Vec<_> = (0..groups.len()).filter(|&group| groups[group].1.len() >= MIN_GROUP).collect();
            let together = if *kind == GroupedBy::Labels { 1 } else { large.len().max(1) };
            large
                .chunks(together)
                .map(|groups| Partition::new(sample, divisions, place, groups.into()))
                .collect::<Vec<_>>()
        });
        let partitions: Vec<_> = partitions.collect();
        let comparisons = partitions.iter().map(Partition::comparisons).sum();
        let mut compared = Self { sample, divisions, partitions, found: Vec::new(), comparisons };
        let found = compared.partitions.iter().enumerate().flat_map(|(place, partition)| {
            let (apart, rest) = partition.differing(compared.threshold());
            apart.into_iter().map(move |class| Found {
                partition: place,
                class,
                contrast: partition.means.difference(class, &rest),
                rest: rest.clone(),
                explained_by: None,
            })
        });
        let mut found: Vec<_> = found.collect();
        let strength = |found: &Found| compared.information(found) * found.contrast.value.powi(2);
        found.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        for next in found {
            compared.found.push(Found { explained_by: compared.explanation(&next), ..next });
        }
        compared
    }

    fn threshold(&self) -> f64 {
        SIGNIFICANCE / self.comparisons.max(1) as f64
    }

    fn information(&self, found: &Found) -> f64 {
        let partition = &self.partitions[found.partition];
        information(partition.counts[found.class] as f64, partition.count(&found.rest) as f64)
    }

    /// Among the stronger findings so far, one that accounts for this one. The comparison is made again within the strata
    /// of each other partition, with the weights of Mantel and Haenszel.
    fn explanation(&self, found: &Found) -> Option<usize> {
        let own = &self.partitions[found.partition];
        let side: Vec<_> = (0..own.counts.len())
            .map(|class| if class == found.class { Some(0) } else { found.rest.contains(&class).then_some(1) })
            .collect();
        let by_partition = self.partitions.iter().enumerate().filter_map(|(place, other)| {
            let causes = self.found.iter().enumerate().filter(|(_, cause)| {
                cause.partition == place && place != found.partition && cause.explained_by.is_none()
            });
            let causes: Vec<_> = causes.collect();
            causes.first()?;
            let stratum: Vec<_> = (0..other.counts.len())
                .map(|class| causes.iter().position(|(_, cause)| cause.class == class).unwrap_or(causes.len()))
                .collect();
            // For each stratum, the count and the sum of the group and of its rest.
            let mut strata = vec![[(0.0, 0.0); 2]; causes.len() + 1];
            for (item, log) in self.sample.logs.iter().enumerate() {
                if let Some(side) = side[own.class_of_item[item]] {
                    let (count, sum) = &mut strata[stratum[other.class_of_item[item]]][side];
                    (*count, *sum) = (*count + 1.0, *sum + log);
                }
            }
            let (mut weight, mut sum) = (0.0, 0.0);
            for [group, rest] in strata.iter().filter(|[group, rest]| group.0 > 0.0 && rest.0 > 0.0) {
                weight += information(group.0, rest.0);
                sum += information(group.0, rest.0) * (group.1 / group.0 - rest.1 / rest.0);
            }
            // Where the two overlap so much that little is left to compare, they cannot be told apart.
            let share = weight / self.information(found);
            let left = if weight > 0.0 { sum / weight / found.contrast.value } else { 0.0 };
            let within = Contrast { value: (left * share.sqrt()).max(0.0) * found.contrast.value, ..found.contrast };
            let is_explained = left.min(share) < LEFT_OVER && within.p() >= self.threshold();
            // The cause to name is the one whose share of the work differs most between the group and its rest.
            let counts = [own.counts[found.class], own.count(&found.rest)].map(|count| count as f64);
            let effect = |stratum: usize| {
                let [group, rest] = strata[stratum];
                (group.0 / counts[0] - rest.0 / counts[1]) * causes[stratum].1.contrast.value / found.contrast.value
            };
            let main = (0..causes.len()).max_by(|&a, &b| effect(a).total_cmp(&effect(b)))?;
            is_explained.then(|| (causes[main].0, effect(main)))
        });
        by_partition.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cause, _)| cause)
    }

    pub fn breakdown(&self, division: usize) -> Breakdown {
        let Division { by, kind, groups } = &self.divisions[division];
        let mut is_grouped = vec![false; self.sample.logs.len()];
        groups.iter().flat_map(|(_, places)| places).for_each(|&place| is_grouped[place] = true);
        let mut groups: Vec<_> = (0..groups.len()).map(|group| self.group(division, group)).collect();
        if matches!(kind, GroupedBy::Category | GroupedBy::Labels) {
            let overrun = |group: &Group| group.typical.map_or(0.0, |typical| typical.ratio);
            groups.sort_by(|a, b| overrun(b).total_cmp(&overrun(a)));
        }
        Breakdown { by: by.clone(), kind: *kind, groups, ungrouped: is_grouped.iter().filter(|is| !**is).count() }
    }

    fn group(&self, division: usize, group: usize) -> Group {
        let (name, places) = &self.divisions[division].groups[group];
        let compared_as = self.partitions.iter().enumerate().find_map(|(place, partition)| {
            let class = partition.groups.iter().position(|&own| own == group && partition.division == division)?;
            Some((place, class))
        });
        let mean = compared_as.map(|(partition, class)| self.partitions[partition].means.mean(class));
        let found = self.found.iter().find(|found| Some((found.partition, found.class)) == compared_as);
        Group {
            name: name.clone(),
            count: places.len(),
            typical: mean.map(Ratio::from_log),
            summed: self.sample.summed_of(places),
            difference: found.zip(mean).map(|(found, mean)| Difference {
                rest: (mean.value - found.contrast.value).exp(),
                against_rest: Ratio::from_log(found.contrast),
                p: found.contrast.p() * self.comparisons as f64,
                explained_by: found.explained_by.map(|cause| self.name(&self.found[cause])),
            }),
        }
    }

    fn name(&self, found: &Found) -> GroupName {
        let partition = &self.partitions[found.partition];
        let Division { by, kind, groups } = &self.divisions[partition.division];
        GroupName { by: by.clone(), kind: *kind, name: groups[partition.groups[found.class]].0.clone() }
    }
}

/// The inverse of the variance of a difference between the means of so many values, each of variance 1.
fn information(first: f64, second: f64) -> f64 {
    first * second / (first + second)
}
