//! What a name means: a variable, a type, a model or a literal of an enumeration.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ir::library::eol::{self, model, types};
use motet_ir::library::{java, text};
use motet_ir::rules::{Request, etl};
use motet_ir::{Expr, Kinds, ModelId, Statement, Type, TypeTest};
use motet_model::{ClassId, Classifier, PackageId, ecore};

use super::{Lowerer, request, type_value};
use crate::Language;
use crate::syntax::tree::{Path, TypeName};

impl Lowerer<'_> {
    /// With `forgiving`, a name that means nothing is null.
    pub(super) fn name(&mut self, name: Name, span: Span, forgiving: bool) -> Expr {
        if let Some((local, _)) = self.scope.variables.find(name) {
            self.scope.read.insert(local);
            return Expr::local(local, span);
        }
        // A template is given variables that its text does not declare.
        let may_be_hidden = self.globals.contains(&name) || self.module.language == Language::Egl;
        let otherwise = match self.built_in(name, span) {
            Some(meaning) if !may_be_hidden => return meaning,
            Some(meaning) => meaning,
            None if forgiving => Expr::null(span),
            None => self.undefined(name, span),
        };
        Expr::statement(Statement::Global { name, otherwise }, span)
    }

    pub(super) fn writes_text(&self) -> bool {
        matches!(self.module.language, Language::Egl | Language::Egx)
    }

    fn built_in(&self, name: Name, span: Span) -> Option<Expr> {
        Some(match (&*name, self.module.language) {
            ("self", _) => Expr::op(&eol::RULE, [Expr::constant(self.scope.rule?.as_str(), span)], span),
            ("System", _) if self.class(ModelId(0), "System").is_none() => Expr::op(&eol::SYSTEM, [], span),
            ("out", Language::Egl) => Expr::op(&text::OUT, [], span),
            ("TemplateFactory", _) if self.writes_text() => Expr::op(&text::GET_FACTORY, [], span),
            ("transTrace", Language::Etl) => {
                Expr::op(&eol::TRACE, [request(Request::Etl(etl::Request::Firings), [], span)], span)
            }
            ("extras", Language::Evl) => Expr::op(&eol::literal::MAP, [], span),
            _ => match self.path_type(&Path { model: None, packages: Vec::new(), name, span }) {
                Some(ty) => type_value(ty, span),
                None => self.model_value(self.model_named(name)?, span),
            },
        })
    }

    pub(super) fn undefined(&self, name: Name, span: Span) -> Expr {
        if self.globals.contains(&name) {
            return super::fail(format!("`{name}` is used before it is declared"), span);
        }
        let variables = self.scope.variables.visible().map(|(name, ..)| name).chain(self.globals.iter().copied());
        let known =
            variables.chain(self.setting.models.iter().map(|model| model.name)).chain(self.class_names(ModelId(0)));
        let error = Diagnostic::error(span, format!("there is no variable, type or model `{name}`"));
        Expr::fail(self.qualified_hint(&name, error.suggesting(&name, known)), span)
    }

    fn model_named(&self, name: Name) -> Option<ModelId> {
        self.setting.model_named(&name).or_else(|| self.setting.model_named(&self.module.unaliased(name)))
    }

    fn model_value(&self, model: ModelId, span: Span) -> Expr {
        let classes = TypeTest::Classes(self.classes(model, "").collect());
        let ty = Type { models: vec![model], ..Type::built_in(&self.setting.models[model.0].name, classes) };
        Expr::op(&model::MODEL, [type_value(ty.into(), span)], span)
    }

    /// Where a model's types are looked for. Ecore is known to every model.
    fn packages(&self, model: ModelId) -> impl Iterator<Item = PackageId> {
        let metamodel = self.setting.models.get(model.0).map(|_| self.setting.metamodel_of(model));
        metamodel.into_iter().flat_map(|metamodel| metamodel.all_packages().chain([ecore::PACKAGE_ID]))
    }

    fn classes(&self, model: ModelId, path: &str) -> impl Iterator<Item = ClassId> {
        model::classes(&self.setting.schema, self.packages(model), path)
    }

    fn class(&self, model: ModelId, path: &str) -> Option<ClassId> {
        self.classes(model, path).next().filter(|_| !path.is_empty())
    }

    fn class_names(&self, model: ModelId) -> impl Iterator<Item = Name> {
        self.classes(model, "").map(|class| self.setting.schema[class].name)
    }

    /// The model before `!`, or else the first.
    fn model_of(&self, model: Option<Name>) -> Option<ModelId> {
        model.map_or(Some(ModelId(0)), |name| self.model_named(name))
    }

    fn path_type(&self, path: &Path) -> Option<Arc<Type>> {
        if path.is_plain() {
            let template = || Type::built_in("Template", TypeTest::Native(text::HANDLE));
            let own = types::built_in(&path.name).or((path.name == "Template" && self.writes_text()).then(template));
            if own.is_some() {
                return own.map(Arc::new);
            }
        }
        let model = self.model_of(path.model)?;
        let class = self.class(model, &within_model(path))?;
        Some(Arc::new(Type {
            name: path.to_string().into(),
            ..Type::of_class(&self.setting.schema, class, vec![model])
        }))
    }

    pub(super) fn resolve(&self, ty: &TypeName) -> Result<Arc<Type>> {
        match ty {
            TypeName::Path(path) => self.path_type(path).ok_or_else(|| self.unknown_type(path)),
            TypeName::Container(name, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| deeper(|| self.resolve(argument))).collect::<Result<_>>()?;
                Ok(Arc::new(Type { arguments, ..container(*name) }))
            }
            // What motet cannot make, it can meet only as a stand-in or in another form, so nothing is refused.
            TypeName::Native(class) => {
                Ok(Arc::new(Type::built_in(class, self.instances(class).unwrap_or(TypeTest::ANY))))
            }
        }
    }

    /// An optional type, without which any value will do.
    pub(super) fn resolve_or_any(&self, ty: Option<&TypeName>) -> Result<Arc<Type>> {
        ty.map_or_else(|| Ok(container(Name::new("Any")).into()), |ty| self.resolve(ty))
    }

    /// The values that are instances of a Java class, if that can be told.
    pub(super) fn instances(&self, class: &str) -> Option<TypeTest> {
        let kinds = match class {
            "java.lang.Iterable" => Kinds::COLLECTION,
            "java.util.Map" => Kinds::MAP | Kinds::TUPLE,
            _ if self.has_stand_in(class) => return Some(TypeTest::Native(Name::new(class).as_str())),
            _ => {
                let in_ecore = class.strip_prefix("org.eclipse.emf.ecore.");
                return match in_ecore.and_then(|name| self.setting.schema.classifier_in(ecore::PACKAGE_ID, name)) {
                    Some(Classifier::Class(class)) => Some(TypeTest::KindOf(class)),
                    _ => java::native::instances(class),
                };
            }
        };
        Some(TypeTest::Kinds(kinds))
    }

    pub(super) fn has_stand_in(&self, class: &str) -> bool {
        self.stand_ins.iter().any(|(name, _)| *name == class)
    }

    fn unknown_model(&self, name: Name, span: Span) -> Diagnostic {
        let names: Vec<_> = self.setting.models.iter().map(|model| model.name.as_str()).collect();
        let help = match names.as_slice() {
            [] => format!("give it with `--in {name}=FILE` or `--out {name}=FILE`"),
            _ => format!("the run's models are `{}`", names.join("`, `")),
        };
        Diagnostic::error(span, format!("there is no model `{name}`")).with_help(help).suggesting(&name, names)
    }

    fn unknown_type(&self, path: &Path) -> Diagnostic {
        let Some(model) = self.model_of(path.model) else {
            return self.unknown_model(path.model.unwrap_or(path.name), path.span);
        };
        let known = self.class_names(model).map(Name::as_str).chain(types::built_in_names());
        let error = Diagnostic::error(path.span, format!("there is no type `{path}`")).suggesting(&path.name, known);
        self.qualified_hint(&within_model(path), error)
    }

    /// Points to another model that has the class, if one does.
    fn qualified_hint(&self, class: &str, error: Diagnostic) -> Diagnostic {
        match self.setting.model_ids().find(|&model| self.class(model, class).is_some()) {
            Some(model) => error.with_help(format!("did you mean `{}!{class}`?", self.setting.models[model.0].name)),
            None => error,
        }
    }

    pub(super) fn enum_literal(
        &self,
        model: Option<Name>,
        enumeration: Option<&Path>,
        label: Name,
        span: Span,
    ) -> Expr {
        let Some(id) = self.model_of(model) else {
            return Expr::fail(self.unknown_model(model.unwrap_or(label), span), span);
        };
        let (schema, path) = (&self.setting.schema, enumeration.map(within_model).unwrap_or_default());
        let literals = || model::literals(schema, self.packages(id), &path);
        let by_name = literals().find(|&literal| schema[literal].name == label);
        match by_name.or_else(|| literals().find(|&literal| schema[literal].text == *label)) {
            Some(literal) => Expr::constant(literal, span),
            None => {
                let error = Diagnostic::error(span, format!("there is no enumeration literal `{path}#{label}`"));
                Expr::fail(error.suggesting(&label, literals().map(|literal| schema[literal].name)), span)
            }
        }
    }
}

/// A built-in type that the parser has recognised.
pub(super) fn container(name: Name) -> Type {
    types::built_in(&name).unwrap_or_else(|| impossible(&name))
}

/// A type without values.
pub(super) fn impossible(name: &str) -> Type {
    Type::built_in(name, TypeTest::Kinds(Kinds::empty()))
}

fn within_model(path: &Path) -> String {
    Path { model: None, ..path.clone() }.to_string()
}
