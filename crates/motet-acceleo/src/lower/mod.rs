//! Typing a program and lowering it.

mod calls;
mod dispatch;
mod library;
mod line;
mod loops;
mod table;
mod writer;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span, World, with_room};
use motet_ir::library::acceleo::model::ENTRIES;
use motet_ir::library::acceleo::text::NO_TEMPLATE;
use motet_ir::{
    Callee, Candidate, Expr, ExprKind, Fault, FaultKind, Function, FunctionId, Local, Overloads, Purpose, Setting,
    Statement, Unit,
};
use motet_model::Store;
use motet_ocl::Definitions;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{MemberKind, Visibility};
use crate::{Program, Properties, code};
use calls::Calls;
use line::Learnt;
use table::{Declared, Table};
use writer::Writer;

/// The global variable with what `self` is in all the calls and loops under way.
const CONTEXTS: &str = "acceleo::contexts";
/// The global variable through which a query gets its caller's line.
const LINE: &str = "acceleo::line";

pub struct Options<'a> {
    /// The template to start with, in the place of those that are marked `@main`.
    pub main: Option<&'a str>,
    pub properties: &'a Properties,
    /// By the qualified name of the Java class.
    pub stand_ins: Vec<(String, StandIn)>,
    /// The functions of the definitions' unit, and then those of the stand-ins.
    pub functions: Vec<Arc<Function>>,
}

/// What takes the place of a Java service.
pub enum StandIn {
    /// Operations of the definitions, on the service's first argument.
    Ocl,
    /// Each with the number of its arguments.
    Operations(Vec<(usize, Arc<Overloads>)>),
}

impl Options<'_> {
    pub fn stand_in(&self, class: &str) -> Option<&StandIn> {
        self.stand_ins.iter().find(|(known, _)| known == class).map(|(_, stand_in)| stand_in)
    }
}

impl StandIn {
    /// Those of its operations that have a name and take so many arguments.
    pub fn operations(&self, name: &str, arity: usize) -> impl Iterator<Item = &Arc<Overloads>> {
        let all = if let StandIn::Operations(all) = self { &all[..] } else { &[] };
        all.iter().filter(move |(own, overloads)| overloads.name == name && *own == arity).map(|known| &known.1)
    }
}

/// What all functions of one pass share.
struct Shared<'a> {
    table: &'a Table<'a>,
    options: &'a Options<'a>,
    unit: RefCell<Unit>,
    learnt: &'a RefCell<Learnt>,
    overloads: RefCell<FxHashMap<(usize, Name, usize), Arc<Overloads>>>,
    properties: OnceCell<FunctionId>,
}

impl Program {
    /// The one model of the setting is the input. The unit's `operations` are what the first module can call.
    pub fn lower(
        &self,
        world: &World,
        setting: &Setting,
        definitions: &Definitions,
        options: &Options,
    ) -> Result<Unit> {
        let mut declared = Unit { functions: options.functions.clone(), ..Unit::default() };
        let table = &Table::new(&self.modules, setting, definitions, &mut declared)?;
        let (store, learnt) = (Store::new(setting.schema.clone()), &RefCell::<Learnt>::default());
        let mut members: Vec<_> = table.members.iter().collect();
        loop {
            let (known, unit) = (learnt.borrow().size(), declared.clone().into());
            let shared =
                Shared { table, options, unit, learnt, overloads: RefCell::default(), properties: OnceCell::new() };
            for member in &members {
                with_room(world.limits.nesting, || shared.define(member, &store, definitions))?;
            }
            if learnt.borrow().size() == known {
                let (main, operations) = (shared.main(self)?, shared.operations());
                let mut unit = Unit { operations, ..shared.unit.into_inner() };
                unit.main = Some(unit.add(main));
                keep_called(&mut unit, options.functions.len(), definitions.unit().functions.len());
                return Ok(unit);
            }
            // What a query learns reaches all its callers in one pass if they come after it.
            members.reverse();
        }
    }
}

impl Shared<'_> {
    fn define(&self, member: &Declared, store: &Store, definitions: &Definitions) -> Result<()> {
        let calls = Calls { shared: self, module: member.module, line: RefCell::default(), around: RefCell::default() };
        let packages = &self.table.packages[member.module];
        let writer =
            || Writer { ocl: definitions.hosted(store, packages, &library::CLASSIC, &calls), calls: &calls, member };
        if let Some((id, guard)) = member.guard.zip(member.syntax.template().and_then(|it| it.guard.as_ref())) {
            let function = writer().guard(guard)?;
            self.unit.borrow_mut().define(id, function);
        }
        let function = match &member.syntax.kind {
            MemberKind::Template(template) => writer().template(template)?,
            MemberKind::Query(query) => writer().query(&query.1)?,
        };
        self.unit.borrow_mut().define(member.function, function);
        Ok(())
    }

    fn overloads(&self, module: usize, name: Name, arity: usize) -> Arc<Overloads> {
        let make = || self.table.overloads(module, name, arity, &mut self.unit.borrow_mut());
        self.overloads.borrow_mut().entry((module, name, arity)).or_insert_with(make).clone()
    }

    /// A function that gives the map of all properties.
    fn properties(&self) -> FunctionId {
        *self.properties.get_or_init(|| self.unit.borrow_mut().add(self.options.properties.table()))
    }

    /// Each main template runs on every object of its parameter's type. A module without one can still be tested.
    fn main(&self, program: &Program) -> Result<Function> {
        let own = || self.table.members.iter().filter(|it| it.module == 0 && it.syntax.template().is_some());
        let entries = || own().filter(|it| it.parameters.len() == 1 && it.syntax.visibility == Visibility::Public);
        let (file, names) = (program.modules[0].path.display(), || entries().map(|it| it.syntax.name.name.as_str()));
        let mains: Vec<_> = match self.options.main {
            None => own().filter(|it| it.syntax.template().is_some_and(|template| template.is_main)).collect(),
            Some(name) => vec![entries().find(|it| it.syntax.name.name == name).ok_or_else(|| {
                let message = format!("`{file}` has no public template `{name}` with one parameter");
                Diagnostic::plain(message).suggesting(name, names())
            })?],
        };
        let refusal = |error| Expr::fail(Fault::new(FaultKind::BadInput, error), Span::NONE);
        let run = |main: &&Declared| {
            let ty = code::type_value(main.parameters[0].at_run_time(self.table.schema).into(), Span::NONE);
            let function = dispatch::guarded(main, code::text(""), &mut self.unit.borrow_mut());
            let body = code::call(function, code::arguments(1), Span::NONE);
            code::for_each(code::apply(&ENTRIES, [ty]), Local(0), body)
        };
        let body = match mains.iter().find(|main| main.parameters.len() != 1) {
            Some(main) => refusal(Diagnostic::error(main.syntax.name.span, "a main template takes one parameter")),
            None if mains.is_empty() => {
                let example = names().next().unwrap_or("TEMPLATE");
                let help = format!("mark one with `[comment @main/]`, or name it as in `--main {example}`");
                refusal(Diagnostic::plain(format!("`{file}` has no main template")).with_help(help))
            }
            None => code::steps(mains.iter().map(run).collect::<Vec<_>>()),
        };
        Ok(Function::new(Purpose::Main, "", 0, vec!["element".into()], body))
    }

    /// For tests of one template or query. They have no static types, so the arguments choose among queries too.
    fn operations(&self) -> Vec<Arc<Overloads>> {
        let visible = (0..self.table.members.len()).filter(|&id| self.table.is_visible(0, id));
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        for Declared { syntax, parameters, .. } in visible.map(|id| &self.table.members[id]) {
            let (name, arity) = (syntax.name.name, parameters.len());
            if seen.insert((name, arity)) {
                all.push(match syntax.template() {
                    Some(_) => self.overloads(0, name, arity),
                    None => self.queries(name, arity),
                });
            }
        }
        all
    }

    fn queries(&self, name: Name, arity: usize) -> Arc<Overloads> {
        let is_query = |&id: &usize| self.table.members[id].parameters.len() == arity && self.table.is_visible(0, id);
        let rivals = self.table.narrowest_first(self.table.namesakes(0, name).filter(is_query).collect());
        let candidate = |&id: &usize| Candidate {
            tests: self.table.tests(id, &rivals),
            callee: Callee::Function(self.table.members[id].function),
        };
        Arc::new(Overloads { name, candidates: rivals.iter().map(candidate).collect(), otherwise: &NO_TEMPLATE })
    }
}

/// Of the functions that the unit started with, empties those that the program never calls. The metamodels' own are no
/// part of it for coverage and findings, and so become glue.
fn keep_called(unit: &mut Unit, borrowed: usize, of_metamodels: usize) {
    let (mut pending, mut called) = (unit.functions[borrowed..].to_vec(), FxHashSet::default());
    while let Some(function) = pending.pop() {
        function.body.walk(&mut |part| {
            let callees = match &part.kind {
                ExprKind::Call { function, .. } => vec![Callee::Function(*function)],
                ExprKind::Dispatch { overloads, .. } => overloads.candidates.iter().map(|it| it.callee).collect(),
                ExprKind::Statement(it) => match **it {
                    Statement::Closure { function, .. } => vec![Callee::Function(function)],
                    _ => return,
                },
                _ => return,
            };
            for callee in callees {
                if let Callee::Function(FunctionId(index)) = callee
                    && (index as usize) < borrowed
                    && called.insert(index as usize)
                {
                    pending.push(unit.functions[index as usize].clone());
                }
            }
        });
    }
    for (index, function) in unit.functions[..borrowed].iter_mut().enumerate() {
        if !called.contains(&index) {
            *function = Function::new(Purpose::Glue, "", 0, Vec::new(), code::null()).into();
        } else if index < of_metamodels {
            Arc::make_mut(function).purpose = Purpose::Glue;
        }
    }
}
