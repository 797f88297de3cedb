//! Giving a value to a feature, by the rules of Epsilon and of ATL's two machines.

use motet_finder::{Form, Lit};
use motet_ir::{ModelRole, Value};
use motet_model::{DataKind, Datum, FeatureId, FeatureKind, ObjectId, ecore};

use super::Meant;
use super::models::name_in;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym};

impl Evaluator<'_> {
    fn fits(&self, feature: FeatureId, item: &Item) -> bool {
        self.sample(item).to_datum().is_some_and(|datum| self.universe.store.fits(feature, &datum))
    }

    /// A `byte` or a `short` does not take every integer.
    fn check_width(&mut self, feature: FeatureId, item: &Item) {
        let kind = self.schema()[feature].data_type().map(|ty| self.schema()[ty].kind);
        if let (&Item::Term(Form::Int, number), Some(kind @ (DataKind::Byte | DataKind::Short))) = (item, kind) {
            let narrowed = self.logic().wrap(if kind == DataKind::Byte { 8 } else { 16 }, number);
            let fits = self.logic().equal(number, narrowed);
            self.fail_if(!fits);
        }
    }

    fn place(&self, args: &[Item]) -> Option<(ObjectId, FeatureId)> {
        let object = args[0].object()?;
        Some((object, self.universe.store.class(object).feature(name_in(&args[1])?)?))
    }

    /// Assigns a single-valued feature, with no conversion.
    fn overwrite(&mut self, object: ObjectId, feature: FeatureId, item: &Item) -> Step<()> {
        if !self.schema()[feature].changeable || !item.is_null() && !self.fits(feature, item) {
            return self.fail().map(drop);
        }
        self.check_width(feature, item);
        self.set(object, feature, item.clone())
    }

    /// Whether an item is a literal of an enumeration on its way to be its `EEnumLiteral`, or back.
    fn changes_form(&self, feature: FeatureId, item: &Item) -> bool {
        let is_reference = self.schema()[feature].is_reference();
        item.known().is_some_and(|value| {
            if is_reference {
                matches!(value, Value::Enum(_))
            } else {
                value.as_object().is_some_and(ObjectId::is_meta)
            }
        })
    }

    pub(super) fn epsilon_set(&mut self, args: &[Item]) -> Meant {
        let value = &args[2];
        let Some((object, feature)) = self.place(args) else {
            match (&args[0], name_in(&args[1])) {
                (Item::Table(parts), Some(name)) if parts.is_tuple => {
                    if let Some(guard) = self.may_change(parts.access)? {
                        self.put(parts, guard, &name.as_str().into(), value.clone().into())?;
                    }
                    return Ok(Some(Sym::null()));
                }
                (Item::Known(Value::Null | Value::Object(_)), _) => return self.fail().map(Some),
                _ => return Ok(None),
            }
        };
        if self.changes_form(feature, value) {
            return Ok(None);
        }
        if self.universe.store.class(object).package != ecore::PACKAGE_ID {
            self.fail_if(self.placeless(object));
        }
        match value {
            _ if !self.schema()[feature].many => self.overwrite(object, feature, value)?,
            _ if value.is_null() => {}
            _ if !value.is_collection() => return self.fail().map(Some),
            _ => {
                // Epsilon clears the feature before it reads the new values.
                let is_itself = matches!(*value, Item::Live(other, same) if (other, same) == (object, feature));
                let values = if is_itself { Default::default() } else { self.entries(value)? };
                self.unset(object, feature)?;
                self.insert(&Item::Live(object, feature), &values)?;
            }
        }
        Ok(Some(Sym::null()))
    }

    /// EMF does not check the class of an object that joins a list without an opposite. It gives where the item went in.
    pub(super) fn epsilon_add(&mut self, object: ObjectId, feature: FeatureId, item: &Item) -> Step<Lit> {
        let definition = &self.schema()[feature];
        let takes_null =
            item.is_null() && definition.data_type().is_some_and(|ty| self.schema()[ty].default().is_null());
        let takes_any_object = definition.is_reference() && definition.opposite.is_none() && item.object().is_some();
        if self.changes_form(feature, item) {
            return self.give_up("a literal as an object").map(|_| Lit::FALSE);
        }
        if !(takes_null || self.fits(feature, item) || takes_any_object) {
            return self.fail().map(|_| Lit::FALSE);
        }
        self.check_width(feature, item);
        self.add(object, feature, item.clone())
    }

    pub(super) fn atl_set(&mut self, args: &[Item], unsets: bool, sets: bool) -> Meant {
        let value = args.get(2).unwrap_or(&Item::NULL);
        let done = Ok(Some(args[0].clone().into()));
        if !unsets && value.is_null() && args[0].object().is_some() {
            return done;
        }
        let Some((object, feature)) = self.place(args) else {
            let is_special =
                matches!(args[0], Item::Table(_)) || name_in(&args[1]).is_none_or(|name| name.starts_with("__"));
            return if is_special { Ok(None) } else { self.fail().map(Some) };
        };
        if unsets {
            self.unset(object, feature)?;
        }
        if !sets || value.is_null() {
            return done;
        }
        if !value.is_collection() {
            let widened = self.widened(feature, value)?;
            self.each(widened, |this, item| this.atl_give(object, feature, &item).map(|()| Sym::null()))?;
            return done;
        }
        let mut values = self.defined_entries(value)?;
        if !self.schema()[feature].many {
            self.observe_order(&values);
            self.keep_first(&mut values.items);
            let is_enum = self.schema()[feature].data_type().is_some_and(|ty| self.schema()[ty].kind == DataKind::Enum);
            if !is_enum {
                values.items = self.or_null(values.items).0.into_vec();
            }
        }
        self.add_each((object, feature), &values, |this, _, item| this.atl_give(object, feature, item))?;
        done
    }

    fn defined_entries(&mut self, value: &Item) -> Step<Entries> {
        let entries = self.entries(value)?;
        self.filtered(&entries, |_, item| Ok((!item.is_null()).into()))
    }

    /// Only a number that stands alone is converted.
    fn widened(&mut self, feature: FeatureId, item: &Item) -> Step {
        use motet_ir::Op;
        static TO_DOUBLE: Op =
            Op::pure("atl::widen", &[motet_ir::Kinds::NUMBER], |_, args| Ok(args[0].as_f64().into()));
        static TO_FLOAT: Op = Op::pure("atl::widen", &[motet_ir::Kinds::NUMBER], |_, args| {
            Ok(args[0].as_f64().map(|real| real as f32).into())
        });
        match (item.form(), self.schema()[feature].data_type().map(|ty| self.schema()[ty].kind)) {
            (Some(Form::Int), Some(DataKind::Double)) => self.without_meaning(&TO_DOUBLE, std::slice::from_ref(item)),
            (Some(Form::Int | Form::Double), Some(DataKind::Float)) => {
                self.without_meaning(&TO_FLOAT, std::slice::from_ref(item))
            }
            _ => Ok(item.clone().into()),
        }
    }

    pub(super) fn emftvm_set(&mut self, args: &[Item], replaces: bool) -> Meant {
        let Some((object, feature)) = self.place(args) else { return Ok(None) };
        let (value, role, is_many) = (&args[2], self.role_of(object), self.schema()[feature].many);
        if role == Some(ModelRole::Source) || !value.is_null() && value.is_collection() != is_many {
            return self.fail().map(Some);
        }
        if if is_many { replaces && role == Some(ModelRole::InPlace) } else { value.is_null() } {
            self.unset(object, feature)?;
        }
        let values = self.defined_entries(value)?;
        self.add_each((object, feature), &values, |this, _, item| this.emftvm_give(object, feature, item))?;
        Ok(Some(args[0].clone().into()))
    }

    fn emftvm_give(&mut self, object: ObjectId, feature: FeatureId, item: &Item) -> Step<()> {
        let Some(item) = self.as_literal(feature, item)? else { return Ok(()) };
        let (definition, store) = (&self.schema()[feature], &self.universe.store);
        // A reference may lead into another model, unless that would move its element or change a source.
        let is_dropped = item.object().filter(|&other| store.home(other) != store.home(object)).is_some_and(|other| {
            let is_written = self.role_of(other).is_some_and(ModelRole::is_written);
            definition.kind != FeatureKind::Link || definition.opposite.is_some() && !is_written
        });
        match definition.many {
            _ if !self.fits(feature, &item) => self.fail().map(drop),
            _ if is_dropped => Ok(()),
            false => self.overwrite(object, feature, &item),
            true => {
                self.check_width(feature, &item);
                self.add(object, feature, item).map(drop)
            }
        }
    }

    /// What ATL gives to an enumeration is the text or the name of a literal. Nothing, if the run ends here.
    fn as_literal(&mut self, feature: FeatureId, item: &Item) -> Step<Option<Item>> {
        let schema = self.universe.store.schema().clone();
        let enumeration =
            schema[feature].data_type().filter(|&ty| schema[ty].kind == DataKind::Enum && !item.is_null());
        let Some(literals) = enumeration.map(|ty| &schema[ty].literals) else { return Ok(Some(item.clone())) };
        let Some(value) = item.known() else {
            return self.give_up("a literal that is named by a computed string").map(|_| None);
        };
        let shown = || motet_ir::library::java::to_string(&self.universe.store, value);
        let text = value.as_symbol().map_or_else(shown, |symbol| symbol.as_str().into());
        let by_text = literals.iter().find(|&&literal| schema[literal].text == text);
        match by_text.or_else(|| literals.iter().find(|&&literal| schema[literal].name == text.as_str())) {
            Some(&literal) => Ok(Some(Datum::Enum(literal).into())),
            None => self.fail().map(|_| None),
        }
    }

    fn atl_give(&mut self, object: ObjectId, feature: FeatureId, item: &Item) -> Step<()> {
        let store = &self.universe.store;
        if item.object().is_some_and(|other| store.home(other) != store.home(object)) {
            return Ok(());
        }
        let Some(item) = self.as_literal(feature, item)? else { return Ok(()) };
        let (schema, store) = (self.universe.store.schema().clone(), &self.universe.store);
        let definition = &schema[feature];
        if !definition.many {
            return self.overwrite(object, feature, &item);
        }
        match item.object().filter(|_| definition.is_reference()) {
            _ if self.fits(feature, &item) => self.check_width(feature, &item),
            None => return self.fail().map(drop),
            // EMF's lists take an element of any class, but can fail on one that lacks the opposite.
            Some(misfit) => {
                let lacks_opposite =
                    definition.opposite.is_some_and(|opposite| !store.is_kind_of(misfit, schema[opposite].owner));
                if lacks_opposite
                    && store
                        .class(object)
                        .features
                        .first()
                        .is_some_and(|&first| schema[first].kind == FeatureKind::Attribute)
                {
                    return self.fail().map(drop);
                }
            }
        }
        self.add(object, feature, item).map(drop)
    }
}
