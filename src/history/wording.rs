//! Users' own words, in messages.

use super::fold;

/// Points to the known name nearest to a wrong one, or lists the first few.
pub fn suggest<'a>(wrong: &str, known: impl Iterator<Item = &'a str> + Clone, what: &str) -> String {
    let wrong = fold(&excerpt(wrong)).into_owned();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&wrong, &fold(name));
    match known.clone().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= 0.5 => format!("did you mean `{name}`?"),
        Some(_) => format!("the {what} are {}", list(known)),
        None => format!("there are no {what}"),
    }
}

/// The first few names, quoted.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let mut names = names.into_iter();
    let listed: Vec<_> = names.by_ref().take(LISTED).map(|name| format!("`{}`", excerpt(name))).collect();
    listed.join(", ") + if names.next().is_some() { " and more" } else { "" }
}

/// As much of a user's text as a message needs.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
