//! The notation without OCL. The tests of the test language cover the rest.

mod examples;
mod patterns;
mod printing;

use std::sync::{Arc, LazyLock};

use motet_base::{NoResolver, Result, World};
use motet_formats::Loader;
use motet_ir::{Fault, Metamodel, ModelId, ModelRole, ModelSlot, Setting};
use motet_model::{ResourceId, Schema, Store, ecore};
use motet_notation::syntax::Block;
use motet_notation::{Outside, Scanner, Scope};
use motet_ocl::Definitions;

static ZOO: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Bench::of(Schema::ecore()).read(include_str!("zoo.objects")).unwrap().0.into_schema());

/// One model of the last metamodel of a schema.
struct Bench {
    world: World,
    setting: Setting,
}

impl Bench {
    fn of(schema: Arc<Schema>) -> Self {
        let packages = schema.packages_in(schema.resources().last().unwrap_or(ecore::resource())).collect();
        let metamodels = vec![Metamodel { name: "Zoo".into(), packages, referenced: Vec::new() }];
        let models = vec![ModelSlot { name: "IN".into(), metamodel: 0, role: ModelRole::Source }];
        Bench { world: World::in_memory([]), setting: Setting { schema, metamodels, models } }
    }

    fn zoo() -> Self {
        Self::of(ZOO.clone())
    }

    fn within<T>(&self, world: &World, work: impl FnOnce(Scope, &mut Outside) -> T) -> T {
        let scope = Scope {
            setting: &self.setting,
            world,
            definitions: &Definitions::new(world, self.setting.schema.clone(), &[], &[]).unwrap(),
            models: &[ModelId(0)],
            outer: &[],
        };
        let call = &mut |_: &mut Store, _: &_, _| Err(Fault::error("no OCL here"));
        work(scope, &mut Outside { loader: Loader::new(world, &NoResolver), call, outer: &[] })
    }

    fn block(&self, text: &str) -> Result<Block> {
        Scanner::new(&self.world.add("a.motet", format!("{{{text}}}")), self.world.limits).block()
    }

    /// The model of a file with this text, or the error with its place.
    fn read(&self, text: &str) -> Result<(Store, ResourceId), String> {
        let (world, mut store) = (World::in_memory([("a.objects", text)]), Store::new(self.setting.schema.clone()));
        match self
            .within(&world, |scope, outside| motet_notation::read("a.objects".as_ref(), scope, &mut store, outside))
        {
            Ok((resource, _)) => Ok((store, resource)),
            Err(error) => {
                let (place, help) = (world.location(error.span).unwrap(), error.help.clone().unwrap_or_default());
                Err(format!("{}:{} {}; {help}", place.line, place.column, error.message).trim_end_matches("; ").into())
            }
        }
    }
}
