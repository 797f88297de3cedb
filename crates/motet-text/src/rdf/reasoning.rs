//! What follows from triples by the hierarchies of classes and properties, and by domains, ranges and inverses.
//!
//! Restrictions, unions and disjointness are left to a reasoner that a test runs as a tool.

use motet_base::{Limit, Limits};
use rustc_hash::FxHashMap;

use super::{Graph, Id, Node, OWL, RDF, RDFS, Triple};
use crate::Error;

/// The predicates that have a meaning.
struct Words {
    is_a: Id,
    subclass: Id,
    subproperty: Id,
    domain: Id,
    range: Id,
    same_class: Id,
    same_property: Id,
    inverse: Id,
}

/// The triples that have been looked at so far.
#[derive(Default)]
struct Index {
    objects: FxHashMap<[Id; 2], Vec<Id>>,
    subjects: FxHashMap<[Id; 2], Vec<Id>>,
    pairs: FxHashMap<Id, Vec<[Id; 2]>>,
}

/// Adds all that follows. Each triple is joined with those before it, so each pair is looked at once.
pub(super) fn saturate(graph: &mut Graph, limits: Limits) -> Result<(), Error> {
    let mut word = |namespace, name| graph.intern(Node::Iri(format!("{namespace}{name}")));
    let words = Words {
        is_a: word(RDF, "type"),
        subclass: word(RDFS, "subClassOf"),
        subproperty: word(RDFS, "subPropertyOf"),
        domain: word(RDFS, "domain"),
        range: word(RDFS, "range"),
        same_class: word(OWL, "equivalentClass"),
        same_property: word(OWL, "equivalentProperty"),
        inverse: word(OWL, "inverseOf"),
    };
    let (mut index, mut next, mut steps) = (Index::default(), 0, 0);
    while let Some(&triple) = graph.triples.get_index(next) {
        next += 1;
        index.add(triple);
        let consequences = words.consequences(triple, &index);
        steps += 1 + consequences.len() as u64;
        if steps > limits.steps {
            return Err(Error::past(Limit::Steps, limits));
        }
        let is_sound = |[subject, ..]: &Triple| !matches!(graph.nodes[*subject], Node::Literal(_));
        graph.triples.extend(consequences.into_iter().filter(is_sound));
        if graph.triples.len() as u64 > limits.collection_size {
            return Err(Error::past(Limit::CollectionSize, limits));
        }
    }
    Ok(())
}

impl Words {
    fn consequences(&self, triple: Triple, index: &Index) -> Vec<Triple> {
        let ([subject, predicate, object], mut found) = (triple, Vec::new());
        for (same, below) in [(self.same_class, self.subclass), (self.same_property, self.subproperty)] {
            if predicate == same {
                found.extend([[subject, below, object], [object, below, subject]]);
            }
        }
        if predicate == self.inverse {
            found.push([object, predicate, subject]);
        }
        // `a first b` and `b second c` give `a first c`.
        for [first, second] in [[self.is_a, self.subclass], [self.subclass; 2], [self.subproperty; 2]] {
            if predicate == first {
                found.extend(index.objects(object, second).map(|end| [subject, first, end]));
            }
            if predicate == second {
                found.extend(index.subjects(first, subject).map(|start| [start, first, object]));
            }
        }
        // The triple may use a property of which something is said, or say something of one that is used.
        for saying in [self.subproperty, self.inverse, self.domain, self.range] {
            found.extend(index.objects(predicate, saying).map(|said| self.applied(saying, said, [subject, object])));
            if predicate == saying {
                found.extend(index.pairs(subject).map(|pair| self.applied(saying, object, pair)));
            }
        }
        found
    }

    /// What follows for two ends of a property, given `property saying said`.
    fn applied(&self, saying: Id, said: Id, [subject, object]: [Id; 2]) -> Triple {
        match saying {
            _ if saying == self.subproperty => [subject, said, object],
            _ if saying == self.inverse => [object, said, subject],
            _ if saying == self.domain => [subject, self.is_a, said],
            _ => [object, self.is_a, said],
        }
    }
}

impl Index {
    fn add(&mut self, [subject, predicate, object]: Triple) {
        self.objects.entry([subject, predicate]).or_default().push(object);
        self.subjects.entry([predicate, object]).or_default().push(subject);
        self.pairs.entry(predicate).or_default().push([subject, object]);
    }

    fn objects(&self, subject: Id, predicate: Id) -> impl Iterator<Item = Id> {
        self.objects.get(&[subject, predicate]).into_iter().flatten().copied()
    }

    fn subjects(&self, predicate: Id, object: Id) -> impl Iterator<Item = Id> {
        self.subjects.get(&[predicate, object]).into_iter().flatten().copied()
    }

    fn pairs(&self, predicate: Id) -> impl Iterator<Item = [Id; 2]> {
        self.pairs.get(&predicate).into_iter().flatten().copied()
    }
}
