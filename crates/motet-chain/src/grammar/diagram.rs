//! Productions as plain graphs, to be printed and drawn.

use motet_base::{Span, World};
use motet_ir::Local;
use motet_ir::rules::atl::RuleId;
use motet_model::ClassId;
use motet_notation::class_name;

use super::{Effect, Formula, Grammar, Node, Production, Way};

/// Both sides of a production in one graph.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub name: String,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// OCL that must hold, and variables that stand for OCL, each after its keyword.
    pub conditions: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// A trace may have no name, and a value no class.
    pub name: String,
    pub class: String,
    pub is_trace: bool,
    pub change: Change,
    /// The attributes that the production sets, each with its value.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: usize,
    pub label: String,
    pub to: usize,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Kept,
    /// There is no match where it is present.
    Forbidden,
    Deleted,
    Created,
}

/// The type of one rule's traces.
#[derive(Clone, Debug)]
pub struct TraceType {
    pub name: String,
    /// The rule's sources, targets and variables, each with its class.
    pub roles: Vec<(String, String)>,
}

impl Vertex {
    pub fn title(&self) -> String {
        let parts: Vec<_> = [self.name.as_str(), &self.class].into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(": ")
    }
}

impl Diagram {
    pub fn vertex(&mut self, name: &str, class: &str, change: Change) -> usize {
        self.vertices.push(Vertex { name: name.into(), class: class.into(), is_trace: false, change, values: vec![] });
        self.vertices.len() - 1
    }

    pub fn trace(&mut self, name: &str, class: &str, change: Change) -> usize {
        let vertex = self.vertex(name, class, change);
        self.vertices[vertex].is_trace = true;
        vertex
    }

    pub fn edge(&mut self, from: usize, label: &str, to: usize, change: Change) {
        self.edges.push(Edge { from, label: label.into(), to, change });
    }
}

impl Grammar<'_> {
    /// The program: the productions of each group.
    pub fn diagrams(&self, world: &World) -> Vec<Vec<Diagram>> {
        let diagram = |production| Drawing::of(self, world, production);
        self.groups.iter().map(|group| group.iter().map(diagram).collect()).collect()
    }

    /// The types that the productions add to the metamodels'.
    pub fn trace_types(&self) -> Vec<TraceType> {
        let rules = self.groups.iter().flatten().filter(|it| !it.roles().is_empty()).map(|it| it.rule);
        let role = |(name, class): (motet_base::Name, _)| (name.to_string(), self.class_name(class));
        let roles = |rule| self.roles(rule).into_iter().map(role).collect();
        rules.map(|rule| TraceType { name: self.trace_name(rule), roles: roles(rule) }).collect()
    }

    fn trace_name(&self, rule: RuleId) -> String {
        format!("{}_Trace", self.rule(rule).name)
    }

    fn class_name(&self, class: Option<ClassId>) -> String {
        class.map_or_else(|| "OclAny".into(), |class| class_name(self.schema, class))
    }
}

struct Drawing<'d> {
    grammar: &'d Grammar<'d>,
    world: &'d World,
    production: &'d Production,
    diagram: Diagram,
    /// The vertex of each node that is shown.
    vertices: Vec<Option<usize>>,
}

impl<'d> Drawing<'d> {
    fn of(grammar: &'d Grammar, world: &'d World, production: &'d Production) -> Diagram {
        let diagram = Diagram { name: production.name.clone(), ..Diagram::default() };
        let mut drawing = Drawing { grammar, world, production, diagram, vertices: vec![None; production.nodes.len()] };
        let sources = grammar.rule(production.rule).sources.len();
        let matched = production.nodes.iter().take_while(|node| matches!(node.way, Way::Anywhere(..) | Way::Trace));
        (0..matched.count()).for_each(|node| _ = drawing.node(node));
        production.conditions.iter().for_each(|condition| drawing.condition("where", "", condition));
        for &rule in &production.forbidden {
            let trace = drawing.diagram.trace("", &grammar.trace_name(rule), Change::Forbidden);
            let roles = grammar.rule(rule).sources.iter().zip(0..sources);
            roles.for_each(|(role, source)| drawing.diagram.edge(trace, &role.name, source, Change::Forbidden));
        }
        production.effects.iter().for_each(|effect| drawing.effect(effect));
        drawing.diagram
    }

    /// Shows a node, with all that it takes to match it.
    fn node(&mut self, index: usize) -> usize {
        if let Some(vertex) = self.vertices[index] {
            return vertex;
        }
        let node = &self.production.nodes[index];
        let from = match &node.way {
            Way::Anywhere(..) | Way::Trace | Way::Value(_) => None,
            Way::Role(_) => Some((0, node.name.to_string())),
            Way::Link(from, feature) => Some((self.node(*from), self.grammar.schema[*feature].name.to_string())),
            Way::Member(targets, _) => Some((0, self.production.nodes[*targets].name.to_string())),
            Way::Image(source) => Some((self.trace_of(*source), "to".into())),
            Way::Target(source, name) => Some((self.trace_of(*source), name.to_string())),
            Way::Among(formula) => {
                self.condition("for", &format!("{} in ", node.name), formula);
                None
            }
        };
        let vertex = match node.way {
            Way::Trace => self.diagram.trace(&node.name, &self.grammar.trace_name(self.production.rule), Change::Kept),
            _ if node.class.is_none() => self.diagram.vertex(&node.name, "", Change::Kept),
            _ => self.diagram.vertex(&node.name, &self.grammar.class_name(node.class), Change::Kept),
        };
        from.into_iter().for_each(|(from, label)| self.diagram.edge(from, &label, vertex, Change::Kept));
        *self.vertices[index].insert(vertex)
    }

    fn trace_of(&mut self, source: usize) -> usize {
        let source = self.node(source);
        let trace = self.diagram.trace("", "Trace", Change::Kept);
        self.diagram.edge(trace, "from", source, Change::Kept);
        trace
    }

    fn condition(&mut self, keyword: &'static str, prefix: &str, formula: &Formula) {
        let text = format!("{prefix}{}", self.text(formula));
        if !self.diagram.conditions.iter().any(|known| known.1 == text) {
            self.diagram.conditions.push((keyword, text));
        }
    }

    /// A formula as it is written. The nodes and the variables that it reads are shown.
    fn text(&mut self, formula: &Formula) -> String {
        let production = self.production;
        for (index, node) in production.nodes.iter().enumerate() {
            match &node.way {
                _ if !node.local.is_some_and(|local| formula.reads(local)) => {}
                Way::Value(value) => match &production.nodes[..index] {
                    [.., Node { way: Way::Value(all), .. }, Node { way: Way::Member(..), .. }] => {
                        self.condition("let", &format!("{} = the corresponding element of ", node.name), all)
                    }
                    _ => self.condition("let", &format!("{} = ", node.name), value),
                },
                _ => _ = self.node(index),
            }
        }
        on_one_line(self.world, formula.span)
    }

    fn variable(&self, local: Local) -> Option<usize> {
        let name = self.production.locals[local.0 as usize];
        self.diagram.vertices.iter().rposition(|vertex| name == vertex.name.as_str())
    }

    fn effect(&mut self, effect: &Effect) {
        let name = |local: &Local| self.production.locals[local.0 as usize];
        match effect {
            Effect::Make { local, class, code, each } => {
                let (name, mut class) = (name(local), self.grammar.class_name(Some(*class)));
                if let Some(each) = each {
                    class = format!("{class}, one for each of {}", self.text(each));
                } else if code.arity > 0 {
                    class = format!("{class}, in place of {}", self.production.nodes[0].name);
                }
                self.diagram.vertex(&name, &class, Change::Created);
            }
            Effect::Let(local, value) => self.condition("let", &format!("{} = ", name(local)), value),
            Effect::Drop(_) => self.diagram.vertices[0].change = Change::Deleted,
            Effect::Trace { roles, .. } => {
                let trace = self.diagram.trace("", &self.grammar.trace_name(self.production.rule), Change::Created);
                for role in roles {
                    match self.variable(*role) {
                        Some(vertex) => self.diagram.edge(trace, &name(role), vertex, Change::Created),
                        None => self.diagram.vertices[trace]
                            .values
                            .push((name(role).to_string(), format!("({})", name(role)))),
                    }
                }
            }
            Effect::Clear(node, feature) => {
                let vertex = self.node(*node);
                self.diagram.vertices[vertex].values.push((feature.to_string(), "null".into()));
            }
            Effect::Assign { node, feature, value, .. } => {
                let (value, vertex) = (format!("({})", self.text(value)), self.node(*node));
                self.diagram.vertices[vertex].values.push((feature.to_string(), value));
            }
            Effect::Connect { node, others, is_reversed, feature, .. } => {
                let (own, other) = (self.node(*node), self.node(*others));
                let (from, to) = if *is_reversed { (other, own) } else { (own, other) };
                self.diagram.edge(from, feature, to, Change::Created);
            }
        }
    }
}

/// ATL's text without its comments and line breaks.
fn on_one_line(world: &World, span: Span) -> String {
    let (text, mut line, mut quote) = (world.text(span), String::new(), None);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('-', None) if characters.peek() == Some(&'-') => {
                while characters.next_if(|&next| next != '\n').is_some() {}
            }
            (_, None) if character.is_whitespace() => line.extend((!line.ends_with(' ')).then_some(' ')),
            ('\\', Some(_)) => line.extend([character].into_iter().chain(characters.next())),
            ('\n', _) => line.push_str("\\n"),
            _ => {
                line.push(character);
                quote = if quote.is_none() {
                    "'\"".contains(character).then_some(character)
                } else {
                    quote.filter(|&open| open != character)
                };
            }
        }
    }
    line
}
