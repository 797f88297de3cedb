//! The productions that make a rule's targets and its trace.

use motet_ir::rules::atl::{Request, RuleId};
use motet_ir::{Expr, ExprKind, Function, Local, Statement};

use super::{Effect, Formula, Grammar, Node, Production, Way, class_of, edit, local_of, request_of, steps_of};

impl Grammar<'_> {
    /// Adds the productions of the last rule of a line of inheritance and of those that extend it, in the order tried.
    pub(super) fn instantiate(&mut self, lineage: &mut Vec<RuleId>, family: &mut Vec<Production>) {
        let (id, first) = (lineage[lineage.len() - 1], family.len());
        let rule = self.rule(id);
        for choice in &rule.choices {
            let has_same_sources = choice.sources.iter().copied().eq((0..rule.sources.len()).map(Some));
            if choice.rule == id {
                let earlier = &family[if rule.exclusive { 0 } else { first }..];
                family.extend(self.production(lineage, earlier, true));
            } else if !choice.fires {
                self.leave_out(self.rule(choice.rule), "extends several rules");
            } else if !has_same_sources {
                self.leave_out(self.rule(choice.rule), "has other sources than the rule that it extends");
            } else {
                lineage.push(choice.rule);
                self.instantiate(lineage, family);
                lineage.pop();
            }
        }
        // In EMFVM an abstract rule that fits keeps the rules after it from firing.
        let is_abstract = rule.choices.iter().all(|choice| choice.rule != id);
        if is_abstract && rule.exclusive && self.has_later_rival(lineage) {
            family.extend(self.production(lineage, family, false));
        }
    }

    fn has_later_rival(&self, lineage: &[RuleId]) -> bool {
        let own = lineage[lineage.len() - 1];
        lineage.windows(2).any(|pair| {
            let later = self.rule(pair[0]).choices.iter().skip_while(|choice| choice.rule != pair[1]).skip(1);
            later.into_iter().any(|choice| self.may_share_sources(own, choice.rule))
        })
    }

    fn may_share_sources(&self, one: RuleId, other: RuleId) -> bool {
        self.rule(one).sources.iter().zip(&self.rule(other).sources).all(|(one, other)| {
            let classes = class_of(&one.test).zip(class_of(&other.test));
            classes.is_none_or(|(one, other)| self.schema.subclasses(one).any(|it| self.schema.conforms(it, other)))
        })
    }

    /// `earlier` are the productions that take precedence over it.
    fn production(&self, lineage: &[RuleId], earlier: &[Production], fires: bool) -> Option<Production> {
        let id = *lineage.last()?;
        let (rule, top) = (self.rule(id), self.rule(lineage[0]));
        let setup = &self.unit[rule.setup?];
        let sources: Vec<_> = (0..rule.sources.len() as u32).map(Local).collect();
        let nodes = rule.sources.iter().zip(&top.sources).zip(&sources).map(|((source, top), &local)| Node {
            name: source.name,
            class: class_of(&source.test),
            way: Way::Anywhere(source.test.clone(), top.models.clone()),
            local: Some(local),
        });
        let guards = lineage.iter().filter_map(|&ancestor| self.rule(ancestor).guard).map(|function| {
            let span = self.unit[function].span;
            let args = sources.iter().map(|&local| Expr::local(local, span)).collect();
            Formula::new(setup, Expr::new(ExprKind::Call { function, args }, span))
        });
        let rivals = earlier.iter().map(|other| other.rule).filter(|&other| self.may_share_sources(id, other));
        Some(Production {
            name: format!("{}_Inst", rule.name),
            rule: id,
            locals: setup.locals.clone(),
            nodes: nodes.collect(),
            kernel: sources.len(),
            conditions: guards.collect(),
            forbidden: rivals.chain([id]).collect(),
            effects: match fires {
                true => steps_of(&setup.body).iter().map(|step| effect(setup, step)).collect(),
                false => vec![Effect::Trace { roles: sources, code: None }],
            },
        })
    }
}

fn effect(setup: &Function, step: &Expr) -> Effect {
    match (request_of(step), step.as_statement()) {
        (Some((link @ Request::Link(_), args)), _) => Effect::Trace {
            roles: args.iter().filter_map(local_of).collect(),
            code: Some(edit(link.clone(), args.len(), step.span)),
        },
        (Some((drop @ Request::Drop { .. }, _)), _) => Effect::Drop(edit(drop.clone(), 1, step.span)),
        (_, Some(Statement::Assign { local, value })) => {
            let (making, each) = match &value.kind {
                ExprKind::Iteration(each) => (&each.body, Some(Formula::new(setup, each.source.clone()))),
                _ => (value, None),
            };
            match request_of(making) {
                Some((request @ (Request::Create { class, .. } | Request::Refine { class, .. }), args)) => {
                    let code = edit(request.clone(), args.len(), making.span);
                    Effect::Make { local: *local, class: *class, code, each }
                }
                _ => Effect::Let(*local, Formula::new(setup, value.clone())),
            }
        }
        // What is left always fails.
        _ => Effect::Let(Local(0), Formula::new(setup, step.clone())),
    }
}
