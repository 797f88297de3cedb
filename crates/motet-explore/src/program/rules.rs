//! The parts of a program that have paths of their own: rules, templates and blocks.

use motet_base::{Name, Span};
use motet_ir::library::{atl as atl_library, eol};
use motet_ir::rules::{atl, etl};
use motet_ir::{Callee, Expr, ExprKind, FunctionId, ModelId, Purpose, Statement, Type, TypeTest, Unit, Value};
use motet_model::ClassId;
use rustc_hash::FxHashMap;

use super::Program;
use crate::term::{Head, Term};

pub(crate) struct Rule {
    pub name: String,
    pub sources: Vec<Source>,
    pub body: FunctionId,
    /// What must be true or false for it to fire, besides its own guard.
    pub premises: Vec<(Term, bool)>,
    /// It fires only when other code asks.
    pub is_on_demand: bool,
    pub is_abstract: bool,
    /// Its body may run as a part of another rule's firing.
    pub is_extended: bool,
    /// It is worth showing only if it decides something.
    pub is_block: bool,
    /// It only calls the other rules, by code that lowering has written.
    pub is_glue: bool,
}

pub(crate) struct Source {
    pub name: Name,
    pub class: Option<ClassId>,
    pub models: Vec<ModelId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Guard,
    Setup,
    Body,
}

type Roles = FxHashMap<FunctionId, (Role, usize)>;

/// The rules of ATL or ETL keep their indices.
pub(super) fn find(unit: &Unit) -> (Vec<Rule>, Roles) {
    let (mut rules, mut roles) = (Vec::new(), Roles::default());
    let mut add = |roles: &mut Roles, rule: Rule, guard: Option<FunctionId>, setup: Option<FunctionId>| {
        let parts = [(guard, Role::Guard), (setup, Role::Setup), (Some(rule.body), Role::Body)];
        roles.extend(parts.into_iter().filter_map(|(function, role)| Some((function?, (role, rules.len())))));
        rules.push(rule);
    };
    for (rule, id) in unit.rules.atl.rules.iter().zip(0..) {
        let source = |it: &atl::Source| Source { name: it.name, class: class_of(&it.test), models: it.models.clone() };
        let own = Rule {
            is_on_demand: rule.setup.is_none(),
            is_abstract: rule.choices.iter().all(|choice| choice.rule.0 != id),
            ..Rule::new(&rule.name, rule.sources.iter().map(source).collect(), rule.body)
        };
        add(&mut roles, own, rule.guard, rule.setup);
    }
    for rule in &unit.rules.etl.all {
        let (class, models) = (rule.source.class(), rule.source.models.clone());
        let own = Rule {
            is_on_demand: !matches!(rule.lazy, etl::Flag::Fixed(false)),
            is_abstract: rule.is_abstract,
            is_extended: rule.is_extended,
            ..Rule::new(&rule.name, vec![Source { name: unit[rule.body].locals[0], class, models }], rule.body)
        };
        add(&mut roles, own, rule.guard, None);
    }
    let classes = parameter_classes(unit);
    let is_rule = |purpose| matches!(purpose, Purpose::RuleBody | Purpose::Template);
    for (function, id) in unit.functions.iter().zip((0..).map(FunctionId)) {
        let is_block = matches!(function.purpose, Purpose::Block | Purpose::Main);
        if (is_block || is_rule(function.purpose)) && !roles.contains_key(&id) {
            let source = |index: usize| Source {
                name: function.locals[index],
                class: classes.get(&(id, index)).copied(),
                models: Vec::new(),
            };
            let name = if function.name.is_empty() { "main" } else { &function.name };
            let rule = Rule::new(name, (0..function.arity).map(source).collect(), id);
            let is_glue =
                function.purpose == Purpose::Main && unit.functions.iter().any(|other| is_rule(other.purpose));
            add(&mut roles, Rule { is_block, is_glue, is_on_demand: function.arity > 0, ..rule }, None, None);
        }
    }
    (rules, roles)
}

impl Rule {
    fn new(name: &str, sources: Vec<Source>, body: FunctionId) -> Rule {
        let (premises, is_on_demand, is_abstract, is_extended, is_block, is_glue) = Default::default();
        Rule { name: name.into(), sources, body, premises, is_on_demand, is_abstract, is_extended, is_block, is_glue }
    }
}

fn class_of(test: &TypeTest) -> Option<ClassId> {
    match test {
        TypeTest::KindOf(class) => Some(*class),
        TypeTest::Classes(classes) if classes.iter().count() == 1 => classes.iter().next(),
        TypeTest::Either(tests) => tests.iter().find_map(class_of),
        _ => None,
    }
}

/// The classes that dispatch asks of the parameters of functions, or that a loop over all instances gives them.
pub fn parameter_classes(unit: &Unit) -> FxHashMap<(FunctionId, usize), ClassId> {
    let (mut all, mut classes) = (unit.operations.clone(), FxHashMap::default());
    for function in &unit.functions {
        function.body.walk(&mut |expr| match &expr.kind {
            ExprKind::Dispatch { overloads, .. } => all.push(overloads.clone()),
            ExprKind::Statement(statement) if function.purpose == Purpose::Main => {
                if let Statement::ForEach { source, body, .. } = &**statement
                    && let ExprKind::Call { function, .. } = body.kind
                    && let [Expr { kind: ExprKind::Type(ty), .. }] = source.children()[..]
                {
                    classes.extend(ty.class().map(|class| ((function, 0), class)));
                }
            }
            _ => {}
        });
    }
    for candidate in all.iter().flat_map(|overloads| &overloads.candidates) {
        if let Callee::Function(function) = candidate.callee {
            let tests = candidate.tests.iter().enumerate();
            classes.extend(tests.filter_map(|(index, test)| Some(((function, index), class_of(test)?))));
        }
    }
    classes
}

impl Program<'_> {
    pub fn span_of(&self, rule: usize) -> Span {
        self.unit[self.rules[rule].body].span
    }

    pub(super) fn add_premises(&mut self) {
        for index in 0..self.unit.rules.atl.rules.len() {
            self.rules[index].premises = self.atl_premises(atl::RuleId(index as u32));
        }
        for index in 0..self.unit.rules.etl.all.len() {
            self.rules[index].premises = self.etl_premises(index);
        }
    }

    fn has_type(&self, test: &'static motet_ir::Op, source: &Term, class: ClassId) -> Term {
        let ty = Value::Type(Type::of_class(self.schema, class, Vec::new()).into());
        Term::new(Head::Op(test), [source.clone(), Term::constant(ty)])
    }

    /// The source is of just the rule's class, unless the rule is greedy, and the guards of its ancestors hold.
    fn etl_premises(&self, index: usize) -> Vec<(Term, bool)> {
        let (rules, source) = (&self.unit.rules.etl.all, Term::new(Head::Source(0), []));
        let mut premises = Vec::new();
        if let (Some(class), etl::Flag::Fixed(false)) = (rules[index].source.class(), rules[index].greedy)
            && let Some(Callee::Op(test)) = eol::candidates("isTypeOf", 2).first().map(|it| it.callee)
        {
            premises.push((self.has_type(test, &source, class), true));
        }
        let mut pending = rules[index].parents.clone();
        while let Some(parent) = pending.pop() {
            premises.extend(rules[parent].guard.map(|guard| (self.call(guard, vec![source.clone()]), true)));
            pending.extend(&rules[parent].parents);
        }
        premises
    }

    /// The guards of its ancestors hold, and no rule that is tried before it takes the match.
    fn atl_premises(&self, id: atl::RuleId) -> Vec<(Term, bool)> {
        let rules = &self.unit.rules.atl;
        let own: Vec<_> = (0..rules[id].sources.len()).map(|index| Term::new(Head::Source(index), [])).collect();
        let mut premises = Vec::new();
        for (second, source) in own.iter().enumerate().filter(|_| rules[id].distinct) {
            let same = |first: &Term| Term::new(Head::Op(&eol::operator::EQUAL), [first.clone(), source.clone()]);
            premises.extend(own[..second].iter().map(|first| (same(first), false)));
        }
        // The sources of a relative, as this rule has them.
        let sources_of = |other: &atl::Rule| -> Option<Vec<Term>> {
            let position = |source: &atl::Source| rules[id].sources.iter().position(|it| it.name == source.name);
            other.sources.iter().map(|source| Some(own[position(source)?].clone())).collect()
        };
        let fits = |other: &atl::Rule| {
            let sources = sources_of(other)?;
            let classes = other.sources.iter().zip(&sources).filter_map(|(it, term)| Some((class_of(&it.test)?, term)));
            let tests = classes.map(|(class, term)| self.has_type(&atl_library::IS_KIND_OF, term, class));
            let and = Head::ShortCircuit { stop_on: false, gives: false, combine: &eol::operator::AND };
            let guard = other.guard.map(|guard| self.call(guard, sources.clone()));
            tests.chain(guard).reduce(|left, right| Term::new(and.clone(), [left, right]))
        };
        let (mut at, mut chosen) = (id, id);
        for _ in &rules.rules {
            let earlier = rules[at].choices.iter().take_while(|choice| choice.rule != chosen);
            let rivals = earlier.filter(|choice| choice.rule != at && (at == id || rules[at].exclusive));
            premises.extend(rivals.filter_map(|rival| Some((fits(&rules[rival.rule])?, false))));
            let is_parent = |&(rule, index): &(&atl::Rule, u32)| {
                index != at.0 && rule.choices.iter().any(|choice| choice.rule == at && choice.fires)
            };
            let Some((parent, index)) = rules.rules.iter().zip(0..).find(is_parent) else { break };
            let guard = parent.guard.zip(sources_of(parent));
            premises.splice(..0, guard.map(|(guard, sources)| (self.call(guard, sources), true)));
            (at, chosen) = (atl::RuleId(index), at);
        }
        // A lazy rule can be called past its ancestors.
        if self.rules[id.0 as usize].is_on_demand { Vec::new() } else { premises }
    }
}
