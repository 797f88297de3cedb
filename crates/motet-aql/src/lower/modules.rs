//! Templates and queries as functions, and which of them a call can see.
//!
//! A module's calls run the overrides of whichever module it was entered through: the main one, or one that is imported.
//! So a service is lowered once for each such module that reaches it, and no call has to look that up as it runs.

use motet_acceleo::code::{after, apply, call, declare, for_each, local, null, type_value};
use motet_acceleo::syntax::Visibility;
use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::library::acceleo::text::TEXT;
use motet_ir::library::aql::calls::OTHER;
use motet_ir::library::aql::model::ALL_INSTANCES;
use motet_ir::{
    Callee, Candidate, Expr, Fault, FaultKind, Function, FunctionId, Kinds, ModelId, Overloads, Purpose, Type,
    TypeTest, Unit,
};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::calls::{Choice, Site};
use crate::program::{Class, MAIN, ModuleId};
use crate::syntax::{Body, Service};
use crate::types::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    entered: ModuleId,
    /// `entered`, or one that it extends.
    module: ModuleId,
}

/// A service, by its position in its module.
pub(super) type Instance = (Place, usize);

const START: Place = Place { entered: MAIN, module: MAIN };

impl<'a> Lowerer<'a> {
    /// A unit that runs each main template, or the one named, on every object of its parameter's type.
    pub fn generator(mut self) -> Result<Unit> {
        let (services, main) = (&self.program.modules[MAIN].syntax.services, self.options.main);
        let is_entry = |service: &Service| match service.body {
            Body::Template { is_main, .. } => main.map_or(is_main, |main| service.name == main),
            Body::Query { .. } => false,
        };
        let mut runs = Vec::new();
        for (index, service) in services.iter().enumerate().filter(|(_, service)| is_entry(service)) {
            let (element, (_, ty)) = (self.temporary(), self.types.resolve(&service.parameters[0].1)?);
            let source =
                apply(&ALL_INSTANCES, [type_value(Type { models: vec![ModelId(0)], ..ty }.into(), Span::NONE)]);
            let body = call(self.instance((START, index)), vec![local(element)], Span::NONE);
            runs.push(for_each(source, element, body));
        }
        // A module without one can still be tested.
        runs.extend(
            runs.is_empty().then(|| Expr::fail(Fault::new(FaultKind::BadInput, self.no_entry(main)), Span::NONE)),
        );
        let main = self.function(Purpose::Main, "", 0, after(runs, null()));
        self.unit.main = Some(self.unit.add(main));
        self.offer_services();
        self.finish()
    }

    fn no_entry(&self, main: Option<&str>) -> Diagnostic {
        let module = &self.program.modules[MAIN];
        let path = module.path.display();
        match main {
            Some(name) => Diagnostic::plain(format!("`{path}` has no template `{name}`"))
                .suggesting(name, module.syntax.services.iter().map(|service| service.name.as_str())),
            None => Diagnostic::plain(format!("`{path}` has no main template"))
                .with_help("put `[comment @main/]` before one, or name it with `--main`"),
        }
    }

    /// Lets tests call what the main module can.
    fn offer_services(&mut self) {
        self.place = Some(START);
        let mut offered = FxHashSet::default();
        let signatures = self.program.services().map(|service| (service.name, service.parameters.len()));
        for (name, arity) in signatures.filter(|&signature| offered.insert(signature)) {
            let site = Site { name, is_super: false, args: vec![Ty::Any; arity], span: Span::NONE };
            let candidates = self.module_services(&site).candidates;
            if !candidates.is_empty() {
                self.unit.operations.push(Overloads { name, candidates, otherwise: &OTHER }.into());
            }
        }
    }

    /// Lowers all that has been called so far, and what nothing calls.
    fn finish(mut self) -> Result<Unit> {
        let imported = self.program.modules.iter().flat_map(|module| module.imports.iter().copied());
        for entered in [MAIN].into_iter().chain(imported) {
            for module in self.program.lineage(entered) {
                for index in 0..self.program.modules[module].syntax.services.len() {
                    self.instance((self.place_of(entered, module, START), index));
                }
            }
        }
        while let Some(instance) = self.pending.pop() {
            let function = self.service(instance)?;
            self.unit.define(self.instances[&instance], function);
        }
        Ok(self.unit)
    }

    fn instance(&mut self, instance: Instance) -> FunctionId {
        *self.instances.entry(instance).or_insert_with(|| {
            self.pending.push(instance);
            self.unit.declare()
        })
    }

    fn syntax(&self, (place, index): Instance) -> &'a Service {
        &self.program.modules[place.module].syntax.services[index]
    }

    fn service(&mut self, instance: Instance) -> Result<Function> {
        let service = self.syntax(instance);
        self.place = Some(instance.0);
        for (name, ty) in &service.parameters {
            self.scopes.declare(*name, self.types.resolve(ty)?.0);
        }
        let (purpose, body) = match &service.body {
            Body::Query { value, .. } => (Purpose::Helper, self.settled(value).expr),
            Body::Template { block, post: None, .. } => (Purpose::Template, self.template(block)),
            Body::Template { block, post: Some(post), .. } => {
                let (text, held) = (self.template(block), self.scopes.declare(Name::new("self"), Ty::STRING));
                let treated = Expr::op(&TEXT, [self.expr(post).expr], post.span);
                (Purpose::Template, after(vec![declare(held, text)], treated))
            }
        };
        Ok(Function { span: service.span, ..self.function(purpose, &service.name, service.parameters.len(), body) })
    }

    /// Where code runs that a caller reaches in `module`, through an import of `entered`.
    fn place_of(&self, entered: ModuleId, module: ModuleId, caller: Place) -> Place {
        let stays = self.program.lineage(caller.entered).any(|ancestor| ancestor == module);
        Place { entered: if stays { caller.entered } else { entered }, module }
    }

    /// The classes that the module at hand imports.
    pub(super) fn java_classes(&self) -> &'a [Class] {
        self.place.map_or(&[], |place| &self.program.modules[place.module].classes)
    }

    pub(super) fn module_services(&mut self, site: &Site) -> Choice {
        let (mut choice, schema) = (Choice::default(), self.types.schema);
        for instance in self.place.map(|place| self.visible(place, site)).unwrap_or_default() {
            let service = self.syntax(instance);
            let params = service.parameters.iter().map(|(_, ty)| self.types.resolve(ty));
            // An unknown type is reported when its service is lowered.
            let Ok(params) = params.collect::<Result<Vec<_>>>() else { continue };
            if params.iter().zip(&site.args).all(|((param, _), arg)| param.kinds().intersects(arg.kinds())) {
                let declared = if let Body::Query { ty, .. } = &service.body { Some(ty) } else { None };
                choice.results.push(declared.map_or(Ty::STRING, |ty| self.types.expected(ty)));
            }
            let test = |((param, ty), arg): ((Ty, Type), &Ty)| match arg.null_fits(schema, &param) {
                true => TypeTest::Either(vec![ty.kind_of, TypeTest::Kinds(Kinds::NULL)]),
                false => ty.kind_of,
            };
            let tests = params.into_iter().zip(&site.args).map(test).collect();
            choice.candidates.push(Candidate { tests, callee: Callee::Function(self.instance(instance)) });
        }
        choice
    }

    /// The services that a call may mean, in the order in which they are tried.
    fn visible(&self, place: Place, site: &Site) -> Vec<Instance> {
        let of = |module, least| self.matching(Place { module, ..place }, least, site);
        let inherited = self.program.lineage(place.module).skip(1).flat_map(|base| of(base, Visibility::Protected));
        if site.is_super {
            return inherited.collect();
        }
        let mut all: Vec<_> = of(place.module, Visibility::Private).into_iter().chain(inherited).collect();
        let is_private = |instance: &Instance| self.syntax(*instance).visibility == Visibility::Private;
        let heirs = self.program.lineage(place.entered).take_while(|&heir| heir != place.module);
        let overrides: Vec<_> = heirs.flat_map(|heir| of(heir, Visibility::Protected)).collect();
        if !overrides.is_empty() && !all.iter().all(is_private) {
            let (private, overridden) = all.into_iter().partition(is_private);
            all = [private, overrides, overridden].concat();
        }
        for &import in &self.program.modules[place.module].imports {
            for module in self.program.lineage(import) {
                all.extend(self.matching(self.place_of(import, module, place), Visibility::Public, site));
            }
        }
        all
    }

    /// Those of one module, each after all that are more specific. Of two with the same parameters the later wins.
    fn matching(&self, place: Place, least: Visibility, site: &Site) -> Vec<Instance> {
        let services = self.program.modules[place.module].syntax.services.iter().enumerate();
        let is_meant = |service: &Service| {
            service.name == site.name && service.parameters.len() == site.args.len() && service.visibility >= least
        };
        let mut sorted: Vec<(Instance, Vec<Ty>)> = Vec::new();
        for (index, service) in services.filter(|(_, service)| is_meant(service)) {
            let own: Vec<_> = service.parameters.iter().map(|(_, ty)| self.types.expected(ty)).collect();
            let is_wider =
                |other: &[Ty]| own.iter().zip(other).all(|(own, other)| own.conforms(self.types.schema, other));
            let at = sorted.iter().position(|(_, other)| is_wider(other)).unwrap_or(sorted.len());
            sorted.insert(at, ((place, index), own));
        }
        sorted.into_iter().map(|(instance, _)| instance).collect()
    }
}
