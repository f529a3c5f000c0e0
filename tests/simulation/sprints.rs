//! A table of sprints, from a team whose velocity is known.

use effortcast::import::{self, Describer, Options};
use effortcast::methods::{Confidence, Progress};
use effortcast::model::{Model, Recipe};
use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::Gamma;

fn learned(points: impl Iterator<Item = f64>) -> Model {
    let rows: String = points.zip(1..).map(|(points, sprint)| format!("{sprint},{points:.0},50\n")).collect();
    let history = import::read(format!("sprint,points,person_days\n{rows}").as_bytes(), &Options::default())
        .unwrap()
        .history
        .training_set();
    Recipe::default().method.accepts_projects(&history.columns, &history.projects).unwrap();
    Model::fit(&history, &Recipe::default(), &Progress::default()).unwrap().model
}

fn described(model: &Model, points: f64) -> effortcast::history::Description {
    Describer::new(model.columns()).read([("points", points.to_string())]).unwrap()
}

#[test]
fn a_team_of_fixed_size_is_learned_and_its_empty_sprints_count() {
    let model = learned([30.0; 9].into_iter().chain([0.0; 3]));
    let effort = model.forecast(&described(&model, 270.0)).effort;
    assert!((effort.median() / 600.0 - 1.0).abs() < 0.03, "{}", effort.median());
    let parts = model.total(&vec![described(&model, 3.0); 90]).unwrap();
    assert!((parts.median() / effort.median() - 1.0).abs() < 0.05, "{}", parts.median());
}

#[test]
fn a_range_over_many_sprints_holds_and_is_narrower_than_that_of_one() {
    let (mut held, mut narrowing) = (0.0, 0.0);
    for seed in 0..200 {
        let mut random = stream(seed, 0);
        let mut sprints = std::iter::repeat_with(|| random.sample(Gamma::new(12.0, 2.5).unwrap()));
        let model = learned(sprints.by_ref().take(15));
        let [one, many] = [30.0, sprints.take(10).sum()]
            .map(|points| model.forecast(&described(&model, points)).effort.interval(Confidence::USUAL));
        held += f64::from(many.holds(500.0)) / 200.0;
        narrowing += (many.upper / many.lower).ln() / (one.upper / one.lower).ln() / 200.0;
    }
    assert!((0.75..0.9).contains(&held) && narrowing < 0.5, "{held} {narrowing}");
}
