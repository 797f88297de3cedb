use motet_base::Limits;
use motet_text::Error;
use motet_text::rdf::Graph;

/// Uses come before declarations here, and after them there.
const ZOO: &str = r##"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/zoo#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xml:base="http://example.org/zoo">
  <Cow rdf:about="#berta"><age>3</age><eats rdf:resource="#clover"/></Cow>
  <owl:Class rdf:about="#Animal"/>
  <owl:Class rdf:about="#Cow">
    <rdfs:subClassOf rdf:resource="#Mammal"/>
    <rdfs:subClassOf><owl:Restriction/></rdfs:subClassOf>
    <owl:equivalentClass rdf:resource="#Kine"/>
  </owl:Class>
  <owl:Class rdf:about="#Mammal"><rdfs:subClassOf rdf:resource="#Animal"/></owl:Class>
  <owl:ObjectProperty rdf:about="#eats">
    <rdfs:range rdf:resource="#Food"/>
    <owl:inverseOf rdf:resource="#feeds"/>
  </owl:ObjectProperty>
  <owl:DatatypeProperty rdf:about="#age"><rdfs:range rdf:resource="#Number"/></owl:DatatypeProperty>
  <Mammal rdf:about="#rex"><eats rdf:resource="#bone"/></Mammal>
  <owl:NamedIndividual rdf:about="#stone"/>
</rdf:RDF>"##;

fn zoo() -> Graph {
    Graph::entailed_by(ZOO, Limits::default()).unwrap()
}

#[track_caller]
fn check(mut names: Vec<String>, expected: &str) {
    names.sort();
    assert_eq!(names.join(" "), expected);
}

#[test]
fn classes_and_individuals_follow_the_hierarchy() {
    let zoo = zoo();
    check(zoo.classes(), "Animal Cow Mammal");
    check(zoo.individuals(), "berta bone clover rex stone");
    check(zoo.instances_of("Animal"), "berta rex");
    check(zoo.instances_of("http://example.org/zoo#Cow"), "berta");
    check(zoo.classes_of("berta"), "Animal Cow Kine Mammal");
    check(zoo.direct_classes_of("berta"), "Cow Kine");
    check(zoo.direct_classes_of("rex"), "Mammal");
    check(zoo.subclasses_of("Animal"), "Cow Kine Mammal");
    check(zoo.superclasses_of("Cow"), "Animal Kine Mammal");
}

#[test]
fn properties_have_ranges_and_inverses() {
    let zoo = zoo();
    check(zoo.instances_of("Food"), "bone clover");
    check(zoo.instances_of("Number"), "");
    check(zoo.values("clover", "feeds"), "berta");
    check(zoo.values("berta", "age"), "3");
}

#[test]
fn triples_are_the_same_each_time_and_tell_what_is_stated() {
    assert!(zoo().triples().eq(zoo().triples()));
    let is_animal = |[subject, _, object]: [String; 3]| subject.ends_with("#rex") && object.ends_with("#Animal");
    assert!(zoo().triples().any(is_animal) && !zoo().stated_triples().any(is_animal));
    assert!(Graph::entailed_by(ZOO, Limits { steps: 10, ..Limits::default() }).is_err());
}

#[test]
fn too_many_triples_are_too_large_a_collection() {
    let outcome = Graph::entailed_by(ZOO, Limits { collection_size: 10, ..Limits::default() });
    let Err(Error::Limit(refusal)) = outcome else { panic!("the limit is not met") };
    assert!(refusal.help.as_ref().unwrap().contains("--max-collection-size"));
}
