//! The settings of one connection. It names the variables that hold secrets, and holds none itself.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Error, Result, Vocabulary};

/// Where a forecast is put on its ticket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum WriteBack {
    #[default]
    Off,
    Comment,
    Field,
}

/// `docs/trackers.md` says what each setting means.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub name: String,
    pub kind: String,
    pub url: String,
    pub project: String,
    token_env: String,
    pub(super) user: Option<String>,
    webhook_secret_env: Option<String>,
    #[serde(default = "usual_minutes")]
    pub every_minutes: u32,
    #[serde(default = "usual_seconds")]
    pub(super) timeout_seconds: u32,
    #[serde(default)]
    pub write_back: WriteBack,
    pub write_field: Option<String>,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub people: bool,
    #[serde(default)]
    pub done: Vec<String>,
    #[serde(default)]
    pub dropped: Vec<String>,
    pub(super) points_field: Option<String>,
    pub(super) effort_field: Option<String>,
    pub(super) estimate_field: Option<String>,
    hours_per_unit: Option<f64>,
}

fn usual_minutes() -> u32 {
    15
}

fn usual_seconds() -> u32 {
    60
}

impl Connection {
    /// How many hours a 1 in the tracker's fields stands for.
    pub fn hours_per_unit(&self) -> f64 {
        self.hours_per_unit.unwrap_or(1.0)
    }

    /// What is wrong with its settings, whatever the tracker.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let is_plain = |url: Url| {
            ["http", "https"].contains(&url.scheme())
                && url.username().is_empty()
                && url.password().is_none()
                && url.query().is_none()
        };
        let faults = [
            (
                !Url::parse(&self.url).is_ok_and(is_plain),
                "`url` must be such as https://example.com, with no password or query",
            ),
            (self.project.trim().is_empty(), "`project` is empty"),
            (
                (self.write_back == WriteBack::Field) != self.write_field.is_some(),
                "`write_back = \"field\"` and `write_field` go together",
            ),
            (
                self.hours_per_unit.is_some_and(|hours| !(1e-6..=1e6).contains(&hours)),
                "`hours_per_unit` must be above zero",
            ),
            (self.timeout_seconds == 0, "`timeout_seconds` must be above zero"),
        ];
        faults.into_iter().find_map(|(is_so, fault)| is_so.then_some(fault))
    }

    /// For a tracker that has fixed fields for time.
    pub(super) fn own_fields_fault(&self) -> Option<&'static str> {
        (self.effort_field.is_some() || self.estimate_field.is_some() || self.hours_per_unit.is_some())
            .then_some("this tracker has its own fields for time, so leave out `effort_field`, `estimate_field` and `hours_per_unit`")
    }

    pub(super) fn token(&self) -> Result<String> {
        secret(&self.token_env).ok_or_else(|| {
            // What does not look like a variable's name may be the token itself.
            let is_name = self.token_env.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
            let named = if is_name { format!(", `{}`,", self.token_env) } else { String::new() };
            Error::new(format!("the variable that `token_env` names{named} is not set"))
        })
    }

    pub(super) fn webhook_secret(&self) -> Option<String> {
        secret(self.webhook_secret_env.as_ref()?)
    }

    pub fn has_webhook(&self) -> bool {
        self.webhook_secret().is_some()
    }

    /// Tells one tracker's project from another. The address is no part of it, since servers move.
    pub fn source(&self) -> String {
        format!("{} {}", self.kind, self.project)
    }

    /// An API says by itself whether an item has ended, so `Resolved` is asked only of those that have.
    pub fn words(&self) -> Vocabulary<'_> {
        Vocabulary { done: &self.done, open: &[], dropped: &self.dropped, resolved_is_finished: true }
    }

    /// A field that is read must never be written: that would touch the team's figures, and feed the model its own.
    pub(super) fn refuse_to_write<'a>(&self, field: &str, read: impl IntoIterator<Item = &'a str>) -> Result<()> {
        if read.into_iter().any(|read| read.trim().eq_ignore_ascii_case(field.trim())) {
            return Err(Error::new(
                "`write_field` is a field that effortcast learns from; make a custom field for the forecast",
            ));
        }
        Ok(())
    }
}

fn secret(variable: &str) -> Option<String> {
    std::env::var(variable).ok().map(|secret| secret.trim().to_owned()).filter(|secret| !secret.is_empty())
}
