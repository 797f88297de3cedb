//! Where moved text goes, and how it is laid out. Until it is placed, its lines end in LF and have no margin.

use motet_base::Span;

use super::Additions;
use crate::classes::Known;
use crate::edits::Edits;
use crate::lexer::{self, Kind};
use crate::sources::File;
use crate::syntax::Member;

/// Puts each block in a comment, so that the file stays plain Java.
pub(super) fn add(class: &Known, additions: &Additions, edits: &mut Edits) {
    let (file, margin) = (class.file, margin(class));
    let line_end = if file.source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let comment = |block: &str| {
        format!("/* {} */", indented(&without_comment_ends(block), margin).trim_start()).replace('\n', line_end)
    };
    let plain = file
        .outline
        .imports
        .iter()
        .filter(|import| file.outline.blocks.iter().all(|block| !block.span.contains(import.span)));
    let imports_end = plain.map(|import| import.span.end as usize).max().unwrap_or(file.outline.package_end);
    for import in &additions.imports {
        let comment = comment(&format!("Test {import}"));
        edits.insert(imports_end, if imports_end == 0 { comment + line_end } else { format!("{line_end}{comment}") });
    }
    // Constants come last, so that the class's own are set before them.
    let helpers = additions.helpers.values().map(|helper| (None, format!("Test {}", helper.text)));
    let closing = class.syntax.span.end as usize - 1;
    for (member, block) in additions.blocks.iter().cloned().chain(helpers) {
        match member {
            Some(index) => edits
                .insert(start_with_comments(file, &class.syntax.members[index]), comment(&block) + line_end + margin),
            None => edits.insert(closing, format!("{line_end}{margin}{}{line_end}", comment(&block))),
        }
    }
}

/// Removes a method, with its comments and the blank lines above it.
pub(super) fn remove(class: &Known, method: &Member, edits: &mut Edits) {
    let before = &class.file.source.text[..start_with_comments(class.file, method)];
    let is_alone =
        class.file.source.text[method.span.end as usize..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    edits.splice(if is_alone { before.trim_end() } else { before }.len()..method.span.end as usize, "");
}

/// What a test's comments and display name say, as line comments.
pub(super) fn description(file: &File, test: &Member) -> Vec<String> {
    let comments = &file.source.text[start_with_comments(file, test)..test.span.start as usize];
    let words = file.words(Span { end: test.head.start, ..test.span });
    let shown = words.windows(3).filter(|words| words[0] == "DisplayName").map(|words| words[2].trim_matches('"'));
    let lines = shown
        .chain([comments])
        .flat_map(str::lines)
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '/'));
    lines.filter(|line| !line.is_empty()).map(|line| format!("// {line}")).collect()
}

/// Where a member starts, with its documentation or the line comments above it.
fn start_with_comments(file: &File, member: &Member) -> usize {
    let text = &file.source.text;
    let mut start = member.span.start as usize;
    let before = text[..start].trim_end();
    if before.ends_with("*/") {
        let comment = lexer::lex(before, file.source.span(0..before.len())).last().map(|token| token.span);
        start = comment
            .filter(|comment| file.text(*comment).starts_with("/**"))
            .map_or(start, |comment| comment.start as usize);
    }
    while let Some((above, _)) = text[..start].rsplit_once('\n').filter(|(_, margin)| margin.trim().is_empty()) {
        let line = above.rsplit('\n').next().unwrap_or_default().trim_start();
        if !line.starts_with("//") {
            break;
        }
        start = above.len() - line.len();
    }
    start
}

/// The indentation of a class's members.
fn margin<'s>(class: &Known<'s>) -> &'s str {
    let source = &class.file.source;
    let before =
        |member: &Member| &source.text[source.line_at(member.span.start as usize).1.start..member.span.start as usize];
    class
        .syntax
        .members
        .iter()
        .map(before)
        .find(|before| !before.is_empty() && before.trim().is_empty())
        .unwrap_or("    ")
}

pub(super) fn braced(class: &Known, statements: &str) -> String {
    format!("{{\n{}\n}}", indented(statements, margin(class)))
}

/// The statements of a block.
pub(super) fn unbraced(block: &str) -> String {
    dedented(block[1..block.len() - 1].trim_end()).trim_start_matches([' ', '\t']).trim_start_matches('\n').into()
}

/// Takes off the margin that the lines after the first share.
pub(super) fn dedented(text: &str) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(depth).min().unwrap_or_default();
    let lines = text
        .lines()
        .enumerate()
        .map(|(number, line)| if number == 0 { line } else { &line[shared.min(depth(line))..] });
    lines.collect::<Vec<_>>().join("\n")
}

fn indented(text: &str, margin: &str) -> String {
    let lines = text.lines().map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") });
    lines.collect::<Vec<_>>().join("\n")
}

/// The same code without `*/`, which would end the comment around it.
fn without_comment_ends(code: &str) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for token in lexer::lex(code, Span { start: 0, ..Span::NONE }) {
        let text = &code[token.span.range()];
        result += &code[at..token.span.start as usize].replace("*/", "* /");
        at = token.span.end as usize;
        match token.kind {
            Kind::Comment => {
                result += &format!("//{}", text[2..text.len() - 2].trim_end().replace('\n', "\n//"));
                result += if code[at..].starts_with('\n') { "" } else { "\n" };
            }
            _ => result += &text.replace("*/", "*\\057"),
        }
    }
    result
}
