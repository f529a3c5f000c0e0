//! What the page calls each option, so that a refusal can point to the control that settles it.

use crate::error::{Code, Error, Terms};
use crate::import::NO_GROUPS;

/// What a column can be used for: the upload's option, and its label.
pub const USES: [(&str, &str); 14] = [
    ("target", "Actual effort"),
    ("estimate", "The team's estimate"),
    ("id", "Id"),
    ("date", "Date finished"),
    ("created", "Date raised"),
    ("started", "Date started"),
    ("release", "Release"),
    ("points", "Points"),
    ("group_by", "Add entries up by this"),
    ("feature", "Feature"),
    ("categorical", "Feature: a category"),
    ("labels", "Feature: labels"),
    ("text", "Feature: free text"),
    ("ignore", "Left out"),
];

/// The labels of the other controls.
const CONTROLS: [(&str, &str); 24] = [
    ("by", "Deadline"),
    ("next", "How many"),
    ("plan", "Ids, most important first"),
    ("share", "How much of it"),
    ("focus", "Focus"),
    ("days_off", "Days off"),
    ("unwritten", "Items not written yet"),
    ("capacity", "Capacity"),
    ("sheet", "Sheet"),
    ("decimal", "Decimal mark"),
    ("dates", "Dates"),
    ("status", "Status column"),
    ("done", "Means done"),
    ("open", "Means still open"),
    ("dropped", "Means dropped"),
    ("unit", "Effort is counted in"),
    ("name", "Name"),
    ("budget", "Budget"),
    ("budgets", "Quotes to compare"),
    ("spent", "Spent so far"),
    ("share_complete", "Share complete"),
    ("prior", "Borrow a model"),
    ("scope_growth", "Scope growth"),
    ("group_by", "A total for each"),
];

struct PageTerms;

fn label(labels: &[(&str, &'static str)], option: &str) -> Option<&'static str> {
    labels.iter().find(|(own, _)| *own == option).map(|(_, label)| *label)
}

impl Terms for PageTerms {
    const VERB: &str = "please";

    fn parameter(name: &str) -> String {
        format!("“{}”", label(&CONTROLS, name).or(label(&USES, name)).unwrap_or(name))
    }

    fn setting(option: &str, value: Option<&str>) -> String {
        let control = Self::parameter(option);
        match (option, value, label(&USES, option)) {
            ("confirm", ..) => "add it anyway".into(),
            ("group_by", Some(NO_GROUPS), _) => "take each row as an item".into(),
            ("group_by", Some(column), _) => format!("add the rows up by `{column}`"),
            (_, Some(column), Some(_)) => format!("mark `{column}` as {control}"),
            (_, None, Some(_)) => format!("mark one column as {control}"),
            ("dates", Some(order), _) => {
                format!("set {control} to {} first", if order == "dmy" { "day" } else { "month" })
            }
            (_, Some(value), None) => format!("set {control} to `{value}`"),
            (_, None, None) => format!("fill in {control}"),
        }
    }
}

impl Error {
    pub(super) fn for_page(&self) -> String {
        self.worded::<PageTerms>()
    }

    /// If it is a doubt that one of these settles.
    pub(super) fn choices(&self) -> Vec<Choice> {
        let remedies = self.remedies.iter().filter(|_| self.code == Code::Ambiguous);
        remedies
            .filter_map(|remedy| Some(Choice::new(&remedy.option, remedy.value.as_deref()?, remedy.when.as_deref())))
            .collect()
    }
}

/// An answer to a question about a file.
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    pub fn new(option: &str, value: &str, when: Option<&str>) -> Self {
        let words = PageTerms::setting(option, Some(value));
        let when = when.map(|when| format!(" {when}")).unwrap_or_default();
        Self {
            value: format!("{option}={value}"),
            label: format!("{}{}{when}", words[..1].to_uppercase(), &words[1..]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remedy_points_to_a_control() {
        let error = Code::Ambiguous.because("no column holds the effort").remedy("target", "Amount", "");
        assert_eq!(error.for_page(), "no column holds the effort; please mark `Amount` as “Actual effort”");
    }

    #[test]
    fn every_control_that_is_named_is_on_a_page() {
        let folders =
            ["templates", "templates/parts"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
        let pages: String = folders.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok()).collect();
        for (_, label) in CONTROLS {
            assert!(pages.contains(&format!(">{label}")) || pages.contains(&format!("\"{label}\"")), "{label}");
        }
    }
}
