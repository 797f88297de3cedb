//! What there is to cover in a metamodel.

use motet_project::Domain;
use motet_search::Options;
use motet_search::gaps::{Aspect, AspectKind, aspects, showing};

use super::Kind;
use super::ledger::Ledger;
use crate::Exhibit;

/// Adds the items of a domain's one metamodel, and looks for a model to each that no test has.
pub(super) fn add(ledger: &mut Ledger, domain: &Domain, options: &Options) {
    let space = domain.space(0, ledger.world.limits);
    let aspects = aspects(&space);
    let wanted = |aspect: &'_ Aspect| {
        let (kind, word, way) = match aspect.kind {
            AspectKind::Class => (Kind::Element, "class", None),
            AspectKind::Feature => (Kind::Element, "feature", None),
            AspectKind::Literal => (Kind::Element, "literal", None),
            AspectKind::Invariant(holds) => (Kind::Invariant, "invariant", Some(holds)),
        };
        ledger.item(kind, aspect.span, way, || format!("{word} {}", aspect.name)).filter(|&key| ledger.is_wanted(key))
    };
    let (keys, wanted): (Vec<_>, Vec<_>) =
        aspects.iter().map(wanted).zip(&aspects).filter_map(|(key, aspect)| Some((key?, aspect))).unzip();
    let exhibits = |model| {
        let mut exhibits = Exhibit::of_input("Example", &space, &model);
        exhibits.iter_mut().for_each(|exhibit| exhibit.validate(domain, 0));
        exhibits
    };
    for (key, answer) in keys.into_iter().zip(showing(&space, &wanted, options)) {
        ledger.settle(key, answer.map(exhibits));
    }
}
