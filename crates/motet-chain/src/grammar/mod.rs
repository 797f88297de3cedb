//! An ATL module as graph transformation.
//!
//! The graph is the input, to which productions add the output and *trace* nodes. For each matched rule, an
//! instantiation production makes the targets and a trace. Its resolving productions then make the bindings, and find
//! the target of a source by its trace. Guards, and values that are no path of references, stay OCL.

mod diagram;
mod instantiation;
mod resolving;
mod rewrite;

use motet_base::{Name, Span};
use motet_ir::library::atl::NTH;
use motet_ir::rules::atl::{Binding, Request, Rule, RuleId, RuleKind};
use motet_ir::{Expr, ExprKind, Function, Local, ModelId, Purpose, Statement, TypeTest, Unit};
use motet_model::{ClassId, FeatureId, Schema};

pub use self::diagram::{Change, Diagram, Edge, TraceType, Vertex};

pub struct Grammar<'a> {
    unit: &'a Unit,
    schema: &'a Schema,
    /// The program: each group is applied as long as possible, and then the next.
    groups: Vec<Vec<Production>>,
    /// What computes the module's attributes, and what makes the graph a model again.
    start: Function,
    end: Function,
    /// The rules that the productions do not cover, or not wholly.
    pub imperative: Vec<Imperative>,
}

pub struct Imperative {
    pub name: Name,
    pub span: Span,
    /// As a phrase that follows the rule's name.
    pub reason: &'static str,
}

/// A left-hand side, which is a tree of nodes, and what is added at a match of it.
struct Production {
    name: String,
    rule: RuleId,
    /// The variables of its OCL.
    locals: Vec<Name>,
    nodes: Vec<Node>,
    /// How many of the nodes make a match. All matches of the others are rewritten together with it.
    kernel: usize,
    conditions: Vec<Formula>,
    /// No trace of these rules may have the same sources.
    forbidden: Vec<RuleId>,
    effects: Vec<Effect>,
}

#[derive(Clone)]
struct Node {
    name: Name,
    class: Option<ClassId>,
    way: Way,
    /// The variable that stands for it.
    local: Option<Local>,
}

/// How a node is matched, given those before it.
#[derive(Clone)]
enum Way {
    /// Any object of these models that passes the test.
    Anywhere(TypeTest, Vec<ModelId>),
    /// A trace of the production's rule.
    Trace,
    /// What the first node, a trace, has in one of its roles.
    Role(usize),
    /// Each of the objects of a `distinct foreach`, with the variable that takes its position.
    Member(usize, Local),
    Link(usize, FeatureId),
    /// Each element of a value, at any depth.
    Among(Formula),
    Value(Formula),
    /// The default target of a node's trace, or the node itself if it has none.
    Image(usize),
    /// The target of this name of a node's trace.
    Target(usize, Name),
}

enum Effect {
    /// Gives a variable a new object, one for each element of a collection, or in refining mode the changed source.
    Make {
        local: Local,
        class: ClassId,
        code: Function,
        each: Option<Formula>,
    },
    /// Gives a variable a value, which the trace keeps.
    Let(Local, Formula),
    /// Takes the first source out of its model.
    Drop(Function),
    /// Adds a trace with these variables in its roles. An abstract rule's has only sources, and no `code`.
    Trace {
        roles: Vec<Local>,
        code: Option<Function>,
    },
    /// Removes the values of a node's feature.
    Clear(usize, Name),
    /// Adds edges from one node to each match of another, or if `is_reversed` from each of those to it.
    Connect {
        node: usize,
        others: usize,
        is_reversed: bool,
        feature: Name,
        code: Function,
    },
    Assign {
        node: usize,
        feature: Name,
        value: Formula,
        code: Function,
    },
}

/// OCL as a function of all the production's variables.
#[derive(Clone)]
struct Formula {
    function: Function,
    /// Its text.
    span: Span,
}

impl Formula {
    fn new(owner: &Function, expr: Expr) -> Formula {
        let (arity, locals) = (owner.locals.len(), owner.locals.clone());
        // In a `distinct foreach`, lowering wraps each value in the choice of its n-th element.
        let span = match &expr.kind {
            ExprKind::Op { op, args } if op.name == NTH.name => args[0].span,
            _ => expr.span,
        };
        Formula { function: Function::new(owner.purpose, &owner.name, arity, locals, expr), span }
    }

    fn reads(&self, local: Local) -> bool {
        let mut reads = false;
        self.function.body.walk(&mut |expr| reads |= matches!(expr.kind, ExprKind::Local(read) if read == local));
        reads
    }
}

/// One elementary change to the graph, as a function of its operands.
fn edit(request: Request, arity: usize, span: Span) -> Function {
    let args = (0..arity as u32).map(|index| Expr::local(Local(index), span)).collect();
    let body = Expr::new(ExprKind::Request { request: motet_ir::rules::Request::Atl(request), args }, span);
    Function::new(Purpose::Glue, "", arity, vec![Name::new("operand"); arity], body)
}

fn binding_edit(binding: &Binding, span: Span) -> Function {
    edit(Request::Bind(binding.clone()), 2, span)
}

fn request_of(expr: &Expr) -> Option<(&Request, &[Expr])> {
    match &expr.kind {
        ExprKind::Request { request: motet_ir::rules::Request::Atl(request), args } => Some((request, args)),
        _ => None,
    }
}

fn steps_of(expr: &Expr) -> &[Expr] {
    if let Some(Statement::Block(steps)) = expr.as_statement() { steps } else { std::slice::from_ref(expr) }
}

fn local_of(expr: &Expr) -> Option<Local> {
    if let ExprKind::Local(local) = expr.kind { Some(local) } else { None }
}

fn class_of(test: &TypeTest) -> Option<ClassId> {
    if let TypeTest::KindOf(class) = test { Some(*class) } else { None }
}

impl<'a> Grammar<'a> {
    /// The productions of a unit's matched ATL rules. Every other rule is listed as imperative.
    pub fn new(unit: &'a Unit, schema: &'a Schema) -> Self {
        let main = unit.main.map(|main| &unit[main]).filter(|_| !unit.rules.atl.rules.is_empty());
        let steps = main.map_or(&[][..], |main| steps_of(&main.body));
        let is_scheduling = |step: &&Expr| matches!(request_of(step), Some((Request::Match(_) | Request::Apply, _)));
        let applied = steps.iter().rposition(|step| is_scheduling(&step)).map_or(0, |last| last + 1);
        let part = |steps: &[Expr]| {
            let block = Statement::Block(steps.iter().filter(|step| !is_scheduling(step)).cloned().collect());
            let locals = main.map(|main| main.locals.clone()).unwrap_or_default();
            Function::new(Purpose::Glue, "", 0, locals, Expr::statement(block, Span::NONE))
        };
        let (start, end) = (part(&steps[..applied]), part(&steps[applied..]));
        let mut grammar = Grammar { unit, schema, groups: Vec::new(), start, end, imperative: Vec::new() };
        for rule in &unit.rules.etl.all {
            grammar.imperative.push(Imperative { name: rule.name, span: rule.span, reason: "is a rule of ETL" });
        }
        for rule in &unit.rules.atl.rules {
            match rule.kind {
                RuleKind::Matched => {}
                RuleKind::Recursive => grammar.leave_out(rule, "is recursive"),
                RuleKind::Lazy { .. } => grammar.leave_out(rule, "is lazy"),
                RuleKind::Called => grammar.leave_out(rule, "is called"),
            }
        }
        for step in steps {
            if let Some((Request::Match(top), _)) = request_of(step) {
                let mut family = Vec::new();
                grammar.instantiate(&mut vec![*top], &mut family);
                grammar.groups.push(family);
            }
        }
        let mut firing: Vec<_> = grammar.groups.iter().flatten().filter(|it| it.fires()).map(|it| it.rule).collect();
        firing.sort();
        for rule in firing {
            let productions = grammar.resolve(rule);
            grammar.groups.push(productions);
        }
        grammar.groups.retain(|group| !group.is_empty());
        grammar.imperative.sort_by_key(|rule| rule.span);
        grammar
    }

    fn rule(&self, id: RuleId) -> &'a Rule {
        &self.unit.rules.atl[id]
    }

    fn leave_out(&mut self, rule: &Rule, reason: &'static str) {
        if self.imperative.iter().all(|known| known.span != rule.span) {
            self.imperative.push(Imperative { name: rule.name, span: rule.span, reason });
        }
    }

    /// The name and the class of each role of a rule's traces: its sources, its targets and its variables.
    fn roles(&self, rule: RuleId) -> Vec<(Name, Option<ClassId>)> {
        let Some(production) = self.groups.iter().flatten().find(|it| it.rule == rule) else { return Vec::new() };
        let class = |local: Local| {
            let made = production.effects.iter().find_map(|effect| match effect {
                Effect::Make { local: own, class, .. } if *own == local => Some(*class),
                _ => None,
            });
            made.or_else(|| production.nodes.get(local.0 as usize)?.class)
        };
        production.roles().iter().map(|&local| (production.locals[local.0 as usize], class(local))).collect()
    }
}

impl Production {
    fn roles(&self) -> &[Local] {
        if let Some(Effect::Trace { roles, .. }) = self.effects.last() { roles } else { &[] }
    }

    fn fires(&self) -> bool {
        matches!(self.effects.last(), Some(Effect::Trace { code: Some(_), .. }))
    }
}
