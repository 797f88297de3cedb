//! The speed of small runs and of searches, on one core: `cargo bench -p motet-project [-- METAMODEL…]`.
//!
//! Searches use seeded random metamodels, or the files that are given. `UML.ecore` alone gives the time of a witness.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use motet_base::{Limits, Result, THREAD_STACK, World};
use motet_engine::Capture;
use motet_ir::Function;
use motet_model::{ClassId, DataKind, Feature, Schema, Store};
use motet_project::{Domain, Flags, Project, Run};
use motet_search::solve::{Answer, Encoding, Solver};
use motet_search::{Options, Placement, Sampler, Space, shrink};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FAMILIES: &str = r#"
    Family { lastName = "March", father = Member { firstName = "Jim" }, mother = Member { firstName = "Marmee" },
             sons = [Member { firstName = "Bo" }], daughters = [Member { firstName = "Jo" }] }
    Family { lastName = "Smith", father = Member { firstName = "Al" }, mother = Member { firstName = "Bea" },
             sons = [Member { firstName = "Cy" }], daughters = [Member { firstName = "Di" }] }"#;

fn main() {
    let measure = || measure().unwrap_or_else(|error| eprintln!("error: {}", error.message));
    let _ = std::thread::Builder::new().stack_size(THREAD_STACK).spawn(measure).map(|thread| thread.join());
}

fn measure() -> Result<()> {
    let given: Vec<PathBuf> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).map(Into::into).collect();
    if let [path] = &given[..]
        && let (project, domain) = load(World::on_disk(), path)?
        && domain.schema.uml().is_some()
    {
        return witnesses(&project, &domain);
    }
    small_runs()?;
    let metamodels = |most_classes, count: usize| match given.is_empty() {
        true => (0..count).map(|at| random_metamodel(most_classes * (at % 10 + 1) / 10, at as u64 + 1)).collect(),
        false => given
            .iter()
            .map(|path| load(World::on_disk(), path))
            .filter(|loaded| loaded.as_ref().is_ok_and(|(_, domain)| own_classes(domain).len() <= most_classes))
            .collect::<Result<Vec<_>>>(),
    };
    let mut queries = Vec::new();
    for (project, domain) in metamodels(70, 10)? {
        feasibility(&project, &domain, &mut queries)?;
    }
    let unknown = queries.iter().filter(|(_, is_decided)| !is_decided).count();
    report(&format!("one feasibility query ({unknown} unknown)"), queries.into_iter().map(|query| query.0).collect());
    let spaces: Vec<_> = metamodels(50, 50)?.iter().map(|(_, domain)| domain.space(0, Limits::default())).collect();
    report("one solved model of 100 objects", spaces.iter().filter_map(solved_model).collect());
    report("one constructed model of 10,000 objects", spaces.iter().filter_map(constructed_model).collect());
    Ok(())
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| {
        times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
    };
    println!("{what}: median {:.2?}, 95% {:.2?}, most {:.2?}, of {}", at(50), at(95), at(100), times.len());
}

fn small_runs() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/families");
    let scratch = tempfile::tempdir().map_err(|error| motet_base::Diagnostic::plain(error.to_string()))?;
    let input = scratch.path().join("ten.objects");
    std::fs::write(&input, FAMILIES).map_err(|error| motet_base::Diagnostic::plain(error.to_string()))?;
    let project = Project::open(Arc::new(World::on_disk()), &folder, Flags::default())?;
    let subject = project.subject(&"F2P".into())?;
    let (mut store, mut models) = subject.prepare(&project, &mut Vec::new())?;
    for source in subject.inputs() {
        models[source.0].resource = subject.load(&project, &mut store, source, &input, &mut Vec::new())?;
    }
    const RUNS: u32 = 200_000;
    let start = Instant::now();
    for _ in 0..RUNS {
        subject.run(&mut store.clone(), &mut models, &mut Run::default(), None).map_err(|fault| fault.diagnostic)?;
    }
    println!("Families2Persons on 10 elements: {:.0} runs/s", f64::from(RUNS) / start.elapsed().as_secs_f64());
    Ok(())
}

fn load(world: World, path: &Path) -> Result<(Project, Domain)> {
    let flags = Flags { metamodels: vec![(Some("M".into()), path.into())], ..Flags::default() };
    let project = Project::open(Arc::new(world), path, flags)?;
    let domain = project.metamodel(&"M".into())?;
    Ok((project, domain))
}

/// A tree of containments under one root, in which a third of the classes inherit and each has a link or two.
fn random_metamodel(classes: usize, seed: u64) -> Result<(Project, Domain)> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut heads, mut bodies) = (vec![String::new(); classes], vec![String::new(); classes]);
    for class in 0..classes {
        let _ = write!(bodies[class], "attr String[{}] name{class}; attr int size{class}; ", ["1", "0..1"][class % 2]);
        for link in 0..random.random_range(1..=2) {
            let bounds = ["0..1", "0..1", "*", "*", "1"][random.random_range(0..5)];
            let _ = write!(bodies[class], "ref C{}[{bounds}] link{class}x{link}; ", random.random_range(0..classes));
        }
        let earlier = random.random_range(class / 2..class.max(1));
        if class > 1 && random.random_bool(0.33) {
            heads[class] = format!("extends C{earlier}");
        } else if class > 0 {
            let _ = write!(
                bodies[earlier],
                "val C{class}[{}] part{class}; ",
                ["*", "*", "0..1", "1"][random.random_range(0..4)]
            );
        }
    }
    let text: String =
        (0..classes).map(|class| format!("class C{class} {} {{ {} }}\n", heads[class], bodies[class])).collect();
    load(World::in_memory([("m.emf", &*format!("package m;\n{text}"))]), Path::new("m.emf"))
}

fn own_classes(domain: &Domain) -> Vec<ClassId> {
    domain
        .schema
        .classes()
        .filter(|&class| domain.metamodels[0].packages.contains(&domain.schema[class].package))
        .collect()
}

/// A test of a feature of `path`, which may lead on through references.
fn random_condition(schema: &Schema, class: ClassId, path: &str, depth: u32, random: &mut ChaCha8Rng) -> String {
    // UML's derived features stand for helpers, and it has Ecore's annotations, which no search builds.
    let is_plain = |feature: &&Feature| !schema.is_uml(class) || !feature.derived && schema.is_uml(feature.owner);
    let features: Vec<_> = schema[class].features.iter().map(|&feature| &schema[feature]).filter(is_plain).collect();
    let Some(feature) = features.choose(random) else {
        return "true".into();
    };
    let (path, number) = (format!("{path}._'{}'", feature.name), random.random_range(0..3));
    match (feature.class(), feature.data_type().map(|ty| schema[ty].kind)) {
        (Some(next), _) if depth > 0 && random.random_bool(0.5) => match feature.many {
            true => format!(
                "{path}->exists(v{depth} | {})",
                random_condition(schema, next, &format!("v{depth}"), depth - 1, random)
            ),
            false => random_condition(schema, next, &path, depth - 1, random),
        },
        _ if feature.many => format!("{path}->size() > {number}"),
        (_, Some(DataKind::String)) => format!("{path} = 'k{number}'"),
        (_, Some(DataKind::Int)) => format!("{path} > {number}"),
        (_, Some(DataKind::Bool)) => path,
        _ => format!("{path} <> null"),
    }
}

/// That some object of a class meets up to three conditions.
fn random_goal(project: &Project, domain: &Domain, class: ClassId, random: &mut ChaCha8Rng) -> Option<Function> {
    let (world, schema, setting) = (&project.world, &domain.schema, domain.setting_of(0));
    let negations: Vec<_> =
        (0..random.random_range(1..=3)).map(|_| ["", "", "not "][random.random_range(0..3)]).collect();
    let parts: Vec<_> =
        negations.iter().map(|not| format!("{not}({})", random_condition(schema, class, "s", 2, random))).collect();
    let text = format!("_'{}'.allInstances()->exists(s | {})", schema[class].name, parts.join(" and "));
    let context = motet_ocl::Context { self_class: None, variables: &[], setting: Some(&setting) };
    domain.definitions.compile(world, &motet_ocl::parse(&world.add("query", text), world.limits).ok()?, &context).ok()
}

/// Conditions on random classes, each with a solver of its own. A witness is solved for, replayed, shrunk, written as
/// XMI, read back, validated and replayed again.
fn witnesses(project: &Project, domain: &Domain) -> Result<()> {
    let (space, options, mut random) =
        (domain.space(0, Limits::default()), Options::default(), ChaCha8Rng::seed_from_u64(0));
    let (sampler, unit) = (Sampler::new(&space, &[]), domain.definitions.unit());
    let (classes, mut found, mut none, mut unknown) = (own_classes(domain), Vec::new(), Vec::new(), Vec::new());
    for number in 1..=300 {
        let class = classes[random.random_range(0..classes.len())];
        let Some(goal) = random_goal(project, domain, class, &mut random) else { continue };
        let holds = |input: &Store| {
            domain
                .machine(&mut input.clone(), &space.models, &mut Capture::default())
                .call(unit, &goal, [])
                .is_ok_and(|value| value.is_true())
        };
        let mut is_witness = |input: &Store| holds(input) && space.is_valid(&mut input.clone());
        let start = Instant::now();
        let answer = Solver::new(&space, &options).solve(&|encoding| encoding.holds(unit, &goal, &[]), &mut is_witness);
        let (times, verdict) = match answer {
            Answer::Found(input) => match space.reread(&shrink(&sampler, input, |input| holds(input).into())) {
                Some(witness) if is_witness(&witness) => (&mut found, "found".into()),
                _ => (&mut unknown, "it did not read back".into()),
            },
            Answer::None(_) => (&mut none, "none".into()),
            Answer::Unknown(why) => (&mut unknown, why),
        };
        let time = start.elapsed();
        times.push(time);
        if time > Duration::from_millis(250) {
            println!("  {time:.2?} for goal {number}, {verdict}: {}", project.world.text(goal.span));
        }
    }
    let share = 100.0 * unknown.len() as f64 / (found.len() + none.len() + unknown.len()) as f64;
    report(&format!("one shrunk witness on UML.ecore ({share:.1}% unknown)"), found);
    report("one answer of none", none);
    report("one answer of unknown", unknown);
    Ok(())
}

/// Ten conditions on each of twenty classes, with one solver for each class, as for the paths of one rule. The time of
/// making the solver is in its first query.
fn feasibility(project: &Project, domain: &Domain, queries: &mut Vec<(Duration, bool)>) -> Result<()> {
    let (space, options, mut random) =
        (domain.space(0, Limits::default()), Options::default(), ChaCha8Rng::seed_from_u64(0));
    for &class in own_classes(domain).choose_multiple(&mut random, 20) {
        let mut solver = Solver::new(&space, &options);
        solver.effort.minimises = false;
        for _ in 0..10 {
            let Some(condition) = random_goal(project, domain, class, &mut random) else { continue };
            let start = Instant::now();
            let answer =
                solver.solve(&|encoding| encoding.holds(domain.definitions.unit(), &condition, &[]), &mut |_| true);
            queries.push((start.elapsed(), !matches!(answer, Answer::Unknown(_))));
        }
    }
    Ok(())
}

/// Nothing for a metamodel that has no such model.
fn solved_model(space: &Space) -> Option<Duration> {
    const OBJECTS: usize = 100;
    let start = Instant::now();
    let options =
        Options { scope: (2 * OBJECTS).div_ceil(space.inputs[0].classes().len().max(1)), ..Options::default() };
    let mut solver = Solver::new(space, &options);
    solver.effort.minimises = false;
    let is_large = |encoding: &mut Encoding| Ok(encoding.evaluator.universe.has_objects(OBJECTS));
    match solver
        .solve(&is_large, &mut |input| space.objects(input).count() >= OBJECTS && space.is_valid(&mut input.clone()))
    {
        Answer::Found(_) => Some(start.elapsed()),
        Answer::None(_) => None,
        Answer::Unknown(why) => {
            let classes = space.inputs[0].classes().len();
            println!("  no model of {OBJECTS} objects of {classes} classes after {:.2?}: {why}", start.elapsed());
            None
        }
    }
}

fn constructed_model(space: &Space) -> Option<Duration> {
    let start = Instant::now();
    let mut model = Sampler::new(space, &[]).build(10_000, Placement::Rooted, 0)?;
    (space.objects(&model).count() >= 10_000 && space.is_valid(&mut model)).then(|| start.elapsed())
}
