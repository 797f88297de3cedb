//! The primitives under UML's operations that read a model: namespaces, links followed backwards, and tagged values.

use motet_finder::Lit;
use motet_ir::{Equality, Op, Type, Value};
use motet_model::{ClassId, FeatureId, ObjectId};

use super::Meant;
use super::models::name_in;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym, objects_among};

impl Evaluator<'_> {
    pub(super) fn of_uml(&mut self, op: &'static Op, args: &[Item]) -> Meant {
        let Some(object) = args.first().and_then(Item::object).filter(|_| op.name.starts_with("uml::")) else {
            return Ok(None);
        };
        let schema = self.universe.store.schema().clone();
        let (class, name) = (self.universe.store.class_of(object), args.last().and_then(name_in));
        let found = match (op.short_name(), name) {
            ("referrers", Some(name)) => {
                let Some(wanted) = args[1].known().and_then(|ty| ty.as_type()?.class()) else { return Ok(None) };
                let is_meant = |feature: FeatureId| {
                    let feature = &schema[feature];
                    let fits = feature.class().is_some_and(|held| schema.conforms(class, held));
                    feature.is_watched() && fits && (name.is_empty() || feature.name == name)
                };
                self.referrers(object, wanted, false, &is_meant)?
            }
            ("ownerAsMember", _) => {
                self.look_at(object, true);
                let parents = self.parents(object).into_iter().filter(|parent| schema.holds_members(parent.2));
                return Ok(Some(self.or_null(parents.map(|(lit, owner, _)| (lit, owner.into())).collect())));
            }
            ("applications", _) => {
                let mut all = Entries { distinct: true, ..Entries::default() };
                for stereotype in schema.classes().filter(|&it| schema.base_for(it, class).is_some()) {
                    let is_base = |feature| schema.is_base(stereotype, feature);
                    let more = self.referrers(object, stereotype, true, &is_base)?;
                    all.arbitrary |= !all.items.is_empty() && !more.items.is_empty();
                    all.items.extend(more.items);
                }
                all
            }
            ("tag" | "hasTag", Some(name)) => {
                let Some(feature) = schema[class].feature(name) else { return Ok(None) };
                let values = self.look(object, feature)?;
                if op.short_name() == "hasTag" {
                    let is_default = self.includes(&values, &schema[feature].default.clone().into(), Equality::Java)?;
                    let is_filled = self.any(values.lits());
                    return Ok(Some(Sym::boolean(self.and(is_filled, !is_default))));
                }
                let converted = |(lit, item): &(Lit, Item)| match item.known() {
                    Some(&Value::Enum(literal)) => (*lit, self.universe.store.tagged_value(literal.into()).into()),
                    _ => (*lit, item.clone()),
                };
                let values = values.with(values.items.iter().map(converted));
                if !schema[feature].many {
                    return Ok(Some(self.or_null(values.items)));
                }
                values
            }
            _ => return Ok(None),
        };
        self.shaped_like(op, args, found).map(Some)
    }

    fn referrers(
        &mut self,
        target: ObjectId,
        class: ClassId,
        exact: bool,
        is_meant: &dyn Fn(FeatureId) -> bool,
    ) -> Step<Entries> {
        let schema = self.universe.store.schema().clone();
        let candidates = self.instances(&Type::of_class(&schema, class, Vec::new()), exact, false)?;
        let mut found = Vec::new();
        for (exists, referrer) in objects_among(&candidates.items) {
            let mut links = Vec::new();
            for &feature in schema[self.universe.store.class_of(referrer)].features.iter().filter(|&&it| is_meant(it)) {
                let values = self.look(referrer, feature)?;
                links.push(self.includes(&values, &target.into(), Equality::Java)?);
            }
            let refers = self.any(links);
            found.extend(self.guarded(exists, [(refers, Item::from(referrer))]));
        }
        // Libraries and profiles are the same on every input.
        let store = &self.universe.store;
        let fixed =
            store.referrers(target, |it, feature| it.is_meta() && store.is_kind_of(it, class) && is_meant(feature));
        Ok(candidates.with(fixed.into_iter().map(|it| (Lit::TRUE, it.into())).chain(found)))
    }
}
