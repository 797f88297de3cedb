//! What an aim depends on in the models before it.

use motet_base::{Name, Span};
use motet_ir::rules::Request;
use motet_ir::rules::atl::{self, RuleId};
use motet_ir::{Callee, Effect, Expr, ExprKind, FunctionId, Op, Statement, TypeTest, Unit};
use motet_model::{ClassId, Schema, ecore};
use rustc_hash::FxHashSet;

use crate::Space;

/// Code is typed dynamically, so a feature goes by its name.
#[derive(Clone, Default)]
pub(crate) struct Needs {
    /// Those whose instances are listed or matched, with their subclasses.
    pub classes: FxHashSet<ClassId>,
    /// Features, and attributes of modules.
    pub names: FxHashSet<Name>,
    /// Whether containers or contents are asked for.
    pub tree: bool,
    /// The function or the condition that must be reached.
    pub place: Option<Span>,
    /// Some code can read anything.
    pub everything: bool,
}

impl Needs {
    /// It grows whenever anything is added.
    pub(super) fn size(&self) -> usize {
        self.classes.len() + self.names.len() + usize::from(self.tree)
    }

    /// Takes out the names that stand for single values which are stored, and for no other feature.
    pub(super) fn take_attributes(&mut self, schema: &Schema) -> Vec<Name> {
        let features = || schema.classes().flat_map(|class| &schema[class].features).map(|&feature| &schema[feature]);
        let others: FxHashSet<_> =
            features().filter(|it| it.is_reference() || it.many || it.derived).map(|it| it.name).collect();
        features()
            .map(|feature| feature.name)
            .filter(|name| !others.contains(name) && self.names.remove(name))
            .collect()
    }

    /// Adds what a function reads, and all that it calls.
    pub fn note_all(&mut self, space: &Space, unit: &Unit, function: FunctionId) {
        let (mut pending, mut seen) = (vec![function], FxHashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                unit[id].body.walk(&mut |expr| {
                    self.note(space, unit, expr);
                    pending.extend(callees(unit, expr));
                });
            }
        }
    }

    /// Adds what one expression reads by itself.
    pub(super) fn note(&mut self, space: &Space, unit: &Unit, expr: &Expr) {
        match &expr.kind {
            ExprKind::Property { name, .. } | ExprKind::Symbol(name) => self.note_name(space, *name),
            ExprKind::Dispatch { overloads, .. } => {
                self.note_name(space, overloads.name);
                // It is left to Java, or to an operation of the metamodel.
                self.everything |= overloads.candidates.is_empty();
            }
            ExprKind::Statement(statement) => {
                if let Statement::Global { name, .. } = **statement {
                    self.names.insert(name);
                }
            }
            ExprKind::Request { request: Request::Atl(request), .. } => match request {
                atl::Request::Match(rule) => {
                    let sources = family(unit, *rule).into_iter().flat_map(|rule| &rule.sources);
                    sources.for_each(|source| self.note_instances(&source.test));
                }
                atl::Request::Invoke(rule) => {
                    // A sub-rule's further sources range over their models.
                    let own = unit.rules.atl[*rule].sources.len();
                    let wider = family(unit, *rule).into_iter().filter(|rule| rule.sources.len() > own);
                    wider.flat_map(|rule| &rule.sources).for_each(|source| self.note_instances(&source.test));
                }
                atl::Request::Attribute | atl::Request::Repeat(_) => self.everything = true,
                _ => {}
            },
            _ => {}
        }
        for op in operations(expr).filter(|op| op.effect != Effect::Pure) {
            match (op.short_name(), expr.children().first().map(|receiver| &receiver.kind)) {
                ("allInstances" | "allInstancesFrom", Some(ExprKind::Type(ty))) => self.note_instances(&ty.kind_of),
                ("refImmediateComposite" | "containerOfType" | "oclContainer" | "eContainer", _) => self.tree = true,
                ("oclContents" | "eContents" | "eAllContents", _) => self.tree = true,
                // An element is shown by its name.
                ("toString", _) => self.note_name(space, Name::new("name")),
                ("thisModule" | "unsetAttribute" | "isSet" | "stored" | "debug" | "println", _) => {}
                _ => self.everything = true,
            }
        }
    }

    /// The metamodels' own OCL may stand behind a name.
    pub fn note_name(&mut self, space: &Space, name: Name) {
        if !self.names.insert(name) {
            return;
        }
        let (definitions, schema) = (&*space.definitions, space.base.schema());
        let derivations = definitions.derivations.iter().filter(|(feature, _)| schema[**feature].name == name);
        let overloads = definitions.operations.iter().filter(|overloads| overloads.name == name);
        let bodies = overloads.flat_map(|overloads| &overloads.candidates).filter_map(|it| it.callee.function());
        for body in derivations.map(|(_, &body)| body).chain(bodies) {
            motet_base::deeper(|| self.note_all(space, definitions, body));
        }
    }

    fn note_instances(&mut self, test: &TypeTest) {
        match test {
            TypeTest::KindOf(class) if *class != ecore::OBJECT => self.classes.extend([*class]),
            TypeTest::Classes(classes) => self.classes.extend(classes.iter()),
            _ => self.everything = true,
        }
    }
}

/// A rule, and all that may fire in its place.
fn family(unit: &Unit, top: RuleId) -> Vec<&atl::Rule> {
    let (mut ids, mut next) = (vec![top], 0);
    while let Some(&id) = ids.get(next) {
        next += 1;
        let below: Vec<_> =
            unit.rules.atl[id].choices.iter().map(|it| it.rule).filter(|it| !ids.contains(it)).collect();
        ids.extend(below);
    }
    ids.into_iter().map(|id| &unit.rules.atl[id]).collect()
}

/// The functions that an expression may run. Matching a rule counts as running its body.
pub(super) fn callees(unit: &Unit, expr: &Expr) -> Vec<FunctionId> {
    match &expr.kind {
        ExprKind::Request { request: Request::Atl(atl::Request::Match(rule) | atl::Request::Invoke(rule)), .. } => {
            family(unit, *rule)
                .into_iter()
                .flat_map(|rule| [rule.guard, rule.setup, Some(rule.body)])
                .flatten()
                .collect()
        }
        _ => expr.callees(),
    }
}

/// The library operations that an expression may run.
pub(super) fn operations(expr: &Expr) -> impl Iterator<Item = &'static Op> {
    let (own, candidates) = match &expr.kind {
        ExprKind::Op { op, .. } => (Some(*op), &[][..]),
        ExprKind::Dispatch { overloads, .. } => (None, &overloads.candidates[..]),
        _ => (None, &[][..]),
    };
    own.into_iter()
        .chain(candidates.iter().filter_map(|it| if let Callee::Op(op) = it.callee { Some(op) } else { None }))
}
