//! What `motet reach` prints.

use motet_chain::Stage;
use motet_ir::Model;
use motet_model::{ObjectId, Paths, Store};
use motet_notation::Match;
use motet_project::Searchable;
use motet_search::reach::Trace;
use motet_search::{Chain, Subject};
use motet_suite::Outcome;
use motet_suite::writing::indented;
use serde_json::{Value as Json, json};

use crate::witness::witness_text;

pub struct Report<'a> {
    pub title: String,
    pub chain: &'a Searchable<'a>,
    pub step: usize,
    pub outcome: Outcome,
    /// The witness's run up to the step.
    pub trace: Option<Trace>,
    pub matched: Option<Match>,
    pub stages: Vec<Stage>,
}

/// What a step may get for the objective to be reached.
pub struct Entry<'r> {
    pub step: usize,
    pub text: String,
    /// The rules that a precondition goes through. Without them it is an example: the model that the witness gave.
    pub via: Option<&'r str>,
    /// Why the step has no precondition.
    pub stopped: Option<&'r str>,
}

impl<'a> Report<'a> {
    pub fn new(title: String, chain: &'a Searchable<'a>, step: usize, outcome: Outcome) -> Self {
        let trace = if let Outcome::Reached(input) = &outcome { Some(Trace::new(chain, input, step)) } else { None };
        Report { title, chain, step, outcome, trace, matched: None, stages: Vec::new() }
    }

    /// All but the witness.
    pub fn to_json(&self) -> Json {
        let mut document = match &self.outcome {
            Outcome::Reached(_) => json!({"status": "reached"}),
            Outcome::Impossible(scope, blame) => {
                json!({"status": "impossible", "scope": scope.objects, "step": self.chain.step_name(blame.step)})
            }
            Outcome::Unknown(reason) => json!({"status": "unknown", "reason": reason}),
        };
        let precondition = |Entry { step, text, via, .. }| match (self.chain.step_name(step), via) {
            (step, Some(via)) => json!({"step": step, "pattern": text, "via": via}),
            (step, None) => json!({"step": step, "pattern": text, "example": true}),
        };
        document["preconditions"] = self.entries().into_iter().map(precondition).collect();
        if let Some((trace, matched)) = self.trace.as_ref().zip(self.matched.as_ref()) {
            let entry = |(name, object): (String, ObjectId)| {
                let hop = |hop: motet_search::reach::Hop| {
                    let from = hop.source.map(|source| trace.describe(source, hop.origin.step));
                    json!({"step": self.chain.step_name(hop.origin.step), "rule": hop.origin.rule.as_deref(), "from": from})
                };
                let hops: Vec<_> = trace.lineage(trace.origin(object)).into_iter().map(hop).collect();
                json!({"name": name, "object": Paths::new(&trace.store).path(object), "trace": hops})
            };
            document["model"] = self.result(trace, matched).into();
            document["match"] = names(matched).map(entry).collect();
        }
        document
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for Entry { step, text: pattern, via, stopped } in self.entries() {
            let name = self.chain.step_name(step);
            let why = stopped.map(|why| format!("no precondition before {name}: {why}\n")).unwrap_or_default();
            text += &match via {
                Some(via) => format!("enough before {name}, by {via}:\n{}\n", indented(&pattern, 1)),
                // That example is the witness.
                None if step == 0 => why,
                None => format!("{why}an example before {name}:\n{}\n", indented(&pattern, 1)),
            };
        }
        if let Outcome::Reached(input) = &self.outcome {
            text += &format!("this valid input reaches it:\n{}\n", witness_text(&self.chain.space, input));
        }
        if let Some((trace, matched)) = self.trace.as_ref().zip(self.matched.as_ref()) {
            let (step, model) = (self.chain.step_name(self.step), indented(&self.result(trace, matched), 1));
            text += &format!("{step} then gives this, with the match named:\n{model}\n");
        }
        text.extend(self.stories().iter().map(|(name, story)| format!("{name} was made\n{}\n", indented(story, 1))));
        text + &format!("{}: {}\n", self.title, self.verdict())
    }

    /// For the pattern's outermost objects, by name, the firings that made them.
    pub fn stories(&self) -> Vec<(String, String)> {
        let Some((trace, matched)) = self.trace.as_ref().zip(self.matched.as_ref()) else { return Vec::new() };
        let tops = names(matched).filter(|it| matched.objects.iter().any(|top| top.1 == it.1));
        let stories = tops.map(|(name, object)| (name, trace.tell(self.chain, trace.origin(object))));
        stories.filter(|(_, story)| !story.is_empty()).collect()
    }

    pub fn verdict(&self) -> String {
        match &self.outcome {
            Outcome::Reached(_) => "reached".into(),
            Outcome::Impossible(scope, blame) => {
                format!("impossible within {scope}; {}", blame.describe(self.chain))
            }
            Outcome::Unknown(reason) => format!("unknown; {reason}"),
        }
    }

    /// The last step's come first.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for step in (0..=self.step).rev() {
            let stage = self.stages.iter().find(|stage| stage.step == step);
            let preconditions = stage.map_or(&[][..], |stage| &stage.preconditions);
            entries.extend(preconditions.iter().map(|it| Entry {
                step,
                text: it.text.clone(),
                via: Some(&it.via),
                stopped: None,
            }));
            // The first step without one says why.
            let is_first = entries.iter().all(|entry| entry.via.is_some());
            let stopped = stage.and_then(|stage| stage.stopped.as_deref()).filter(|_| is_first);
            let example = preconditions.is_empty().then(|| self.example(step)).flatten();
            entries.extend(example.map(|text| Entry { step, text, via: None, stopped }));
        }
        entries
    }

    /// What a step read in the witness's run.
    fn example(&self, step: usize) -> Option<String> {
        let ((store, models), step) = (self.trace.as_ref()?.stages.get(step)?, self.chain.steps()[step]);
        let is_free = |link| self.chain.subject.fixed.iter().all(|(fixed, _)| *fixed != link);
        Some(printed(store, step.sources().filter(|it| is_free(it.1)).map(|(own, _)| models[own.0]), &[]))
    }

    /// The models that the step wrote, in which the matched objects have their names.
    fn result(&self, trace: &Trace, matched: &Match) -> String {
        let (mut store, models) = (trace.store.clone(), &trace.stages[self.step].1);
        names(matched).for_each(|(name, object)| store.set_xmi_id(object, name.into()));
        let named: Vec<_> = matched.all.iter().map(|(_, object)| *object).collect();
        printed(&store, self.chain.steps()[self.step].results().map(|(own, _)| models[own.0]), &named)
    }
}

/// Each matched object under the pattern's name for it, or else under its number there.
pub fn names(matched: &Match) -> impl Iterator<Item = (String, ObjectId)> {
    let named = |(&(name, object), number): (&(Option<motet_base::Name>, _), usize)| {
        (name.map_or_else(|| format!("match{number}"), |name| name.to_string()), object)
    };
    matched.all.iter().zip(1..).map(named)
}

fn printed(store: &Store, models: impl Iterator<Item = Model>, named: &[ObjectId]) -> String {
    let (models, mut text): (Vec<_>, _) = (models.collect(), String::new());
    for model in &models {
        text.extend((models.len() > 1).then(|| format!("// {}\n", model.name)));
        let objects = motet_notation::print_naming(store, model.resource, named);
        text += if objects.trim().is_empty() { "// no objects\n" } else { &objects };
    }
    text
}
