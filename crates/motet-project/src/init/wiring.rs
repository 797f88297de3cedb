//! Finding a project's programs, and the models and metamodels of each.

use std::path::{Path, PathBuf};

use motet_base::Result;
use motet_ir::{Metamodel, ModelRole};
use motet_model::{Store, ecore};
use rustc_hash::FxHashSet;

use super::Proposal;
use super::launch::Launch;
use super::modules::Modules;
use super::survey::{Survey, is_profile};
use crate::config::{
    ChainSpec, Code, Config, ECORE, File, MetamodelSpec, ModelSpec, ProgramSpec, StepSpec, Word, extension,
};
use crate::discovery::nearby::shared_start;
use crate::domain::distinct;
use crate::{Flags, Project, Subject};

#[derive(Default)]
pub(super) struct Wired {
    pub config: Config,
    /// The programs that a script told of, each with the script.
    pub origins: Vec<(String, PathBuf)>,
    /// The programs that could not be wired, each with its file and the reason.
    pub failures: Vec<(String, PathBuf, String)>,
}

/// A program's file, and the words of its text.
struct Source<'a> {
    path: &'a Path,
    words: Vec<String>,
}

pub(super) fn wire(survey: &Survey, proposal: &mut Proposal) -> Wired {
    let mut wired = Wired::default();
    let sources: Vec<_> =
        survey.files(&["atl", "etl", "eol", "egl", "egx", "mtl"]).map(|it| Source::read(survey, it)).collect();
    let mentioned: FxHashSet<_> = sources.iter().flat_map(Source::mentioned_files).collect();
    let modules = Modules::of(survey);
    for source in &sources {
        let launch = survey.launches.iter().find(|launch| launch.program == source.path);
        let is_part = source.library_name().is_some()
            || modules.is_part(source.path)
            || mentioned.contains(&*source.path.file_name().unwrap_or_default().to_string_lossy())
            || survey.launches.iter().any(|launch| launch.superimposed.iter().any(|module| module == source.path));
        if launch.is_none() && is_part {
            continue;
        }
        let name = wired.program_name(source.path);
        let mut spec = ProgramSpec::new(name.as_str().into(), Code::File(source.path.to_owned().into()));
        spec.libraries = source.distant_libraries(&sources);
        spec.generator.main = modules.unmarked_main(source.path).map(Word::from);
        // A script that has gone stale may still have a program that discovery can wire.
        let launched = launch.and_then(|launch| as_launched(survey, spec.clone(), launch).ok());
        wired.origins.extend(launch.filter(|_| launched.is_some()).map(|launch| (name.clone(), launch.script.clone())));
        match launched.map_or_else(|| Subject::of_program(&survey.bare, &spec).map(|subject| (spec, subject)), Ok) {
            Ok((spec, subject)) => wired.add_program(spec, &subject, extension(source.path) == "atl"),
            Err(error) => {
                wired.failures.push((name, source.path.into(), error.message.clone()));
                proposal.gap(format!("`{}` is left out", source.path.display()), Some(error));
            }
        }
    }
    wired.add_chains(survey);
    if wired.config.programs.is_empty() {
        wired.add_all_metamodels(survey);
    }
    if sources.is_empty() && wired.config.metamodels.is_empty() {
        proposal.gap("no program or metamodel was found here".into(), None);
    }
    for file in survey.files(&["ocl", "evl"]) {
        let message = format!("`{}` is not checked until it is among a metamodel's `constraints`", file.display());
        proposal.gap(message, None);
    }
    for file in survey.files(&["uml"]).filter(|file| is_profile(file)) {
        let message = format!("no search applies `{}` until it is among a metamodel's `profiles`", file.display());
        proposal.gap(message, None);
    }
    wired
}

impl<'a> Source<'a> {
    fn read(survey: &Survey, path: &'a Path) -> Self {
        let text = survey.world.read(path).map(|source| source.text.clone()).unwrap_or_default();
        let comment = if extension(path) == "atl" { "--" } else { "\n" };
        let code = text.lines().filter_map(|line| line.split(comment).next());
        let words = code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'/\\;".contains(c)));
        Source { path, words: words.filter(|word| !word.is_empty()).map(String::from).collect() }
    }

    /// The names of the files that an Epsilon program imports or loads as templates, among other words.
    fn mentioned_files(&self) -> impl Iterator<Item = &str> {
        let is_other = |word: &&str| word.contains(".e") && self.path.file_name().is_some_and(|own| own != *word);
        self.words.iter().map(String::as_str).filter(is_other)
    }

    fn library_name(&self) -> Option<&str> {
        if let [keyword, name, ..] = &self.words[..] { (keyword == "library").then_some(name) } else { None }
    }

    /// The ATL libraries that it uses, directly or not, and that are not beside it under their own names.
    fn distant_libraries(&self, sources: &[Source]) -> Vec<(Word, File)> {
        let (mut users, mut next, mut distant) = (vec![self], 0, Vec::new());
        while let Some(user) = users.get(next) {
            next += 1;
            for name in user.words.windows(2).filter(|pair| pair[0] == "uses").map(|pair| pair[1].as_str()) {
                let expected = self.path.with_file_name(format!("{name}.atl"));
                let nearness = |it: &&Source| shared_start(it.path, &expected);
                let is_it = |it: &&Source| {
                    it.library_name().is_some_and(|own| own == name || it.path.ends_with(format!("{name}.atl")))
                };
                let library = sources.iter().filter(is_it).max_by_key(nearness);
                if let Some(library) = library.filter(|library| users.iter().all(|user| user.path != library.path)) {
                    distant.extend((library.path != expected).then(|| (name.into(), library.path.to_owned().into())));
                    users.push(library);
                }
            }
        }
        distant
    }
}

/// The program with all that a script says of it. Discovery supplies the rest.
fn as_launched(survey: &Survey, mut spec: ProgramSpec, launch: &Launch) -> Result<(ProgramSpec, Subject)> {
    let mut config = Config::default();
    let mut name_files = |name: &str, files: &[PathBuf]| {
        let files = files.iter().cloned().map(File::from).collect();
        config.metamodels.push(MetamodelSpec::new(name.into(), files));
        Word::from(name)
    };
    launch.metamodels.iter().for_each(|(name, file)| drop(name_files(name, std::slice::from_ref(file))));
    spec.libraries.retain(|(name, _)| launch.libraries.iter().all(|(given, _)| *given != name.text));
    spec.libraries.extend(launch.libraries.iter().map(|(name, file)| (name.as_str().into(), file.clone().into())));
    spec.superimposed = launch.superimposed.iter().cloned().map(File::from).collect();
    let is_atl = extension(&launch.program) == "atl";
    let (known, is_closed): (Vec<_>, _) = if is_atl {
        let program = motet_atl::parse(&survey.world, &launch.program, &[], &[])?;
        (program.models().iter().map(|model| model.name).collect(), !program.models().is_empty())
    } else {
        (
            motet_epsilon::parse(&survey.world, &launch.program)?.models().iter().filter_map(|it| it.name).collect(),
            false,
        )
    };
    for model in &launch.models {
        let used = model.names.iter().find(|&name| known.iter().any(|known| *known == name.as_str()));
        // AM3 lists the metamodels among the models.
        let is_metamodel = is_atl && model.metamodel.is_empty() && model.file.is_some();
        let Some(name) = used.or(model.names.first().filter(|_| !is_closed && !is_metamodel)) else { continue };
        let metamodel = (!model.metamodel.is_empty()).then(|| name_files(&format!("{name} model"), &model.metamodel));
        let said = ModelSpec { name: name.as_str().into(), metamodel, sample: model.file.clone() };
        spec.sources.extend(model.role.is_read().then(|| said.clone()));
        spec.targets.extend(model.role.is_written().then_some(said));
    }
    let project = Project::new(survey.world.clone(), survey.folder.clone(), false, config, Flags::default());
    Subject::of_program(&project, &spec).map(|subject| (spec, subject))
}

/// A text as a name that both `motet.toml` and tests can write without quotes.
pub(super) fn identifier(text: &str) -> String {
    let name: String = text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("_{name}") }
}

/// `wanted`, with a number if it is taken. Test files are named after it, so case does not tell names apart.
fn unused<'a>(wanted: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let taken: FxHashSet<_> = taken.map(str::to_lowercase).collect();
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default()
}

fn stem(path: &Path) -> String {
    identifier(&path.file_stem().unwrap_or_default().to_string_lossy())
}

impl Wired {
    fn program_name(&self, path: &Path) -> String {
        unused(&stem(path), self.config.subject_names().chain(self.failures.iter().map(|(name, ..)| name.as_str())))
    }

    /// The name of the metamodel with these files, which is added under about the wanted name if it is new.
    fn metamodel(&mut self, wanted: Option<&str>, files: Vec<File>) -> Word {
        let metamodels = &mut self.config.metamodels;
        let is_it = |known: &&MetamodelSpec| known.files == files;
        let is_named_so = |known: &&MetamodelSpec| wanted.is_none_or(|name| known.name.text.starts_with(name));
        if let Some(known) = metamodels.iter().filter(is_it).find(is_named_so) {
            return known.name.clone();
        }
        let wanted = wanted.map(String::from).or(files.first().map(|file| stem(&file.path))).unwrap_or_default();
        let name = Word::from(&*unused(&wanted, metamodels.iter().map(|known| known.name.text.as_str())));
        metamodels.push(MetamodelSpec::new(name.clone(), files));
        name
    }

    /// Records a program with its models spelt out. ATL names its metamodels itself, and Epsilon only its models.
    fn add_program(&mut self, mut spec: ProgramSpec, subject: &Subject, is_atl: bool) {
        let store = Store::new(subject.domain.schema.clone());
        let name_of = |metamodel: &Metamodel| {
            let homes = metamodel.packages.iter().map(|&package| store.home(store.schema()[package].object));
            let file = |home| store[home].path.clone().or((home == ecore::resource()).then(|| ECORE.into()));
            let files = distinct(homes.filter_map(file)).into_iter().map(File::from).collect();
            self.metamodel(is_atl.then_some(&metamodel.name), files)
        };
        let names: Vec<_> = subject.domain.metamodels.iter().map(name_of).collect();
        (spec.sources, spec.targets) = Default::default();
        let setting = &subject.steps[0].setting;
        for model in &setting.models {
            let own = setting.metamodels[model.metamodel].name;
            let index = subject.domain.metamodels.iter().position(|metamodel| metamodel.name == own);
            let entry =
                ModelSpec { metamodel: index.map(|index| names[index].clone()), ..ModelSpec::named(&model.name) };
            spec.sources.extend(model.role.is_read().then(|| entry.clone()));
            spec.targets
                .extend((model.role == ModelRole::Target || model.role.is_written() && !is_atl).then_some(entry));
        }
        self.config.programs.push(spec);
    }

    /// A chain for each row of launches that hand a model on, if motet would hand it on in the same way.
    fn add_chains(&mut self, survey: &Survey) {
        for launches in survey.launches.chunk_by(|_, next| next.continues).filter(|row| row.len() > 1) {
            let step = |launch: &Launch| {
                let is_it = |it: &&ProgramSpec| it.code.file().is_some_and(|file| file.path == launch.program);
                Some(StepSpec::new(self.config.programs.iter().find(is_it)?.name.clone()))
            };
            let Some(steps) = launches.iter().map(step).collect::<Option<Vec<_>>>() else { continue };
            let programs = |steps: &[StepSpec]| steps.iter().map(|step| step.program.clone()).collect::<Vec<_>>();
            let is_new = self.config.chains.iter().all(|chain| programs(&chain.steps) != programs(&steps));
            let name = self.program_name(&launches[0].script.with_file_name("Chain"));
            let chain = ChainSpec { name: name.as_str().into(), steps };
            let project =
                Project::new(survey.world.clone(), survey.folder.clone(), true, self.config.clone(), Flags::default());
            if is_new && Subject::of_chain(&project, &chain).is_ok() {
                self.origins.push((name, launches[0].script.clone()));
                self.config.chains.push(chain);
            }
        }
    }

    /// An Emfatic file stands for the `.ecore` file that is generated beside it.
    fn add_all_metamodels(&mut self, survey: &Survey) {
        for path in survey.files(&["ecore", "emf"]).filter(|path| survey.bare.discovery.outline(path).is_some()) {
            if extension(path) == "emf" || !survey.world.files.is_file(&path.with_extension("emf")) {
                self.metamodel(None, vec![path.to_owned().into()]);
            }
        }
    }
}
