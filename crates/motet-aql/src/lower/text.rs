//! Strings and truths of which lowering knows a part.
//!
//! Acceleo 4 lays text out by asking, at every statement, what is on the line so far. Mostly the template alone settles
//! that, and then no code is left to ask.

use ecow::EcoString;
use motet_acceleo::code::{apply, constant, declare, local};
use motet_base::Span;
use motet_ir::library::acceleo::text::JOIN;
use motet_ir::library::aql::layout::{self, split_last_line};
use motet_ir::{Expr, Local, Op};

use super::{Lowerer, choice};

/// Its parts, one after the other.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Text(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    /// Never empty.
    Fixed(EcoString, Start),
    Open(Local, Facts),
}

/// Where the first of a fixed text is written. It makes no two texts differ.
#[derive(Clone, Copy, Debug)]
struct Start(Span);

impl PartialEq for Start {
    fn eq(&self, _: &Start) -> bool {
        true
    }
}

/// What is sure of a string.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Facts {
    pub is_filled: bool,
    /// It is empty, or ends with a line break.
    pub is_whole: bool,
    /// It does not start with a line break.
    pub opens_plainly: bool,
    pub is_one_line: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Truth {
    Known(bool),
    Open(Expr),
}

impl Facts {
    pub const OF_A_LINE: Facts = Facts { is_filled: false, is_whole: false, opens_plainly: true, is_one_line: true };
    const OF_NO_TEXT: Facts = Facts { is_whole: true, ..Facts::OF_A_LINE };

    /// Of a string that is one or the other.
    pub fn or(self, other: Facts) -> Facts {
        Facts {
            is_filled: self.is_filled && other.is_filled,
            is_whole: self.is_whole && other.is_whole,
            opens_plainly: self.opens_plainly && other.opens_plainly,
            is_one_line: self.is_one_line && other.is_one_line,
        }
    }

    /// Of one string followed by another.
    pub fn then(self, next: Facts) -> Facts {
        Facts {
            is_filled: self.is_filled || next.is_filled,
            is_whole: next.is_whole && (next.is_filled || self.is_whole),
            opens_plainly: self.opens_plainly && (self.is_filled || next.opens_plainly),
            is_one_line: self.is_one_line && next.is_one_line,
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Text::written(text, Span::NONE)
    }
}

impl Text {
    pub fn written(text: &str, span: Span) -> Text {
        Text(if text.is_empty() { vec![] } else { vec![Part::Fixed(text.into(), Start(span))] })
    }

    pub fn open(local: Local, facts: Facts) -> Text {
        Text(vec![Part::Open(local, facts)])
    }

    pub fn join<'t>(texts: impl IntoIterator<Item = &'t Text>) -> Text {
        let mut parts = Vec::new();
        for part in texts.into_iter().flat_map(|text| &text.0) {
            match (parts.last_mut(), part) {
                (Some(Part::Fixed(text, start)), Part::Fixed(more, Start(next))) => {
                    start.0 = if text.trim().is_empty() { next.or(start.0) } else { start.0.or(*next) };
                    text.push_str(more);
                }
                _ => parts.push(part.clone()),
            }
        }
        Text(parts)
    }

    pub fn then(&self, next: &Text) -> Text {
        Text::join([self, next])
    }

    pub fn facts(&self) -> Facts {
        let of_part = |part: &Part| match part {
            Part::Open(_, facts) => *facts,
            Part::Fixed(text, _) => Facts {
                is_filled: true,
                is_whole: text.ends_with('\n'),
                opens_plainly: !text.starts_with('\n'),
                is_one_line: !text.contains('\n'),
            },
        };
        self.0.iter().map(of_part).fold(Facts::OF_NO_TEXT, Facts::then)
    }

    pub fn fixed(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Part::Fixed(text, _)] => Some(text),
            _ => None,
        }
    }

    pub fn expr(&self) -> Expr {
        let of_part = |part: &Part| match part {
            Part::Fixed(text, Start(span)) => Expr::constant(text.as_str(), *span),
            Part::Open(held, _) => local(*held),
        };
        match &self.0[..] {
            [] => constant(""),
            [only] => of_part(only),
            parts => apply(&JOIN, parts.iter().map(of_part).collect::<Vec<_>>()),
        }
    }

    pub fn is_empty(&self) -> Truth {
        match self.0.is_empty() || self.facts().is_filled {
            true => Truth::Known(self.0.is_empty()),
            false => Truth::Open(apply(&layout::IS_EMPTY, [self.expr()])),
        }
    }

    pub fn starts_with_break(&self) -> Truth {
        match self.0.first() {
            _ if self.facts().opens_plainly => Truth::Known(false),
            Some(Part::Fixed(..)) => Truth::Known(true),
            _ => Truth::Open(apply(&layout::STARTS_WITH_BREAK, [self.expr()])),
        }
    }

    /// Whether no more follows the last line break.
    pub fn is_whole(&self) -> Truth {
        let facts = self.facts();
        match self.0.last() {
            _ if facts.is_whole => Truth::Known(true),
            Some(Part::Fixed(..)) => Truth::Known(false),
            _ if facts.is_one_line => self.is_empty(),
            _ => Truth::Open(apply(&layout::IS_EMPTY, [apply(&layout::LAST_LINE, [self.expr()])])),
        }
    }
}

impl Truth {
    pub fn and(self, other: Truth) -> Truth {
        match (self, other) {
            (Truth::Known(false), _) | (_, Truth::Known(false)) => Truth::Known(false),
            (Truth::Known(true), one) | (one, Truth::Known(true)) => one,
            (Truth::Open(a), Truth::Open(b)) => Truth::Open(choice(a, b, constant(false))),
        }
    }

    pub fn negated(self) -> Truth {
        match self {
            Truth::Known(truth) => Truth::Known(!truth),
            Truth::Open(test) => Truth::Open(choice(test, constant(false), constant(true))),
        }
    }

    pub fn expr(self) -> Expr {
        match self {
            Truth::Known(truth) => constant(truth),
            Truth::Open(test) => test,
        }
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Truth::Known(false))
    }
}

impl Lowerer<'_> {
    /// Evaluates a string now.
    pub(super) fn hold(&mut self, value: Expr, facts: Facts) -> Text {
        let held = self.temporary();
        self.steps.push(declare(held, value));
        Text::open(held, facts)
    }

    /// The same truth, which is cheap to ask again.
    pub(super) fn decide(&mut self, truth: Truth) -> Truth {
        let Truth::Open(test) = truth else { return truth };
        let held = self.temporary();
        self.steps.push(declare(held, test));
        Truth::Open(local(held))
    }

    pub(super) fn either(&mut self, truth: Truth, then: Text, otherwise: Text) -> Text {
        match truth {
            Truth::Known(false) => otherwise,
            Truth::Open(test) if then != otherwise => {
                self.hold(choice(test, then.expr(), otherwise.expr()), then.facts().or(otherwise.facts()))
            }
            _ => then,
        }
    }

    pub(super) fn last_line(&mut self, text: &Text) -> Text {
        match text.facts() {
            Facts { is_whole: true, .. } => Text::default(),
            Facts { is_one_line: true, .. } => text.clone(),
            _ => {
                let facts = Facts { is_filled: text.is_whole().is_false(), ..Facts::OF_A_LINE };
                self.cut(text, &layout::LAST_LINE, |text| split_last_line(text).1, facts)
            }
        }
    }

    /// A text of few parts with the same last line, so that the code for a long line does not grow with its square.
    pub(super) fn shortened(&mut self, text: Text) -> Text {
        const MOST_PARTS: usize = 8;
        match text.facts().is_whole {
            true => Text::default(),
            false if text.0.len() <= MOST_PARTS => text,
            false => {
                let line = self.last_line(&text);
                self.hold(line.expr(), line.facts())
            }
        }
    }

    pub(super) fn whole_lines(&mut self, text: &Text) -> Text {
        match text.facts() {
            Facts { is_whole: true, .. } => text.clone(),
            Facts { is_one_line: true, .. } => Text::default(),
            facts => {
                let facts = Facts { is_filled: false, is_whole: true, ..facts };
                self.cut(text, &layout::WHOLE_LINES, |text| split_last_line(text).0, facts)
            }
        }
    }

    pub(super) fn after_break(&mut self, text: &Text) -> Text {
        if text.facts().opens_plainly {
            return text.clone();
        }
        let facts = Facts { is_whole: text.facts().is_whole, ..Facts::default() };
        self.cut(text, &layout::AFTER_BREAK, |text| text.strip_prefix('\n').unwrap_or(text), facts)
    }

    /// A part of a text, which `now` takes if the text is fixed and `later` otherwise.
    fn cut(&mut self, text: &Text, later: &'static Op, now: fn(&str) -> &str, facts: Facts) -> Text {
        match text.fixed() {
            Some(fixed) => Text::written(now(fixed), text.expr().span),
            None => self.hold(apply(later, [text.expr()]), facts),
        }
    }
}
