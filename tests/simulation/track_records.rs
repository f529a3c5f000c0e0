//! Which forecast counts, and when a record says that the model has drifted.

use std::collections::HashMap;

use chrono::DateTime;
use effortcast::evaluation::track_record::{Fact, Promise, Sign, TrackRecord};
use effortcast::methods::Interval;
use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Of an effort with a deviation of 0.4 in its logarithm.
fn promise(id: usize, estimate: f64, second: usize) -> Promise {
    let interval = Interval { cl: 0.8, lower: estimate / 1.67, upper: estimate * 1.67 };
    let made_at = DateTime::from_timestamp(second as i64, 0).unwrap();
    Promise {
        key: id.to_string(),
        made_at,
        estimate,
        expected: 1.083 * estimate,
        intervals: vec![interval],
        ..Promise::default()
    }
}

/// The last 30 of 120 projects are shifted and stretched.
fn record(seed: u64, shift: f64, stretch: f64) -> TrackRecord {
    let mut random = stream(seed, 0);
    let promises: Vec<_> = (0..120).map(|id| promise(id, 100.0, id)).collect();
    let facts = (0..120).map(|id| {
        let luck = 0.4 * random.sample::<f64, _>(StandardNormal);
        let actual = 100.0 * if id < 90 { luck } else { shift + stretch * luck }.exp();
        (id.to_string(), Fact { actual: Some(actual), ..Fact::default() })
    });
    TrackRecord::of(&promises, &facts.collect(), None, None)
}

#[test]
fn drift_is_told_from_chance() {
    let share = |shift, stretch, sign| {
        (0..200).filter(|&seed| record(seed, shift, stretch).drift.sign == sign).count() as f64 / 200.0
    };
    assert!(share(0.0, 1.0, Sign::None) >= 0.98);
    assert!(share(0.7, 1.0, Sign::TakesMore) >= 0.9);
    assert!(share(-0.7, 1.0, Sign::TakesLess) >= 0.9);
    assert!(share(0.0, 4.0, Sign::TooManyMisses) >= 0.9);
}

#[test]
fn the_true_hit_rate_lies_within_its_stated_bounds() {
    let holds = |seed: &u64| {
        record(*seed, 0.0, 1.0).projects.at(0.8).is_some_and(|level| (level.lower..level.upper).contains(&0.8))
    };
    assert!((370..=392).contains(&(0..400).filter(holds).count()));
}

#[test]
fn the_forecast_that_counts_is_the_last_before_work_is_known_to_have_begun() {
    // They are made three days apart.
    const APART: usize = 3 * 86_400;
    let counted = |spent: &[Option<f64>], fact: Fact| {
        let promises = spent
            .iter()
            .zip(1..)
            .map(|(&spent, number)| Promise { spent, ..promise(0, number as f64, number * APART) });
        let facts = HashMap::from([("0".into(), Fact { actual: Some(9.0), ..fact })]);
        let record = TrackRecord::of(&promises.collect::<Vec<_>>(), &facts, None, None);
        assert_eq!((record.projects.scored, record.replaced as f64), (1, record.points[0].estimate - 1.0));
        record.points[0].estimate
    };
    let (unknown, between) = (Fact::default(), DateTime::from_timestamp(5 * APART as i64 / 2, 0));
    assert_eq!(counted(&[None, None, None], unknown), 3.0);
    assert_eq!(counted(&[None, Some(0.0), Some(0.0), None, Some(4.0)], unknown), 4.0);
    assert_eq!(counted(&[Some(2.0), Some(4.0)], unknown), 1.0);
    assert_eq!(counted(&[Some(0.0), Some(4.0), Some(0.0)], unknown), 1.0);
    assert_eq!(counted(&[None, None, None], Fact { started_at: between, ..unknown }), 2.0);
    assert_eq!(counted(&[None, None, None], Fact { finished: between.map(|time| time.date_naive()), ..unknown }), 2.0);
}

#[test]
fn the_headline_gives_the_worst_that_was_shown_and_claims_no_more() {
    // So many projects and totals, of which the first so many held.
    let headline = |(hits, count): (usize, usize), (total_hits, totals): (usize, usize)| {
        let mut promises: Vec<_> = (0..count)
            .map(|id| promise(id, if id * hits % count < hits { 9.0 } else { [90.0, 1.0][id % 2] }, id))
            .collect();
        for id in 0..totals {
            let total = promise(count + id, if id < total_hits { 18.0 } else { 180.0 }, count);
            promises.push(Promise { items: vec![id.to_string(), (id + 1).to_string()], ..total });
        }
        let facts = (0..count).map(|id| (id.to_string(), Fact { actual: Some(9.0), ..Fact::default() })).collect();
        effortcast::present::record::sentences(&TrackRecord::of(&promises, &facts, None, None)).remove(0)
    };
    assert!(!headline((0, 5), (0, 0)).contains("Too few") && !headline((0, 5), (0, 0)).contains("as promised"));
    assert!(headline((6, 10), (0, 0)).starts_with("Too few"));
    assert!(headline((80, 100), (0, 0)).starts_with("The ranges have held as promised"));
    assert!(headline((80, 100), (8, 25)).starts_with("The ranges of totals held less often"));
    assert!(headline((80, 100), (4, 5)).contains("Too few totals"));
}

#[test]
fn long_work_that_is_left_open_is_no_drift_and_no_level_hides_another() {
    let promises: Vec<_> = (0..200)
        .map(|id| Promise { spent: Some(if id < 12 { 170.0 } else { 0.0 }), ..promise(id, 100.0, id) })
        .collect();
    let facts = |actual: fn(usize) -> f64| {
        (12..200).map(|id| (id.to_string(), Fact { actual: Some(actual(id)), ..Fact::default() })).collect()
    };
    assert_eq!(TrackRecord::of(&promises, &facts(|_| 100.0), None, None).drift.sign, Sign::None);
    let mut promises = promises;
    promises[170..].iter_mut().for_each(|promise| promise.intervals[0].cl = 0.9);
    assert!(TrackRecord::of(&promises, &facts(|id| if id < 170 { 100.0 } else { 2_000.0 }), None, None).drift.drifted);
}

#[test]
fn open_work_that_overruns_is_not_hidden_by_what_finished() {
    let promises: Vec<_> = (0..40)
        .map(|id| Promise { spent: Some(if id < 25 { 0.0 } else { 200.0 }), ..promise(id, 100.0, id) })
        .collect();
    let facts = (0..20).map(|id| (id.to_string(), Fact { actual: Some(100.0), ..Fact::default() }));
    let record = TrackRecord::of(&promises, &facts.collect(), None, None);
    let level = record.projects.levels[0];
    assert_eq!((level.hit, level.certain_misses, record.projects.open_share), (Some(1.0), 15, 0.5));
    assert_eq!((record.drift.sign, record.certain_misses.len()), (Sign::OpenWorkOverruns, 15));
}
