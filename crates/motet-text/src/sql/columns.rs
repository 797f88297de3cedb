//! A comma that is missing between two columns. SQLite takes any words for a type, so to it `a int b int` is one column.

use std::ops::Range;

use super::statements::{starts_with, tokens};

const TYPES: &str = "bigint blob bool boolean char character clob date datetime decimal double float int integer \
    nchar numeric nvarchar real smallint text time timestamp tinyint varchar";
/// What some dialect has in a column's definition between two of those words, as in `timestamp with time zone`.
const LINKS: &str = "as charset collate constraint default local references sub_type with without";

/// The name of the first column that follows another with no comma between them.
pub(super) fn without_comma(statement: &str) -> Option<Range<usize>> {
    if !starts_with(statement, &["create", "table"]) {
        return None;
    }
    let is_among = |words: &str, token: &Range<usize>| {
        words.split(' ').any(|word| word.eq_ignore_ascii_case(&statement[token.clone()]))
    };
    // What is in deeper parentheses, and the query of `AS SELECT`, defines no column.
    let mut depth = 0;
    let is_in_list = |token: &Range<usize>| {
        let before = depth;
        depth += i32::from(is_among("(", token)) - i32::from(is_among(")", token));
        before == 1
    };
    let has_query = tokens(statement).take_while(|token| !is_among("(", token)).any(|token| is_among("as", &token));
    let list: Vec<_> = tokens(statement).filter(is_in_list).filter(|_| !has_query).collect();
    list.split(|token| is_among(",", token)).find_map(|definition| {
        let [_, first, name, second, ..] = definition else { return None };
        let is_name = !is_among(LINKS, name) && !is_among("(", name);
        (is_among(TYPES, first) && is_name && is_among(TYPES, second)).then(|| name.clone())
    })
}
