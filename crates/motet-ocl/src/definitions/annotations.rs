//! OCL in the annotations of a metamodel. As in Eclipse, what is wrong with it shows only when it is evaluated.

use motet_base::{Name, Result, Severity, Span};
use motet_ir::build::{implicit_branch, symbol};
use motet_ir::library::ocl::model::{IS_SET, STORED};
use motet_ir::{Expr, Fault, FaultKind, Function, Purpose};
use motet_model::{ClassId, Classifier, FeatureId, ObjectId, PackageId, ecore};

use super::Builder;
use super::bodies::Condition;
use crate::lower::{Lowerer, SELF};
use crate::members::Member;
use crate::names::Namespace;
use crate::types::classifier_of;
use crate::{StaticType, parse, syntax};

/// Those of the default engine, classic, Pivot and Pivot's debugger.
const SOURCES: [&str; 4] = [
    "http://www.eclipse.org/emf/2002/Ecore/OCL",
    "http://www.eclipse.org/emf/2002/Ecore/OCL/LPG",
    "http://www.eclipse.org/emf/2002/Ecore/OCL/Pivot",
    "http://www.eclipse.org/emf/2002/Ecore/OCL/Debug",
];

const IMPORTS: &str = "http://www.eclipse.org/OCL/Import";

/// The OCL in one detail of an annotation.
#[derive(Clone, Copy)]
pub(super) struct Detail<'a> {
    pub text: &'a str,
    pub place: Span,
}

/// An `EOperation` with a body.
pub(super) struct Operation<'a> {
    class: ClassId,
    member: Member,
    body: Detail<'a>,
}

impl<'a> Builder<'a> {
    fn classes(&self) -> impl Iterator<Item = ClassId> + use<'a> {
        let schema = self.schema();
        self.packages.iter().flat_map(|&package| &schema[package].classifiers).filter_map(|classifier| match classifier
        {
            Classifier::Class(class) => Some(*class),
            Classifier::Data(_) => None,
        })
    }

    fn detail(&self, element: ObjectId, key: &str) -> Option<Detail<'a>> {
        let store = self.store;
        let (entry, _, text) =
            SOURCES.iter().flat_map(|source| store.details(element, source)).find(|detail| detail.1 == key)?;
        Some(Detail { text, place: store.span(entry).or(store.span(element)) })
    }

    pub(super) fn declare_operations(&mut self) -> Vec<Operation<'a>> {
        let mut operations = Vec::new();
        for class in self.classes() {
            for operation in self.store.stored(self.schema()[class].object, ecore::OPERATIONS).into_objects() {
                let Some(body) = self.detail(operation, "body") else { continue };
                let function = Some(self.unit.declare());
                let member = Member { function, ..Member::of_operation(self.store, class, operation) };
                self.members.add(member.clone());
                operations.push(Operation { class, member, body });
            }
        }
        operations
    }

    pub(super) fn lower_annotations(&mut self, operations: &[Operation]) {
        for class in self.classes() {
            let object = self.schema()[class].object;
            let lists = self.store.details(object, ecore::NS_URI_TEXT).filter(|detail| detail.1 == "constraints");
            // A constraint that is listed but has no OCL is written in Java.
            for name in lists.flat_map(|detail| detail.2.split_whitespace()) {
                if let Some(body) = self.detail(object, name) {
                    self.invariant(class, object, name, body);
                }
            }
            self.schema()[class].own_features.iter().for_each(|&feature| self.derivation(class, feature));
        }
        for Operation { class, member, body } in operations {
            let (Some(operation), Some(id)) = (member.declaration, member.function) else { continue };
            let (parameters, stored_as) =
                (member.parameters.as_deref().unwrap_or_default(), classifier_of(self.store, operation));
            let function =
                self.function(*class, Purpose::Operation, &member.name, parameters, *body, |lowerer, body| {
                    lowerer.body(body, &member.result, stored_as)
                });
            self.unit.define(id, function);
            if self.is_invariant(operation, member) {
                self.invariant(*class, operation, &member.name, *body);
            }
        }
    }

    /// EMF takes `boolean name(DiagnosticChain, Map)` for an invariant.
    fn is_invariant(&self, operation: ObjectId, member: &Member) -> bool {
        let parameters = self.store.stored(operation, ecore::PARAMETERS).into_objects();
        let expected = [ecore::DIAGNOSTIC_CHAIN, ecore::MAP].map(|data_type| Some(Classifier::Data(data_type)));
        member.result == StaticType::Boolean
            && parameters.map(|parameter| classifier_of(self.store, parameter)).eq(expected)
    }

    pub(super) fn invariant(&mut self, class: ClassId, element: ObjectId, name: &str, body: Detail) {
        let message = self.detail(element, &format!("{name}$message"));
        let mut severity = Severity::Error;
        let check = self.function(class, Purpose::Invariant, name, &[], body, |lowerer, body| {
            let message = message.map(|message| self.parse(message)).transpose()?;
            let condition = Condition::new(body, message.as_ref());
            severity = condition.severity;
            lowerer.check(&condition)
        });
        self.add_invariant(class, check, severity);
    }

    fn derivation(&mut self, class: ClassId, id: FeatureId) {
        let feature = &self.schema()[id];
        let derivation = self.detail(feature.object, "derivation");
        let Some(body) = derivation.or_else(|| self.detail(feature.object, "initial")) else { return };
        let yields_to_model = feature.changeable && (derivation.is_none() || !feature.derived);
        let function = self.function(class, Purpose::Derivation, &feature.name, &[], body, |lowerer, body| {
            let derived = lowerer.derivation(body, id)?;
            Ok(if yields_to_model { unless_set(feature.name, derived) } else { derived })
        });
        self.add_derivation(class, id, function);
    }

    /// The names that OCLinEcore's `import` gives to other packages.
    fn aliases(&self, home: PackageId) -> Vec<(Name, PackageId)> {
        let (schema, store) = (self.schema(), self.store);
        let file = store[store.home(schema[home].object)].path.as_deref().unwrap_or("".as_ref());
        let outwards = std::iter::successors(Some(home), |&package| schema[package].parent);
        let imports = outwards.flat_map(|package| store.details(schema[package].object, IMPORTS));
        let alias = |(_, name, uri): (_, &str, &str)| {
            let import = syntax::Import { alias: None, uri: uri.into(), span: Span::NONE };
            Some((Name::new(name), self.imported(&import, file)?))
        };
        imports.filter_map(alias).collect()
    }

    fn parse(&self, detail: Detail) -> Result<syntax::Expr> {
        parse(&self.world.embed(detail.place, detail.text), self.world.limits)
    }

    fn function(
        &self,
        class: ClassId,
        purpose: Purpose,
        name: &str,
        parameters: &[(Name, StaticType)],
        detail: Detail,
        lower: impl FnOnce(&mut Lowerer, &syntax::Expr) -> Result<Expr>,
    ) -> Function {
        let home = self.schema()[class].package;
        let aliases = self.aliases(home);
        let names = Namespace { aliases: &aliases, ..self.names(Some(home)) };
        let mut lowerer = self.lowerer(names, Some(StaticType::Object(class))).with_parameters(parameters);
        let body = self.parse(detail).and_then(|body| lower(&mut lowerer, &body));
        let body = body.unwrap_or_else(|error| Expr::fail(Fault::new(FaultKind::BadInput, error), detail.place));
        lowerer.finish(purpose, name, body, detail.place)
    }
}

/// The value that the model gives a feature, or else `derived`.
fn unless_set(feature: Name, derived: Expr) -> Expr {
    let ask = |op| Expr::op(op, [symbol(feature, Span::NONE), Expr::local(SELF, Span::NONE)], Span::NONE);
    implicit_branch(ask(&IS_SET), ask(&STORED), derived)
}
