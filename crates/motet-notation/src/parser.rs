//! The grammar of objects. It needs no metamodel.

use motet_base::{Diagnostic, Name, Result, Span};

use crate::scanner::{Kind, Scanner};
use crate::syntax::*;

const MARKS: [(&str, MarkKind); 3] =
    [("enforced", MarkKind::Enforced), ("forbidden", MarkKind::Forbidden), ("optional", MarkKind::Optional)];

impl Scanner<'_> {
    /// Objects and links up to the end of the text.
    pub(crate) fn whole(&mut self) -> Result<Block> {
        let mut block = Block::empty(self.span());
        while self.kind() != Kind::End {
            self.element(&mut block)?;
            self.eat(",");
        }
        Ok(block)
    }

    /// Objects and links in braces.
    pub fn block(&mut self) -> Result<Block> {
        let mut block = Block::empty(self.span());
        block.span = self.enclosed("{", "}", |scanner| scanner.element(&mut block))?;
        Ok(block)
    }

    /// Adds one object, link or `where` to a block.
    pub fn element(&mut self, block: &mut Block) -> Result<()> {
        if self.at_keyword("where") {
            self.advance();
            block.conditions.push(self.ocl()?);
            return Ok(());
        }
        let mut mark = self.mark()?;
        let kind = if self.after().at("->") {
            let from = self.word("an object's name")?;
            self.advance();
            ElementKind::Link(from, self.word("an object's name")?)
        } else {
            ElementKind::Object(self.object()?)
        };
        self.reasons_of(&mut mark, false)?;
        block.elements.push(Element { mark, kind });
        Ok(())
    }

    /// Whether an object, a link or a mark seems to come next.
    pub fn at_element(&self) -> bool {
        self.at_mark() || self.at_name() && matches!(self.after().text(), ":" | "{" | "->" | "!" | "::" | "<<")
    }

    fn at_mark(&self) -> bool {
        let is_name = |after: Self| matches!(after.text(), "{" | "}" | "," | "]" | "because");
        MARKS.iter().any(|mark| self.at_keyword(mark.0)) && !is_name(self.after())
    }

    fn mark(&mut self) -> Result<Option<Mark>> {
        let Some(&(_, kind)) = MARKS.iter().find(|mark| self.at(mark.0) && self.at_mark()) else { return Ok(None) };
        let start = self.advance();
        let mut group = None;
        // In a list, `(name)` with nothing after it is a value in OCL.
        let (name, close) = (self.after(), self.after().after());
        if self.at("(") && name.at_name() && close.at(")") && !matches!(close.after().text(), "," | "]" | "because") {
            self.advance();
            group = Some(self.word("a group's name")?);
            self.advance();
        }
        if self.at_mark() {
            return Err(Diagnostic::error(self.span(), "an element takes only one mark"));
        }
        Ok(Some(Mark { kind, group, because: Vec::new(), span: self.since(start) }))
    }

    fn reasons_of(&mut self, mark: &mut Option<Mark>, in_list: bool) -> Result<()> {
        if !self.at_keyword("because") {
            return Ok(());
        }
        let Some(mark) = mark else {
            let error = Diagnostic::error(self.span(), "`because` follows an element that has no mark");
            return Err(error.with_help("write `enforced` or `forbidden` before the element"));
        };
        self.advance();
        mark.because = self.reasons(|next| {
            // In a list, any other word may be the next item. That is settled once all names are known.
            let is_built_in =
                matches!(next.text(), "multiplicity" | "containment" | "type" | "unknown") || next.after().at("-");
            next.at_name()
                && !next.at_element()
                && !next.after().at("=")
                && !next.at("where")
                && (is_built_in || !in_list)
        })?;
        Ok(())
    }

    /// What follows `because`. A comma leads to another reason if `goes_on` says so of the token after it.
    pub fn reasons(&mut self, goes_on: impl Fn(&Self) -> bool) -> Result<Vec<Because>> {
        let mut reasons = Vec::new();
        loop {
            let (start, written) = (self.span(), self.text());
            let word = self.word("a constraint's name, `multiplicity`, `containment`, `type` or `unknown`")?;
            let reason = match written {
                "multiplicity" => Reason::Multiplicity(self.feature_of_reason()?),
                "duplicate" if self.eat("-") => {
                    Reason::Constraint(Name::new(&format!("duplicate-{}", self.word("`id` or `key`")?.name)))
                }
                "containment" | "type" | "unknown" => Reason::named(word.name),
                _ => Reason::Constraint(word.name),
            };
            reasons.push(Because { reason, span: self.since(start) });
            if !(self.at(",") && goes_on(&self.after())) {
                return Ok(reasons);
            }
            self.advance();
        }
    }

    fn feature_of_reason(&mut self) -> Result<Option<Name>> {
        if self.at_new_line() || !self.eat("(") {
            return Ok(None);
        }
        let feature = self.word("a feature's name")?;
        self.expect(")")?;
        Ok(Some(feature.name))
    }

    /// A name with its model and packages, such as `IN!flow::Step`.
    pub fn path(&mut self, what: &str) -> Result<Path> {
        let start = self.span();
        let mut last = self.word(what)?;
        let (mut model, mut qualifiers) = (None, Vec::new());
        if self.eat("!") {
            model = Some(std::mem::replace(&mut last, self.word("a class")?));
        }
        while self.eat("::") {
            qualifiers.push(std::mem::replace(&mut last, self.word("a name")?));
        }
        Ok(Path { model, qualifiers, last, span: self.since(start) })
    }

    fn object(&mut self) -> Result<Object> {
        let start = self.span();
        let mut name = None;
        if self.after().at(":") {
            name = Some(self.word("an object's name")?);
            self.advance();
        }
        let class = self.path(if name.is_some() { "a class" } else { "an object or a link" })?;
        let mut stereotypes = Vec::new();
        if self.at("<<") {
            self.enclosed("<<", ">>", |scanner| {
                let class = scanner.path("a stereotype")?;
                let slots = if scanner.at("{") { scanner.slots()? } else { Vec::new() };
                let span = scanner.since(class.span);
                stereotypes.push(Object { name: None, class, stereotypes: Vec::new(), slots, span });
                Ok(())
            })?;
        }
        let slots = self.slots()?;
        Ok(Object { name, class, stereotypes, slots, span: self.since(start) })
    }

    fn slots(&mut self) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        self.enclosed("{", "}", |scanner| scanner.slot().map(|slot| slots.push(slot)))?;
        Ok(slots)
    }

    /// `feature = value`, perhaps marked.
    pub fn slot(&mut self) -> Result<Slot> {
        let mut mark = self.mark()?;
        let feature = self.word("a feature's name or `}`")?;
        self.expect("=")?;
        let (mut items, mut open) = (Vec::new(), None);
        if self.at("[") {
            self.enclosed("[", "]", |scanner| scanner.list_item(&mut items, &mut open))?;
        } else {
            // On a line of its own, a mark belongs to the next slot, and this word is a value.
            let inner = if self.after().at_new_line() { None } else { self.mark()? };
            if let (Some(_), Some(inner)) = (&mark, &inner) {
                return Err(Diagnostic::error(inner.span, "an element takes only one mark"));
            }
            mark = mark.or(inner);
            items.extend(Some(self.item()?).filter(|item| !matches!(item.value, Value::Null)));
        }
        let span = self.since(feature.span);
        self.reasons_of(&mut mark, false)?;
        Ok(Slot { mark, feature, items, open, span })
    }

    fn list_item(&mut self, items: &mut Vec<Item>, open: &mut Option<Span>) -> Result<()> {
        if self.at("...") {
            *open = Some(self.advance());
            return Ok(());
        }
        let mut mark = self.mark()?;
        let item = self.item()?;
        self.reasons_of(&mut mark, true)?;
        items.push(Item { mark, ..item });
        Ok(())
    }

    /// One value, without a mark.
    pub fn item(&mut self) -> Result<Item> {
        let (start, written) = (self.span(), self.text());
        let value = match self.kind() {
            Kind::String => Value::String(self.string("a value")?.text),
            Kind::Number => {
                self.advance();
                Value::Number(written.into())
            }
            _ if self.eat("@") => Value::Elsewhere(self.string("a file and a fragment, in double quotes")?.text),
            _ if self.eat("(") => {
                let expr = self.ocl()?;
                self.expect(")")?;
                Value::Ocl(expr.into())
            }
            _ => {
                let mut ahead = *self;
                let path = ahead.path("a value")?;
                if matches!(ahead.text(), ":" | "{" | "<<") {
                    Value::Object(self.object()?.into())
                } else {
                    *self = ahead;
                    match (written, path.simple()) {
                        ("null", Some(_)) => Value::Null,
                        ("true" | "false", Some(_)) => Value::Bool(written == "true"),
                        _ => Value::Name(path),
                    }
                }
            }
        };
        Ok(Item { mark: None, value, span: self.since(start) })
    }
}
