//! `effortcast evaluate --paper`: the tables of Song, Minku and Yao.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::datasets::{name_of, read_history};
use super::output::{Output, table, wide_table, with_progress};
use crate::error::Code;
use crate::evaluation::{self, Character, PaperRow, Plan};
use crate::import::Options;
use crate::methods::MethodName;
use crate::model::MethodSpec;
use crate::stats::significance::{Friedman, friedman};
use crate::stats::summary::{quantile, sorted};

pub const REPEATS: usize = 30;
/// The first so many rows of a history's results are the methods of Table 9.
const WITH_INTERVALS: usize = 8;
const CAUTION: &str = "As in the paper, each method has the setting that did best on these same test folds. That flatters it: on new work it would do worse.";

#[derive(Serialize)]
struct Reproduction {
    caution: &'static str,
    histories: Vec<Tables>,
}

#[derive(Serialize)]
struct Tables {
    name: String,
    history: Character,
    methods: Vec<PaperRow>,
}

pub fn run(files: &[String], options: &Options, mut plan: Plan, output: &Output) -> Result<()> {
    // It has the tightest limits of the methods that will run.
    plan.methods = vec![crate::api::checked(MethodSpec { method: MethodName::SynbRvmPaper, ..MethodSpec::default() })?];
    let prepared = files.iter().map(Path::new).map(|file| {
        let (history, _) = read_history(file, options)?.into_history();
        Ok((name_of(file), plan.splits(&history).map_err(|why| Code::InvalidValue.because(why))?, history))
    });
    let prepared = prepared.collect::<Result<Vec<_>>>()?;
    let histories = with_progress("Evaluating", |progress| {
        let tables = prepared.iter().map(|(name, splits, history)| {
            let (methods, history) =
                evaluation::reproduce(history, &plan, splits, progress.whole().one_of(files.len()))?;
            Ok(Tables { name: name.clone(), history, methods })
        });
        tables.collect::<Result<Vec<_>>>()
    })?;
    output.show(&Reproduction { caution: CAUTION, histories }, |Reproduction { caution, histories }| {
        let sections = [
            point_table("Table 8(a), MAE", histories, 1, 1.0, |row| row.scores.mae),
            point_table("Table 8(b), MdAE", histories, 1, 1.0, |row| row.scores.mdae),
            point_table("Table 8(c), LSD of the positive estimates", histories, 3, 1.0, |row| row.lsd_of_positive),
            point_table("Table 8(d), SA", histories, 3, -1.0, |row| row.scores.sa),
            hit_tables(histories),
            characters(histories),
        ];
        format!("{caution}\n\n{}", sections.join("\n\n"))
    })
}

/// `sign` makes the measure a loss.
fn point_table(title: &str, histories: &[Tables], digits: usize, sign: f64, measure: fn(&PaperRow) -> f64) -> String {
    let test = friedman(
        &histories
            .iter()
            .map(|tables| tables.methods.iter().map(|row| sign * measure(row)).collect())
            .collect::<Vec<_>>(),
    );
    let names = histories.iter().map(|tables| format!(">{}", tables.name));
    let header: Vec<_> =
        ["method".into()].into_iter().chain(names).chain([">mean rank".into(), ">Holm p".into()]).collect();
    let rows = histories[0].methods.iter().enumerate().map(|(place, row)| {
        let figures = histories.iter().map(|tables| format!("{:.digits$}", measure(&tables.methods[place])));
        let holm = if place == test.control { "control".into() } else { format!("{:.3}", test.holm[place]) };
        [row.name.into()].into_iter().chain(figures).chain([format!("{:.2}", test.mean_ranks[place]), holm]).collect()
    });
    format!("{title}. Friedman's p is {:.4}.\n{}", test.p, wide_table(&header, rows))
}

fn hit_tables(histories: &[Tables]) -> String {
    let (methods, levels) = (&histories[0].methods[..WITH_INTERVALS], &histories[0].methods[0].scores.levels);
    let header: Vec<_> = [">CL%".into()]
        .into_iter()
        .chain(methods.iter().map(|row| format!(">{}", row.name.trim_start_matches("SynB-RVM_"))))
        .collect();
    let hit = |tables: &Tables, method: usize, level: usize| tables.methods[method].scores.levels[level].hit;
    let by_level = |cells: &dyn Fn(usize, f64) -> Vec<String>| {
        wide_table(
            &header,
            levels
                .iter()
                .enumerate()
                .map(|(level, own)| [vec![format!("{:.2}", 100.0 * own.cl)], cells(level, own.cl)].concat()),
        )
    };
    let medians = by_level(&|level, cl| {
        let cell = |method| {
            let hits = sorted(histories.iter().map(|tables| hit(tables, method, level)));
            format!("{:.1} ({})", 100.0 * quantile(&hits, 0.5), hits.iter().filter(|hit| **hit >= cl).count())
        };
        (0..WITH_INTERVALS).map(cell).collect()
    });
    // Eq. 14: only a shortfall is a loss.
    let ranks = by_level(&|level, cl| {
        let shortfalls = histories
            .iter()
            .map(|tables| (0..WITH_INTERVALS).map(|method| (cl - hit(tables, method, level)).max(0.0)).collect());
        let Friedman { p, mean_ranks, holm, .. } = friedman(&shortfalls.collect::<Vec<_>>());
        mean_ranks
            .iter()
            .zip(holm)
            .map(|(rank, holm)| format!("{rank:.2} ({})", if p < 0.05 && holm < 0.05 { '+' } else { '-' }))
            .collect()
    });
    format!(
        "Table 9(a), the median hit rate (and how many histories reach the level)\n{medians}\n\n\
         Table 9(b), the mean rank by hit rate (+ if it differs from the best, by Friedman and Holm)\n{ranks}"
    )
}

fn characters(histories: &[Tables]) -> String {
    let row = |Tables { name, history, .. }: &Tables| {
        [
            name.clone(),
            format!("{:.4}", history.complexity),
            history.linearity.map_or("–".into(), |linearity| format!("{linearity:.4}")),
            history.clusters.to_string(),
        ]
    };
    format!(
        "Table 20(a), the histories\n{}",
        table(["history", ">complexity", ">linearity", ">clusters"], histories.iter().map(row))
    )
}
