//! Loading the templates that runs ask for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use motet_base::{World, normalize};
use motet_ir::rules::text::{Template, TemplateSource};
use motet_ir::{ExprKind, Fault, FaultKind, Outcome, Setting, Unit};
use motet_model::Datum;
use rustc_hash::FxHashMap;

use crate::{Language, Options, lower, parse_source};

/// The templates of one program. Each is lowered once for all its runs.
#[derive(Default)]
pub struct Templates {
    options: Options,
    known: Mutex<FxHashMap<TemplateSource, Arc<Template>>>,
}

impl Templates {
    pub fn new(options: Options) -> Self {
        Templates { options, known: Mutex::default() }
    }

    /// `setting` must be the same in every call. A missing file is an error of the program that asks for it, and an
    /// ill-formed one is bad input.
    pub fn get(&self, world: &World, setting: &Setting, source: &TemplateSource) -> Outcome<Arc<Template>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(template) = known.get(source) {
            return Ok(template.clone());
        }
        let text = match source {
            TemplateSource::File(path) => world.read(path)?,
            TemplateSource::Text(text) => world.add("<prepared template>", text),
        };
        let lowered = parse_source(world, text, Language::Egl)
            .and_then(|module| lower::template(world, &module, setting, &self.options));
        let template = Arc::new(lowered.map_err(|error| Fault::new(FaultKind::BadInput, error))?);
        known.insert(source.clone(), template.clone());
        Ok(template)
    }

    /// The templates whose names stand in a program of a folder, or in those. One that cannot be loaded is left out, and
    /// is an error only of a run that asks for it.
    pub fn named_in(
        &self,
        world: &World,
        setting: &Setting,
        program: &Unit,
        folder: &Path,
    ) -> Vec<(PathBuf, Arc<Template>)> {
        let (mut found, mut names) = (Vec::<(PathBuf, _)>::new(), template_names(program));
        while let Some(name) = names.pop() {
            let path = normalize(&folder.join(name));
            if found.iter().all(|known| known.0 != path)
                && let Ok(template) = self.get(world, setting, &TemplateSource::File(path.clone()))
            {
                names.extend(template_names(&template.unit));
                found.push((path, template));
            }
        }
        found
    }
}

/// The strings of a unit that look like a template's path, the first last.
fn template_names(unit: &Unit) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for function in &unit.functions {
        function.body.walk(&mut |expr| {
            if let ExprKind::Constant(Datum::Str(text)) = &expr.kind {
                names.push(PathBuf::from(text.as_str()));
            }
        });
    }
    names.into_iter().rev().filter(|name| Language::of(name) == Some(Language::Egl)).collect()
}
