//! Names, and what follows a dot.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::build::{implicit_branch, type_value};
use motet_ir::library::ocl::{collections, logic, model};
use motet_ir::{Expr, Local, ModelId};
use motet_model::{ClassId, FeatureKind};

use super::{Lowerer, Temporary, Typed, Variable};
use crate::StaticType;
use crate::members::{Member, rank};
use crate::names::spellings;
use crate::syntax::{self, Path, Word};

/// What a name after a dot stands for.
enum Access {
    /// A feature, a part of a tuple or a type's name.
    Read(Name, StaticType),
    Defined(Member),
    /// The unnamed opposite of a containment, which goes by the name of the containing class.
    Container(ClassId),
}

impl Lowerer<'_> {
    pub(super) fn type_value(&self, ty: StaticType, models: Vec<ModelId>, span: Span) -> Typed {
        Typed { expr: type_value(ty.to_value(self.schema, models).into(), span), ty: StaticType::Type(ty.into()) }
    }

    fn named_type(&self, path: &Path) -> Result<Option<Typed>> {
        Ok(self.names.find_type(path)?.map(|ty| self.type_value(ty.clone(), self.names.models(path, &ty), path.span)))
    }

    pub(super) fn required_type(&self, path: &Path) -> Result<Typed> {
        self.named_type(path)?.ok_or_else(|| self.names.unknown_type(path))
    }

    /// Lowers what should be a type, so that no variable or feature hides one.
    pub(super) fn preferring_type(&mut self, expr: &syntax::Expr) -> Result<Typed> {
        let syntax::ExprKind::Name(path) = &expr.kind else { return self.lower(expr) };
        match self.named_type(path)? {
            Some(ty) => Ok(ty),
            None => self.name(path).map_err(|_| self.names.unknown_type(path)),
        }
    }

    /// The variables whose features and operations need no source, innermost first.
    pub(super) fn implicit_sources(&self) -> impl Iterator<Item = Temporary> {
        let sources = self.visible().filter(|(.., variable)| variable.is_implicit_source);
        sources.map(|(_, local, variable)| Temporary { local, ty: variable.ty.clone() })
    }

    /// The variables in reach, without any `self` that another hides.
    fn visible(&self) -> impl Iterator<Item = (Name, Local, &Variable)> {
        let mut has_self = false;
        self.scopes.visible().filter(move |(name, ..)| *name != "self" || !std::mem::replace(&mut has_self, true))
    }

    pub(super) fn name(&mut self, path: &Path) -> Result<Typed> {
        let in_scope = |name| self.in_scope(name, path.span);
        if let Some(found) = path.simple().into_iter().flat_map(spellings).find_map(in_scope) {
            return Ok(found);
        }
        if let Some(ty) = self.named_type(path)? {
            return Ok(ty);
        }
        if let Some(literal) = self.names.find_literal(path)? {
            let ty = StaticType::Data(self.schema[literal].enumeration);
            return Ok(Typed { expr: Expr::constant(literal, path.span), ty });
        }
        match path.parent() {
            Some(owner) if self.names.find_type(&owner)?.is_some() => {
                let source = self.source_for(&owner)?;
                self.read(source, path, path.span)
            }
            _ if path.simple().is_some() => Err(self.unknown_name(path)),
            _ => Err(self.names.unknown_type(path)),
        }
    }

    /// What `Owner::member` is asked of: the innermost implicit source of that type, or else the type itself.
    pub(super) fn source_for(&self, owner: &Path) -> Result<Typed> {
        let ty = self.required_type(owner)?;
        let is_meant = |source: &Temporary| StaticType::Type(source.ty.clone().into()).conforms(self.schema, &ty.ty);
        Ok(self.implicit_sources().find(is_meant).map_or(ty, |source| source.read()))
    }

    /// The type that `source.Owner::member` looks for its member in.
    pub(super) fn seen_as(&self, source: &StaticType, name: &Path) -> Result<StaticType> {
        let Some(owner) = name.parent().filter(|_| !matches!(source, StaticType::Type(_))) else {
            return Ok(source.clone());
        };
        let ty = self.names.find_type(&owner)?.ok_or_else(|| self.names.unknown_type(&owner))?;
        if source.conforms(self.schema, &ty) { Ok(ty) } else { Err(self.mismatch(&ty, source, owner.span)) }
    }

    fn in_scope(&self, name: Name, span: Span) -> Option<Typed> {
        let is_variable = self.dialect.variables_first && self.scopes.find(name).is_some();
        self.visible().find_map(|(known, local, variable)| {
            let source = |span| Typed { expr: Expr::local(local, span), ty: variable.ty.clone() };
            if known == name {
                return Some(source(span));
            }
            let access = (variable.is_implicit_source && !is_variable).then(|| self.access(&variable.ty, name))??;
            Some(self.apply_access(source(Span::NONE), access, None, span))
        })
    }

    fn unknown_name(&self, path: &Path) -> Diagnostic {
        let name = path.last.name;
        if name == "self" {
            return Diagnostic::error(path.span, "there is no `self` here");
        }
        let error = Diagnostic::error(path.span, format!("there is no variable, feature or type `{name}` here"));
        let has_it = |(_, _, variable): &(_, _, &Variable)| self.access(&variable.ty, name).is_some();
        if let Some((variable, ..)) = self.scopes.visible().find(has_it) {
            return error.with_help(format!("did you mean `{variable}.{name}`?"));
        }
        let variables = self.scopes.visible().map(|(name, ..)| name);
        let features = self.implicit_sources().flat_map(|source| self.feature_names(&source.ty));
        error.suggesting(&name, variables.chain(features).chain(self.names.type_names(path)))
    }

    fn feature_names(&self, ty: &StaticType) -> Vec<Name> {
        let mut names = self.members.names(self.store, ty, false);
        match ty {
            StaticType::Object(class) => {
                names.extend(self.schema[*class].features.iter().map(|&f| self.schema[f].name))
            }
            StaticType::Tuple(parts) => names.extend(parts.iter().map(|part| part.0)),
            _ => {}
        }
        names
    }

    fn access(&self, ty: &StaticType, name: Name) -> Option<Access> {
        let read = match ty {
            StaticType::Object(class) => {
                self.schema[*class].feature(name).map(|f| StaticType::of_feature(self.schema, f))
            }
            StaticType::Tuple(parts) => parts.iter().find(|part| part.0 == name).map(|part| part.1.clone()),
            StaticType::Type(_) if name == "name" => Some(StaticType::String),
            _ => None,
        };
        read.map(|ty| Access::Read(name, ty)).or_else(|| {
            let attributes = self.members_of(ty, name).into_iter().filter(|member| member.parameters.is_none());
            attributes.max_by_key(|member| rank(self.schema, &member.owner)).map(Access::Defined)
        })
    }

    fn container_named(&self, ty: &StaticType, name: Name) -> Option<Access> {
        let class = ty.class()?;
        let mut features = self.schema.features().map(|feature| &self.schema[feature]);
        let holder = features.find(|feature| {
            feature.kind == FeatureKind::Containment
                && feature.opposite.is_none()
                && self.schema[feature.owner].name == name
                && feature.class().is_some_and(|held| self.schema.conforms(class, held))
        });
        holder.map(|feature| Access::Container(feature.owner))
    }

    fn apply_access(&self, source: Typed, access: Access, within: Option<&StaticType>, span: Span) -> Typed {
        match access {
            Access::Read(name, ty) => Typed { expr: Expr::property(source.expr, name, self.dialect.reading, span), ty },
            Access::Defined(member) => self.call_member(&member, within, vec![source.expr], span),
            Access::Container(class) => {
                let ty = StaticType::Object(class);
                let wanted = self.type_value(ty.clone(), vec![], Span::NONE).expr;
                Typed { expr: self.op(&model::CONTAINER_OF_TYPE, [source.expr, wanted], span), ty }
            }
        }
    }

    fn read(&self, source: Typed, name: &Path, span: Span) -> Result<Typed> {
        let ty = self.seen_as(&source.ty, name)?;
        let found = spellings(name.last.name)
            .find_map(|name| self.access(&ty, name).or_else(|| self.container_named(&ty, name)));
        let access = found.ok_or_else(|| self.unknown_feature(&ty, name.last))?;
        Ok(self.apply_access(source, access, name.parent().map(|_| &ty), span))
    }

    fn unknown_feature(&self, ty: &StaticType, Word { name, span }: Word) -> Diagnostic {
        let error = Diagnostic::error(span, format!("`{}` has no feature `{name}`", ty.name(self.schema)));
        let mut subclasses = ty.class().into_iter().flat_map(|class| self.schema.subclasses(class));
        match subclasses.find_map(|class| self.schema[class].feature(name)) {
            Some(feature) => {
                let owner = self.schema[self.schema[feature].owner].name;
                error.with_help(format!("`{owner}` has one: write `.oclAsType({owner}).{name}`"))
            }
            None => error.suggesting(&name, self.feature_names(ty)),
        }
    }

    pub(super) fn property(&mut self, source: &syntax::Expr, safe: bool, name: &Path, span: Span) -> Result<Typed> {
        let source = self.lower(source)?;
        self.after_dot(source, safe, name.span.to(span), span, |this, one, span| this.read(one, name, span))
    }

    /// Takes a step from a single value, or from each element of a collection. `step_span` is the text after the dot.
    pub(super) fn after_dot(
        &mut self,
        source: Typed,
        safe: bool,
        step_span: Span,
        span: Span,
        step: impl FnOnce(&mut Self, Typed, Span) -> Result<Typed>,
    ) -> Result<Typed> {
        if source.ty.is_collection() {
            let source = if safe { self.without_nulls(source) } else { source };
            let element = self.temporary(source.ty.element().clone());
            let body = step(self, element.read(), step_span)?;
            return Ok(self.collect(source, element.local, body, span));
        }
        if !safe {
            return step(self, source, span);
        }
        let held = self.temporary(source.ty);
        let reached = step(self, held.read(), span)?;
        let test = self.op(&logic::EQUALS, [held.read().expr, Expr::null(Span::NONE)], Span::NONE);
        let guarded = implicit_branch(test, Expr::null(span), reached.expr);
        Ok(Typed { expr: Expr::let_in(held.local, source.expr, guarded, span), ty: reached.ty })
    }

    pub(super) fn without_nulls(&self, collection: Typed) -> Typed {
        let span = collection.expr.span;
        Typed { expr: self.op(&collections::EXCLUDING, [collection.expr, Expr::null(Span::NONE)], span), ..collection }
    }
}
