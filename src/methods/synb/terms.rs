//! The sparse terms of a project: each category, label and word, and pairs of them.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_64;

use super::encoder::{BLANK, Encoder};
use super::scaling::FEW_VALUES;
use crate::history::{Value, fold};
use crate::stats::random::spaced;
use crate::stats::summary::mean;

/// Pairs are made among this many of a project's categories, and of those with a text's first so many words.
const MAX_PAIRED: (usize, usize) = (6, 30);
const MAX_WORDS: usize = 200;
const MAX_VOCABULARY: usize = 300_000;
/// To bound memory, words and pairs count only in the latest projects that hold this many terms. The vocabulary is
/// gathered from a quarter of those.
const MAX_TERMS: usize = 16_000_000;
/// The terms of so many projects are listed at a time.
const CHUNK: usize = 256;
/// A z-score is cut to this size.
const MAX_SCORE: f64 = 2.5;

/// Terms of one group share a prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Group {
    Bias,
    /// How large the ensemble expects the work to be.
    Size,
    Number,
    /// A category or label that the ensemble has an indicator for, or one value of a rating.
    Common,
    Rare,
    /// A value is blank, or few past projects had it.
    Scarce,
    Pair,
    Word,
}

pub const GROUPS: usize = <Group as strum::VariantArray>::VARIANTS.len();

impl Group {
    fn is_plentiful(self) -> bool {
        matches!(self, Self::Word | Self::Pair)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub group: Group,
    pub key: u64,
    pub value: f64,
}

/// Joins two hashes, in order.
fn join(first: u64, second: u64) -> u64 {
    (first.rotate_left(23) ^ second).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(31)
}

/// `size` is a z-score of the expected log effort. A project that `is_past` is one of the encoder's own.
pub fn list(encoder: &Encoder, values: &[Value], point: &[f64], size: f64, is_past: bool) -> Vec<Term> {
    let mut terms = Vec::with_capacity(2 * point.len() + 8);
    let mut add = |group: Group, key: u64, value: f64| terms.push(Term { group, key: join(group as u64, key), value });
    let of_column = |column: usize, key: u64| join(join(u64::MAX, column as u64), key);
    let size = size.clamp(-MAX_SCORE, MAX_SCORE);
    add(Group::Bias, 0, 1.0);
    add(Group::Size, 0, size);
    // Less its mean, if sizes are normal.
    add(Group::Size, 1, size.abs() - std::f64::consts::FRAC_2_PI.sqrt());
    let mut paired = Vec::new();
    for factor in &encoder.factors {
        for key in factor.keys(&values[factor.column]) {
            let group = match key {
                BLANK => Group::Scarce,
                _ if factor.axes.contains_key(&key) => Group::Common,
                _ => Group::Rare,
            };
            add(group, of_column(factor.column, key), 1.0);
            if factor.is_category {
                paired.push(of_column(factor.column, key));
                // Work of a kind that the team has seldom done may vary more, whatever the kind.
                let precedents = factor.count(key).saturating_sub(is_past.into());
                if precedents < 5 {
                    add(Group::Scarce, of_column(factor.column, !BLANK), 1.0 / (1 + precedents) as f64);
                }
            }
        }
    }
    for ((column, scale), score) in encoder.numbers.iter().zip(&point[encoder.indicator_count..]) {
        add(Group::Number, of_column(*column, 0), scale.within(*score).clamp(-MAX_SCORE, MAX_SCORE));
        if let Some(value) = values[*column].number().filter(|_| scale.distinct <= 2 * FEW_VALUES) {
            add(Group::Common, of_column(*column, value.to_bits()), 0.5);
        }
    }
    paired.truncate(MAX_PAIRED.0);
    // What an estimate of just 8 means differs from person to person.
    paired.extend(encoder.estimate(values).map(f64::to_bits));
    for (index, &first) in paired.iter().enumerate() {
        add(Group::Pair, first, size);
        paired[..index].iter().for_each(|&second| add(Group::Pair, join(first, second), 1.0));
    }
    for (column, text) in encoder.texts.iter().filter_map(|&column| Some((column, values[column].texts().first()?))) {
        let text = fold(text);
        let keys = word_keys(&text);
        let letters: String = text.chars().filter(|mark| mark.is_alphabetic()).collect();
        add(Group::Word, of_column(column, !xxh3_64(letters.as_bytes())), 0.7);
        add(Group::Number, of_column(column, 1), ((keys.len() + 1) as f64 / 12.0).ln().clamp(-MAX_SCORE, MAX_SCORE));
        // A long text says no more in all than a short one.
        let value = (keys.len() as f64).sqrt().recip();
        for (place, &key) in keys.iter().enumerate() {
            add(Group::Word, of_column(column, key), value);
            if place < MAX_PAIRED.1 {
                add(Group::Word, of_column(column, !key), 0.5 * size * value);
                paired
                    .iter()
                    .for_each(|&other| add(Group::Word, join(other, key), 0.7 * value / (paired.len() as f64).sqrt()));
            }
        }
    }
    terms
}

/// A text's distinct words, their first four letters (so that `report` meets `reports`), and neighbouring pairs, in order.
fn word_keys(text: &str) -> IndexSet<u64, FxBuildHasher> {
    let (mut keys, mut before) = (IndexSet::with_capacity_and_hasher(text.len().min(MAX_WORDS), FxBuildHasher), 0);
    for word in text.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty()).take(MAX_WORDS) {
        let key = xxh3_64(word.as_bytes());
        let stem = word.char_indices().nth(4).map_or(key, |(end, _)| xxh3_64(&word.as_bytes()[..end]));
        keys.extend([key, stem, join(before, key)]);
        before = key;
    }
    keys
}

/// The terms of every project of a history, numbered.
pub struct TermTable {
    pub vocabulary: Vec<(u64, Group)>,
    /// For each group, the usual sum of its squared values in a project that has it; 0 if none has.
    pub loads: [f64; GROUPS],
    rows: Vec<Vec<(u32, f32)>>,
}

impl TermTable {
    /// A word or pair that only one project has is left out.
    pub fn new(count: usize, terms_of: impl Fn(usize) -> Vec<Term> + Sync) -> Self {
        let usual = mean(spaced(count, 200).map(|row| terms_of(row).len() as f64)).ceil() as usize;
        let (mut found, mut rows) = (TermCounts::default(), Vec::with_capacity(count));
        // From the latest, so that those have made the vocabulary by the time that older projects look it up.
        for chunk in Vec::from_iter((0..count).rev()).chunks(CHUNK) {
            let lists: Vec<_> = chunk.par_iter().map(|&row| terms_of(row)).collect();
            rows.extend(lists.into_iter().zip(chunk).map(|(terms, row)| found.number(&terms, (count - row) * usual)));
        }
        rows.reverse();
        let (vocabulary, places) = found.into_vocabulary();
        rows.par_iter_mut().for_each(|row| {
            row.retain_mut(|(term, _)| places[*term as usize].map(|place| *term = place).is_some());
            row.shrink_to_fit();
        });

        let (mut sums, mut holders) = ([0.0; GROUPS], [0.0f64; GROUPS]);
        for row in &rows {
            let mut holds = [0.0; GROUPS];
            for &(term, value) in row {
                let group = vocabulary[term as usize].1 as usize;
                sums[group] += f64::from(value * value);
                holds[group] = 1.0;
            }
            holders.iter_mut().zip(holds).for_each(|(holders, holds)| *holders += holds);
        }
        Self { vocabulary, loads: std::array::from_fn(|group| sums[group] / holders[group].max(1.0)), rows }
    }

    pub fn rows(&self) -> &[Vec<(u32, f32)>] {
        &self.rows
    }
}

/// The terms that have been seen, numbered as they came.
#[derive(Default)]
struct TermCounts {
    numbers: FxHashMap<u64, u32>,
    /// Each one's key, group and count.
    terms: Vec<(u64, Group, u32)>,
}

impl TermCounts {
    /// `newer_terms` is about how many terms this project and the later ones have.
    fn number(&mut self, terms: &[Term], newer_terms: usize) -> Vec<(u32, f32)> {
        let mut numbered = Vec::with_capacity(if newer_terms > MAX_TERMS { 0 } else { terms.len() });
        for &Term { group, key, value } in terms {
            let number = match newer_terms {
                _ if newer_terms <= MAX_TERMS / 4 || !group.is_plentiful() => Some(self.count(key, group)),
                ..=MAX_TERMS => self.numbers.get(&key).copied(),
                _ => None,
            };
            numbered.extend(number.map(|number| (number, value as f32)));
        }
        numbered
    }

    fn count(&mut self, key: u64, group: Group) -> u32 {
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.terms.push((key, group, 0));
            self.terms.len() as u32 - 1
        });
        self.terms[number as usize].2 += 1;
        number
    }

    /// The commonest first. Also gives each term's place in it, if it has one.
    fn into_vocabulary(self) -> (Vec<(u64, Group)>, Vec<Option<u32>>) {
        let mut places = vec![None; self.terms.len()];
        let kept =
            self.terms.into_iter().enumerate().filter(|(_, (_, group, count))| *count > 1 || !group.is_plentiful());
        let mut kept: Vec<_> = kept.collect();
        kept.sort_unstable_by_key(|&(_, (key, _, count))| (std::cmp::Reverse(count), key));
        kept.truncate(MAX_VOCABULARY);
        kept.iter().zip(0..).for_each(|((number, _), place)| places[*number] = Some(place));
        (kept.into_iter().map(|(_, (key, group, _))| (key, group)).collect(), places)
    }
}
