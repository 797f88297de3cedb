//! Looking up the names of a draft.

use std::cell::Cell;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::ExprKind;
use motet_model::{ClassId, Classifier, DataKind, DataTypeId, Datum, FeatureId, Schema, ecore};
use motet_ocl::syntax::{self as ocl, Expr};

use crate::Scope;
use crate::draft::{self, Draft, SlotKind, title_of};
use crate::graph::{Flaw, Formula, Graph, Item, Node, Slot, Term, Variable};
use crate::sketch::a;
use crate::stereotypes::{application_for, base_slots};
use crate::strings::quote;
use crate::syntax::{self, Path, Reason, Value, Word};

/// Looking for a near name takes a pass over all names, so only the first unknown objects get one.
const MOST_SUGGESTIONS: usize = 100;

impl Draft<'_> {
    /// Unknown names and values of the wrong type stay in the graph as flaws, since a negative example may want them.
    pub fn resolve(&self, scope: Scope) -> Result<Graph> {
        let mut nodes = self.nodes.iter().map(|node| resolve_node(node, scope)).collect::<Result<Vec<_>>>()?;
        let bases = base_slots(&scope.setting.schema, &mut nodes);
        let resolver =
            Resolver { draft: self, scope, schema: &scope.setting.schema, nodes: &nodes, unknowns: Cell::new(0) };
        let mut slots = self.slots.iter().map(|slot| resolver.slot(slot)).collect::<Result<Vec<_>>>()?;
        let schema = resolver.schema;
        slots.extend(bases);
        let is_settable =
            |&it: &FeatureId| schema[it].is_written_through() || schema.is_uml(schema[it].owner) && !schema[it].derived;
        let settable =
            slots.iter().filter_map(|slot| slot.feature.as_ref().ok().copied()).filter(is_settable).collect();
        let conditions = self.conditions.iter().map(|expr| resolver.formula(expr)).collect::<Result<_>>()?;
        let marks = self.marks.iter().map(|marked| (marked.mark.kind, marked.outer)).collect();
        Ok(Graph { nodes, slots, marks, conditions, settable, span: self.span })
    }
}

fn resolve_node(node: &draft::Node, scope: Scope) -> Result<Node> {
    let object = node.object;
    let found = if node.applied_to.is_some() { scope.stereotype(&object.class) } else { scope.class(&object.class) };
    let (class, mut models) = match found? {
        Ok((class, models)) => (Ok(class), models),
        Err(flaw) => (Err(flaw), Vec::new()),
    };
    if node.within.is_some() && object.class.model.is_none() {
        models.clear();
    }
    let (name, title) = (object.name.map(|word| word.name), title_of(object));
    Ok(Node {
        name,
        title,
        class,
        models,
        gate: node.gate,
        within: node.within,
        applied_to: node.applied_to,
        span: object.span,
        head: object.head(),
    })
}

struct Resolver<'a> {
    draft: &'a Draft<'a>,
    scope: Scope<'a>,
    schema: &'a Schema,
    nodes: &'a [Node],
    /// How many unknown objects were named so far.
    unknowns: Cell<usize>,
}

impl Resolver<'_> {
    fn slot(&self, slot: &draft::Slot) -> Result<Slot> {
        let (gate, layer) = (slot.gate, slot.layer);
        match &slot.kind {
            SlotKind::Feature { owner, written, items } => {
                let class = self.class_of(Variable::Node(*owner)).ok_or(None);
                if let Some((map, entries)) = class.as_ref().ok().and_then(|&class| self.mixed_text(class, written)) {
                    let items = entries.into_iter().zip(items).map(|(entry, item)| Item {
                        term: Ok(Term::Constant(entry)),
                        gate: item.gate,
                        span: item.written.span,
                    });
                    let (items, open, span) = (items.collect(), written.open, written.span);
                    return Ok(Slot {
                        owner: Some(*owner),
                        feature: Ok(map),
                        items,
                        open,
                        is_link: false,
                        gate,
                        layer,
                        span,
                    });
                }
                let feature = class.and_then(|class| self.feature(class, written.feature).map_err(Some));
                let known = feature.iter().flat_map(|&feature| items.iter().map(move |item| (feature, item)));
                let item = |(feature, item): (_, &draft::Item)| {
                    Ok(Item { term: self.term(feature, item)?, gate: item.gate, span: item.written.span })
                };
                let items = known.map(item).collect::<Result<_>>()?;
                let syntax::Slot { open, span, .. } = **written;
                Ok(Slot { owner: Some(*owner), feature, items, open, is_link: false, gate, layer, span })
            }
            SlotKind::Link(from, to) => {
                let span = from.span.to(to.span);
                let owner = self.draft.names.get(&from.name).copied();
                let target = self.variable(*to);
                let feature = match (owner, &target) {
                    (None, _) => Err(Some(self.unknown_object(*from))),
                    (Some(owner), Ok(target)) => self.link(owner, *target, span)?,
                    (Some(_), Err(_)) => Err(None),
                };
                let items = vec![Item { term: target.map(Term::Named), gate, span }];
                Ok(Slot { owner, feature, items, open: Some(span), is_link: true, gate, layer, span })
            }
        }
    }

    fn class_of(&self, variable: Variable) -> Option<ClassId> {
        match variable {
            Variable::Node(node) => self.nodes[node].class.as_ref().ok().copied(),
            Variable::Outer(index) => Some(self.scope.outer[index].1),
        }
    }

    fn feature(&self, class: ClassId, word: Word) -> Result<FeatureId, Flaw> {
        let class = &self.schema[class];
        class.feature(word.name).ok_or_else(|| {
            let error = Diagnostic::error(word.span, format!("`{}` has no feature `{}`", class.name, word.name));
            Flaw::unknown(error.suggesting(&word.name, class.features.iter().map(|&known| self.schema[known].name)))
        })
    }

    /// A class's feature map and entries for it, if a slot such as `text = "…"` is the text of XML's mixed content.
    fn mixed_text(&self, class: ClassId, slot: &syntax::Slot) -> Option<(FeatureId, Vec<Datum>)> {
        let (schema, name) = (self.schema, slot.feature.name);
        let is_lacking = schema[class].feature(name).is_none();
        let map =
            schema[class].features.iter().copied().find(|&feature| is_lacking && is_outer_map(schema, feature))?;
        let root = schema.classifier_in(schema.package_at(ecore::XML_TYPE_NS_URI)?, "XMLTypeDocumentRoot")?;
        let Classifier::Class(root) = root else { return None };
        let member = schema[root].feature(name)?;
        let entry = |item: &syntax::Item| match &item.value {
            Value::String(text) => Some(Datum::Entry((member, text.clone().into()).into())),
            _ => None,
        };
        Some((map, slot.items.iter().map(entry).collect::<Option<_>>()?))
    }

    /// The one reference that fits.
    fn link(&self, owner: usize, target: Variable, span: Span) -> Result<Result<FeatureId, Option<Flaw>>> {
        let Some((from, to)) = self.class_of(Variable::Node(owner)).zip(self.class_of(target)) else {
            return Ok(Err(None));
        };
        let schema = self.schema;
        let fits = |&feature: &FeatureId| {
            !schema[feature].derived && schema[feature].class().is_some_and(|class| schema.conforms(to, class))
        };
        let ends = format!("from {} to {}", a(schema[from].name), a(schema[to].name));
        match schema[from].features.iter().copied().filter(fits).collect::<Vec<_>>().as_slice() {
            [] => Ok(Err(Some(Flaw::new(Reason::Type, span, format!("no reference leads {ends}"))))),
            [only] => Ok(Ok(*only)),
            several => {
                let names: Vec<_> = several.iter().map(|&feature| format!("`{}`", schema[feature].name)).collect();
                Err(Diagnostic::error(span, format!("{} references lead {ends}", several.len()))
                    .with_help(format!("write it as a slot: {}", names.join(" or "))))
            }
        }
    }

    fn variable(&self, word: Word) -> Result<Variable, Flaw> {
        let outer = || self.scope.outer.iter().position(|outer| outer.0 == word.name).map(Variable::Outer);
        let own = self.draft.names.get(&word.name).copied().map(Variable::Node);
        own.or_else(outer).ok_or_else(|| self.unknown_object(word))
    }

    fn unknown_object(&self, word: Word) -> Flaw {
        let known = self.draft.names.keys().copied().chain(self.scope.outer.iter().map(|outer| outer.0));
        let error = Diagnostic::error(word.span, format!("no object here is named `{}`", word.name));
        self.unknowns.set(self.unknowns.get() + 1);
        Flaw::unknown(if self.unknowns.get() > MOST_SUGGESTIONS { error } else { error.suggesting(&word.name, known) })
    }

    fn term(&self, feature: FeatureId, item: &draft::Item) -> Result<Result<Term, Flaw>> {
        let (schema, span) = (self.schema, item.written.span);
        let data_type = schema[feature].data_type();
        let kind = data_type.map(|data_type| schema[data_type].kind);
        let takes_objects = matches!(kind, None | Some(DataKind::Any));
        let wrong = |found: &str| Flaw::new(Reason::Type, span, cannot_hold(schema, feature, found));
        let constant = |datum: Option<Datum>, found: &str| datum.map(Term::Constant).ok_or_else(|| wrong(found));
        Ok(match (&item.written.value, item.node, data_type) {
            (Value::Ocl(expr), ..) => Ok(Term::Formula(self.formula(expr)?)),
            (_, Some(node), _) if takes_objects => Ok(Term::Named(Variable::Node(node))),
            (Value::Object(_), ..) => Err(wrong("an object")),
            (Value::Elsewhere(uri), ..) if takes_objects => Ok(Term::Elsewhere(uri.clone())),
            (Value::Elsewhere(_), ..) => Err(wrong("an object")),
            (Value::Name(path), _, Some(id)) if kind == Some(DataKind::Enum) => self.literal(id, path),
            (Value::Name(path), ..) => match path.simple().map(|_| self.variable(path.last)) {
                Some(variable) if takes_objects => {
                    variable.map(|it| Term::Named(application_for(schema, self.nodes, schema[feature].class(), it)))
                }
                Some(Err(flaw)) if kind == Some(DataKind::String) => {
                    let help = format!("a string takes quotes: {}", quote(&path.last.name));
                    Err(Flaw::unknown(flaw.diagnostic.with_help(help)))
                }
                Some(Err(flaw)) => Err(flaw),
                _ => Err(wrong(&format!("`{path}`"))),
            },
            (Value::Null, ..) => constant(data_type.map(|_| Datum::Null), "`null` in a list"),
            (Value::String(text), ..) => constant(data_type.and_then(|id| schema.parse(id, text)), &quote(text)),
            (Value::Number(digits), ..) => constant(data_type.and_then(|id| number(schema, id, digits)), digits),
            (Value::Bool(truth), ..) => {
                let datum = match kind {
                    Some(DataKind::Bool | DataKind::Any) => Some(Datum::Bool(*truth)),
                    Some(DataKind::Enum | DataKind::Opaque) => {
                        data_type.and_then(|id| schema.parse(id, &truth.to_string()))
                    }
                    _ => None,
                };
                constant(datum, &format!("`{truth}`"))
            }
        })
    }

    fn literal(&self, enumeration: DataTypeId, path: &Path) -> Result<Term, Flaw> {
        let (schema, name) = (self.schema, path.last.name);
        let enumeration = &schema[enumeration];
        let is_of_it = path.qualifiers.last().is_none_or(|qualifier| qualifier.name == enumeration.name);
        let literals = || enumeration.literals.iter().copied();
        let found = literals().find(|&literal| is_of_it && schema[literal].name == name);
        found.map(|literal| Term::Constant(literal.into())).ok_or_else(|| {
            let error = Diagnostic::error(path.span, format!("`{}` has no literal `{path}`", enumeration.name));
            Flaw::unknown(error.suggesting(&name, literals().map(|literal| schema[literal].name)))
        })
    }

    /// Its parameters are only the objects that it mentions, so that its size does not grow with the model's.
    fn formula(&self, expr: &Expr) -> Result<Formula> {
        let mut mentioned: Vec<_> =
            names_in(expr).iter().filter_map(|name| self.draft.names.get(name).copied()).collect();
        mentioned.sort();
        mentioned.dedup();
        // An error may suggest any object's name.
        self.formula_over(expr, mentioned).or_else(|_| self.formula_over(expr, 0..self.nodes.len()))
    }

    fn formula_over(&self, expr: &Expr, nodes: impl IntoIterator<Item = usize>) -> Result<Formula> {
        let outer = self.scope.outer.iter().enumerate().map(|(index, outer)| (outer.0, Variable::Outer(index)));
        let own = nodes.into_iter().filter_map(|node| Some((self.nodes[node].name?, Variable::Node(node))));
        let unhidden = outer.filter(|(name, _)| !self.draft.names.contains_key(name));
        let typed = |(name, variable): (Name, _)| Some(((name, self.class_of(variable)?), variable));
        let (parameters, variables): (Vec<_>, Vec<_>) = unhidden.chain(own).filter_map(typed).unzip();
        let function = Scope { outer: &parameters, ..self.scope }.compile(expr, &[])?;
        let variables: Vec<_> = std::iter::once(None).chain(variables.into_iter().map(Some)).collect();
        let mut arguments = vec![None; variables.len()];
        function.body.walk(&mut |part| {
            if let ExprKind::Local(local) = part.kind
                && let Some(argument) = arguments.get_mut(local.0 as usize)
            {
                *argument = variables[local.0 as usize];
            }
        });
        Ok(Formula { function: function.into(), arguments, span: expr.span })
    }
}

/// All that may be a variable in some OCL.
fn names_in(expr: &Expr) -> Vec<Name> {
    let mut copy = expr.clone();
    let (mut names, mut pending) = (Vec::new(), vec![&mut copy]);
    while let Some(part) = pending.pop() {
        if let ocl::ExprKind::Name(path) = &part.kind {
            // `_x` may be an escape for `x`.
            names.extend(
                [Some(path.last.name), path.last.name.strip_prefix('_').and_then(Name::existing)].iter().flatten(),
            );
        }
        pending.extend(part.children_mut());
    }
    names
}

/// Whether a feature is a feature map that is not itself part of one.
pub(crate) fn is_outer_map(schema: &Schema, feature: FeatureId) -> bool {
    schema[feature].group.is_none() && schema[feature].data_type().is_some_and(|id| schema[id].kind == DataKind::Entry)
}

/// A number as a value of a data type, if the type has it.
pub(crate) fn number(schema: &Schema, data_type: DataTypeId, digits: &str) -> Option<Datum> {
    match schema[data_type].kind {
        DataKind::Any => {
            let whole = digits.parse().map(Datum::Int).or_else(|_| digits.parse().map(Datum::Long));
            whole.or_else(|_| digits.parse().map(Datum::Double)).ok()
        }
        DataKind::Char => digits.parse().map(Datum::Char).ok(),
        DataKind::String | DataKind::Bool | DataKind::Date | DataKind::Bytes | DataKind::Enum | DataKind::Entry => None,
        _ => schema.parse(data_type, digits),
    }
}

/// Says that a value is not of a feature's type.
pub(crate) fn cannot_hold(schema: &Schema, feature: FeatureId, found: &str) -> String {
    format!("`{}` takes {}, not {found}", schema[feature].name, a(schema.name_of(schema[feature].ty)))
}
