//! All the OCL of some metamodels, as one unit.

mod annotations;
mod bodies;
mod declared;
mod documents;
mod files;
mod supplement;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use motet_base::{Name, Result, Span, World};
use motet_ir::build::dispatch;
use motet_ir::library::ocl::model::STORED;
use motet_ir::{
    Callee, Candidate, Expr, Function, FunctionId, Invariant, ModelId, Overloads, Purpose, Setting, TypeTest, Unit,
};
use motet_model::{ClassId, FeatureId, PackageId, Schema, Store};

pub use declared::Declaration;
pub use files::imports;
pub use supplement::{Rule, Supplement};

use crate::lower::{Lowerer, SELF};
use crate::members::Members;
use crate::names::Namespace;
use crate::{Dialect, Host, Hosted, StaticType, syntax};

#[derive(Clone)]
pub struct Definitions(Arc<Compiled>);

#[derive(Clone)]
struct Compiled {
    schema: Arc<Schema>,
    packages: Vec<PackageId>,
    members: Members,
    unit: Unit,
}

/// What an expression on its own can name.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub self_class: Option<ClassId>,
    pub variables: &'a [(Name, StaticType)],
    /// Where type names are looked up. `IN!Step` is one model's class, and a bare name is that of every model which has
    /// it. Without a setting, they are looked up in the definitions' packages.
    pub setting: Option<&'a Setting>,
}

impl Definitions {
    /// Compiles the annotations of `packages`, and the Complete OCL `files` with those that they import.
    pub fn new(world: &World, schema: Arc<Schema>, packages: &[PackageId], files: &[PathBuf]) -> Result<Self> {
        Self::supplemented(world, schema, packages, files, None)
    }

    /// As [`Definitions::new`], on top of OCL that comes with motet.
    pub fn supplemented(
        world: &World,
        schema: Arc<Schema>,
        packages: &[PackageId],
        files: &[PathBuf],
        supplement: Option<Supplement>,
    ) -> Result<Self> {
        let packages = with_subpackages(&schema, packages);
        let files = files::load(world, files)?;
        let store = Store::new(schema.clone());
        let mut builder = Builder {
            world,
            store: &store,
            packages: &packages,
            members: Members::default(),
            unit: Unit::default(),
            derivations: BTreeMap::new(),
            dialect: &Dialect::PIVOT,
            supplied: 0,
        };
        let listing = supplement.as_ref().map_or(Ok(Vec::new()), |supplement| builder.supplement(supplement))?;
        // Every member is declared before any body is lowered, since bodies call each other in any order.
        let operations = builder.declare_operations();
        let contexts = builder.declare_documents(&files)?;
        builder.lower_annotations(&operations);
        supplement.iter().for_each(|supplement| builder.lower_rules(&supplement.invariants));
        contexts.iter().try_for_each(|context| builder.lower_context(context))?;
        let (members, mut unit) = builder.finish();
        supplement::export_as_lists(&mut unit, &listing);
        Ok(Definitions(Arc::new(Compiled { schema, packages, members, unit })))
    }

    /// Lets other languages call the operations that `def` adds in some places, as they call a metamodel's own.
    pub fn offering(mut self, is_offered: impl Fn(Span) -> bool) -> Self {
        let Compiled { schema, members, unit, .. } = &*self.0;
        let offered = members.exported(schema, |member| {
            let is_def = member.declaration.is_none() && member.parameters.is_some() && !member.is_static;
            is_def && member.function.is_some_and(|function| is_offered(unit[function].span))
        });
        if !offered.is_empty() {
            Arc::make_mut(&mut self.0).unit.operations.extend(offered);
        }
        self
    }

    /// The constraints, derivations and operations.
    pub fn unit(&self) -> &Unit {
        &self.0.unit
    }

    /// Starts a function of another language. Names of types are looked up in `packages`, in their order. The function
    /// belongs in a unit that starts with the functions of [`Definitions::unit`].
    pub fn hosted<'a>(
        &'a self,
        store: &'a Store,
        packages: &'a [PackageId],
        dialect: &'a Dialect,
        host: &'a dyn Host,
    ) -> Hosted<'a> {
        Hosted::new(Lowerer::new(store, &self.0.members, in_order(store.schema(), packages), dialect, None), host)
    }

    /// A type as such a function would see it.
    pub fn resolve(&self, packages: &[PackageId], written: &syntax::TypeRef) -> Result<StaticType> {
        in_order(&self.0.schema, packages).resolve(written)
    }

    /// An expression as a function of `self` and then the variables, to be called with [`Definitions::unit`].
    pub fn compile(&self, world: &World, expr: &syntax::Expr, context: &Context) -> Result<Function> {
        self.compile_in(&Dialect::PIVOT, &[], world, expr, context)
    }

    /// As [`Definitions::compile`], in any dialect. A bare name of a class that any of `models` has means theirs alone.
    pub fn compile_in(
        &self,
        dialect: &Dialect,
        models: &[ModelId],
        world: &World,
        expr: &syntax::Expr,
        context: &Context,
    ) -> Result<Function> {
        let Context { self_class, variables, setting } = *context;
        let schema = setting.map_or(&self.0.schema, |setting| &setting.schema);
        let home = self_class.filter(|_| setting.is_none()).map(|class| schema[class].package);
        let names = Namespace { home, setting, preferred: models, ..Namespace::new(schema, &self.0.packages) };
        let store = Store::new(schema.clone());
        let mut lowerer = Lowerer::new(&store, &self.0.members, names, dialect, self_class.map(StaticType::Object))
            .with_parameters(variables);
        let body = motet_base::with_room(world.limits.nesting, || lowerer.lower(expr))?;
        Ok(lowerer.finish(Purpose::Main, "", body.expr, expr.span))
    }
}

fn in_order<'a>(schema: &'a Schema, packages: &'a [PackageId]) -> Namespace<'a> {
    Namespace { is_classic: true, ..Namespace::new(schema, packages) }
}

fn with_subpackages(schema: &Schema, packages: &[PackageId]) -> Vec<PackageId> {
    let outwards = |package: PackageId| std::iter::successors(Some(package), |&package| schema[package].parent);
    schema.packages().filter(|&package| outwards(package).any(|outer| packages.contains(&outer))).collect()
}

struct Builder<'a> {
    world: &'a World,
    /// Holds only the metamodels.
    store: &'a Store,
    packages: &'a [PackageId],
    members: Members,
    unit: Unit,
    /// How each class that says so derives a feature, in the order written.
    derivations: BTreeMap<FeatureId, Vec<(ClassId, FunctionId)>>,
    dialect: &'static Dialect,
    /// The functions before this one are a supplement's.
    supplied: usize,
}

impl<'a> Builder<'a> {
    fn schema(&self) -> &'a Schema {
        self.store.schema()
    }

    fn names(&self, home: Option<PackageId>) -> Namespace<'a> {
        Namespace { home, ..Namespace::new(self.schema(), self.packages) }
    }

    fn lowerer<'b>(&'b self, names: Namespace<'b>, self_type: Option<StaticType>) -> Lowerer<'b> {
        Lowerer::new(self.store, &self.members, names, self.dialect, self_type)
    }

    fn add_invariant(&mut self, class: ClassId, check: Function, severity: motet_base::Severity) {
        let (name, span) = (Name::new(&check.name), check.span);
        let invariant = Invariant { name, span, severity, lazy: false, check: self.unit.add(check) };
        match self.unit.constraints.contexts.last_mut() {
            Some(context) if context.class == Some(class) => context.invariants.push(invariant),
            _ => {
                let context = motet_ir::Context { class: Some(class), guard: None, invariants: vec![invariant] };
                self.unit.constraints.contexts.push(context);
            }
        }
    }

    fn add_derivation(&mut self, class: ClassId, feature: FeatureId, function: Function) {
        self.derivations.entry(feature).or_default().push((class, self.unit.add(function)));
    }

    fn finish(mut self) -> (Members, Unit) {
        let schema = self.schema();
        for (feature, mut ways) in self.derivations {
            // A subclass's derivation comes before its superclass's, and a later one before an earlier.
            ways.reverse();
            ways.sort_by_key(|&(class, _)| Reverse(schema[class].all_supertypes.len()));
            let function = match ways[0] {
                (class, only) if class == schema[feature].owner => only,
                _ => self.unit.add(by_class(schema[feature].name, &ways)),
            };
            self.unit.derivations.insert(feature, function);
        }
        self.unit.operations = self.members.exported(schema, |member| member.declaration.is_some());
        (self.members, self.unit)
    }
}

/// Derives a feature as the first class that fits the object does, and otherwise reads what is stored.
fn by_class(name: Name, ways: &[(ClassId, FunctionId)]) -> Function {
    let candidate =
        |&(class, function)| Candidate { tests: vec![TypeTest::KindOf(class)], callee: Callee::Function(function) };
    let overloads = Overloads { name, candidates: ways.iter().map(candidate).collect(), otherwise: &STORED }.into();
    let body = dispatch(overloads, [Expr::local(SELF, Span::NONE)], Span::NONE);
    Function::new(Purpose::Glue, &name, 1, vec!["self".into()], body)
}
