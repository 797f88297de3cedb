//! Which members override which. Those that do are one global property, and share a key.

use indexmap::IndexMap;
use motet_base::{Diagnostic, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::{ClassId, Classes};
use crate::syntax::{Member, MemberKind, MemberName, Parameter, Type, TypeParameter, simple_name};

const METHODS_OF_OBJECT: [&str; 4] = ["toString()", "hashCode()", "equals(Object)", "clone()"];

/// A class, and the position of a member in it.
pub(crate) type MemberId = (ClassId, usize);

/// The erased types that a subclass gives a class's type parameters.
type Bindings<'s> = FxHashMap<&'s str, String>;

/// A member as one class has it.
struct Seen {
    id: MemberId,
    /// Erased, with the type arguments that the class gives.
    parameters: Vec<String>,
}

pub(crate) struct Members<'c, 's> {
    classes: &'c Classes<'s>,
    /// For each class, its own members and then those of its ancestors.
    views: IndexMap<ClassId, Vec<Seen>>,
    /// Leads from a member, in steps, to the one that stands for its global property.
    leaders: FxHashMap<MemberId, MemberId>,
    /// The leaders whose signature is also that of another property, as a hidden field's is.
    hiders: FxHashSet<MemberId>,
    /// The keys of the leaders that override a tested method from outside the sources.
    outside: FxHashMap<MemberId, String>,
}

impl<'c, 's> Members<'c, 's> {
    /// The ancestors of each of `ids` must be among them.
    pub fn of(classes: &'c Classes<'s>, ids: &[ClassId]) -> Self {
        let (views, leaders, hiders, outside) = Default::default();
        let mut members = Members { classes, views, leaders, hiders, outside };
        members.views = ids.iter().map(|&id| (id, members.view(id))).collect();
        let overridings: Vec<_> = members.views.values().flat_map(|view| members.overridings(view)).collect();
        for (below, above) in overridings {
            let (below, above) = (members.leader(below), members.leader(above));
            if below != above {
                members.leaders.insert(below, above);
            }
        }
        for view in members.views.values() {
            let mut by_signature = FxHashMap::default();
            let leaders: Vec<_> = view.iter().rev().map(|seen| members.leader(seen.id)).collect();
            for leader in leaders {
                if !members.hiders.contains(&leader)
                    && *by_signature.entry(signature(members.member(leader))).or_insert(leader) != leader
                {
                    members.hiders.insert(leader);
                }
            }
        }
        for &class in ids {
            for name in classes[class].blocks.iter().filter_map(|block| block.named_member()) {
                if matches!(members.find(class, name, |_| false), Ok(None)) {
                    for leader in members.overriders_of_outside(class, name) {
                        members.outside.entry(leader).or_insert_with(|| outside_key(name));
                    }
                }
            }
        }
        members
    }

    /// Only `on` tells what a method such as `compareTo` looks like. In each subclass, the one method that fits is it.
    fn overriders_of_outside(&self, class: ClassId, name: &MemberName) -> Vec<MemberId> {
        let is_variable = |ty: &Type| self.classes[class].syntax.type_parameters.iter().any(|it| it.name == ty.name);
        let is_same = |(written, parameter): (&Type, &Parameter)| {
            is_variable(written) || erased_name(written) == erased_name(&parameter.declared)
        };
        let fits = |seen: &&Seen| {
            let Member { kind, modifiers, parameters, .. } = self.member(seen.id);
            let has =
                |written: &Vec<Type>| written.len() == parameters.len() && written.iter().zip(parameters).all(is_same);
            self.member(seen.id).name == name.name
                && *kind == MemberKind::Method
                && !(modifiers.is_static || modifiers.is_private)
                && name.parameters.as_ref().is_none_or(has)
        };
        let only_fit = |(&id, view): (&ClassId, &Vec<Seen>)| {
            let mut leaders = view.iter().filter(fits).map(|seen| self.leader(seen.id));
            let first = leaders.next()?;
            (leaders.all(|other| other == first) && self.classes.lineage(id).contains(&class)).then_some(first)
        };
        let is_known = METHODS_OF_OBJECT.contains(&outside_key(name).as_str());
        self.views.iter().filter(|_| !is_known).filter_map(only_fit).collect()
    }

    pub fn member(&self, (class, index): MemberId) -> &'s Member {
        &self.classes[class].syntax.members[index]
    }

    /// `weight` for a field and `put(T, int)` for a method, after its class's name where that is needed.
    pub fn key(&self, id: MemberId) -> String {
        let leader = self.leader(id);
        if let Some(key) = self.outside.get(&leader) {
            return key.clone();
        }
        let class = self.hiders.contains(&leader).then(|| self.classes[leader.0].name.as_str());
        crate::classes::qualified(class.unwrap_or_default(), &signature(self.member(leader)))
    }

    /// The member that `on` names in a class: a method rather than a field, unless only the field `is_tested`. None
    /// for one that may be inherited from outside the sources.
    pub fn find(
        &self,
        class: ClassId,
        name: &MemberName,
        is_tested: impl Fn(&str) -> bool,
    ) -> Result<Option<MemberId>> {
        let view = &self.views[&class];
        let mut found: IndexMap<String, MemberId> = IndexMap::new();
        for seen in view.iter().filter(|seen| self.answers_to(class, seen, name)) {
            found.entry(self.key(seen.id)).or_insert(seen.id);
        }
        let mut prefer = |is_better: &dyn Fn(&str, MemberId) -> bool| {
            if found.iter().any(|(key, id)| is_better(key, *id)) {
                found.retain(|key, id| is_better(key, *id));
            }
        };
        prefer(&|key, _| is_tested(key));
        prefer(&|_, id| self.member(id).kind == MemberKind::Method);
        let mut signatures: Vec<_> = found.values().map(|&id| format!("`{}`", signature(self.member(id)))).collect();
        signatures.dedup();
        let (class_name, written) = (&self.classes[class].name, &name.name);
        match signatures.len() {
            0 if self.may_inherit_from_outside(class, name) => Ok(None),
            0 => Err(Diagnostic::error(
                name.span,
                format!("`{class_name}` has no member `{}` to test", self.classes[class].file.text(name.span)),
            )
            .suggesting(written, view.iter().map(|seen| &self.member(seen.id).name))),
            1 => Ok(found.first().map(|(_, id)| *id)),
            _ => Err(Diagnostic::error(name.span, format!("`{written}` is overloaded in `{class_name}`"))
                .with_help(format!("write one of {}", signatures.join(", ")))),
        }
    }

    fn answers_to(&self, class: ClassId, seen: &Seen, name: &MemberName) -> bool {
        let member = self.member(seen.id);
        let has_parameters = |written: &Vec<Type>| {
            let erased: Vec<_> = written.iter().map(|ty| self.erase(class, &[], &Bindings::default(), ty)).collect();
            member.kind != MemberKind::Field
                && (are_same(&erased, &seen.parameters) || outside_key(name) == signature(member))
        };
        member.name == name.name && name.parameters.as_ref().is_none_or(has_parameters)
    }

    fn may_inherit_from_outside(&self, class: ClassId, name: &MemberName) -> bool {
        let has_unknown_parent =
            |id: ClassId| self.classes[id].parents.len() < self.classes[id].syntax.supertypes.len();
        METHODS_OF_OBJECT.contains(&outside_key(name).as_str())
            || self.classes.lineage(class).into_iter().any(has_unknown_parent)
    }

    fn leader(&self, id: MemberId) -> MemberId {
        std::iter::successors(Some(id), |id| self.leaders.get(id).copied()).last().unwrap_or(id)
    }

    fn view(&self, id: ClassId) -> Vec<Seen> {
        let (mut view, mut bound) = (Vec::new(), FxHashMap::from_iter([(id, Bindings::default())]));
        for class in self.classes.lineage(id) {
            let bindings = bound.get(&class).cloned().unwrap_or_default();
            for (index, member) in self.classes[class].syntax.members.iter().enumerate() {
                view.push(Seen { id: (class, index), parameters: self.erase_parameters(class, member, &bindings) });
            }
            for (parent, written) in &self.classes[class].parents {
                let names =
                    self.classes[*parent].syntax.type_parameters.iter().map(|parameter| parameter.name.as_str());
                let arguments = written.arguments.iter().map(|argument| self.erase(class, &[], &bindings, argument));
                bound.entry(*parent).or_insert_with(|| names.zip(arguments).collect());
            }
        }
        view
    }

    /// The pairs of methods that are one in a class.
    fn overridings(&self, view: &[Seen]) -> Vec<(MemberId, MemberId)> {
        let (mut pairs, mut by_name) = (Vec::new(), FxHashMap::<_, Vec<&Seen>>::default());
        for above in view {
            let (member, class) = (self.member(above.id), &self.classes[above.id.0]);
            if member.kind != MemberKind::Method || member.modifiers.is_static || member.modifiers.is_private {
                continue;
            }
            let is_open = member.modifiers.is_public || member.modifiers.is_protected || class.is_interface();
            let raw = self.erase_parameters(above.id.0, member, &Bindings::default());
            let overrides = |below: &&&Seen| {
                below.id.0 != above.id.0
                    && (is_open || self.classes[below.id.0].package() == class.package())
                    && (are_same(&below.parameters, &above.parameters) || are_same(&below.parameters, &raw))
            };
            let namesakes = by_name.entry(member.name.as_str()).or_default();
            pairs.extend(namesakes.iter().filter(overrides).map(|below| (below.id, above.id)));
            namesakes.push(above);
        }
        pairs
    }

    fn erase_parameters(&self, class: ClassId, member: &Member, bindings: &Bindings) -> Vec<String> {
        member
            .parameters
            .iter()
            .map(|parameter| self.erase(class, &member.type_parameters, bindings, &parameter.declared))
            .collect()
    }

    /// A type's erasure, with its package where that is known. `own` are the type parameters of a method.
    fn erase(&self, class: ClassId, own: &[TypeParameter], bindings: &Bindings, ty: &Type) -> String {
        let of_classes = || self.classes.scopes(Some(class)).flat_map(|id| &self.classes[id].syntax.type_parameters);
        let (file, brackets, mut name) = (self.classes[class].file, "[]".repeat(ty.dimensions), ty.name.as_str());
        // Bounds that lead in a circle end with the rounds.
        for _ in 0..own.len() + of_classes().count() {
            let is_own = own.iter().any(|parameter| parameter.name == name);
            if let Some(bound) = bindings.get(name).filter(|_| !is_own) {
                return format!("{bound}{brackets}");
            }
            let Some(parameter) = own.iter().chain(of_classes()).find(|parameter| parameter.name == name) else {
                break;
            };
            name = parameter.bound.as_ref().map_or("Object", |bound| &bound.name);
        }
        let imported = || file.outline.imports.iter().find(|import| import.name() == Some(name));
        let known = self.classes.resolve(file, Some(class), name).map(|id| self.classes[id].qualified_name());
        known.or_else(|| imported().map(|import| import.path.clone())).unwrap_or_else(|| name.into()) + &brackets
    }
}

/// A name without a package may be in any.
fn are_same(these: &[String], those: &[String]) -> bool {
    let ends =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    these.len() == those.len() && these.iter().zip(those).all(|(this, that)| ends(this, that) || ends(that, this))
}

pub(crate) fn signature(member: &Member) -> String {
    match member.kind {
        MemberKind::Field => member.name.clone(),
        _ => with_parameters(&member.name, member.parameters.iter().map(|parameter| &parameter.declared)),
    }
}

/// The key of a method that the sources do not declare. An override in them has the same.
pub(crate) fn outside_key(name: &MemberName) -> String {
    match &name.parameters {
        None if name.name == "equals" => "equals(Object)".into(),
        parameters => with_parameters(&name.name, parameters.iter().flatten()),
    }
}

fn with_parameters<'t>(name: &str, types: impl Iterator<Item = &'t Type>) -> String {
    format!("{name}({})", types.map(erased_name).collect::<Vec<_>>().join(", "))
}

fn erased_name(ty: &Type) -> String {
    format!("{}{}", simple_name(&ty.name), "[]".repeat(ty.dimensions))
}
