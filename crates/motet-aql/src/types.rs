//! What lowering expects a value to be.
//!
//! Nothing checks a query's or a variable's declared type as a program runs, so this is a guess, and no code relies on
//! it. It decides just one thing: null has the type of the expression that gave it, and only services of that take it.

use motet_base::{Diagnostic, Result};
use motet_ir::library::aql::any::{kinds_of, type_of};
use motet_ir::{Kinds, Type, TypeTest};
use motet_model::{ClassId, Classifier, DataKind, DataTypeId, FeatureId, PackageId, Schema};

use crate::syntax;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Any,
    Plain(Kinds),
    Enum(DataTypeId),
    /// An object of one of these classes.
    Objects(Vec<ClassId>),
    Many(Kinds, Box<Ty>),
    /// A type as an argument, with that of its instances.
    Type(Box<Ty>),
}

impl Ty {
    pub const BOOLEAN: Ty = Ty::Plain(Kinds::BOOL);
    pub const STRING: Ty = Ty::Plain(Kinds::STR);

    pub fn of_classifier(schema: &Schema, classifier: Classifier) -> Ty {
        match classifier {
            Classifier::Class(class) => Ty::Objects(vec![class]),
            Classifier::Data(id) => match schema[id].kind {
                DataKind::Enum => Ty::Enum(id),
                DataKind::Any => Ty::Any,
                kind => Ty::Plain(kinds_of(kind)),
            },
        }
    }

    pub fn of_feature(schema: &Schema, feature: FeatureId) -> Ty {
        let one = Ty::of_classifier(schema, schema[feature].ty);
        if schema[feature].many { Ty::Many(Kinds::SEQUENCE, one.into()) } else { one }
    }

    pub fn kinds(&self) -> Kinds {
        match self {
            Ty::Any => Kinds::ANY,
            Ty::Plain(kinds) | Ty::Many(kinds, _) => *kinds,
            Ty::Enum(_) => Kinds::ENUM,
            Ty::Objects(_) => Kinds::OBJECT,
            Ty::Type(_) => Kinds::TYPE,
        }
    }

    /// That of a collection's elements. Any other type is its own.
    pub fn element(&self) -> &Ty {
        if let Ty::Many(_, element) = self { element } else { self }
    }

    /// As `->` sees it.
    pub fn as_many(&self) -> Ty {
        match self {
            Ty::Many(..) => self.clone(),
            Ty::Any => Ty::Many(Kinds::COLLECTION, Ty::Any.into()),
            one => Ty::Many(Kinds::ORDERED_SET, one.clone().into()),
        }
    }

    /// What `.` gives on a value of this type, where it gives `result` on a single one.
    pub fn mapped(&self, result: Ty) -> Ty {
        match self {
            Ty::Many(kinds, _) => Ty::Many(*kinds, result.element().clone().into()),
            _ => result,
        }
    }

    /// A type for the values of both.
    pub fn or(self, other: Ty) -> Ty {
        match (self, other) {
            (a, b) if a == b => a,
            (Ty::Plain(a), Ty::Plain(b)) => Ty::Plain(a | b),
            (Ty::Many(a, mine), Ty::Many(b, theirs)) => Ty::Many(a | b, mine.or(*theirs).into()),
            (Ty::Objects(mut a), Ty::Objects(b)) => {
                a.retain(|class| !b.contains(class));
                Ty::Objects([a, b].concat())
            }
            _ => Ty::Any,
        }
    }

    pub fn any_of(types: impl IntoIterator<Item = Ty>) -> Option<Ty> {
        types.into_iter().reduce(Ty::or)
    }

    pub fn conforms(&self, schema: &Schema, wider: &Ty) -> bool {
        match (self, wider) {
            (_, Ty::Any) => true,
            (Ty::Objects(classes), Ty::Objects(wider)) => {
                classes.iter().all(|&class| wider.iter().any(|&wider| schema.conforms(class, wider)))
            }
            (Ty::Many(kinds, element), Ty::Many(wider, of_wider)) => {
                wider.contains(*kinds) && element.conforms(schema, of_wider)
            }
            (_, Ty::Plain(wider)) => wider.contains(self.kinds()),
            _ => self == wider,
        }
    }

    /// Whether a parameter takes a null of this type.
    pub fn null_fits(&self, schema: &Schema, parameter: &Ty) -> bool {
        match (self, parameter) {
            (Ty::Objects(classes), Ty::Objects(_)) => {
                classes.iter().any(|&class| Ty::Objects(vec![class]).conforms(schema, parameter))
            }
            (Ty::Enum(_), Ty::Enum(_)) => self == parameter,
            _ => self.kinds().intersects(parameter.kinds()),
        }
    }
}

/// Finds what a program's types name.
pub struct Types<'a> {
    pub schema: &'a Schema,
    /// In the order in which they are searched.
    packages: Vec<PackageId>,
}

impl<'a> Types<'a> {
    /// Where packages share a name, the `preferred` ones come first.
    pub fn new(schema: &'a Schema, preferred: impl IntoIterator<Item = PackageId>) -> Self {
        Types { schema, packages: preferred.into_iter().chain(schema.packages()).collect() }
    }

    pub fn classifier(&self, written: &syntax::Classifier) -> Result<Classifier> {
        let schema = self.schema;
        let named = || self.packages.iter().copied().filter(|&package| schema[package].name == written.package);
        named().find_map(|package| schema.classifier_in(package, &written.name)).ok_or_else(|| {
            let refusal = |message: String| Diagnostic::error(written.span, message);
            match named().next() {
                Some(package) => refusal(format!("`{}` has no type `{}`", written.package, written.name)).suggesting(
                    &written.name,
                    schema[package].classifiers.iter().map(|&it| schema.name_of(it).as_str()),
                ),
                None => refusal(format!("there is no package `{}`", written.package))
                    .suggesting(&written.package, self.packages.iter().map(|&it| schema[it].name.as_str())),
            }
        })
    }

    /// A type as lowering sees it, and as a running program does. That one never looks at a collection's elements.
    pub fn resolve(&self, written: &syntax::Type) -> Result<(Ty, Type)> {
        let built_in = |name, ty: Ty| (ty.clone(), Type::built_in(name, TypeTest::Kinds(ty.kinds())));
        Ok(match written {
            syntax::Type::Primitive(name) => built_in(
                name.as_str(),
                Ty::Plain(match name.as_str() {
                    "String" => Kinds::STR,
                    "Integer" => Kinds::INT,
                    "Real" => Kinds::DOUBLE,
                    _ => Kinds::BOOL,
                }),
            ),
            syntax::Type::Collection(kind, element) => {
                let element = motet_base::deeper(|| self.expected(element));
                built_in(kind.name(), Ty::Many(kind.kinds(), element.into()))
            }
            syntax::Type::Classifiers(all) => {
                let all = all.iter().map(|one| self.classifier(one)).collect::<Result<Vec<_>>>()?;
                let ty = Ty::any_of(all.iter().map(|&one| Ty::of_classifier(self.schema, one)));
                (ty.unwrap_or(Ty::Any), type_of(self.schema, &all))
            }
        })
    }

    /// A declaration that nothing checks may name anything.
    pub fn expected(&self, written: &syntax::Type) -> Ty {
        self.resolve(written).map_or(Ty::Any, |(ty, _)| ty)
    }
}
