//! Terms and facts as circuits over bits.

mod integer;
mod text;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use text::{Alphabet, Char};

use super::terms::{Application, Fact};
use super::{Lit, Logic, Term};

/// An integer in two's complement, lowest bit first.
pub(super) type Bits = Rc<[Lit]>;

#[derive(Default)]
pub(super) struct Blasted {
    pub integers: FxHashMap<Term, Bits>,
    /// As many characters as a string can have. Those past its end are 0.
    pub texts: FxHashMap<Term, Rc<[Char]>>,
    pub alphabet: Alphabet,
    /// The facts that have their meaning.
    pub defined: FxHashSet<Lit>,
    /// The results of operations that bits stand for.
    pub results: Vec<(Application, Term)>,
    /// Whether the circuits leave out values that the terms can have.
    pub is_lossy: bool,
    /// The nodes that circuits have taken so far, and the size of the logic at which the work for more runs out.
    pub nodes: usize,
    pub largest_size: usize,
}

impl Logic {
    /// Gives a fact its meaning. Whether that is news.
    pub(super) fn define_fact(&mut self, lit: Lit) -> bool {
        let Some(fact) =
            self.fact_of(lit).filter(|fact| !matches!(fact, Fact::Gives(..)) && self.blasted.defined.insert(lit))
        else {
            return false;
        };
        let meaning = match fact {
            Fact::IsZero(term) => self.blast_comparison(term, true),
            Fact::IsNegative(term) => self.blast_comparison(term, false),
            Fact::SameText(a, b) => self.same_by_cases(a, b).unwrap_or_else(|| self.blast_same_text(a, b)),
            Fact::TextBefore(a, b) => self.blast_text_before(a, b),
            Fact::IsNumeral(text) => self.blast_is_numeral(text),
            Fact::Gives(..) => lit,
        };
        self.clause(&[!lit, meaning]);
        self.clause(&[lit, !meaning]);
        true
    }
}
