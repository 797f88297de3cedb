//! From a criterion and what is declared to the goals of a search.

use motet_base::{Diagnostic, Result, Span};
use motet_ir::{ModelId, Unit};
use motet_model::{FeatureId, Store};
use motet_notation::syntax::{Block, Path, Text, Word};
use motet_notation::{Blueprint, Example, Pattern, quote};
use motet_project::{Searchable, Step, Subject};
use motet_search::cover::{self, Construct, Covering, Generator, Mentions, Need, State, Template, Wanted};
use motet_search::{Options, Space, Subject as _};

use super::{Criterion, Declared, RelevantItem};
use crate::stage::{Scene, Stage, graph};

/// For each objective, what one input must have.
pub(super) struct Goals<'a> {
    space: &'a Space,
    code: &'a [&'a Unit],
    generator: Option<Generator<'a>>,
    each: Vec<Vec<Need<'a>>>,
}

/// Looks up what a user has written.
struct Resolver<'a> {
    stage: Stage<'a>,
    space: &'a Space,
    mentions: Mentions,
    /// The models that are generated.
    models: Vec<ModelId>,
}

impl Goals<'_> {
    pub fn with<T>(
        stage: Stage,
        subject: &Subject,
        space: &Space,
        declared: &Declared,
        criterion: Criterion,
        work: impl FnOnce(&Goals) -> T,
    ) -> Result<T> {
        declared.check_subjects(&stage.project.config)?;
        let code = code_that_reads(subject, space);
        let (mentions, models) = (Mentions::of(space, code.as_deref()), space.inputs.iter().map(|free| free.model));
        let resolver = Resolver { stage, space, mentions, models: models.collect() };
        let patterns = patterns(declared, criterion).into_iter();
        let templates = patterns.map(|(name, block)| resolver.template(name, block)).collect::<Result<Vec<_>>>()?;
        let mut wanted = match criterion {
            Criterion::Constructs | Criterion::Pairs => resolver.constructs(declared)?,
            Criterion::Features => resolver.features(declared)?,
            Criterion::Designs => Vec::new(),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        wanted.retain(|wanted| seen.insert(wanted.clone()));
        let needs: Vec<_> = wanted.into_iter().map(Need::Object).chain(templates.iter().map(Need::Pattern)).collect();
        let each = match criterion {
            Criterion::Pairs => cover::pairs(&needs),
            _ => needs.into_iter().map(|need| vec![need]).collect(),
        };
        let (subject, switches) = (&Searchable { subject, space: space.clone() }, &resolver.mentions.switches(space));
        let generator = writes_text(subject).then_some(Generator { subject, switches });
        Ok(work(&Goals { space, code: &code.unwrap_or_default(), generator, each }))
    }

    pub fn cover(&self, options: &Options) -> Covering {
        cover::cover(self.space, &self.each, self.code, self.generator, options)
    }

    pub fn len(&self) -> usize {
        self.each.len()
    }

    pub fn only(&self, goals: &[usize]) -> Self {
        Goals { each: goals.iter().map(|&goal| self.each[goal].clone()).collect(), ..*self }
    }

    pub fn describe(&self, goal: usize) -> (String, Span) {
        cover::describe(self.space, &self.each[goal])
    }

    pub fn is_met(&self, goal: usize, input: &Store) -> bool {
        cover::is_met(self.space, &self.each[goal], input)
    }
}

/// Whether a subject's result is text, and motet runs all of it. A black box is too slow to be tried while searching.
fn writes_text(subject: &Searchable) -> bool {
    let steps = subject.steps();
    steps.iter().all(|step| step.unit.is_some()) && steps.last().is_some_and(|step| step.results().next().is_none())
}

/// The steps that read models of an input's metamodel. `None` if one of them is a black box.
fn code_that_reads<'a>(subject: &'a Subject, space: &Space) -> Option<Vec<&'a Unit>> {
    let is_input = |package| space.inputs.iter().any(|free| free.metamodel.packages.contains(package));
    let readers = subject.steps.iter().filter(|step| {
        let mut read = step.setting.model_ids().filter(|model| step.setting.models[model.0].role.is_read());
        read.any(|model| step.setting.metamodel_of(model).packages.iter().any(is_input))
    });
    readers.map(Step::unit).collect()
}

fn patterns<'a>(declared: &Declared<'a>, criterion: Criterion) -> Vec<(&'a Text, &'a Block)> {
    let items = match criterion {
        Criterion::Designs => return declared.designs.iter().map(|(check, it)| (&check.name, &it.pattern)).collect(),
        Criterion::Features => declared.relevant(Criterion::Features),
        Criterion::Constructs | Criterion::Pairs => declared.relevant(Criterion::Constructs),
    };
    let pattern = |item: &'a _| if let RelevantItem::Pattern(name, block) = item { Some((name, block)) } else { None };
    items.into_iter().flatten().filter_map(pattern).collect()
}

impl Resolver<'_> {
    fn constructs(&self, declared: &Declared) -> Result<Vec<Wanted>> {
        let Some(items) = declared.relevant(Criterion::Constructs) else {
            return Ok(self.mentions.relevant_constructs(self.space));
        };
        let wanted =
            |(construct, feature): (_, Option<_>)| Wanted { construct, slot: feature.map(|it| (it, State::Set)) };
        Ok(self.named(&items)?.into_iter().map(wanted).collect())
    }

    fn features(&self, declared: &Declared) -> Result<Vec<Wanted>> {
        let wanted = self.constructs(declared)?;
        let relevant: Vec<_> = wanted.iter().filter(|it| it.slot.is_none()).map(|it| it.construct).collect();
        let named = match declared.relevant(Criterion::Features) {
            Some(items) => self.named(&items)?,
            None => relevant.iter().map(|&construct| (construct, None)).collect(),
        };
        let mut cases = Vec::new();
        for (construct, feature) in named {
            for feature in feature.map_or_else(|| self.mentions.features_read(self.space, construct), |it| vec![it]) {
                cases.extend(self.mentions.cases(self.space, construct, feature, &relevant));
            }
        }
        Ok(cases)
    }

    fn named(&self, items: &[&RelevantItem]) -> Result<Vec<(Construct, Option<FeatureId>)>> {
        let mut named = Vec::new();
        for item in items {
            let RelevantItem::Named(path, feature) = item else { continue };
            for construct in self.constructs_at(path)? {
                named.push((construct, feature.map(|word| self.feature(construct, path, word)).transpose()?));
            }
        }
        Ok(named)
    }

    /// One for each generated model that can have the class. A test may give the others itself.
    fn constructs_at(&self, path: &Path) -> Result<Vec<Construct>> {
        let read = self.stage.sources();
        let (class, models) = self.stage.scope(&read, &[]).known_class(path)?;
        let inputs = (0..self.models.len()).filter(|&input| models.contains(&self.models[input]));
        Ok(inputs.map(|input| Construct { input, class }).collect())
    }

    fn feature(&self, construct: Construct, path: &Path, word: Word) -> Result<FeatureId> {
        let (schema, features) = (self.space.base.schema(), construct.features(self.space));
        features.iter().copied().find(|&feature| schema[feature].name == word.name).ok_or_else(|| {
            match schema[construct.class].feature_named(&word.name) {
                Some(_) => Diagnostic::error(word.span, format!("an input does not store `{path}.{}`", word.name))
                    .with_note("it is derived or transient, or leads to a container")
                    .with_help(format!("write the case as a pattern: `\"NAME\" {{ {path} {{ {} = … }} }}`", word.name)),
                None => Diagnostic::error(word.span, format!("`{path}` has no feature `{}`", word.name))
                    .suggesting(&word.name, features.iter().map(|&feature| schema[feature].name)),
            }
        })
    }

    fn template(&self, name: &Text, block: &Block) -> Result<Template<'_>> {
        let (stage, space) = (self.stage, self.space);
        let read = stage.sources();
        let scope = stage.scope(&read, &[]);
        let graph = graph(block, scope)?;
        let pattern = Pattern::new(graph.clone(), scope.definitions.unit())?;
        let blueprint = Blueprint::of_pattern(graph, scope.definitions.unit())?;
        let scene =
            move |store: &Store| Scene { store: store.clone(), models: space.models.clone(), named: Vec::new() };
        let mut sketch = scene(&space.base);
        let resources: Vec<_> = space.inputs.iter().map(|free| (free.model, free.resource)).collect();
        let is_built = resources.first().is_some_and(|&(_, resource)| {
            let build = |store: &mut _, _: &_, outside: &mut motet_notation::Outside| {
                blueprint.build_example(&Example::BASE, store, resource, outside)
            };
            stage.with_outside(&mut sketch, build).is_ok()
        });
        crate::program::distribute(stage.setting, &mut sketch.store, &resources);
        let query = pattern.lower(scope);
        // OCL that fails on an input does not hold of it.
        let matches = Box::new(move |input: &Store| {
            let found = stage.with_outside(&mut scene(input), |store, models, out| pattern.find(store, models, out));
            found.is_ok_and(|found| found.is_some())
        });
        let sketch = if is_built { sketch.store } else { space.base.clone() };
        Ok(Template { title: quote(&name.text).to_string(), span: name.span, query, sketch, matches })
    }
}
