//! Watching how a run puts its strings together.

use std::ptr;

use motet_base::{Name, Span};
use motet_engine::Observer;
use motet_ir::library::acceleo::files;
use motet_ir::library::{eol, java, text};
use motet_ir::rules::Request;
use motet_ir::rules::text::Request as TextRequest;
use motet_ir::{Expr, ExprKind, Function, Items, IterationKind, Local, Op, Statement, Value};
use motet_model::{ObjectId, Store};

use super::{Origins, Piece};

/// A run that builds more text than this on its way is not traced.
const MOST_BYTES: usize = 1 << 28;
/// Strings are followed through collections of collections. A collection of EOL may hold itself.
const MOST_NESTED: usize = 2;

/// The pieces that variables hold.
type Variables = Vec<(Variable, usize)>;

#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Local(Local),
    Global(Name),
}

#[derive(Default)]
pub(crate) struct Tracer {
    origins: Origins,
    bytes: usize,
    /// The expressions under way, innermost last.
    open: Vec<Open>,
    /// For each call under way.
    calls: Vec<Variables>,
    globals: Variables,
    /// The call whose body begins next, with its element.
    entering: Option<(Variables, Option<ObjectId>)>,
    /// What EGL has written to the buffers that are open, and where those of `@template` operations start.
    written: Vec<usize>,
    buffers: Vec<usize>,
}

/// An expression that is being evaluated. Pointers to its operands are only compared.
struct Open {
    parts: Vec<usize>,
    element: Option<ObjectId>,
    /// The place of its last operand that has one.
    inner_span: Span,
    /// How much had been written when it began.
    written: usize,
    is_body_of_call: bool,
    /// It writes its operands to EGL's buffer.
    writes: bool,
    /// The operand whose value a variable gets.
    binds: Option<(*const Expr, Variable)>,
    rounds: Option<Rounds>,
}

struct Rounds {
    source: *const Expr,
    body: *const Expr,
    items: <Items as IntoIterator>::IntoIter,
}

impl Tracer {
    pub fn finish(self) -> Origins {
        if self.bytes > MOST_BYTES { Origins::default() } else { self.origins }
    }

    fn add(&mut self, piece: Piece) -> Option<usize> {
        self.bytes = self.bytes.saturating_add(piece.text.len() + size_of::<Piece>());
        (self.bytes <= MOST_BYTES).then(|| self.origins.pieces.push(piece))?;
        Some(self.origins.pieces.len() - 1)
    }

    fn close(&mut self) -> Option<Open> {
        let open = self.open.pop()?;
        if open.is_body_of_call {
            self.calls.pop();
        }
        Some(open)
    }

    /// The piece for an expression's string. One that only passes a string on shares that string's.
    fn piece(&mut self, expr: &Expr, text: &str, open: Open) -> Option<usize> {
        let held = |variable| Some(self.variables(variable)?.iter().find(|held| held.0 == variable)?.1);
        let passed = reading(expr).and_then(held).or(open.parts.last().copied());
        let passed = passed.filter(|&piece| self.origins.pieces[piece].text == text);
        if passed.is_some_and(|piece| !self.origins.pieces[piece].span.is_none() || expr.span.is_none()) {
            return passed;
        }
        let parts = passed.map_or(open.parts, |piece| vec![piece]);
        let span = if parts.is_empty() { expr.span.or(open.inner_span) } else { expr.span };
        let is_literal = matches!(expr.kind, ExprKind::Constant(_));
        self.add(Piece { text: text.into(), span, element: open.element, is_literal, parts })
    }

    /// Those among which a variable is.
    fn variables(&mut self, variable: Variable) -> Option<&mut Variables> {
        match variable {
            Variable::Local(_) => self.calls.last_mut(),
            Variable::Global(_) => Some(&mut self.globals),
        }
    }

    fn take_written(&mut self, since: usize) -> Vec<usize> {
        self.written.split_off(since.min(self.written.len()))
    }

    /// Follows text into and out of EGL's buffers, and out of the run.
    fn route(&mut self, expr: &Expr, open: &mut Open) {
        let is = |wanted| is_op(expr, wanted);
        let path = |pieces: &[Piece]| open.parts.first().map(|&first| pieces[first].text.clone());
        match &expr.kind {
            _ if open.writes => self.written.append(&mut open.parts),
            _ if is(&text::BEGIN) => self.buffers.push(self.written.len()),
            _ if is(&text::END) => open.parts = self.buffers.pop().map(|at| self.take_written(at)).unwrap_or_default(),
            _ if is(&files::CLOSE) => {
                let path = path(&self.origins.pieces);
                self.origins.outputs.extend(open.parts.last().map(|&text| (path, text)));
            }
            _ if is(&files::PRINT) || is(&eol::PRINT) => {
                self.origins.outputs.extend(open.parts.last().map(|&text| (None, text)));
            }
            _ if matches!(called(expr), Some("print" | "println")) => {
                self.origins.outputs.extend(open.parts.first().map(|&text| (None, text)));
            }
            _ if matches!(called(expr), Some("writeTo" | "writeToWithCharset")) => {
                if let [text, path, ..] = open.parts[..] {
                    self.origins.outputs.push((Some(self.origins.pieces[path].text.clone()), text));
                }
            }
            ExprKind::Request { request: Request::Text(request), .. } => match request {
                TextRequest::Generate | TextRequest::Append | TextRequest::Patch => {
                    let (path, parts) = (path(&self.origins.pieces), self.take_written(open.written));
                    let text = parts.iter().map(|&part| &*self.origins.pieces[part].text).collect();
                    let whole = self.add(Piece { text, span: Span::NONE, element: None, is_literal: false, parts });
                    self.origins.outputs.extend(whole.map(|whole| (path, whole)));
                }
                TextRequest::Render(_) | TextRequest::Process | TextRequest::Merge => {
                    open.parts = self.take_written(open.written);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// Tells the expression around one what that gave.
    fn deliver(&mut self, store: &Store, expr: &Expr, value: &Value, piece: Option<usize>) {
        let Some(outer) = self.open.last_mut() else {
            return self.origins.outputs.extend(piece.map(|result| (None, result)));
        };
        outer.inner_span = expr.span.or(outer.inner_span);
        match outer.rounds.as_mut().filter(|rounds| ptr::eq(rounds.source, expr)) {
            Some(rounds) => rounds.items = value.items(store).unwrap_or_default().into_iter(),
            None => outer.parts.extend(piece),
        }
        let Some((_, variable)) = outer.binds.filter(|it| ptr::eq(it.0, expr)) else { return };
        if let Some(variables) = self.variables(variable) {
            variables.retain(|held| held.0 != variable);
            variables.extend(piece.map(|piece| (variable, piece)));
        }
    }
}

impl Observer for Tracer {
    fn wants_values(&self) -> bool {
        true
    }

    fn enter(&mut self, _: &Function, args: &[Value]) {
        let passed = self.open.last().map_or(&[][..], |call| &call.parts);
        let piece = |text| passed.iter().copied().rfind(|&piece| self.origins.pieces[piece].text == text);
        let variables = args
            .iter()
            .zip(0..)
            .filter_map(|(arg, local)| Some((Variable::Local(Local(local)), piece(arg.as_str()?)?)));
        self.entering = Some((variables.collect(), args.iter().find_map(Value::as_object)));
    }

    fn begin(&mut self, expr: &Expr) {
        let (variables, argument) = self.entering.take().unzip();
        let around = self.open.last_mut().and_then(|outer| {
            let round = outer.rounds.as_mut().filter(|rounds| ptr::eq(rounds.body, expr));
            round.and_then(|rounds| rounds.items.next()?.as_object()).or(outer.element)
        });
        self.open.push(Open {
            parts: Vec::new(),
            element: argument.flatten().or(around),
            inner_span: Span::NONE,
            written: self.written.len(),
            is_body_of_call: variables.is_some(),
            writes: is_op(expr, &text::WRITE) || is_op(expr, &text::WRITE_VALUE),
            binds: binding(expr).map(|(value, variable)| (ptr::from_ref(value), variable)),
            rounds: looping(expr).map(|(source, body)| Rounds { source, body, items: Items::new().into_iter() }),
        });
        self.calls.extend(variables);
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        let Some(mut open) = self.open.pop() else { return };
        let ends_call = open.is_body_of_call;
        open.writes |= is_print_to_buffer(expr);
        self.route(expr, &mut open);
        let is_written = self.open.last().is_some_and(|outer| outer.writes) && !value.is_null();
        let piece = match value.as_str() {
            Some(text) => self.piece(expr, text, open),
            None if is_written => self.piece(expr, &java::to_string(store, value), open),
            None => {
                let text = strings_in(value, MOST_NESTED).filter(|text| !text.is_empty());
                text.and_then(|text| self.piece(expr, &text, open))
            }
        };
        if ends_call {
            self.calls.pop();
        }
        self.deliver(store, expr, value, piece);
    }

    /// What a `return` takes along is the last part of its call.
    fn abandon(&mut self, has_failed: bool) {
        let parts = self.close().filter(|_| !has_failed).map(|open| open.parts).unwrap_or_default();
        if let Some(outer) = self.open.last_mut() {
            outer.parts.extend(parts.last());
        }
    }
}

/// A collection of strings counts as their concatenation, as when a template is called on each element of a list.
fn strings_in(value: &Value, depth: usize) -> Option<String> {
    match value {
        Value::Collection(all) if depth > 0 => all.items().iter().map(|item| strings_in(item, depth - 1)).collect(),
        _ => value.as_str().map(str::to_owned),
    }
}

fn is_op(expr: &Expr, wanted: &Op) -> bool {
    matches!(expr.kind, ExprKind::Op { op, .. } if ptr::eq(op, wanted))
}

fn reading(expr: &Expr) -> Option<Variable> {
    match &expr.kind {
        ExprKind::Local(local) => Some(Variable::Local(*local)),
        ExprKind::Statement(statement) => match &**statement {
            Statement::Global { name, .. } => Some(Variable::Global(*name)),
            _ => None,
        },
        _ => None,
    }
}

fn binding(expr: &Expr) -> Option<(&Expr, Variable)> {
    match &expr.kind {
        ExprKind::Let { local, value, .. } => Some((value, Variable::Local(*local))),
        ExprKind::Statement(statement) => match &**statement {
            Statement::Declare { local, value } | Statement::Assign { local, value } => {
                Some((value, Variable::Local(*local)))
            }
            Statement::DeclareGlobal { name, value, .. } | Statement::SetGlobal { name, value, .. } => {
                Some((value, Variable::Global(*name)))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The source and the body of a loop that takes its elements in their order.
fn looping(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Iteration(it) if !matches!(it.kind, IterationKind::Closure { .. }) => Some((&it.source, &it.body)),
        ExprKind::Statement(statement) => match &**statement {
            Statement::ForEach { source, body, .. } => Some((source, body)),
            _ => None,
        },
        _ => None,
    }
}

/// The name of the operation, without that of its library.
fn called(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Op { op, .. } => op.name.rsplit("::").next(),
        ExprKind::Dispatch { overloads, .. } => Some(overloads.name.as_str()),
        _ => None,
    }
}

/// `out.print(…)` and its like.
fn is_print_to_buffer(expr: &Expr) -> bool {
    let ExprKind::Dispatch { overloads, args } = &expr.kind else { return false };
    let mut is_to_buffer = false;
    if let ("print" | "println" | "printdyn" | "prinx", Some(receiver)) = (overloads.name.as_str(), args.first()) {
        receiver.walk(&mut |part| is_to_buffer |= is_op(part, &text::OUT));
    }
    is_to_buffer
}
