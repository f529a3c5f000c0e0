//! Teams that have finished little or nothing.

use effortcast::history::{Column, Description, Effort, Kind, Project, Role, TimeUnit, TrainingSet, Value};
use effortcast::import::Describer;
use effortcast::methods::{Caveat, Confidence, Distribution, Progress};
use effortcast::model::{Method, Model, Recipe};
use effortcast::stats::random::{Random, stream};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::tally::{Tally, fit};

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// Its first column has this role. Effort is that figure, times the `factor`, with lognormal noise.
fn history(role: Role, count: usize, (factor, noise): (f64, f64), seed: u64) -> TrainingSet {
    let mut random = stream(seed, 0);
    let projects = (0..count).map(|_| {
        let size = (3.5 + 0.7 * normal(&mut random)).exp();
        let effort = Effort::new(size * factor * (noise * normal(&mut random)).exp()).unwrap();
        Project { id: None, effort, values: vec![Value::Number(size), Value::Missing] }
    });
    let target = Column { unit: Some(TimeUnit::Hours), ..Column::new("effort", Kind::Number, Role::Target) };
    let first =
        Column { unit: target.unit.filter(|_| role == Role::Estimate), ..Column::new("size", Kind::Number, role) };
    TrainingSet { columns: vec![first, target], projects: projects.collect() }
}

fn first(history: &TrainingSet, count: usize) -> TrainingSet {
    history.subset(&Vec::from_iter(0..count))
}

fn of_size(size: f64) -> Description {
    Description::of(&[Value::Number(size), Value::Missing])
}

fn fit_by(method: Method, history: &TrainingSet) -> Model {
    Model::fit_bare(history, &Recipe { method, seed: 0 }, Progress::default().whole()).unwrap()
}

/// The logs of the 80% range's ends and of the median.
fn figures(effort: &dyn Distribution) -> [f64; 3] {
    [0.1, 0.5, 0.9].map(|probability| effort.quantile(probability).ln())
}

#[test]
fn the_answer_moves_by_degrees_from_the_prior_to_the_teams_own_record() {
    let teams = Vec::from_iter((0..24).map(|seed| history(Role::Estimate, 40, (2.0, 0.25), seed)));
    let at = |count: usize| {
        let all = teams
            .par_iter()
            .map(|team| figures(&*fit_by(Method::default(), &first(team, count)).forecast(&of_size(33.0)).effort));
        all.reduce(|| [0.0; 3], |a, b| [0, 1, 2].map(|end| a[end] + b[end])).map(|sum| sum / 24.0 - 33f64.ln())
    };
    let path: Vec<_> = (0..=12).map(at).collect();
    let step = |count: usize| (0..3).map(|end| (path[count][end] - path[count - 1][end]).abs()).fold(0.0, f64::max);
    assert!(path[0][1].abs() < 1e-9 && path.is_sorted_by(|a, b| a[1] <= b[1] + 0.01), "{path:?}");
    assert!(path[7][1] > 1.5f64.ln() && step(8) < 0.15 && (1..=12).all(|count| step(count) < 0.3), "{path:?}");
    let [lower, median, upper] = at(40);
    assert!(
        (median - 2f64.ln()).abs() < 0.05 && upper - lower < 1.15 * 2.0 * 1.2816 * 0.25,
        "{lower} {median} {upper}"
    );
}

#[test]
fn ranges_hold_across_teams_that_differ_in_bias_and_in_spread() {
    for count in [0, 1, 3, 7, 8, 15] {
        let results = (0..300).into_par_iter().flat_map_iter(|seed| {
            let mut random = stream(seed, 1);
            let team = ((0.25 * normal(&mut random)).exp(), 0.6 * (0.35 * normal(&mut random)).exp());
            let all = history(Role::Estimate, count + 10, team, seed);
            let model = fit_by(Method::default(), &first(&all, count));
            let later = all.projects.into_iter().skip(count);
            later.map(move |project| (model.forecast(&Description::from(&project)).effort, project.effort.get()))
        });
        Tally::of(results.collect::<Vec<_>>()).holds(0.06);
    }
}

#[test]
fn features_that_matter_soon_outweigh_the_prior() {
    let mut team = history(Role::Estimate, 30, (1.0, 0.1), 0);
    team.columns.push(Column::new("kind", Kind::Category, Role::Feature));
    for (project, (kind, factor)) in
        team.projects.iter_mut().zip([("routine", 1.0), ("research", 3.0)].into_iter().cycle())
    {
        project.values.push(Value::Text(kind.into()));
        project.effort = Effort::new(project.effort.get() * factor).unwrap();
    }
    let project = Description::of(&[Value::Number(33.0), Value::Missing, Value::Text("research".into())]);
    let range = fit(&team).forecast(&project).effort.interval(Confidence::USUAL);
    assert!(range.lower > 80.0 && range.upper < 125.0, "{range:?}");
}

#[test]
fn a_team_that_logs_whole_days_is_not_promised_half_of_one() {
    let least = |step: f64, estimate: f64| {
        let mut team = history(Role::Estimate, 4, (1.0, 0.0), 0);
        for (project, (estimate, effort)) in
            team.projects.iter_mut().zip([(1.0, 1.0), (2.0, 3.0), (1.0, 2.0), (3.0, 2.0)])
        {
            (project.values[0], project.effort) = (Value::Number(step * estimate), Effort::new(step * effort).unwrap());
        }
        fit(&team).forecast(&of_size(step * estimate)).effort.quantile(0.05) / step
    };
    assert!((least(1.0, 1.0) - 1.0).abs() < 0.02 && least(1.0, 0.4) < 0.3);
    // Four figures in whole weeks of 40 hours may well be chance.
    assert!(least(40.0, 1.0) < 0.8);
}

#[test]
fn three_points_can_widen_the_range_and_never_narrow_it() {
    let model = Model::without_history(Column::of_no_history(None).into());
    let range = |pairs: &[(&str, &str)]| {
        let project = Describer::new(model.columns()).read(pairs.iter().copied()).unwrap();
        model.forecast(&project).effort.interval(Confidence::USUAL)
    };
    let one = range(&[("estimate", "40")]);
    assert_eq!(range(&[("optimistic", "38"), ("likely", "40"), ("pessimistic", "42")]), one);
    let wide = range(&[("optimistic", "10"), ("likely", "20"), ("pessimistic", "150")]);
    assert!((wide.lower - 10.0).abs() < 0.1 && (wide.upper - 150.0).abs() < 1.0, "{wide:?}");
    let low = range(&[("optimistic", "1"), ("likely", "44.75"), ("pessimistic", "60")]);
    assert!((low.lower - 1.0).abs() < 0.05 && (low.upper / one.upper - 1.0).abs() < 0.02, "{low:?}");
}

#[test]
fn a_borrowed_model_allows_for_the_difference_and_gives_way_to_the_team() {
    let lender = fit(&history(Role::Feature, 200, (5.0, 0.3), 0));
    let width = |effort: &dyn Distribution| figures(effort)[2] - figures(effort)[0];
    let for_another = lender.for_another_team("a").unwrap().forecast(&of_size(33.0));
    assert!(width(&*for_another.effort) > 1.5 * width(&*lender.forecast(&of_size(33.0)).effort));
    assert!(
        matches!(&for_another.caveats[..], [Caveat::ShortHistory { projects: 0, lender: Some(name), .. }] if &**name == "a")
    );

    for count in [1, 4, 12] {
        let results = (0..150).into_par_iter().flat_map_iter(|seed| {
            let all =
                history(Role::Feature, count + 10, (5.0 * (0.5 * normal(&mut stream(seed, 1))).exp(), 0.3), seed + 1);
            let model =
                fit_by(Method::default().borrowing(lender.lend("a", &all.columns).unwrap()), &first(&all, count));
            let later = all.projects.into_iter().skip(count);
            later.map(move |project| (model.forecast(&Description::from(&project)).effort, project.effort.get()))
        });
        Tally::of(results.collect::<Vec<_>>()).holds(0.08).is_narrow(0.3, if count == 1 { 1.8 } else { 1.4 });
    }
}

#[test]
fn a_borrowed_model_is_converted_to_the_teams_unit() {
    let lent = history(Role::Estimate, 300, (1.5, 0.2), 0);
    let mut own = history(Role::Estimate, 2, (1.5, 0.2), 1);
    let in_unit =
        |own: &TrainingSet| fit_by(Method::default().borrowing(fit(&lent).lend("a", &own.columns).unwrap()), own);
    let in_hours = in_unit(&own).forecast(&of_size(32.0)).effort.median();
    own.columns.iter_mut().for_each(|column| column.unit = Some(TimeUnit::Days));
    for project in &mut own.projects {
        project.values[0] = Value::Number(project.values[0].number().unwrap() / 8.0);
        project.effort = Effort::new(project.effort.get() / 8.0).unwrap();
    }
    let stored = serde_json::to_string(&in_unit(&own)).unwrap();
    let in_days = serde_json::from_str::<Model>(&stored).unwrap().forecast(&of_size(4.0)).effort.median();
    assert!(
        (8.0 * in_days / in_hours - 1.0).abs() < 1e-6 && (in_hours / 48.0 - 1.0).abs() < 0.2,
        "{in_days} {in_hours}"
    );
}
