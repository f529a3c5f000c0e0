//! What every method owes, on any history.

use effortcast::history::{Description, Effort, NumberRange, TrainingSet, Value};
use effortcast::import::{self, Dialect, Options};
use effortcast::methods::{Cancelled, Distribution, Progress};
use effortcast::model::{Grown, Learned, Model, Recipe};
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

fn fit(history: &TrainingSet, recipe: &Recipe) -> Model {
    Model::fit(history, recipe, &Progress::default()).unwrap().model
}

const PROBABILITIES: [f64; 9] = [1e-15, 1e-3, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999, 1.0 - 1e-15];

#[track_caller]
fn assert_sound(effort: &dyn Distribution) {
    let quantiles = PROBABILITIES.map(|probability| effort.quantile(probability));
    assert!(quantiles.is_sorted() && quantiles[0] >= 0.0 && quantiles[4].is_finite(), "{quantiles:?}");
    assert!((0.0..f64::MAX).contains(&effort.expected()));
}

fn stored_and_opened(model: &Model) -> Model {
    serde_json::from_str(&serde_json::to_string(model).unwrap()).unwrap()
}

#[test]
fn quantiles_and_probabilities_agree_and_survive_storage() {
    for (world, recipe) in WORLDS.iter().flat_map(|world| recipes().map(|recipe| (world, recipe))) {
        let trial = world.trial(50, 10, 0);
        let model = fit(&trial.history, &recipe);
        let reopened = stored_and_opened(&model);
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

/// The least mean that its quantiles up to 99% allow. One with no upper bound has no mean to compare with.
fn least_mean(effort: &dyn Distribution) -> f64 {
    let quantiles = (1..100).map(|percent| effort.quantile(f64::from(percent) / 100.0));
    if effort.quantile(1.0 - f64::EPSILON).is_finite() { quantiles.sum::<f64>() / 100.0 } else { 0.0 }
}

/// The laws of `docs/methods.md` that one distribution obeys by itself.
#[track_caller]
fn assert_lawful(effort: &dyn Distribution, spent: f64) {
    assert_sound(effort);
    assert!(effort.quantile(1e-9) >= spent && effort.expected() >= spent * (1.0 - 1e-9));
    assert!(effort.expected() >= 0.995 * least_mean(effort), "{} is below {}", effort.expected(), least_mean(effort));
    for probability in [0.05, 0.3, 0.5, 0.8, 0.95] {
        let quantile = effort.quantile(probability);
        let is_reached = effort.probability(quantile * (1.0 + 1e-8)) >= probability - 1e-3;
        let is_first = effort.probability(quantile * (1.0 - 1e-6) - 1e-12) <= probability + 1e-3;
        assert!(quantile.is_infinite() || is_reached && is_first, "{probability} at {quantile}");
    }
}

/// A team that logs exactly its estimate nine times in ten.
fn punctual_team() -> Model {
    let rows = (0..300).map(|row| {
        let estimate = [0.7, 3.0, 7.0, 14.0][row % 4];
        format!("{estimate},{}\n", if row % 11 == 0 { estimate * (row as f64).sin().exp() } else { estimate })
    });
    let file = format!("estimate,effort\n{}", rows.collect::<String>());
    fit(&import::read(file.as_bytes(), &Options::default()).unwrap().history.training_set(), &Recipe::default())
}

#[test]
fn an_estimate_that_is_usually_met_exactly_stays_so_under_way_and_in_a_total() {
    let model = punctual_team();
    let ticket = |estimate: f64, spent: f64| Description {
        values: vec![Value::Number(estimate), Value::Missing],
        spent,
        ..Description::default()
    };
    for estimate in [0.7, 3.0, 7.0, 14.0] {
        for spent in (0..=70).map(|step| (estimate * f64::from(step) / 70.0).min(estimate)) {
            let effort = model.forecast(&ticket(estimate, spent)).effort;
            assert!(effort.probability(estimate) > 0.88 && effort.median() == estimate, "{spent} of {estimate}");
            let grown = Grown { listed: effort, spent, share: 0.3 };
            assert!(grown.probability(grown.median()) > 0.88, "{spent} of {estimate}, with growth");
        }
    }
    let tickets = [ticket(0.7, 0.0), ticket(0.7, 0.6), ticket(7.0, 6.9)];
    let each_fits: f64 =
        tickets.iter().map(|one| model.forecast(one).effort.probability(one.values[0].number().unwrap())).product();
    assert!(model.total(&tickets).unwrap().probability(8.4) >= each_fits - 0.01);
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
                .install(|| serde_json::to_string(&fit(&history, recipe)).unwrap())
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
    assert!(Learned::from_stored(r#"{"format": 999}"#).unwrap_err().to_string().contains("newer"));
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
    #![proptest_config(ProptestConfig { cases: 66, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// `used` is how far each project has come, as a multiple of its median.
    #[test]
    fn every_method_obeys_the_laws_for_work_under_way_guesses_and_totals(
        world in prop::sample::select(&[World::Plain, World::Kinds, World::Skewed, World::Disasters, World::Gaps, World::Tickets][..]),
        past in prop::sample::select(&[10, 30, 120][..]),
        seed in 0..1_000u64,
        other in 1..11usize,
        used in prop::collection::vec(prop::sample::select(&[0.0, 0.1, 0.9, 1.0, 2.0, 5.0, 40.0][..]), 2..25),
    ) {
        let (trial, recipes) = (world.trial(past, used.len(), seed), recipes());
        for recipe in [&recipes[0], &recipes[other]] {
            let model = fit(&trial.history, recipe);
            let begun = trial.later.iter().zip(&used).map(|(later, used)| {
                Description { spent: used * model.forecast(&later.project).effort.median(), ..later.project.clone() }
            });
            let mut projects: Vec<_> = begun.collect();
            let guess = projects[0].values[0].number().map(|size| NumberRange { column: 0, low: size / 2.0, high: 2.0 * size });
            projects[0].guesses.extend(guess);
            let parts: Vec<_> = model.forecast_all(&projects).into_iter().map(|forecast| forecast.effort).collect();
            parts.iter().zip(&projects).for_each(|(effort, project)| assert_lawful(&**effort, project.spent));

            let Some(total) = model.total(&projects) else { continue };
            let summed = |figure: &dyn Fn(&dyn Distribution) -> f64| parts.iter().map(|part| figure(&**part)).sum::<f64>();
            assert_lawful(&*total, projects.iter().map(|project| project.spent).sum::<f64>() * (1.0 - 1e-9));
            prop_assert!((total.expected() / summed(&|part| part.expected()) - 1.0).abs() < 1e-9);
            prop_assert!(total.quantile(0.9) <= 1.25 * summed(&|part| part.quantile(0.9)));
            prop_assert!(total.quantile(0.1) >= 0.8 * summed(&|part| part.quantile(0.1)));
        }
    }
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
            labels: vec![name("tags")], text: vec![name("title")],
            dialect: Dialect { done: vec![name("(blank)")], ..Dialect::default() }, ..Options::for_target("effort")
        };
        let history = import::read(format!("x,y,quote,kind,tags,title,done,raised,effort\n{rows}").as_bytes(), &options).unwrap().history.training_set();
        prop_assume!(history.projects.iter().any(|project| project.effort != history.projects[0].effort));

        let mut projects: Vec<_> = history.projects.iter().take(4).map(Description::from).collect();
        projects.push(Description { values: vec![Value::Missing; history.columns.len()], days_open: Some(1e9), ..Description::default() });
        let strange = [("x", asked[0]), ("y", asked[1]), ("quote", asked[2].trim_start_matches('-')), ("kind", "new"), ("tags", "new")];
        projects.push(import::Describer::new(&history.columns).read(strange).unwrap());
        let [default, others @ ..] = recipes();
        for recipe in [default, others[order[1] % others.len()].clone()] {
            let model = stored_and_opened(&fit(&history, &recipe));
            projects.iter().for_each(|project| assert_sound(&*model.forecast(project).effort));
            model.total(&projects).into_iter().for_each(|total| assert_sound(&*total));
        }
    }
}

/// That includes the reduced models, which are fitted after the model is stored.
#[test]
fn a_stored_model_answers_by_its_own_priors() {
    let trial = crate::worlds::World::Plain.trial(80, 1, 3);
    let mut partial = trial.later[0].project.clone();
    let features = trial.history.columns.iter().enumerate().filter(|(_, column)| column.role.predicts());
    partial.unknown = features.map(|(place, _)| place).skip(1).collect();
    partial.unknown.iter().for_each(|&column| partial.values[column] = effortcast::history::Value::Missing);
    let retuned = effortcast::methods::synb::Priors { shape_prior_count: 1.0, displacement: 0.3, ..Default::default() };
    let [usual, own] =
        [Default::default(), retuned.into()].map(|method| fit(&trial.history, &Recipe { method, seed: 1 }));
    let reopened = stored_and_opened(&own);
    let bound = |model: &Model| model.forecast(&partial).effort.quantile(0.9);
    assert_eq!(bound(&reopened), bound(&own));
    assert_ne!(bound(&reopened), bound(&usual));
}
