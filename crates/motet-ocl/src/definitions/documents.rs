//! What Complete OCL files declare. Preconditions, postconditions and initial values are typed, and never run.

use std::path::Path;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::{Expr, Function, FunctionId, Purpose};
use motet_model::{ClassId, FeatureId, PackageId};

use super::Builder;
use super::bodies::Condition;
use super::files::File;
use crate::StaticType;
use crate::lower::{Lowerer, SELF};
use crate::members::Member;
use crate::names::Namespace;
use crate::syntax::{Clause, ClauseKind, ContextDeclaration, Import, Signature, Word};
use crate::types::classifier_of;

/// A `context` whose names are resolved.
pub(super) struct Declared<'f> {
    syntax: &'f ContextDeclaration,
    owner: StaticType,
    home: Option<PackageId>,
    aliases: Vec<(Name, PackageId)>,
    /// The member that each clause defines or speaks of. It has a function if the clause is its body.
    pub members: Vec<Option<Member>>,
}

impl Builder<'_> {
    pub(super) fn declare_documents<'f>(&mut self, files: &'f [File]) -> Result<Vec<Declared<'f>>> {
        let mut contexts = Vec::new();
        for file in files {
            let alias = |import: &Import| Some((import.alias?.name, self.imported(import, &file.path)?));
            let aliases: Vec<_> = file.document.imports.iter().filter_map(alias).collect();
            for syntax in &file.document.contexts {
                contexts.push(self.declare_context(syntax, aliases.clone(), None)?);
            }
        }
        contexts.iter_mut().try_for_each(|context| self.declare_body(context))?;
        Ok(contexts)
    }

    /// The package that has an import's namespace, or the first of its file.
    pub(super) fn imported(&self, import: &Import, importer: &Path) -> Option<PackageId> {
        let (schema, files) = (self.schema(), &self.world.files);
        let wanted = files.identity(&import.path(self.world, importer));
        let in_file = |is_meant: &dyn Fn(&Path) -> bool| {
            let resource =
                schema.resources().find(|&resource| self.store[resource].path.as_deref().is_some_and(is_meant))?;
            schema.packages_in(resource).next()
        };
        (schema.package_at(import.target()))
            .or_else(|| in_file(&|path| files.identity(path) == wanted))
            .or_else(|| in_file(&|path| path.file_name() == wanted.file_name()))
    }

    fn namespace<'b>(&'b self, context: &'b Declared) -> Namespace<'b> {
        Namespace { aliases: &context.aliases, ..self.names(context.home) }
    }

    pub(super) fn declare_context<'f>(
        &mut self,
        syntax: &'f ContextDeclaration,
        aliases: Vec<(Name, PackageId)>,
        home: Option<PackageId>,
    ) -> Result<Declared<'f>> {
        let names = Namespace { aliases: &aliases, ..self.names(None) };
        let home = syntax.package.as_ref().map(|package| names.package(package)).transpose()?.or(home);
        let owner = Namespace { home, ..names }.resolve(&syntax.owner)?;
        let home = home.or(owner.class().map(|class| self.schema()[class].package));
        let mut context = Declared { syntax, owner, home, aliases, members: Vec::new() };
        for clause in &syntax.clauses {
            let member = match &clause.kind {
                ClauseKind::Definition { signature, is_static } => Some(self.define(&context, signature, *is_static)?),
                _ => None,
            };
            context.members.push(member);
        }
        Ok(context)
    }

    /// A member as it is written, without a body.
    fn member(&self, context: &Declared, signature: &Signature) -> Result<Member> {
        let names = self.namespace(context);
        let typed = |(name, ty): &(Word, _)| Ok((name.name, names.resolve(ty)?));
        let parameters =
            signature.parameters.as_ref().map(|all| all.iter().map(typed).collect::<Result<_>>()).transpose()?;
        let result = signature.result.as_ref().map_or(Ok(StaticType::Any), |result| names.resolve(result))?;
        let (name, owner) = (signature.name.name, context.owner.clone());
        Ok(Member { name, owner, parameters, result, is_static: false, declaration: None, function: None })
    }

    fn define(&mut self, context: &Declared, signature: &Signature, is_static: bool) -> Result<Member> {
        let Word { name, span } = signature.name;
        if signature.result.is_none() {
            return Err(Diagnostic::error(span, format!("`{name}` needs a type after a colon")));
        }
        let member = Member { is_static, function: Some(self.unit.declare()), ..self.member(context, signature)? };
        let feature = context.owner.class().and_then(|class| self.schema()[class].feature(name));
        let replaced = self.members.add(member.clone()).and_then(|old| old.function);
        if replaced.is_some_and(|old| old.0 as usize >= self.supplied)
            || feature.is_some() && member.parameters.is_none()
        {
            let owner = context.owner.name(self.schema());
            return Err(Diagnostic::error(span, format!("`{owner}` already has `{name}`")));
        }
        Ok(member)
    }

    /// Finds the operation that a context is about, and gives it its `body`.
    pub(super) fn declare_body(&mut self, context: &mut Declared) -> Result<()> {
        let Some(signature @ Signature { parameters: Some(_), .. }) = &context.syntax.member else { return Ok(()) };
        let written = self.member(context, signature)?;
        let offered = self.members.offered(self.store, &context.owner, written.name);
        // Files often write `Set(T)` for a parameter that is an ordered set.
        let is_alike = |known: &&Member| {
            let mut pairs = known.parameter_types().zip(written.parameter_types());
            known.parameters.is_some()
                && known.parameter_types().len() == written.parameter_types().len()
                && pairs.all(|(known, written)| known.may_serve_as(self.schema(), written))
        };
        let known = offered.iter().filter(is_alike).max_by_key(|known| known.has_signature_of(&written));
        let Some(known) = known else {
            let (Word { name, span }, owner) = (signature.name, context.owner.name(self.schema()));
            let these = if offered.is_empty() { "" } else { " with these parameters" };
            return Err(Diagnostic::error(span, format!("`{owner}` has no operation `{name}`{these}"))
                .with_help("`def:` adds an operation to a class")
                .suggesting(&name, self.members.names(self.store, &context.owner, true)));
        };
        let names = written.parameters.iter().flatten().map(|parameter| parameter.0);
        let parameters = Some(names.zip(known.parameter_types().cloned()).collect());
        let member = Member { owner: context.owner.clone(), parameters, function: None, ..known.clone() };
        for (clause, slot) in context.syntax.clauses.iter().zip(&mut context.members) {
            let member = slot.insert(member.clone());
            if matches!(clause.kind, ClauseKind::Body) {
                member.function = Some(self.unit.declare());
                self.members.add(member.clone());
            }
        }
        Ok(())
    }

    pub(super) fn lower_context(&mut self, context: &Declared) -> Result<()> {
        for (clause, member) in context.syntax.clauses.iter().zip(&context.members) {
            match (&clause.kind, member, &context.syntax.member) {
                (ClauseKind::Invariant { message }, ..) => {
                    self.lower_invariant(context, clause, &Condition::new(&clause.body, message.as_ref()))?
                }
                (_, Some(member), _) => match member.function {
                    Some(id) => self.lower_body(context, clause, member, id)?,
                    None => self.type_contract(context, clause, member)?,
                },
                (_, None, Some(feature)) => self.lower_value(context, clause, feature)?,
                (_, None, None) => {}
            }
        }
        Ok(())
    }

    fn class_of(&self, context: &Declared) -> Result<ClassId> {
        let no_class = || format!("`{}` is no class, so it can only have a `def`", context.owner.name(self.schema()));
        context.owner.class().ok_or_else(|| Diagnostic::error(context.syntax.owner.span, no_class()))
    }

    fn lower_invariant(&mut self, context: &Declared, clause: &Clause, condition: &Condition) -> Result<()> {
        let class = self.class_of(context)?;
        // An invariant without a name goes by its class and its line.
        let line = || self.world.location(clause.span).map_or(0, |place| place.line);
        let name = clause
            .name
            .map_or_else(|| format!("{}_{}", self.schema()[class].name, line()), |word| word.name.to_string());
        let check =
            self.clause(context, clause, Purpose::Invariant, &name, None, |lowerer| lowerer.check(condition))?;
        self.add_invariant(class, check, condition.severity);
        Ok(())
    }

    fn lower_body(&mut self, context: &Declared, clause: &Clause, member: &Member, id: FunctionId) -> Result<()> {
        let purpose = if member.parameters.is_some() { Purpose::Operation } else { Purpose::Derivation };
        let stored_as = member.declaration.and_then(|operation| classifier_of(self.store, operation));
        let function = self.clause(context, clause, purpose, &member.name, Some(member), |lowerer| {
            lowerer.body(&clause.body, &member.result, stored_as)
        })?;
        self.unit.define(id, function);
        Ok(())
    }

    fn type_contract(&self, context: &Declared, clause: &Clause, member: &Member) -> Result<()> {
        let typed = self.clause(context, clause, Purpose::Guard, &member.name, Some(member), |lowerer| {
            if matches!(clause.kind, ClauseKind::Postcondition) {
                lowerer.in_postcondition = true;
                lowerer.declare("result".into(), member.result.clone());
            }
            lowerer.check(&Condition::new(&clause.body, None))
        });
        typed.map(drop)
    }

    /// A `derive` or an `init`.
    fn lower_value(&mut self, context: &Declared, clause: &Clause, signature: &Signature) -> Result<()> {
        let class = self.class_of(context)?;
        let feature = self.feature(class, signature.name)?;
        let (written, actual) = (self.member(context, signature)?, StaticType::of_feature(self.schema(), feature));
        let function = self.clause(context, clause, Purpose::Derivation, &written.name, None, |lowerer| {
            if !written.result.may_serve_as(lowerer.schema, &actual) {
                return Err(lowerer.mismatch(&actual, &written.result, signature.name.span));
            }
            lowerer.derivation(&clause.body, feature)
        })?;
        if matches!(clause.kind, ClauseKind::Derivation) {
            self.add_derivation(class, feature, function);
        }
        Ok(())
    }

    fn feature(&self, class: ClassId, Word { name, span }: Word) -> Result<FeatureId> {
        let (schema, class) = (self.schema(), &self.schema()[class]);
        class.feature(name).ok_or_else(|| {
            Diagnostic::error(span, format!("`{}` has no feature `{name}`", class.name))
                .suggesting(&name, class.features.iter().map(|&feature| schema[feature].name))
        })
    }

    /// A clause as a function of `self` and of its member's parameters.
    fn clause(
        &self,
        context: &Declared,
        clause: &Clause,
        purpose: Purpose,
        name: &str,
        member: Option<&Member>,
        lower: impl FnOnce(&mut Lowerer) -> Result<Expr>,
    ) -> Result<Function> {
        let self_type = member.is_none_or(|member| !member.is_static).then(|| context.owner.clone());
        let parameters = member.and_then(|member| member.parameters.as_deref()).unwrap_or_default();
        let mut lowerer = self.lowerer(self.namespace(context), self_type).with_parameters(parameters);
        let alias = context.syntax.self_name.map(|word| lowerer.declare(word.name, context.owner.clone()));
        let mut body = lower(&mut lowerer)?;
        if let Some(alias) = alias {
            body = Expr::let_in(alias, Expr::local(SELF, Span::NONE), body, clause.body.span);
        }
        Ok(lowerer.finish(purpose, name, body, clause.span))
    }
}
