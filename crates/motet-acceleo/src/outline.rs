//! What can be told of a module before its dialect is known, and that dialect.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Result, Source, Span, World};

use crate::tags::{Kind, Tag, Tags};
use crate::{ModuleFiles, read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Three,
    Four,
}

impl std::str::FromStr for Dialect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim_start_matches("acceleo") {
            "3" => Ok(Dialect::Three),
            "4" => Ok(Dialect::Four),
            _ => Err("Acceleo's dialects are 3 and 4"),
        }
    }
}

/// A namespace, or a name such as `a::b::c`, as a header gives it.
#[derive(Clone, Debug)]
pub struct Reference {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub metamodels: Vec<Reference>,
    pub extends: Vec<Reference>,
    /// Modules and, in Acceleo 4, Java classes.
    pub imports: Vec<Reference>,
    pub has_main: bool,
    /// The first template that has a `[file]` of its own.
    pub first_writer: Option<String>,
    /// What the mode of a `[file]` says, which is the surest sign.
    by_mode: Option<Dialect>,
    /// What other syntax says that only one dialect has.
    by_syntax: Option<Dialect>,
}

impl Outline {
    /// The outline of a module together with those that it imports and extends, and the files of those others.
    pub fn with_imports(world: &World, path: &Path) -> Result<(Outline, Vec<PathBuf>)> {
        let mut whole = Outline::of(&*read(world, path)?)?;
        let (mut files, mut pending) = (ModuleFiles::new(world, path), vec![(path.to_owned(), whole.clone())]);
        while let Some((from, outline)) = pending.pop() {
            for name in outline.extends.iter().chain(&outline.imports) {
                let next = files.paths.len();
                if files.index_of(world, &from, name).is_ok_and(|index| index == next) {
                    let other = Outline::of(&*read(world, &files.paths[next])?)?;
                    whole.metamodels.extend(other.metamodels.iter().cloned());
                    whole.by_mode = whole.by_mode.or(other.by_mode);
                    whole.by_syntax = whole.by_syntax.or(other.by_syntax);
                    pending.push((files.paths[next].clone(), other));
                }
            }
        }
        Ok((whole, files.paths.split_off(1)))
    }

    /// The dialect, if the text has anything that only one of them has.
    pub fn dialect(&self) -> Option<Dialect> {
        self.by_mode.or(self.by_syntax)
    }

    /// It reads as far as the tags are well formed, and leaves the rest to a parser.
    pub fn of(source: &Source) -> Result<Outline> {
        let (mut outline, mut has_header, mut template) = (Outline::default(), false, None);
        for tag in Tags::new(source) {
            let Ok(tag) = tag else { if has_header { break } else { return tag.map(|_| outline) } };
            let inside = &source.text[tag.inside.clone()];
            if tag.kind == Kind::Open("template") {
                template = inside.split('(').next().and_then(|start| start.split_whitespace().next_back());
            }
            match tag.kind {
                Kind::Open("module") if !has_header => {
                    outline.header(source, &tag)?;
                    has_header = true;
                }
                Kind::Open("import") => outline.imports.push(reference(source, inside)),
                Kind::Comment => outline.has_main |= inside.contains("@main"),
                Kind::Text => {}
                Kind::Open("file") => {
                    outline.by_mode = outline.by_mode.or(mode(&without_strings(inside)));
                    outline.first_writer = outline.first_writer.or(template.map(String::from));
                }
                kind => outline.by_syntax = outline.by_syntax.or(sign(kind, &without_strings(inside))),
            }
        }
        let headless = || Diagnostic::error(source.span(0..0), "the module has no `[module name('nsURI')/]`");
        if has_header { Ok(outline) } else { Err(headless()) }
    }

    fn header(&mut self, source: &Source, tag: &Tag) -> Result<()> {
        let parts = source.text[tag.inside.clone()].split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
        let ill_formed = || Diagnostic::error(tag.span, "expected `[module name('nsURI')/]`, perhaps with `extends`");
        let (namespaces, rest) = parts.ok_or_else(ill_formed)?;
        let list = |text| str::split(text, ',').map(|name| reference(source, name)).filter(|it| !it.text.is_empty());
        self.metamodels.extend(list(namespaces));
        if !rest.trim().is_empty() {
            self.extends.extend(list(rest.trim().strip_prefix("extends").ok_or_else(ill_formed)?));
        }
        Ok(())
    }
}

/// `written` is a part of the source's text.
fn reference(source: &Source, written: &str) -> Reference {
    let text = written.trim().trim_matches('\'');
    let start = text.as_ptr().addr() - source.text.as_ptr().addr();
    Reference { text: text.into(), span: source.span(start..start + text.len()) }
}

/// A tag's code without blanks around signs, and with nothing between its quotes.
fn without_strings(code: &str) -> String {
    let plain = code.replace("\\\\", "").replace("\\'", "");
    let mut text = String::new();
    for word in plain.split('\'').step_by(2).collect::<Vec<_>>().join("''").split_whitespace() {
        let is_between_words = text.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric);
        text.extend(is_between_words.then_some(" ").into_iter().chain([word]));
    }
    text
}

fn mode(header: &str) -> Option<Dialect> {
    let mut depth = 0;
    let second = header.split(|c| {
        depth += i32::from(c == '(' || c == '{') - i32::from(c == ')' || c == '}');
        c == ',' && depth == 1
    });
    match second.into_iter().nth(1)?.trim_end_matches(')') {
        "true" | "false" => Some(Dialect::Three),
        "overwrite" | "append" | "create" => Some(Dialect::Four),
        _ => None,
    }
}

fn sign(kind: Kind, code: &str) -> Option<Dialect> {
    let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    let variable = code.split_once('|').map(|(variable, _)| variable.get(1..).unwrap_or_default());
    let variable = variable.filter(|variable| !variable.contains(['.', '>']));
    let (three, four) = match kind {
        Kind::Open("template") => (has(&[")overrides "]), false),
        Kind::Open("for") => {
            (variable.is_none() || has(&[")before(", ")after(", ")?("]), variable.is_some_and(|it| !it.contains(':')))
        }
        Kind::Open("let") => {
            (false, code.split(['=', ':']).next().is_some_and(|name| code[name.len()..].starts_with('=')))
        }
        Kind::Open("protected") => (false, has(&["TagPrefix("])),
        Kind::Open("elselet") => (true, false),
        _ => (code == "super", false),
    };
    let calls_java = code.starts_with("invoke(''") || has(&["=invoke(''"]);
    if four || has(&[".super:"]) {
        Some(Dialect::Four)
    } else {
        (three || calls_java || has(&["oclIsUndefined("])).then_some(Dialect::Three)
    }
}
