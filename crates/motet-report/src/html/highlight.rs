//! Colours for comments, strings and keywords. One rough lexer serves all languages, since a mistake costs only a colour.

use std::ops::Range;
use std::path::Path;

use crate::markup::{Markup, styled};

/// Some bytes of a text, with their class.
pub(super) type Token = (Range<usize>, &'static str);

/// A larger text is a model, and stays plain.
const MOST_BYTES: usize = 2_000_000;

const OCL: &str = "and context def derive else endif endpackage false if implies import in inv let not null or package \
    self then true xor";
const ATL: &str = "abstract create distinct do entrypoint extends for foreach from helper lazy library module query \
    refining rule thisModule to unique uses using";
const EPSILON: &str = "break case check constraint continue critique default delete extends for guard message new \
    operation parameters post pre return rule switch target template throw to transform var while";
const ACCELEO: &str = "elseif extends file for module overrides post private protected public query separator template";
const EMFATIC: &str = "abstract attr class datatype derived enum extends id interface op package ref transient val";
const TESTS: &str = "after allow any assert assume because each enforced error exactly expect failing file model \
    footprint for forbidden given invalid objective of optional scope seed skip snapshot some test tests when where \
    conformance covering design masking redefine relevant semantic textual yields";

#[derive(Clone, Copy)]
pub(super) struct Syntax {
    /// How each kind of comment starts and ends.
    comments: &'static [(&'static str, &'static str)],
    keywords: &'static [&'static str],
    /// In a template, and in XML, only what lies between these is code.
    tags: Option<(&'static str, &'static str)>,
}

impl Syntax {
    pub const NOTATION: Syntax =
        Syntax { comments: &[("//", "\n"), ("/*", "*/")], keywords: &[OCL, TESTS], tags: None };

    pub fn of(path: &Path) -> Syntax {
        let (slashes, dashes) = (Syntax::NOTATION.comments, &[("--", "\n"), ("/*", "*/")]);
        let (comments, keywords, tags): (&[_], &[_], _) = match path.extension().and_then(|it| it.to_str()) {
            Some("motet" | "objects") => return Syntax::NOTATION,
            Some("ocl") => (dashes, &[OCL], None),
            Some("atl") => (dashes, &[OCL, ATL], None),
            Some("eol" | "etl" | "evl" | "egx") => (slashes, &[OCL, EPSILON], None),
            Some("egl") => (&[("[*", "*]")], &[OCL, EPSILON], Some(("[%", "%]"))),
            Some("mtl") => (&[("[comment", "]"), ("[**", "]")], &[OCL, ACCELEO], Some(("[", "]"))),
            Some("emf") => (slashes, &[EMFATIC], None),
            _ => (&[("<!--", "-->")], &[], Some(("<", ">"))),
        };
        Syntax { comments, keywords, tags }
    }

    pub fn tokens(self, text: &str) -> Vec<Token> {
        let (mut tokens, mut at, mut is_code) = (Vec::new(), 0, self.tags.is_none());
        while let Some(first) = text[at..].chars().next().filter(|_| text.len() <= MOST_BYTES) {
            let rest = &text[at..];
            let comment = self.comments.iter().find(|(open, _)| rest.starts_with(open));
            let tag =
                self.tags.map(|(open, close)| if is_code { close } else { open }).filter(|it| rest.starts_with(it));
            let (length, class) = match (comment, tag) {
                (Some((open, close)), _) => {
                    let end = rest[open.len()..].find(close).map(|end| open.len() + end + close.len());
                    (end.unwrap_or(rest.len()), Some("comment"))
                }
                (_, Some(tag)) => {
                    is_code = !is_code;
                    (tag.len(), Some("keyword"))
                }
                _ if is_code => self.word(rest, first),
                _ => (first.len_utf8(), None),
            };
            tokens.extend(class.map(|class| (at..at + length, class)));
            at += length;
        }
        tokens
    }

    /// The length and the class of what code starts with.
    fn word(self, code: &str, first: char) -> (usize, Option<&'static str>) {
        if matches!(first, '"' | '\'') {
            let mut is_escaped = false;
            let ends = |&(_, c): &(usize, char)| {
                let was_escaped = std::mem::replace(&mut is_escaped, false);
                is_escaped = c == '\\' && !was_escaped;
                c == '\n' || c == first && !was_escaped
            };
            return (code.char_indices().skip(1).find(ends).map_or(code.len(), |(at, _)| at + 1), Some("string"));
        }
        let length = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len()).max(first.len_utf8());
        let is_keyword = first.is_ascii_lowercase()
            && self.keywords.iter().flat_map(|words| words.split(' ')).any(|word| word == &code[..length]);
        (length, if first.is_ascii_digit() { Some("number") } else { is_keyword.then_some("keyword") })
    }
}

pub(super) fn highlighted(text: &str, syntax: Syntax) -> Markup {
    painted(text, &syntax.tokens(text), 0..text.len())
}

/// A part of a text, with as much of each token as lies in it.
pub(super) fn painted(text: &str, tokens: &[Token], part: Range<usize>) -> Markup {
    let (mut markup, mut at) = (Markup::default(), part.start);
    let piece = |bytes| text.get(bytes).unwrap_or_default();
    let later = &tokens[tokens.partition_point(|(bytes, _)| bytes.end <= part.start)..];
    for (bytes, class) in later.iter().take_while(|(bytes, _)| bytes.start < part.end) {
        let (start, end) = (bytes.start.max(at), bytes.end.min(part.end));
        markup.push(Markup::text(piece(at..start)));
        markup.push(styled("span", class).text(piece(start..end)));
        at = end;
    }
    markup.push(Markup::text(piece(at..part.end)));
    markup
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens<'a>(file: &str, text: &'a str) -> Vec<(&'a str, &'static str)> {
        Syntax::of(file.as_ref()).tokens(text).into_iter().map(|(bytes, class)| (&text[bytes], class)).collect()
    }

    #[test]
    fn a_string_hides_a_comment_and_an_escaped_quote() {
        let expected = [("rule", "keyword"), (r"'é--\''", "string"), ("12", "number"), ("-- if", "comment")];
        assert_eq!(tokens("a.atl", r"rule rules 'é--\'' 12 -- if"), expected);
    }

    #[test]
    fn a_template_has_code_only_in_its_tags() {
        assert_eq!(
            tokens("a.egl", "it's for [% for %] if"),
            [("[%", "keyword"), ("for", "keyword"), ("%]", "keyword")]
        );
    }
}
