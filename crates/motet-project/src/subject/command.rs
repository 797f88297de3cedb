//! Running a black box: a program that motet knows only by its command line.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant, SystemTime};

use motet_base::{Changes, Diagnostic, Disk, Limit, NoResolver, Result, Span, World};
use motet_engine::Host;
use motet_formats::{Loader, write_xmi};
use motet_ir::{Fault, FaultKind, Model, Outcome};
use motet_model::Store;

use super::Step;
use crate::config::Word;
use crate::host::RunHost;
use crate::leash::Leashed;

/// How long a command may run, unless its `timeout` says otherwise.
const TIMEOUT: Duration = Duration::from_secs(30);
/// What a run, and one that times out, count as among the engine's steps. Searches are budgeted in those.
const STEPS: u64 = 200_000;
const STEPS_OF_TIMEOUT: u64 = 10_000_000;
/// The lines of standard error that a failure shows.
const MOST_LINES: usize = 20;
const OUT_DIR: &str = "{out-dir}";

/// One run of a command, in a scratch folder of its own.
pub(super) struct BlackBox<'a> {
    step: &'a Step,
    words: &'a [Word],
    folder: &'a Path,
    scratch: tempfile::TempDir,
}

impl<'a> BlackBox<'a> {
    pub fn new(step: &'a Step, words: &'a [Word], folder: &'a Path) -> Outcome<Self> {
        let scratch = tempfile::Builder::new().prefix("motet-").tempdir().map_err(broken("make a scratch folder"))?;
        Ok(BlackBox { step, words, folder, scratch })
    }

    pub fn run(&self, store: &mut Store, models: &[Model], host: &mut RunHost) -> Outcome<()> {
        let most_bytes = host.world.limits.value_size;
        host.run.steps += STEPS;
        fs::create_dir(self.path("out")).map_err(broken("make a scratch folder"))?;
        if let Some(before) = host.run.folder.filter(|before| self.mentions(OUT_DIR) && before.is_dir()) {
            self.copy_folder(before).map_err(broken("copy the output folder"))?;
        }
        // The files refer to each other in the scratch folder, and the caller's paths stay as they are.
        let mut staged = store.clone();
        models.iter().for_each(|model| staged.set_path(model.resource, self.file_of(model)));
        self.write_inputs(&staged, models).map_err(|error| Fault::new(FaultKind::BadInput, error))?;

        let status = self.wait(self.start(models)?, most_bytes).map_err(broken("wait for the command"))?;
        host.print(&self.text("stdout", most_bytes));
        if self.is_too_talkative(most_bytes) {
            return Err(Fault::new(FaultKind::Limit, host.world.limits.refusal(Limit::ValueSize, Span::NONE)));
        }
        let Some(status) = status else {
            host.run.steps += STEPS_OF_TIMEOUT;
            let late = self.failure(&format!("does not end within {} s", self.timeout().as_secs_f64()), most_bytes);
            return Err(Fault::new(
                FaultKind::Limit,
                late.with_help("if it needs longer, raise its `timeout` in motet.toml"),
            ));
        };
        if !status.success() {
            let how = status
                .code()
                .map_or_else(|| format!("is ended by {status}"), |code| format!("exits with status {code}"));
            return Err(self.failure(&how, most_bytes).into());
        }
        self.read_outputs(store, models, host.world)?;
        self.collect_files(models, host)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn timeout(&self) -> Duration {
        self.step.timeout.unwrap_or(TIMEOUT)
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

    fn start(&self, models: &[Model]) -> Outcome<Leashed> {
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
        let folder = std::path::absolute(self.folder.join(".")).map_err(broken("find the project's folder"))?;
        let is_a_path = Path::new(&program.text).components().count() > 1;
        let mut command =
            Command::new(if is_a_path { folder.join(&program.text) } else { program.text.clone().into() });
        let stream = |name| File::create(self.path(name)).map_err(broken("make a scratch file"));
        command.args(arguments.iter().map(fill)).current_dir(folder);
        command.stdin(Stdio::null()).stdout(stream("stdout")?).stderr(stream("stderr")?);
        Leashed::spawn(&mut command).map_err(|error| {
            let why = if error.kind() == io::ErrorKind::NotFound {
                "there is no such program".into()
            } else {
                error.to_string()
            };
            Fault::new(
                FaultKind::BadInput,
                Diagnostic::error(program.span, format!("cannot run `{}`: {why}", program.text)),
            )
        })
    }

    /// `None` if the command had to be ended.
    fn wait(&self, mut command: Leashed, most_bytes: u64) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < self.timeout() && !self.is_too_talkative(most_bytes) {
            if let Some(status) = command.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(20)));
        }
        Ok(None)
    }

    fn is_too_talkative(&self, most_bytes: u64) -> bool {
        ["stdout", "stderr"].iter().any(|name| self.path(name).metadata().is_ok_and(|file| file.len() > most_bytes))
    }

    fn text(&self, stream: &str, most_bytes: u64) -> String {
        let mut bytes = Vec::new();
        let _ = File::open(self.path(stream)).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes));
        self.without_scratch(&String::from_utf8_lossy(&bytes))
    }

    /// The scratch folder's name differs from run to run, and results must not.
    fn without_scratch(&self, text: &str) -> String {
        text.replace(&format!("{}{}", self.scratch.path().display(), std::path::MAIN_SEPARATOR), "")
    }

    fn failure(&self, how: &str, most_bytes: u64) -> Diagnostic {
        let failure = Diagnostic::plain(format!("`{}` {how}", self.step.name.text));
        let said = self.text("stderr", most_bytes).replace(|c: char| c.is_control() && c != '\n', " ");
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
                    unreadable.with_note(self.without_scratch(&error.message))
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

/// The fault for what motet itself failed to do.
fn broken(job: &'static str) -> impl Fn(io::Error) -> Fault {
    move |error| Fault::new(FaultKind::BadInput, Diagnostic::plain(format!("cannot {job}: {error}")))
}

/// The regular files in and below a folder, relative to it. Links are not followed.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(below) = pending.pop() {
        for entry in fs::read_dir(folder.join(&below))? {
            let entry = entry?;
            match entry.file_type()? {
                kind if kind.is_dir() => pending.push(below.join(entry.file_name())),
                kind if kind.is_file() => files.push(below.join(entry.file_name())),
                _ => {}
            }
        }
    }
    files.sort();
    Ok(files)
}
