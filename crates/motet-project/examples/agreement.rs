//! Checks the symbolic evaluator against the engine on one program.
//!
//! ```text
//! cargo run --release --example agreement -- PROGRAM [mm:NAME=FILE]… [in:MODEL[=FILE]]… [out:MODEL]… [lib:NAME=FILE]… [over:FILE]…
//! ```
//!
//! With the files of its inputs, the program runs on just those. Otherwise it runs on inputs that the solver makes up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Result, THREAD_STACK, World};
use motet_project::config::ModelSpec;
use motet_project::{Flags, Project, Searchable, Subject};
use motet_search::solve::{Bounds, agreement, pinned};

fn main() {
    let world = Arc::new(World::on_disk());
    let check = move || check(&world).unwrap_or_else(|error| println!("refused: {}", error.message));
    let _ = std::thread::Builder::new().stack_size(THREAD_STACK).spawn(check).map(|thread| thread.join());
}

fn check(world: &Arc<World>) -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let given = |prefix: &'static str| {
        args.iter().filter_map(move |arg| arg.strip_prefix(prefix)).map(|arg| arg.split_once('=').unwrap_or((arg, "")))
    };
    let name = args.first().map_or("", String::as_str);
    let metamodels = given("mm:").map(|(name, file)| (Some(name.into()), file.into())).collect();
    let project = Project::open(world.clone(), Path::new(name), Flags { metamodels, ..Flags::default() })?;
    let subject = if project.config.chain(name).is_some() {
        project.subject(&name.into())?
    } else {
        let mut spec = project.program(Path::new(name))?;
        spec.sources.extend(given("in:").map(|(name, _)| ModelSpec::named(name)));
        spec.targets.extend(given("out:").map(|(name, _)| ModelSpec::named(name)));
        spec.libraries.extend(given("lib:").map(|(name, file)| (name.into(), PathBuf::from(file).into())));
        spec.superimposed.extend(given("over:").map(|(file, _)| PathBuf::from(file).into()));
        Subject::of_program(&project, &spec)?
    };
    let mut searchable = Searchable::new(&project, &subject, &mut Vec::new())?;
    if subject.inputs().next().is_some() && given("in:").all(|(_, file)| file.is_empty()) {
        return on_made_up_inputs(&searchable);
    }
    let (space, mut objects) = (&mut searchable.space, 0);
    for free in std::mem::take(&mut space.inputs) {
        let model = &mut space.models[free.model.0];
        let file = given("in:").find(|(name, _)| model.name == *name).map_or("", |(_, file)| file);
        model.resource = subject.load(&project, &mut space.base, free.model, Path::new(file), &mut Vec::new())?;
        objects += space.base.descendants_of(model.resource).count();
    }
    println!("{objects} objects");
    println!("{:?}", pinned(&searchable));
    Ok(())
}

fn on_made_up_inputs(searchable: &Searchable) -> Result<()> {
    let bounds = Bounds { scope: 2, loose: true, exact_order: true, explains: false };
    let result =
        agreement(searchable, bounds, 30, 0).ok_or_else(|| Diagnostic::plain("there is too much to encode"))?;
    println!("{} inputs agree; gave up on {:?}", result.same, result.unknown);
    if let Some((input, difference)) = result.difference {
        println!("DIFFERS: {difference}");
        searchable.space.inputs.iter().for_each(|free| print!("{}", motet_notation::print(&input, free.resource)));
    }
    Ok(())
}
