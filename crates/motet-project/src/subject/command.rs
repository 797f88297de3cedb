//! Running a black box: a program that motet knows only by its command line.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use motet_base::{Changes, Diagnostic, Disk, NoResolver, Result, Span, World};
use motet_engine::Host;
use motet_formats::{Loader, write_xmi};
use motet_ir::{Fault, FaultKind, Model, Outcome};
use motet_model::Store;

use super::Step;
use crate::config::Word;
use crate::host::RunHost;
use crate::outside::{Call, Ended, OUT_DIR, Scratch, TIMEOUT, broken, files_under};

/// What a run, and one that times out, count as among the engine's steps. Searches are budgeted in those.
const STEPS: u64 = 200_000;
const STEPS_OF_TIMEOUT: u64 = 10_000_000;
/// The lines of standard error that a failure shows.
const MOST_LINES: usize = 20;

/// One run of a command, in a scratch folder of its own.
pub(super) struct BlackBox<'a> {
    step: &'a Step,
    words: &'a [Word],
    folder: &'a Path,
    scratch: Scratch,
}

impl<'a> BlackBox<'a> {
    pub fn new(step: &'a Step, words: &'a [Word], folder: &'a Path) -> Outcome<Self> {
        Ok(BlackBox { step, words, folder, scratch: Scratch::new()? })
    }

    pub fn run(&self, store: &mut Store, models: &[Model], host: &mut RunHost) -> Outcome<()> {
        host.run.steps += STEPS;
        if let Some(before) = host.run.folder.filter(|before| self.mentions(OUT_DIR) && before.is_dir()) {
            self.copy_folder(before).map_err(broken("copy the output folder"))?;
        }
        // The files refer to each other in the scratch folder, and the caller's paths stay as they are.
        let mut staged = store.clone();
        models.iter().for_each(|model| staged.set_path(model.resource, self.file_of(model)));
        self.write_inputs(&staged, models).map_err(|error| Fault::new(FaultKind::BadInput, error))?;

        let call = self.call(models)?;
        let (program, timeout) = (call.program, call.timeout);
        let Ended { status, stdout, stderr } = self.scratch.run(call, host.world.limits)?.map_err(|why| {
            let error = Diagnostic::error(program.span, format!("cannot run `{}`: {why}", program.text));
            Fault::new(FaultKind::BadInput, error)
        })?;
        host.print(&stdout);
        let Some(status) = status else {
            host.run.steps += STEPS_OF_TIMEOUT;
            let late = self.failure(&format!("does not end within {} s", timeout.as_secs_f64()), &stderr);
            return Err(Fault::new(
                FaultKind::Limit,
                late.with_help("if it needs longer, raise its `timeout` in motet.toml"),
            ));
        };
        if !status.success() {
            let how = status
                .code()
                .map_or_else(|| format!("is ended by {status}"), |code| format!("exits with status {code}"));
            return Err(self.failure(&how, &stderr).into());
        }
        self.read_outputs(store, models, host.world)?;
        self.collect_files(models, host)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path(name)
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.text.contains(placeholder))
    }

    /// A target that the command line does not name is expected in the output folder.
    fn file_of(&self, model: &Model) -> PathBuf {
        let is_unnamed = !model.role.is_read() && !self.mentions(&format!("{{{}}}", model.name));
        let name = format!("{}.xmi", model.name.replace(['/', '\\'], "_"));
        if is_unnamed { self.path("out").join(name) } else { self.path(&name) }
    }

    /// The copies are dated 1970, which tells them from what the command writes.
    fn copy_folder(&self, before: &Path) -> io::Result<()> {
        for name in files_under(before)? {
            let copy = self.path("out").join(&name);
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::create(copy)?;
            io::copy(&mut File::open(before.join(name))?, &mut file)?;
            file.set_modified(SystemTime::UNIX_EPOCH)?;
        }
        Ok(())
    }

    fn write_inputs(&self, store: &Store, models: &[Model]) -> Result<()> {
        let mut changes = Changes::default();
        for model in models.iter().filter(|model| model.role.is_read()) {
            changes.write_with(&self.file_of(model), |out| write_xmi(store, model.resource, out))?;
        }
        changes.commit()
    }

    fn call(&self, models: &[Model]) -> Outcome<Call<'a>> {
        let fill = |word: &Word| {
            let places = models.iter().map(|model| (format!("{{{}}}", model.name), self.file_of(model)));
            let places = places.chain([(OUT_DIR.into(), self.path("out"))]);
            places.fold(word.text.clone(), |text, (placeholder, path)| {
                text.replace(&placeholder, &path.to_string_lossy())
            })
        };
        let Some((program, arguments)) = self.words.split_first() else {
            return Err(Fault::error("the command is empty"));
        };
        let (arguments, timeout) = (arguments.iter().map(fill).collect(), self.step.timeout.unwrap_or(TIMEOUT));
        Ok(Call { program, arguments, folder: self.folder, timeout })
    }

    fn failure(&self, how: &str, stderr: &str) -> Diagnostic {
        let failure = Diagnostic::plain(format!("`{}` {how}", self.step.name.text));
        let said = stderr.replace(|c: char| c.is_control() && c != '\n', " ");
        let mut lines: Vec<_> = said.trim().lines().collect();
        // Java puts the cause first, and Python last.
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, ["…"]);
        }
        if lines.is_empty() { failure } else { failure.with_note(format!("it says:\n  {}", lines.join("\n  "))) }
    }

    fn read_outputs(&self, store: &mut Store, models: &[Model], world: &World) -> Outcome<()> {
        // The job's own world would keep the text of every run.
        let world = World::new(Disk, world.limits);
        let paths: Vec<_> = models.iter().map(|model| store[model.resource].path.clone()).collect();
        for source in models.iter().filter(|model| !model.role.is_written()) {
            store.set_path(source.resource, self.file_of(source));
        }
        let first_read = store.objects().len();
        for (id, model) in self.step.setting.model_ids().zip(models).filter(|(_, model)| model.role.is_written()) {
            let (name, file) = (&self.step.name.text, self.file_of(model));
            if !file.is_file() {
                return Err(Fault::error(format!("`{name}` does not write the model `{}`", model.name)));
            }
            let prefer: Vec<_> = self.step.setting.metamodel_of(id).all_packages().collect();
            let read = Loader { prefer: &prefer, ..Loader::new(&world, &NoResolver) }.model(store, &file).map_err(
                |error| {
                    let unreadable =
                        Diagnostic::plain(format!("`{name}` writes a model `{}` that cannot be read", model.name));
                    unreadable.with_note(self.scratch.unnamed_in(&error.message))
                },
            )?;
            store.roots(model.resource).collect::<Vec<_>>().into_iter().for_each(|old| store.detach(old));
            store.roots(read).collect::<Vec<_>>().into_iter().for_each(|root| store.add_root(model.resource, root));
        }
        store.objects().skip(first_read).for_each(|object| store.set_span(object, Span::NONE));
        for (model, path) in models.iter().zip(paths).filter(|(model, _)| !model.role.is_written()) {
            store.set_path(model.resource, path.unwrap_or_else(|| format!("{}.xmi", model.name).into()));
        }
        Ok(())
    }

    fn collect_files(&self, models: &[Model], host: &mut RunHost) -> Outcome<()> {
        let (out, cannot_read) = (self.path("out"), broken("read what the command wrote"));
        for name in files_under(&out).map_err(&cannot_read)? {
            let path = out.join(&name);
            let modified = path.metadata().and_then(|file| file.modified()).map_err(&cannot_read)?;
            if modified == SystemTime::UNIX_EPOCH || models.iter().any(|model| self.file_of(model) == path) {
                continue;
            }
            match String::from_utf8(fs::read(&path).map_err(&cannot_read)?) {
                Ok(text) => host.write_file(&name.to_string_lossy(), &text)?,
                Err(_) => {
                    let message = format!("`{}` is not UTF-8 text, and is left out", name.display());
                    host.run.warnings.push(Diagnostic::warning(Span::NONE, message));
                }
            }
        }
        Ok(())
    }
}
