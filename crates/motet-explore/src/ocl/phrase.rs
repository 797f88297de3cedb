//! Pieces of OCL with their types.

use motet_model::{ClassId, Classifier, DataKind, DataTypeId, FeatureId, Schema};

/// A static type, as far as it tells how to write an operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Ty {
    #[default]
    Any,
    Null,
    Boolean,
    Integer,
    Real,
    String,
    Enum(DataTypeId),
    Object(ClassId),
    /// A class as a value.
    Class(ClassId),
    /// With whether it is ordered.
    Many(Box<Ty>, bool),
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    Xor,
    Or,
    And,
    Equality,
    Order,
    Sum,
    Product,
    Prefix,
    #[default]
    Atom,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Phrase {
    pub text: String,
    pub grip: Grip,
    pub ty: Ty,
    pub may_be_null: bool,
    /// It has names that only the program knows.
    pub is_foreign: bool,
    pub logic: Logic,
    /// Where it is true, the phrase with this text is of this class.
    pub narrows: Option<(String, ClassId)>,
}

/// What there is to know of a Boolean phrase.
#[derive(Clone, Debug, Default)]
pub(super) enum Logic {
    #[default]
    Plain,
    /// Its types decide it.
    Always(bool),
    /// With its negation.
    Contrary(String, Grip),
    /// `and` for true, `or` for false.
    Junction(bool, Vec<Phrase>),
}

impl Ty {
    pub fn of_feature(schema: &Schema, feature: FeatureId) -> Ty {
        let feature = &schema[feature];
        let one = match feature.ty {
            Classifier::Class(class) => Ty::Object(class),
            Classifier::Data(id) => match schema[id].kind {
                DataKind::Bool => Ty::Boolean,
                DataKind::Byte | DataKind::Short | DataKind::Int | DataKind::Long | DataKind::BigInt => Ty::Integer,
                DataKind::Float | DataKind::Double | DataKind::BigDecimal => Ty::Real,
                DataKind::String => Ty::String,
                DataKind::Enum => Ty::Enum(id),
                _ => Ty::Any,
            },
        };
        if feature.many { Ty::Many(one.into(), feature.ordered) } else { one }
    }

    /// Anything but a collection is its own element.
    pub fn element(&self) -> &Ty {
        if let Ty::Many(element, _) = self { element } else { self }
    }

    pub fn is_many(&self) -> bool {
        matches!(self, Ty::Many(..))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Integer | Ty::Real)
    }

    pub fn common(&self, other: &Ty, schema: &Schema) -> Ty {
        match (self, other) {
            (Ty::Null, ty) | (ty, Ty::Null) => ty.clone(),
            (a, b) if a == b => a.clone(),
            (a, b) if a.is_number() && b.is_number() => Ty::Real,
            (&Ty::Object(a), &Ty::Object(b)) => {
                let mut lineage = schema[a].all_supertypes.iter().copied().chain([a]);
                Ty::Object(lineage.rfind(|&it| schema.conforms(b, it)).unwrap_or(motet_model::ecore::OBJECT))
            }
            (Ty::Many(a, first), Ty::Many(b, second)) => Ty::Many(a.common(b, schema).into(), *first && *second),
            _ => Ty::Any,
        }
    }
}

impl Phrase {
    pub fn atom(text: impl Into<String>, ty: Ty) -> Phrase {
        Phrase { text: text.into(), ty, ..Phrase::default() }
    }

    pub fn foreign(text: impl Into<String>) -> Phrase {
        Phrase { is_foreign: true, ..Phrase::atom(text, Ty::Any) }
    }

    pub fn always(truth: bool) -> Phrase {
        Phrase { logic: Logic::Always(truth), ..Phrase::atom(truth.to_string(), Ty::Boolean) }
    }

    pub fn or_null(self) -> Phrase {
        Phrase { may_be_null: true, ..self }
    }

    /// Its text where at least this grip is needed.
    pub fn within(&self, grip: Grip) -> String {
        if self.grip < grip { format!("({})", self.text) } else { self.text.clone() }
    }

    /// A navigation from it, such as `.name`.
    pub fn then(&self, suffix: &str, ty: Ty) -> Phrase {
        Phrase { is_foreign: self.is_foreign, ..Phrase::atom(self.within(Grip::Atom) + suffix, ty) }
    }

    /// `link` is a dot or an arrow.
    pub fn call(&self, link: &str, name: &str, args: &[Phrase], ty: Ty) -> Phrase {
        let call = self.then(&format!("{link}{name}({})", listed(args)), ty);
        Phrase { is_foreign: call.is_foreign || args.iter().any(|arg| arg.is_foreign), ..call }
    }

    pub fn infix(&self, sign: &str, grip: Grip, right: &Phrase, ty: Ty) -> Phrase {
        let second = if right.grip <= grip { format!("({})", right.text) } else { right.text.clone() };
        let text = format!("{} {sign} {second}", self.within(grip));
        Phrase { grip, is_foreign: self.is_foreign || right.is_foreign, ..Phrase::atom(text, ty) }
    }

    pub fn compare(&self, sign: &str, right: &Phrase) -> Phrase {
        const CONTRARIES: [(&str, &str); 6] =
            [("=", "<>"), ("<>", "="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
        let contrary = CONTRARIES.iter().find(|pair| pair.0 == sign).map_or(sign, |pair| pair.1);
        let grip = if matches!(sign, "=" | "<>") { Grip::Equality } else { Grip::Order };
        self.infix(sign, grip, right, Ty::Boolean).against(self.infix(contrary, grip, right, Ty::Boolean))
    }

    pub fn against(self, contrary: Phrase) -> Phrase {
        Phrase { logic: Logic::Contrary(contrary.text, contrary.grip), ..self }
    }

    pub fn is(self, truth: bool) -> Phrase {
        let contrary = Logic::Contrary(self.text.clone(), self.grip);
        match self.logic {
            _ if truth => self,
            Logic::Always(truth) => Phrase::always(!truth),
            Logic::Junction(is_and, parts) => Phrase::junction(!is_and, parts.into_iter().map(|part| part.is(false))),
            Logic::Contrary(text, grip) => Phrase { text, grip, logic: contrary, narrows: None, ..self },
            Logic::Plain => Phrase {
                text: format!("not {}", self.within(Grip::Prefix)),
                grip: Grip::Prefix,
                logic: contrary,
                narrows: None,
                ..self
            },
        }
    }

    /// `and` or `or` of some phrases, without those that change nothing.
    pub fn junction(is_and: bool, all: impl IntoIterator<Item = Phrase>) -> Phrase {
        let mut parts: Vec<Phrase> = Vec::new();
        for part in all.into_iter().flat_map(|part| part.parts(is_and)) {
            match part.logic {
                Logic::Always(truth) if truth != is_and => return part,
                Logic::Always(_) => {}
                _ if parts.iter().any(|earlier| earlier.text == part.text) => {}
                _ => parts.push(part),
            }
        }
        if parts.len() <= 1 {
            return parts.pop().unwrap_or(Phrase::always(is_and));
        }
        // Few readers know by heart which of the two binds tighter.
        let texts: Vec<_> = parts.iter().map(|part| part.within(Grip::Equality)).collect();
        let (sign, grip) = if is_and { (" and ", Grip::And) } else { (" or ", Grip::Or) };
        let is_foreign = parts.iter().any(|part| part.is_foreign);
        Phrase {
            grip,
            is_foreign,
            logic: Logic::Junction(is_and, parts),
            ..Phrase::atom(texts.join(sign), Ty::Boolean)
        }
    }

    /// What it is the `and` or the `or` of.
    pub fn parts(self, of_and: bool) -> Vec<Phrase> {
        match self.logic {
            Logic::Junction(is_and, parts) if is_and == of_and => parts,
            _ => vec![self],
        }
    }
}

pub(super) fn number(value: usize) -> Phrase {
    Phrase::atom(value.to_string(), Ty::Integer)
}

pub(super) fn listed(phrases: &[Phrase]) -> String {
    phrases.iter().map(|phrase| phrase.text.as_str()).collect::<Vec<_>>().join(", ")
}
