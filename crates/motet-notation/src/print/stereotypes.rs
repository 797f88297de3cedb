//! Applications of stereotypes, written on their elements.

use motet_model::ObjectId;
use rustc_hash::FxHashSet;

use super::layout::{Brackets, Piece};
use super::{Printer, class_name};

impl Printer<'_> {
    /// Takes the applications that need no name from the top level. `targets` are the objects that links lead to.
    pub(super) fn attach_stereotypes(&mut self, targets: &FxHashSet<ObjectId>) {
        let (store, schema) = (self.store, self.schema);
        for application in std::mem::take(&mut self.tops) {
            let class = store.class_of(application);
            let element = store.base_of(application).filter(|it| self.is_nested.contains_key(it));
            let base = element.and_then(|it| schema.base_for(class, store.class_of(it)));
            match element
                .zip(base)
                .filter(|&(it, base)| !targets.contains(&application) && store.target(application, base) == Some(it))
            {
                Some((element, base)) => {
                    self.implied.insert((application, base));
                    self.stereotypes.entry(element).or_default().push(application);
                }
                None => self.tops.push(application),
            }
        }
    }

    /// `<<Table { schema = "hr" }, audited>> `, or nothing.
    pub(super) fn stereotypes_of(&mut self, element: ObjectId) -> String {
        let Some(applications) = self.stereotypes.remove(&element) else { return String::new() };
        let one = |application| {
            let name = class_name(self.schema, self.store.class_of(application));
            let tags: Vec<_> =
                self.written(application).into_iter().map(|(tag, values)| self.slot(tag, &values)).collect();
            if tags.is_empty() { name } else { Piece::enclosing(name + " ", Brackets::Braces, tags).flat() }
        };
        format!("<<{}>> ", applications.into_iter().map(one).collect::<Vec<_>>().join(", "))
    }
}
