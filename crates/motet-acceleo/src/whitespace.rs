//! Which of the white space around tags is written. It is decided once, on the source.
//!
//! A text loses its *head*, the blank rest of its first line with the line break, and its *tail*, the blanks that
//! start its last line, where those share a line with nothing but block tags and comments.

use motet_base::{Source, Span, deeper};
use motet_ir::library::java::utf16::is_whitespace;

use crate::syntax::{Piece, PieceKind};

const BREAKS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Template,
    Protected,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

/// Gives each text of a body what is written of it. `extent` runs from the tag that starts the body to the end of its
/// block, or for a later branch to the end of that.
pub fn cut(source: &Source, pieces: &mut [Piece], owner: Owner, extent: Span) {
    let is_spread = !is_on_one_line(source, extent);
    for index in 0..pieces.len() {
        if matches!(pieces[index].kind, PieceKind::Text(_)) {
            let kept = Layout { source, pieces }.kept(index, owner, is_spread);
            pieces[index].kind = PieceKind::Text(kept.into());
        }
    }
}

fn is_on_one_line(source: &Source, span: Span) -> bool {
    source.line_at(span.start as usize).0 == source.line_at(span.end.saturating_sub(1) as usize).0
}

fn is_blank(text: &str) -> bool {
    text.chars().all(is_whitespace)
}

/// Whether nothing is visible on a text's first line, or on its last.
fn is_blank_at(text: &str, end: Side) -> bool {
    let line = if end == Side::Left { text.split(BREAKS).next() } else { text.rsplit(BREAKS).next() };
    line.is_none_or(is_blank)
}

fn without_head(text: &str) -> &str {
    match text.find(BREAKS) {
        _ if !is_blank_at(text, Side::Left) => text,
        Some(at) => text[at..].strip_prefix("\r\n").unwrap_or(&text[at + 1..]),
        None => "",
    }
}

fn without_tail(text: &str) -> &str {
    let start = text.rfind('\n').map_or(0, |at| at + 1);
    if is_blank(&text[start..]) { &text[..start] } else { text }
}

struct Layout<'s, 'p> {
    source: &'s Source,
    pieces: &'p [Piece],
}

impl<'s> Layout<'s, '_> {
    fn kept(&self, index: usize, owner: Owner, is_spread: bool) -> &'s str {
        let (whole, is_last) = (self.source.slice(self.pieces[index].span), index + 1 == self.pieces.len());
        let is_spread_block = |piece: &Piece| piece.body().is_some() && !is_on_one_line(self.source, piece.span);
        let loses_head = match index.checked_sub(1).map(|before| &self.pieces[before]) {
            None => is_spread && owner != Owner::Protected,
            Some(before) => {
                is_spread_block(before) && !matches!(before.kind, PieceKind::Protected(..))
                    || is_spread && self.is_on_empty_line(index, Side::Left)
            }
        };
        let text = if loses_head { without_head(whole) } else { whole };
        if is_last && owner == Owner::Template {
            // One empty line that is all that follows a tag is meant.
            let is_empty_line = matches!(text, "\n" | "\r\n") && whole == text.repeat(2);
            let text = without_tail(text);
            return text.strip_suffix("\r\n").or(text.strip_suffix('\n')).filter(|_| !is_empty_line).unwrap_or(text);
        }
        let loses_tail = is_spread && (is_last || self.is_on_empty_line(index, Side::Right))
            || self.pieces.get(index + 1).is_some_and(is_spread_block);
        if loses_tail { without_tail(text) } else { text }
    }

    /// Whether the line at one end of a text looks empty. Blanks within one line are judged by what follows them, if
    /// anything does.
    fn is_on_empty_line(&self, index: usize, end: Side) -> bool {
        let text = self.source.slice(self.pieces[index].span);
        let side = match text.contains(BREAKS) {
            true => end,
            false if index + 1 < self.pieces.len() => Side::Right,
            false => Side::Left,
        };
        let next = step(index, side).filter(|&next| next < self.pieces.len());
        is_blank_at(text, end) && next.is_some_and(|next| !self.shows(next, side))
    }

    /// Whether anything shows on a line, from a piece on. The look ends at the last piece but one from either end.
    fn shows(&self, mut index: usize, side: Side) -> bool {
        loop {
            let (piece, text) = (&self.pieces[index], self.source.slice(self.pieces[index].span));
            let shows = match (&piece.kind, piece.body()) {
                (PieceKind::Comment, _) => false,
                (PieceKind::Text(_), _) => {
                    !is_blank_at(text, if side == Side::Left { Side::Right } else { Side::Left })
                }
                (PieceKind::Protected(..), _) | (_, None) => true,
                (_, Some(pieces)) => {
                    let near = if side == Side::Left { pieces.len().saturating_sub(1) } else { 0 };
                    !pieces.is_empty() && deeper(|| Layout { source: self.source, pieces }.shows(near, side))
                }
            };
            let is_on_line = match piece.kind {
                PieceKind::Text(_) => !text.contains(BREAKS),
                _ => is_on_one_line(self.source, piece.span),
            };
            match step(index, side).filter(|&next| is_on_line && next > 0 && next + 1 < self.pieces.len()) {
                Some(next) if !shows => index = next,
                _ => return shows,
            }
        }
    }
}

fn step(index: usize, side: Side) -> Option<usize> {
    if side == Side::Left { index.checked_sub(1) } else { Some(index + 1) }
}
