//! What `motet reach` puts in a report.

use motet_base::Span;
use motet_report::graph::{Colour, Look};
use motet_report::{Entry, Part, Tone, diagram};
use motet_search::{Chain, Subject};
use motet_suite::{Exhibit, Outcome};

use super::show::{self, Report};

impl Report<'_> {
    /// The verdict, and then an entry for each step up to the objective's. `span` is where the objective is written.
    pub fn page(&self, span: Span) -> motet_report::Report<'static> {
        let outcome = match self.outcome {
            Outcome::Reached(_) => ("reached", Tone::Good),
            Outcome::Impossible(..) => ("impossible", Tone::Bad),
            Outcome::Unknown(_) => ("unknown", Tone::Warning),
        };
        let chain = diagram::chain(self.chain.subject, &|step| match (step.cmp(&self.step), outcome.1) {
            (std::cmp::Ordering::Less, _) => Look::solid(Colour::Blue),
            (std::cmp::Ordering::Greater, _) => Look::dashed(Colour::Grey),
            (_, tone) => Look::solid(if tone == Tone::Good { Colour::Green } else { Colour::Red }),
        });
        let mut verdict = Entry { remark: self.verdict(), ..Entry::new(&self.title, "Objective", outcome, span) };
        if let Outcome::Reached(input) = &self.outcome {
            let witness = Exhibit::of_input("Witness", &self.chain.space, input);
            verdict.parts.push(Part::Models([witness, self.made_by(self.step)].concat()));
        }
        verdict.parts.extend(self.stories().into_iter().map(|(name, story)| {
            Part::Lines(format!("How {name} was made"), story.lines().map(|line| line.trim().into()).collect())
        }));
        verdict.parts.push(Part::Graph(chain.clone()));
        let steps = (0..=self.step).map(|step| self.step_entry(step)).filter(|entry| !entry.parts.is_empty());
        let report = motet_report::Report::new("reach", &self.title, [verdict].into_iter().chain(steps).collect());
        motet_report::Report { summary: self.verdict(), graphs: vec![chain], ..report }
    }

    /// What is enough before a step, and what the step read and wrote in the witness's run.
    fn step_entry(&self, step: usize) -> Entry {
        let name = format!("{}. {}", step + 1, self.chain.step_name(step));
        let mut entry = Entry::new(name, "Steps", ("step", Tone::Neutral), Span::NONE);
        for show::Entry { text, via, stopped, .. } in self.entries().into_iter().filter(|it| it.step == step) {
            entry.parts.extend(via.map(|via| Part::Code(format!("Enough before it, by {via}"), text)));
            entry.remark.extend(stopped.map(|why| format!("no precondition: {why}")));
        }
        if let Some((store, models)) = self.trace.as_ref().and_then(|trace| trace.stages.get(step)) {
            let sources = self.chain.steps()[step].sources().map(|(own, _)| models[own.0]).collect::<Vec<_>>();
            let read = sources.iter().map(|it| Exhibit::new(format!("Input {}", it.name), store, it.resource));
            entry.parts.push(Part::Models(read.chain(self.made_by(step)).collect()));
        }
        entry
    }

    /// The models that a step wrote. After the objective's step, the match is picked out in them.
    fn made_by(&self, step: usize) -> Vec<Exhibit> {
        let Some((trace, (_, models))) = self.trace.as_ref().and_then(|it| Some((it, it.stages.get(step)?))) else {
            return Vec::new();
        };
        let store = trace.stages.get(step + 1).map_or(&trace.store, |next| &next.0);
        let matched = self.matched.iter().filter(|_| step == self.step).flat_map(show::names);
        let matched: Vec<_> = matched.map(|(name, object)| (object, name)).collect();
        let exhibit = |model: motet_ir::Model| Exhibit {
            matched: matched.clone(),
            ..Exhibit::new(format!("Output {}", model.name), store, model.resource)
        };
        self.chain.steps()[step].results().map(|(own, _)| exhibit(models[own.0])).collect()
    }
}
