//! When work will be done. `docs/dates.md` has the questions, and `docs/date-methods.md` the equations.
//!
//! A `Record` of dated items is fitted into a `Forecaster`: the team's `pace/`, how long open items go on `waiting/`,
//! and how its `releases/` go. A question picks one `outlook/`, which is a distribution over working time. A `Clock`
//! lays that time out on the calendar, with the question's days off and changes of the team's size.

pub mod answer;
pub mod backtest;
mod calendar;
mod clock;
mod forecaster;
mod grid;
mod groups;
mod levels;
mod lookup;
mod outcomes;
mod outlook;
mod overview;
mod pace;
mod priors;
mod progress;
mod question;
mod reading;
mod record;
mod releases;
mod series;
mod subjects;
mod waiting;

pub use answer::Schedule;
pub use calendar::WorkingWeek;
pub use clock::{DaysOff, TeamChange};
pub use forecaster::{Forecaster, Unschedulable};
pub use groups::OpenRelease;
pub use outlook::Efforts;
pub use overview::Overview;
pub use priors::{Priors, Stage};
pub use question::{Question, Subject, Unit, Unwritten};
pub use reading::by_capacity;
pub use record::Record;
