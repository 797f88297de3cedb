//! Running productions on a graph, which is a store's objects and the traces.
//!
//! Matching, negative conditions and resolution happen here. The engine only evaluates OCL and makes single edits, so
//! that an edge is added as EMF adds one.

use motet_base::{Diagnostic, Name};
use motet_engine::Machine;
use motet_ir::library::atl::{UNSET, leaves, sequence, tuple};
use motet_ir::rules::atl::{Lookup, RuleId};
use motet_ir::{Key, Outcome, Runtime, Value};
use motet_model::ObjectId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Effect, Formula, Grammar, Production, Way};

struct Trace {
    rule: RuleId,
    roles: Vec<Value>,
}

/// What a production's first nodes, and its variables, stand for.
#[derive(Clone)]
struct Match {
    nodes: Vec<Value>,
    locals: Vec<Value>,
}

struct Rewriter<'r, 'm> {
    grammar: &'r Grammar<'r>,
    machine: &'r mut Machine<'m>,
    traces: Vec<Trace>,
    /// The `from` edges of the traces, backwards, each with the role that `to` leads to.
    defaults: FxHashMap<Key, (usize, Option<usize>)>,
    /// The rule and the sources of each trace.
    traced: FxHashSet<(RuleId, Vec<ObjectId>)>,
}

impl Grammar<'_> {
    /// Rewrites the machine's models. It is refused if the productions are not all of the program.
    pub fn rewrite(&self, machine: &mut Machine) -> motet_base::Result<Outcome<()>> {
        if let Some(rule) = self.imperative.first() {
            let message = format!("rule `{}` {}, so it has no productions to run", rule.name, rule.reason);
            return Err(Diagnostic::error(rule.span, message).with_help("run the program without `--productions`"));
        }
        if self.unit.rules.atl.rules.is_empty() {
            return Err(Diagnostic::plain("the program has no ATL rules, so it has no productions to run"));
        }
        let (traces, defaults, traced) = Default::default();
        Ok(Rewriter { grammar: self, machine, traces, defaults, traced }.run())
    }
}

impl Rewriter<'_, '_> {
    fn run(&mut self) -> Outcome<()> {
        let Grammar { unit, groups, start, end, .. } = self.grammar;
        self.machine.call(unit, start, [])?;
        for group in groups {
            match group[0].nodes[0].way {
                Way::Trace => self.resolve(group)?,
                _ => self.instantiate(group, &mut Vec::new())?,
            }
        }
        self.machine.call(unit, end, []).map(drop)
    }

    /// Takes the sources in the order of their models, and for each of them the productions in theirs.
    fn instantiate(&mut self, group: &[Production], sources: &mut Vec<ObjectId>) -> Outcome<()> {
        let Some(Way::Anywhere(_, models)) = group[0].nodes.get(sources.len()).map(|node| &node.way) else {
            return group.iter().try_for_each(|production| self.try_at(production, sources));
        };
        let (store, at) = (&*self.machine.store, sources.len());
        let objects = models.iter().flat_map(|model| store.descendants_of(self.machine.models()[model.0].resource));
        let fits = |object: &ObjectId| group.iter().any(|production| self.admits(production, at, *object));
        for object in objects.filter(fits).collect::<Vec<_>>() {
            sources.push(object);
            self.instantiate(group, sources)?;
            sources.pop();
        }
        Ok(())
    }

    fn admits(&self, production: &Production, node: usize, object: ObjectId) -> bool {
        matches!(&production.nodes[node].way, Way::Anywhere(test, _) if test.admits(self.machine.store, &object.into()))
    }

    fn try_at(&mut self, production: &Production, sources: &[ObjectId]) -> Outcome<()> {
        self.machine.reserve(1)?;
        let is_distinct = self.grammar.rule(production.rule).distinct;
        let is_unfit = |(at, object): (usize, &ObjectId)| {
            !self.admits(production, at, *object) || is_distinct && sources[..at].contains(object)
        };
        let is_traced = |rule: &RuleId| self.traced.contains(&(*rule, sources.to_vec()));
        if sources.iter().enumerate().any(is_unfit) || production.forbidden.iter().any(is_traced) {
            return Ok(());
        }
        let nodes: Vec<Value> = sources.iter().map(|&object| object.into()).collect();
        let mut found = Match { locals: nodes.clone(), nodes };
        found.locals.resize(production.locals.len(), Value::Null);
        for condition in &production.conditions {
            if !self.evaluate(condition, &found)?.is_true() {
                return Ok(());
            }
        }
        self.traced.insert((production.rule, sources.into()));
        self.apply(production, found)
    }

    /// Takes the traces from the oldest on, and for each of them the productions in their order.
    fn resolve(&mut self, group: &[Production]) -> Outcome<()> {
        let traces: Vec<_> = (0..self.traces.len()).filter(|&trace| self.traces[trace].rule == group[0].rule).collect();
        for (trace, production) in traces.into_iter().flat_map(|trace| group.iter().map(move |it| (trace, it))) {
            let start =
                Match { nodes: vec![Value::Long(trace as i64)], locals: vec![Value::Null; production.locals.len()] };
            for found in self.extend(production, start, production.kernel)? {
                self.apply(production, found)?;
            }
        }
        Ok(())
    }

    /// All ways to go on with a match, up to so many nodes.
    fn extend(&mut self, production: &Production, start: Match, nodes: usize) -> Outcome<Vec<Match>> {
        let (first, mut matches) = (start.nodes.len(), vec![start]);
        for node in production.nodes.iter().take(nodes).skip(first) {
            for found in std::mem::take(&mut matches) {
                for (candidate, position) in self.candidates(&node.way, &found)?.into_iter().zip(1..) {
                    let mut longer = found.clone();
                    node.local.into_iter().for_each(|local| longer.locals[local.0 as usize] = candidate.clone());
                    if let Way::Member(_, local) = node.way {
                        longer.locals[local.0 as usize] = Value::Int(position);
                    }
                    longer.nodes.push(candidate);
                    matches.push(longer);
                }
            }
        }
        Ok(matches)
    }

    fn candidates(&mut self, way: &Way, found: &Match) -> Outcome<Vec<Value>> {
        let traced = |node: usize| self.defaults.get(&Key::java(found.nodes[node].clone())).copied();
        let value = match *way {
            Way::Anywhere(..) | Way::Trace => Value::Null,
            Way::Role(role) => {
                let trace = found.nodes[0].as_i64().and_then(|trace| self.traces.get(trace as usize));
                return Ok(trace.map(|trace| trace.roles[role].clone()).into_iter().collect());
            }
            Way::Value(ref formula) => return Ok(vec![self.evaluate(formula, found)?]),
            Way::Among(ref formula) => self.evaluate(formula, found)?,
            Way::Member(node, _) => found.nodes[node].clone(),
            Way::Link(node, feature) => found.nodes[node].as_object().map(|object| Value::Live(object, feature)).into(),
            Way::Image(node) => match traced(node) {
                Some((trace, role)) => role.map(|role| self.traces[trace].roles[role].clone()).into(),
                None => found.nodes[node].clone(),
            },
            Way::Target(node, name) => traced(node).and_then(|(trace, _)| self.target(trace, name)).into(),
        };
        self.elements(value)
    }

    fn target(&self, trace: usize, name: Name) -> Option<Value> {
        let (trace, rule) = (&self.traces[trace], self.grammar.rule(self.traces[trace].rule));
        Some(trace.roles[rule.sources.len() + rule.targets.iter().position(|&target| target == name)?].clone())
    }

    /// The defined elements of a value, at any depth.
    fn elements(&mut self, value: Value) -> Outcome<Vec<Value>> {
        Ok(leaves(self.machine, &sequence([value]))?.into_iter().filter(|element| !element.is_null()).collect())
    }

    fn evaluate(&mut self, formula: &Formula, found: &Match) -> Outcome {
        self.machine.call(self.grammar.unit, &formula.function, found.locals.iter().cloned())
    }

    fn apply(&mut self, production: &Production, mut found: Match) -> Outcome<()> {
        let unit = self.grammar.unit;
        for effect in &production.effects {
            match effect {
                Effect::Make { local, code, each, .. } => {
                    let elements = each.as_ref().map(|each| self.evaluate(each, &found)).transpose()?;
                    let elements = elements.map(|all| (self.machine as &dyn Runtime).items(&all)).transpose()?;
                    let mut make = || self.machine.call(unit, code, [found.nodes[0].clone()]);
                    found.locals[local.0 as usize] = match elements {
                        Some(elements) => sequence(elements.iter().map(|_| make()).collect::<Outcome<Vec<_>>>()?),
                        None => make()?,
                    };
                }
                Effect::Let(local, formula) => found.locals[local.0 as usize] = self.evaluate(formula, &found)?,
                Effect::Drop(code) => drop(self.machine.call(unit, code, [found.nodes[0].clone()])?),
                Effect::Trace { code: None, .. } => {}
                Effect::Trace { roles, code: Some(code) } => {
                    let roles: Vec<_> = roles.iter().map(|local| found.locals[local.0 as usize].clone()).collect();
                    // OCL can call `resolveTemp`, so the engine is told of each trace.
                    self.machine.call(unit, code, roles.iter().cloned())?;
                    self.add_trace(Trace { rule: production.rule, roles });
                }
                Effect::Clear(node, feature) => {
                    (UNSET.run)(self.machine, &[found.nodes[*node].clone(), Value::Symbol(*feature)])?;
                }
                Effect::Assign { node, value, code, .. } => {
                    let value = self.evaluate(value, &found)?;
                    self.machine.call(unit, code, [found.nodes[*node].clone(), value])?;
                }
                Effect::Connect { node, others, is_reversed, feature, code } => {
                    let matches = self.extend(production, found.clone(), production.nodes.len())?;
                    let ends = self.elements(sequence(matches.iter().map(|whole| whole.nodes[*others].clone())))?;
                    let (own, store) = (found.nodes[*node].clone(), &*self.machine.store);
                    let definition = own.as_object().and_then(|object| store.class(object).feature(*feature));
                    let edges = match (is_reversed, definition.is_some_and(|it| store.schema()[it].many)) {
                        (true, _) => ends.into_iter().map(|end| [end, own.clone()]).collect(),
                        (_, true) => vec![[own, sequence(ends)]],
                        (_, false) => vec![[own, ends.into_iter().next().into()]],
                    };
                    edges.into_iter().try_for_each(|edge| self.machine.call(unit, code, edge).map(drop))?;
                }
            }
        }
        Ok(())
    }

    fn add_trace(&mut self, trace: Trace) {
        let rule = self.grammar.rule(trace.rule);
        let sources = trace.roles.iter().take(rule.sources.len()).cloned();
        for default in &rule.defaults {
            let from = match default.of {
                Lookup::Source(index) => trace.roles[index].clone(),
                Lookup::Tuple => tuple(rule.sources.iter().map(|source| source.name.as_str()).zip(sources.clone())),
                Lookup::Sequence => sequence(sources.clone()),
            };
            let to = default.target.map(|target| rule.sources.len() + target);
            self.defaults.insert(Key::java(from), (self.traces.len(), to));
        }
        self.traces.push(trace);
    }
}
