//! Emfatic's grammar.

use ecow::EcoString;
use motet_base::{Diagnostic, Limits, Parser as _, Result, Source, Span, Tokens};
use motet_model::ecore::*;
use motet_model::{ClassId, FeatureId, ObjectId, ResourceId, Store};
use rustc_hash::FxHashMap;

use super::annotations::{Annotation, Labels};
use super::lexer::{self, Kind};
use super::vocabulary::{MODIFIERS, is_keyword};

/// What a file leaves to be looked up.
#[derive(Default)]
pub struct File {
    pub imports: Vec<(EcoString, Span)>,
    pub uses: Vec<Use>,
    pub opposites: Vec<(ObjectId, EcoString, Span)>,
}

/// The types that an element names for one purpose. There is at least one.
pub struct Use {
    pub site: ObjectId,
    pub role: Role,
    pub types: Vec<TypeName>,
}

#[derive(Clone, Copy)]
pub enum Role {
    Type,
    Supertypes,
    Exceptions,
    Bounds,
    /// The key or the value of a map entry. Its type decides whether it is an attribute.
    EntryPart(&'static str, Bounds),
}

pub struct TypeName {
    /// With its dots and tildes.
    pub name: EcoString,
    pub span: Span,
    /// Its type arguments, or a wildcard's bound, each with the feature that holds it.
    pub arguments: Vec<(FeatureId, TypeName)>,
}

impl TypeName {
    pub fn is_wildcard(&self) -> bool {
        self.name == "?"
    }
}

#[derive(Clone, Copy)]
pub struct Bounds(i32, i32);

impl Bounds {
    pub fn apply(self, store: &mut Store, element: ObjectId) {
        store.put(element, LOWER_BOUND, self.0.into());
        store.put(element, UPPER_BOUND, self.1.into());
    }
}

pub struct Parser<'s> {
    pub tokens: Tokens<'s, Kind>,
    pub store: &'s mut Store,
    pub labels: Labels,
    file: File,
    /// The names that must differ, by the element that they are in and whether they are type parameters.
    taken: FxHashMap<(ObjectId, bool, EcoString), Span>,
}

impl<'s> motet_base::Parser<'s> for Parser<'s> {
    type Kind = Kind;

    fn tokens(&mut self) -> &mut Tokens<'s, Kind> {
        &mut self.tokens
    }
}

pub fn parse(store: &mut Store, resource: ResourceId, source: &Source, limits: Limits) -> Result<File> {
    let tokens = Tokens::new(source, lexer::tokens(source)?, limits);
    let mut parser =
        Parser { tokens, store, labels: Labels::default(), file: File::default(), taken: FxHashMap::default() };
    parser.whole_file(resource)?;
    Ok(parser.file)
}

impl Parser<'_> {
    fn whole_file(&mut self, resource: ResourceId) -> Result<()> {
        let annotations = self.annotations()?;
        let start =
            self.tokens.expect("package").map_err(|error| error.with_help("a file starts with `package name;`"))?;
        let name = self.path()?.replace("~", "");
        let package = self.store.create(PACKAGE, resource);
        self.store.add_root(resource, package);
        self.store.set_span(package, self.tokens.since(start));
        self.store.put(package, NAME, name.into());
        self.open_package(package, annotations);
        self.end()?;
        while self.tokens.eat("import") {
            // The grammar allows an alias, which means nothing.
            if self.tokens.nth_text(1) == "=" {
                self.name()?;
                self.tokens.advance();
            }
            let start = self.tokens.span();
            let uri = self.text_or_path()?;
            self.file.imports.push((uri, self.tokens.since(start)));
            self.end()?;
        }
        while !self.tokens.at_end() {
            self.declaration(package)?;
        }
        Ok(())
    }

    fn open_package(&mut self, package: ObjectId, annotations: Vec<Annotation>) {
        self.store.put(package, NS_URI, self.store.get(package, NAME));
        self.store.put(package, NS_PREFIX, "".into());
        self.annotate(package, annotations);
    }

    fn declaration(&mut self, package: ObjectId) -> Result<()> {
        let annotations = self.annotations()?;
        let is_abstract = self.tokens.eat("abstract");
        let is_transient = !is_abstract && self.tokens.eat("transient");
        let keywords: &[&str] = match (is_abstract, is_transient) {
            (true, _) => &["class", "interface"],
            (_, true) => &["datatype"],
            _ => &["class", "interface", "datatype", "enum", "mapentry", "package"],
        };
        let keyword = self.one_of(keywords)?;
        let element = match keyword {
            "package" => self.declare(package, SUBPACKAGES, PACKAGE)?,
            "datatype" => self.declare(package, CLASSIFIERS, DATA_TYPE)?,
            "enum" => self.declare(package, CLASSIFIERS, ENUM)?,
            _ => self.declare(package, CLASSIFIERS, CLASS)?,
        };
        if keyword == "package" {
            self.open_package(element, annotations);
            return self.block(|parser| parser.nested(|parser| parser.declaration(element)));
        }
        self.annotate(element, annotations);
        match keyword {
            "datatype" => self.data_type(element, is_transient),
            "enum" => self.enumeration(element),
            "mapentry" => self.map_entry(element),
            _ => {
                self.store.put(element, ABSTRACT, is_abstract.into());
                self.store.put(element, INTERFACE, (keyword == "interface").into());
                self.class(element)
            }
        }
    }

    fn class(&mut self, class: ObjectId) -> Result<()> {
        self.type_parameters(class, CLASSIFIER_TYPE_PARAMETERS)?;
        self.types_after("extends", ",", class, Role::Supertypes)?;
        if self.tokens.eat(":") {
            let java = self.type_name()?;
            self.store.put(class, INSTANCE_CLASS_NAME, java.name.replace("~", "").into());
        }
        self.block(|parser| parser.member(class))
    }

    fn data_type(&mut self, data_type: ObjectId, is_transient: bool) -> Result<()> {
        self.tokens.expect(":")?;
        let java = self.text_or_path()?;
        self.store.put(data_type, INSTANCE_CLASS_NAME, java.into());
        self.store.put(data_type, SERIALIZABLE, (!is_transient).into());
        self.end()
    }

    fn enumeration(&mut self, enumeration: ObjectId) -> Result<()> {
        let mut value: i32 = -1;
        self.block(|parser| {
            let leading = parser.annotations()?;
            let literal = parser.declare(enumeration, LITERALS, ENUM_LITERAL)?;
            value = if parser.tokens.eat("=") { parser.integer()? } else { value.wrapping_add(1) };
            parser.store.put(literal, LITERAL_VALUE, value.into());
            parser.annotate_around(literal, leading)?;
            parser.end()
        })
    }

    fn map_entry(&mut self, class: ObjectId) -> Result<()> {
        self.store.put(class, INSTANCE_CLASS_NAME, MAP_ENTRY.into());
        for (sign, part) in [(":", "key"), ("->", "value")] {
            self.tokens.expect(sign)?;
            let (ty, bounds) = (self.type_name()?, self.bounds()?);
            self.file.uses.push(Use { site: class, role: Role::EntryPart(part, bounds), types: vec![ty] });
        }
        self.end()
    }

    fn member(&mut self, class: ObjectId) -> Result<()> {
        let (annotations, modifiers) = (self.annotations()?, self.modifiers()?);
        let keyword = self.one_of(&["attr", "ref", "val", "op"])?;
        let span = self.tokens.previous();
        let member = match keyword {
            "op" => self.store.create_child(class, OPERATIONS, OPERATION, span),
            "attr" => self.store.create_child(class, STRUCTURAL_FEATURES, ATTRIBUTE, span),
            _ => self.store.create_child(class, STRUCTURAL_FEATURES, REFERENCE, span),
        };
        self.modify(member, modifiers);
        self.annotate(member, annotations);
        match keyword {
            "op" => self.operation(member)?,
            "attr" => self.attribute(member)?,
            _ => self.reference(member, keyword == "val")?,
        }
        self.store.set_span(member, self.tokens.since(span));
        self.end()
    }

    fn attribute(&mut self, attribute: ObjectId) -> Result<()> {
        self.typed(attribute)?;
        self.christen(attribute)?;
        if !self.tokens.eat("=") {
            return Ok(());
        }
        let sign = if self.tokens.eat("-") { "-" } else { "" };
        let default = match self.tokens.kind() {
            Some(Kind::Integer) => [sign, self.tokens.advance()].concat().into(),
            Some(Kind::Text | Kind::Character) if sign.is_empty() => unquoted(self.tokens.advance()),
            _ if sign.is_empty() && matches!(self.tokens.text(), "true" | "false") => self.tokens.advance().into(),
            _ => return Err(self.tokens.expected("a whole number, `true`, `false` or a value in quotes")),
        };
        if self.tokens.at(".") {
            return Err(self.tokens.expected("`;`").with_help("a real number goes in quotes, as in `\"1.5\"`"));
        }
        self.store.put(attribute, DEFAULT_VALUE_LITERAL, default.into());
        Ok(())
    }

    fn reference(&mut self, reference: ObjectId, is_containment: bool) -> Result<()> {
        self.store.put(reference, CONTAINMENT, is_containment.into());
        self.typed(reference)?;
        if self.tokens.eat("#") {
            let name = self.name()?.trim_start_matches('~').into();
            self.file.opposites.push((reference, name, self.tokens.previous()));
        }
        self.christen(reference)
    }

    fn operation(&mut self, operation: ObjectId) -> Result<()> {
        self.type_parameters(operation, OPERATION_TYPE_PARAMETERS)?;
        if !self.tokens.eat("void") {
            self.typed(operation)?;
        }
        self.christen(operation)?;
        self.tokens.expect("(")?;
        self.list_until(")", |parser| {
            let (leading, modifiers) = (parser.annotations()?, parser.modifiers()?);
            let parameter = parser.store.create_child(operation, PARAMETERS, PARAMETER, parser.tokens.span());
            parser.modify(parameter, modifiers);
            parser.typed(parameter)?;
            parser.christen(parameter)?;
            parser.annotate_around(parameter, leading)
        })?;
        self.types_after("throws", ",", operation, Role::Exceptions)
    }

    fn annotate_around(&mut self, element: ObjectId, mut annotations: Vec<Annotation>) -> Result<()> {
        annotations.extend(self.annotations()?);
        self.annotate(element, annotations);
        Ok(())
    }

    fn modifiers(&mut self) -> Result<Vec<(FeatureId, bool)>> {
        let mut flags = Vec::new();
        loop {
            let is_negated = self.tokens.eat("!");
            match MODIFIERS.iter().find(|modifier| self.tokens.eat(modifier.0)) {
                Some(&(_, flag, value)) => flags.push((flag, value != is_negated)),
                None if is_negated => return Err(self.tokens.expected("a modifier")),
                None => return Ok(flags),
            }
        }
    }

    /// A modifier that means nothing for the element is ignored.
    fn modify(&mut self, element: ObjectId, flags: Vec<(FeatureId, bool)>) {
        for (flag, value) in flags {
            if self.store.is_kind_of(element, self.store.schema()[flag].owner) {
                self.store.put(element, flag, value.into());
            }
        }
    }

    fn type_parameters(&mut self, owner: ObjectId, list: FeatureId) -> Result<()> {
        if self.tokens.eat("<") {
            self.list_until(">", |parser| {
                let parameter = parser.declare(owner, list, TYPE_PARAMETER)?;
                parser.types_after("extends", "&", parameter, Role::Bounds)
            })?;
        }
        Ok(())
    }

    fn types_after(&mut self, keyword: &str, separator: &str, site: ObjectId, role: Role) -> Result<()> {
        let mut types = Vec::new();
        while self.tokens.eat(if types.is_empty() { keyword } else { separator }) {
            types.push(self.type_name()?);
        }
        self.file.uses.extend((!types.is_empty()).then_some(Use { site, role, types }));
        Ok(())
    }

    fn typed(&mut self, element: ObjectId) -> Result<()> {
        let types = vec![self.type_name()?];
        self.bounds()?.apply(self.store, element);
        self.file.uses.push(Use { site: element, role: Role::Type, types });
        Ok(())
    }

    fn type_name(&mut self) -> Result<TypeName> {
        let start = self.tokens.span();
        let mut ty = TypeName { name: self.path()?, span: self.tokens.since(start), arguments: Vec::new() };
        if self.tokens.eat("<") {
            ty.arguments = self.list_until(">", |parser| Ok((TYPE_ARGUMENTS, parser.nested(Self::type_argument)?)))?;
        }
        Ok(ty)
    }

    fn type_argument(&mut self) -> Result<TypeName> {
        if !self.tokens.eat("?") {
            return self.type_name();
        }
        let mut wildcard = TypeName { name: "?".into(), span: self.tokens.previous(), arguments: Vec::new() };
        let sides = [("extends", GENERIC_UPPER_BOUND), ("super", GENERIC_LOWER_BOUND)];
        if let Some((_, side)) = sides.into_iter().find(|(keyword, _)| self.tokens.eat(keyword)) {
            wildcard.arguments.push((side, self.type_name()?));
        }
        Ok(wildcard)
    }

    fn bounds(&mut self) -> Result<Bounds> {
        if !self.tokens.eat("[") {
            return Ok(Bounds(0, 1));
        }
        let bounds = if self.tokens.at("]") || self.tokens.eat("*") {
            Bounds(0, -1)
        } else if self.tokens.eat("+") {
            Bounds(1, -1)
        } else if self.tokens.eat("?") {
            Bounds(0, 1)
        } else {
            let lower = self.integer()?;
            Bounds(lower, if self.tokens.eat("..") { self.upper_bound()? } else { lower })
        };
        self.tokens.expect("]")?;
        Ok(bounds)
    }

    fn upper_bound(&mut self) -> Result<i32> {
        let unbounded = [("*", -1), ("+", -1), ("?", -2)].into_iter().find(|(sign, _)| self.tokens.eat(sign));
        unbounded.map_or_else(|| self.integer(), |(_, bound)| Ok(bound))
    }

    fn integer(&mut self) -> Result<i32> {
        let digits = self.tokens.eat_kind(Kind::Integer).ok_or_else(|| self.tokens.expected("a whole number"))?;
        digits.parse().map_err(|_| Diagnostic::error(self.tokens.previous(), "this number does not fit in 32 bits"))
    }

    fn block(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let open = self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            if self.tokens.at_end() {
                return Err(Diagnostic::error(open, "this `{` is not closed"));
            }
            item(self)?;
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        self.tokens.expect(";").map(drop)
    }

    fn one_of(&mut self, keywords: &[&'static str]) -> Result<&'static str> {
        keywords.iter().copied().find(|keyword| self.tokens.eat(keyword)).ok_or_else(|| {
            let mut choice = format!("`{}`", keywords.join("`, `"));
            choice.rfind(',').into_iter().for_each(|last| choice.replace_range(last..=last, " or"));
            let known = keywords.iter().chain(MODIFIERS.iter().map(|modifier| &modifier.0)).chain(&["abstract"]);
            self.tokens.expected(&choice).suggesting(self.tokens.text(), known)
        })
    }

    /// A new element, whose name comes next.
    fn declare(&mut self, parent: ObjectId, list: FeatureId, class: ClassId) -> Result<ObjectId> {
        let element = self.store.create_child(parent, list, class, self.tokens.span());
        self.christen(element).map(|()| element)
    }

    /// Reads an element's name.
    fn christen(&mut self, element: ObjectId) -> Result<()> {
        let name: EcoString = self.name()?.trim_start_matches('~').into();
        let (class, span) = (self.store.class_of(element), self.tokens.previous());
        // Repeats among the others are for Ecore's rules to find.
        let parent = self.store.container(element).filter(|_| ![OPERATION, PARAMETER, ENUM_LITERAL].contains(&class));
        if let Some(first) =
            parent.and_then(|parent| self.taken.insert((parent, class == TYPE_PARAMETER, name.clone()), span))
        {
            let line = self.tokens.source.location(first.start as usize).line;
            let twice = Diagnostic::error(span, format!("`{name}` is declared twice"));
            return Err(twice.with_note(format!("the first is on line {line}")));
        }
        self.store.put(element, NAME, name.into());
        Ok(())
    }

    /// A name with its tilde, if it has one.
    fn name(&mut self) -> Result<&str> {
        let word = self.tokens.text();
        if is_keyword(word) {
            return Err(self
                .tokens
                .expected("a name")
                .with_help(format!("`{word}` is a keyword: as a name it is `~{word}`")));
        }
        self.tokens.eat_kind(Kind::Word).ok_or_else(|| self.tokens.expected("a name"))
    }

    /// Names with dots or dollars between them.
    fn path(&mut self) -> Result<EcoString> {
        let mut path = EcoString::from(self.name()?);
        while matches!(self.tokens.text(), "." | "$") {
            path.push_str(self.tokens.advance());
            path.push_str(self.name()?);
        }
        Ok(path)
    }

    pub fn text_or_path(&mut self) -> Result<EcoString> {
        match self.tokens.kind() {
            Some(Kind::Text) => Ok(unquoted(self.tokens.advance())),
            Some(Kind::Word) => Ok(self.path()?.replace("~", "")),
            _ => Err(self.tokens.expected("a name or a value in double quotes")),
        }
    }
}

/// What is between the quotes, backslashes and all.
fn unquoted(token: &str) -> EcoString {
    token[1..token.len() - 1].replace("\r\n", "\n").replace('\r', "\n").into()
}
