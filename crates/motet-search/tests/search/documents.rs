//! Chains whose first step reads a generic tree.

use motet_project::Searchable;
use motet_search::Options;
use motet_search::generate::{Criterion, generate};

use crate::project;

const XML: &str = "
    abstract class Node { attr String[1] name; attr String value; ref Element#children parent; }
    class Attribute extends Node {}
    class Element extends Node { val Node[*]#parent children; }";

const RAIL: &str = "@namespace(uri=\"r\", prefix=\"r\") package r;
    class Line { attr String name; val Stop[*] stops; val Track[*] tracks; }
    class Stop { attr String name; attr int zone; attr boolean staffed; }
    class Track { attr int metres; ref Stop start; ref Stop end; }";

const READ_ATL: &str = "module Read; create OUT : R from IN : M;
    helper context M!Element def : attr(key : String) : String =
      self.children->select(c | c.oclIsTypeOf(M!Attribute) and c.name = key)->first().value;
    helper context M!Element def : parts(key : String) : Sequence(M!Element) =
      self.children->select(c | c.oclIsTypeOf(M!Element) and c.name = key);
    helper context M!Element def : items(list : String, item : String) : Sequence(M!Element) =
      self.parts(list)->collect(l | l.parts(item))->flatten();
    helper def : stops : Map(String, M!Element) = M!Element.allInstances()->select(e | e.name = 'stop')
      ->iterate(e; all : Map(String, M!Element) = Map{} | all->including(e.attr('id'), e));
    rule Line { from e : M!Element (e.name = 'line')
      to l : R!Line (name <- e.attr('title'), stops <- e.items('stops', 'stop'), tracks <- e.items('tracks', 'track')) }
    rule Stop { from e : M!Element (e.name = 'stop')
      to s : R!Stop (name <- e.attr('title'), zone <- e.attr('zone').toInteger(),
                     staffed <- e.parts('office').first().attr('hours') = 'always') }
    rule Track { from e : M!Element (e.name = 'track')
      to t : R!Track (metres <- e.attr('metres').toInteger(),
                      start <- thisModule.stops.get(e.parts('from').first().attr('ref')),
                      end <- thisModule.stops.get(e.parts('to').first().attr('ref'))) }";

const READ_ETL: &str = "
    pre { var stops = new Map; for (e in M!Element.all.select(e | e.name = 'stop')) stops.put(e.attr('id'), e); }
    operation M!Element attr(key : String) {
      var found = self.children.selectOne(c | c.isTypeOf(M!Attribute) and c.name = key);
      return found.value;
    }
    operation M!Element parts(key : String) { return self.children.select(c | c.isTypeOf(M!Element) and c.name = key); }
    operation M!Element items(list : String, item : String) { return self.parts(list).collect(l | l.parts(item)).flatten(); }
    rule Line transform e : M!Element to l : R!Line {
      guard : e.name = 'line'
      l.name = e.attr('title');
      l.stops ::= e.items('stops', 'stop');
      l.tracks ::= e.items('tracks', 'track');
    }
    rule Stop transform e : M!Element to s : R!Stop {
      guard : e.name = 'stop'
      s.name = e.attr('title');
      s.zone = e.attr('zone').asInteger();
      s.staffed = e.parts('office').first().attr('hours') = 'always';
    }
    rule Track transform e : M!Element to t : R!Track {
      guard : e.name = 'track'
      t.metres = e.attr('metres').asInteger();
      var start = stops.get(e.parts('from').first().attr('ref'));
      var end = stops.get(e.parts('to').first().attr('ref'));
      if (start.isDefined()) t.start ::= start;
      if (end.isDefined()) t.end ::= end;
    }";

const RATE: &str = "module Rate; create OUT : R from IN : R;
    helper context R!Track def : joins(line : R!Line) : Boolean =
      line.stops->includes(self.start) and line.stops->includes(self.end) and self.start <> self.end;
    rule Served { from l : R!Line (l.tracks->exists(t | if t.joins(l) then t.end.staffed else false endif))
      to s : R!Line (name <- l.name) }";

#[test]
fn a_late_rule_gets_a_document_of_many_nodes_whose_ids_agree() {
    for (file, reader) in [("read.atl", READ_ATL), ("read.etl", READ_ETL)] {
        let sides = if file.ends_with("etl") { ", sources = { M = 'M' }, targets = { R = 'R' }" } else { "" };
        let config = format!(
            "[metamodels]\nM = 'm.emf'\nR = 'r.emf'\n[programs]\nRead = {{ file = '{file}'{sides} }}\nRate = 'rate.atl'\n\
             [chains]\nBoth = ['Read', 'Rate']"
        );
        let project = project(XML, "", &[("motet.toml", &config), ("r.emf", RAIL), (file, reader), ("rate.atl", RATE)]);
        let subject =
            project.subject(&"Both".into()).unwrap_or_else(|error| panic!("{}", project.world.render(&error)));
        let chain = Searchable::new(&project, &subject, &mut Vec::new()).unwrap();
        let suite = generate(&chain, &[Criterion::Rules], &Options::default()).unwrap();
        let covered: Vec<_> = suite.objectives.iter().filter(|it| it.model.is_ok()).map(|it| &*it.title).collect();
        assert_eq!(covered, ["Line", "Stop", "Track", "Served"].map(|rule| format!("rule {rule} fires")), "{file}");
    }
}
