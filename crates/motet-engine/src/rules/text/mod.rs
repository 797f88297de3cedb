//! Running templates, and writing their text to files.

use std::path::Path;

use motet_base::{Diagnostic, normalize};
use motet_ir::library::eol::Record;
use motet_ir::library::text::{self, Handle, Writing, patch, regions};
use motet_ir::rules::text::{Request, TemplateSource};
use motet_ir::{Fault, FunctionId, Outcome, Runtime, Unit, Value};

use crate::Machine;

#[derive(Default)]
pub(super) struct Trace {
    /// The files that this run has written. What it drops of those was written by no hand.
    written: rustc_hash::FxHashSet<String>,
}

impl Machine<'_> {
    pub(super) fn text_request(&mut self, unit: &Unit, request: &Request, args: &[Value]) -> Outcome {
        let string = |machine: &dyn Runtime, index: usize| {
            let arg = args.get(index).unwrap_or(&Value::Null);
            arg.as_str().ok_or_else(|| machine.mismatch("a String", arg))
        };
        match request {
            Request::Render(body) => self.render(unit, *body).map(Value::from),
            Request::Load => {
                let name = string(self, 1)?;
                let path = normalize(&self.writing().template_root.join(name));
                self.load(&TemplateSource::File(path), name)
            }
            Request::Prepare => self.load(&TemplateSource::Text(string(self, 1)?.into()), "Anonymous"),
            Request::Process => self.process(&args[0]).map(Value::from),
            Request::Merge => {
                let (old, new) = (with_line_feeds(string(self, 1)?), self.process(&args[0])?);
                Ok(regions::merge(&new, &old, &self.writing().styles).text.into())
            }
            Request::Generate | Request::Append | Request::Patch => {
                let path = self.writing().output_root.clone().join(string(self, 1)?).display().to_string();
                self.write_template(request, &path, args)?;
                let name = Path::new(&path).file_name().map(|name| name.display().to_string());
                let file = [("name", name.into()), ("path", path.as_str().into()), ("absolutePath", path.into())];
                let gives_file = args.len() > 2 || !matches!(request, Request::Generate);
                Ok(if gives_file { Record::value("java.io.File", file) } else { Value::Null })
            }
            Request::PrintError => {
                let text = string(self, 0)?;
                self.reserve_text(text.len())?;
                self.host.print_error(text);
                Ok(Value::Null)
            }
        }
    }

    fn writing(&mut self) -> &mut Writing {
        (self as &mut dyn Runtime).state()
    }

    fn load(&mut self, source: &TemplateSource, name: &str) -> Outcome {
        let template = self
            .host
            .template(source)
            .map_err(|fault| Fault { left_a_call: !fault.diagnostic.span.is_none(), ..fault })?;
        Ok(Handle::value(template, name.into(), self.writing().formatters.clone()))
    }

    fn render(&mut self, unit: &Unit, body: FunctionId) -> Outcome<String> {
        text::begin(self);
        let outcome = self.call(unit, &unit[body], []);
        let text = text::end(self);
        if !std::mem::take(&mut self.writing().stopped) {
            outcome?;
        }
        regions::check(&text, &self.writing().styles).map_err(|fault| fault.or_at(unit[body].span))?;
        Ok(text)
    }

    /// A template has its own global variables and cached results. It may assign its caller's variables.
    fn process(&mut self, handle: &Value) -> Outcome<String> {
        let (handle, site) = (Handle::of(self, handle)?, self.site);
        let caller = handle.caller.take();
        let own = if caller.is_some() { self.globals.lend() } else { Default::default() };
        let (outer, memo) = (std::mem::replace(&mut self.globals, own), std::mem::take(&mut self.memo));
        for (name, value) in caller.iter().flatten().chain(handle.populated.borrow().iter()) {
            self.set_global(*name, value.clone());
        }
        let text = self.render(&handle.template.unit, handle.template.body);
        let own = std::mem::replace(&mut self.globals, outer);
        self.globals.take_back(own);
        (self.memo, self.site) = (memo, site);
        Ok(handle.formatters.borrow().iter().fold(text?, |text, formatter| (formatter.format)(&text)))
    }

    fn write_template(&mut self, request: &Request, path: &str, args: &[Value]) -> Outcome<()> {
        let [overwrites, merges] = [2, 3].map(|index| args.get(index).is_none_or(Value::is_true));
        if !overwrites && self.host.read_file(path)?.is_some() {
            return Ok(());
        }
        let new = self.process(&args[0])?;
        let is_first_write = self.traces.text.written.insert(path.into());
        let text = match (request, self.host.read_file(path)?.as_deref().map(with_line_feeds)) {
            (Request::Append, Some(old)) => format!("{old}\n{new}"),
            (Request::Patch, Some(old)) => patch::apply(self, &new, &old)?,
            (Request::Patch, None) => return Err(Fault::error(format!("there is no file `{path}` to patch"))),
            (_, Some(old)) if merges => {
                let merged = regions::merge(&new, &old, &self.writing().styles);
                for (id, line) in merged.lost.iter().filter(|_| is_first_write) {
                    let message =
                        format!("the text of protected region `{id}`, at line {line} of `{path}`, is dropped");
                    let why = "a region is kept only if the template marks it too, and if it has both its markers";
                    self.host.warn(Diagnostic::warning(self.site, message).with_note(why));
                }
                merged.text
            }
            _ => new,
        };
        if !is_first_write && matches!(request, Request::Generate) && self.host.read_file(path)?.as_ref() != Some(&text)
        {
            self.suspect(self.site, &|_| format!("`{path}` is written twice, and the first text is lost"));
        }
        self.reserve_text(text.len())?;
        self.host.write_file(path, &text)
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}
