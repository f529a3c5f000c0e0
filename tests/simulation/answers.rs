//! Work under way, guessed sizes, reasons, precedents, and where a total's risk lies.

use effortcast::history::{Description, NumberRange, Value};
use effortcast::import::{Describer, Options, read};
use effortcast::methods::{Caveat, Progress};
use effortcast::model::{Model, Precedents, Recipe, Trained, Why};
use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::tally::{Tally, fit, method, teams};
use crate::worlds::{RELEASE, World};

/// Effort is ten times `size` times `screens`, and three times that in `cobol`, with a noise of 0.1.
fn team() -> (Trained, Precedents) {
    let mut random = stream(3, 0);
    let rows = (1..=300).map(|id| {
        let [size, screens, colour] = [(); 3].map(|()| random.random_range(1.0..6.0f64).exp());
        let (language, factor) = [("go", 1.0), ("java", 1.0), ("cobol", 3.0)][id % 3];
        let effort = 10.0 * size * screens * factor * (0.1 * random.sample::<f64, _>(StandardNormal)).exp();
        format!("P{id},{size:.1},{screens:.1},{colour:.1},{language},{effort:.0}\n")
    });
    let file = format!("id,size,screens,colour,language,effort\n{}", rows.collect::<String>());
    let history = read(file.as_bytes(), &Options::for_target("effort")).unwrap().history.training_set();
    let trained = Model::fit(&history, &Recipe::default(), &Progress::default()).unwrap();
    let precedents = Precedents::new(history, &trained.report.drivers);
    (trained, precedents)
}

fn describe(model: &Model, size: &str, screens: &str, language: &str) -> Description {
    Describer::new(model.columns())
        .read([("size", size), ("screens", screens), ("colour", "30"), ("language", language)])
        .unwrap()
}

/// Each project is looked at when it has used a random multiple of its estimate, if it is still open then.
#[test]
fn work_under_way_is_forecast_as_well_as_new_work() {
    for world in [World::Plain, World::Skewed, World::Tickets] {
        let (mut random, mut results) = (stream(1, 0), Vec::new());
        for (model, later) in teams(world, 800, 600, 4) {
            for later in later {
                let spent = model.forecast(&later.project).effort.median() * random.random_range(0.3..2.0);
                let effort = model.forecast(&Description { spent, ..later.project }).effort;
                assert!(effort.quantile(1e-9) >= spent && effort.expected() >= spent);
                results.extend((later.effort > spent).then_some((effort, later.effort)));
            }
        }
        let tally = Tally::of(results).holds(0.05);
        assert!((tally.expected_over_actual - 1.0).abs() < 0.12, "{world:?}: {tally:?}");
    }
}

#[test]
fn the_more_is_spent_the_more_it_will_take_with_no_jump_and_no_end() {
    let model = team().0.model;
    let project = describe(&model, "20", "20", "go");
    let forecast = |spent| model.forecast(&Description { spent, ..project.clone() });
    let figures = |spent| {
        let effort = forecast(spent).effort;
        [effort.quantile(0.1), effort.median(), effort.quantile(0.9), effort.expected()]
    };
    let mut before = figures(0.0);
    assert!(before.iter().zip(figures(1.0)).all(|(fresh, begun)| (begun / fresh - 1.0).abs() < 1e-3));
    for spent in (0..150).map(|step| 2_000.0 * 1.03f64.powi(step)) {
        let now = figures(spent);
        assert!(
            now.iter().zip(before).all(|(now, before)| (0.999..1.08).contains(&(now / before))),
            "{spent}: {before:?} {now:?}"
        );
        assert!(now[0] > spent && (forecast(spent).effort.probability(now[2]) - 0.9).abs() < 1e-6, "{spent}: {now:?}");
        before = now;
    }
    assert_eq!((forecast(4_100.0).caveats, forecast(40_000.0).caveats), (vec![], vec![Caveat::Overrun]));
    assert!(figures(40_000.0)[2] > 1.2 * 40_000.0, "work that is ten times over is not nearly done");
}

#[test]
fn every_method_answers_soundly_for_guesses_and_work_under_way() {
    let trial = World::Plain.trial(60, 1, 0);
    let column = trial.history.columns.iter().position(|column| column.name == "size").unwrap();
    let params =
        [("synb-rvm", "{}"), ("rvm", r#"{"width": 2}"#), ("linear", r#"{"interval": "bdf"}"#), ("knn", r#"{"k": 3}"#)];
    for (name, params) in params {
        let recipe = Recipe { method: method(name, params.parse().unwrap()), seed: 0 };
        let model = Model::fit(&trial.history, &recipe, &Progress::default()).unwrap().model;
        for (spent, (low, high)) in
            [0.0, 1e-9, 300.0, 1e30].into_iter().zip([(1e-30, 1e30), (-5.0, 5.0), (0.0, 90.0), (10.0, 20.0)])
        {
            let project = Description {
                spent,
                guesses: vec![NumberRange { column, low, high }],
                ..trial.later[0].project.clone()
            };
            let effort = model.forecast(&project).effort;
            let quantiles = [1e-9, 0.1, 0.5, 0.9, 1.0 - 1e-12].map(|probability| effort.quantile(probability));
            assert!(
                quantiles.is_sorted() && quantiles[0] >= spent && quantiles[2].is_finite(),
                "{name} {spent}: {quantiles:?}"
            );
            assert!(
                effort.expected().is_finite() && (0.0..=1.0).contains(&effort.probability(400.0)),
                "{name} {spent}"
            );
        }
    }
}

#[test]
fn a_total_under_way_holds_and_is_never_less_than_what_is_spent() {
    let (mut random, mut results) = (stream(2, 0), Vec::new());
    for (model, later) in teams(World::Releases, 1_600, 30 * RELEASE, 8) {
        for release in later.chunks(RELEASE) {
            let begun = release.iter().filter_map(|later| {
                let spent = model.forecast(&later.project).effort.median() * random.random_range(0.0..0.8);
                (later.effort > spent).then(|| (Description { spent, ..later.project.clone() }, later.effort))
            });
            let (projects, efforts): (Vec<_>, Vec<_>) = begun.unzip();
            let total = model.total(&projects).unwrap();
            assert!(total.quantile(1e-9) > projects.iter().map(|project| project.spent).sum());
            results.push((total, efforts.iter().sum()));
        }
    }
    Tally::of(results).holds(0.1);
}

/// A range of 1 to 4 has a deviation of 0.541 in log size, and effort is in proportion to size.
#[test]
fn guesses_widen_the_interval_by_just_what_they_leave_open() {
    let model = team().0.model;
    let spread = |size, screens| {
        let effort = model.forecast(&describe(&model, size, screens, "go")).effort;
        assert!((effort.median() / 4_000.0 - 1.0).abs() < 0.06, "{size} {screens}: {}", effort.median());
        (effort.quantile(0.9) / effort.quantile(0.1)).ln() / (2.0 * 1.2816)
    };
    let known = spread("20", "20");
    assert_eq!(spread("20..20", "20"), known);
    assert!((spread("19.9..20.1", "20") / known - 1.0).abs() < 0.01);
    assert!((spread("10..40", "20") / known.hypot(0.541) - 1.0).abs() < 0.05);
    let both = spread("10..40", "10..40");
    assert!((both / known.hypot(0.765) - 1.0).abs() < 0.07, "{both} {known}");
    let caveats = model.forecast(&describe(&model, "100..900", "20", "go")).caveats;
    assert!(matches!(caveats[..], [Caveat::OutOfRange { value, .. }] if value == 900.0), "{caveats:?}");
}

#[test]
fn the_reasons_are_the_true_effects_and_multiply_out() {
    let (Trained { model, .. }, precedents) = team();
    let project = describe(&model, "200", "8", "cobol");
    let estimate = model.forecast(&project).effort.median();
    let why = Why::of(&model, &precedents, &project, estimate).unwrap();
    // Against the typical project, whose size and screens are e^3.5 and whose language has a factor of ∛3.
    let truth = [("size", 200.0 / 33.1), ("screens", 8.0 / 33.1), ("language", 3.0 / 1.442)];
    assert_eq!(why.factors.len(), 3, "{why:?}");
    for (push, (feature, factor)) in why.factors.iter().zip(truth) {
        assert!(push.feature == feature && (push.factor / factor).ln().abs() < 0.25, "{why:?}");
    }
    let product = why.factors.iter().fold(why.typical * why.rest, |effort, push| effort * push.factor);
    assert!((product / estimate - 1.0).abs() < 1e-9, "{why:?}");
}

/// Point masses, blanks, unknown features and work under way once all ended up in the rest.
#[test]
fn the_reasons_add_up_and_leave_next_to_nothing_unexplained() {
    for world in [World::Tickets, World::Telling, World::Gaps, World::Skewed, World::WholeDays] {
        let trial = world.trial(300, 12, 0);
        let Trained { model, report } = Model::fit(&trial.history, &Recipe::default(), &Progress::default()).unwrap();
        let precedents = Precedents::new(trial.history, &report.drivers);
        for (number, later) in trial.later.into_iter().enumerate() {
            let mut project = Description { spent: later.effort * (number % 3) as f64 / 2.0, ..later.project };
            project.share_complete = (number % 6 == 1).then_some(0.3);
            if number % 2 == 0 {
                (project.values[0], project.unknown) = (Value::Missing, vec![0]);
            }
            let estimate = model.forecast(&project).effort.median();
            let why = Why::of(&model, &precedents, &project, estimate).unwrap();
            let sum = why.typical + why.rest_effort + why.factors.iter().map(|reason| reason.effort).sum::<f64>();
            assert!((sum / estimate - 1.0).abs() < 1e-9 && why.rest.ln().abs() < 0.015, "{world:?}: {why:?}");
            assert!(why.factors.iter().all(|reason| (reason.effort > 0.0) == (reason.factor > 1.0)), "{why:?}");
        }
    }
}

/// Each project is asked about when a third of it is really done. What it says is left is out by a factor, and too low.
#[test]
fn a_reported_share_narrows_the_range_and_that_still_holds() {
    let teams = teams(World::Kinds, 300, 300, 3);
    let tally = |is_reported: bool| {
        let mut random = stream(0, 0);
        let later = teams.iter().flat_map(|(model, later)| later.iter().map(move |later| (model, later)));
        Tally::of(later.filter_map(|(model, later)| {
            // When it is asked about must not depend on what it will take.
            let spent = model.forecast(&later.project).effort.median() / 3.0;
            let said = (later.effort - spent) * (-0.2 + 0.55 * random.sample::<f64, _>(StandardNormal)).exp();
            let share_complete = is_reported.then_some(spent / (spent + said));
            let project = Description { spent, share_complete, ..later.project.clone() };
            (later.effort > spent).then(|| (model.forecast(&project).effort, later.effort))
        }))
    };
    let (without, with) = (tally(false), tally(true).holds(0.05));
    assert!(with.width < 0.75 * without.width, "{with:?} {without:?}");
}

#[test]
fn similar_projects_are_alike_in_what_matters() {
    let (Trained { model, .. }, precedents) = team();
    let past = &precedents.history().projects[17];
    assert_eq!(precedents.nearest(&past.values, 3)[0].id, past.id);
    let nearest = precedents.nearest(&describe(&model, "30", "30", "cobol").values, 5);
    assert!(
        nearest
            .iter()
            .all(|similar| similar.features["language"] == "cobol" && (similar.effort / 27_000.0).ln().abs() < 1.0),
        "{nearest:?}"
    );
    assert_eq!(precedents.nearest(&past.values, 1_000).len(), 300);
    assert_eq!(precedents.nearest(&vec![Value::Missing; past.values.len()], 5), []);
}

#[test]
fn risk_lies_with_the_uncertain_and_a_budget_reaches_as_far_as_the_totals_say() {
    let trial = World::Kinds.trial(400, 30, 0);
    let (model, projects) =
        (fit(&trial.history), trial.later.iter().map(|later| later.project.clone()).collect::<Vec<_>>());
    let forecasts: Vec<_> = projects.iter().map(|project| model.forecast(project)).collect();
    let sum = effortcast::model::Sum::of(&forecasts).unwrap();
    let shares = sum.risk_shares();
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    let of_research = |of: &dyn Fn(usize) -> f64| {
        (0..30).filter(|&place| trial.later[place].kind == "research").map(of).sum::<f64>()
            / (0..30).map(of).sum::<f64>()
    };
    assert!(of_research(&|place| shares[place]) > of_research(&|place| forecasts[place].effort.median()) + 0.15);

    for count in [1, 7, 30] {
        let needed = model.total(&projects[..count]).unwrap().quantile(0.85);
        assert_eq!([needed, 0.9999 * needed].map(|budget| sum.reach(budget, 0.85, 0.0)), [count, count - 1]);
        assert_eq!(sum.reach(1.5001 * needed, 0.85, 0.5), count);
    }
}

#[test]
fn where_effort_is_logged_in_whole_days_so_are_the_ranges_and_a_whole_budget_has_its_true_odds() {
    let (model, later) = &teams(World::WholeDays, 1_500, 3_000, 1)[0];
    let shortest = Vec::from_iter(later.iter().filter(|later| later.kind == "one day"));
    let effort = model.forecast(&shortest[0].project).effort;
    assert_eq!([effort.quantile(0.1), effort.quantile(0.9)], [1.0, 2.0]);
    for budget in [0.9, 1.0, 2.0, 2.9] {
        let within = shortest.iter().filter(|later| later.effort <= budget).count() as f64 / shortest.len() as f64;
        assert!(
            (effort.probability(budget) - within).abs() < 0.05,
            "{budget}: {} {within}",
            effort.probability(budget)
        );
    }
}
