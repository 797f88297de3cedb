//! What `motet reach` prints.

use motet_ir::Model;
use motet_model::{ObjectId, Paths, Store};
use motet_notation::Match;
use motet_project::Searchable;
use motet_search::reach::Trace;
use motet_search::{Chain, Subject};
use motet_suite::Outcome;
use serde_json::{Value as Json, json};

use crate::search_flags::witness_text;

pub struct Report<'a> {
    title: String,
    pub chain: &'a Searchable<'a>,
    step: usize,
    pub outcome: Outcome,
    /// The witness's run up to the step.
    pub trace: Option<Trace>,
    pub matched: Option<Match>,
}

impl<'a> Report<'a> {
    pub fn new(title: String, chain: &'a Searchable<'a>, step: usize, outcome: Outcome) -> Self {
        let trace = if let Outcome::Reached(input) = &outcome { Some(Trace::new(chain, input, step)) } else { None };
        Report { title, chain, step, outcome, trace, matched: None }
    }

    /// All but the witness.
    pub fn to_json(&self) -> Json {
        let mut document = match &self.outcome {
            Outcome::Reached(_) => json!({"status": "reached"}),
            Outcome::Impossible(scope, step) => {
                json!({"status": "impossible", "scope": scope.objects, "step": self.chain.step_name(*step)})
            }
            Outcome::Unknown(reason) => json!({"status": "unknown", "reason": reason}),
        };
        let example = |(step, text)| json!({"step": self.chain.step_name(step), "pattern": text, "example": true});
        document["preconditions"] = self.examples().map(example).collect();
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
        for (step, model) in self.examples().filter(|(step, _)| *step > 0) {
            text += &format!("before {}, for example:\n{}\n", self.chain.step_name(step), indented(&model));
        }
        if let Outcome::Reached(input) = &self.outcome {
            text += &format!("this valid input reaches it:\n{}\n", witness_text(&self.chain.space, input));
        }
        if let Some((trace, matched)) = self.trace.as_ref().zip(self.matched.as_ref()) {
            let (step, model) = (self.chain.step_name(self.step), indented(&self.result(trace, matched)));
            text += &format!("{step} then gives this, with the match named:\n{model}\n");
            for (name, object) in names(matched).filter(|it| matched.objects.iter().any(|top| top.1 == it.1)) {
                let story = trace.tell(self.chain, trace.origin(object));
                text += &if story.is_empty() { story } else { format!("{name} was made\n{}\n", indented(&story)) };
            }
        }
        let verdict = match &self.outcome {
            Outcome::Reached(_) => "reached".into(),
            Outcome::Impossible(scope, step) => {
                format!("impossible within {scope}; `{}` rules it out", self.chain.step_name(*step))
            }
            Outcome::Unknown(reason) => format!("unknown; {reason}"),
        };
        text + &format!("{}: {verdict}\n", self.title)
    }

    /// What each step read in the witness's run, the last step first.
    fn examples(&self) -> impl Iterator<Item = (usize, String)> {
        let stages = self.trace.iter().flat_map(|trace| trace.stages.iter().zip(self.chain.steps()).enumerate());
        let is_free = |link| self.chain.subject.fixed.iter().all(|(fixed, _)| *fixed != link);
        let read = move |(index, ((store, models), step)): (usize, (&(Store, Vec<Model>), motet_search::Step))| {
            (index, printed(store, step.sources().filter(|it| is_free(it.1)).map(|(own, _)| models[own.0]), &[]))
        };
        stages.map(read).collect::<Vec<_>>().into_iter().rev()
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
fn names(matched: &Match) -> impl Iterator<Item = (String, ObjectId)> {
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

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}
