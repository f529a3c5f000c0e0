//! The experiment behind Tables 8, 9 and 14 of Song, Minku and Yao. As there, each method's setting is the one
//! that does best on the test folds themselves, which flatters it.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::outcomes::Outcomes;
use super::scores::{Scores, lsd};
use super::{Character, Plan};
use crate::history::TrainingSet;
use crate::methods::{Cancelled, MethodName, Subtask};
use crate::model::{Method, MethodSpec, Recipe};
use crate::research::BAGS;
use crate::stats::splits::Split;
use crate::stats::summary::mean;

/// One of the paper's methods on one history.
#[derive(Clone, Debug, Serialize)]
pub struct PaperRow {
    /// As the paper calls it.
    pub name: &'static str,
    pub params: Map<String, Value>,
    #[serde(flatten)]
    pub scores: Scores,
    /// Without the estimates that have no logarithm.
    pub lsd_of_positive: f64,
}

struct Experiment<'a> {
    history: &'a TrainingSet,
    plan: &'a Plan,
    splits: &'a [Split],
    share: Subtask<'a>,
}

/// The `splits` are those of the plan, whose own methods are not used.
pub fn reproduce(
    history: &TrainingSet,
    plan: &Plan,
    splits: &[Split],
    share: Subtask,
) -> Result<(Vec<PaperRow>, Character), Cancelled> {
    use MethodName::{Atlm, Knn, Mlp, Rvm, Svr, SynbRvmPaper, Tree};
    let experiment = Experiment { history, plan, splits, share };
    let rvm = experiment.best(Rvm, json!({}), 0.05)?;
    let synb = experiment.best(SynbRvmPaper, json!({"width": rvm.params["width"]}), 0.2)?;
    let [knn, svr, tree] = [Knn, Svr, Tree].map(|method| experiment.best(method, json!({}), 0.02));
    let (knn, svr, tree, mlp) = (knn?, svr?, tree?, experiment.best(Mlp, json!({}), 0.3)?);
    let atlm = MethodSpec { method: Atlm, params: Map::new() };
    let ablated = |changes: Value| changed(&changed(&synb, json!({"combine": "hist1d"})), changes);
    let bagged = |learner: &MethodSpec| {
        BAGS.map(|bags| changed(learner, json!({"bags": bags, "interval": "bootstrap"}))).to_vec()
    };
    let methods = [
        ("SynB-RVM_SpMn", vec![changed(&synb, json!({"combine": "mean"}))]),
        ("SynB-RVM_1Dhist", vec![ablated(json!({}))]),
        ("SynB-RVM_2Dhist", vec![changed(&synb, json!({"combine": "hist2d"}))]),
        ("RVM", vec![rvm.clone()]),
        ("EmpRVM", vec![changed(&rvm, json!({"interval": "empirical"}))]),
        ("BtstrpRVM", bagged(&rvm)),
        ("EmpATLM", vec![changed(&atlm, json!({"interval": "empirical"}))]),
        ("BtstrpATLM", bagged(&atlm)),
        ("kNN", vec![knn]),
        ("SVR", vec![svr.clone()]),
        ("MLP", vec![mlp]),
        ("RT", vec![tree.clone()]),
        ("Bag-RT", bagged(&tree)),
        ("Bag-SVR", bagged(&svr)),
        ("rmSyn", vec![ablated(json!({"displacement": 0}))]),
        ("rmPru", vec![ablated(json!({"prune": 0, "pruning": false}))]),
        ("rmAll", vec![ablated(json!({"displacement": 0, "prune": 0, "pruning": false}))]),
    ];
    let part = 0.39 / methods.iter().map(|(_, settings)| settings.len()).sum::<usize>() as f64;
    let mut rows = Vec::new();
    for (name, settings) in methods {
        let tried =
            settings.into_iter().map(|spec| experiment.score(name, spec, part)).collect::<Result<Vec<_>, _>>()?;
        rows.extend(tried.into_iter().min_by(|a, b| a.scores.mae.total_cmp(&b.scores.mae)));
    }
    Ok((rows, Character::of(history)))
}

fn changed(spec: &MethodSpec, changes: Value) -> MethodSpec {
    let mut spec = spec.clone();
    spec.params.extend(changes.as_object().cloned().unwrap_or_default());
    spec
}

fn checked(spec: MethodSpec) -> Method {
    spec.try_into().expect("the paper's settings are within the limits")
}

impl Experiment<'_> {
    fn best(&self, method: MethodName, given: Value, part: f64) -> Result<MethodSpec, Cancelled> {
        let method = checked(changed(&MethodSpec { method, params: Map::new() }, given));
        method.tuned(self.history, self.splits, self.plan.seed, self.share.part(part)).map(MethodSpec::from)
    }

    fn score(&self, name: &'static str, spec: MethodSpec, part: f64) -> Result<PaperRow, Cancelled> {
        let recipe = Recipe { method: checked(spec.clone()), seed: self.plan.seed };
        let outcomes =
            Outcomes::of_method(self.history, self.splits, &recipe, &self.plan.levels(), false, self.share.part(part))?;
        let lsd_of_positive = mean(outcomes.runs().map(|run| lsd(run.iter().filter(|outcome| outcome.estimate > 0.0))));
        Ok(PaperRow { name, params: spec.params, scores: Scores::of(self.history, &outcomes), lsd_of_positive })
    }
}
