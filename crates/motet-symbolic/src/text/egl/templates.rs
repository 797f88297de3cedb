//! Loading and running EGL's templates, as the engine's scheduler does.

use motet_base::{Name, normalize};
use motet_finder::Lit;
use motet_ir::library::text::Handle;
use motet_ir::rules::text::Request;
use motet_ir::{FunctionId, Op, Statement, Unit, Value};

use super::regions::Regions;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::library::name_in;
use crate::text::output::Write;
use crate::value::{Item, Sym};

/// The templates under way, beyond which recursion is not followed.
const DEEPEST: usize = 8;

/// What a loaded template is to run on.
pub(super) struct Loaded {
    handle: Value,
    /// Where it exists.
    guard: Lit,
    /// Each with the inputs on which it is given.
    populated: Vec<(Lit, Name, Sym)>,
    /// The local variables of the code that is about to run it.
    caller: Option<Vec<(Name, Sym)>>,
}

impl Evaluator<'_> {
    pub(crate) fn text_request(&mut self, unit: &Unit, request: &Request, args: &[Sym]) -> Step {
        self.change(Region::Trace)?;
        if self.run.texts.egl.templates.is_empty() {
            self.run.texts.egl.templates = unit.templates.clone();
        }
        match (request, args) {
            (Request::Render(body), _) => Ok(self.render(unit, *body)?.0),
            (Request::PrintError, _) => Ok(Sym::null()),
            (Request::Load, [_, path]) => self.each(path.clone(), |this, path| this.load(&path)),
            (Request::Process, [handle]) => self.each(handle.clone(), |this, handle| {
                let (text, regions) = this.process(&handle)?;
                this.pass_regions_on(regions);
                Ok(text)
            }),
            (Request::Generate | Request::Append, [handle, path, flags @ ..]) => {
                self.each(handle.clone(), |this, handle| this.generate(request, &handle, path, flags))
            }
            _ => self.give_up("this use of a template"),
        }
    }

    /// The file that it gives has no properties, so the evaluator gives up on code that reads one.
    fn generate(&mut self, request: &Request, handle: &Item, path: &Sym, flags: &[Sym]) -> Step {
        let (site, path) = (self.run.site, self.string(path));
        let [overwrites, merges] = [0, 1].map(|index| flags.get(index).map_or(Lit::TRUE, |flag| flag.is(true)));
        let exists = self.is_written(path, |_| true);
        let is_skipped = self.and(!overwrites, exists);
        self.under(!is_skipped, |this| {
            let text = this.process(handle)?.0;
            let text = this.string(&text);
            this.run.site = site;
            if matches!(request, Request::Append) {
                return this.append_to_file(Write::new(path, text), true);
            }
            let has_style = this.has_style();
            let keeps = this.and(merges, has_style);
            this.replace_file(Write::new(path, text), keeps, "regions", true)
        })?;
        let gives_file = !flags.is_empty() || matches!(request, Request::Append);
        Ok(if gives_file { Sym::known(motet_ir::library::eol::Record::value("java.io.File", [])) } else { Sym::null() })
    }

    fn load(&mut self, path: &Item) -> Step {
        let Some(name) = path.known().and_then(Value::as_str) else {
            return self.give_up("a template with a computed name");
        };
        let path = normalize(&self.run.texts.egl.root.join(name));
        let Some((_, template)) = self.run.texts.egl.templates.iter().find(|known| known.0 == path) else {
            return self.give_up("a template with a computed name");
        };
        let handle = Handle::value(template.clone(), name.into(), Vec::new());
        let (guard, populated) = (self.run.guard, Vec::new());
        self.run.texts.egl.loaded.push(Loaded { handle: handle.clone(), guard, populated, caller: None });
        Ok(Sym::known(handle))
    }

    fn loaded(&mut self, handle: &Item) -> Option<&mut Loaded> {
        let is_it = |loaded: &&mut Loaded| Item::Known(loaded.handle.clone()).identity() == handle.identity();
        self.run.texts.egl.loaded.iter_mut().rfind(is_it)
    }

    /// An operation whose first argument is a loaded template.
    pub(super) fn on_template(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        self.change(Region::Trace)?;
        let Some((handle, rest)) = args.split_first() else { return self.fail() };

        self.each(handle.clone(), |this, handle| match (op.short_name(), rest) {
            ("share", _) => {
                let variable = |pair: &[Sym]| Some((name_in(&pair[0].0.first()?.1)?, pair[1].clone()));
                if let Some(loaded) = this.loaded(&handle) {
                    loaded.caller = Some(rest.chunks_exact(2).filter_map(variable).collect());
                }
                Ok(handle.into())
            }
            ("populate", [names, value]) => {
                this.each(names.clone(), |this, key| this.populate(&handle, name_in(&key), value.clone()))
            }
            ("populateAll", [tables]) => this.each(tables.clone(), |this, table| {
                let Item::Table(table) = table else { return this.fail() };
                this.look_inside(table.access);
                for (is_there, key, value) in table.entries.borrow().clone() {
                    this.under(is_there, |this| this.populate(&handle, name_in(&key), value))?;
                }
                Ok(Sym::null())
            }),
            _ => this.give_up(op.short_name()),
        })
    }

    fn populate(&mut self, handle: &Item, name: Option<Name>, value: Sym) -> Step {
        let guard = self.run.guard;
        let Some((loaded, name)) = self.loaded(handle).zip(name) else { return self.give_up("populate") };
        loaded.populated.push((if guard == loaded.guard { Lit::TRUE } else { guard }, name, value));
        Ok(Sym::null())
    }

    fn render(&mut self, unit: &Unit, body: FunctionId) -> Step<(Sym, Regions)> {
        if self.run.texts.egl.buffers.len() > DEEPEST / 2 && !self.may_be_reached() {
            return Ok(Default::default());
        }
        if self.run.texts.egl.buffers.len() > DEEPEST {
            return self.give_up("deep recursion").map(|text| (text, Regions::default()));
        }
        self.begin_text()?;
        self.inline(unit, &unit[body], Vec::new())?;
        self.run.site = unit[body].span;
        let (text, regions) = self.end_text()?;
        self.check_regions(&regions)?;
        Ok((text, regions))
    }

    /// A template has its own global variables and cached results. It may assign its caller's variables.
    fn process(&mut self, handle: &Item) -> Step<(Sym, Regions)> {
        let template = handle.known().and_then(|handle| Some(handle.as_native::<Handle>()?.template.clone()));
        let Some((loaded, template)) = self.loaded(handle).zip(template) else {
            return self.fail().map(|text| (text, Regions::default()));
        };
        let (caller, populated) = (loaded.caller.take(), loaded.populated.clone());
        let own = if caller.is_some() { self.run.globals.clone() } else { Default::default() };
        let mut lent: Vec<_> = own.keys().copied().collect();
        let outer =
            (std::mem::replace(&mut self.run.globals, own), std::mem::take(&mut self.run.calls), self.run.guard);
        let locals = caller.into_iter().flatten().map(|(name, value)| (Lit::TRUE, name, value));
        for (guard, name, value) in locals.chain(populated) {
            lent.retain(|lent| *lent != name);
            self.run.guard = guard;
            self.set_global(name, None, value)?;
        }
        self.run.guard = outer.2;
        let rendered = self.render(&template.unit, template.body)?;
        template.unit[template.body].body.walk(&mut |expr| {
            if let Some(&Statement::DeclareGlobal { name, .. }) = expr.as_statement() {
                lent.retain(|lent| *lent != name);
            }
        });
        let mut own = std::mem::replace(&mut self.run.globals, outer.0);
        self.run.globals.extend(lent.into_iter().filter_map(|name| own.remove_entry(&name)));
        self.run.calls = outer.1;
        Ok(rendered)
    }
}
