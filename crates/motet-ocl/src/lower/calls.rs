//! Calls of operations, and operators.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::library::ocl::any;
use motet_ir::{CollectionKind, Expr, ExprKind, Op};

use super::iterators::ITERATORS;
use super::{Lowerer, Typed};
use crate::StaticType;
use crate::library::{Shape, Signature};
use crate::members::{Member, rank};
use crate::names::spellings;
use crate::syntax::{self, Call, Word};

/// One meaning of an operation's name.
pub(super) enum Target {
    Member(Member),
    Library(&'static Op, &'static Signature),
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Result<Typed> {
        let name = call.name.last;
        let is_iterator = call.arrow && ITERATORS.contains(&name.name.as_str());
        let declares = !call.iterators.is_empty() || call.accumulator.is_some();
        if declares && !is_iterator {
            return Err(no_iterator(name));
        }
        if let Some(host) = self.host.filter(|_| !is_iterator && call.name.simple().is_some()) {
            return self.hosted_call(host, call, span);
        }
        let source = match &call.source {
            Some(source) if self.takes_type(name.name, 0) => self.preferring_type(source)?,
            Some(source) => self.lower(source)?,
            None => self.unwritten_source(call)?,
        };
        if call.arrow {
            let source = self.as_collection(source);
            let source = if call.safe && source.ty.is_collection() { self.without_nulls(source) } else { source };
            return if is_iterator { self.iterator(source, call, span) } else { self.invoke(source, call, span) };
        }
        if call.source.is_none() {
            return self.invoke(source, call, span);
        }
        let on_the_whole = source.ty.is_collection()
            && self.targets(source.ty.element(), name.name).is_empty()
            && (ITERATORS.contains(&name.name.as_str()) || !self.targets(&source.ty, name.name).is_empty());
        if on_the_whole {
            let help = format!("a dot asks each element, and `->{}(…)` the collection", name.name);
            return Err(self.unknown_operation(source.ty.element(), name).with_help(help));
        }
        self.after_dot(source, call.safe, call.name.span.to(span), span, |this, one, span| this.invoke(one, call, span))
    }

    pub(super) fn operator(&mut self, operator: Word, operands: &[&syntax::Expr], span: Span) -> Result<Typed> {
        let operands = operands.iter().map(|operand| self.lower(operand)).collect::<Result<Vec<_>>>()?;
        let types: Vec<_> = operands.iter().map(|operand| operand.ty.clone()).collect();
        if let Some(meaning) = self.host.and_then(|host| host.built_in(operator.name, &types)) {
            return Ok(meaning(operands, span));
        }
        let Some(target) = self.choose(self.targets(&types[0], operator.name), &types) else {
            let names: Vec<_> = types.iter().map(|ty| format!("`{}`", ty.name(self.schema))).collect();
            let message = format!("`{}` does not apply to {}", operator.name, names.join(" and "));
            let error = Diagnostic::error(operator.span, message);
            let joins_text = operator.name == "+" && types.contains(&StaticType::String);
            return Err(if joins_text { error.with_help("`.toString()` makes a string of any value") } else { error });
        };
        Ok(self.apply(target, None, operands, span))
    }

    /// What `->` makes of its source.
    pub(super) fn as_collection(&self, source: Typed) -> Typed {
        if matches!(source.ty, StaticType::Collection(..) | StaticType::Map(_)) {
            return source;
        }
        let ty = StaticType::collection(CollectionKind::Set, source.ty);
        Typed { expr: self.op(&any::AS_SET, [source.expr], Span::NONE), ty }
    }

    fn unwritten_source(&self, call: &Call) -> Result<Typed> {
        let Word { name, span } = call.name.last;
        if let Some(owner) = call.name.parent() {
            return if self.takes_type(name, 0) { self.required_type(&owner) } else { self.source_for(&owner) };
        }
        let found = self.implicit_sources().find(|source| !self.targets(&source.ty, name).is_empty());
        found.map(|source| source.read()).ok_or_else(|| {
            let known = self.implicit_sources().flat_map(|source| self.operation_names(&source.ty));
            Diagnostic::error(span, format!("there is no operation `{name}` here")).suggesting(&name, known)
        })
    }

    /// Whether the library has an operation of this name that takes a type at this place.
    pub(super) fn takes_type(&self, name: Name, place: usize) -> bool {
        let mut named = self.dialect.all_libraries().flat_map(|library| library.named(name.as_str()));
        named.any(|(_, signature)| signature.params.get(place) == Some(&Shape::Type))
    }

    fn invoke(&mut self, source: Typed, call: &Call, span: Span) -> Result<Typed> {
        let name = call.name.last;
        let receiver = self.seen_as(&source.ty, &call.name)?;
        let targets = self.targets(&receiver, name.name);
        if targets.is_empty() {
            return Err(self.unknown_operation(&receiver, name));
        }
        let mut args = vec![Typed { expr: source.expr, ty: receiver.clone() }];
        for arg in &call.args {
            args.push(if self.takes_type(name.name, args.len()) {
                self.preferring_type(arg)?
            } else {
                self.lower(arg)?
            });
        }
        let types: Vec<_> = args.iter().map(|arg| arg.ty.clone()).collect();
        let target = self.choose(targets, &types).ok_or_else(|| self.wrong_arguments(name, &types))?;
        Ok(self.apply(target, call.name.parent().map(|_| &receiver), args, span))
    }

    /// The members of a name that a value has. A type has its static ones.
    pub(super) fn members_of(&self, ty: &StaticType, name: Name) -> Vec<Member> {
        let StaticType::Type(owner) = ty else { return self.members.offered(self.store, ty, name) };
        self.members.offered(self.store, owner, name).into_iter().filter(|member| member.is_static).collect()
    }

    /// All that a name may mean for a receiver.
    pub(super) fn targets(&self, receiver: &StaticType, name: Name) -> Vec<Target> {
        let of_spelling = |name: Name| {
            let members = self.members_of(receiver, name).into_iter().filter(|member| member.parameters.is_some());
            let named = self.dialect.all_libraries().flat_map(|library| library.named(name.as_str()));
            let library = named.filter(|(_, signature)| self.receives(signature, receiver));
            members.map(Target::Member).chain(library.map(|(op, signature)| Target::Library(op, signature))).collect()
        };
        spellings(name).map(of_spelling).find(|targets: &Vec<_>| !targets.is_empty()).unwrap_or_default()
    }

    fn receives(&self, signature: &Signature, receiver: &StaticType) -> bool {
        signature.params.first().is_some_and(|shape| shape.admits(self.schema, receiver))
    }

    /// The narrowest member that takes these types, the receiver first, or else the first operation of the library.
    pub(super) fn choose(&self, targets: Vec<Target>, types: &[StaticType]) -> Option<Target> {
        let fits = |target: &Target| match target {
            Target::Member(member) => {
                member.parameter_types().len() + 1 == types.len()
                    && member.parameter_types().zip(&types[1..]).all(|(wanted, ty)| ty.conforms(self.schema, wanted))
            }
            Target::Library(_, Signature { params, .. }) => {
                params.len() == types.len() && params.iter().zip(types).all(|(shape, ty)| shape.admits(self.schema, ty))
            }
        };
        let narrowness = |target: &Target| {
            let Target::Member(member) = target else { return None };
            let of_parameters: usize = member.parameter_types().map(|ty| rank(self.schema, ty)).sum();
            Some((of_parameters, rank(self.schema, &member.owner)))
        };
        targets.into_iter().rev().filter(fits).max_by_key(narrowness)
    }

    pub(super) fn apply(&self, target: Target, within: Option<&StaticType>, args: Vec<Typed>, span: Span) -> Typed {
        let (args, types): (Vec<_>, Vec<_>) = args.into_iter().map(|arg| (arg.expr, arg.ty)).unzip();
        match target {
            Target::Member(member) => self.call_member(&member, within, args, span),
            Target::Library(op, signature) => {
                let recovered =
                    |(arg, shape): (Expr, _)| if shape == &Shape::AnyOrInvalid { arg.recover() } else { arg };
                let args: Vec<_> = args.into_iter().zip(signature.params).map(recovered).collect();
                Typed { expr: self.op(op, args, span), ty: (signature.result)(self.schema, &types) }
            }
        }
    }

    /// With `within`, it runs the body that this type has, whatever a subclass puts in its place.
    pub(super) fn call_member(
        &self,
        member: &Member,
        within: Option<&StaticType>,
        args: Vec<Expr>,
        span: Span,
    ) -> Typed {
        let kind = match member.function {
            Some(function) if member.is_static => ExprKind::Call { function, args },
            _ => ExprKind::Dispatch { overloads: self.members.overrides(self.schema, member, within), args },
        };
        Typed { expr: Expr::new(kind, span), ty: member.result.clone() }
    }

    fn operation_names(&self, receiver: &StaticType) -> Vec<&'static str> {
        let signatures = self.dialect.all_libraries().flat_map(|library| library.signatures);
        let library = signatures.filter(|signature| self.receives(signature, receiver)).flat_map(Signature::names);
        let iterators = ITERATORS.iter().copied().filter(|_| receiver.is_collection());
        self.members
            .names(self.store, receiver, true)
            .into_iter()
            .map(Name::as_str)
            .chain(library)
            .chain(iterators)
            .collect()
    }

    pub(super) fn unknown_operation(&self, receiver: &StaticType, Word { name, span }: Word) -> Diagnostic {
        let error = Diagnostic::error(span, format!("`{}` has no operation `{name}`", receiver.name(self.schema)));
        let in_order = StaticType::collection(CollectionKind::Sequence, receiver.element().clone());
        if receiver.is_collection() && !self.targets(&in_order, name).is_empty() {
            return error.with_help("a sequence has one: put `->asSequence()` before it");
        }
        error.suggesting(&name, self.operation_names(receiver))
    }

    pub(super) fn wrong_arguments(&self, Word { name, span }: Word, types: &[StaticType]) -> Diagnostic {
        let listed = |names: Vec<String>| format!("({})", names.join(", "));
        let taken = self.targets(&types[0], name).into_iter().map(|target| match target {
            Target::Member(member) => listed(member.parameter_types().map(|ty| ty.name(self.schema)).collect()),
            Target::Library(_, signature) => {
                listed(signature.params.iter().skip(1).map(|shape| shape.name(self.schema).into()).collect())
            }
        });
        let mut taken: Vec<_> = taken.collect();
        taken.sort();
        taken.dedup();
        let given = listed(types.iter().skip(1).map(|ty| ty.name(self.schema)).collect());
        Diagnostic::error(span, format!("`{name}` takes {}, but is given {given}", taken.join(" or ")))
    }
}

fn no_iterator(Word { name, span }: Word) -> Diagnostic {
    if ITERATORS.contains(&name.as_str()) {
        return Diagnostic::error(span, format!("`{name}` needs an arrow, as in `->{name}(…)`"));
    }
    Diagnostic::error(span, format!("`{name}` is no iterator")).suggesting(&name, ITERATORS)
}
