//! `motet explore`.

mod calls;
pub(super) mod graphs;
mod interactive;
mod listing;

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, World};
use motet_explore::{Event, Explorer, Path, RulePaths, as_ecore, with_explorer};
use motet_project::{Project, Searchable};
use motet_search::Space;
use motet_suite::footprint_tests;
use motet_suite::writing::text_so_far;
use serde_json::{Value, json};

use super::check::{added_tests, destination};
use crate::console::{Console, Status};
use crate::json::{place, placed};
use crate::options::{Format, SharedFlags};
use crate::reports::{ReportFlags, paths};
use crate::search_flags::cut_short;

#[derive(Args)]
pub struct Explore {
    /// A file, or the name of a program in motet.toml
    program: PathBuf,
    /// Only this rule or template
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Follow one path, choosing at each decision
    #[arg(long, short, conflicts_with_all = ["save", "graphs", "ecore", "format", "witness_dir", "html", "junit", "sarif", "github"])]
    interactive: bool,
    /// Add a test for each footprint to a file [default: PROGRAM-footprints.motet, among the other tests]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    save: Option<Option<PathBuf>>,
    /// Show the rules as graph productions
    #[arg(long, conflicts_with_all = ["rule", "interactive", "save", "ecore", "format", "witness_dir", "html", "junit", "sarif", "github"])]
    productions: bool,
    /// Show the decomposition tree: which rule, template or operation calls which
    #[arg(long, conflicts_with_all = ["rule", "interactive", "save", "productions", "ecore", "witness_dir", "html", "junit", "sarif", "github"])]
    calls: bool,
    /// Draw the control flow of each rule and operation there, or with --productions or --calls those, as DOT and SVG
    #[arg(long, value_name = "DIR")]
    graphs: Option<PathBuf>,
    /// Save the footprints as a metamodel, with a package for each path
    #[arg(long, value_name = "FILE")]
    ecore: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Explore {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.shared.project(console, &self.program)?;
        let subject = self.shared.program.subject(&project, &self.program, &[], &[])?;
        if self.calls {
            return calls::show(console, &subject, self.shared.format(), self.graphs.as_deref());
        }
        let searchable = console.with_warnings(|warnings| Searchable::new(&project, &subject, warnings))?;
        let (name, space) = (subject.name.text.as_str(), &searchable.space);
        if self.productions {
            return super::productions::show(console, &searchable, &self.shared.search, self.graphs.as_deref());
        }
        if self.interactive {
            let talk = |explorer: &mut Explorer| interactive::talk(console, explorer, space, self.rule.as_deref());
            return with_explorer(&searchable, &console.world, &self.shared.search.options(), talk);
        }
        let tests =
            self.save.as_ref().map(|file| destination(&project, name, file.as_deref(), "footprints")).transpose()?;
        let earlier = tests.as_ref().map(|file| text_so_far(&project.world, file)).transpose()?.unwrap_or_default();
        let (rules, flows, saved, ending) = self.shared.search.search(|options| {
            with_explorer(&searchable, &console.world, &options, |explorer| {
                let rules = explorer.paths(self.rule.as_deref())?;
                let saved = tests.is_some().then(|| footprint_tests(&project, &subject, &rules, &earlier, &options));
                let flows = (self.graphs.is_some() || self.reports.draws()).then(|| explorer.flows());
                Ok((rules, flows, saved, options.stop()))
            })
        })?;

        let mut changes = Changes::default();
        let mut remarks: Vec<_> = ending.and_then(cut_short).map(String::from).into_iter().collect();
        if let Some((file, saved)) = tests.zip(saved) {
            if saved.added > 0 {
                changes.write(&file, saved.text.as_bytes())?;
            }
            remarks.extend(saved.left_out.iter().map(|(number, why)| format!("path {number} has no test: {why}")));
            remarks.push(added_tests(saved.added, &file));
        }
        if let Some((folder, flows)) = self.graphs.as_ref().zip(flows.as_ref()) {
            let named = flows.iter().map(|flow| (flow.name.clone(), graphs::draw(flow)));
            remarks.push(graphs::stage(named, folder, &mut changes)?);
        }
        if let Some(file) = &self.ecore {
            let (mut store, resource) = as_ecore(&rules, space.base.schema());
            store.set_path(resource, file.clone());
            project.write_model(&store, resource, &mut changes)?;
            remarks.push(format!("saved the footprints in {}", file.display()));
        }
        let document = self.to_json(&project, space, &rules, &mut changes)?;
        changes.commit()?;
        match self.shared.format() {
            Format::Json => console.print_json(&document),
            Format::Text => listing::show(console, name, space, &rules),
        }
        console.tell_lines(remarks);
        let graphs = || flows.iter().flatten().map(graphs::draw).collect();
        self.reports.write(console, || paths::of_explore(&searchable, &rules, graphs()))?;
        Ok(Status::found_if(rules.iter().flat_map(|rule| &rule.paths).any(|path| !path.faults.is_empty())))
    }

    /// The witnesses are staged for saving, if that was asked for.
    fn to_json(&self, project: &Project, space: &Space, rules: &[RulePaths], changes: &mut Changes) -> Result<Value> {
        let (world, mut paths) = (&*project.world, Vec::new());
        for (path, number) in rules.iter().flat_map(|rule| &rule.paths).zip(1..) {
            let witness = self.shared.search.witness(project, space, &path.witness, number, changes)?;
            paths.push(path_to_json(world, path, witness));
        }
        let summary = |rule: &RulePaths| {
            let unknown: Vec<_> = rule.unknown.iter().map(|why| message(world, why)).collect();
            json!({
                "name": rule.name, "paths": rule.paths.len(), "cover": rule.is_cover,
                "infeasible": rule.infeasible, "unknown": unknown,
            })
        };
        Ok(json!({
            "paths": paths,
            "infeasible": rules.iter().map(|rule| rule.infeasible).sum::<usize>(),
            "unknown": rules.iter().map(|rule| rule.unknown.len()).sum::<usize>(),
            "rules": rules.iter().map(summary).collect::<Vec<_>>(),
        }))
    }
}

fn path_to_json(world: &World, Path { trail, witness: input, faults, .. }: &Path, witness: Value) -> Value {
    let schema = input.schema();
    let class = |class| motet_notation::class_name(schema, class);
    let variables: serde_json::Map<_, _> =
        trail.variables.iter().map(|variable| (variable.name.to_string(), variable.class.map(class).into())).collect();
    let step = |step: &motet_explore::Step| {
        let mut entry = place(world, step.span)?;
        entry["outcome"] = match step.event {
            Event::Condition(taken) | Event::Loop(taken) => taken.into(),
            Event::Return => "return".into(),
        };
        Some(entry)
    };
    json!({
        "rule": trail.rule,
        "variables": variables,
        "condition": trail.condition(),
        "footprint": trail.footprint.print(schema).trim_end(),
        "steps": trail.steps.iter().filter_map(step).collect::<Vec<_>>(),
        "faults": faults.iter().map(|fault| message(world, fault)).collect::<Vec<_>>(),
        "witness": witness,
    })
}

fn message(world: &World, diagnostic: &Diagnostic) -> Value {
    placed(world, json!({"message": diagnostic.message, "notes": diagnostic.notes}), diagnostic.span)
}
