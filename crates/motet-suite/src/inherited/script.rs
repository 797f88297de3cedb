//! An inherited test as it reads for one class: its clauses sorted by their use, and `Current` declared.

use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ir::ModelId;
use motet_model::ClassId;
use motet_notation::Blueprint;
use motet_notation::syntax::{Block, Element, ElementKind, Object, Path, Value, Word};
use motet_ocl::syntax::Expr;
use motet_project::Project;

use super::Heirloom;
use super::calls::{Claim, member_test};
use super::ground::{Ground, joined};
use super::instances::{CURRENT, Instances};
use crate::library::{Expansion, Home};
use crate::stage::Stage;
use crate::syntax::{Clause, ClauseKind, Expect, Given, Test};

pub(super) struct Script<'a> {
    pub ground: &'a Ground,
    pub stage: Stage<'a>,
    /// The file of the clauses that are about the member's run.
    pub home: Home<'a>,
    /// The model that `Current` is in.
    pub model: ModelId,
    pub subjects: Subjects,
    /// The objects that clauses can name, `Current` first.
    pub names: Vec<(Name, ClassId)>,
    /// What bounds the search or the completion.
    pub bounds: Vec<Clause>,
    pub claims: Vec<Claim>,
    /// The call of a program's member that comes before the assertions, with what is expected of it.
    pub first_call: Option<Test>,
}

/// What `Current` stands for.
pub(super) enum Subjects {
    /// One object of a fragment, which is completed once, or with `given any` in every way.
    Fragment {
        blueprint: Blueprint,
        is_searched: bool,
    },
    All(Instances),
}

/// A test's clauses by their use.
#[derive(Default)]
struct Sorted<'a> {
    blocks: Vec<Block>,
    any: Option<Span>,
    assertions: Vec<&'a Expr>,
    assumptions: Vec<&'a Expr>,
    bounds: Vec<Clause>,
    of_call: Vec<(usize, &'a Clause)>,
}

impl<'a> Script<'a> {
    pub fn new(
        project: &'a Project,
        home: Home<'a>,
        ground: &'a Ground,
        test: &'a Heirloom,
        name: &[Name],
    ) -> Result<Self> {
        let (stage, span) = (ground.stage(project), test.check.span);
        let found = ground.class_with_full_name(name);
        let Some((class, model)) = found.and_then(|it| Some((it, ground.model_with(ground.schema()[it].package)?)))
        else {
            return Err(Diagnostic::error(span, format!("`{}` reads no `{}`", ground.name, joined(name))));
        };
        let Sorted { blocks, any, assertions, assumptions, mut bounds, of_call } = Sorted::new(stage, home, test)?;
        let assume = |expr: Expr| Clause { head: expr.span, kind: ClauseKind::Assume(expr) };
        bounds.push(Clause { kind: ClauseKind::Given(None, Given::Any), head: any.unwrap_or(span) });
        let (subjects, names) = if any.is_some() && blocks.is_empty() {
            let instances = Instances::new(stage.setting.models[model.0].name, name, &assumptions);
            bounds.push(assume(instances.exist()));
            (Subjects::All(instances), vec![(CURRENT.into(), class)])
        } else {
            bounds.extend(assumptions.into_iter().cloned().map(assume));
            let declaration = declaration(name, span);
            let expansion = Expansion { blocks: [&declaration].into_iter().chain(&blocks).collect(), fixtures: vec![] };
            let blueprint = stage.blueprint(&expansion, &[model], &[])?;
            let names = blueprint.graph().names().collect();
            (Subjects::Fragment { blueprint, is_searched: any.is_some() }, names)
        };
        let claims: Vec<_> = assertions.into_iter().map(|expr| Claim::new(expr, ground, &names)).collect();
        let member = test.on.filter(|on| ground.callables_of(class, on.name).next().is_some());
        let first_call = match (member, of_call.first()) {
            (None, None) => None,
            (None, Some((_, clause))) => {
                let message = "this clause needs a test `on` a helper, an operation, a template or a rule of a program";
                return Err(Diagnostic::error(clause.head, message));
            }
            (Some(member), None) if Claim::call_it_themselves(&claims, member.name) => None,
            (Some(member), _) => {
                let clauses = of_call.iter().map(|&(_, clause)| clause.clone()).collect();
                Some(member_test(ground, class, member, clauses))
            }
        };
        let home = Home { index: of_call.last().map_or(home.index, |(file, _)| *file), ..home };
        Ok(Script { ground, stage, home, model, subjects, names, bounds, claims, first_call })
    }
}

impl<'a> Sorted<'a> {
    fn new(stage: Stage, home: Home<'a>, test: &'a Heirloom) -> Result<Self> {
        let mut sorted = Sorted::default();
        for (file, clause) in &test.clauses {
            let refusal = |message: &str| Err(Diagnostic::error(clause.head, message));
            match &clause.kind {
                ClauseKind::Given(None, Given::Objects(layers) | Given::Some(layers)) => {
                    let expansion = Home { index: *file, ..home }.expand(layers)?;
                    stage.check_fixtures(&expansion)?;
                    sorted.blocks.extend(expansion.blocks.into_iter().map(with_current_on_top));
                }
                ClauseKind::Given(None, Given::Any) => sorted.any = Some(clause.head),
                ClauseKind::Given(..) => return refusal("a class's test is given objects around `Current`, or `any`"),
                ClauseKind::Assert(expr) => sorted.assertions.push(expr),
                ClauseKind::Assume(expr) => sorted.assumptions.push(expr),
                ClauseKind::Scope(_) | ClauseKind::Seed(_) => sorted.bounds.push(clause.clone()),
                ClauseKind::Expect(_, Expect::Snapshot) => return refusal("a class's test can have no snapshot"),
                ClauseKind::Expect(..) | ClauseKind::With(_) | ClauseKind::Masking(_) | ClauseKind::GivenFiles(_) => {
                    sorted.of_call.push((*file, clause));
                }
                _ => return refusal("this clause cannot stand in a class's test"),
            }
        }
        Ok(sorted)
    }
}

/// `Current: Class {}`
fn declaration(class: &[Name], span: Span) -> Block {
    let mut qualifiers: Vec<_> = class.iter().map(|&name| Word { name, span }).collect();
    let current = Word { name: CURRENT.into(), span };
    let class = Path { model: None, last: qualifiers.pop().unwrap_or(current), qualifiers, span };
    let object = Object { name: Some(current), class, stereotypes: Vec::new(), slots: Vec::new(), span };
    Block { elements: vec![Element { mark: None, kind: ElementKind::Object(object) }], ..Block::empty(span) }
}

/// The notation adds to an earlier object only at the top of a block, so `herd = [Current { … }]` is moved there.
fn with_current_on_top(block: &Block) -> Block {
    fn lift(object: &mut Object, lifted: &mut Vec<Element>) {
        for item in object.slots.iter_mut().flat_map(|slot| &mut slot.items) {
            let Value::Object(inner) = &mut item.value else { continue };
            deeper(|| lift(inner, lifted));
            if inner.name.is_none() && inner.class.simple().is_some_and(|name| name == CURRENT) {
                lifted.push(Element { mark: None, kind: ElementKind::Object((**inner).clone()) });
                item.value = Value::Name(inner.class.clone());
            }
        }
    }
    let (mut block, mut lifted) = (block.clone(), Vec::new());
    for element in &mut block.elements {
        if let ElementKind::Object(object) = &mut element.kind {
            lift(object, &mut lifted);
        }
    }
    block.elements.extend(lifted);
    block
}
