//! From the syntax tree to the intermediate form.

mod assignment;

mod call;
mod control;
mod egl;
mod etl;
mod evl;
mod expr;
mod first_order;
mod names;
mod operation;
mod statement;

use std::sync::Arc;

use motet_base::{Name, Result, Span, World};
use motet_ir::rules::text::Template;
use motet_ir::{Expr, Function, FunctionId, Label, Local, Overloads, Purpose, Scopes, Setting, Statement, Type, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::tree::{self, Block, NamedBlock, StmtKind};
use crate::{Language, Module, Options};
use control::Enclosing;
use motet_ir::build::{assign, block, branch, call, declare, implicit_branch, request, symbol, type_value};
use operation::Declared;

pub fn program(world: &World, module: &Module, setting: &Setting, options: &Options) -> Result<Unit> {
    let stand_ins = stand_ins(world, options)?;
    let mut lowerer = Lowerer::new(Unit::default(), module, setting, &stand_ins, options.has_jvm);
    lowerer.unit.main = match module.language {
        Language::Eol => Some(lowerer.statements(Purpose::Main, "")),
        Language::Etl => Some(lowerer.transformation()?),
        Language::Egl => Some(lowerer.printed_template()),
        Language::Egx => Some(lowerer.generation()),
        Language::Evl => {
            lowerer.validation();
            None
        }
    };
    Ok(lowerer.unit)
}

pub fn template(world: &World, module: &Module, setting: &Setting, options: &Options) -> Result<Template> {
    let stand_ins = stand_ins(world, options)?;
    let mut lowerer = Lowerer::new(Unit::default(), module, setting, &stand_ins, options.has_jvm);
    let body = lowerer.template_body();
    Ok(Template { unit: lowerer.unit, body })
}

pub fn operations(module: &Module, setting: &Setting, functions: Vec<Arc<Function>>) -> Unit {
    Lowerer::new(Unit { functions, ..Unit::default() }, module, setting, &[], false).unit
}

pub fn snippet(module: &Module, setting: &Setting, variables: &[Name]) -> Unit {
    let (mut lowerer, span) = (Lowerer::new(Unit::default(), module, setting, &[], false), Span::NONE);
    lowerer.globals.extend(variables);
    let work = match module.language {
        Language::Egl => block([lowerer.start(), lowerer.rendered_template()], span),
        _ => call(lowerer.statements(Purpose::Main, ""), [], span),
    };
    let main = lowerer.add(Purpose::Glue, "", variables, |this| {
        let global = |(name, value)| Expr::statement(Statement::DeclareGlobal { name, ty: None, value }, span);
        block(this.visible_variables(span).into_iter().map(global).chain([work]).collect::<Vec<_>>(), span)
    });
    Unit { main: Some(main), ..lowerer.unit }
}

/// A Java class, and the EOL that stands for it, unless that is OCL.
type StandIn = (Name, Option<Module>);

fn stand_ins(world: &World, options: &Options) -> Result<Vec<StandIn>> {
    let read = |(class, path): &(String, std::path::PathBuf)| {
        let module = (Language::of(path) == Some(Language::Eol)).then(|| crate::parse(world, path));
        Ok((Name::new(class), module.transpose()?))
    };
    options.stand_ins.iter().map(read).collect()
}

struct Lowerer<'a> {
    module: &'a Module,
    setting: &'a Setting,
    stand_ins: &'a [StandIn],
    has_jvm: bool,
    unit: Unit,
    /// By name, in the order in which they are tried.
    operations: FxHashMap<Name, Vec<Declared<'a>>>,
    /// By name, number of arguments, whether the program's own operations count, and `owner`.
    overloads: FxHashMap<(Name, usize, bool, Option<Name>), Arc<Overloads>>,
    /// The variables that the program declares at its top level or in its blocks.
    globals: FxHashSet<Name>,
    /// The class whose stand-in is being lowered. It sees only its own operations.
    owner: Option<Name>,
    scope: Scope,
}

/// What is known of the function that is being lowered.
#[derive(Default)]
struct Scope {
    variables: Scopes<Variable>,
    /// The variables that some code reads.
    read: FxHashSet<Local>,
    labels: u32,
    /// Whether `var` makes a global variable here.
    is_top_level: bool,
    enclosing: Vec<Enclosing>,
    /// Where `return` goes, if that is short of the function's end.
    returns_to: Option<Label>,
    /// The type that `return` must give, and how a message names the result.
    result: Option<(Arc<Type>, String)>,
    /// The rule that `self` is.
    rule: Option<Name>,
}

#[derive(Clone, Default)]
struct Variable {
    ty: Option<Arc<Type>>,
    is_fixed: bool,
}

impl<'a> Lowerer<'a> {
    /// Lowers the operations at once, since all other code may call them.
    fn new(unit: Unit, module: &'a Module, setting: &'a Setting, stand_ins: &'a [StandIn], has_jvm: bool) -> Self {
        let blocks = module.files.iter().flat_map(|file| file.pre.iter().chain(&file.post));
        let top_level = blocks.flat_map(|block| &block.body.statements).chain(&module.files[0].statements);
        let declared = |statement: &tree::Stmt| match &statement.kind {
            StmtKind::Declare(declaration) => Some(declaration.variable.name),
            _ => None,
        };
        let globals = top_level.filter_map(declared).collect();
        let (operations, overloads, scope) = Default::default();
        let mut lowerer =
            Lowerer { module, setting, stand_ins, has_jvm, unit, operations, overloads, globals, owner: None, scope };
        lowerer.all_operations();
        lowerer
    }

    /// Lowers a function in a scope of its own. Its arguments are the first `arity` variables that `body` declares.
    fn function(
        &mut self,
        purpose: Purpose,
        name: &str,
        arity: usize,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Function {
        let outer = std::mem::take(&mut self.scope);
        let body = body(self);
        let own = std::mem::replace(&mut self.scope, outer);
        Function::new(purpose, name, arity, own.variables.into_locals(), body)
    }

    /// As [`Lowerer::function`], with arguments that cannot be assigned, and added to the unit.
    fn add(
        &mut self,
        purpose: Purpose,
        name: &str,
        parameters: &[Name],
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> FunctionId {
        let function = self.function(purpose, name, parameters.len(), |this| {
            parameters.iter().for_each(|&parameter| _ = this.fixed(parameter));
            body(this)
        });
        self.unit.add(function)
    }

    /// The statements of the main file.
    fn statements(&mut self, purpose: Purpose, name: &str) -> FunctionId {
        let source = &self.module.source;
        self.top_level(purpose, name, &self.module.files[0].statements, source.span(0..source.text.len()))
    }

    fn top_level(&mut self, purpose: Purpose, name: &str, statements: &[tree::Stmt], span: Span) -> FunctionId {
        self.add(purpose, name, &[], |this| {
            this.scope.is_top_level = true;
            this.procedure(statements, span)
        })
    }

    /// The `pre` or the `post` blocks that run.
    fn blocks(&mut self, of: fn(&tree::File) -> &[NamedBlock], keyword: &str) -> Vec<FunctionId> {
        let blocks = self.module.gather_named(of, |block| block.name);
        let lower = |NamedBlock { name, body: Block { statements, span } }: &NamedBlock| {
            self.top_level(Purpose::Block, format!("{keyword} {name}").trim_end(), statements, *span)
        };
        blocks.into_iter().map(lower).collect()
    }

    /// A `main` that runs `start`, the `pre` blocks, `work` and the `post` blocks.
    fn around(&mut self, start: Expr, work: impl FnOnce(&mut Self) -> Expr) -> FunctionId {
        let [pre, post] = [self.blocks(|file| &file.pre, "pre"), self.blocks(|file| &file.post, "post")]
            .map(|blocks| blocks.into_iter().map(|function| call(function, [], Span::NONE)));
        self.add(Purpose::Main, "", &[], |this| {
            let steps = [start].into_iter().chain(pre).chain([work(this)]).chain(post).chain([Expr::null(Span::NONE)]);
            block(steps.collect::<Vec<_>>(), Span::NONE)
        })
    }

    fn fixed(&mut self, name: Name) -> Local {
        self.scope.variables.declare(name, Variable { ty: None, is_fixed: true })
    }

    fn temporary(&mut self, name: &str) -> Local {
        self.scope.variables.temporary(Name::new(name))
    }

    /// Evaluates `value` once, and then what `body` makes of an expression that stands for it.
    fn with(&mut self, value: Expr, span: Span, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let local = self.temporary("value");
        let body = body(self, Expr::local(local, value.span));
        Expr::let_in(local, value, body, span)
    }

    fn label(&mut self) -> Label {
        self.scope.labels += 1;
        Label(self.scope.labels)
    }

    /// Lowers code whose variables end with it.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, was_top_level) = (self.scope.variables.open(), std::mem::take(&mut self.scope.is_top_level));
        let lowered = lower(self);
        self.scope.variables.close(mark);
        self.scope.is_top_level = was_top_level;
        lowered
    }
}

fn fail(message: String, span: Span) -> Expr {
    Expr::fail(motet_base::Diagnostic::error(span, message), span)
}
