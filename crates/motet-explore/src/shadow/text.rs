//! What templates write.

use motet_base::{Name, Span};
use motet_ir::library::acceleo::text::JOIN;
use motet_ir::library::aql::layout;
use motet_ir::rules::text::Request;
use motet_ir::{Op, Value};

use super::call::Arg;
use super::expr::Cursor;
use super::{Effect, Flow, Shadow};
use crate::term::{Head, Term, Traits};

/// What a text is joined from.
fn joined(text: &Term) -> Vec<Term> {
    match (text.operation(), &text.args[..]) {
        (Some("join"), parts) => parts.iter().flat_map(joined).collect(),
        (Some("joinAll"), [_, rounds]) => rounds.args.iter().flat_map(joined).collect(),
        _ => vec![text.clone()],
    }
}

impl Shadow<'_> {
    fn write_text(&mut self, pieces: impl IntoIterator<Item = Term>) {
        self.now.firing.effects.extend(pieces.into_iter().map(Effect::Text));
    }

    fn write_file(&mut self, path: &Term, text: Term) {
        let [open, head, close] = ["[file ", "]\n", "[/file]\n"].map(Term::constant);
        self.write_text([open, path.clone(), head, text, close]);
    }

    /// Takes back the text since so many effects, as a value.
    fn take_text(&mut self, since: usize) -> Term {
        let effects = &mut self.now.firing.effects;
        let since = since.min(effects.len());
        let texts = effects.extract_if(since.., |effect| matches!(effect, Effect::Text(_)));
        let pieces: Vec<_> =
            texts.filter_map(|it| if let Effect::Text(term) = it { Some(term) } else { None }).collect();
        Term::new(Head::Op(&JOIN), pieces).opaque()
    }

    /// Gives the templates that run from now on a variable.
    fn populate(&mut self, name: Option<&Value>, term: &Term) {
        let name = name.and_then(|name| name.as_symbol().or(name.as_str().map(Name::new)));
        self.globals.extend(name.map(|name| (name, (self.now.number, term.clone()))));
    }

    /// Applies one of the operations with which templates change something. Its value is at `own`.
    pub(super) fn operate_on_text(&mut self, op: &Op, args: &[Arg], own: usize, span: Span) -> Term {
        match (op.short_name(), args) {
            ("write" | "writeValue", [(text, _)]) | ("print" | "printdyn" | "prinx", [_, (text, _)]) => {
                self.write_text([text.clone()]);
            }
            ("println", [_, text @ ..]) => {
                self.write_text(text.iter().map(|it| it.0.clone()).chain([Term::constant("\n")]))
            }
            ("begin", _) => self.now.buffers.push(self.now.firing.effects.len()),
            ("end", _) => {
                let since = self.now.buffers.pop().unwrap_or_default();
                return self.take_text(since);
            }
            ("populate" | "share", [(handle, _), pairs @ ..]) => {
                pairs.chunks_exact(2).for_each(|pair| self.populate(Some(self.value(pair[0].1)), &pair[1].0));
                return handle.clone();
            }
            ("populateAll", [_, (map, _)]) if map.operation() == Some("map") => {
                map.args.chunks_exact(2).for_each(|pair| self.populate(pair[0].value(), &pair[1]));
            }
            ("closeFile", [(path, _), _, (text, _)]) => self.write_file(path, text.clone()),
            _ => {}
        }
        // With an empty output folder, Acceleo's files open and have no protected text.
        let is_settled = op.name.starts_with("acceleo")
            || args.iter().all(|arg| arg.0.value().is_some() || self.value(arg.1).to_datum().is_none());
        self.lifted(own).filter(|_| is_settled).unwrap_or(Term::unknown(span))
    }

    /// Acceleo 4 asks at every step what is on the line so far. Those questions are answered as this run did, so that
    /// they make no paths: a footprint shows the layout that values of one line get.
    pub(super) fn lay_out(&self, op: &Op, args: &[Arg], own: usize) -> Option<Term> {
        let is_among = |ops: &[&Op]| ops.iter().any(|other| std::ptr::eq(op, *other));
        let (text, at) = args.first().filter(|_| op.name.starts_with("aql"))?;
        let is_unchanged = self.value(*at).as_str() == self.value(own).as_str();
        match () {
            () if is_among(&[&layout::IS_EMPTY, &layout::STARTS_WITH_BREAK, &layout::LAST_LINE]) => self.lifted(own),
            () if !is_among(&[&layout::PREFIXED, &layout::WHOLE_LINES, &layout::AFTER_BREAK]) => None,
            () if !text.is(Traits::VARIES) || self.value(own).as_str() == Some("") && !is_unchanged => self.lifted(own),
            () if is_unchanged || is_among(&[&layout::PREFIXED]) => Some(text.clone()),
            () => {
                let mut pieces = joined(text);
                let is_cut = |piece: &Term| piece.value().and_then(Value::as_str).is_some_and(|it| it.contains('\n'));
                if is_among(&[&layout::AFTER_BREAK]) {
                    let first = pieces.iter().position(is_cut)?;
                    pieces[first] = Term::constant(pieces[first].value()?.as_str()?.strip_prefix('\n')?);
                } else {
                    pieces.truncate(pieces.iter().rposition(is_cut)? + 1);
                    let last = pieces.pop()?;
                    pieces.push(Term::constant(layout::split_last_line(last.value()?.as_str()?).0));
                }
                Some(Term::new(Head::Op(&JOIN), pieces))
            }
        }
    }

    /// The text of a template that is called, with the line break that it ends in shown after it.
    pub(super) fn called_text(&self, call: Term, own: usize) -> Term {
        match self.value(own).as_str().filter(|text| text.ends_with('\n')) {
            Some(_) => Term::new(Head::Op(&JOIN), [call, Term::constant("\n")]),
            None => call,
        }
    }

    /// A template that another one or a rule runs is a part of that one's path.
    pub(super) fn run_template(&mut self, request: &Request, args: &[Arg], cursor: &Cursor, span: Span) -> Flow {
        let called = self
            .call_at(cursor.next)
            .filter(|call| cursor.next < cursor.end && !self.program.roles.contains_key(&call.0));
        let Some((template, _)) = called.filter(|call| !self.now.active.contains(&call.0)) else {
            self.nested(cursor.next..cursor.end, &|_| None);
            return Ok(Term::unknown(span));
        };
        let since = self.now.firing.effects.len();
        self.run(template, Vec::new(), cursor.next)?;
        let text = self.take_text(since);
        if let (Request::Generate | Request::Append | Request::Patch, [_, (path, _), ..]) = (request, args) {
            self.write_file(path, text);
            return Ok(Term::unknown(span));
        }
        Ok(text)
    }
}
