//! Phrases that many messages need.

/// "1 violation", "2 violations".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "A", "A and B", "A, B and C".
pub fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// At most so many characters, and `…` for any others.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(cut, _)| format!("{}…", &text[..cut]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_fit_their_sizes() {
        assert_eq!([0, 1, 2].map(|count| counted(count, "rule")), ["0 rules", "1 rule", "2 rules"]);
        assert_eq!(
            [0, 1, 2, 3].map(|count| listed(["A", "B", "C"].into_iter().take(count))),
            ["", "A", "A and B", "A, B and C"]
        );
        assert_eq!([2, 3].map(|most| shortened("äöü", most)), ["äö…", "äöü"]);
    }
}
