//! RDF/XML as a set of triples, and what an ontology's triples say of its classes and individuals.

mod reasoning;

use indexmap::IndexSet;
use motet_base::Limits;
use oxrdf::Term;
use oxrdfxml::RdfXmlParser;
use rustc_hash::FxBuildHasher;

use crate::{Error, after_mark, xml};

/// What IRIs are relative to in a document without `xml:base`.
const BASE: &str = "file:///generated";
const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
const OWL: &str = "http://www.w3.org/2002/07/owl#";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Iri(String),
    /// Its name, which the parser draws at random.
    Blank(String),
    /// Its text, without its type or language.
    Literal(String),
}

/// An index among a graph's nodes.
type Id = usize;
type Triple = [Id; 3];

#[derive(Default)]
pub struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// Those of the document, and then those that follow from them.
    triples: IndexSet<Triple, FxBuildHasher>,
    stated: usize,
}

impl Graph {
    /// The triples that a document states.
    pub(crate) fn read(text: &str, limits: Limits) -> Result<Self, Error> {
        // The parser of triples does not notice all that is ill-formed, and does not bound entities.
        xml::elements(text, limits)?;
        after_mark(text, Self::parse)
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let parser = RdfXmlParser::new().with_base_iri(BASE).unwrap_or_default();
        let (mut parser, mut graph) = (parser.for_slice(text), Graph::default());
        while let Some(triple) = parser.next() {
            let triple = triple.map_err(|error| {
                let read = text.get(..parser.buffer_position() as usize).unwrap_or(text);
                Error::flaw(read.rfind('<').unwrap_or_default()..read.len(), error.to_string())
            })?;
            let triple = [triple.subject.into(), triple.predicate.into(), triple.object].map(|term| {
                graph.intern(match term {
                    Term::NamedNode(iri) => Node::Iri(iri.into_string()),
                    Term::Literal(literal) => Node::Literal(literal.value().into()),
                    blank => Node::Blank(blank.to_string()),
                })
            });
            graph.triples.insert(triple);
        }
        Ok(Graph { stated: graph.triples.len(), ..graph })
    }

    /// The triples that a document states, and those that follow from them.
    pub fn entailed_by(text: &str, limits: Limits) -> Result<Self, Error> {
        let mut graph = Self::read(text, limits)?;
        reasoning::saturate(&mut graph, limits).map(|()| graph)
    }

    /// Each as its subject, predicate and object: whole IRIs, `_:` and a number, or a literal's text.
    pub fn triples(&self) -> impl Iterator<Item = [String; 3]> {
        self.triples.iter().map(|triple| triple.map(|node| self.text(node)))
    }

    pub fn stated_triples(&self) -> impl Iterator<Item = [String; 3]> {
        self.triples().take(self.stated)
    }

    /// The named classes that are declared as such.
    pub fn classes(&self) -> Vec<String> {
        let kinds = [self.iri(OWL, "Class"), self.iri(RDFS, "Class")];
        self.names(self.pairs(RDF, "type").filter(|&[_, kind]| kinds.contains(&Some(kind))).map(|[class, _]| class))
    }

    /// What is declared as an individual, or is of a class that RDF and OWL do not define themselves.
    pub fn individuals(&self) -> Vec<String> {
        let kinds = [self.iri(OWL, "NamedIndividual"), self.iri(OWL, "Thing")];
        let typed = self.pairs(RDF, "type").filter(|&[_, kind]| kinds.contains(&Some(kind)) || self.is_own(kind));
        self.names(typed.map(|[individual, _]| individual))
    }

    /// Those of its subclasses too.
    pub fn instances_of(&self, class: &str) -> Vec<String> {
        self.names(self.related(RDF, "type", 1, class))
    }

    pub fn classes_of(&self, individual: &str) -> Vec<String> {
        self.names(self.related(RDF, "type", 0, individual))
    }

    /// An individual's most specific classes, which a reasoner calls its realisation.
    pub fn direct_classes_of(&self, individual: &str) -> Vec<String> {
        let classes: Vec<_> = self.related(RDF, "type", 0, individual).filter(|&class| self.is_own(class)).collect();
        let below = self.iri(RDFS, "subClassOf");
        let is_below = |lower, upper| below.is_some_and(|below| self.triples.contains(&[lower, below, upper]));
        let is_direct = |&class: &Id| !classes.iter().any(|&other| is_below(other, class) && !is_below(class, other));
        self.names(classes.iter().copied().filter(is_direct))
    }

    /// At any depth.
    pub fn subclasses_of(&self, class: &str) -> Vec<String> {
        self.names(self.related(RDFS, "subClassOf", 1, class).filter(|&other| !self.is_called(other, class)))
    }

    pub fn superclasses_of(&self, class: &str) -> Vec<String> {
        self.names(self.related(RDFS, "subClassOf", 0, class).filter(|&other| !self.is_called(other, class)))
    }

    /// Literals as their text, and the rest by name.
    pub fn values(&self, subject: &str, property: &str) -> Vec<String> {
        let fits =
            |&&[own, predicate, _]: &&Triple| self.is_called(own, subject) && self.is_called(predicate, property);
        self.triples.iter().filter(fits).map(|&[.., value]| self.name(value)).collect()
    }

    fn intern(&mut self, node: Node) -> Id {
        self.nodes.insert_full(node).0
    }

    fn iri(&self, namespace: &str, name: &str) -> Option<Id> {
        self.nodes.get_index_of(&Node::Iri(format!("{namespace}{name}")))
    }

    /// The subjects and objects of a predicate.
    fn pairs(&self, namespace: &str, name: &str) -> impl Iterator<Item = [Id; 2]> {
        let predicate = self.iri(namespace, name);
        self.triples.iter().filter(move |triple| Some(triple[1]) == predicate).map(|triple| [triple[0], triple[2]])
    }

    /// The other ends of the pairs whose subject, for 0, or whose object, for 1, is called so.
    fn related(&self, namespace: &str, predicate: &str, end: usize, name: &str) -> impl Iterator<Item = Id> {
        self.pairs(namespace, predicate).filter(move |pair| self.is_called(pair[end], name)).map(move |it| it[1 - end])
    }

    /// Whether a node is an IRI of the document's own vocabulary.
    fn is_own(&self, node: Id) -> bool {
        matches!(&self.nodes[node], Node::Iri(iri) if ![RDF, RDFS, OWL].iter().any(|known| iri.starts_with(known)))
    }

    /// By its whole IRI, or by its name.
    fn is_called(&self, node: Id, name: &str) -> bool {
        match &self.nodes[node] {
            Node::Iri(iri) => iri == name || local_name(iri) == name,
            Node::Blank(_) => self.text(node) == name,
            Node::Literal(_) => false,
        }
    }

    fn text(&self, node: Id) -> String {
        match &self.nodes[node] {
            Node::Iri(text) | Node::Literal(text) => text.clone(),
            Node::Blank(_) => format!("_:{node}"),
        }
    }

    fn name(&self, node: Id) -> String {
        if let Node::Iri(iri) = &self.nodes[node] { local_name(iri).into() } else { self.text(node) }
    }

    fn names(&self, nodes: impl Iterator<Item = Id>) -> Vec<String> {
        let distinct: IndexSet<_, FxBuildHasher> = nodes.filter(|&node| self.is_own(node)).collect();
        distinct.into_iter().map(|node| self.name(node)).collect()
    }
}

fn local_name(iri: &str) -> &str {
    ['#', '/', ':'].into_iter().find_map(|sign| iri.rsplit_once(sign)).map_or(iri, |(_, name)| name)
}
