//! Acceleo's own operations on models and collections.

use motet_finder::Lit;
use motet_ir::{CollectionKind, Equality, Op, Value};
use motet_model::{ClassId, ObjectId, ResourceId};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Access, Entries, Item, Sym, objects_among};

/// The containers above an object that are followed.
const DEEPEST: usize = 16;

impl Evaluator<'_> {
    pub(in crate::text) fn acceleo_query(&mut self, op: &'static Op, args: &[Item]) -> Step {
        let ty = args.last().and_then(|last| last.known()?.as_type());
        let (object, is_collection) = (args[0].object(), args[0].is_collection());
        let entries = match (op.short_name(), object, &args[1..]) {
            ("entries", ..) => self.under_first_root(ty.and_then(|ty| ty.class()))?,
            ("eContents", Some(object), _) => self.children(object)?,
            ("eAllContents", Some(object), _) => match self.descendants(object)? {
                Some(all) => all,
                None => return self.give_up("all the contents of a deeply nested object"),
            },
            ("ancestors" | "eContainer", Some(object), _) => self.ancestors(object)?,
            ("elements", ..) if !args[0].is_null() => {
                let entries = self.walked(&args[0])?;
                return Ok(Item::list(CollectionKind::Sequence, Equality::Ocl, Access::Constant, entries).into());
            }
            ("sep", _, marks) if is_collection => return self.separated(op, args, marks),
            ("filter", ..) if is_collection => self.entries(&args[0])?,
            ("addAll", _, [other]) if is_collection && other.is_collection() => {
                let [own, other] = [self.entries(&args[0])?, self.entries(other)?];
                Entries {
                    arbitrary: own.arbitrary || other.arbitrary,
                    ..Entries::of([own.items, other.items].concat())
                }
            }
            ("removeAll", _, [other]) if is_collection && other.is_collection() => {
                let [own, other] = [self.entries(&args[0])?, self.entries(other)?];
                self.filtered(&own, |this, item| this.includes(&other, item, Equality::Ocl).map(|is_held| !is_held))?
            }
            _ if args[0].is_null() => return self.as_on_samples(op, args),
            _ => return self.without_meaning(op, args),
        };
        let fits = |this: &Self, item: &Item| ty.is_none_or(|ty| !item.is_null() && this.passes(item, &ty.kind_of));
        let entries = self.filtered(&entries, |this, item| Ok(fits(this, item).into()))?;
        match op.short_name() {
            "eContainer" => Ok(self.first_or_null(entries)),
            "filter" | "addAll" | "removeAll" => self.shaped_like(op, args, entries),
            _ => Ok(Item::list(CollectionKind::Sequence, Equality::Ocl, Access::Constant, entries).into()),
        }
    }

    /// The elements in the order in which Java goes through them. That of strings and numbers in a Set or a Bag depends
    /// on their hash codes, so it is followed only where they are fixed.
    pub(super) fn walked(&mut self, collection: &Item) -> Step<Entries> {
        let entries = self.entries(collection)?;
        let is_hashed = matches!(collection, Item::List(list) if !list.kind.is_ordered());
        if !is_hashed || entries.items.iter().all(|entry| entry.1.object().is_some()) {
            return Ok(entries);
        }
        let op = &motet_ir::library::acceleo::collections::ELEMENTS;
        if let Some(sorted) = self.run_known(op, std::slice::from_ref(collection))? {
            return self.entries_of(&sorted);
        }
        let has_two = self.logic().several(entries.lits());
        self.give_up_if("the order of a Set of strings or numbers", has_two);
        Ok(entries)
    }

    /// `marks` is a separator, or that between what comes first and what comes last.
    fn separated(&mut self, op: &'static Op, args: &[Item], marks: &[Item]) -> Step {
        let (entries, mut has_begun) = (self.walked(&args[0])?, Lit::FALSE);
        self.observe_order(&entries);
        let end = |mark: Option<&Item>| mark.filter(|_| marks.len() > 1).map(|mark| (Lit::TRUE, mark.clone()));
        let mut items = Vec::from_iter(end(marks.first()));
        for (is_there, item) in entries.items {
            items.extend([(self.and(is_there, has_begun), marks[marks.len() / 2].clone()), (is_there, item)]);
            has_begun = self.or(has_begun, is_there);
        }
        self.shaped_like(op, args, Entries::of(items.into_iter().chain(end(marks.last()))))
    }

    fn first_or_null(&mut self, mut entries: Entries) -> Sym {
        self.keep_first(&mut entries.items);
        self.or_null(entries.items)
    }

    /// The containers of an object, from the inside out.
    fn ancestors(&mut self, object: ObjectId) -> Step<Entries> {
        self.look_at(object, true);
        let (mut all, mut level) = (Vec::new(), vec![(Lit::TRUE, Item::from(object))]);
        for depth in 0..DEEPEST {
            let mut above = Vec::new();
            for (is_there, child) in objects_among(&level) {
                let parents = self.parents(child).into_iter().map(|(lit, parent, _)| (lit, parent.into()));
                above.extend(self.guarded(is_there, parents));
            }
            self.spend(above.len())?;
            level = self.gather(above);
            all.extend(level.iter().cloned());
            // No chain of containers has an object twice.
            if level.is_empty() || self.gather(all.iter().cloned()).len() <= depth {
                level.clear();
                break;
            }
        }
        let is_deeper = self.any(level.iter().map(|entry| entry.0));
        self.give_up_if("the containers of a deeply nested object", is_deeper);
        Ok(Entries { distinct: true, ..Entries::of(all) })
    }

    /// The objects of a type from the first root of the input down, on which Acceleo 3 runs a main template.
    fn under_first_root(&mut self, class: Option<ClassId>) -> Step<Entries> {
        let Some((model, class)) = self.run.models.first().copied().zip(class) else {
            return self.give_up("a main template for what is no class").map(|_| Entries::default());
        };
        self.run.texts.swallows_errors = true;
        let all = self.extent(model.resource, class, false)?;
        let firsts = match self.universe.input_at(model.resource) {
            Some(input) => self.universe.first_root(input),
            None => {
                let roots = self.made_roots(model.resource)?;
                self.observe_order(&roots);
                let first = self.first_or_null(roots);
                objects_among(&first.0).collect()
            }
        };
        let is_first = |_: &Self, top| firsts.iter().find(|root| root.1 == top).map_or(Lit::FALSE, |root| root.0);
        self.filtered(&all, |this, item| {
            let Some(object) = item.object() else { return Ok(Lit::FALSE) };
            Ok(this.upwards(object, false, &is_first)?[0].1)
        })
    }

    /// The roots of a model that is fixed, or that an earlier step has made.
    fn made_roots(&mut self, resource: ResourceId) -> Step<Entries> {
        let fixed: Vec<_> =
            self.universe.store.roots(resource).map(|root| (Lit::TRUE, Value::from(root).into())).collect();
        let made = self.made_for(resource, |_| true);
        let roots =
            self.filtered(&made, |this, item| Ok(item.object().map_or(Lit::FALSE, |it| !this.is_no_root(it))))?;
        Ok(roots.with(fixed.into_iter().chain(roots.items.iter().cloned())))
    }
}
