//! Java's syntax. Names and types are left to a compiler.

use motet_base::Diagnostic;
use tree_sitter::{Node, Parser};

use crate::Error;

const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws transient \
    true try void volatile while";
/// The bytes of an unexpected text that a message quotes.
const MOST_QUOTED: usize = 40;

pub(crate) fn check(text: &str) -> Result<(), Error> {
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok().and_then(|()| parser.parse(text, None));
    let tree = tree.ok_or_else(|| Error::Limit(Diagnostic::plain("the parser of Java cannot be started")))?;
    let mut cursor = tree.walk();
    // Children come before their parent, so the narrowest of nested errors is met first.
    loop {
        while cursor.goto_first_child() {}
        loop {
            check_node(cursor.node(), text)?;
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return check_top_level(tree.root_node(), text);
            }
        }
    }
}

fn check_node(node: Node, text: &str) -> Result<(), Error> {
    let (range, written) = (node.byte_range(), written(node, text));
    if node.is_missing() {
        let what = if node.is_named() { "a name".into() } else { format!("`{}`", node.kind()) };
        return Err(Error::flaw(range.start..range.start, format!("{what} is missing")));
    }
    if node.is_error() {
        let line = written.lines().next().unwrap_or_default().trim_end();
        let end = line.char_indices().map(|(at, _)| at).find(|&at| at >= MOST_QUOTED).unwrap_or(line.len());
        return Err(Error::flaw(
            range.start..range.start + end,
            format!("there is a syntax error at `{}`", &line[..end]),
        ));
    }
    // The grammar takes a keyword for a name wherever only a name fits.
    if matches!(node.kind(), "identifier" | "type_identifier") && RESERVED.split(' ').any(|word| word == written) {
        return Err(Error::flaw(range, format!("`{written}` is a reserved word, and cannot be a name")));
    }
    if node.kind() == "string_literal" && !written.starts_with("\"\"\"") && written.contains('\n') {
        return Err(Error::flaw(range.start..range.start + 1, "this string does not end on its line"));
    }
    Ok(())
}

/// The grammar also takes snippets. Only a compact source file, which has a `main`, has members outside any class.
fn check_top_level(root: Node, text: &str) -> Result<(), Error> {
    let parts: Vec<_> = root.named_children(&mut root.walk()).filter(|part| !part.is_extra()).collect();
    let is_member = |part: &Node| matches!(part.kind(), "method_declaration" | "local_variable_declaration");
    let is_main = |part: &Node| part.child_by_field_name("name").is_some_and(|name| written(name, text) == "main");
    let is_compact = parts.iter().filter(|part| is_member(part)).any(is_main);
    let is_stray = |part: &&Node| !part.kind().ends_with("_declaration") || is_member(part) && !is_compact;
    match parts.iter().find(is_stray) {
        Some(stray) => Err(Error::flaw(stray.byte_range(), "this stands outside any class")),
        None => Ok(()),
    }
}

fn written<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}
