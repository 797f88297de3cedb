//! Classes and their members.

use motet_base::{Diagnostic, Parser as _, Result, Span};

use super::Parser;
use crate::lexer::Kind;
use crate::syntax::{Class, ClassKind, Member, MemberKind, Modifiers, Parameter};

impl Class {
    fn new(kind: ClassKind, name: &str, name_span: Span) -> Class {
        Class {
            name: name.into(),
            name_span,
            span: name_span,
            kind,
            modifiers: Modifiers::default(),
            outer: None,
            type_parameters: Vec::new(),
            supertypes: Vec::new(),
            members: Vec::new(),
            constants: Vec::new(),
            missing_semicolon: None,
            has_initializer: false,
        }
    }
}

impl Member {
    fn new(kind: MemberKind, name: &str, name_span: Span) -> Member {
        Member {
            name: name.into(),
            name_span,
            span: name_span,
            kind,
            modifiers: Modifiers::default(),
            head: name_span,
            type_parameters: Vec::new(),
            parameters: Vec::new(),
            throws: None,
            code: None,
        }
    }
}

impl Parser<'_> {
    /// A class, or a member of the class that a file of methods implies.
    pub(super) fn top_level(&mut self) -> Result<()> {
        let position = self.tokens.position;
        self.modifiers()?;
        if self.class_kind().is_none() && !self.declares(0) && !self.tokens.at("<") {
            return Err(self.tokens.expected("a class, an interface, an enum or a record"));
        }
        self.tokens.position = position;
        self.loose_member()
    }

    /// A member that the outline lists in no class.
    pub(super) fn loose_member(&mut self) -> Result<()> {
        self.member(&mut Class::new(ClassKind::Class, "", Span::NONE), None)
    }

    /// The kind of class whose keyword is next.
    pub(super) fn class_kind(&self) -> Option<ClassKind> {
        match self.tokens.text() {
            "class" => Some(ClassKind::Class),
            "interface" => Some(ClassKind::Interface),
            "enum" => Some(ClassKind::Enum),
            "@" if self.tokens.nth_text(1) == "interface" => Some(ClassKind::Annotation),
            "record" if self.is_name(1) && matches!(self.tokens.nth_text(2), "(" | "<") => Some(ClassKind::Record),
            _ => None,
        }
    }

    pub(super) fn class(
        &mut self,
        kind: ClassKind,
        start: Span,
        modifiers: Modifiers,
        outer: Option<usize>,
    ) -> Result<()> {
        self.tokens.position += 1 + usize::from(kind == ClassKind::Annotation);
        let (name_span, name) = (self.tokens.span(), self.name()?);
        let mut class = Class { modifiers, outer, ..Class::new(kind, name, name_span) };
        class.type_parameters = self.type_parameters()?;
        let components = if kind == ClassKind::Record { Some(self.parameters()?) } else { None };
        for word in ["extends", "implements"] {
            if self.tokens.eat(word) {
                class.supertypes.extend(self.separated(",", Self::ty)?);
            }
        }
        if self.tokens.eat("permits") {
            self.separated(",", Self::ty)?;
        }
        // Its place is taken now, so that it comes before the classes inside it.
        let index = (!self.is_local).then_some(self.outline.classes.len());
        self.outline.classes.extend(index.map(|_| Class::new(kind, name, name_span)));
        self.nested(|parser| parser.body(&mut class, index))?;
        if let Some(components) = components {
            add_implicit_members(&mut class, components);
        }
        class.span = self.tokens.since(start);
        if let Some(index) = index {
            self.outline.classes[index] = class;
        }
        Ok(())
    }

    /// The body that may follow `new …(…)` or an enum's constant.
    pub(super) fn anonymous_body(&mut self) -> Result<()> {
        if self.tokens.at("{") {
            self.local(|parser| parser.body(&mut Class::new(ClassKind::Class, "", Span::NONE), None))?;
        }
        Ok(())
    }

    fn body(&mut self, class: &mut Class, index: Option<usize>) -> Result<()> {
        let open = self.tokens.expect("{")?;
        if class.kind == ClassKind::Enum {
            self.constants(class)?;
        }
        loop {
            let (first_block, first_member) = (self.outline.blocks.len(), class.members.len());
            self.blocks(index, first_member)?;
            let waiting = self.outline.blocks[first_block..].iter().find_map(super::blocks::awaiting_member);
            let is_closed = self.closes(open)?;
            if !is_closed && class.missing_semicolon.is_some() {
                return Err(self.tokens.expected("`,`, `;` or `}`"));
            } else if !is_closed {
                self.member(class, index)?;
            }
            if let Some(head) = waiting.filter(|_| class.members.len() == first_member) {
                return Err(Diagnostic::error(head, "no method or field follows this test").with_help(
                    "name one with `Test Name on member { }`, or test the class with `ClassTest Name { }`",
                ));
            }
            if is_closed {
                return Ok(());
            }
        }
    }

    fn constants(&mut self, class: &mut Class) -> Result<()> {
        let mut has_more = !self.tokens.eat(",");
        while has_more && !self.at_bare_block() && !matches!(self.tokens.text(), ";" | "}") {
            self.annotations()?;
            class.constants.push(self.name()?.into());
            self.local(|parser| parser.arguments().and_then(|()| parser.anonymous_body()))?;
            has_more = self.tokens.eat(",");
        }
        class.missing_semicolon = (!self.tokens.eat(";")).then(|| self.tokens.previous().end as usize);
        Ok(())
    }

    fn member(&mut self, class: &mut Class, index: Option<usize>) -> Result<()> {
        if self.tokens.eat(";") {
            return Ok(());
        }
        let (start, modifiers) = (self.tokens.span(), self.modifiers()?);
        if self.at_bare_block() {
            return Err(self.misplaced_block());
        } else if let Some(kind) = self.class_kind() {
            return self.class(kind, start, modifiers, index);
        } else if self.tokens.at("{") {
            class.has_initializer = true;
            return self.local(Self::block).map(drop);
        }
        let (head, type_parameters) = (self.tokens.span(), self.type_parameters()?);
        self.annotations()?;
        let is_compact = class.kind == ClassKind::Record && self.tokens.nth_text(1) == "{";
        let is_constructor = self.tokens.at(&class.name) && (is_compact || self.tokens.nth_text(1) == "(");
        if !is_constructor {
            if !self.is_name(0) && !self.is_kind(0, Kind::Primitive) {
                return Err(self.tokens.expected("a member or `}`"));
            }
            self.ty()?;
        }
        let head = self.tokens.since(head);
        let members = match is_constructor || self.tokens.nth_text(1) == "(" {
            true => vec![Member { type_parameters, ..self.method(is_constructor)? }],
            false => self.separated(",", Self::field).and_then(|fields| self.semicolon().map(|_| fields))?,
        };
        let span = self.tokens.since(start);
        class.members.extend(members.into_iter().map(|member| Member {
            span,
            head,
            modifiers: modifiers.clone(),
            ..member
        }));
        Ok(())
    }

    fn field(&mut self) -> Result<Member> {
        let (span, name) = (self.tokens.span(), self.name()?);
        self.dimensions();
        let code = if self.tokens.eat("=") { Some(self.local(Self::initial_value)?) } else { None };
        Ok(Member { code, ..Member::new(MemberKind::Field, name, span) })
    }

    fn method(&mut self, is_constructor: bool) -> Result<Member> {
        let (span, name) = (self.tokens.span(), self.name()?);
        let mut method =
            Member::new(if is_constructor { MemberKind::Constructor } else { MemberKind::Method }, name, span);
        if self.tokens.at("(") {
            method.parameters = self.parameters()?;
        } else {
            // A compact constructor has no parameters of its own, and no name until it gets the components.
            method.name.clear();
        }
        self.dimensions();
        let throws = self.tokens.span();
        if self.tokens.eat("throws") {
            self.separated(",", Self::ty)?;
            method.throws = Some(self.tokens.since(throws));
        }
        if self.tokens.eat("default") {
            self.element()?;
        }
        if !self.tokens.eat(";") {
            method.code = Some(self.local(Self::block)?);
        }
        Ok(method)
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        self.tokens.expect("(")?;
        Ok(self.list_until(")", Self::parameter)?.into_iter().flatten().collect())
    }

    /// A receiver, as in `void f(Cow this)`, is none.
    pub(super) fn parameter(&mut self) -> Result<Option<Parameter>> {
        self.modifiers()?;
        let (start, mut declared) = (self.tokens.span(), self.ty()?);
        self.annotations()?;
        declared.dimensions += usize::from(self.tokens.eat("..."));
        if self.tokens.nth_text(1) == "." && self.tokens.nth_text(2) == "this" {
            self.tokens.position += 2;
        }
        if self.tokens.eat("this") {
            return Ok(None);
        }
        let name = self.variable()?.into();
        declared.dimensions += self.dimensions();
        Ok(Some(Parameter { name, declared, span: self.tokens.since(start) }))
    }
}

/// Adds the accessors and the canonical constructor that a record does not spell out.
fn add_implicit_members(record: &mut Class, components: Vec<Parameter>) {
    let modifiers = Modifiers { is_public: true, ..Modifiers::default() };
    for Parameter { name, span, .. } in &components {
        let is_accessor = |member: &Member| member.kind == MemberKind::Method && member.parameters.is_empty();
        if !record.members.iter().any(|member| member.name == *name && is_accessor(member)) {
            record
                .members
                .push(Member { modifiers: modifiers.clone(), ..Member::new(MemberKind::Method, name, *span) });
        }
    }
    let names =
        |parameters: &[Parameter]| parameters.iter().map(|parameter| parameter.name.clone()).collect::<Vec<_>>();
    let is_canonical = |member: &Member| {
        member.kind == MemberKind::Constructor
            && (member.name.is_empty() || names(&member.parameters) == names(&components))
    };
    let index = record.members.iter().position(is_canonical).unwrap_or_else(|| {
        record.members.push(Member::new(MemberKind::Constructor, "", record.name_span));
        record.members.len() - 1
    });
    (record.members[index].name, record.members[index].parameters) = (record.name.clone(), components);
}
