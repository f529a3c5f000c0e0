//! Simulated teams whose truth is known. Each world has one trait that real histories have.

use std::fmt::Write;

use effortcast::history::{Description, TrainingSet, calendar_day};
use effortcast::import::{self, Options};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Exp1, StandardNormal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum World {
    /// Effort follows size; two other features mean nothing.
    Plain,
    /// Fifteen ratings, each with a small effect.
    Ratings,
    /// Research is four times less predictable than routine work.
    Kinds,
    /// Overruns are long, and underruns short.
    Skewed,
    /// One kind of work overruns far, and the other underruns far.
    OppositeSkews,
    /// Late in the history the team becomes twice as fast.
    Step,
    /// The team grows steadily faster.
    Trend,
    /// Three efforts in a hundred of the history are out by a factor of a hundred.
    Typos,
    /// Three projects in a hundred, past and future, take five to ten times as much.
    Disasters,
    /// Three hundred columns, of which three matter.
    Wide,
    /// A hump and a threshold, among columns that mean nothing.
    Curved,
    /// Two features matter only together.
    Interacting,
    /// Four hundred clients, most of them rare.
    Clients,
    Labels,
    /// The size of a third of the projects is not recorded.
    Gaps,
    /// Large clients have a language, labels and a summary on record. Small ones mostly have blanks.
    Telling,
    /// Estimates, words, exact actuals, tickets with no estimate, and harder tickets that stay open longer.
    Tickets,
    /// Each run of forty projects shares its luck.
    Releases,
    /// Estimates and efforts are a few whole days. Who does the work means nothing.
    WholeDays,
}

pub const WORLDS: [World; 19] = {
    use World::*;
    [
        Plain,
        Ratings,
        Kinds,
        Skewed,
        OppositeSkews,
        Step,
        Trend,
        Typos,
        Disasters,
        Wide,
        Curved,
        Interacting,
        Clients,
        Labels,
        Gaps,
        Telling,
        Tickets,
        Releases,
        WholeDays,
    ]
};
pub const RELEASE: usize = 40;

/// A history, and the work that came after it.
pub struct Trial {
    pub history: TrainingSet,
    pub later: Vec<Later>,
}

pub struct Later {
    pub project: Description,
    pub effort: f64,
    /// The kind of work, in worlds that have kinds.
    pub kind: &'static str,
    pub duration: f64,
}

#[derive(Default)]
struct Row {
    cells: Vec<(String, String)>,
    log_effort: f64,
    exactly: Option<f64>,
    kind: &'static str,
    duration: f64,
}

impl Row {
    fn set(&mut self, name: impl ToString, value: impl ToString) {
        self.cells.push((name.to_string(), value.to_string()));
    }
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn normal(&mut self) -> f64 {
        StandardNormal.sample(&mut self.0)
    }

    fn exponential(&mut self) -> f64 {
        Exp1.sample(&mut self.0)
    }

    fn unit(&mut self) -> f64 {
        self.0.random()
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }
}

impl World {
    pub fn trial(self, past: usize, later: usize, seed: u64) -> Trial {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        let effects: Vec<_> = (0..1_000).map(|_| dice.normal()).collect();
        let rows: Vec<_> = (0..past + later).map(|index| self.row(index, past, &effects, &mut dice)).collect();
        let mut csv = rows[0].cells.iter().map(|(name, _)| format!("{name},")).collect::<String>() + "effort\n";
        for row in &rows {
            row.cells.iter().for_each(|(_, value)| write!(csv, "{value},").unwrap());
            writeln!(csv, "{}", row.exactly.unwrap_or(row.log_effort.exp())).unwrap();
        }
        let named = |name: &str| rows[0].cells.iter().any(|(column, _)| column == name).then(|| name.to_owned());
        let options = Options {
            date: named("finished"),
            created: named("created"),
            estimate: named("estimate"),
            text: named("summary").into_iter().collect(),
            labels: named("labels").into_iter().collect(),
            categorical: named("client").into_iter().collect(),
            ..Options::for_target("effort")
        };
        let mut history = import::read(csv.as_bytes(), &options).unwrap().history.training_set();
        let later = history.projects.split_off(past).into_iter().zip(&rows[past..]).map(|(project, row)| Later {
            project: Description::from(&project),
            effort: project.effort.get(),
            kind: row.kind,
            duration: row.duration,
        });
        Trial { later: later.collect(), history }
    }

    fn row(self, index: usize, past: usize, effects: &[f64], dice: &mut Dice) -> Row {
        let log_size = 4.0 + dice.normal();
        let time = (index as f64 / past as f64).min(1.0);
        let day = 19_000.0 + (1_000.0 * time).floor();
        let mut row = Row { log_effort: 1.6 + log_size, ..Row::default() };
        match self {
            Self::Tickets => return ticket(day, effects, dice),
            Self::WholeDays => return task(day, dice),
            _ => {}
        }
        row.set(
            "size",
            if self == Self::Gaps && dice.unit() < 0.33 { String::new() } else { log_size.exp().to_string() },
        );
        row.set("language", ["java", "go", "rust"][dice.below(3)]);
        row.set("team_size", 2 + dice.below(8));
        if matches!(self, Self::Step | Self::Trend | Self::Releases) {
            row.set("finished", calendar_day(day));
        }
        let mut noise = 0.3 * dice.normal();
        match self {
            Self::Plain | Self::Tickets | Self::WholeDays => {}
            Self::Gaps => row.kind = if row.cells[0].1.is_empty() { "gap" } else { "whole" },
            Self::Ratings => {
                for (rating, effect) in effects.iter().take(15).enumerate() {
                    let value = dice.below(5);
                    row.set(format!("rating{rating}"), value + 1);
                    row.log_effort += 0.08 * effect * value as f64;
                }
            }
            Self::Kinds | Self::OppositeSkews => {
                row.kind = ["routine", "research"][dice.below(2)];
                row.set("kind", row.kind);
                noise = match (self, row.kind) {
                    (Self::Kinds, "routine") => 0.2 * dice.normal(),
                    (Self::Kinds, _) => 0.8 * dice.normal(),
                    (_, "routine") => 0.1 * dice.normal() - 0.5 * dice.exponential(),
                    _ => 0.1 * dice.normal() + 0.5 * dice.exponential(),
                };
            }
            Self::Skewed => noise = 0.1 * dice.normal() + 0.5 * dice.exponential(),
            Self::Step => row.log_effort -= if time > 0.7 { 0.7 } else { 0.0 },
            Self::Trend => row.log_effort -= time,
            Self::Typos if index < past && dice.unit() < 0.03 => noise += 100f64.ln() * dice.normal().signum(),
            Self::Typos => {}
            Self::Disasters => noise += if dice.unit() < 0.03 { (5.0 + 5.0 * dice.unit()).ln() } else { 0.0 },
            Self::Telling => {
                let is_large = dice.unit() < 0.6;
                row.log_effort += if is_large { 1.1 } else { 0.0 };
                for (column, value) in
                    [("platform", "mainframe"), ("labels", "audit;"), ("summary", "core bank migration")]
                {
                    row.set(column, if is_large || dice.unit() < 0.1 { value } else { "" });
                }
            }
            Self::Wide | Self::Curved | Self::Interacting => {
                let values: Vec<_> = (0..if self == Self::Wide { 300 } else { 6 }).map(|_| dice.normal()).collect();
                values
                    .iter()
                    .enumerate()
                    .for_each(|(column, value)| row.set(format!("x{column}"), format!("{value:.4}")));
                row.log_effort += match self {
                    Self::Wide => 0.5 * values[0] - 0.4 * values[1],
                    Self::Curved => 1.2 * (-values[0].powi(2)).exp() + if values[1] > 0.5 { 0.7 } else { 0.0 },
                    _ => 0.5 * values[0] * values[1],
                };
            }
            Self::Clients => {
                let client = (400.0 * dice.unit().powi(3)) as usize;
                row.kind = if client < 20 { "common" } else { "rare" };
                row.set("client", format!("c{client}"));
                row.log_effort += 0.5 * effects[client];
            }
            Self::Labels => {
                let labels: Vec<_> = (0..12).filter(|_| dice.unit() < 0.2).collect();
                row.set("labels", labels.iter().map(|label| format!("l{label};")).collect::<String>());
                row.log_effort += labels.iter().map(|&label| 0.4 * effects[label]).sum::<f64>();
            }
            Self::Releases => row.log_effort += 0.15 * effects[index / RELEASE % effects.len()],
        }
        row.log_effort += noise;
        row
    }
}

fn task(day: f64, dice: &mut Dice) -> Row {
    let estimate = [1.0, 1.0, 2.0, 2.0, 4.0][dice.below(5)];
    let effort = f64::max((estimate * (0.5 * dice.normal()).exp()).round(), 1.0);
    let mut row =
        Row { exactly: Some(effort), kind: if estimate == 1.0 { "one day" } else { "longer" }, ..Row::default() };
    row.set("assignee", format!("p{}", dice.below(30)));
    row.set("estimate", estimate);
    row.set("finished", calendar_day(day));
    row
}

fn ticket(day: f64, effects: &[f64], dice: &mut Dice) -> Row {
    let words: Vec<_> = (0..5).map(|_| (150.0 * dice.unit().powi(2)) as usize).collect();
    let (person, trouble) = (dice.below(8), dice.normal());
    let log_size = 1.0 + 0.6 * dice.normal() + words.iter().map(|&word| 0.35 * effects[word]).sum::<f64>();
    let estimate = (2.0 * log_size.exp()).ceil() / 2.0;
    let is_estimated = dice.unit() < 0.75;
    let is_exact = is_estimated && trouble < 1.0 && dice.unit() < if person < 3 { 0.8 } else { 0.1 };
    let duration = (1.5 * trouble + dice.normal()).exp().floor().min(900.0);
    let mut row = Row {
        log_effort: estimate.ln() + 0.2 * effects[500 + person] + 0.5 * trouble + 0.3 * dice.normal(),
        exactly: is_exact.then_some(estimate),
        kind: if is_estimated { "estimated" } else { "unestimated" },
        duration,
        ..Row::default()
    };
    row.set("summary", words.iter().map(|word| format!("w{word} ")).collect::<String>());
    row.set("assignee", format!("p{person}"));
    row.set("estimate", if is_estimated { estimate.to_string() } else { String::new() });
    row.set("finished", calendar_day(day));
    row.set("created", calendar_day(day - duration));
    row
}
