//! The productions that make a rule's bindings.

use std::ops::Range;

use motet_base::Name;
use motet_ir::rules::atl::{Binding, Request, Resolution, RuleId};
use motet_ir::{Expr, ExprKind, Function, Local, Statement};
use motet_model::{ClassId, Datum, Schema};

use super::{Effect, Formula, Grammar, Node, Production, Way, binding_edit, local_of, request_of, steps_of};

struct Translation<'a> {
    schema: &'a Schema,
    rule: RuleId,
    body: &'a Function,
    /// The roles of the targets. The sources come before them.
    targets: Range<usize>,
    /// The trace, its roles, and the variables in reach.
    kernel: Vec<Node>,
    productions: Vec<Production>,
    /// The last production has no nodes but the kernel's, so further bindings can join it.
    is_open: bool,
}

impl Grammar<'_> {
    /// Consecutive bindings that need only the trace are one production. One that follows links has its own.
    pub(super) fn resolve(&mut self, id: RuleId) -> Vec<Production> {
        let (rule, body) = (self.rule(id), &self.unit[self.rule(id).body]);
        let trace = Node { name: Name::new("trace"), class: None, way: Way::Trace, local: None };
        let roles = self.roles(id).into_iter().enumerate();
        let roles =
            roles.map(|(at, (name, class))| Node { name, class, way: Way::Role(at), local: Some(Local(at as u32)) });
        let kernel = [trace].into_iter().chain(roles).collect();
        let targets = rule.sources.len()..rule.sources.len() + rule.targets.len();
        let mut translation =
            Translation { schema: self.schema, rule: id, body, targets, kernel, productions: vec![], is_open: false };
        for step in steps_of(&body.body) {
            if translation.step(step).is_none() {
                self.leave_out(rule, "has a `do` block");
            }
        }
        let count = translation.productions.len();
        for (production, number) in translation.productions.iter_mut().zip(1..) {
            production.name =
                format!("{}_Res{}", rule.name, if count > 1 { number.to_string() } else { String::new() });
        }
        translation.productions
    }
}

impl Translation<'_> {
    fn formula(&self, expr: &Expr) -> Formula {
        Formula::new(self.body, expr.clone())
    }

    fn node_of(&self, expr: &Expr) -> Option<usize> {
        let local = local_of(expr)?;
        self.kernel.iter().position(|node| node.local == Some(local))
    }

    fn declare(&mut self, local: Local, class: Option<ClassId>, way: Way) {
        self.kernel.push(Node { name: self.body.locals[local.0 as usize], class, way, local: Some(local) });
        self.is_open = false;
    }

    /// Nothing, for a step that is no binding.
    fn step(&mut self, step: &Expr) -> Option<()> {
        match (&step.kind, request_of(step), step.as_statement()) {
            (_, Some((Request::Bind(binding), [holder, value])), _) => {
                self.bind(self.node_of(holder)?, binding, value, step)
            }
            (.., Some(Statement::Assign { local, value })) => {
                self.declare(*local, None, Way::Value(self.formula(value)))
            }
            (.., Some(Statement::ForEach { source, body, .. })) => self.reverse_bind(source, body)?,
            (ExprKind::Let { value: holder, body, .. }, ..) if steps_of(body).len() == 2 => {
                let (Request::Bind(binding), [_, value]) = request_of(&steps_of(body)[1])? else { return None };
                let holder = self.node_of(holder)?;
                self.add(Vec::new(), Effect::Clear(holder, binding.feature));
                self.bind(holder, binding, value, step);
            }
            (ExprKind::Let { local, value, body }, ..) => self.bind_each((*local, value), body)?,
            _ => return None,
        }
        Some(())
    }

    /// The bindings of a `distinct foreach`.
    fn bind_each(&mut self, collection: (Local, &Expr), rest: &Expr) -> Option<()> {
        let ExprKind::Let { local: position, body: each, .. } = &rest.kind else { return None };
        let Statement::ForEach { source, element, body } = each.as_statement()? else { return None };
        let (targets, outer) = (self.node_of(source)?, self.kernel.len());
        self.declare(collection.0, None, Way::Value(self.formula(collection.1)));
        self.declare(*element, self.kernel[targets].class, Way::Member(targets, *position));
        // The first step counts the position, as matching a member does.
        steps_of(body).iter().skip(1).try_for_each(|step| self.step(step))?;
        self.kernel.truncate(outer);
        self.is_open = false;
        Some(())
    }

    fn bind(&mut self, node: usize, binding: &Binding, value: &Expr, whole: &Expr) {
        let feature = self.kernel[node].class.and_then(|class| self.schema[class].feature(binding.feature));
        let Some(wanted) = feature.and_then(|feature| self.schema[feature].class()) else {
            let (value, code) = (self.formula(value), binding_edit(binding, whole.span));
            return self.add(Vec::new(), Effect::Assign { node, feature: binding.feature, value, code });
        };
        let mut nodes = Vec::new();
        let others = self.ends(value, binding.resolution, Some(wanted), &mut nodes);
        let code = binding_edit(&Binding { resolution: Resolution::None, ..binding.clone() }, whole.span);
        self.add(nodes, Effect::Connect { node, others, is_reversed: false, feature: binding.feature, code });
    }

    fn reverse_bind(&mut self, holders: &Expr, bind: &Expr) -> Option<()> {
        let (Request::Resolve(resolution), [holders]) = request_of(holders)? else { return None };
        let (Request::Bind(binding), [_, target]) = request_of(bind)? else { return None };
        let (node, mut nodes) = (self.node_of(target)?, Vec::new());
        let others = self.ends(holders.children().first()?, *resolution, None, &mut nodes);
        let code = binding_edit(binding, bind.span);
        self.add(nodes, Effect::Connect { node, others, is_reversed: true, feature: binding.feature, code });
        Some(())
    }

    /// The node that matches each object to which a value resolves.
    fn ends(&self, value: &Expr, resolution: Resolution, class: Option<ClassId>, nodes: &mut Vec<Node>) -> usize {
        if let Some(target) = self.node_of(value).filter(|&node| self.is_target(node)) {
            return target;
        }
        if let Some((Request::ResolveTemp { .. }, [source, Expr { kind: ExprKind::Constant(Datum::Str(name)), .. }])) =
            request_of(value)
            && let Some((source, false)) = self.path(source, nodes)
        {
            return self.push(nodes, name, class, Way::Target(source, Name::new(name)));
        }
        nodes.clear();
        let source = self.path(value, nodes).map(|(node, _)| node).unwrap_or_else(|| {
            nodes.clear();
            self.push(nodes, "each", None, Way::Among(self.formula(value)))
        });
        if resolution == Resolution::None { source } else { self.push(nodes, "image", class, Way::Image(source)) }
    }

    fn is_target(&self, node: usize) -> bool {
        matches!(self.kernel[node].way, Way::Role(role) if self.targets.contains(&role))
    }

    /// The node at the end of a path of references from a source, and whether the last of them is a list.
    fn path(&self, expr: &Expr, nodes: &mut Vec<Node>) -> Option<(usize, bool)> {
        match &expr.kind {
            ExprKind::Op { op, args } if op.name == "emftvm::readable" => self.path(args.first()?, nodes),
            ExprKind::Property { source, name, .. } => {
                let (from, false) = self.path(source, nodes)? else { return None };
                let class = self.kernel.iter().chain(&*nodes).nth(from)?.class?;
                let feature = self.schema[class].feature(*name).filter(|&feature| !self.schema[feature].derived)?;
                let node = self.push(nodes, name, Some(self.schema[feature].class()?), Way::Link(from, feature));
                Some((node, self.schema[feature].many))
            }
            _ => {
                let is_source =
                    |&node: &usize| matches!(self.kernel[node].way, Way::Role(role) if role < self.targets.start);
                self.node_of(expr).filter(is_source).map(|node| (node, false))
            }
        }
    }

    fn push(&self, nodes: &mut Vec<Node>, stem: &str, class: Option<ClassId>, way: Way) -> usize {
        let is_free = |name: &String| self.kernel.iter().chain(&*nodes).all(|node| node.name != name.as_str());
        let name = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}{number}"))).find(is_free);
        nodes.push(Node { name: Name::new(&name.unwrap_or_default()), class, way, local: None });
        self.kernel.len() + nodes.len() - 1
    }

    fn add(&mut self, nodes: Vec<Node>, effect: Effect) {
        let can_join = std::mem::replace(&mut self.is_open, nodes.is_empty()) && nodes.is_empty();
        match self.productions.last_mut().filter(|_| can_join) {
            Some(last) => last.effects.push(effect),
            None => self.productions.push(Production {
                name: String::new(),
                rule: self.rule,
                locals: self.body.locals.clone(),
                nodes: self.kernel.iter().cloned().chain(nodes).collect(),
                kernel: self.kernel.len(),
                conditions: Vec::new(),
                forbidden: Vec::new(),
                effects: vec![effect],
            }),
        }
    }
}
