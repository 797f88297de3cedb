//! Which classes cost the fewest objects, for a solver that tries few.

use motet_finder::Cheapest;
use motet_model::{ClassId, FeatureKind, Schema};

use super::{Placement, Shape};

impl Shape {
    pub(super) fn find_cheapest(&self, schema: &Schema) -> Cheapest {
        let height = |class| self.kind(class).map_or(u32::MAX, |kind| kind.height(Placement::Rooted));
        let size = |class| self.kind(class).map_or(u32::MAX, |kind| kind.cost.saturating_add(height(class)));

        // Its contents and containers, and the same for what it must refer to.
        let weight = |class: ClassId| {
            let features = self.kind(class).into_iter().flat_map(|kind| &kind.features);
            let links = features.filter(|&&link| schema[link].kind == FeatureKind::Link && schema[link].lower > 0);
            let needs = links.map(|&link| self.targets(link).iter().map(|&target| size(target)).min().unwrap_or(0));
            (needs.fold(size(class), u32::saturating_add), self.unusual.contains(class), schema[class].features.len())
        };
        let weights: Vec<_> = schema.classes().map(weight).collect();
        let lightest = |classes: &mut dyn Iterator<Item = ClassId>| classes.min_by_key(|class| weights[class.index()]);
        let subclass = |class| match self.kind(class) {
            Some(_) => Some(class),
            None => lightest(&mut self.subclasses(class).iter().copied()),
        };
        let container = |class| {
            let owners = self.kind(class)?.holders.iter().flat_map(|&holder| {
                self.subclasses(schema[holder].owner).iter().filter(move |&&owner| schema.admits(owner, holder, class))
            });
            lightest(&mut owners.copied().filter(|&owner| height(owner) < height(class)))
        };
        Cheapest {
            subclass: schema.classes().map(subclass).collect(),
            container: schema.classes().map(container).collect(),
        }
    }
}
