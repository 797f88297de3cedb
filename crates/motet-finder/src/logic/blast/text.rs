//! Strings as rows of seven-bit characters.

use std::rc::Rc;

use motet_base::deeper;

use super::integer::constant;
use crate::logic::circuit::Node;
use crate::logic::terms::{NUMERAL_DIGITS, Shape};
use crate::{Lit, Logic, Term};

pub type Char = [Lit; 7];

const NO_CHAR: Char = [Lit::FALSE; 7];
/// A modest string has at most so many characters, and no control character.
const MODEST_LENGTH: usize = 12;
/// Longer strings are cut, and nothing is then said to be impossible.
const LONGEST: usize = 512;

/// ASCII, in which the codes of most control characters stand for the other characters that constants have.
#[derive(Default)]
pub struct Alphabet(Vec<u16>);

impl Alphabet {
    fn spare_codes() -> impl Iterator<Item = u8> {
        (1..128).filter(|&code: &u8| code.is_ascii_control() && !b"\t\n\r".contains(&code))
    }

    fn code(&mut self, unit: u16) -> Option<u8> {
        if let Some(code) =
            u8::try_from(unit).ok().filter(|code| (b' '..=b'~').contains(code) || b"\t\n\r".contains(code))
        {
            return Some(code);
        }
        let index = self.0.iter().position(|&known| known == unit).unwrap_or_else(|| {
            self.0.push(unit);
            self.0.len() - 1
        });
        Self::spare_codes().nth(index)
    }

    /// A spare code that nothing has claimed is a character that has no case and comes after all of ASCII.
    pub fn unit(&self, code: u8) -> u16 {
        const IDEOGRAPHS: u16 = 0x4E00;
        let spare = Self::spare_codes().position(|spare| spare == code);
        spare.map_or(code.into(), |index| self.0.get(index).copied().unwrap_or(IDEOGRAPHS + index as u16))
    }
}

fn char_of(code: u8) -> Char {
    std::array::from_fn(|index| (code >> index & 1 == 1).into())
}

fn at(chars: &[Char], index: usize) -> Char {
    chars.get(index).copied().unwrap_or(NO_CHAR)
}

/// A character as a number.
fn unsigned(char: Char) -> Vec<Lit> {
    char.into_iter().chain([Lit::FALSE]).collect()
}

impl Logic {
    pub(in crate::logic) fn chars(&mut self, term: Term) -> Rc<[Char]> {
        if let Some(known) = self.blasted.texts.get(&term) {
            return known.clone();
        }
        let most = usize::try_from(self.range(term).1).unwrap_or(usize::MAX);
        self.blasted.is_lossy |= most > LONGEST;
        let mut chars = deeper(|| self.compute_chars(term, most.min(LONGEST)));
        chars.resize(most.min(LONGEST), NO_CHAR);
        let chars = Rc::<[Char]>::from(chars);
        self.blasted.texts.insert(term, chars.clone());
        chars
    }

    fn compute_chars(&mut self, term: Term, most: usize) -> Vec<Char> {
        match self.shape(term).clone() {
            Shape::Constant(text) => {
                let codes: Vec<_> = text.text().encode_utf16().map(|unit| self.blasted.alphabet.code(unit)).collect();
                self.blasted.is_lossy |= codes.contains(&None);
                codes.into_iter().map(|code| char_of(code.unwrap_or(b'?'))).collect()
            }
            Shape::Unknown(..) => self.free_chars(most),
            Shape::Result(application) => {
                self.blasted.results.push((application, term));
                self.free_chars(most)
            }
            Shape::Choice(condition, then, otherwise) => {
                let (then, otherwise) = (self.chars(then), self.chars(otherwise));
                (0..most).map(|index| self.choose_char(condition, at(&then, index), at(&otherwise, index))).collect()
            }
            Shape::Concat(pieces) => pieces.into_iter().rev().fold(Vec::new(), |rest, piece| {
                // A generated text may have thousands of pieces, each of which takes a circuit as wide as the whole.
                if self.size() > self.blasted.largest_size {
                    self.blasted.is_lossy = true;
                    return rest;
                }
                let (head, length) = (self.chars(piece), self.length(piece));
                let moved = self.shifted(rest.clone(), length, (head.len() + rest.len()).min(most), true);
                moved
                    .into_iter()
                    .enumerate()
                    .map(|(index, char)| std::array::from_fn(|bit| self.or(char[bit], at(&head, index)[bit])))
                    .collect()
            }),
            Shape::Slice(text, from, to) => {
                let (chars, end) = (self.chars(text), self.bits(to));
                let keep = |(index, &char): (usize, &Char)| {
                    let is_kept = self.below(&constant(index as i128, 12), &end);
                    self.choose_char(is_kept, char, NO_CHAR)
                };
                let kept = chars.iter().enumerate().map(keep).collect();
                self.shifted(kept, from, chars.len(), false)
            }
            Shape::Cased(upper, text) => {
                let chars = self.chars(text);
                self.blasted.is_lossy |= !self.blasted.alphabet.0.is_empty();
                chars.iter().map(|&char| self.cased_char(upper, char)).collect()
            }
            Shape::Digits(number) => self.digit_chars(term, number, most),
            _ => Vec::new(),
        }
    }

    fn free_chars(&mut self, most: usize) -> Vec<Char> {
        let mut is_present = Lit::TRUE;
        let mut chars = Vec::new();
        for index in 0..most {
            let goes_on = self.variable();
            self.clause(&[!goes_on, is_present]);
            is_present = goes_on;
            let code = char_of(b'a').map(|bit| self.push_node(Node::Variable(bit == Lit::TRUE)));
            self.clause(&code);
            self.clause(&[!self.modest, code[5], code[6]]);
            self.clause(&[&[!self.modest][..], &code.map(|bit| !bit)].concat());
            if index == MODEST_LENGTH {
                self.clause(&[!self.modest, !is_present]);
            }
            chars.push(code.map(|bit| self.and(is_present, bit)));
        }
        chars
    }

    fn choose_char(&mut self, condition: Lit, then: Char, otherwise: Char) -> Char {
        std::array::from_fn(|bit| self.choose(condition, then[bit], otherwise[bit]))
    }

    fn is_char(&mut self, char: Char, code: u8) -> Lit {
        self.same_bits(&char, &char_of(code))
    }

    fn is_between(&mut self, char: Char, first: u8, last: u8) -> Lit {
        let char = unsigned(char);
        let outside = [self.below(&char, &unsigned(char_of(first))), self.below(&unsigned(char_of(last)), &char)];
        !self.any(outside)
    }

    fn cased_char(&mut self, upper: bool, mut char: Char) -> Char {
        let changes = if upper { self.is_between(char, b'a', b'z') } else { self.is_between(char, b'A', b'Z') };
        char[5] = !self.same(char[5], changes);
        char
    }

    /// Characters moved towards the end or the start by a distance, which counts as 0 if it is negative.
    fn shifted(&mut self, mut chars: Vec<Char>, distance: Term, size: usize, towards_the_end: bool) -> Vec<Char> {
        chars.resize(size, NO_CHAR);
        let bits = self.bits(distance);
        let (sign, size_bits) = (bits[bits.len() - 1], &bits[..bits.len() - 1]);
        let far = size_bits.len().min(size.max(1).ilog2() as usize + 1);
        let stages: Vec<_> =
            size_bits[..far].iter().copied().chain([self.any(size_bits[far..].iter().copied())]).collect();
        for (power, bit) in stages.into_iter().enumerate() {
            let moves = self.and(bit, !sign);
            let source =
                |index: usize| if towards_the_end { index.checked_sub(1 << power) } else { Some(index + (1 << power)) };
            chars = (0..size)
                .map(|index| {
                    self.choose_char(moves, source(index).map_or(NO_CHAR, |from| at(&chars, from)), chars[index])
                })
                .collect();
        }
        chars
    }

    /// For each position and one more, whether a string has a character there.
    fn presence(&mut self, text: Term) -> Vec<Lit> {
        self.chars(text).iter().map(|&char| self.any(char)).chain([Lit::FALSE]).collect()
    }

    /// The first position at which a literal holds, or -1.
    fn first_bits(&mut self, hits: &[Lit], width: usize) -> Vec<Lit> {
        hits.iter().enumerate().rev().fold(constant(-1, width), |later, (index, &hit)| {
            constant(index as i128, width)
                .into_iter()
                .zip(later)
                .map(|(here, later)| self.choose(hit, here, later))
                .collect()
        })
    }

    pub(super) fn length_bits(&mut self, text: Term, width: usize) -> Vec<Lit> {
        let ends: Vec<_> = self.presence(text).into_iter().map(|present| !present).collect();
        self.first_bits(&ends, width)
    }

    pub(super) fn position_bits(&mut self, text: Term, part: Term, width: usize) -> Vec<Lit> {
        let (chars, wanted, is_wanted) = (self.chars(text), self.chars(part), self.presence(part));
        let hit = |start: usize| {
            (0..wanted.len()).fold(Lit::TRUE, |all, index| {
                let same = self.same_bits(&at(&chars, start + index), &wanted[index]);
                let fits = self.implies(is_wanted[index], same);
                self.and(all, fits)
            })
        };
        let hits: Vec<_> = (0..=chars.len()).map(hit).collect();
        self.first_bits(&hits, width)
    }

    pub(super) fn blast_same_text(&mut self, a: Term, b: Term) -> Lit {
        let (a, b) = (self.chars(a), self.chars(b));
        let same: Vec<_> =
            (0..a.len().max(b.len())).map(|index| self.same_bits(&at(&a, index), &at(&b, index))).collect();
        self.all(same)
    }

    pub(super) fn blast_text_before(&mut self, a: Term, b: Term) -> Lit {
        let (a, b) = (self.chars(a), self.chars(b));
        self.blasted.is_lossy |= !self.blasted.alphabet.0.is_empty();
        (0..a.len().max(b.len())).rev().fold(Lit::FALSE, |later, index| {
            let (x, y) = (unsigned(at(&a, index)), unsigned(at(&b, index)));
            let (same, lower) = (self.same_bits(&x, &y), self.below(&x, &y));
            self.choose(same, later, lower)
        })
    }

    pub(super) fn blast_is_numeral(&mut self, text: Term) -> Lit {
        let (chars, present) = (self.chars(text), self.presence(text));
        let signs = [b'-', b'+'].map(|sign| self.is_char(at(&chars, 0), sign));
        let is_signed = self.any(signs);
        let mut is_numeral = self.choose(is_signed, present.get(1).copied().unwrap_or(Lit::FALSE), present[0]);
        for (index, &char) in chars.iter().enumerate() {
            let is_digit = self.is_between(char, b'0', b'9');
            let fits = self.any([is_digit, if index == 0 { is_signed } else { !present[index] }]);
            is_numeral = self.and(is_numeral, fits);
        }
        is_numeral
    }

    pub(super) fn parsed_bits(&mut self, text: Term, width: usize) -> Vec<Lit> {
        let (chars, present) = (self.chars(text), self.presence(text));
        let is_numeral = self.blast_is_numeral(text);
        let mut size = constant(0, 5);
        for char in chars.iter().take(NUMERAL_DIGITS as usize) {
            // Of the characters of a numeral, just the digits have this bit.
            let is_digit = char[4];
            let tenfold = self.multiply(&size, &constant(10, 5), (size.len() + 4).min(width));
            let next = self.add(&tenfold, &[&char[..4], &[Lit::FALSE]].concat(), Lit::FALSE);
            size.resize(next.len(), Lit::FALSE);
            size = next.into_iter().zip(size).map(|(next, size)| self.choose(is_digit, next, size)).collect();
        }
        // The scope has no numeral that is longer than this.
        self.clause(&[!is_numeral, !present.get(NUMERAL_DIGITS as usize).copied().unwrap_or(Lit::FALSE)]);
        let negative = self.is_char(at(&chars, 0), b'-');
        self.signed(&size, negative).into_iter().map(|bit| self.and(bit, is_numeral)).collect()
    }

    /// Free characters that are the one plain numeral of the number.
    fn digit_chars(&mut self, term: Term, number: Term, most: usize) -> Vec<Char> {
        self.blasted.is_lossy |= most > NUMERAL_DIGITS as usize;
        let chars = self.free_chars(most);
        self.blasted.texts.insert(term, chars.clone().into());
        let (bits, is_numeral) = (self.bits(number), self.blast_is_numeral(term));
        let value = self.parsed_bits(term, 4 * most + 2);
        let same = self.same_bits(&value, &bits);
        let [plus, minus, zero] = [b'+', b'-', b'0'].map(|code| self.is_char(at(&chars, 0), code));
        let (has_more, second_is_zero) = (self.any(at(&chars, 1)), self.is_char(at(&chars, 1), b'0'));
        for clause in [&[is_numeral][..], &[same], &[!plus], &[!zero, !has_more], &[!minus, !second_is_zero]] {
            self.clause(clause);
        }
        chars
    }
}
