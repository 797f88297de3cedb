//! Reading one file.

mod declarations;
mod expr;
mod lexer;
mod sections;
mod statement;
pub mod tree;

use motet_base::{Diagnostic, Limits, Name, Parser, Result, Source, Span, Tokens};
use motet_ir::ModelRole;

use crate::Language;
use lexer::Kind;
use tree::{Expr, File, Parameter, Path, Stmt, StmtKind, TypeName};

const COLLECTIONS: [&str; 8] =
    ["Sequence", "List", "Set", "OrderedSet", "Bag", "Collection", "ConcurrentBag", "ConcurrentSet"];
const MAPS: [&str; 3] = ["Map", "ConcurrentMap", "Tuple"];

pub fn parse(source: &Source, language: Language, limits: Limits) -> Result<File> {
    let mut reader = Reader::new(source, language, limits)?;
    reader.module().map(|()| reader.file)
}

/// An expression, as a file that returns its value.
pub fn parse_expression(source: &Source, limits: Limits) -> Result<File> {
    let mut reader = Reader::new(source, Language::Eol, limits)?;
    let value = reader.expr()?;
    reader.eat(";");
    reader.file.statements.push(Stmt { span: value.span, kind: StmtKind::Return(Some(value)) });
    if reader.tokens.at_end() { Ok(reader.file) } else { Err(reader.expected("the end of the expression")) }
}

fn is_reserved(word: &str, language: Language) -> bool {
    let has_rules = matches!(language, Language::Etl | Language::Evl | Language::Egx);
    match word {
        "model" | "alias" | "driver" | "import" | "operation" | "function" | "if" | "else" | "switch" | "case"
        | "default" | "for" | "in" | "while" | "return" | "throw" | "delete" | "break" | "breakAll" | "continue"
        | "abort" | "transaction" | "or" | "and" | "xor" | "implies" | "not" | "new" | "var" | "ext" | "true"
        | "false" | "Native" => true,
        "pre" | "post" | "guard" | "extends" => has_rules,
        "rule" | "transform" => matches!(language, Language::Etl | Language::Egx),
        "to" => language == Language::Etl,
        "context" | "constraint" | "critique" | "check" | "message" | "fix" | "title" | "do" => {
            language == Language::Evl
        }
        "target" | "template" | "parameters" | "overwrite" | "merge" | "patch" | "append" | "formatter" => {
            language == Language::Egx
        }
        _ => COLLECTIONS.contains(&word) || MAPS.contains(&word),
    }
}

struct Reader<'s> {
    tokens: Tokens<'s, Kind>,
    language: Language,
    file: File,
    /// The first operand of the next expression, read while looking for an assignment.
    operand: Option<Expr>,
}

impl<'s> Parser<'s> for Reader<'s> {
    type Kind = Kind;

    fn tokens(&mut self) -> &mut Tokens<'s, Kind> {
        &mut self.tokens
    }
}

impl<'s> Reader<'s> {
    fn new(source: &'s Source, language: Language, limits: Limits) -> Result<Self> {
        let mut tokens = Vec::new();
        match language {
            Language::Egl => tokens = sections::lex_template(source)?,
            _ => lexer::lex(source, 0..source.text.len(), &mut tokens)?,
        }
        Ok(Reader { tokens: Tokens::new(source, tokens, limits), language, file: File::default(), operand: None })
    }

    /// The next token, if it is a keyword, a name or a sign. A template's text may look like any of those.
    fn peek(&self) -> &'s str {
        if matches!(self.tokens.kind(), Some(Kind::Word | Kind::Sign)) { self.tokens.text() } else { "" }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.tokens.eat(text)
    }

    fn eat_any(&mut self, texts: &[&str]) -> Option<Name> {
        texts.contains(&self.peek()).then(|| Name::new(self.tokens.advance()))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// As [`Tokens::expected`], with help for what people bring from other languages.
    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.tokens.kind() {
            Some(Kind::Text) => "the template's text",
            Some(Kind::OutputEnd) if self.tokens.text().trim().is_empty() => "the end of the line",
            _ => "",
        };
        let error = match found {
            "" => self.tokens.expected(what),
            _ => Diagnostic::error(self.tokens.span(), format!("expected {what}, found {found}")),
        };
        match self.peek() {
            "--" => error.with_help("a comment starts with `//`"),
            "!" => error.with_help("negation is `not`"),
            "&&" => error.with_help("write `and`"),
            "|" if self.tokens.nth_text(1) == "|" => error.with_help("write `or`"),
            "import" => error.with_help("imports come before everything else"),
            _ => error,
        }
    }

    /// Reads something that may not be there, and goes back if it is not.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (position, mentions) = (self.tokens.position, self.file.mentions.len());
        let parsed = parse(self).ok();
        if parsed.is_none() {
            self.tokens.position = position;
            self.file.mentions.truncate(mentions);
        }
        parsed
    }

    /// One item or more, with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items with commas between them, perhaps none and perhaps with a last comma, and then `close`.
    fn listed<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek() != close {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn at_name(&self) -> bool {
        match self.tokens.kind() {
            Some(Kind::Word) => !is_reserved(self.tokens.text(), self.language),
            kind => kind == Some(Kind::QuotedName),
        }
    }

    fn name(&mut self) -> Result<Name> {
        if self.at_name() {
            return Ok(Name::new(self.tokens.advance().trim_matches('`')));
        }
        Err(self.no_name("a name"))
    }

    fn no_name(&self, expected: &str) -> Diagnostic {
        let error = self.expected(expected);
        if self.tokens.kind() != Some(Kind::Word) || error.help.is_some() {
            return error;
        }
        error.with_help(format!("`{}` is a keyword; as a name, it needs backticks around it", self.peek()))
    }

    fn path(&mut self) -> Result<Path> {
        let start = self.tokens.span();
        let mut path = Path { model: None, packages: Vec::new(), name: self.name()?, span: start };
        if self.eat("!") {
            path.model = Some(std::mem::replace(&mut path.name, self.name()?));
        }
        while self.eat("::") {
            path.packages.push(std::mem::replace(&mut path.name, self.name()?));
        }
        Ok(Path { span: self.tokens.since(start), ..path })
    }

    /// `role` is what the place of the type tells about its model.
    fn type_name(&mut self, role: Option<ModelRole>) -> Result<TypeName> {
        if let Some(name) = self.eat_any(&COLLECTIONS).or_else(|| self.eat_any(&MAPS)) {
            // A bracket may also be an operator or start a call, but not before a container with arguments of its own.
            let [open, inner, next] = [0, 1, 2].map(|index| self.tokens.nth_text(index));
            let is_nested = [open, next].iter().all(|bracket| matches!(*bracket, "(" | "<"))
                && (COLLECTIONS.contains(&inner) || MAPS.contains(&inner));
            let arguments = if is_nested { Some(self.type_arguments()?) } else { self.attempt(Self::type_arguments) };
            return Ok(TypeName::Container(name, arguments.unwrap_or_default()));
        }
        if self.eat("Native") {
            self.expect("(")?;
            let class = self.string()?;
            self.expect(")")?;
            return Ok(TypeName::Native(class));
        }
        let path = self.path()?;
        self.file.mentions.push((path.clone(), role));
        Ok(TypeName::Path(path))
    }

    fn type_arguments(&mut self) -> Result<Vec<TypeName>> {
        let close = if self.eat("<") { ">" } else { self.expect("(").map(|()| ")")? };
        let arguments = self.nested(|this| this.separated(|this| this.type_name(None)))?;
        self.expect(close).map(|()| arguments)
    }

    fn parameter(&mut self, role: Option<ModelRole>) -> Result<Parameter> {
        let start = self.tokens.span();
        let name = self.name()?;
        let ty = self.eat(":").then(|| self.type_name(role)).transpose()?;
        Ok(Parameter { name, ty, span: self.tokens.since(start) })
    }

    fn string(&mut self) -> Result<ecow::EcoString> {
        let span = self.tokens.span();
        let quoted = self.tokens.eat_kind(Kind::String).ok_or_else(|| self.expected("a string"))?;
        let mut text = ecow::EcoString::new();
        let mut characters = quoted[1..quoted.len() - 1].char_indices().peekable();
        while let Some((offset, character)) = characters.next() {
            text.push(match character {
                '\r' if characters.next_if(|(_, next)| *next == '\n').is_some() => '\n',
                '\\' => match characters.next().map_or(' ', |(_, escaped)| escaped) {
                    'b' => '\u{8}',
                    't' => '\t',
                    'n' => '\n',
                    'f' => '\u{c}',
                    'r' => '\r',
                    plain @ ('"' | '\'' | '\\') => plain,
                    other => {
                        let start = span.start + 1 + offset as u32;
                        let place = Span { start, end: start + 1 + other.len_utf8() as u32, ..span };
                        let error =
                            Diagnostic::error(place, format!("`\\{}` is no escape in Epsilon", other.escape_debug()));
                        return Err(error.with_help("a backslash itself is written `\\\\`"));
                    }
                },
                plain => plain,
            });
        }
        Ok(text)
    }
}
