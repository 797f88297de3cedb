//! `motet find`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Span, World, counted};
use motet_engine::Capture;
use motet_ir::{Function, Value};
use motet_model::{ClassId, Store};
use motet_ocl::Context;
use motet_project::{Domain, Project};
use motet_search::find::{Absence, Fragment, Request, find, with_premises};
use motet_search::solve::Premise;
use motet_search::{Ending, Space};
use serde_json::{Value as Json, json};

use crate::console::{Console, Status};
use crate::json::{add_absence, premises};
use crate::options::{Format, FormatFlag, MetamodelFlags};
use crate::reports::{self, HtmlFlag};
use crate::search_flags::SearchFlags;
use crate::witness::{show_models, staged};

#[derive(Args)]
pub struct Find {
    /// An .ecore or .emf file, or a metamodel's name [default: that of -m, or the only one in motet.toml]
    #[arg(value_name = "METAMODEL")]
    subject: Option<PathBuf>,
    /// A condition on the whole model, such as "Family.allInstances()->exists(sons->size() = 2)"
    #[arg(long = "where", value_name = "OCL")]
    conditions: Vec<String>,
    /// How many models, each a different graph
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The objects in each model. It has more only where the metamodel needs them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Objects that each model must contain, as XMI or .objects
    #[arg(long, value_name = "FRAGMENT")]
    complete: Option<PathBuf>,
    /// Save the model, and do not print it: in the object notation if the name ends in .objects, and otherwise as XMI
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "out_dir", "witness_dir"])]
    out: Option<PathBuf>,
    /// Save the models there as 1.xmi, 2.xmi and so on, and do not print them
    #[arg(long, value_name = "DIR", conflicts_with = "witness_dir")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

impl Find {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let world = &console.world;
        let project = self.metamodels.project(console, self.subject.as_deref().unwrap_or(Path::new(".")))?;
        let domain = project.chosen_metamodel(self.subject.as_deref())?;
        if self.size.is_some_and(|size| u64::from(size) > world.limits.objects) {
            return Err(world.limits.refusal(motet_base::Limit::Objects, Span::NONE));
        }
        let mut space = domain.space(0, world.limits);
        for text in &self.conditions {
            let condition = condition(world, &domain, &space, text)?;
            space.assumptions.push((space.definitions.clone(), Arc::new(condition)));
        }
        let fragment = self.complete.as_ref().map(|path| fragment(console, &project, &domain, &space, path));
        let (count, size) = (self.count as usize, self.size.map(|size| size as usize));
        let request = Request { count, size, fragment: fragment.transpose()? };
        let ((models, mut absence), stop) =
            self.search.search(|options| Ok((find(&space, &request, &options), options.stop())))?;
        if let (Some(Absence::Unknown(reason)), Some(stop)) = (&mut absence, stop) {
            *reason =
                if stop == Ending::Interrupted { "the search was interrupted" } else { "the budget ran out" }.into();
        }

        let entries = self.save(&project, &space, &models)?;
        if self.format.format == Format::Json {
            console.print_json(&to_json(world, &space, entries, absence.as_ref()));
        } else {
            match self.out.as_ref().or(self.out_dir.as_ref()).filter(|_| !models.is_empty()) {
                Some(path) => {
                    console.tell(&format!("saved {} in {}\n", counted(models.len(), "model"), path.display()))
                }
                None => show_models(console, &space, &models),
            }
            absence.iter().for_each(|absence| console.report(&self.explained(world, &space, models.len(), absence)));
        }
        let why = absence.as_ref().map(|absence| self.explained(world, &space, models.len(), absence));
        self.html.write(console, || reports::models::of_find(&space, &models, why))?;
        Ok(Status::found_if(absence.is_some()))
    }

    /// Writes the files that were asked for. It gives the models for JSON.
    fn save(&self, project: &Project, space: &Space, models: &[Store]) -> Result<Vec<Json>> {
        let (mut changes, mut entries) = (Changes::default(), Vec::new());
        let (free, folder) = (&space.inputs[0], self.out_dir.as_deref().or(self.search.witness_dir.as_deref()));
        for (model, number) in models.iter().zip(1..) {
            if let Some(path) = &self.out {
                let mut model = model.clone();
                model.set_path(free.resource, path.clone());
                project.write_model(&model, free.resource, &mut changes)?;
                entries.push(Json::from_iter([(free.metamodel.name.as_str(), path.to_string_lossy())]));
            } else if folder.is_some() || self.format.format == Format::Json {
                entries.push(staged(project, space, model, folder, number, &mut changes)?);
            }
        }
        changes.commit().map(|_| entries)
    }

    fn explained(&self, world: &World, space: &Space, found: usize, absence: &Absence) -> Diagnostic {
        let (name, schema) = (space.inputs[0].metamodel.name, space.base.schema());
        let demands = [
            self.size.map(|size| format!("has {}", counted(size as usize, "object"))),
            self.complete.as_ref().map(|path| format!("contains {}", path.display())),
            (!self.conditions.is_empty()).then(|| "meets the condition".into()),
        ];
        let demands: Vec<_> = demands.into_iter().flatten().collect();
        let demand = if demands.is_empty() { "has an object".into() } else { demands.join(" and ") };
        match absence {
            Absence::Unknown(reason) if found > 0 => {
                Diagnostic::plain(format!("only {found} of {} models were found", self.count))
                    .with_note(format!("it is unknown whether there are more: {reason}"))
            }
            Absence::Unknown(reason) => {
                Diagnostic::plain(format!("it is unknown whether a valid model of `{name}` {demand}")).with_note(reason)
            }
            Absence::None(scope, _) if found > 0 => Diagnostic::plain(format!(
                "only {found} of {} models were found, and there is no other within {scope}",
                self.count
            )),
            Absence::None(scope, conflict) => {
                let none = Diagnostic::plain(format!("no valid model of `{name}` {demand}, within {scope}"));
                let is_own = |class: ClassId| space.inputs[0].metamodel.packages.contains(&schema[class].package);
                let premises = premises(space, conflict.as_deref());
                if !schema.classes().any(|class| is_own(class) && !schema[class].is_abstract) {
                    none.with_note("it has no concrete class")
                } else if conflict.is_none() {
                    none.with_note("which constraints conflict could not be worked out")
                } else if premises.is_empty() {
                    none.with_note(
                        "no constraint is in the way: what is asked contradicts itself, or needs a larger `--scope`",
                    )
                } else {
                    let none = none.with_note("these rule it out together, and none can be spared:");
                    let mut none = with_premises(none, world, &space.base, &premises);
                    let is_placement = |premise: &Premise| matches!(premise, Premise::Contained(_));
                    none.help =
                        premises.iter().any(is_placement).then(|| "with `--loose`, any object may be a root".into());
                    none
                }
            }
        }
    }
}

/// A condition as a function without arguments, in which `self` is null.
fn condition(world: &World, domain: &Domain, space: &Space, text: &str) -> Result<Function> {
    let (expr, setting) = (motet_ocl::parse(&world.add("<where>", text), world.limits)?, domain.setting_of(0));
    let context = Context { setting: Some(&setting), ..Context::default() };
    let function = Function { arity: 0, ..domain.definitions.compile(world, &expr, &context)? };
    let (mut empty, mut host) = (space.base.clone(), Capture::default());
    match domain.machine(&mut empty, &space.models, &mut host).call(&space.definitions, &function, []) {
        Ok(Value::Bool(_) | Value::Null | Value::Invalid(_)) | Err(_) => Ok(function),
        Ok(_) => Err(Diagnostic::error(expr.span, "a condition must be true or false")),
    }
}

/// The space's base with the objects of a file.
fn fragment(console: &Console, project: &Project, domain: &Domain, space: &Space, path: &Path) -> Result<Fragment> {
    let mut store = space.base.clone();
    let (read, closed) = console.with_warnings(|warnings| domain.read_fragment(project, &mut store, path, warnings))?;
    for root in store.roots(read).collect::<Vec<_>>() {
        store.add_root(space.inputs[0].resource, root);
    }
    Ok(Fragment { store, closed })
}

fn to_json(world: &World, space: &Space, models: Vec<Json>, absence: Option<&Absence>) -> Json {
    let status = match absence {
        None => "found",
        Some(Absence::None(..)) => "none",
        Some(Absence::Unknown(_)) => "unknown",
    };
    let mut document = json!({"status": status, "models": models});
    absence.iter().for_each(|absence| add_absence(&mut document, world, space, absence));
    document
}
