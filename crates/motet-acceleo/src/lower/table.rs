//! The templates and queries of a program with their types, and which of them each module sees.

use motet_base::{Diagnostic, Name, Result};
use motet_ir::CollectionKind::{OrderedSet, Set};
use motet_ir::{FunctionId, Setting, Unit};
use motet_model::{PackageId, Schema, ecore};
use motet_ocl::{Definitions, StaticType};
use rustc_hash::FxHashMap;

use crate::program::{Module, ancestors};
use crate::syntax::{Member, MemberKind, Visibility};

/// An index into [`Table::members`].
pub type MemberId = usize;

pub struct Declared<'a> {
    pub syntax: &'a Member,
    pub module: usize,
    pub parameters: Vec<StaticType>,
    pub result: StaticType,
    pub function: FunctionId,
    pub guard: Option<FunctionId>,
    pub overrides: Vec<MemberId>,
}

pub struct Table<'a> {
    pub schema: &'a Schema,
    pub members: Vec<Declared<'a>>,
    /// For each module, those of its header and then the rest of the metamodel.
    pub packages: Vec<Vec<PackageId>>,
    /// For each module, the modules whose members it may call, each with how visible those must be. Nearest first.
    scopes: Vec<Vec<(usize, Visibility)>>,
    by_name: FxHashMap<(usize, Name), Vec<MemberId>>,
}

impl<'a> Table<'a> {
    pub fn new(
        modules: &'a [Module],
        setting: &'a Setting,
        definitions: &Definitions,
        unit: &mut Unit,
    ) -> Result<Self> {
        let schema = &*setting.schema;
        let packages = |module: &Module| {
            let named = module.metamodels.iter().filter_map(|namespace| schema.package_at(&namespace.text));
            named.chain(setting.metamodels.iter().flat_map(|metamodel| metamodel.all_packages())).collect()
        };
        let mut table = Table {
            schema,
            members: Vec::new(),
            packages: modules.iter().map(packages).collect(),
            scopes: (0..modules.len()).map(|module| scope(modules, module)).collect(),
            by_name: FxHashMap::default(),
        };
        for (module, syntax) in modules.iter().enumerate().flat_map(|(at, it)| it.members.iter().map(move |m| (at, m)))
        {
            let resolve = |written| definitions.resolve(&table.packages[module], written);
            let parameters = syntax.parameters.iter().map(|(_, written)| resolve(written)).collect::<Result<_>>()?;
            let result =
                if let MemberKind::Query(query) = &syntax.kind { resolve(&query.0)? } else { StaticType::String };
            let guard = syntax.template().and_then(|template| template.guard.as_ref()).map(|_| unit.declare());
            let declared =
                Declared { syntax, module, parameters, result, function: unit.declare(), guard, overrides: vec![] };
            table.add(declared)?;
        }
        for id in 0..table.members.len() {
            table.members[id].overrides = table.overridden(modules, &table.members[id])?;
        }
        Ok(table)
    }

    fn add(&mut self, member: Declared<'a>) -> Result<()> {
        let (name, namesakes) =
            (member.syntax.name, self.by_name.entry((member.module, member.syntax.name.name)).or_default());
        let is_alike =
            |other: &Declared| other.parameters == member.parameters && other.guard.or(member.guard).is_none();
        if namesakes.iter().any(|&other| is_alike(&self.members[other])) {
            let message = format!("the module has another `{}` with these parameters", name.name);
            return Err(Diagnostic::error(name.span, message));
        }
        namesakes.push(self.members.len());
        self.members.push(member);
        Ok(())
    }

    fn named(&self, module: usize, name: Name) -> impl Iterator<Item = MemberId> {
        self.by_name.get(&(module, name)).into_iter().flatten().copied()
    }

    fn overridden(&self, modules: &[Module], member: &Declared) -> Result<Vec<MemberId>> {
        let mut all = Vec::new();
        for path in member.syntax.template().into_iter().flat_map(|template| &template.overrides) {
            let inherited = ancestors(modules, member.module).into_iter().flat_map(|it| self.named(it, path.last.name));
            let is_meant = |id: &MemberId| {
                let Declared { syntax, parameters, .. } = &self.members[*id];
                let is_open = syntax.template().is_some() && syntax.visibility > Visibility::Private;
                is_open && self.fits(&member.parameters, parameters)
            };
            let found: Vec<_> = inherited.filter(is_meant).collect();
            if found.is_empty() {
                let message = format!("no module that this one extends has a template `{path}` with such parameters");
                return Err(Diagnostic::error(path.span, message));
            }
            all.extend(found);
        }
        Ok(all)
    }

    pub fn fits(&self, types: &[StaticType], wanted: &[StaticType]) -> bool {
        let serves = |(ty, wanted): (&StaticType, &StaticType)| match (ty.kind(), wanted.kind()) {
            (Some(OrderedSet), Some(Set)) => ty.element().conforms(self.schema, wanted.element()),
            _ => ty.conforms(self.schema, wanted),
        };
        types.len() == wanted.len() && types.iter().zip(wanted).all(serves)
    }

    /// The members of a name in the modules that one sees, be they private.
    pub fn namesakes(&self, module: usize, name: Name) -> impl Iterator<Item = MemberId> {
        self.scopes[module].iter().flat_map(move |&(other, _)| self.named(other, name))
    }

    pub fn is_in_scope(&self, module: usize, member: MemberId) -> bool {
        self.scopes[module].iter().any(|&(other, _)| other == self.members[member].module)
    }

    pub fn is_visible(&self, module: usize, member: MemberId) -> bool {
        let Declared { syntax, module: home, .. } = self.members[member];
        self.scopes[module].iter().any(|&(other, least)| other == home && syntax.visibility >= least)
    }

    /// What a call means. If nothing takes a first argument of type `OclAny`, that counts as an `EObject`.
    pub fn choose(&self, module: usize, name: Name, types: &[StaticType]) -> Option<MemberId> {
        self.narrowest(module, name, types).or_else(|| {
            let rest = types.strip_prefix(&[StaticType::Any])?;
            self.narrowest(module, name, &[&[StaticType::Object(ecore::OBJECT)], rest].concat())
        })
    }

    /// The narrowest member that takes these static types, and of equals the nearest.
    fn narrowest(&self, module: usize, name: Name, types: &[StaticType]) -> Option<MemberId> {
        let parameters = |id: MemberId| &self.members[id].parameters;
        let fitting =
            self.namesakes(module, name).filter(|&id| self.is_visible(module, id) && self.fits(types, parameters(id)));
        fitting.reduce(|best, next| {
            let is_narrower = parameters(next) != parameters(best) && self.fits(parameters(next), parameters(best));
            if is_narrower { next } else { best }
        })
    }
}

/// Imports are not transitive, but an imported module brings those that it extends.
fn scope(modules: &[Module], module: usize) -> Vec<(usize, Visibility)> {
    let inherited = ancestors(modules, module).into_iter().map(|it| (it, Visibility::Protected));
    let imports = &modules[module].imports;
    let imported = imports.iter().copied().chain(imports.iter().flat_map(|&import| ancestors(modules, import)));
    let mut scope = vec![(module, Visibility::Private)];
    for (other, least) in inherited.chain(imported.map(|it| (it, Visibility::Public))) {
        scope.extend(scope.iter().all(|known| known.0 != other).then_some((other, least)));
    }
    scope
}
