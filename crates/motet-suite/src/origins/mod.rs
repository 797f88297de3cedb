//! Which place of a template wrote a character of generated text, and for which element.
//!
//! A [`Tracer`] watches a run, and keeps each string with the strings that it was made from. A character is then
//! followed down from its file to a literal or an expression. Blanks are not counted on the way, so nothing here needs
//! to know how a language indents.

mod align;
mod tracer;

use std::path::Path;

use motet_base::{Span, World, normalize};
use motet_model::ObjectId;

use self::align::narrow;
pub(crate) use self::align::{count_visible, offset_of_visible};
pub(crate) use self::tracer::Tracer;

/// A string that a run computed.
struct Piece {
    text: String,
    span: Span,
    /// That of the innermost loop, or the first argument of the innermost call.
    element: Option<ObjectId>,
    is_literal: bool,
    /// The earlier pieces that it was made from, in their order.
    parts: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Origins {
    pieces: Vec<Piece>,
    /// The pieces that left the run, each with the path that it was written to, if to any.
    outputs: Vec<(Option<String>, usize)>,
}

pub(crate) struct Origin {
    pub span: Span,
    pub element: Option<ObjectId>,
}

impl Origins {
    /// Of the first visible character in some bytes of a file, or else of the last before them. Without a path, the
    /// text was printed or returned.
    pub fn of(&self, world: &World, path: Option<&str>, text: &str, bytes: std::ops::Range<usize>) -> Option<Origin> {
        let length = count_visible(text.get(bytes.clone())?);
        let mut index = count_visible(&text[..bytes.start]).checked_sub(usize::from(length == 0))?;
        let (mut text, outputs) = (text, self.outputs_to(path));
        let (mut parts, mut found) = (&outputs, None);
        while let Some((part, inner)) = narrow(text, index, parts.iter().map(|&part| &*self.pieces[part].text)) {
            let piece = &self.pieces[parts[part]];
            (text, index, parts) = (&piece.text, inner, &piece.parts);
            if !piece.span.is_none() {
                let span = piece.is_literal.then(|| within_literal(world, piece, index, length)).flatten();
                found = Some(Origin { span: span.unwrap_or(piece.span), element: piece.element });
            }
        }
        found
    }

    /// EGL may put a folder before the path that a template gives.
    fn outputs_to(&self, path: Option<&str>) -> Vec<usize> {
        let chosen = |fits: &dyn Fn(&Path, &Path) -> bool| -> Vec<_> {
            let is_meant = |own: &Option<String>| match (own, path) {
                (Some(own), Some(path)) => fits(Path::new(path), &normalize(Path::new(&own.replace('\\', "/")))),
                (own, path) => own.is_none() && path.is_none(),
            };
            self.outputs.iter().filter(|(own, _)| is_meant(own)).map(|&(_, piece)| piece).collect()
        };
        Some(chosen(&|path, own| path == own))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| chosen(&|path, own| path.ends_with(own)))
    }
}

/// Where some visible characters of a literal are written. A template's literal may stand for many lines with tags
/// between them, so its lines are looked for one after the other.
fn within_literal(world: &World, literal: &Piece, index: usize, length: usize) -> Option<Span> {
    let source = world.source(literal.span.file)?;
    let own = source.slice(literal.span);
    let is_quoted = own.len() > literal.text.len() && own.starts_with(['"', '\'']) && own.ends_with(&own[..1]);
    let end = if is_quoted { literal.span.range().end } else { source.text.len() };
    let (mut cursor, mut index) = (literal.span.range().start, index);
    for line in literal.text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let start = source.text.get(cursor..end)?.find(line).map(|at| cursor + at);
        match index.checked_sub(count_visible(line)) {
            Some(rest) => (cursor, index) = (start.map_or(cursor, |start| start + line.len()), rest),
            None => {
                let last = offset_of_visible(line, index + length.max(1));
                return Some(
                    source.span(start? + offset_of_visible(line, index)..start? + line[..last].trim_end().len()),
                );
            }
        }
    }
    None
}
