//! Each baseline learns what it should, and each kind of interval holds as well as it can.

use effortcast::history::TrainingSet;
use effortcast::import::{self, Describer, Options};
use effortcast::methods::{Caveat, Confidence, Progress};
use effortcast::model::{Forecast, Model, Recipe};
use serde_json::{Value, json};

use crate::tally::{Tally, method};
use crate::worlds::World;

fn fit(history: &TrainingSet, name: &str, params: Value) -> Model {
    Model::fit_bare(history, &Recipe { method: method(name, params), seed: 1 }, Progress::default().whole()).unwrap()
}

fn ask(file: &str, name: &str, params: Value, project: &[(&str, &str)]) -> Forecast {
    let options = Options {
        feature: file.lines().next().unwrap().split(',').skip(1).map(String::from).collect(),
        ..Options::for_target("effort")
    };
    let history = import::read(file.as_bytes(), &options).unwrap().history.training_set();
    fit(&history, name, params).forecast(&Describer::new(&history.columns).read(project.iter().copied()).unwrap())
}

const LINE: &str = "effort,x\n12,1\n19,2\n33,3\n38,4\n52,5\n61,6\n68,7\n83,8\n";

/// From `scipy.stats.linregress` and `t.ppf`, SciPy 1.17.1.
#[test]
fn least_squares_gives_the_classical_interval() {
    let interval = ask(LINE, "linear", json!({}), &[("x", "10")]).effort.interval(Confidence::new(0.95).unwrap());
    assert!((interval.lower - 93.1340).abs() < 1e-3 && (interval.upper - 108.3660).abs() < 1e-3, "{interval:?}");
}

#[test]
fn less_than_nothing_is_zero_with_a_warning() {
    let forecast = ask(LINE, "linear", json!({}), &[("x", "-5")]);
    assert!(forecast.point < 0.0 && forecast.effort.median() == 0.0 && forecast.caveats.contains(&Caveat::Negative));
}

#[test]
fn atlm_is_sound_when_columns_are_collinear_or_a_category_is_unseen() {
    let rows = (1..=24).map(|step| 1.3f64.powi(step)).zip(0..).map(|(size, row)| {
        let (kind, factor) = [("a", 2.0), ("b", 8.0)][row % 2];
        format!("{},{size},{},{kind},{kind},7\n", factor * size * [0.9, 1.0, 1.1][row % 3], 3.0 * size)
    });
    let file = format!("effort,size,copy,kind,same,site\n{}", rows.collect::<String>());
    let estimate = |kind| {
        ask(&file, "atlm", json!({}), &[("size", "50"), ("copy", "150"), ("kind", kind), ("same", kind), ("site", "7")])
            .point
    };
    for (kind, truth) in [("a", 100.0), ("b", 400.0), ("unseen", 200.0)] {
        assert!((estimate(kind) / truth - 1.0).abs() < 0.05, "{kind}: {}", estimate(kind));
    }
}

#[test]
fn neighbours_and_trees_give_means_of_past_projects() {
    assert_eq!(ask(LINE, "knn", json!({"k": 2}), &[("x", "2.4")]).point, 26.0);
    assert_eq!(ask(LINE, "tree", json!({"max_depth": 1, "min_leaf": 1, "min_error": 0}), &[("x", "7")]).point, 66.0);
}

#[test]
fn every_learner_tunes_itself_and_comes_near_the_truth() {
    let trial = World::Plain.trial(80, 300, 2);
    let mean_effort = trial.later.iter().map(|later| later.effort).sum::<f64>() / 300.0;
    let error = |estimate: &dyn Fn(&crate::worlds::Later) -> f64| {
        trial.later.iter().map(|later| (estimate(later) - later.effort).abs()).sum::<f64>()
    };
    for name in ["rvm", "atlm", "knn", "svr", "mlp", "tree", "linear", "log-linear"] {
        let params =
            if name == "mlp" { json!({"features": ["size"], "epochs": 100}) } else { json!({"features": ["size"]}) };
        let model = fit(&trial.history, name, params);
        assert!(error(&|later| model.forecast(&later.project).point) < 0.55 * error(&|_| mean_effort), "{name}");
    }
}

#[test]
fn intervals_from_errors_hold_and_those_from_bags_alone_do_not() {
    let tally = |interval: &str| {
        let teams = (0..8)
            .map(|seed| World::Plain.trial(150, 300, seed))
            .map(|trial| (fit(&trial.history, "log-linear", json!({"interval": interval})), trial.later));
        Tally::of_kind(&teams.collect::<Vec<_>>(), "")
    };
    tally("native").holds(0.03).is_narrow(0.3, 1.1);
    tally("empirical").holds(0.03).is_narrow(0.3, 1.1);
    tally("bdf").holds(0.03).is_narrow(0.3, 1.15);
    assert!(tally("bootstrap").held_at_95 < 0.5);
}

#[test]
fn a_bagged_line_is_sound_for_a_category_that_some_bags_lack() {
    let rows = (1..=60).map(|size| match size {
        30 => "300,30,rare\n".to_owned(),
        _ if size % 10 == 1 => format!("{},{size},\n", 15 * size),
        _ => format!("{},{size},{}\n", 10 * size + size % 3, ["a", "b"][size % 2]),
    });
    let file = format!("effort,size,kind\n{}", rows.collect::<String>());
    let estimate = ask(&file, "log-linear", json!({"bags": 50}), &[("size", "30"), ("kind", "rare")]).point;
    assert!((estimate / 300.0 - 1.0).abs() < 0.25, "{estimate}");
}
