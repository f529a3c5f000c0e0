//! What every method owes, on any history.

use effortcast::history::{Description, Effort, History, Value};
use effortcast::import::{self, Options};
use effortcast::methods::{Cancelled, Distribution, Model, Progress, Recipe};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use serde_json::json;

use crate::tally::method;
use crate::worlds::{WORLDS, World};

/// Every learner, and every kind of interval.
fn recipes() -> [Recipe; 11] {
    let methods = [
        ("synb-rvm", json!({})),
        ("synb-rvm-paper", json!({"width": 2, "bags": 6, "displacement": 0.1, "prune": 0.2, "combine": "hist1d"})),
        ("rvm", json!({"width": 2, "bags": 3})),
        ("atlm", json!({"bags": 4, "interval": "empirical"})),
        ("knn", json!({"k": 3, "bags": 5, "interval": "bootstrap"})),
        ("svr", json!({"cost": 1, "epsilon": 0.1})),
        ("mlp", json!({"learning_rate": 0.1, "momentum": 0.3, "epochs": 10, "hidden": 3})),
        ("tree", json!({"max_depth": 6, "min_error": 0.01, "bags": 2})),
        ("linear", json!({"bags": 2})),
        ("log-linear", json!({"bags": 2, "categories": false})),
        ("log-linear", json!({"interval": "bdf"})),
    ];
    methods.map(|(name, params)| Recipe { method: method(name, params), seed: 3 })
}

fn fit(history: &History, recipe: &Recipe) -> Model {
    Model::fit(history, recipe, &Progress::default()).unwrap().model
}

const PROBABILITIES: [f64; 9] = [1e-15, 1e-3, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999, 1.0 - 1e-15];

#[track_caller]
fn assert_sound(effort: &dyn Distribution) {
    let quantiles = PROBABILITIES.map(|probability| effort.quantile(probability));
    assert!(quantiles.is_sorted() && quantiles[0] >= 0.0 && quantiles[4].is_finite(), "{quantiles:?}");
    assert!((0.0..f64::MAX).contains(&effort.expected()));
}

#[test]
fn quantiles_and_probabilities_agree_and_survive_storage() {
    for (world, recipe) in WORLDS.iter().flat_map(|world| recipes().map(|recipe| (world, recipe))) {
        let trial = world.trial(50, 10, 0);
        let model = fit(&trial.history, &recipe);
        let reopened = Model::from_stored(&model.to_stored().unwrap()).unwrap();
        for later in &trial.later {
            let [effort, again] = [&model, &reopened].map(|model| model.forecast(&later.project).effort);
            assert_sound(&*effort);
            for probability in &PROBABILITIES[1..8] {
                let quantile = effort.quantile(*probability);
                assert_eq!(quantile, again.quantile(*probability));
                let reached = effort.probability(quantile * (1.0 - 1e-7) - 1e-12) - 1e-6
                    ..=effort.probability(quantile * (1.0 + 1e-7)) + 1e-6;
                assert!(
                    quantile.is_infinite() || reached.contains(probability),
                    "{world:?}: {reached:?} lacks {probability}"
                );
            }
        }
    }
}

#[test]
fn one_seed_gives_one_model_whatever_the_thread_count() {
    let history = World::Tickets.trial(300, 0, 0).history;
    for recipe in recipes() {
        let on = |threads, recipe: &Recipe| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| fit(&history, recipe).to_stored().unwrap())
        };
        assert!(on(1, &recipe) == on(5, &recipe));
        assert!(on(2, &recipe) != on(2, &Recipe { seed: 4, ..recipe.clone() }));
    }
}

#[test]
fn the_unit_of_effort_changes_nothing_else() {
    let trial = World::Curved.trial(80, 20, 0);
    let mut in_seconds = trial.history.clone();
    in_seconds
        .projects
        .iter_mut()
        .for_each(|project| project.effort = Effort::new(project.effort.get() * 3_600.0).unwrap());
    for recipe in recipes() {
        let models = [&trial.history, &in_seconds].map(|history| fit(history, &recipe));
        for later in &trial.later {
            let [hours, seconds] = models.each_ref().map(|model| model.forecast(&later.project).effort.quantile(0.9));
            assert!(seconds == hours || (seconds - 3_600.0 * hours).abs() <= 1e-4 * seconds, "{hours} {seconds}");
        }
    }
}

#[test]
fn progress_reaches_its_end_and_a_fit_can_be_cancelled() {
    let history = World::Tickets.trial(60, 0, 0).history;
    for recipe in recipes() {
        let progress = Progress::default();
        Model::fit(&history, &recipe, &progress).unwrap();
        assert!(progress.fraction() > 0.999, "{recipe:?}");
        progress.cancel();
        assert_eq!(Model::fit(&history, &recipe, &progress).unwrap_err(), Cancelled);
    }
}

#[test]
fn a_model_from_a_newer_version_is_refused() {
    assert!(Model::from_stored(r#"{"format": 999}"#).unwrap_err().to_string().contains("newer"));
}

/// Mostly repeats, with gaps and extremes.
fn awkward_number() -> impl Strategy<Value = &'static str> + Clone {
    prop::sample::select(
        ["1", "1", "1", "2", "2", "1.0000000001", "0", "-3", "", "250", "1e29", "-1e29", "1e-29"].as_slice(),
    )
}

fn awkward_row() -> impl Strategy<Value = String> {
    let pick = |cells: &'static [&'static str]| prop::sample::select(cells);
    let words = || pick(&["", "a", "a", "b", "a;b", "é ü", "."]);
    let day = || pick(&["", "1900-01-01", "2026-01-01", "2026-01-02", "2026-01-09", "2026-05-01", "2200-01-01"]);
    let effort = pick(&["1", "1", "1", "2", "250", "1.0000000001", "1e29", "1e-29"]);
    ([(); 3].map(|()| awkward_number()), [(); 3].map(|()| words()), [day(), day()], effort).prop_map(
        |(numbers, words, days, effort)| format!("{},{effort}\n", [&numbers[..], &words, &days].concat().join(",")),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_history_makes_a_nan_or_a_negative_effort(
        rows in prop::collection::vec(awkward_row(), 8..40),
        order in prop::collection::vec(0..40usize, 8..60),
        asked in [awkward_number(), awkward_number(), awkward_number()],
    ) {
        let rows: String = order.iter().map(|row| rows[row % rows.len().min(order[0] + 2)].as_str()).collect();
        let name = |name: &str| name.to_owned();
        let options = Options {
            estimate: Some(name("quote")), date: Some(name("done")), created: Some(name("raised")),
            labels: vec![name("tags")], text: vec![name("title")], ..Options::for_target("effort")
        };
        let history = import::read(format!("x,y,quote,kind,tags,title,done,raised,effort\n{rows}").as_bytes(), &options).unwrap().history;
        prop_assume!(history.projects.iter().any(|project| project.effort != history.projects[0].effort));

        let mut projects: Vec<_> = history.projects.iter().take(4).map(Description::from).collect();
        projects.push(Description { values: vec![Value::Missing; history.columns.len()], days_open: Some(1e9), ..Description::default() });
        let strange = [("x", asked[0]), ("y", asked[1]), ("quote", asked[2].trim_start_matches('-')), ("kind", "new"), ("tags", "new")];
        projects.push(import::Describer::new(&history.columns).read(strange).unwrap());
        let [default, others @ ..] = recipes();
        for recipe in [default, others[order[1] % others.len()].clone()] {
            let model = Model::from_stored(&fit(&history, &recipe).to_stored().unwrap()).unwrap();
            projects.iter().for_each(|project| assert_sound(&*model.forecast(project).effort));
            model.total(&projects).into_iter().for_each(|total| assert_sound(&*total));
        }
    }
}
