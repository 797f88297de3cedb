//! What each statement of a template writes.

use motet_acceleo::code::{after, apply, assign, constant, declare, local, map, null};
use motet_base::{Name, Span, deeper};
use motet_ir::library::acceleo::areas::{END, START};
use motet_ir::library::acceleo::files::{CLOSE, OPEN, UNIQUE_AREA};
use motet_ir::library::acceleo::text::{JOIN_ALL, TEXT};
use motet_ir::library::aql::any::EQUALS;
use motet_ir::library::aql::layout::PREFIXED;
use motet_ir::library::eol::operator::THROW;
use motet_ir::{Condition, Expr, Kinds, Local};

use super::block::{Cursor, Output, ends_line, repeats_line};
use super::text::{Facts, Text, Truth};
use super::{Lowerer, Typed, choice};
use crate::library;
use crate::syntax::{self, Binding, Block, Statement, StatementKind};
use crate::types::Ty;

/// Where the protected areas go that a file no longer has.
const LOST_SUFFIX: &str = "-lost.txt";

/// Code that runs only sometimes, or several times.
struct Side {
    steps: Vec<Expr>,
    output: Output,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, statement: &Statement, at: &Cursor) -> Output {
        deeper(|| match &statement.kind {
            StatementKind::Comment => unchanged(at),
            StatementKind::Text { text, ends_line } => self.write(Text::written(text, statement.span), *ends_line, at),
            StatementKind::EmptyLine { is_prefixed } => {
                let prefix = if *is_prefixed { self.lead(at) } else { Text::default() };
                Output { text: prefix.then(&"\n".into()), written: Text::default() }
            }
            StatementKind::Value { value, ends_line } => {
                let prefix = if at.is_inline { Text::default() } else { self.inner_prefix(at) };
                let text = Expr::op(&PREFIXED, [self.printed(value), prefix.expr()], value.span);
                let text = self.hold(text, Facts::default());
                self.write(text, *ends_line, at)
            }
            StatementKind::If { branches, otherwise } => {
                self.branches(branches, otherwise.as_ref(), statement.span, at)
            }
            StatementKind::For { binding, separator, body } => {
                self.scoped(|this| this.repeat(binding, separator.as_ref(), body, statement.span, at))
            }
            StatementKind::Let { bindings, body } => self.scoped(|this| {
                for Binding { variable, value } in bindings {
                    let Typed { expr, ty } = this.settled(value);
                    let bound = this.declare(variable, ty);
                    this.steps.push(declare(bound, expr));
                }
                this.inner_block(body, at)
            }),
            StatementKind::File { path, mode, charset, body } => self.file(path, mode, charset.as_ref(), body, at),
            StatementKind::Protected { id, start_prefix, end_prefix, body } => {
                self.area(id, [start_prefix.as_ref(), end_prefix.as_ref()], body, at)
            }
        })
    }

    fn printed(&mut self, value: &syntax::Expr) -> Expr {
        Expr::op(&TEXT, [self.expr(value).expr], value.span)
    }

    fn text_of(&mut self, value: Option<&syntax::Expr>) -> Text {
        value.map(|value| self.printed(value)).map(|text| self.hold(text, Facts::default())).unwrap_or_default()
    }

    /// The block's prefix, if nothing is on the line yet.
    fn lead(&mut self, at: &Cursor) -> Text {
        self.either(at.written.is_whole(), at.prefix.clone(), Text::default())
    }

    /// The prefix of the lines that start here: all that is on this one.
    fn inner_prefix(&mut self, at: &Cursor) -> Text {
        let line = self.last_line(&at.written);
        self.either(line.is_empty(), at.prefix.clone(), line)
    }

    /// A text after the lead, unless it is empty.
    fn led(&mut self, text: Text, at: &Cursor) -> Text {
        match self.lead(at) {
            lead if lead == Text::default() => text,
            lead => self.either(text.is_empty(), Text::default(), lead.then(&text)),
        }
    }

    fn write(&mut self, text: Text, ends_line: bool, at: &Cursor) -> Output {
        let led = self.led(text.clone(), at);
        if !ends_line {
            return Output { written: at.written.then(&led), text: led };
        }
        // No line stays empty, and none ends twice.
        let is_ended = match text.is_empty() {
            Truth::Known(false) => text.is_whole(),
            _ => at.written.then(&text).is_whole(),
        };
        let text = match is_ended {
            Truth::Open(test) => {
                let ended = choice(test, led.expr(), led.then(&"\n".into()).expr());
                self.hold(
                    ended,
                    Facts { is_whole: true, is_filled: at.written.is_whole().is_false(), ..Facts::default() },
                )
            }
            Truth::Known(is_ended) => led.then(&if is_ended { "" } else { "\n" }.into()),
        };
        Output { text, written: Text::default() }
    }

    /// The body of an `if` or a `let`.
    fn inner_block(&mut self, body: &Block, at: &Cursor) -> Output {
        let inner = self.inside(body, at);
        let Output { text, written } = self.block(body, inner);
        Output { text: if body.is_inline { self.led(text, at) } else { text }, written }
    }

    fn inside(&mut self, body: &Block, at: &Cursor) -> Cursor {
        Cursor { prefix: if body.is_inline { Text::default() } else { self.inner_prefix(at) }, ..at.clone() }
    }

    fn side(&mut self, lower: impl FnOnce(&mut Self) -> Output) -> Side {
        let outer = std::mem::take(&mut self.steps);
        let output = lower(self);
        Side { steps: std::mem::replace(&mut self.steps, outer), output }
    }

    fn branch(&mut self, condition: Condition, mut sides: [Side; 2], span: Span) -> Output {
        let [first, second] = sides.each_ref().map(|side| side.output.clone());
        let written = if first.written == second.written {
            first.written
        } else {
            let held = self.temporary();
            self.steps.push(declare(held, constant("")));
            sides.iter_mut().for_each(|side| side.steps.push(assign(held, side.output.written.expr())));
            Text::open(held, first.written.facts().or(second.written.facts()))
        };
        let [then, otherwise] = sides.map(|side| after(side.steps, side.output.text.expr()));
        let text =
            self.hold(Expr::if_else(condition, then, otherwise, span), first.text.facts().or(second.text.facts()));
        Output { text, written }
    }

    fn branches(
        &mut self,
        all: &[(syntax::Expr, Block)],
        otherwise: Option<&Block>,
        span: Span,
        at: &Cursor,
    ) -> Output {
        let [(test, body), others @ ..] = all else {
            return otherwise.map_or_else(|| unchanged(at), |body| self.inner_block(body, at));
        };
        let condition = Condition { test: self.settled(test).expr, strict: true };
        let then = self.side(|this| this.inner_block(body, at));
        let rest = self.side(|this| deeper(|| this.branches(others, otherwise, span, at)));
        self.branch(condition, [then, rest], span)
    }

    fn repeat(
        &mut self,
        binding: &Binding,
        separator: Option<&syntax::Expr>,
        body: &Block,
        span: Span,
        at: &Cursor,
    ) -> Output {
        let source = self.expr(&binding.value).elements();
        let element = self.declare(&binding.variable, source.ty.element().clone());
        let index = self.scopes.declare(Name::new(&format!("{}Index", binding.variable.name)), Ty::Plain(Kinds::INT));
        let mut inner = self.inside(body, at);
        inner.may_repeat_line |= repeats_line(&body.statements, body.is_inline) == Some(true);
        // Unless each round starts on a fresh line, a variable takes the line from one to the next.
        let line = (!at.written.facts().is_whole || !ends_line(body)).then(|| {
            let (line, first) = (self.temporary(), self.last_line(&at.written));
            self.steps.push(declare(line, first.expr()));
            inner.written = Text::open(line, Facts::OF_A_LINE);
            line
        });
        let separator = separator.map(|separator| {
            let is_first = self.temporary();
            self.steps.push(declare(is_first, constant(true)));
            (is_first, separator)
        });
        let mut round = self.side(|this| this.round(separator, body, line, inner.clone()));
        if self.read.contains(&index) {
            self.steps.push(declare(index, constant(0)));
            let next = apply(library::op("aql::+", Kinds::INT, 2), [local(index), constant(1)]);
            round.steps.insert(0, assign(index, next));
        }
        let facts = round.output.text.facts().or(Text::default().facts());
        let text =
            self.hold(map(source.expr, element, after(round.steps, round.output.text.expr()), &JOIN_ALL, span), facts);
        Output { text: if body.is_inline { self.led(text, at) } else { text }, written: inner.written }
    }

    fn round(
        &mut self,
        separator: Option<(Local, &syntax::Expr)>,
        body: &Block,
        line: Option<Local>,
        at: Cursor,
    ) -> Output {
        let separator = separator.map(|(is_first, separator)| {
            let text = choice(local(is_first), constant(""), self.printed(separator));
            let text = self.hold(text, Facts::default());
            self.steps.push(assign(is_first, constant(false)));
            text
        });
        let keeps_line = at.may_repeat_line;
        let Output { text, written } = self.block(body, at);
        let mut text = separator.unwrap_or_default().then(&text);
        if let Some(line) = line {
            text = self.hold(text.expr(), text.facts());
            // A line that grew with each round would make the loop quadratic.
            let next = match keeps_line {
                true => self.last_line(&written),
                false => self.either(written.is_whole(), Text::default(), "x".into()),
            };
            self.steps.push(assign(line, next.expr()));
        }
        Output { text, written }
    }

    fn file(
        &mut self,
        path: &syntax::Expr,
        mode: &str,
        charset: Option<&syntax::Expr>,
        body: &Block,
        at: &Cursor,
    ) -> Output {
        let (span, path) = (path.span, self.text_of(Some(path)));
        let charset = charset.map_or_else(null, |charset| self.settled(charset).expr);
        let opens = Expr::op(&OPEN, [path.expr(), constant(mode), charset, constant(LOST_SUFFIX)], span);
        let opened = self.decide(Truth::Open(opens));
        let writing = self.side(|this| {
            let inner = Cursor { may_repeat_line: at.may_repeat_line, ..Cursor::default() };
            let Output { text, written } = this.block(body, inner);
            this.steps.push(Expr::op(&CLOSE, [path.expr(), constant(mode), text.expr()], span));
            Output { text: Text::default(), written }
        });
        let sides = [writing, self.side(|_| Output::default())];
        let written = self.branch(Condition { test: opened.expr(), strict: false }, sides, Span::NONE).written;
        Output { text: Text::default(), written }
    }

    fn area(
        &mut self,
        id: &syntax::Expr,
        [start, end]: [Option<&syntax::Expr>; 2],
        body: &Block,
        at: &Cursor,
    ) -> Output {
        let (span, id) = (id.span, self.text_of(Some(id)));
        let refusal = Expr::op(&THROW, [constant("the id of a protected area is empty")], span);
        self.steps.push(choice(id.is_empty().expr(), refusal, null()));
        let start = self.text_of(start);
        let token = self.hold(Expr::op(&UNIQUE_AREA, [id.expr()], span), Facts { is_filled: true, ..Facts::OF_A_LINE });
        let fresh = self.side(|this| {
            let mut inner = Cursor { written: Text::default(), ..this.inside(body, at) };
            let Output { text, written } = this.block(body, inner.clone());
            inner.written = written;
            let (lead, end) = (this.lead(&inner), this.text_of(end));
            let parts = [START.into(), " ".into(), id, "\n".into(), text, lead, end, END.into()];
            Output { text: Text::join(&parts), written: Text::default() }
        });
        let is_new = Condition { test: apply(&EQUALS, [token.expr(), null()]), strict: false };
        let kept = self.side(|_| Output { text: token, written: Text::default() });
        let area = self.branch(is_new, [fresh, kept], Span::NONE).text;
        Output { text: Text::join(&[self.lead(at), start, area, "\n".into()]), written: Text::default() }
    }
}

fn unchanged(at: &Cursor) -> Output {
    Output { text: Text::default(), written: at.written.clone() }
}
