//! Paths, spans and diagnostics as the protocol has them. It counts lines from 0, and columns in UTF-16 units.

use std::ops::Range;
use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Disk, Files, Severity, Source, Span, World};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

/// A model file's URIs are EMF's, which may be relative and keep what is not ASCII. An editor's are absolute and strict.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// None for a document that is no file of this machine.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//").map_or(rest, |rest| rest.trim_start_matches("localhost"));
    let path = percent_decode_str(rest.strip_prefix('/')?).decode_utf8().ok()?;
    // On Windows a drive's letter comes first.
    Some(Disk.identity(Path::new(&format!("{}{path}", if cfg!(windows) { "" } else { "/" }))))
}

fn uri_of(path: &Path) -> String {
    let segments = Disk.identity(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(segments.trim_start_matches('/'), ESCAPED))
}

/// The byte at a position. One past the end of its line, or of the text, means that end.
pub(crate) fn offset_of(text: &str, line: u64, character: u64) -> usize {
    let mut start = 0;
    for _ in 0..line {
        let Some(end) = text[start..].find(['\r', '\n']) else { return text.len() };
        start += end + if text[start + end..].starts_with("\r\n") { 2 } else { 1 };
    }
    let mut units = 0;
    let is_there = |c: char| {
        units += c.len_utf16() as u64;
        units > character || c == '\r' || c == '\n'
    };
    text[start..].find(is_there).map_or(text.len(), |column| start + column)
}

fn position(source: &Source, offset: usize) -> Value {
    let (line, bytes) = source.line_at(offset);
    let before = source.text[bytes.clone()].char_indices().take_while(|(at, _)| bytes.start + at < offset);
    json!({"line": line - 1, "character": before.map(|(_, c)| c.len_utf16()).sum::<usize>()})
}

pub(crate) fn range(source: &Source, bytes: Range<usize>) -> Value {
    json!({"start": position(source, bytes.start), "end": position(source, bytes.end)})
}

/// A span's file and range. Code that is embedded in a string has the place of that string.
pub(crate) fn place(world: &World, span: Span) -> Option<(PathBuf, Value)> {
    let span = world.outermost(span);
    let source = world.source(span.file)?;
    Some((Disk.identity(&source.path), range(&source, span.range())))
}

/// None for what an editor cannot open, such as an entry of a jar.
pub(crate) fn location(world: &World, span: Span) -> Option<Value> {
    let (path, range) = place(world, span)?;
    (world.files.is_file(&path) && !path.parent()?.ancestors().any(Path::is_file))
        .then(|| json!({"uri": uri_of(&path), "range": range}))
}

/// A diagnostic for one document. If it lies elsewhere it is shown at its first caller there, at `cause`, or on top.
pub(crate) fn diagnostic(world: &World, document: &Path, diagnostic: &Diagnostic, cause: Span) -> Value {
    let here = |span| place(world, span).filter(|(path, _)| path == document).map(|(_, range)| range);
    let start = json!({"line": 0, "character": 0});
    let range = diagnostic.places().chain([cause]).find_map(here).unwrap_or(json!({"start": start, "end": start}));
    let elsewhere = world.location(diagnostic.span).filter(|_| here(diagnostic.span).is_none());
    let prefix = elsewhere.iter().map(|place| format!("{}:{}: ", name_of(&place.path), place.line));
    let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
    let details = diagnostic.label.iter().chain(&diagnostic.notes).cloned().chain(help).map(|line| format!("\n{line}"));
    let message: String = prefix.chain([diagnostic.message.clone()]).chain(details).collect();
    let origin = elsewhere.map(|_| (diagnostic.span, diagnostic.message.clone()));
    let callers = diagnostic.stack.iter().take(20).map(|frame| (frame.span, format!("called from {}", frame.caller)));
    let related = |(span, message)| Some(json!({"location": location(world, span)?, "message": message}));
    json!({
        "range": range,
        "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
        "source": "motet",
        "message": message,
        "relatedInformation": origin.into_iter().chain(callers).filter_map(related).collect::<Vec<_>>(),
    })
}

fn name_of(path: &Path) -> std::path::Display<'_> {
    Path::new(path.file_name().unwrap_or_default()).display()
}
