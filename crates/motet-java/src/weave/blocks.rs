//! Blocks as methods.

use motet_base::{Diagnostic, FileId, Result, Span};
use motet_inherit::TestId;
use rustc_hash::FxHashMap;

use crate::classes::{ClassId, Known};
use crate::edits::Edits;
use crate::plan::Plan;
use crate::sources::File;
use crate::syntax::{Block, BlockKind, ClassKind, Member, Test, TypeParameter};

pub(super) const IMPORTS: &str =
    "import static org.junit.jupiter.api.Assertions.*; import static org.junit.jupiter.api.Assumptions.*; ";
const THROWS: &str = "throws java.lang.Throwable";

pub(super) struct Weaver<'p, 's> {
    plan: &'p Plan<'s>,
    /// By the spans of their heads.
    tests: FxHashMap<Span, TestId>,
    first_classes: FxHashMap<FileId, ClassId>,
}

impl<'p, 's> Weaver<'p, 's> {
    pub fn new(plan: &'p Plan<'s>) -> Self {
        let tests = plan.test_ids().map(|id| (plan.code(id).syntax.head, id)).collect();
        let first_classes = plan.classes.ids().rev().map(|id| (plan.classes[id].file.source.id, id)).collect();
        Weaver { plan, tests, first_classes }
    }

    pub fn file(&self, file: &File) -> Result<Edits> {
        let mut edits = Edits::default();
        if file.outline.blocks.is_empty() {
            return Ok(edits);
        }
        edits.insert(file.outline.package_end, format!(" {IMPORTS}"));
        for sign in file.outline.wrappers.iter().flat_map(|wrapper| &wrapper.signs) {
            edits.splice(sign.range(), " ".repeat(sign.range().len()));
        }
        for block in file.outline.blocks.iter().filter(|block| block.class.is_none()) {
            self.block(file, None, block, &mut edits)?;
        }
        let first = self.first_classes.get(&file.source.id).copied().unwrap_or_default();
        for id in (first..first + file.outline.classes.len()).filter(|&id| !self.plan.classes[id].blocks.is_empty()) {
            let class = &self.plan.classes[id];
            class.syntax.missing_semicolon.into_iter().for_each(|at| edits.insert(at, ";"));
            let mut creates = false;
            for block in &class.blocks {
                creates |= self.block(file, Some(id), block, &mut edits)?;
            }
            if creates {
                edits.insert(class.syntax.span.end as usize - 1, creators(class));
            }
        }
        Ok(edits)
    }

    /// Says whether the block has a `new Current`.
    pub fn block(&self, file: &File, class: Option<ClassId>, block: &Block, edits: &mut Edits) -> Result<bool> {
        let known = class.map(|class| &self.plan.classes[class]);
        let (head, code, test) = match (&block.kind, known) {
            (BlockKind::Test(test), _) => (self.head(known, test), test.body, Some(self.tests[&test.head])),
            (BlockKind::Maker(body), Some(known)) => {
                let modifiers = format!("@SuppressWarnings(\"rawtypes\") {}", static_modifiers(known));
                (format!("{modifiers} {} Current$() {THROWS} ", known.name), *body, None)
            }
            (BlockKind::Declaration(declaration), _) => (String::new(), *declaration, None),
            _ => (String::new(), Span { start: block.span.end, ..block.span }, None),
        };
        edits.replace(&file.source, Span { end: code.start, ..block.span }, &head);
        let (tokens, words, mut creates) = (file.tokens(code), file.words(code), false);
        for at in (1..words.len()).filter(|at| !matches!(words[at - 1], "." | "::")) {
            match (&words[at..], test) {
                (["inherited", "(", ")", ..], Some(test)) => {
                    let call = tokens[at].span.to(tokens[at + 2].span);
                    edits.replace(&file.source, call, &self.inherited(test, call)?);
                }
                (["new", "Current", "(" | "<", ..], _) => {
                    let end = (at + 2..words.len()).find(|&end| words[end] == "(").unwrap_or(at + 2) - 1;
                    let creation = tokens[at].span.to(tokens[end].span);
                    let name = self.creatable(class, creation)?;
                    let arguments = words[at + 2..=end].join(" ").replace("< >", "");
                    edits.replace(&file.source, creation, &format!("{name}.{arguments}new$"));
                    creates = true;
                }
                _ => {}
            }
        }
        Ok(creates)
    }

    fn head(&self, class: Option<&Known>, test: &Test) -> String {
        let code = self.plan.code(self.tests[&test.head]);
        let (modifiers, current) = match class {
            Some(class) if !code.is_static => {
                (if class.is_interface() { "default" } else { "private" }, format!("final {} Current", own_type(class)))
            }
            _ => (class.map_or("static", static_modifiers), String::new()),
        };
        format!("{modifiers} void {}({current}) {THROWS} ", code.method)
    }

    fn inherited(&self, test: TestId, call: Span) -> Result<String> {
        let redefined = self.plan.inheritance.redefined(test);
        if redefined.is_empty() {
            let name = &self.plan.code(test).syntax.name;
            return Err(Diagnostic::error(
                call,
                format!("`{name}` redefines no test, so `inherited()` has none to run"),
            )
            .with_help("a test redefines the one that has its name and is about the same member"));
        }
        let names: Vec<_> = redefined.iter().map(|&id| super::drivers::address(self.plan.code(id))).collect();
        Ok(format!("motet.Woven.inherited({})", names.join(", ")))
    }

    /// The name of the class in which `new Current` stands, if that has constructors to stand for.
    fn creatable(&self, class: Option<ClassId>, creation: Span) -> Result<&str> {
        let has_constructors = |&id: &ClassId| {
            matches!(self.plan.classes[id].syntax.kind, ClassKind::Class | ClassKind::Record)
                && self.plan.classes.enclosing_instance(id).is_none()
        };
        let misplaced =
            || Diagnostic::error(creation, "`new Current` stands only in a record, or in a class that is not inner");
        class.filter(has_constructors).map(|id| self.plan.classes[id].name.as_str()).ok_or_else(misplaced)
    }
}

/// Before Java 9 an interface has no private methods.
fn static_modifiers(class: &Known) -> &'static str {
    if class.is_interface() { "static" } else { "private static" }
}

/// The type of `this`.
fn own_type(class: &Known) -> String {
    class.syntax.name.clone() + &angled(class.syntax.type_parameters.iter().map(|parameter| parameter.name.clone()))
}

fn angled(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { String::new() } else { format!("<{}>", items.join(", ")) }
}

/// A method `new$` for each constructor, so that the compiler chooses among them as it does for `new`.
fn creators(class: &Known) -> String {
    let one_line = |span| class.file.words(span).join(" ");
    let creator = |constructor: Option<&Member>| {
        let own = constructor.iter().flat_map(|constructor| &constructor.type_parameters);
        let generics =
            angled(class.syntax.type_parameters.iter().chain(own).map(|TypeParameter { span, .. }| one_line(*span)));
        let parameters = constructor.iter().flat_map(|constructor| &constructor.parameters);
        let (declared, names): (Vec<_>, Vec<_>) =
            parameters.map(|parameter| (one_line(parameter.span), parameter.name.as_str())).unzip();
        let throws = constructor.and_then(|constructor| constructor.throws).map(one_line).unwrap_or_default();
        format!(
            "@SuppressWarnings({{\"unchecked\", \"varargs\"}}) private static {generics} {ty} new$({}) {throws} \
             {{ return ({ty}) motet.Woven.create(new java.lang.Object() {{}}, new java.lang.Object[] {{{}}}); }} ",
            declared.join(", "),
            names.join(", "),
            ty = own_type(class),
        )
    };
    let declared: String = class.constructors().map(|constructor| creator(Some(constructor))).collect();
    if declared.is_empty() { creator(None) } else { declared }
}
