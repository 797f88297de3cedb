//! A precondition in the object notation.

use motet_base::Name;
use motet_explore::spelling::{self, identifier};
use motet_ir::{ModelId, Setting};
use motet_model::{ClassId, Datum, FeatureKind, Schema};
use motet_notation::outline::{Item, Object, Outline, Slot};

use super::goal::{Demand, Goal};
use super::term::{Operator, Term};
use super::{closure, overflow};

/// How tightly OCL's operators bind. `and` and `or` are kept apart by parentheses.
const LOGICAL: u8 = 1;
const COMPARING: u8 = 2;
const ADDING: u8 = 3;
const MULTIPLYING: u8 = 4;
const NEGATING: u8 = 5;
const ATOMIC: u8 = 6;

struct Printer<'a> {
    goal: &'a Goal,
    schema: &'a Schema,
    /// Its models are the chain's.
    setting: &'a Setting,
    names_models: bool,
    classes: Vec<ClassId>,
    names: Vec<Option<Name>>,
}

/// `names_models` says whether each class needs its model's name before it.
pub fn print(goal: &Goal, setting: &Setting, names_models: bool) -> String {
    let schema = &*setting.schema;
    let classes = goal.nodes.iter().map(|node| covering(schema, &node.classes)).collect();
    let mut printer = Printer { goal, schema, setting, names_models, classes, names: vec![None; goal.nodes.len()] };
    let links = goal.demands.iter().filter(|demand| schema[demand.slot.1].kind != FeatureKind::Containment);
    for node in links.flat_map(Demand::objects) {
        printer.name(node);
    }
    let mut conditions: Vec<_> = (0..goal.nodes.len()).filter_map(|node| printer.class_condition(node)).collect();
    conditions.extend(goal.demands.iter().filter_map(|demand| printer.order_condition(demand)));
    conditions
        .extend(goal.terms.iter().filter(|term| !is_implied(term, &goal.terms)).map(|term| printer.term(term, 0)));
    if let Some((operands, bound)) = overflow::bound(&goal.terms) {
        let each = operands.iter().map(|operand| format!("{}.abs() <= {bound}", printer.term(operand, ATOMIC)));
        conditions.push(each.collect::<Vec<_>>().join(" and "));
    }
    let counts: Vec<_> = closure::groups(schema, &goal.closed).into_iter().map(|group| printer.count(group)).collect();
    conditions.extend(counts.chunks(2).map(|counts| counts.join(" and ")));

    let objects = printer.names.iter().zip(&printer.classes);
    let objects = objects.map(|(&name, &class)| Object { name, class, models: Vec::new() }).collect();
    let slots = goal.demands.iter().map(|demand| {
        let items = demand.items.iter().filter_map(|item| match item {
            Item::Constant(datum) => Some(Item::Constant(datum.clone())),
            Item::Object(node) => Some(Item::Object(*node)),
            Item::Ocl(_) => None,
        });
        Slot { owner: demand.slot.0, feature: demand.slot.1, items: items.collect(), is_open: demand.is_open }
    });
    let model_of = |node: usize| names_models.then(|| setting.models[goal.nodes[node].models[0].0].name.as_str());
    Outline { objects, slots: slots.collect(), conditions }.print(schema, &model_of)
}

/// Whether a condition only says that an attribute is defined, and OCL could not meet some other without that.
fn is_implied(condition: &Term, all: &[Term]) -> bool {
    fn needs(term: &Term, attribute: &Term) -> bool {
        match term.parts() {
            None | Some((Operator::And | Operator::Or | Operator::If, _)) => false,
            Some((operator, args)) => {
                let takes_null = matches!(operator, Operator::Equal | Operator::Not);
                args.iter().any(|arg| arg == attribute && !takes_null || needs(arg, attribute))
            }
        }
    }
    match condition.clone().is(false).parts() {
        Some((Operator::Equal, [attribute, Term::Constant(Datum::Null)])) => all.iter().any(|it| needs(it, attribute)),
        _ => false,
    }
}

/// The class with the fewest subclasses that has all of some.
fn covering(schema: &Schema, classes: &[ClassId]) -> ClassId {
    let above = [classes[0]].into_iter().chain(schema[classes[0]].all_supertypes.iter().copied());
    let covering = above.filter(|&above| classes.iter().all(|&class| schema.conforms(class, above)));
    covering.min_by_key(|&above| schema.subclasses(above).count()).unwrap_or(motet_model::ecore::OBJECT)
}

impl Printer<'_> {
    /// Its class's initial and a number, which no keyword and no feature is likely to be.
    fn name(&mut self, node: usize) -> Name {
        let initial = |node: usize| {
            let mut letters = self.schema[self.classes[node]].name.as_str().chars().filter(char::is_ascii_alphabetic);
            letters.next().unwrap_or('o').to_ascii_lowercase()
        };
        let number = (0..=node).filter(|&other| initial(other) == initial(node)).count();
        let name = Name::new(&format!("{}{number}", initial(node)));
        *self.names[node].insert(name)
    }

    fn class(&self, model: ModelId, class: ClassId) -> String {
        let model = self.names_models.then(|| format!("{}!", identifier(&self.setting.models[model.0].name)));
        model.unwrap_or_default() + &spelling::class(self.schema, class)
    }

    fn count(&self, (model, class): (usize, ClassId)) -> String {
        let is_one =
            |node: &&super::goal::Wanted| node.models[0].0 == model && self.schema.conforms(node.classes[0], class);
        let class = self.class(ModelId(model), class);
        match self.goal.nodes.iter().filter(is_one).count() {
            0 => format!("{class}.allInstances()->isEmpty()"),
            count => format!("{class}.allInstances()->size() = {count}"),
        }
    }

    /// What a node's class is, beyond what is written before its braces.
    fn class_condition(&mut self, node: usize) -> Option<String> {
        let (schema, wanted) = (self.schema, &self.goal.nodes[node]);
        let below = schema.subclasses(self.classes[node]).filter(|&class| !schema[class].is_abstract);
        let others: Vec<_> = below.filter(|class| !wanted.classes.contains(class)).collect();
        let name = (!others.is_empty()).then(|| self.name(node))?;
        let is = |class: &ClassId| format!("{name}.oclIsTypeOf({})", self.class(wanted.models[0], *class));
        Some(match others.len() < wanted.classes.len() {
            true => others.iter().map(|class| format!("not {}", is(class))).collect::<Vec<_>>().join(" and "),
            false => wanted.classes.iter().map(is).collect::<Vec<_>>().join(" or "),
        })
    }

    /// The positions in a list that its brackets do not fix.
    fn order_condition(&mut self, demand: &Demand) -> Option<String> {
        let feature = &self.schema[demand.slot.1];
        let is_needed = if demand.is_open { demand.in_place > 0 } else { !feature.ordered && demand.in_place > 1 };
        let owner = is_needed.then(|| self.name(demand.slot.0))?;
        let list = format!("{owner}.{}", identifier(&feature.name));
        let names: Vec<_> = demand.objects().take(demand.in_place).map(|node| self.name(node).as_str()).collect();
        let places: Vec<_> = names.iter().zip(1..).map(|(name, at)| format!("{list}->at({at}) = {name}")).collect();
        Some(match demand.is_open {
            true => places.join(" and "),
            false => format!("{list}->asSequence() = Sequence{{{}}}", names.join(", ")),
        })
    }

    /// In parentheses if it binds less tightly than `least`.
    fn term(&mut self, term: &Term, least: u8) -> String {
        let (text, level) = match term {
            Term::Constant(datum) => {
                let text = spelling::constant(self.schema, datum);
                let level = if text.starts_with('-') { NEGATING } else { ATOMIC };
                (text, level)
            }
            Term::Attribute((node, feature)) => {
                (format!("{}.{}", self.name(*node), identifier(&self.schema[*feature].name)), ATOMIC)
            }
            Term::Applied(operator, args, _) => motet_base::deeper(|| self.applied(*operator, args)),
        };
        if level < least { format!("({text})") } else { text }
    }

    fn applied(&mut self, operator: Operator, args: &[Term]) -> (String, u8) {
        use Operator::*;
        let (sign, level) = match (operator, args[0].parts()) {
            (Not, Some((inner @ (Equal | Less | AtMost), args))) => return self.comparison(inner, args, false),
            (Equal | Less | AtMost, _) => return self.comparison(operator, args, true),
            (Not, _) => return (format!("not {}", self.term(&args[0], ATOMIC)), NEGATING),
            (If, _) => {
                let [test, then, otherwise] = [0, 1, 2].map(|index| self.term(&args[index], 0));
                return (format!("if {test} then {then} else {otherwise} endif"), NEGATING);
            }
            (And, _) => ("and", LOGICAL),
            (Or, _) => ("or", LOGICAL),
            (Plus | Concat, _) => ("+", ADDING),
            (Minus, _) => ("-", ADDING),
            (Times, _) => ("*", MULTIPLYING),
            (Div, _) => ("div", ATOMIC),
            (Mod, _) => ("mod", ATOMIC),
            (Min, _) => ("min", ATOMIC),
            (Max, _) => ("max", ATOMIC),
            (Abs, _) => ("abs", ATOMIC),
            (Size, _) => ("size", ATOMIC),
            (StartsWith, _) => ("startsWith", ATOMIC),
            (EndsWith, _) => ("endsWith", ATOMIC),
            (Upper, _) => ("toUpperCase", ATOMIC),
            (Lower, _) => ("toLowerCase", ATOMIC),
            (ToInteger, _) => ("toInteger", ATOMIC),
            (ToText, _) => ("toString", ATOMIC),
        };
        if level == ATOMIC {
            let argument = args.get(1).map(|arg| self.term(arg, 0)).unwrap_or_default();
            return (format!("{}.{sign}({argument})", self.term(&args[0], ATOMIC)), ATOMIC);
        }
        let is_mixed = level == LOGICAL && args[0].parts().is_some_and(|(inner, _)| inner != operator);
        (
            format!("{} {sign} {}", self.term(&args[0], level + u8::from(is_mixed)), self.term(&args[1], level + 1)),
            level,
        )
    }

    /// A constant stands on the right.
    fn comparison(&mut self, operator: Operator, args: &[Term], holds: bool) -> (String, u8) {
        let signs = match (operator, holds) {
            (Operator::Equal, true) => ["=", "="],
            (Operator::Equal, false) => ["<>", "<>"],
            (Operator::Less, true) => ["<", ">"],
            (Operator::Less, false) => [">=", "<="],
            (_, true) => ["<=", ">="],
            (_, false) => [">", "<"],
        };
        let first = usize::from(args[0].constant().is_some());
        let [left, right] = [first, 1 - first].map(|index| self.term(&args[index], ADDING));
        (format!("{left} {} {right}", signs[first]), COMPARING)
    }
}
