//! The variables and operations that OCL has where a test speaks of generated text.
//!
//! An operation that is written without a receiver gets `self`, which is null, or an implicit iterator.

use motet_base::{Diagnostic, Name, Result};
use motet_ir::CollectionKind::{Sequence, Set};
use motet_ir::{ExprKind, Function, Kinds, Local, Op, Outcome, Runtime, Value};
use motet_model::ecore;
use motet_notation::Scope;
use motet_ocl::library::{BOOLEAN, Library, STRING, Shape, Signature, Typing};
use motet_ocl::syntax::Expr;
use motet_ocl::{Context, Dialect, StaticType};
use motet_text::rdf::Graph;

use super::values::{abridged, collection, describe, file, file_type, part, path_of, plain, string, tuple, tuple_type};
use super::{Generated, documents, tools};
use crate::assertion::Assertion;
use crate::stage::{Scene, Stage};

const ONE: &[Kinds] = &[Kinds::ANY];
const TWO: &[Kinds] = &[Kinds::ANY; 2];
const THREE: &[Kinds] = &[Kinds::ANY; 3];
const FILES: &str = "files";
const TOOL: &str = "generated::tool";

static OPS: &[Op] = &[
    Op::reads("generated::file", TWO, |rt, a| {
        let path = path_of(&a[1])?;
        Ok(file(&path, generated(rt).text(&path)?))
    }),
    Op::pure("generated::contains", TWO, |_, a| {
        let text = part(&a[0], "text").unwrap_or_else(|| a[0].clone());
        Ok(string(&text)?.contains(string(&a[1])?).into())
    }),
    Op::reads("generated::parses", TWO, |rt, a| Ok(generated(rt).parses(&a[0], string(&a[1])?)?.into())),
    Op::reads("generated::elements", TWO, |rt, a| generated(rt).elements(&a[0], string(&a[1])?)),
    Op::pure("generated::attribute", TWO, |rt, a| match part(&a[0], "attributes") {
        Some(Value::Map(attributes)) => Ok(attributes.get(&a[1]).into()),
        _ => Err(rt.mismatch("an XML element", &abridged(&a[0]))),
    }),
    Op::reads("generated::json", TWO, |rt, a| generated(rt).json(&a[0], string(&a[1])?)),
    Op::reads("generated::sql", TWO, |rt, a| generated(rt).rows(a)),
    Op::reads("generated::sql", THREE, |rt, a| generated(rt).rows(a)),
    Op::reads("generated::sqlRejects", TWO, |rt, a| Ok(generated(rt).rejects(a)?.into())),
    Op::reads("generated::sqlRejects", THREE, |rt, a| Ok(generated(rt).rejects(a)?.into())),
    Op::reads("generated::triples", TWO, |rt, a| Ok(documents::triples(generated(rt).graph(&a[1])?.triples()))),
    Op::reads("generated::statedTriples", TWO, |rt, a| {
        Ok(documents::triples(generated(rt).graph(&a[1])?.stated_triples()))
    }),
    Op::reads("generated::ontology", TWO, |rt, a| {
        generated(rt).graph(&a[1])?;
        Ok(tuple(["path"], [path_of(&a[1])?.into()]))
    }),
    Op::reads("generated::classes", ONE, |rt, a| Ok(collection(Set, generated(rt).graph(&a[0])?.classes()))),
    Op::reads("generated::individuals", ONE, |rt, a| Ok(collection(Set, generated(rt).graph(&a[0])?.individuals()))),
    Op::reads("generated::instancesOf", TWO, |rt, a| ask(rt, a, Graph::instances_of)),
    Op::reads("generated::classesOf", TWO, |rt, a| ask(rt, a, Graph::classes_of)),
    Op::reads("generated::directClassesOf", TWO, |rt, a| ask(rt, a, Graph::direct_classes_of)),
    Op::reads("generated::subclassesOf", TWO, |rt, a| ask(rt, a, Graph::subclasses_of)),
    Op::reads("generated::superclassesOf", TWO, |rt, a| ask(rt, a, Graph::superclasses_of)),
    Op::reads("generated::values", THREE, |rt, a| {
        Ok(collection(Set, generated(rt).graph(&a[0])?.values(string(&a[1])?, string(&a[2])?)))
    }),
    Op::reads(TOOL, TWO, |rt, a| generated(rt).tool(string(&a[1])?)),
];

static SIGNATURES: &[Signature] = {
    use Shape::{Any, Collection, String};
    const NAMES: Typing = |_, _| StaticType::collection(Set, StaticType::String);
    const ROWS: Typing = |_, _| StaticType::collection(Sequence, StaticType::collection(Sequence, StaticType::Any));
    &[
        Signature::new("file", &[Any, String], |_, _| file_type()),
        Signature::new("contains parses sqlRejects", &[Any, String], BOOLEAN),
        Signature::new("elements", &[Any, String], |_, _| StaticType::collection(Sequence, documents::element_type())),
        Signature::new("attribute", &[Any, String], STRING),
        Signature::new("json", &[Any, String], |_, _| StaticType::Any),
        Signature::new("sql", &[Any, String], ROWS),
        Signature::new("sql", &[Any, String, Collection], ROWS),
        Signature::new("sqlRejects", &[Any, String, Collection], BOOLEAN),
        Signature::new("triples statedTriples", &[Any, Any], |_, _| {
            StaticType::collection(Set, documents::triple_type())
        }),
        Signature::new("ontology", &[Any, Any], |_, _| tuple_type(["path"], [StaticType::String])),
        Signature::new("classes individuals", &[Any], NAMES),
        Signature::new("instancesOf classesOf directClassesOf subclassesOf superclassesOf", &[Any, String], NAMES),
        Signature::new("values", &[Any, String, String], NAMES),
        Signature::new("tool", &[Any, String], |_, _| tools::tool_type()),
    ]
};

static LIBRARIES: [Library; 1] = [Library { ops: OPS, signatures: SIGNATURES }];

fn generated(runtime: &mut dyn Runtime) -> &mut Generated {
    runtime.state()
}

fn ask(runtime: &mut dyn Runtime, args: &[Value], question: fn(&Graph, &str) -> Vec<String>) -> Outcome {
    Ok(collection(Set, question(generated(runtime).graph(&args[0])?, string(&args[1])?)))
}

/// An assertion about generated text.
pub(crate) struct Check {
    assertion: Assertion,
    /// It names `files`, whose value is a copy of all the text.
    reads_files: bool,
}

impl Check {
    /// With `has_result`, it can name what the tested rule, helper or template gives.
    pub fn new(expr: &Expr, scope: Scope, has_result: bool) -> Result<Self> {
        let own = [
            (FILES, StaticType::collection(Sequence, file_type())),
            ("stdout", StaticType::String),
            ("result", StaticType::String),
        ];
        let own = own.into_iter().take(2 + usize::from(has_result)).map(|(name, ty)| (Name::new(name), ty));
        let named = scope.outer.iter().map(|&(name, class)| (name, StaticType::Object(class)));
        let variables: Vec<_> = named.chain(own).collect();
        let context = Context { self_class: Some(ecore::OBJECT), variables: &variables, setting: Some(scope.setting) };
        let dialect = Dialect { libraries: &LIBRARIES, ..Dialect::PIVOT };
        let function = scope.definitions.compile_in(&dialect, &[], scope.world, expr, &context)?;
        let is_files = |Local(index)| function.locals.get(index as usize).is_some_and(|&name| name == FILES);
        let reads_files = has_part(&function, |part| matches!(*part, ExprKind::Local(local) if is_files(local)));
        Ok(Check { assertion: Assertion::of(function, expr.span, scope.setting, describe)?, reads_files })
    }

    pub fn calls_tools(&self) -> bool {
        has_part(&self.assertion.function, |part| matches!(part, ExprKind::Op { op, .. } if op.name == TOOL))
    }

    /// The failure, unless it holds. The complaints of `generated` are then those of this check.
    pub fn run(&self, stage: Stage, scene: &mut Scene, generated: &mut Generated) -> Result<Option<Diagnostic>> {
        let files = generated.files.iter().filter(|_| self.reads_files);
        let files = collection(Sequence, files.map(|(path, text)| file(path, text)));
        let own = [files, plain(&generated.printed).into(), generated.result.as_deref().map(plain).into()];
        let named = scene.arguments(own);
        generated.complaints.clear();
        self.assertion.check_with(stage, &mut scene.store, &scene.models, &named, generated)
    }

    /// Whether it would hold if no parser and no tool complained.
    pub fn holds_but_for_complaints(&self, stage: Stage, scene: &mut Scene, generated: &mut Generated) -> bool {
        generated.is_lenient = true;
        let holds = matches!(self.run(stage, scene, generated), Ok(None));
        generated.is_lenient = false;
        holds
    }
}

fn has_part(function: &Function, is_it: impl Fn(&ExprKind) -> bool) -> bool {
    let mut found = false;
    function.body.walk(&mut |part| found |= is_it(&part.kind));
    found
}
