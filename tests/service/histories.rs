//! Made-up histories.

use effortcast::history::calendar_day;
use effortcast::stats::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Effort is five times size, and twice that in `cobol`, with lognormal noise of 0.3.
pub fn bids(count: usize) -> String {
    let mut random = stream(7, 0);
    let rows = (1..=count).map(|id| {
        let size = random.random_range(2.0..6.0f64).exp().round();
        let (language, factor) = [("java", 1.0), ("go", 1.0), ("cobol", 2.0)][id % 3];
        let luck: f64 = random.sample(StandardNormal);
        format!("P{id},{size},{language},{:.1}\n", 5.0 * size * factor * (0.3 * luck).exp())
    });
    format!("id,size,language,effort\n{}", rows.collect::<String>())
}

/// With dates, titles, labels and estimates. One ticket in five takes just its estimate, and the last five are open.
pub fn tickets(count: usize) -> String {
    let mut random = stream(11, 0);
    let rows = (1..=count).map(|id| {
        let (estimate, raised) = ([2.0, 4.0, 8.0][id % 3], 20_000.0 + id as f64);
        let luck: f64 = if id % 5 == 0 { 0.0 } else { random.sample(StandardNormal) };
        let (title, labels) = [("mend the export", "api;bug"), ("add a new report", "page")][id % 2];
        let (status, finished) = match count - id {
            ..5 => ("In progress", String::new()),
            _ => ("Done", calendar_day(raised + random.random_range(0..9) as f64).to_string()),
        };
        let (created, effort) = (calendar_day(raised), estimate * (0.4 * luck).exp());
        format!("T-{id},{title},{labels},{status},{created},{finished},{estimate},{effort:.2}\n")
    });
    format!("id,title,labels,status,created,finished,estimate,effort\n{}", rows.collect::<String>())
}

pub fn without_ids(file: &str) -> String {
    file.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect()
}
