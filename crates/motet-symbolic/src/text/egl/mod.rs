//! EGL and EGX, whose templates write to a buffer.

mod buffer;
mod regions;
mod templates;

use std::path::PathBuf;
use std::sync::Arc;

use motet_finder::Lit;
use motet_ir::Op;
use motet_ir::library::text::regions::Style;
use motet_ir::rules::text::Template;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::Sym;

/// What the templates of one program share.
#[derive(Default)]
pub(super) struct Egl {
    buffers: Vec<buffer::Buffer>,
    /// The comment in which a region is marked, each under its condition.
    styles: Vec<(Lit, Style)>,
    /// The folder of the program, and the templates that it names.
    root: PathBuf,
    templates: Vec<(PathBuf, Arc<Template>)>,
    loaded: Vec<templates::Loaded>,
}

impl Evaluator<'_> {
    /// An operation of the library `text`.
    pub(super) fn egl_operation(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        match op.short_name() {
            "start" => {
                let folder = args[0].0.first().and_then(|case| case.1.known()?.as_str()).unwrap_or_default();
                self.run.texts.egl = Egl { root: folder.into(), ..Egl::default() };
                Ok(Sym::null())
            }
            "begin" => self.begin_text().map(|()| Sym::null()),
            "end" => {
                let (text, regions) = self.end_text()?;
                self.pass_regions_on(regions);
                Ok(text)
            }
            "share" | "populate" | "populateAll" | "setFormatter" | "setFormatters" => self.on_template(op, args),
            _ => self.on_buffer(op, args),
        }
    }
}
