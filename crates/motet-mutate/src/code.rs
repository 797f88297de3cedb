//! A text as the operators of code see it, and the edits that several of them make.

use std::ops::Deref;

use motet_base::Span;
use motet_model::Datum;

use crate::edit::Edit;
use crate::sites::{Binary, Sites};
use crate::vocabulary::Vocabulary;

pub(crate) struct Code<'a> {
    pub sites: Sites<'a>,
    pub vocabulary: &'a Vocabulary<'a>,
}

impl<'a> Deref for Code<'a> {
    type Target = Sites<'a>;

    fn deref(&self) -> &Sites<'a> {
        &self.sites
    }
}

impl Code<'_> {
    /// A string literal that no program has of its own.
    pub fn string(&self) -> String {
        self.language.string("mutant")
    }

    pub fn line_end(&self) -> &'static str {
        if self.source.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// An expression's text, as an operand.
    pub fn bracketed(&self, expr: Span) -> String {
        let text = self.text(expr);
        let is_operand = self.binary_at(expr).is_none() && !text.starts_with("let") && !text.contains('?');
        if is_operand { text.into() } else { format!("({text})") }
    }

    pub fn negated(&self, test: Span) -> Edit {
        match self.text(test).strip_prefix("not").filter(|_| self.negations.contains(&test)) {
            Some(operand) => Edit::new(test, operand.trim_start()),
            None => Edit::new(test, format!("not {}", self.bracketed(test))),
        }
    }

    /// Deletes one statement or several.
    pub fn without_statement(&self, span: Span) -> Edit {
        let is_bare = self.statements.iter().any(|statement| statement.span == span && statement.is_bare);
        Edit::new(span, if is_bare { "{}" } else { "" })
    }

    pub fn with_other_signs(&self, others: fn(&str) -> &'static [&'static str]) -> Vec<Edit> {
        let signs = self.binaries.iter().map(|binary| binary.sign);
        signs.flat_map(|sign| others(self.text(sign)).iter().map(move |&other| Edit::new(sign, other))).collect()
    }

    pub fn binary_at(&self, whole: Span) -> Option<&Binary> {
        self.binaries.iter().find(|binary| binary.left.to(binary.right) == whole)
    }

    /// Each whole `a + b + c` that has a string literal among its operands, the last `+` first.
    pub fn concatenations(&self) -> impl Iterator<Item = Vec<&Binary>> {
        let is_sum = |binary: &&Binary| self.text(binary.sign) == "+";
        let sums = move || self.binaries.iter().filter(is_sum);
        let is_string = |span| self.literals.iter().any(|it| it.0 == span && matches!(it.1, Datum::Str(_)));
        let whole = sums().filter(move |sum| sums().all(|outer| outer.left != sum.left.to(sum.right)));
        let chain = move |last| {
            std::iter::successors(Some(last), |it: &&Binary| self.binary_at(it.left).filter(is_sum)).collect()
        };
        whole.map(chain).filter(move |chain: &Vec<_>| chain.iter().any(|it| is_string(it.left) || is_string(it.right)))
    }
}
