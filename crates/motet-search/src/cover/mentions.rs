//! The constructs and features that a generator mentions, which are relevant unless the user says otherwise.

use indexmap::IndexSet;
use motet_base::Name;
use motet_ir::{Callee, Expr, ExprKind, Function, TypeTest, Unit};
use motet_model::{ClassId, Datum, FeatureId, Schema, ecore};
use rustc_hash::FxHashSet;

use super::{Construct, bases};
use crate::{Input, Space};

/// What the languages call `=` and `<>`.
const COMPARISONS: [&str; 7] = ["=", "<>", "equal", "unequal", "notEqual", "equals", "meets"];

/// What some code names. The IR is not typed, so a feature is known by its name alone.
#[derive(Default)]
pub struct Mentions {
    /// There is no code to read, as with a black box, so everything may matter.
    is_blind: bool,
    classes: FxHashSet<ClassId>,
    names: FxHashSet<Name>,
    /// String constants without any qualifier, by which stereotypes and tags are asked for.
    words: FxHashSet<String>,
    /// The texts that a feature of this name is compared with.
    compared: IndexSet<(Name, Datum)>,
}

impl Mentions {
    /// `None` stands for code that cannot be read.
    pub fn of(space: &Space, code: Option<&[&Unit]>) -> Self {
        let mut mentions = Mentions { is_blind: code.is_none(), ..Mentions::default() };
        for program in code.unwrap_or_default() {
            let templates = program.templates.iter().map(|(_, template)| &template.unit);
            templates.chain([*program]).for_each(|unit| mentions.read(unit));
        }
        mentions.follow_definitions(space);
        mentions
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.classes.iter().copied()
    }

    fn read(&mut self, unit: &Unit) {
        let tests = unit.rules.atl.rules.iter().flat_map(|rule| &rule.sources).map(|source| &source.test);
        tests.chain(unit.rules.etl.all.iter().map(|rule| &rule.source.kind_of)).for_each(|test| self.note(test));
        for function in &unit.functions {
            function.body.walk(&mut |expr| self.visit(unit, expr));
        }
    }

    fn visit(&mut self, unit: &Unit, expr: &Expr) {
        self.names.extend(name_in(expr));
        match &expr.kind {
            ExprKind::Constant(Datum::Str(text)) => self.words.extend(text.rsplit("::").next().map(plain)),
            ExprKind::Type(ty) => self.classes.extend(ty.class()),
            ExprKind::Op { op, args } => self.note_comparison(op.short_name(), args),
            ExprKind::Dispatch { overloads, args } => {
                self.note_comparison(&overloads.name, args);
                let is_written = |callee| matches!(callee, Callee::Function(id) if !unit[id].span.is_none());
                let written = overloads.candidates.iter().filter(|candidate| is_written(candidate.callee));
                written.flat_map(|candidate| &candidate.tests).for_each(|test| self.note(test));
            }
            _ => {}
        }
    }

    fn note(&mut self, test: &TypeTest) {
        match test {
            TypeTest::KindOf(class) => _ = self.classes.insert(*class),
            TypeTest::Classes(classes) => self.classes.extend(classes.iter()),
            TypeTest::Either(tests) => tests.iter().for_each(|test| self.note(test)),
            _ => {}
        }
    }

    fn note_comparison(&mut self, operation: &str, args: &[Expr]) {
        let ([left, right], true) = (args, COMPARISONS.contains(&operation)) else { return };
        for (one, other) in [(left, right), (right, left)] {
            if let (Some(name), ExprKind::Constant(text @ Datum::Str(_))) = (name_in(bare(one)), &bare(other).kind) {
                self.compared.insert((name, text.clone()));
            }
        }
    }

    /// Adds what the metamodel's derived features and operations read on the code's behalf.
    fn follow_definitions(&mut self, space: &Space) {
        let (schema, unit) = (space.base.schema(), &*space.definitions);
        let derivations = unit.derivations.iter().map(|(&feature, &id)| (schema[feature].name.as_str(), &unit[id]));
        let mut pending: Vec<(&str, &Function)> =
            unit.functions.iter().map(|function| (function.name.as_str(), &**function)).chain(derivations).collect();
        // UML's own code reads half of UML, of which only the usual features count. That of stereotypes reads profiles.
        pending.retain(|(name, function)| !function.span.is_none() || !is_about_profiles(name));
        let usual: FxHashSet<_> =
            schema.features().filter(|&id| schema.is_usual_in_uml(id)).map(|id| schema[id].name).collect();
        let mut reached = self.names.clone();
        let is_reached = |reached: &FxHashSet<_>, name| Name::existing(name).is_some_and(|it| reached.contains(&it));
        while let Some(at) = pending.iter().position(|(name, _)| is_reached(&reached, name)) {
            let (_, function) = pending.swap_remove(at);
            function.body.walk(&mut |expr| {
                reached.extend(name_in(expr));
                match function.span.is_none() {
                    true => self.names.extend(name_in(expr).filter(|name| usual.contains(name))),
                    false => self.visit(unit, expr),
                }
            });
        }
    }

    /// Whether the code may read a feature.
    pub(super) fn reads(&self, schema: &Schema, id: FeatureId) -> bool {
        let (name, owner) = (schema[id].name, schema[id].owner);
        let is_named = |id: FeatureId| self.names.contains(&schema[id].name);
        match schema.stereotype(owner) {
            Some(stereotype) if stereotype.bases.contains(&id) => false,
            Some(_) => self.is_blind || is_named(id) || self.words.contains(name.as_str()),
            None if self.is_blind => !schema.is_uml(owner) || schema.is_usual_in_uml(id),
            None => is_named(id),
        }
    }

    pub(super) fn compared_with(&self, feature: Name) -> impl Iterator<Item = &Datum> {
        self.compared.iter().filter(move |(name, _)| *name == feature).map(|(_, text)| text)
    }

    /// The concrete classes and stereotypes that the code names, or comes to by a reference that it reads.
    pub(super) fn constructs(&self, space: &Space) -> Vec<Construct> {
        let of_input = |(input, free)| {
            self.classes_in(space.base.schema(), free).into_iter().map(move |class| Construct { input, class })
        };
        space.inputs.iter().enumerate().flat_map(of_input).collect()
    }

    fn classes_in(&self, schema: &Schema, free: &Input) -> Vec<ClassId> {
        let below = |class: ClassId| {
            let subclasses = free.shape.subclasses(class).iter().copied();
            // Nearly all of UML lies below its abstract classes, and a state machine is a class.
            subclasses.filter(move |&other| class != ecore::OBJECT && (other == class || !schema.is_uml(other)))
        };
        let is_named = |class: &ClassId| match schema.stereotype(*class) {
            _ if self.is_blind => !free.shape.unusual.contains(*class),
            Some(_) if self.names_stereotype(schema[*class].name) => true,
            _ => self.classes.contains(class),
        };
        let mut found: IndexSet<_> = schema.classes().filter(is_named).flat_map(below).collect();
        let mut next = 0;
        while let Some(&class) = found.get_index(next) {
            next += 1;
            let bases = bases(schema, class);
            let read = schema[class].features.iter().filter(|&&feature| self.reads(schema, feature));
            found.extend(read.chain(bases).filter_map(|&feature| schema[feature].class()).flat_map(below));
        }
        // An abstract class of UML stands for its usual subclasses, unless the code says which it means.
        for &class in
            self.classes.iter().filter(|&&class| schema.is_uml(class)).collect::<std::collections::BTreeSet<_>>()
        {
            if found.iter().all(|&known| !schema.conforms(known, class)) {
                found.extend(schema.usual_uml_classes().filter(|&usual| schema.conforms(usual, class)));
            }
        }
        free.classes().iter().copied().filter(|class| found.contains(class)).collect()
    }

    fn names_stereotype(&self, name: Name) -> bool {
        let extension = Name::existing(&format!("extension_{name}"));
        self.words.contains(name.as_str()) || extension.is_some_and(|extension| self.names.contains(&extension))
    }
}

fn name_in(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Property { name, .. } | ExprKind::Symbol(name) => Some(*name),
        ExprKind::Dispatch { overloads, .. } => Some(overloads.name),
        _ => None,
    }
}

fn bare(expr: &Expr) -> &Expr {
    if let ExprKind::Recover(operand) = &expr.kind { bare(operand) } else { expr }
}

/// A stereotype's or a tag's name as its definition has it.
fn plain(text: &str) -> String {
    text.chars().filter(|&c| c.is_alphanumeric() || c == '_').collect()
}

fn is_about_profiles(operation: &str) -> bool {
    operation.contains("Stereotype") || operation.contains("Profile") || matches!(operation, "getValue" | "hasValue")
}
