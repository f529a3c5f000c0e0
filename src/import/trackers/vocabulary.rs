//! What the words of a status, a resolution or a label say about an item. Exports and syncs both go by this.

use super::Standing;
use crate::history::fold;
use crate::import::Dialect;

/// Words are compared by their letters alone, so `Won't Fix` is `wontfix`.
const FINISHED: &[&str] = &[
    "done",
    "closed",
    "complete",
    "completed",
    "finished",
    "fixed",
    "delivered",
    "released",
    "shipped",
    "implemented",
    "deployed",
    "signedoff",
    "invoiced",
    "erledigt",
    "geschlossen",
    "abgeschlossen",
    "fertig",
    "fermé",
    "terminé",
    "cerrada",
];
const RESOLVED: &[&str] = &["resolved", "gelöst", "résolu", "resuelta"];
const OPEN: &[&str] = &[
    "open",
    "opened",
    "new",
    "todo",
    "backlog",
    "reopened",
    "blocked",
    "onhold",
    "paused",
    "parked",
    "pending",
    "waiting",
    "queued",
    "draft",
    "scheduled",
    "upcoming",
    "pipeline",
    "feedback",
    "planned",
    "proposed",
    "notstarted",
    "notcomplete",
    "notcompleted",
    "notfinished",
    "notdone",
    "unfinished",
    "approved",
    "committed",
    "unresolved",
    "neu",
    "offen",
    "nouveau",
    "commentaire",
    "nueva",
    "comentarios",
];
const UNDER_WAY: &[&str] = &[
    "inprogress",
    "wip",
    "started",
    "underway",
    "ontrack",
    "atrisk",
    "delayed",
    "green",
    "amber",
    "red",
    "doing",
    "active",
    "design",
    "build",
    "development",
    "indevelopment",
    "testing",
    "intest",
    "qa",
    "inqa",
    "uat",
    "inuat",
    "review",
    "codereview",
    "inreview",
    "ongoing",
    "inbearbeitung",
    "encours",
    "encurso",
];
const DROPPED: &[&str] = &[
    "wontdo",
    "wontfix",
    "duplicate",
    "cannotreproduce",
    "invalid",
    "rejected",
    "incomplete",
    "outofdate",
    "worksasdesigned",
    "asdesigned",
    "deferred",
    "partiallycompleted",
    "obsolete",
    "removed",
    "cancelled",
    "canceled",
    "abandoned",
    "aborted",
    "withdrawn",
    "shelved",
    "lost",
    "declined",
    "notabug",
    "notplanned",
    "abgewiesen",
    "rejeté",
    "rechazada",
    "isduplicateof",
    "duplikatvon",
    "duplique",
    "duplicadade",
];

#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    /// With the user's own words, which come first.
    pub dialect: &'a Dialect,
    pub resolved_is_finished: bool,
}

pub fn letters(word: &str) -> String {
    word.chars().filter(|mark| mark.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// Unlike `New` or `Active`, these are said of nothing but work.
pub fn is_plainly_open(status: &str) -> bool {
    ["inprogress", "wip", "onhold", "todo", "notstarted", "inreview", "inbearbeitung", "encours", "encurso"]
        .contains(&letters(status).as_str())
}

/// Whether a status says that work has begun.
pub fn has_begun(status: &str) -> bool {
    [UNDER_WAY, RESOLVED, FINISHED].iter().any(|words| words.contains(&letters(status).as_str()))
}

impl Vocabulary<'_> {
    pub fn asked(self, word: &str) -> Option<Standing> {
        let is_among = |names: &[String]| names.iter().any(|name| fold(name) == fold(word));
        is_among(&self.dialect.done)
            .then_some(Standing::Finished)
            .or_else(|| is_among(&self.dialect.open).then_some(Standing::Open))
            .or_else(|| is_among(&self.dialect.dropped).then(|| Standing::Dropped(fold(word).into())))
    }

    pub fn meaning(self, word: &str) -> Option<Standing> {
        self.asked(word).or_else(|| match letters(word).as_str() {
            key if FINISHED.contains(&key) => Some(Standing::Finished),
            key if RESOLVED.contains(&key) => {
                Some(if self.resolved_is_finished { Standing::Finished } else { Standing::Open })
            }
            key if OPEN.contains(&key) || UNDER_WAY.contains(&key) || key.starts_with("awaiting") => {
                Some(Standing::Open)
            }
            key if DROPPED.contains(&key) => {
                Some(Standing::Dropped(fold(word.trim_end_matches(|mark: char| !mark.is_alphabetic())).into()))
            }
            _ => None,
        })
    }

    /// Of an item that has ended, if any of these words or labels says so. A scoped label is `workflow::wontfix`.
    pub fn dropped<'w>(self, words: impl Iterator<Item = &'w str>) -> Option<Standing> {
        let words = words.flat_map(|word| [Some(word), word.rsplit("::").next()]).flatten();
        words.filter_map(|word| self.meaning(word)).find(|meaning| matches!(meaning, Standing::Dropped(_)))
    }
}
