//! Whether two ropes spell different texts.
//!
//! Both are read side by side, in the order that a diff of their words suggests. What one has written beyond the other
//! is its *lead*, and each possible lead is kept under its condition. The result is right for any order of reading: a
//! good one only keeps the leads few.

use motet_finder::{Lit, Term};
use similar::{Algorithm, DiffTag};

use super::rope::{Piece, Rope};
use crate::Evaluator;
use crate::evaluator::Step;

const FEW_LEADS: usize = 12;
const MOST_LEADS: usize = 48;
/// The steps after which a lead counts as lingering.
const PATIENCE: u32 = 4;
/// Texts up to this length can be left to the solver, which compares them character by character.
const LONGEST_SPELT_OUT: i128 = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Letter {
    Fixed(char),
    /// A string that is not empty.
    Open(Term),
}

/// A word, an open string or any other character, with the condition that it is there.
type Token = (Lit, Vec<Letter>);

#[derive(Clone, Default, PartialEq)]
struct Lead {
    is_of_second: bool,
    letters: Vec<Letter>,
}

struct Reading {
    /// The inputs that matter.
    context: Lit,
    /// Where none of these holds, the two are level.
    leads: Vec<(Lit, Lead)>,
    /// The steps since the two were last sure to be level.
    uneven_for: u32,
    /// It holds wherever the texts differ. Where `doubt` holds too, they may be the same after all.
    differs: Lit,
    doubt: Lit,
}

fn tokens(rope: &[(Lit, Piece)]) -> Vec<Token> {
    let mut tokens = Vec::new();
    for (guard, piece) in rope {
        match piece {
            Piece::Open(text, _) => tokens.push((*guard, vec![Letter::Open(*text)])),
            Piece::Fixed(text) => {
                let chars: Vec<_> = text.chars().collect();
                let words = chars.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
                tokens.extend(words.map(|word| (*guard, word.iter().copied().map(Letter::Fixed).collect())));
            }
        }
    }
    tokens
}

impl Evaluator<'_> {
    /// Among the inputs on which `context` holds: where two texts may differ, and where they may be the same even so.
    pub(super) fn ropes_differ(&mut self, ropes: [Rope; 2], context: Lit) -> Step<(Lit, Lit)> {
        let Reading { differs, doubt, .. } = self.read_side_by_side(&ropes, context)?;
        if doubt == Lit::FALSE {
            return Ok((differs, doubt));
        }
        let texts = ropes.map(|rope| self.joined(&rope));
        if texts.iter().any(|&text| self.logic().range(text).1 > LONGEST_SPELT_OUT) {
            return Ok((differs, doubt));
        }
        let are_same = self.logic().equal(texts[0], texts[1]);
        let is_spared = self.and(doubt, are_same);
        Ok((self.and(differs, !is_spared), Lit::FALSE))
    }

    fn read_side_by_side(&mut self, ropes: &[Rope; 2], context: Lit) -> Step<Reading> {
        let mut reading = Reading { context, leads: Vec::new(), uneven_for: 0, differs: Lit::FALSE, doubt: Lit::FALSE };
        let [first, second] = self.unshared(ropes, context)?;
        let [words, other_words] = [&first, &second].map(|side| side.iter().map(|token| &token.1).collect::<Vec<_>>());
        self.spend(words.len() + other_words.len())?;
        let mut pairs: Vec<([Lit; 2], &[Letter])> = Vec::new();
        for change in similar::capture_diff_slices(Algorithm::Myers, &words, &other_words) {
            let (tag, own, other) = change.as_tag_tuple();
            let (own, other) = (first[own].iter(), second[other].iter());
            if tag == DiffTag::Equal {
                pairs.extend(own.zip(other).map(|(own, other)| ([own.0, other.0], &*own.1)));
            } else {
                pairs.extend(own.map(|token| ([token.0, Lit::FALSE], &*token.1)));
                pairs.extend(other.map(|token| ([Lit::FALSE, token.0], &*token.1)));
            }
        }
        for run in pairs.chunk_by(|a, b| a.0 == b.0) {
            self.read_on(&mut reading, run[0].0, &run.iter().flat_map(|pair| pair.1).copied().collect::<Vec<_>>())?;
        }
        reading.differs = self.any(reading.leads.iter().map(|lead| lead.0).chain([reading.differs]));
        Ok(reading)
    }

    /// The tokens of two ropes, but for what both start or end with and what is never there.
    fn unshared(&mut self, [first, second]: &[Rope; 2], context: Lit) -> Step<[Vec<Token>; 2]> {
        let start = first.iter().zip(second).take_while(|(a, b)| a == b).count();
        let (first, second) = (&first[start..], &second[start..]);
        let end = first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count();
        let mut sides = [Vec::new(), Vec::new()];
        for (side, rope) in sides.iter_mut().zip([first, second]) {
            for token in tokens(&rope[..rope.len() - end]) {
                let here = self.and(context, token.0);
                side.extend(self.is_possible(here)?.then_some(token));
            }
        }
        Ok(sides)
    }

    /// Reads some letters, which each side has under its own condition.
    fn read_on(&mut self, reading: &mut Reading, [own, other]: [Lit; 2], letters: &[Letter]) -> Step<()> {
        if reading.leads.is_empty() {
            reading.uneven_for = 0;
            if own == other {
                return Ok(());
            }
        }
        let mut leads = std::mem::take(&mut reading.leads);
        leads.push((!self.any(leads.iter().map(|lead| lead.0)), Lead::default()));
        let mut next = Vec::new();
        for (has_lead, lead) in leads {
            self.spend(1 + lead.letters.len() / 8)?;
            for sides in [[false, false], [true, true], [true, false], [false, true]] {
                let case = self.logic().all([own.is(sides[0]), other.is(sides[1]), has_lead]);
                if case == Lit::FALSE {
                    continue;
                }
                let [mut first, mut second] = [false, true].map(|is_second| {
                    let ahead = if lead.is_of_second == is_second { &lead.letters[..] } else { &[] };
                    [ahead, if sides[usize::from(is_second)] { letters } else { &[] }].concat()
                });
                let agrees = self.agree(reading, case, &first, &second);
                let is_of_second = second.len() > first.len();
                let letters = if is_of_second { second.split_off(first.len()) } else { first.split_off(second.len()) };
                next.extend((!letters.is_empty()).then_some((agrees, Lead { is_of_second, letters })));
            }
        }
        // Most leads end soon, and it is costly to show that one is real. So only those that linger are put to the test.
        let next = self.grouped(next);
        reading.uneven_for += 1;
        let is_thorough =
            next.len() > FEW_LEADS || reading.uneven_for >= PATIENCE && reading.uneven_for.is_power_of_two();
        for (lit, lead) in next {
            let here = self.and(reading.context, lit);
            if reading.leads.len() == MOST_LEADS {
                (reading.differs, reading.doubt) = (self.or(reading.differs, lit), self.or(reading.doubt, lit));
            } else if self.is_possible(here)? && (!is_thorough || self.can_hold(here)?) {
                reading.leads.push((lit, lead));
            }
        }
        Ok(())
    }

    /// Where, within `case`, two rows of letters agree as far as both go. The rest is noted as a difference.
    fn agree(&mut self, reading: &mut Reading, mut case: Lit, first: &[Letter], second: &[Letter]) -> Lit {
        for pair in first.iter().zip(second).filter(|(a, b)| a != b) {
            let same =
                if let (Letter::Open(a), Letter::Open(b)) = pair { self.logic().equal(*a, *b) } else { Lit::FALSE };
            let parts = self.and(case, !same);
            reading.differs = self.or(reading.differs, parts);
            // An open string may spell just what the other side has there.
            if !matches!(pair, (Letter::Fixed(_), Letter::Fixed(_))) {
                reading.doubt = self.or(reading.doubt, parts);
            }
            case = self.and(case, same);
            if case == Lit::FALSE {
                break;
            }
        }
        case
    }
}
