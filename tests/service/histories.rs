//! Made-up histories.

use chrono::{Datelike, NaiveDate, TimeDelta};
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

/// A board that logs no hours, as it stands so many days after Friday 6 March 2026. It finishes two items on each
/// weekday, in releases of 40, which are raised seven weeks ahead.
pub fn board(days: i64) -> String {
    let today = NaiveDate::from_ymd_opt(2026, 3, 6).unwrap();
    let weekdays = (today - TimeDelta::days(200)).iter_days().filter(|day| day.weekday().number_from_monday() < 6);
    let (mut file, today) =
        (String::from("id,status,release,points,created,finished\n"), today + TimeDelta::days(days));
    for (number, finished) in weekdays.flat_map(|day| [day; 2]).enumerate() {
        let created = finished - TimeDelta::days(45 + number as i64 % 5);
        let (status, finished) =
            if finished <= today { ("Done", finished.to_string()) } else { ("Open", String::new()) };
        if created > today + TimeDelta::days(5) {
            break;
        } else if created <= today {
            file += &format!("B-{number},{status},Release 1.{},{},{created},{finished}\n", number / 40, 1 + number % 3);
        }
    }
    file
}
