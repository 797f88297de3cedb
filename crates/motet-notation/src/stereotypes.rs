//! `<<stereotypes>>`. Each is an object of its own, an application, which refers to the element that it is written on.

use motet_base::{Diagnostic, Result};
use motet_model::{ClassId, Schema};

use crate::Scope;
use crate::graph::{Flaw, Item, Node, Slot, Term, Variable};
use crate::scope::{Found, add_hit};
use crate::sketch::a;
use crate::syntax::{Path, Reason};

impl Scope<'_> {
    /// Looks a stereotype up in the profiles of the scope's models, by its class's name or by its own.
    pub(crate) fn stereotype(&self, path: &Path) -> Result<Result<Found, Flaw>> {
        let schema = &self.setting.schema;
        let plain: String = path.last.name.chars().filter(|&c| c.is_alphanumeric() || c == '_').collect();
        let qualifiers: Vec<_> = path.qualifiers.iter().map(|word| word.name).collect();
        let (mut known, mut hits) = (Vec::new(), Vec::<Found>::new());
        for &model in self.models {
            for package in self.setting.metamodel_of(model).all_packages() {
                for (class, _) in schema.stereotypes_in(package) {
                    known.push(schema[class].name);
                    if schema[class].name == plain.as_str() && schema.path_of(package).ends_with(&qualifiers) {
                        add_hit(&mut hits, class, model);
                    }
                }
            }
        }
        if hits.len() > 1 {
            return Err(self.ambiguous(path, &hits));
        }
        Ok(hits.pop().ok_or_else(|| {
            let error = Diagnostic::error(path.span, format!("there is no stereotype `{path}`"))
                .with_help("name its profile under `profiles` of the metamodel in motet.toml");
            Flaw::unknown(error.suggesting(&path.last.name, known))
        }))
    }
}

/// The link from each application to its element. An application that cannot have that link becomes a flaw.
pub(crate) fn base_slots(schema: &Schema, nodes: &mut [Node]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for index in 0..nodes.len() {
        let Node { applied_to: Some(element), class: Ok(stereotype), gate, head: span, .. } = nodes[index] else {
            continue;
        };
        let Ok(class) = nodes[element].class else { continue };
        let Some(base) = schema.base_for(stereotype, class) else {
            let message = format!(
                "`{}` is for {}, not for {}",
                schema[stereotype].name,
                extended(schema, stereotype),
                a(schema[class].name)
            );
            nodes[index].class = Err(Flaw::new(Reason::Type, span, message));
            continue;
        };
        let items = vec![Item { term: Ok(Term::Named(Variable::Node(element))), gate, span }];
        slots.push(Slot {
            owner: Some(index),
            feature: Ok(base),
            items,
            open: None,
            is_link: false,
            gate,
            layer: 0,
            span,
        });
    }
    slots
}

fn extended(schema: &Schema, stereotype: ClassId) -> String {
    let bases = schema.stereotype(stereotype).into_iter().flat_map(|it| &it.bases);
    bases.map(|&base| a(schema.name_of(schema[base].ty))).collect::<Vec<_>>().join(" or ")
}

/// A tag whose type is a stereotype takes an application, which is named by its element.
pub(crate) fn application_for(
    schema: &Schema,
    nodes: &[Node],
    wanted: Option<ClassId>,
    variable: Variable,
) -> Variable {
    let fits =
        |node: &Node| node.class.as_ref().ok().zip(wanted).is_some_and(|(&own, wanted)| schema.conforms(own, wanted));
    let is_meant = |node: &Node| node.applied_to.is_some() && node.applied_to == variable.node() && fits(node);
    let takes_one = wanted.is_some_and(|class| schema.stereotype(class).is_some());
    takes_one.then(|| nodes.iter().position(is_meant)).flatten().map_or(variable, Variable::Node)
}
