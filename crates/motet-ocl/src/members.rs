//! Operations and attributes that are no part of the library: those of metamodels, and those that `def` adds.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use motet_base::Name;
use motet_ir::library::ocl::model::{ECORE_OPERATION, NO_BODY};
use motet_ir::{Callee, Candidate, FunctionId, Kinds, Op, Overloads, TypeTest};
use motet_model::{ClassId, ObjectId, Schema, Store, ecore};

use crate::StaticType;

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Name,
    pub owner: StaticType,
    /// An attribute has none.
    pub parameters: Option<Vec<(Name, StaticType)>>,
    pub result: StaticType,
    pub is_static: bool,
    /// The `EOperation` that it is, unless it comes from a `def`.
    pub declaration: Option<ObjectId>,
    /// Its body, if it has one in OCL.
    pub function: Option<FunctionId>,
}

/// The members that have bodies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members(BTreeMap<Name, Vec<Member>>);

impl Member {
    pub fn of_operation(store: &Store, class: ClassId, operation: ObjectId) -> Self {
        let name = |element| Name::new(store.text(element, ecore::NAME).unwrap_or_default());
        let parameter = |parameter| (name(parameter), StaticType::of_typed_element(store, parameter));
        Member {
            name: name(operation),
            owner: StaticType::Object(class),
            parameters: Some(store.stored(operation, ecore::PARAMETERS).objects().map(parameter).collect()),
            result: StaticType::of_typed_element(store, operation),
            is_static: false,
            declaration: Some(operation),
            function: None,
        }
    }

    pub fn parameter_types(&self) -> impl ExactSizeIterator<Item = &StaticType> {
        self.parameters.as_deref().unwrap_or_default().iter().map(|parameter| &parameter.1)
    }

    /// Whether one of the two overrides the other, where their owners are related.
    pub fn has_signature_of(&self, other: &Member) -> bool {
        self.parameters.is_some() == other.parameters.is_some() && self.parameter_types().eq(other.parameter_types())
    }

    /// The member as a candidate that tests its receiver and its first `tested` arguments.
    fn candidate(&self, schema: &Schema, tested: usize) -> Option<Candidate> {
        let receiver = self.owner.to_value(schema, vec![]).kind_of;
        let argument = |ty: &StaticType| match ty {
            // Other languages pass whatever kind of collection they have.
            StaticType::Collection(..) => TypeTest::Kinds(Kinds::COLLECTION | Kinds::NULL),
            _ => TypeTest::Either(vec![ty.to_value(schema, vec![]).kind_of, TypeTest::Kinds(Kinds::NULL)]),
        };
        let tests = [receiver].into_iter().chain(self.parameter_types().take(tested).map(argument)).collect();
        Some(Candidate { tests, callee: Callee::Function(self.function?) })
    }
}

/// A type ranks higher than any that it conforms to.
pub(crate) fn rank(schema: &Schema, ty: &StaticType) -> usize {
    let inner = match ty.innermost() {
        StaticType::Any => 0,
        StaticType::Real | StaticType::Object(ecore::OBJECT) => 1,
        StaticType::Object(class) => 2 + schema[*class].all_supertypes.len(),
        _ => 2,
    };
    inner + usize::from(ty.is_collection()) + usize::from(ty.kind().is_some())
}

/// The `EOperation`s of a class and its supertypes, each with the class that declares it.
fn operations(store: &Store, class: ClassId) -> impl Iterator<Item = (ClassId, ObjectId)> {
    let schema = store.schema();
    let root = is_reflective(schema, class).then_some(ecore::OBJECT);
    let declared =
        root.into_iter().chain(schema[class].all_supertypes.iter().copied()).chain([class]).flat_map(move |owner| {
            store
                .stored(schema[owner].object, ecore::OPERATIONS)
                .into_objects()
                .map(move |operation| (owner, operation))
        });
    // Some would change a model, and the library has the others as operations that analyses know.
    const LEFT_OUT: [&str; 7] = ["eSet", "eUnset", "eInvoke", "eContainer", "eContents", "eAllContents", "eClass"];
    declared.filter(|&(owner, operation)| {
        owner != ecore::OBJECT || !LEFT_OUT.contains(&store.text(operation, ecore::NAME).unwrap_or_default())
    })
}

/// Whether a class is one of Ecore's or inherits from one. Only then does OCL see the operations of `EObject`.
pub(crate) fn is_reflective(schema: &Schema, class: ClassId) -> bool {
    schema[class].all_supertypes.iter().chain([&class]).any(|&class| schema[class].package == ecore::PACKAGE_ID)
}

impl Members {
    /// Gives the member that this one replaces, if its owner had one of its signature.
    pub fn add(&mut self, member: Member) -> Option<Member> {
        let named = self.0.entry(member.name).or_default();
        let same = named.iter().position(|known| known.owner == member.owner && known.has_signature_of(&member));
        named.push(member);
        same.map(|index| named.remove(index))
    }

    /// The members of a name that values of a type have, those without a body too.
    pub fn offered(&self, store: &Store, receiver: &StaticType, name: Name) -> Vec<Member> {
        let is_inherited = |member: &&Member| receiver.conforms(store.schema(), &member.owner);
        let with_bodies = self.0.get(&name).into_iter().flatten().filter(is_inherited).cloned();
        let declared = receiver.class().into_iter().flat_map(|class| operations(store, class));
        let named = declared.filter(|&(_, operation)| store.text(operation, ecore::NAME) == Some(&name));
        named.map(|(class, operation)| Member::of_operation(store, class, operation)).chain(with_bodies).collect()
    }

    /// The names of a type's operations, or of its attributes.
    pub fn names(&self, store: &Store, receiver: &StaticType, of_operations: bool) -> Vec<Name> {
        let fits = |member: &&Member| {
            member.parameters.is_some() == of_operations && receiver.conforms(store.schema(), &member.owner)
        };
        let declared =
            receiver.class().filter(|_| of_operations).into_iter().flat_map(|class| operations(store, class));
        let declared = declared.filter_map(|(_, operation)| store.text(operation, ecore::NAME).map(Name::new));
        self.0.values().flatten().filter(fits).map(|member| member.name).chain(declared).collect()
    }

    /// The members that have a body for just this class.
    pub fn of_class(&self, class: ClassId) -> impl Iterator<Item = &Member> {
        self.0.values().flatten().filter(move |member| member.owner == StaticType::Object(class))
    }

    /// The bodies that a call of `member` may run, by the receiver's class. With `within`, those of its subclasses are
    /// left out.
    pub fn overrides(&self, schema: &Schema, member: &Member, within: Option<&StaticType>) -> Arc<Overloads> {
        let is_meant = |other: &&Member| {
            // No test at run time tells `Set(A)` from `Set(B)`, so what is defined on a collection is never overridden.
            other.has_signature_of(member)
                && (!other.owner.is_collection() || other.owner == member.owner)
                && within.is_none_or(|within| within.conforms(schema, &other.owner))
        };
        let mut bodies: Vec<_> = self.0.get(&member.name).into_iter().flatten().filter(is_meant).collect();
        bodies.sort_by_key(|body| Reverse(rank(schema, &body.owner)));
        let is_ecore = member.declaration.is_some()
            && member.owner.class().is_some_and(|class| schema[class].package == ecore::PACKAGE_ID);
        overloads(
            member.name,
            if is_ecore { &ECORE_OPERATION } else { &NO_BODY },
            bodies.iter().filter_map(|body| body.candidate(schema, 0)),
        )
    }

    /// Some operations, for languages that choose among them by the values of the arguments.
    pub fn exported(&self, schema: &Schema, is_meant: impl Fn(&Member) -> bool) -> Vec<Arc<Overloads>> {
        let mut exported = Vec::new();
        for (&name, members) in &self.0 {
            let mut declared: Vec<_> = members.iter().filter(|member| is_meant(member)).collect();
            declared.sort_by_key(|member| {
                let narrowness: usize = member.parameter_types().map(|ty| rank(schema, ty)).sum();
                (member.parameter_types().len(), Reverse((narrowness, rank(schema, &member.owner))))
            });
            for alike in declared.chunk_by(|a, b| a.parameter_types().len() == b.parameter_types().len()) {
                exported.push(overloads(
                    name,
                    &NO_BODY,
                    alike.iter().filter_map(|member| member.candidate(schema, usize::MAX)),
                ));
            }
        }
        exported
    }
}

fn overloads(name: Name, otherwise: &'static Op, candidates: impl Iterator<Item = Candidate>) -> Arc<Overloads> {
    Arc::new(Overloads { name, candidates: candidates.collect(), otherwise })
}
