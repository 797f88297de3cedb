//! Calls. A service is chosen as the program runs, by all its arguments: a module's first, then the library's, and
//! then an operation of the metamodel or a Java service.

use motet_acceleo::Properties;
use motet_acceleo::code::{apply, arguments, constant, local, map, type_value};
use motet_base::{Diagnostic, Name, Span};
use motet_ir::library::acceleo::text;
use motet_ir::library::aql::{any, calls, collections};
use motet_ir::{
    Callee, Candidate, Expr, ExprKind, Function, Kinds, Local, Op, Overloads, Purpose, Type, TypeTest, build,
};

use super::expr::is_of_kinds;
use super::{Lowerer, Typed, iterators};
use crate::library::{self, Nulls};
use crate::program::Class;
use crate::syntax::{self, Call, Style};
use crate::types::Ty;

const UNSUPPORTED: [&str; 6] = ["trace", "promptString", "promptInteger", "promptLong", "promptFloat", "promptDouble"];

/// A call, once its arguments are lowered.
pub(super) struct Site {
    pub name: Name,
    pub is_super: bool,
    /// What each service is expected to get, so after a `.` on a collection one of its elements.
    pub args: Vec<Ty>,
    pub span: Span,
}

impl Site {
    fn symbol(&self) -> Expr {
        build::symbol(self.name, Span::NONE)
    }
}

/// The services that a call may run, and the results of those that it is expected to.
#[derive(Default)]
pub(super) struct Choice {
    pub candidates: Vec<Candidate>,
    pub results: Vec<Ty>,
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Typed {
        if let Some(special) = self.iterator(call, span).or_else(|| self.short_circuit(call, span)) {
            return special;
        }
        let (args, mut types): (Vec<_>, Vec<_>) =
            (0..call.args.len()).map(|index| self.argument(call, index).parts()).unzip();
        let receiver = types[0].clone();
        while call.style == Style::Dot && matches!(types[0], Ty::Many(..)) {
            types[0] = types[0].element().clone();
        }
        let site = Site { name: call.name, is_super: call.is_super, args: types, span };
        let Choice { candidates, results } = self.choice(&site);
        self.doubts += usize::from(results.is_empty() || self.program.declares(call.name, args.len()));
        let ty = Ty::any_of(results).unwrap_or_else(|| {
            self.problems.push(no_service(&site));
            Ty::Any
        });
        match call.style {
            Style::Dot => Typed { expr: self.on_each(&site, candidates, args), ty: receiver.mapped(ty) },
            _ => Typed { expr: dispatch(&site, candidates, args), ty },
        }
    }

    fn short_circuit(&mut self, call: &Call, span: Span) -> Option<Typed> {
        let (stop_on, gives, combine) = match (call.style, call.name.as_str()) {
            (Style::Operator, "and") => (false, false, &any::AND),
            (Style::Operator, "or") => (true, true, &any::OR),
            (Style::Operator, "implies") => (false, true, &any::IMPLIES),
            _ => return None,
        };
        let [left, right] = [0, 1].map(|index| self.expr(&call.args[index]));
        if ![&left, &right].iter().all(|side| side.ty.kinds().contains(Kinds::BOOL)) {
            self.problems.push(Diagnostic::error(span, format!("`{}` takes two Booleans", call.name)));
        }
        let kind = ExprKind::ShortCircuit { left: left.expr.into(), stop_on, gives, right: right.expr.into(), combine };
        Some(Typed { expr: Expr::new(kind, span), ty: Ty::BOOLEAN })
    }

    fn argument(&mut self, call: &Call, index: usize) -> Typed {
        let (arg, arity) = (&call.args[index], call.args.len());
        let wants_type = library::services(&call.name, arity).any(|service| service.takes_type_at(index));
        match &arg.kind {
            // Tests and casts take a set of types for a value, which nothing is an instance of.
            syntax::ExprKind::Type(syntax::Type::Classifiers(all))
                if wants_type && all.len() > 1 && call.name.starts_with("ocl") =>
            {
                let ty = Type::built_in("a set of types", TypeTest::Kinds(Kinds::empty()));
                Typed { expr: type_value(ty.into(), arg.span), ty: Ty::Any }
            }
            syntax::ExprKind::Type(written) if wants_type => {
                self.type_as_argument(written, arg.span).unwrap_or_else(|problem| self.failure(problem, arg.span))
            }
            _ if wants_type && !self.program.declares(call.name, arity) => {
                Typed { expr: Expr::op(&any::AS_TYPE, [self.expr(arg).expr], arg.span), ty: Ty::Any }
            }
            _ if index == 0 && call.style == Style::Arrow => {
                let Typed { expr, ty } = self.expr(arg);
                Typed { expr: Expr::op(&collections::RECEIVER, [expr], arg.span), ty: ty.as_many() }
            }
            _ => self.expr(arg),
        }
    }

    fn choice(&mut self, site: &Site) -> Choice {
        let mut choice = self.module_services(site);
        if site.is_super {
            return choice;
        }
        choice.candidates.extend(self.stand_ins(site));
        let Choice { mut candidates, results } = self.library_services(site);
        if choice.results.is_empty() {
            choice.results = results;
        }
        let is_in_library = !candidates.is_empty();
        let classes: Vec<_> = self.java_classes().iter().map(|class| class.name.as_str()).collect();
        let in_java =
            |op, args| Expr::op(op, [vec![constant(&*classes.join(" ")), site.symbol()], args].concat(), site.span);
        let always = |callee| Candidate { tests: vec![], callee };
        if !classes.is_empty() {
            candidates.push(always(self.glue(site, |args| in_java(&calls::IMPORTED, args))));
        }
        if is_in_library && self.is_replaced_in_java(site.name) {
            let held = Local(site.args.len() as u32);
            candidates = vec![always(self.glue(site, |args| {
                let declined = dispatch(site, candidates, args.clone());
                let body = super::choice(is_of_kinds(local(held), Kinds::SYMBOL), declined, local(held));
                Expr::let_in(held, in_java(&calls::PREFERRED, args), body, Span::NONE)
            }))];
        }
        choice.candidates.extend(candidates);
        choice
    }

    /// Asking Java first at every call would be slow, and blind the solver. So that is done only where its source says so.
    fn is_replaced_in_java(&self, name: Name) -> bool {
        let is_run = |class: &&Class| self.options.stand_in(&class.name).is_none();
        self.java_classes()
            .iter()
            .filter(is_run)
            .any(|class| class.methods.iter().any(|method| name == method.as_str()))
    }

    /// What replaces the services of the imported classes. A stand-in in OCL is an operation of the metamodel.
    fn stand_ins(&self, site: &Site) -> Vec<Candidate> {
        let imported =
            self.options.stand_ins.iter().filter(|(class, _)| self.java_classes().iter().any(|it| it.name == *class));
        let meant = imported.flat_map(|(_, stand_in)| stand_in.operations(site.name.as_str(), site.args.len()));
        meant.flat_map(|overloads| overloads.candidates.clone()).collect()
    }

    fn library_services(&mut self, site: &Site) -> Choice {
        let mut choice = Choice::default();
        for service in library::services(&site.name, site.args.len()) {
            for params in service.signatures() {
                if self.offer(site, &params, service.op(&site.name), service.nulls, &mut choice.candidates) {
                    choice.results.push(service.result(&site.args));
                }
            }
        }
        if site.name == "getProperty" && site.args.len() <= 2 {
            let tests = [Kinds::STR, Kinds::SEQUENCE].map(TypeTest::Kinds).into();
            choice.candidates.push(Candidate { tests, callee: self.property(site) });
            choice.results.push(Ty::STRING);
        }
        if UNSUPPORTED.contains(&site.name.as_str()) {
            let callee = self.glue(site, |_| Expr::op(&calls::UNSUPPORTED, [site.symbol()], site.span));
            choice.candidates.push(Candidate { tests: vec![], callee });
            choice.results.push(Ty::Any);
        }
        choice
    }

    /// Adds the candidates for one signature of the library. Whether the call is expected to fit it.
    fn offer(&mut self, site: &Site, params: &[Kinds], op: &'static Op, nulls: Nulls, to: &mut Vec<Candidate>) -> bool {
        let fits = |(kinds, arg): (&Kinds, &Ty)| kinds.intersects(arg.kinds());
        let with_null = |pair: (&Kinds, &Ty)| if fits(pair) { *pair.0 | Kinds::NULL } else { *pair.0 };
        let mut nullable: Vec<_> = params.iter().zip(&site.args).map(with_null).collect();
        let mut add = |kinds: &[Kinds], callee| {
            to.push(Candidate { tests: kinds.iter().copied().map(TypeTest::Kinds).collect(), callee })
        };
        match nulls {
            Nulls::Given => add(&nullable, Callee::Op(op)),
            Nulls::Passed => {
                if nullable[0].contains(Kinds::NULL) {
                    add(&[&[Kinds::NULL], &nullable[1..]].concat(), Callee::Op(&any::NULL));
                }
                nullable[0] = params[0];
                add(&nullable, Callee::Op(op));
            }
            Nulls::Blank => {
                if !params.contains(&Kinds::ANY) {
                    add(params, Callee::Op(op));
                }
                let as_text = |(arg, kinds): (Expr, &Kinds)| {
                    if kinds.contains(Kinds::STR) { apply(&text::TEXT, [arg]) } else { arg }
                };
                let on_texts = |args: Vec<_>| args.into_iter().zip(params).map(as_text).collect::<Vec<_>>();
                add(&nullable, self.glue(site, |args| Expr::op(op, on_texts(args), site.span)));
            }
        }
        params.iter().zip(&site.args).all(fits)
    }

    /// `key.getProperty()`, perhaps with a sequence of arguments for its message.
    fn property(&mut self, site: &Site) -> Callee {
        let table = *self.property_table.get_or_insert_with(|| self.unit.add(self.options.properties.table()));
        self.glue(site, |mut args| {
            let key = args.remove(0);
            Properties::message(table, key, args.pop().unwrap_or(apply(&collections::SEQUENCE, [])), site.span)
        })
    }

    /// A call after `.`, which a collection passes on to each of its elements.
    fn on_each(&mut self, site: &Site, mut candidates: Vec<Candidate>, args: Vec<Expr>) -> Expr {
        let (function, element) = (self.unit.declare(), Local(args.len() as u32));
        let tests = vec![TypeTest::Kinds(Kinds::COLLECTION)];
        candidates.insert(0, Candidate { tests, callee: Callee::Function(function) });
        let of_each = glue_function(site, |mut args| {
            let many = std::mem::replace(&mut args[0], local(element));
            map(many, element, dispatch(site, candidates.clone(), args), &collections::COLLECT, site.span)
        });
        self.unit.define(function, of_each);
        dispatch(site, candidates, args)
    }

    fn glue(&mut self, site: &Site, body: impl FnOnce(Vec<Expr>) -> Expr) -> Callee {
        Callee::Function(self.unit.add(glue_function(site, body)))
    }
}

/// A function of a call's arguments, with one more local. Each call has its own, so that a fault in it has a place.
fn glue_function(site: &Site, body: impl FnOnce(Vec<Expr>) -> Expr) -> Function {
    let arity = site.args.len();
    let body = body(arguments(arity));
    Function { span: Span::NONE, ..Function::new(Purpose::Glue, "", arity, vec![Name::new("_"); arity + 1], body) }
}

fn dispatch(site: &Site, candidates: Vec<Candidate>, args: Vec<Expr>) -> Expr {
    if let Some(Candidate { tests, callee: Callee::Op(op) }) = candidates.first()
        && tests.iter().all(|test| *test == TypeTest::ANY)
    {
        return Expr::op(op, args, site.span);
    }
    let overloads = Overloads { name: site.name, candidates, otherwise: &calls::OTHER };
    build::dispatch(overloads.into(), args, site.span)
}

fn no_service(site: &Site) -> Diagnostic {
    let (name, known) = (site.name, || library::names().chain(iterators::NAMES));
    if known().any(|known| name == known) {
        return Diagnostic::error(site.span, format!("no service `{name}` takes arguments of these types"));
    }
    Diagnostic::error(site.span, format!("there is no service `{name}`")).suggesting(&name, known())
}
