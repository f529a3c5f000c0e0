//! Numbers that a format stores as numbers, and not as text.

use std::borrow::Cow;

/// A number that the format stores as a number, spelled so that no one takes its point to group thousands.
pub fn typed_number(text: &str) -> Cow<'_, str> {
    let has_three_decimals =
        text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3 && !decimals.contains(['e', 'E']));
    if has_three_decimals { format!("{text}0").into() } else { text.into() }
}
