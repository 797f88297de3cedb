//! Finding a character of a text in the texts that it was made from. A place is a count of visible characters.

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Two texts are compared in full only if no more than this lies between their common start and their common end.
const MOST_COMPARED: usize = 8_000;
/// A shorter stretch that two texts share may be chance.
const LEAST_SHARED: usize = 3;

fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

pub(crate) fn count_visible(text: &str) -> usize {
    visible(text).count()
}

/// In bytes. Past the last, it is the text's end.
pub(crate) fn offset_of_visible(text: &str, index: usize) -> usize {
    text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(index).map_or(text.len(), |(at, _)| at)
}

/// Which of the parts a place of the whole comes from, and its place in that.
pub(super) fn narrow<'t>(whole: &str, index: usize, parts: impl Iterator<Item = &'t str>) -> Option<(usize, usize)> {
    let parts: Vec<_> = parts.collect();
    if let Some(same) = parts.iter().rposition(|part| visible(part).eq(visible(whole))) {
        return Some((same, index));
    }
    let joined: Vec<_> = parts.iter().flat_map(|part| visible(part)).collect();
    let mut index = corresponding(&visible(whole).collect::<Vec<_>>(), &joined, index)?;
    for (number, part) in parts.iter().enumerate() {
        match index.checked_sub(count_visible(part)) {
            Some(rest) => index = rest,
            None => return Some((number, index)),
        }
    }
    None
}

/// The place in `other` of a character of `own`, if both have it.
fn corresponding(own: &[char], other: &[char], index: usize) -> Option<usize> {
    let start = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let end = own[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    if index < start {
        return Some(index);
    }
    if index >= own.len() - end {
        return Some(index + other.len() - own.len());
    }
    let (own, other) = (&own[start..own.len() - end], &other[start..other.len() - end]);
    if own.len() + other.len() > MOST_COMPARED {
        return None;
    }
    capture_diff_slices(Algorithm::Myers, own, other).into_iter().find_map(|step| match step {
        DiffOp::Equal { old_index, new_index, len: len @ LEAST_SHARED.. } => {
            (index - start).checked_sub(old_index).filter(|&at| at < len).map(|at| start + new_index + at)
        }
        _ => None,
    })
}
