//! The places in a program's text that operators change, told alike for all languages.
//!
//! They come from the syntax trees, since the IR also has what lowering adds and lacks what it resolves.

mod acceleo;
mod aql;
mod atl;
mod epsilon;
mod ocl;

use motet_acceleo::{Dialect, Outline};
use motet_base::{Limits, Name, Source, Span};
use motet_model::Datum;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Atl,
    Epsilon,
    /// OCL, AQL and the templates of both.
    Ocl,
}

impl Language {
    /// The literal for a text that needs no escape.
    pub fn string(self, text: &str) -> String {
        if self == Language::Epsilon { format!("\"{text}\"") } else { format!("'{text}'") }
    }
}

/// All the sites of one text, by kind.
pub(crate) struct Sites<'s> {
    pub source: &'s Source,
    pub language: Language,
    pub rules: Vec<Rule>,
    pub operations: Vec<Operation>,
    /// Words that change when or how often a rule or an operation runs, such as `@lazy`.
    pub modifiers: Vec<Span>,
    pub guards: Vec<Guard>,
    /// The expressions of invariants.
    pub invariants: Vec<Span>,
    /// What an `if`, a loop or an iterator tests.
    pub conditions: Vec<Span>,
    /// The conditions of `if` expressions, whose branches cannot be deleted.
    pub choices: Vec<Span>,
    /// The statements of each branch of a `switch`, and of an `if` that has several.
    pub branches: Vec<Vec<Span>>,
    pub statements: Vec<Statement>,
    /// The bodies of Epsilon's loops.
    pub loops: Vec<Span>,
    pub assignments: Vec<Assignment>,
    /// What `return` gives, unless it is a literal.
    pub results: Vec<Span>,
    /// Each `not`, with its operand.
    pub negations: Vec<Span>,
    pub binaries: Vec<Binary>,
    pub literals: Vec<(Span, Datum)>,
    /// The names of enumerations' literals.
    pub labels: Vec<Span>,
    pub navigations: Vec<Navigation>,
    pub calls: Vec<Call>,
    pub variables: Vec<Variable>,
    /// Classes that an expression names.
    pub classes: Vec<Span>,
    /// The fixed text of templates.
    pub texts: Vec<Span>,
    /// What a template writes between the rounds of a loop.
    pub separators: Vec<Span>,
    /// The variables in reach, while the tree is walked.
    scope: Vec<Name>,
}

pub(crate) struct Rule {
    /// With its annotations.
    pub span: Span,
    pub name: Span,
    /// The classes of what it matches.
    pub sources: Vec<Span>,
    pub targets: Vec<Target>,
    /// Whether it fires without being called.
    pub is_automatic: bool,
    /// Where a guard would go, if it can have one and has none.
    pub guard_place: Option<Span>,
    /// Where a first and a last statement would go, in ETL.
    pub body: Option<[Span; 2]>,
}

pub(crate) struct Target {
    pub span: Span,
    pub name: Name,
    pub class: Span,
    /// ATL's bindings.
    pub bindings: Vec<Span>,
}

/// An operation of Epsilon.
pub(crate) struct Operation {
    pub span: Span,
    pub context: Option<Span>,
    pub result: Option<Span>,
    /// Whether Epsilon could cache it, and does not.
    pub may_be_cached: bool,
}

pub(crate) struct Guard {
    /// A guard that is a block has none.
    pub test: Option<Span>,
    /// With its keyword or its brackets.
    pub clause: Span,
}

pub(crate) struct Statement {
    pub span: Span,
    /// It only calls an operation.
    pub is_call: bool,
    /// It is a whole branch without braces, so something must stand in its place.
    pub is_bare: bool,
}

/// A binding, or an assignment to a feature.
pub(crate) struct Assignment {
    pub feature: Span,
    /// Unless it is a literal.
    pub value: Option<Span>,
}

/// The operands have their brackets.
pub(crate) struct Binary {
    pub left: Span,
    pub sign: Span,
    pub right: Span,
}

pub(crate) struct Navigation {
    pub name: Span,
    /// The name with the dot before it, if a further step follows.
    pub inner_step: Option<Span>,
}

pub(crate) struct Call {
    pub name: Span,
    /// From the dot or the arrow to the closing bracket, if it has a receiver.
    pub step: Option<Span>,
    pub args: Vec<Span>,
}

pub(crate) struct Variable {
    pub span: Span,
    /// The others that are in reach, the nearest first.
    pub others: Vec<Name>,
}

/// The iterators whose body is a condition.
const FILTERS: [&str; 9] = ["select", "reject", "exists", "forAll", "any", "one", "selectOne", "none", "rejectOne"];

impl<'s> Sites<'s> {
    /// Those of a file, by its extension. There are none if it is in no language that is mutated.
    pub fn of_file(source: &'s Source, limits: Limits) -> Option<Self> {
        if let Some(language) = motet_epsilon::Language::of(&source.path) {
            return Some(epsilon::sites(source, &motet_epsilon::syntax::parse(source, language, limits).ok()?));
        }
        let three = || Some(acceleo::sites(source, &motet_acceleo::members(source, limits).ok()?));
        let four = || Some(aql::sites(source, &motet_aql::parse_module(source, limits).ok()?));
        match source.path.extension()?.to_ascii_lowercase().to_str()? {
            "atl" => Some(atl::sites(source, &motet_atl::parse_file(source, limits).ok()?)),
            "ocl" => Some(ocl::sites(source, &motet_ocl::parse_document(source, limits).ok()?)),
            "mtl" if Outline::of(source).ok()?.dialect() == Some(Dialect::Four) => four(),
            "mtl" => three().or_else(four),
            _ => None,
        }
    }

    /// Those of a text that is one invariant in OCL.
    pub fn of_invariant(source: &'s Source, limits: Limits) -> Option<Self> {
        let mut sites = Sites::new(source, Language::Ocl);
        sites.ocl_invariant(&motet_ocl::parse(source, limits).ok()?);
        Some(sites)
    }

    fn new(source: &'s Source, language: Language) -> Self {
        let (rules, operations, modifiers, guards, invariants, conditions, choices, branches) = Default::default();
        let (statements, loops, assignments, results, negations, binaries, literals, labels) = Default::default();
        let (navigations, calls, variables, classes, texts, separators, scope) = Default::default();
        Sites {
            source,
            language,
            rules,
            operations,
            modifiers,
            guards,
            invariants,
            conditions,
            choices,
            branches,
            statements,
            loops,
            assignments,
            results,
            negations,
            binaries,
            literals,
            labels,
            navigations,
            calls,
            variables,
            classes,
            texts,
            separators,
            scope,
        }
    }

    pub fn text(&self, span: Span) -> &'s str {
        self.source.slice(span)
    }

    /// A span without the blanks at its ends.
    pub fn trimmed(&self, span: Span) -> Span {
        let text = self.text(span);
        let start = span.start as usize + text.len() - text.trim_start().len();
        self.source.span(start..start + text.trim().len())
    }

    /// The first place in a span that has a word. The trees do not keep the places of signs and of some names.
    pub fn find(&self, word: &str, within: Span) -> Option<Span> {
        let start = within.start as usize + self.text(within).find(word)?;
        Some(self.source.span(start..start + word.len()))
    }

    pub fn find_last(&self, word: &str, within: Span) -> Option<Span> {
        let start = within.start as usize + self.text(within).rfind(word)?;
        Some(self.source.span(start..start + word.len()))
    }

    /// Walks some code in which these variables are in reach too. Those that it declares end with it.
    fn scoped(&mut self, names: impl IntoIterator<Item = Name>, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.scope.extend(names);
        motet_base::deeper(|| walk(self));
        self.scope.truncate(outer);
    }

    /// Notes a name if it is a variable's, and says whether it is.
    fn variable(&mut self, name: Name, span: Span) -> bool {
        let is_known = self.scope.contains(&name);
        let others = self.scope.iter().rev().copied().filter(|&other| other != name).collect();
        self.variables.extend(is_known.then_some(Variable { span, others }));
        is_known
    }

    /// `whole` runs from the left operand's first bracket to the right one's last.
    fn binary(&mut self, whole: Span, [left, right]: [Span; 2]) {
        let gap = between(left, right);
        let is_bracket = |character: char| character.is_whitespace() || matches!(character, '(' | ')');
        let sign = self.text(gap).trim_matches(is_bracket);
        let Some(sign) = self.find(sign, gap).filter(|_| !sign.contains(is_bracket)) else { return };
        let [left, right] = [Span { end: sign.start, ..whole }, Span { start: sign.end, ..whole }];
        self.binaries.push(Binary { left: self.trimmed(left), sign, right: self.trimmed(right) });
    }

    /// A feature of `source`, in the expression `whole`.
    fn navigation(&mut self, whole: Span, source: Span, name: &str, is_inner: bool) {
        let after = Span { start: source.end, ..whole };
        let Some(name) = self.find_last(name, after) else { return };
        let step = self.link(between(source, name)).map(|link| link.to(name));
        self.navigations.push(Navigation { name, inner_step: step.filter(|_| is_inner) });
    }

    /// `whole` ends with the call's own bracket.
    fn call(&mut self, whole: Span, receiver: Option<Span>, name: &str, args: Vec<Span>) {
        let after = Span { start: receiver.map_or(whole.start, |receiver| receiver.end), ..whole };
        let Some(name) = self.find(name, after) else { return };
        let step = receiver.and_then(|receiver| self.link(between(receiver, name))).map(|link| link.to(whole));
        self.calls.push(Call { name, step, args });
    }

    /// The body of an iterator.
    fn iterated(&mut self, iterator: &str, body: Span) {
        self.conditions.extend(FILTERS.contains(&iterator).then_some(body));
    }

    fn link(&self, gap: Span) -> Option<Span> {
        ["?->", "->", "?.", "."].into_iter().find_map(|link| self.find(link, gap))
    }

    /// A span without the brackets that enclose all of it, which some trees count as part of an expression.
    fn unbracketed(&self, mut span: Span) -> Span {
        while self.text(span).starts_with('(') && closing(self.text(span)) == Some(span.range().len() - 1) {
            span = self.trimmed(Span { start: span.start + 1, end: span.end - 1, ..span });
        }
        span
    }

    /// A keyword with the bracketed expression after it, which must lie `within` a span.
    fn clause(&self, keyword: &str, inner: Span, within: Span) -> Option<Span> {
        let start = self.find_last(keyword, Span { end: inner.start, ..within })?;
        let open = self.find("(", Span { start: start.start, ..within })?;
        let length = closing(self.text(Span { start: open.start, ..within }))?;
        Some(Span { end: open.start + length as u32 + 1, ..start })
    }
}

pub(crate) fn between(first: Span, second: Span) -> Span {
    Span { start: first.end, end: second.start.max(first.end), ..first }
}

pub(crate) fn before(span: Span) -> Span {
    Span { end: span.start, ..span }
}

pub(crate) fn after(span: Span) -> Span {
    Span { start: span.end, ..span }
}

/// Where the bracket that a text starts with is closed.
fn closing(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    text.bytes().position(|byte| {
        match (quote, byte) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}
