//! Evaluations never see what they test, and their verdicts are right.

use effortcast::evaluation::{self, Evaluation, Fit, Plan, Scheme, Standing};
use effortcast::history::{Effort, Role, TrainingSet, Value};
use effortcast::import::{self, Options};
use effortcast::methods::Progress;
use effortcast::model::{Method, Model, Recipe};
use effortcast::present;
use serde_json::json;

use crate::tally::method;
use crate::worlds::World;

fn evaluate(history: &TrainingSet, scheme: Option<Scheme>, method: Method) -> Evaluation {
    let plan = Plan { scheme, methods: vec![method], ..Plan::default() };
    evaluation::run(history, &plan, &plan.splits(history).unwrap(), Progress::default().whole()).unwrap()
}

fn backtest(history: &TrainingSet) -> (Evaluation, String) {
    let evaluation = evaluate(history, None, Method::default());
    let words = present::verdict(&evaluation).join(" ");
    (evaluation, words)
}

/// Scaling, imputation, the choice of transforms, tuning and calibration would each be moved by these rows.
#[test]
fn all_preparation_and_tuning_happens_inside_the_training_rows() {
    let mut history = World::Gaps.trial(40, 0, 1).history;
    history.projects.iter_mut().zip(0..).for_each(|(project, id)| project.id = Some(id.to_string()));
    let mut altered = history.clone();
    for project in &mut altered.projects[30..] {
        project.effort = Effort::new(1e7 / project.effort.get()).unwrap();
    }
    for project in &mut altered.projects[31..] {
        project.values[..2].clone_from_slice(&[Value::Number(1e6), Value::Text("zig".into())]);
    }
    let scheme = Scheme::Holdout { test: (30..40).map(|id: i32| id.to_string()).collect() };
    for (name, params) in [
        ("synb-rvm", json!({})),
        ("synb-rvm-paper", json!({"bags": 3})),
        ("atlm", json!({"interval": "bdf"})),
        ("knn", json!({})),
        ("svr", json!({})),
        ("tree", json!({})),
    ] {
        let [before, after] = [&history, &altered]
            .map(|history| evaluate(history, Some(scheme.clone()), method(name, params.clone())).points.remove(0));
        assert_eq!((before.estimate, before.lower, before.upper), (after.estimate, after.lower, after.upper), "{name}");
        assert_ne!(before.actual, after.actual);
    }
}

#[test]
fn a_backtest_learns_only_from_work_that_finished_before() {
    let mut history = World::Tickets.trial(3_000, 0, 1).history;
    let date = history.column_with(Role::Date).unwrap();
    history.projects.reverse();
    history.projects[0].values[date] = Value::Missing;
    let splits = Plan { methods: vec![Method::default()], ..Plan::default() }.splits(&history).unwrap();
    let days = |rows: &[usize]| {
        rows.iter().map(|&row| history.projects[row].values[date].number().unwrap() as i64).collect::<Vec<_>>()
    };
    assert_eq!(splits.iter().map(|split| split.test.len()).sum::<usize>(), 1_500);
    assert!(splits.iter().all(|split| days(&split.train).iter().max() < days(&split.test).iter().min()));
}

#[test]
fn the_measures_are_those_of_the_papers() {
    let file = format!(
        "id,x,effort\n{}T1,1,5\nT2,1,10\nT3,1,40\n",
        (0..8).map(|row| format!("P{row},{row},{}\n", [5, 15][row % 2])).collect::<String>()
    );
    let history = import::read(file.as_bytes(), &Options::for_target("effort")).unwrap().history.training_set();
    let scheme = Scheme::Holdout { test: ["T1", "T2", "T3"].map(String::from).into() };
    // Every estimate is 10, so the errors are -5, 0 and 30.
    let scores = evaluate(&history, Some(scheme), method("linear", json!({"features": []}))).results.remove(0).scores;
    let guessing = 2.0 * (20.0 * 10.0 + 9.0 * 5.0 + 5.0 * 35.0 + 4.0 * 25.0 + 30.0) / 110.0;
    let expected = [35.0 / 3.0, 5.0, 1.75 / 3.0, 1.0 / 3.0, -0.25 / 3.0, 1.0 - 35.0 / 3.0 / guessing, 1.435_6];
    for (ours, expected) in
        [scores.mae, scores.mdae, scores.mmre, scores.pred30, scores.mean_re, scores.sa, scores.lsd.unwrap()]
            .into_iter()
            .zip(expected)
    {
        assert!((ours - expected).abs() < 1e-4, "{ours} is not {expected}");
    }
    assert_eq!((scores.levels.len(), scores.at(0.8).unwrap().hit), (12, 2.0 / 3.0));
    assert!(scores.at(0.9973).unwrap().score.is_none() && scores.undefined.contains_key("score"));
}

#[test]
fn the_verdict_tells_a_gain_in_accuracy_from_only_an_honest_range() {
    let mut history = World::Plain.trial(200, 0, 1).history;
    let (evaluation, words) = backtest(&history);
    assert_eq!(
        (evaluation.verdict.ranges, evaluation.verdict.against_no_model.accuracy),
        (Fit::Honest, Standing::Better)
    );
    assert!(words.starts_with("The model was more accurate than going by past efforts"), "{words}");

    // The size becomes the team's estimate: a fifth of the truth, and then all that can be known.
    history.columns[0].role = Role::Estimate;
    assert!(backtest(&history).1.starts_with("The model was more accurate than the team's own"));
    history
        .projects
        .iter_mut()
        .for_each(|project| project.values[0] = Value::Number(1.6f64.exp() * project.values[0].number().unwrap()));
    assert!(backtest(&history).1.contains("What it adds is a range. Its ranges held"));
}

#[test]
fn the_verdict_says_when_it_cannot_tell_and_when_the_model_is_no_good() {
    assert!(backtest(&World::Plain.trial(12, 0, 1).history).1.starts_with("The history is too short to tell"));
    let mut history = World::Plain.trial(150, 0, 1).history;
    let overconfident = evaluate(&history, None, method("atlm", json!({"interval": "bootstrap"})));
    assert!(present::verdict(&overconfident)[0].starts_with("Do not rely"));
    history.columns[0].role = Role::Ignored;
    assert!(backtest(&history).1.starts_with("The model is no better than the plain spread"));
}

#[test]
fn totals_get_a_verdict_of_their_own() {
    let (evaluation, words) = backtest(&World::Releases.trial(2_000, 0, 1).history);
    assert_eq!(evaluation.verdict.totals.map(|totals| (totals.count, totals.size)), Some((25, 40)));
    assert!(words.contains("Totals: 25 were tested, of about 40 items each"), "{words}");
}

#[test]
fn the_headline_gives_the_worst_of_items_and_totals() {
    let (mut evaluation, _) = backtest(&World::Plain.trial(200, 0, 1).history);
    let mut headline = |items: (f64, usize), totals: (f64, usize)| {
        let (verdict, of_totals) = (&mut evaluation.verdict, totals);
        (verdict.hit, verdict.projects) = items;
        verdict.totals.iter_mut().for_each(|totals| (totals.hit, totals.count) = of_totals);
        present::verdict(&evaluation)[0].clone()
    };
    assert!(headline((0.8, 200), (0.32, 25)).starts_with("Do not rely on this model's ranges for totals"));
    assert!(headline((0.8, 200), (0.6, 10)).ends_with("for totals there is too little to tell."));
    assert!(headline((0.8, 200), (0.8, 100)).ends_with("Its ranges held."));
    assert!(headline((0.0, 5), (0.8, 5)).starts_with("Do not rely"));
    assert!(headline((0.6, 10), (0.8, 5)).starts_with("The history is too short to tell"));
}

/// In the later half of the history, each period has a pace of its own, which nothing before it foretells.
#[test]
fn a_report_checks_in_time_order_and_so_agrees_with_the_backtest() {
    // The report of a long history is checked on a sample of it.
    for (past, name, within) in [(400, "synb-rvm", 0.06), (400, "log-linear", 0.06), (6_000, "synb-rvm", 0.15)] {
        let mut history = World::Releases.trial(past, 0, 2).history;
        for (row, project) in history.projects.iter_mut().enumerate().skip(past / 2) {
            let pace = [1.9, 0.6, 2.1, 0.5, 2.4][row * 10 / past - 5];
            project.effort = effortcast::history::Effort::new(project.effort.get() * pace).unwrap();
        }
        let recipe = Recipe { method: method(name, json!({})), seed: 0 };
        let report = Model::fit(&history, &recipe, &Progress::default()).unwrap().report;
        let (said, tested) = (report.held_out.levels[1].hit, evaluate(&history, None, recipe.method).verdict.hit);
        assert!(
            report.held_out.in_time_order && said < 0.6 && (said - tested).abs() < within,
            "{past} {name}: {said} {tested}"
        );
        assert!(present::summary(&report, None)[1].contains("so they are too narrow"));
    }
}
