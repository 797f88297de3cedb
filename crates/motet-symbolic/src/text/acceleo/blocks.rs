//! `[file]` and `[protected]`.

use motet_finder::{Lit, Term};
use motet_ir::Op;
use motet_ir::library::acceleo::files::{APPEND_LINE, CREATE, OVERWRITE};

use crate::Evaluator;
use crate::evaluator::{Step, Stop};
use crate::text::output::Write;
use crate::value::Sym;

#[derive(Default)]
pub(in crate::text) struct Blocks {
    /// The `[file]` blocks under way, innermost last.
    open: Vec<Open>,
    /// Whether any protected area may have been written.
    has_areas: bool,
}

struct Open {
    path: Term,
    /// Empty for UTF-8.
    charset: String,
    lost_suffix: String,
    /// The ids of its areas, where they must be unique.
    ids: Vec<(Lit, Term)>,
}

/// A string that is the same on every input. Null is the empty one.
fn fixed(value: &Sym) -> Option<&str> {
    let [(_, only)] = &value.0[..] else { return None };
    only.known()?.as_str().or(only.is_null().then_some(""))
}

impl Evaluator<'_> {
    /// It counts as no change, since what it does stays exact when an error after it is recovered from.
    pub(in crate::text) fn on_block(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        if self.run.calls.isolation > 0 {
            return Err(Stop::Impure);
        }
        let (first, rest) = (self.string(&args[0]), args[1..].iter().map(fixed).collect::<Vec<_>>());
        match (op.short_name(), &rest[..]) {
            ("openFile", &[Some(mode), Some(charset), Some(suffix)]) => {
                Ok(self.open_file(first, mode, charset, suffix))
            }
            ("print", _) => {
                let happens = self.lasting_guard();
                self.run.printed.push((happens, Some(first)));
                Ok(Sym::known(""))
            }
            ("closeFile", &[Some(mode), _]) => self.close_file(first, mode, &args[2]),
            ("area" | "uniqueArea", _) => {
                self.run.texts.blocks.has_areas = true;
                if op.short_name() == "uniqueArea" {
                    self.claim_id(first)?;
                }
                Ok(Sym::null())
            }
            _ => self.give_up("a file with a computed mode or charset"),
        }
    }

    fn open_file(&mut self, path: Term, mode: &str, charset: &str, lost_suffix: &str) -> Sym {
        let is_empty = self.logic().is_empty(path);
        self.fail_if(is_empty);
        let is_kept = if mode == CREATE { self.is_written(path, |_| true) } else { Lit::FALSE };
        if is_kept != Lit::TRUE {
            let charset = charset.to_uppercase().replace("UTF-8", "");
            self.run.texts.blocks.open.push(Open { path, charset, lost_suffix: lost_suffix.into(), ids: Vec::new() });
        }
        Sym::boolean(!is_kept)
    }

    fn close_file(&mut self, path: Term, mode: &str, text: &Sym) -> Step {
        let blocks = &mut self.run.texts.blocks;
        let Some(file) = std::iter::from_fn(|| blocks.open.pop()).find(|file| file.path == path) else {
            return self.give_up("a file that is not open");
        };
        let (has_areas, replaces) = (blocks.has_areas, mode == OVERWRITE || mode == CREATE);
        let text = self.string(text);
        let write = Write { charset: file.charset, ..Write::new(path, text) };
        if replaces {
            // The two Acceleos keep the areas of an earlier text alike, but for where they put those that are gone.
            self.replace_file(write, has_areas.into(), &file.lost_suffix, mode == OVERWRITE)?;
        } else {
            self.append_to_file(write, mode == APPEND_LINE)?;
        }
        Ok(Sym::known(""))
    }

    fn claim_id(&mut self, id: Term) -> Step<()> {
        let Some(mut file) = self.run.texts.blocks.open.pop() else { return self.fail().map(drop) };
        for &(is_there, other) in &file.ids {
            let is_same = self.logic().equal(id, other);
            let clashes = self.and(is_there, is_same);
            self.fail_if(clashes);
        }
        file.ids.push((self.run.guard, id));
        self.spend(file.ids.len())?;
        self.run.texts.blocks.open.push(file);
        Ok(())
    }
}
