//! One folder for each tracker, and the one table of them.

mod azure;
mod github;
mod gitlab;
mod jira;
mod redmine;

use super::Vendor;

/// A file is taken as the export of the first whose signature it has.
pub static VENDORS: &[Vendor] = &[jira::VENDOR, gitlab::VENDOR, redmine::VENDOR, azure::VENDOR, github::VENDOR];
