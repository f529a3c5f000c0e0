//! One module for each tracker, and the one table of them.

mod asana;
mod azure;
mod clickup;
mod github;
mod gitlab;
mod jira;
mod linear;
mod monday;
mod ms_project;
mod openproject;
mod redmine;
mod youtrack;

use super::Vendor;

/// A file is taken as the export of the first whose signature it has.
pub static VENDORS: &[Vendor] = &[
    jira::VENDOR,
    gitlab::VENDOR,
    redmine::VENDOR,
    azure::VENDOR,
    linear::VENDOR,
    clickup::VENDOR,
    asana::VENDOR,
    youtrack::VENDOR,
    openproject::VENDOR,
    ms_project::VENDOR,
    monday::VENDOR,
    github::VENDOR,
];
