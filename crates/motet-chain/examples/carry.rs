//! Prints the preconditions of an objective, and checks on random inputs that each is sufficient.
//!
//! `cargo run --example carry FOLDER CHAIN STEP PATTERN SAMPLES [WITNESS]`

#[path = "../tests/chain/bench.rs"]
mod bench;

use std::path::Path;
use std::sync::Arc;

use motet_base::{Diagnostic, Result, World};
use motet_project::{Flags, Project};

fn main() {
    let (world, args) = (Arc::new(World::on_disk()), std::env::args().skip(1).collect::<Vec<_>>());
    if let Err(error) = carry(&world, &args) {
        eprint!("{}", world.render(&error));
        std::process::exit(2);
    }
}

fn carry(world: &Arc<World>, args: &[String]) -> Result<()> {
    let usage = || Diagnostic::plain("give FOLDER CHAIN STEP PATTERN SAMPLES, and perhaps a WITNESS");
    let [folder, chain, step, pattern, samples, witness @ ..] = args else { return Err(usage()) };
    let project = Project::open(world.clone(), &Path::new(folder).join("motet.toml"), Flags::default())?;
    let mut subject = project.subject(&chain.as_str().into())?;
    let last = subject.steps.iter().position(|known| known.name.text == *step).ok_or_else(usage)?;
    subject.steps.truncate(last + 1);
    let bench = bench::Bench::new(&project, &subject, pattern);
    let space = &bench.searchable.space;
    let load = |file: &String| -> Result<_> {
        let (mut store, input) = (space.base.clone(), &space.inputs[0]);
        let loaded = subject.load(&project, &mut store, input.model, Path::new(file), &mut Vec::new())?;
        store.roots(loaded).collect::<Vec<_>>().into_iter().for_each(|root| store.add_root(input.resource, root));
        Ok(space.reread(&store))
    };
    let witness = witness.first().map(load).transpose()?.flatten();
    let stages = bench.stages(witness.as_ref());
    let mut hits = bench.check(&stages, witness.as_ref(), samples.parse().map_err(|_| usage())?).into_iter();
    for stage in &stages {
        println!("// before {} {}", subject.steps[stage.step].name.text, stage.stopped.as_deref().unwrap_or_default());
        for (precondition, hits) in stage.preconditions.iter().zip(&mut hits) {
            let how = if precondition.is_guided { "guided" } else { "constructed" };
            println!("// {how} through {}; {hits} inputs had it\n{}", precondition.via, precondition.text);
        }
    }
    Ok(())
}
