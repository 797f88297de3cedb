//! The Java that a project's programs call, as far as their text shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Span};
use motet_ir::library::java::native;
use motet_ir::library::text::Formatter;

use super::survey::Survey;
use crate::config::{FILE_NAME, extension};

const PROGRAMS: &[&str] = &["mtl", "eol", "etl", "evl", "egl", "egx"];

/// A class of services.
#[derive(Default)]
pub(super) struct Service {
    /// The methods that Acceleo 3's `invoke` names.
    methods: BTreeSet<String>,
    /// The folder that its package starts in, if the project has its source.
    pub folder: Option<PathBuf>,
}

/// By their qualified names.
pub(super) struct Services(pub BTreeMap<String, Service>);

impl Services {
    pub fn of(survey: &Survey) -> Services {
        let (mut all, roots) = (BTreeMap::<String, Service>::new(), source_roots(survey));
        let source_folder = |class: &str| {
            let source = format!("{}.java", class.split('$').next()?.replace('.', "/"));
            roots.iter().find(|root| survey.world.files.is_file(&root.join(&source))).cloned()
        };
        for file in survey.files(PROGRAMS) {
            let text = survey.world.read_bytes(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            let (text, is_acceleo) = (text.unwrap_or_default(), extension(file) == "mtl");
            for (class, method) in calls(&text, if is_acceleo { "invoke" } else { "Native" }) {
                if is_acceleo || native::instances(class).is_none() && Formatter::named(class).is_none() {
                    all.entry(class.into())
                        .or_default()
                        .methods
                        .extend(method.filter(|_| is_acceleo).map(String::from));
                }
            }
            // Acceleo 4 imports a class as it does a module.
            let imports = text.split("[import").skip(1).filter_map(|rest| rest.split_once("/]"));
            for class in imports.map(|(name, _)| name.trim().replace("::", ".")) {
                if source_folder(&class).is_some() {
                    all.entry(class).or_default();
                }
            }
        }
        all.iter_mut().for_each(|(class, service)| service.folder = source_folder(class));
        Services(all)
    }

    /// Each class on a line of its own, with its methods.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(class, Service { methods, folder })| {
            let methods = Vec::from_iter(methods.iter().map(String::as_str)).join(", ");
            let colon = if methods.is_empty() { "" } else { ": " };
            format!("{class}{colon}{methods}{}", if folder.is_none() { " (its source is not here)" } else { "" })
        })
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let mut warning = Diagnostic::warning(Span::NONE, "the programs call Java, which runs only with a `classpath`");
        warning.notes.extend(self.lines());
        let help = format!("give the `classpath` in {FILE_NAME}, and run `motet init` again");
        (!self.0.is_empty()).then(|| warning.with_help(help))
    }
}

/// Each call of a function whose first argument is a class's name in quotes: that, and the name that starts the second.
fn calls<'a>(text: &'a str, function: &'a str) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    /// The name that starts a string after a sign, and what follows that string.
    fn name_after(sign: char, text: &str) -> Option<(&str, &str)> {
        let quotes = ['\'', '"'];
        let (string, rest) =
            text.trim_start().strip_prefix(sign)?.trim_start().strip_prefix(quotes)?.split_once(quotes)?;
        let name = string.split('(').next()?.trim();
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        is_name.then_some((name, rest))
    }
    text.split(function).skip(1).filter_map(|rest| {
        let (class, rest) = name_after('(', rest)?;
        Some((class, name_after(',', rest).map(|(method, _)| method)))
    })
}

/// The folders that packages may start in: those around the programs and around the build files of other plug-ins.
fn source_roots(survey: &Survey) -> BTreeSet<PathBuf> {
    let marks = survey.files(PROGRAMS).chain(survey.files(&["xml", "properties"]));
    let around = marks.flat_map(|file| file.ancestors().skip(1)).filter(|folder| folder.starts_with(&survey.folder));
    let roots = |folder: &Path| [folder.into(), folder.join("src"), folder.join("src/main/java")];
    around.flat_map(roots).collect()
}
