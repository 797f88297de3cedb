//! `design … yields`: for each match of a pattern in the input, some generated file has a text.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::{Expr, Function, ModelId, Outcome, Purpose, Value};
use motet_model::ClassId;
use motet_notation::syntax::Value as Written;
use motet_notation::{Match, Pattern, quote};
use motet_project::Project;

use crate::files::Tree;
use crate::generated::{Complaint, Spot};
use crate::library::check_subject;
use crate::origins::{count_visible, offset_of_visible};
use crate::stage::{self, Scene, Stage};
use crate::syntax::{self, Check, Modifier};

/// A shorter start of the wanted text is no sign that the generator meant to write it there.
const LEAST_ALIKE: usize = 4;

pub(super) struct Design<'a> {
    name: &'a str,
    pattern: Pattern,
    /// The pattern's named objects, of which `yields` is a function.
    names: Vec<(Name, ClassId)>,
    yields: Function,
    span: Span,
}

/// How a text falls short of a design, and where it comes nearest.
pub(super) type Breach = (Diagnostic, Option<Complaint>);

/// A design is checked by the tests that see it. It is a case of its own only to say why none can.
pub(crate) fn check_design(project: &Project, check: &Check, design: &syntax::Design) -> Result<()> {
    match check.modifier {
        None => check_subject(&project.config, design.subject),
        Some(Modifier::Skip) => Ok(()),
        Some(Modifier::Failing) => {
            Err(Diagnostic::error(check.span, "a design cannot be `failing`").with_help("mark the test that checks it"))
        }
    }
}

impl<'a> Design<'a> {
    pub fn new(stage: Stage, inputs: &[ModelId], check: &'a Check, syntax: &syntax::Design) -> Result<Self> {
        let graph = stage::graph(&syntax.pattern, stage.scope(inputs, &[]))?;
        let (names, span) = (graph.names().collect::<Vec<_>>(), syntax.yields.span);
        let pattern = Pattern::new(graph, stage.domain.definitions.unit())?;
        let yields = match &syntax.yields.value {
            Written::Ocl(expr) => stage.scope(inputs, &names).compile(expr, &[])?,
            Written::String(text) => {
                Function::new(Purpose::Main, "", 0, Vec::new(), Expr::constant(text.clone(), span))
            }
            _ => return Err(Diagnostic::error(span, "a design yields a string, or OCL in parentheses")),
        };
        Ok(Design { name: &check.name.text, pattern, names, yields, span })
    }

    /// The first match whose text is in no file. `files` has the generated texts, and `spaced` the same as [`spaced`].
    pub fn breach(&self, stage: Stage, input: &mut Scene, files: &Tree, spaced: &Tree) -> Outcome<Option<Breach>> {
        let matches =
            stage.with_outside(input, |store, models, outside| self.pattern.find_all(store, models, outside))?;
        for found in &matches {
            let is_missing = |text: &String| !spaced.values().any(|file| file.contains(&single_spaced(text)));
            let Some(missing) = self.texts(stage, input, found)?.into_iter().find(is_missing) else { continue };
            let describe = |&(name, object): &(Option<Name>, _)| {
                let object = Value::from(object).describe(&input.store);
                name.map_or(object.clone(), |name| format!("`{name}` = {object}"))
            };
            let objects: Vec<_> = found.all.iter().map(describe).collect();
            let message = format!("no generated file has {}", quote(single_spaced(&missing).trim()));
            let failure = Diagnostic::error(self.span, message).with_note(format!(
                "the design {} yields that for {}",
                quote(self.name),
                objects.join(", ")
            ));
            return Ok(Some((failure, nearest(&single_spaced(&missing), files, spaced))));
        }
        Ok(None)
    }

    /// It yields a string, or a collection of them.
    fn texts(&self, stage: Stage, input: &mut Scene, found: &Match) -> Outcome<Vec<String>> {
        let object = |&(name, _): &(Name, _)| found.all.iter().find(|it| it.0 == Some(name)).map(|it| it.1);
        let args = [Value::Null].into_iter().chain(self.names.iter().map(|name| object(name).into())).collect();
        let value = stage.with_outside(input, |store, _, outside| (outside.call)(store, &self.yields, args))?;
        let text = |value: &Value| match value.valid()?.as_str() {
            Some(text) => Ok(text.to_owned()),
            None => {
                let message = format!("the design yields {}, which is no string", value.describe(&input.store));
                Err(Diagnostic::error(self.span, message).into())
            }
        };
        value.items(&input.store).map_or_else(|| Ok(vec![text(&value)?]), |items| items.iter().map(text).collect())
    }
}

/// Each file as designs are looked for in it: each run of white space is one space, and so are its two ends.
pub(super) fn spaced(files: &Tree) -> Tree {
    files.iter().map(|(path, text)| (path.clone(), single_spaced(&format!(" {text} ")))).collect()
}

fn single_spaced(text: &str) -> String {
    let mut spaced: Vec<_> = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    spaced.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    spaced.into_iter().collect()
}

/// Where the longest start of a text that any file has goes on otherwise.
fn nearest(wanted: &str, files: &Tree, spaced: &Tree) -> Option<Complaint> {
    let find = |end: usize| spaced.iter().find_map(|(path, text)| Some((path, text.find(&wanted[..end])? + end)));
    let ends: Vec<_> = wanted.char_indices().map(|(at, _)| at).skip(LEAST_ALIKE).collect();
    let longest = ends.partition_point(|&end| find(end).is_some()).checked_sub(1)?;
    let (path, end) = find(ends[longest])?;
    let text = &files[path];
    let start = offset_of_visible(text, count_visible(&spaced[path][..end]));
    let bytes = start..start + text[start..].chars().next().map_or(0, char::len_utf8);
    let message = format!("the nearest text, in `{path}`, differs from the design");
    Some(Complaint { message, spot: Some(Spot { path: path.clone(), bytes }), notes: Vec::new() })
}
