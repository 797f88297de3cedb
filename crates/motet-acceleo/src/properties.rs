//! Java's property files, which `getProperty` reads.

use std::path::{Path, PathBuf};

use motet_base::{Result, Span, World};
use motet_ir::library::acceleo::properties::{FORMAT, LOOKUP};
use motet_ir::library::ocl::maps::MAP;
use motet_ir::{Expr, Function, FunctionId, Purpose};

use crate::code::{apply, call, text};
use crate::files::decode;

#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// A file's name, a key and its value. An earlier entry hides a later one.
    entries: Vec<(String, String, String)>,
}

impl Properties {
    /// The property files next to a module: that of its name, `default.properties`, and then the others.
    pub fn beside(world: &World, module: &Path) -> Vec<PathBuf> {
        let mut paths = module.parent().and_then(|folder| world.files.list(folder).ok()).unwrap_or_default();
        paths.retain(|path| path.extension().is_some_and(|it| it == "properties") && world.files.is_file(path));
        paths.sort_by_key(|path| (path.file_stem() != module.file_stem(), !path.ends_with("default.properties")));
        paths
    }

    /// Adds a file's entries after those that are there.
    pub fn read(&mut self, world: &World, path: &Path) -> Result<()> {
        let content = decode(&world.read_bytes(path)?, None);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Within one file the last of two entries counts.
        let entries = logical_lines(&content).into_iter().rev().map(|line| entry(&line));
        self.entries.extend(entries.map(|(key, value)| (name.to_string(), key, value)));
        Ok(())
    }

    /// A function for a map that has each value under its key, and under its file's name, a NUL and its key.
    pub fn table(&self) -> Function {
        let parts = self.entries.iter().rev().flat_map(|(file, key, value)| {
            let stem = file.trim_end_matches(".properties");
            [key.clone(), format!("{file}\0{key}"), format!("{stem}\0{key}")].map(|key| [key, value.clone()])
        });
        let map = apply(&MAP, parts.flatten().map(|part| text(&part)).collect::<Vec<_>>());
        Function { cached: true, ..Function::new(Purpose::Glue, "", 0, Vec::new(), map) }
    }

    /// The value of a key in a [`Properties::table`], with a sequence of values in its fields.
    pub fn message(table: FunctionId, key: Expr, values: Expr, span: Span) -> Expr {
        let pattern = Expr::op(&LOOKUP, [call(table, Vec::new(), Span::NONE), key], span);
        Expr::op(&FORMAT, [pattern, values], span)
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{c}')
}

/// Without comments and empty lines, and with each line that ends in a backslash joined to the next.
fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut goes_on) = (Vec::<String>::new(), false);
    for line in text.replace("\r\n", "\n").split(['\n', '\r']).map(|line| line.trim_start_matches(is_blank)) {
        if !goes_on && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let start = if goes_on { lines.pop().unwrap_or_default() } else { String::new() };
        goes_on = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        lines.push(start + &line[..line.len() - usize::from(goes_on)]);
    }
    lines
}

fn entry(line: &str) -> (String, String) {
    let mut is_escaped = false;
    let ends_key = |c: char| {
        let ends = !is_escaped && (is_blank(c) || c == '=' || c == ':');
        is_escaped = c == '\\' && !is_escaped;
        ends
    };
    let (key, rest) = line.split_at(line.find(ends_key).unwrap_or(line.len()));
    let rest = rest.trim_start_matches(is_blank);
    (unescaped(key), unescaped(rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(is_blank)))
}

fn unescaped(mut text: &str) -> String {
    let mut units = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        units.extend(plain.encode_utf16());
        let hex = escape.strip_prefix('u').and_then(|rest| u16::from_str_radix(rest.get(..4)?, 16).ok());
        let named = ["t\t", "n\n", "r\r", "f\u{c}", "\\\\"].into_iter().find(|pair| escape.starts_with(&pair[..1]));
        units.extend(hex.or(named.map(|pair| pair.as_bytes()[1].into())));
        text = &escape[if hex.is_some() { 5 } else { usize::from(named.is_some()) }..];
    }
    units.extend(text.encode_utf16());
    String::from_utf16_lossy(&units)
}
