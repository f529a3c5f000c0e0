//! A breakdown of overruns finds what was planted, and seldom anything else. `--nocapture` prints the rates.

use chrono::Datelike;
use effortcast::evaluation::overruns::{self, Group, Overruns, Ratio};
use effortcast::history::{Column, Effort, Kind, Project, Role, TrainingSet, Value, calendar_day};
use effortcast::present::overrun;
use effortcast::stats::random::{Random, stream};
use effortcast::stats::summary::mean;
use rand::RngExt;
use rand_distr::{StandardNormal, StudentT};
use rayon::prelude::*;

const HISTORIES: u64 = 400;

struct Ticket {
    kind: &'static str,
    team: &'static str,
    estimate: f64,
    /// From 0 at the history's start to 1 at its end.
    time: f64,
}

#[derive(Clone, Copy, Debug)]
enum Noise {
    Normal,
    HeavyTails,
    /// A third of the tickets take just their estimate, and the others have a long tail of overruns.
    Ties,
    /// One team's errors are three times as large as the others'.
    Uneven,
}

#[derive(Clone, Copy, Debug)]
struct Firm {
    tickets: usize,
    days: usize,
    noise: Noise,
    /// The deviations of the errors that all work shares, and that a team's work shares.
    drift: (f64, f64),
    /// The days over which those fade.
    memory: f64,
    has_dates: bool,
    /// Whether team `a` does nothing but bugs.
    has_bug_team: bool,
}

const PLAIN: Firm = Firm {
    tickets: 600,
    days: 730,
    noise: Noise::Normal,
    drift: (0.0, 0.0),
    memory: 21.0,
    has_dates: true,
    has_bug_team: false,
};
const FIRMS: [Firm; 11] = [
    PLAIN,
    Firm { tickets: 40, ..PLAIN },
    Firm { tickets: 120, noise: Noise::Ties, ..PLAIN },
    Firm { noise: Noise::Ties, ..PLAIN },
    Firm { noise: Noise::HeavyTails, ..PLAIN },
    Firm { noise: Noise::Uneven, ..PLAIN },
    Firm { drift: (0.25, 0.0), ..PLAIN },
    Firm { drift: (0.25, 0.0), days: 360, ..PLAIN },
    Firm { drift: (0.25, 0.0), has_dates: false, ..PLAIN },
    Firm { drift: (0.15, 0.2), noise: Noise::HeavyTails, ..PLAIN },
    Firm { drift: (0.15, 0.2), tickets: 3_000, days: 2_190, ..PLAIN },
];

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

impl Firm {
    /// The log of actual over estimate is what is planted, plus errors whose mean is zero.
    fn history(self, seed: u64, planted: impl Fn(&Ticket) -> f64) -> TrainingSet {
        let random = &mut stream(seed, 0);
        let memory = (-1.0 / self.memory).exp();
        let drifts: [Vec<f64>; 5] = std::array::from_fn(|_| {
            let first = Some(normal(random));
            let next = |last: &f64| Some(memory * last + (1.0 - memory * memory).sqrt() * normal(random));
            std::iter::successors(first, next).take(self.days).collect()
        });
        let project = |number: usize| {
            let (day, team) = (number * self.days / self.tickets, random.random_range(0..4));
            let kind = ["bug", "feature", "feature", "chore"][random.random_range(0..4)];
            let ticket = Ticket {
                kind: if self.has_bug_team && team == 0 { "bug" } else { kind },
                team: ["a", "b", "c", "d"][team],
                estimate: [1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 20.0][random.random_range(0..7)],
                time: day as f64 / self.days as f64,
            };
            let noise = match self.noise {
                Noise::Normal => 0.5 * normal(random),
                Noise::HeavyTails => 0.35 * random.sample(StudentT::new(3.0).unwrap()),
                Noise::Ties if random.random_bool(1.0 / 3.0) => 0.0,
                Noise::Ties => 0.35 * normal(random) - 0.45 * (random.random::<f64>().ln() + 1.0),
                Noise::Uneven => normal(random) * if team == 0 { 0.9 } else { 0.3 },
            };
            let drift = self.drift.0 * drifts[4][day] + self.drift.1 * drifts[team][day];
            // A few people do most of the work, and each project lasts about a sixth of the history.
            let person = 30f64.powf(random.random()) as usize;
            let project = (12.0 * ticket.time + 2.0 * random.random::<f64>()) as usize;
            let labels = ["api", "page", "urgent"].into_iter().filter(|_| random.random_bool(0.2)).map(Into::into);
            let text = |text: &str| Value::Text(text.into());
            let values = vec![
                text(ticket.kind),
                text(ticket.team),
                text(&person.to_string()),
                text(&project.to_string()),
                Value::Labels(labels.collect()),
                Value::Number(ticket.estimate),
                Value::Missing,
                Value::Number(19_723.0 + day as f64),
            ];
            let effort = Effort::new(ticket.estimate * (planted(&ticket) + drift + noise).exp()).unwrap();
            Project { id: None, effort, values }
        };
        let mut columns = Vec::from(
            ["type", "team", "person", "project"].map(|name| Column::new(name, Kind::Category, Role::Feature)),
        );
        columns.extend([
            Column::new("labels", Kind::Labels, Role::Feature),
            Column::new("estimate", Kind::Number, Role::Estimate),
            Column::new("hours", Kind::Number, Role::Target),
            Column::new("finished", Kind::Date, if self.has_dates { Role::Date } else { Role::Ignored }),
        ]);
        TrainingSet { columns, projects: (0..self.tickets).map(project).collect() }
    }

    fn breakdowns(self, planted: impl Fn(&Ticket) -> f64 + Sync) -> Vec<Overruns> {
        let of_seed = |seed| overruns::of_team(&self.history(seed, &planted), &[]).unwrap();
        (0..HISTORIES).into_par_iter().map(of_seed).collect()
    }
}

fn share(all: &[Overruns], is_so: impl Fn(&Overruns) -> bool) -> f64 {
    mean(all.iter().map(|overruns| is_so(overruns).into()))
}

fn group<'a>(overruns: &'a Overruns, by: &str, name: &str) -> &'a Group {
    let breakdown = overruns.breakdowns.iter().find(|breakdown| breakdown.by == by).unwrap();
    breakdown.groups.iter().find(|group| group.name == name).unwrap()
}

/// Whether it differs in its own right.
fn stands_out(group: &Group) -> bool {
    group.difference.as_ref().is_some_and(|difference| difference.explained_by.is_none())
}

fn holds(range: Ratio, truth: f64) -> bool {
    (range.lower..=range.upper).contains(&truth)
}

fn times(factor: f64, is_so: bool) -> f64 {
    if is_so { factor.ln() } else { 0.0 }
}

#[test]
fn with_no_real_difference_few_histories_show_one_and_the_ranges_hold() {
    for firm in FIRMS {
        let all = firm.breakdowns(|_| 0.2);
        let false_findings = share(&all, |overruns| !overruns.findings().is_empty());
        let groups = all.iter().flat_map(|overruns| &overruns.breakdowns).flat_map(|breakdown| &breakdown.groups);
        let of_groups = mean(groups.filter_map(|group| Some(holds(group.typical?, 0.2f64.exp()).into())));
        let typical = share(&all, |overruns| holds(overruns.typical, 0.2f64.exp()));
        let long_run = mean(all.iter().map(|overruns| overruns.summed.ratio));
        // Under Student's tails a sum has no long-run ratio.
        let summed = (!matches!(firm.noise, Noise::HeavyTails))
            .then(|| share(&all, |overruns| holds(overruns.summed, long_run)));
        println!(
            "{firm:?}: false {false_findings:.3}, held {typical:.3}, by group {of_groups:.3}, summed {summed:.3?}"
        );
        assert!(false_findings <= 0.06, "{firm:?}");
        assert!((0.92..0.995).contains(&typical) && (0.93..0.995).contains(&of_groups), "{firm:?}");
        assert!(summed.is_none_or(|held| held > 0.9), "{firm:?}");
    }
}

#[test]
fn drift_that_lasts_for_months_shows_in_periods_and_is_not_blamed_on_other_groups() {
    let all = Firm { drift: (0.25, 0.0), memory: 120.0, ..PLAIN }.breakdowns(|_| 0.0);
    let [in_time, others] = [true, false].map(|is_wanted| {
        let follows_time = |by: &str| ["period", "project"].contains(&by);
        share(&all, |overruns| overruns.findings().iter().any(|found| follows_time(&found.breakdown.by) == is_wanted))
    });
    println!("by period or project {in_time:.3}, by others {others:.3}");
    assert!(in_time > 0.05 && others < 0.05);
}

#[test]
fn a_planted_difference_is_found_alone_and_at_its_size() {
    for firm in FIRMS.into_iter().filter(|firm| firm.tickets >= 600) {
        let all = firm.breakdowns(|ticket| times(1.3, ticket.kind == "bug"));
        let found = share(&all, |overruns| stands_out(group(overruns, "type", "bug")));
        let others = share(&all, |overruns| overruns.findings().iter().any(|finding| finding.group.name != "bug"));
        let differences = all.iter().filter_map(|overruns| group(overruns, "type", "bug").difference.as_ref());
        let size = mean(differences.clone().map(|difference| difference.against_rest.ratio));
        let held = mean(differences.map(|difference| holds(difference.against_rest, 1.3).into()));
        println!("{firm:?}: found {found:.3}, others {others:.3}, size {size:.3}, held {held:.3}");
        let power = if firm.drift == PLAIN.drift { 0.9 } else { 0.6 };
        assert!(found > power && others < 0.07 && (size - 1.3).abs() < 0.03 && held > 0.92, "{firm:?}");
    }
}

#[test]
fn differences_by_size_and_by_period_are_found() {
    let large = PLAIN.breakdowns(|ticket| times(1.4, ticket.estimate > 10.0));
    let by_size = share(&large, |overruns| {
        overruns.findings().iter().any(|finding| finding.breakdown.by == "size" && finding.group.name.ends_with("20"))
    });
    let late = PLAIN.breakdowns(|ticket| times(1.6, ticket.time > 0.75));
    let by_period = share(&late, |overruns| group(overruns, "period", "2025-Q4").difference.is_some());
    println!("by size {by_size:.3}, by period {by_period:.3}");
    assert!(by_size > 0.9 && by_period > 0.75);
}

#[test]
fn dates_that_give_only_the_month_still_tell_months_apart() {
    let mut history = Firm { days: 360, ..PLAIN }.history(0, |ticket| times(3.0, ticket.time < 31.0 / 360.0));
    for project in &mut history.projects {
        let day = project.values[7].number().unwrap();
        project.values[7] = Value::Number(day - f64::from(calendar_day(day).day0()));
    }
    assert!(group(&overruns::of_team(&history, &[]).unwrap(), "period", "2024-01").difference.is_some());
}

#[test]
fn a_team_that_does_only_bugs_is_not_blamed_for_them() {
    let firm = Firm { has_bug_team: true, tickets: 1_200, ..PLAIN };
    let innocent = firm.breakdowns(|ticket| times(1.5, ticket.kind == "bug"));
    let explained = share(&innocent, |overruns| {
        let cause = group(overruns, "team", "a").difference.as_ref().and_then(|found| found.explained_by.as_ref());
        cause.is_some_and(|cause| cause.name == "bug") && stands_out(group(overruns, "type", "bug"))
    });
    let both = firm.breakdowns(|ticket| times(1.5, ticket.kind == "bug") + times(1.4, ticket.team == "a"));
    let kept =
        share(&both, |overruns| stands_out(group(overruns, "team", "a")) && stands_out(group(overruns, "type", "bug")));
    println!("explained {explained:.3}, both kept {kept:.3}");
    assert!(explained > 0.95 && kept > 0.95);
}

#[test]
fn one_wild_ticket_makes_no_finding_and_exact_estimates_make_none() {
    let mut history = PLAIN.history(0, |_| 0.0);
    let before = overruns::of_team(&history, &[]).unwrap();
    history.projects[7].effort = Effort::new(1e9).unwrap();
    let after = overruns::of_team(&history, &[]).unwrap();
    assert!(after.findings().is_empty() && (after.typical.ratio / before.typical.ratio - 1.0).abs() < 0.01);
    assert!(overrun::summary(&after, None)[0].starts_with("Check the largest items"));

    for project in &mut history.projects {
        project.effort = Effort::new(project.values[5].number().unwrap()).unwrap();
    }
    let exact = overruns::of_team(&history, &[]).unwrap();
    assert!(exact.findings().is_empty() && exact.as_estimated == 1.0);
    assert_eq!([exact.typical, exact.summed], [Ratio { ratio: 1.0, lower: 1.0, upper: 1.0 }; 2]);
}
