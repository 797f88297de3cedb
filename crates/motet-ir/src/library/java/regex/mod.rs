//! Java's regular expressions.

mod classes;
mod translate;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ecow::EcoString;
use fancy_regex::{Regex, RegexBuilder};
use motet_base::Diagnostic;
use rustc_hash::FxHashMap;

use crate::{Fault, FaultKind, Outcome, Runtime};

/// How often one search for a match may backtrack. It holds for the process, since compiled patterns outlive runs.
pub static MOST_BACKTRACKS: AtomicUsize = AtomicUsize::new(DEFAULT_BACKTRACKS);
pub const DEFAULT_BACKTRACKS: usize = 10_000_000;
const MOST_CACHED: usize = 512;

thread_local! {
    /// For each [`Anchoring`], the patterns by their text.
    static COMPILED: RefCell<[FxHashMap<EcoString, Rc<Pattern>>; 3]> = RefCell::default();
}

/// How much of a text a match must cover.
#[derive(Clone, Copy)]
pub(super) enum Anchoring {
    Anywhere,
    Start,
    Whole,
}

#[derive(Debug)]
pub(super) struct Pattern {
    pub source: EcoString,
    regex: Regex,
    /// For each capturing group, its name if it has one.
    pub groups: Vec<Option<String>>,
}

/// The bytes that a match covers, and then those of each group.
#[derive(Clone, Debug)]
pub(super) struct Match {
    pub whole: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
}

impl Match {
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        number.checked_sub(1).map_or(Some(self.whole.clone()), |index| self.groups.get(index)?.clone())
    }

    /// Where the search goes on. After an empty match at the end, that is past the text.
    pub fn next_start(&self, text: &str) -> usize {
        let step = text[self.whole.end..].chars().next().map_or(1, char::len_utf8);
        self.whole.end + if self.whole.is_empty() { step } else { 0 }
    }
}

impl Pattern {
    pub fn compile(source: &str, anchoring: Anchoring) -> Outcome<Rc<Pattern>> {
        if let Some(known) = COMPILED.with_borrow(|compiled| compiled[anchoring as usize].get(source).cloned()) {
            return Ok(known);
        }
        let (body, groups) = translate::translate(source)?;
        let anchored = match anchoring {
            Anchoring::Anywhere => body,
            Anchoring::Start => format!(r"\A(?:{body})"),
            Anchoring::Whole => format!(r"\A(?:{body})\z"),
        };
        let regex = RegexBuilder::new(&anchored).backtrack_limit(MOST_BACKTRACKS.load(Relaxed)).build();
        let regex = regex.map_err(|error| unsupported(source, &error.to_string()))?;
        let pattern = Rc::new(Pattern { source: source.into(), regex, groups });
        COMPILED.with_borrow_mut(|compiled| {
            let cache = &mut compiled[anchoring as usize];
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(source.into(), pattern.clone());
        });
        Ok(pattern)
    }

    fn gave_up(&self) -> Fault {
        let (source, most) = (&self.source, MOST_BACKTRACKS.load(Relaxed));
        let message = format!("the regular expression `{source}` backtracks more than the limit of {most} times");
        let help = "make an inner repetition possessive, as in `a++`, or raise the limit with `--max-backtracks`";
        Fault::new(FaultKind::Limit, Diagnostic::plain(message).with_help(help))
    }

    fn is_in(&self, text: &str) -> Outcome<bool> {
        self.regex.is_match(text).map_err(|_| self.gave_up())
    }

    /// The first match at or after a byte.
    pub fn find(&self, text: &str, from: usize) -> Outcome<Option<Match>> {
        if from > text.len() {
            return Ok(None);
        }
        let found = if self.groups.is_empty() {
            let found = self.regex.find_from_pos(text, from).map_err(|_| self.gave_up())?;
            found.map(|found| Match { whole: found.range(), groups: Vec::new() })
        } else {
            self.regex.captures_from_pos(text, from).map_err(|_| self.gave_up())?.and_then(|captures| {
                let mut groups = captures.iter().map(|group| group.map(|group| group.range()));
                Some(Match { whole: groups.next()??, groups: groups.collect() })
            })
        };
        Ok(found)
    }

    pub fn group_named(&self, name: &str) -> Outcome<usize> {
        let index = self.groups.iter().position(|known| known.as_deref() == Some(name));
        index.map(|index| index + 1).ok_or_else(|| self.no_group(name))
    }

    pub fn no_group(&self, group: &str) -> Fault {
        Fault::error(format!("the regular expression `{}` has no group `{group}`", self.source))
    }

    /// Appends a replacement, with its `$1` and `${name}` filled in.
    pub fn expand(&self, found: &Match, text: &str, replacement: &str, output: &mut EcoString) -> Outcome<()> {
        let bad = |why: &str| Fault::error(format!("the replacement `{replacement}` {why}"));
        let mut rest = replacement.chars().peekable();
        while let Some(c) = rest.next() {
            if c != '$' {
                output.push(if c == '\\' { rest.next().ok_or_else(|| bad("ends in a lone `\\`"))? } else { c });
                continue;
            }
            let number = if rest.next_if_eq(&'{').is_some() {
                let name: String = std::iter::from_fn(|| rest.next_if(|&c| c != '}')).collect();
                rest.next().ok_or_else(|| bad("has a `${` that is not closed"))?;
                self.group_named(&name)?
            } else {
                let first = rest.next().and_then(|c| c.to_digit(10));
                let first = first.ok_or_else(|| bad("has a `$` that names no group: `\\$` stands for a dollar"))?;
                translate::group_number(first, &mut rest, self.groups.len())
            };
            if number > self.groups.len() {
                return Err(self.no_group(&number.to_string()));
            }
            output.push_str(found.group(number).and_then(|range| text.get(range)).unwrap_or_default());
        }
        Ok(())
    }
}

fn unsupported(source: &str, why: &str) -> Fault {
    let message = format!("the regular expression `{source}` uses something that motet does not support");
    Fault::new(FaultKind::Unsupported, Diagnostic::plain(message).with_note(why))
}

/// Whether a pattern matches the whole of a text.
pub fn matches(pattern: &str, text: &str) -> Outcome<bool> {
    Pattern::compile(pattern, Anchoring::Whole)?.is_in(text)
}

/// Whether a pattern matches somewhere in a text.
pub fn finds(pattern: &str, text: &str) -> Outcome<bool> {
    Pattern::compile(pattern, Anchoring::Anywhere)?.is_in(text)
}

/// As `String.split`. A positive `limit` bounds the number of parts, and zero drops the empty ones at the end.
pub fn split(runtime: &mut dyn Runtime, pattern: &str, text: &str, limit: i32) -> Outcome<Vec<EcoString>> {
    let pattern = Pattern::compile(pattern, Anchoring::Anywhere)?;
    let (mut parts, mut start, mut from) = (Vec::<EcoString>::new(), 0, 0);
    while parts.len() as i64 + 1 != limit.into()
        && let Some(found) = pattern.find(text, from)?
    {
        if parts.len() == parts.capacity() {
            runtime.reserve(parts.len())?;
        }
        if found.whole.end > 0 {
            parts.push(text[start..found.whole.start].into());
        }
        (start, from) = (found.whole.end, found.next_start(text));
    }
    parts.push(text[start..].into());
    while limit == 0 && start > 0 && parts.pop_if(|last| last.is_empty()).is_some() {}
    Ok(parts)
}

pub fn replace_all(runtime: &mut dyn Runtime, pattern: &str, text: &str, replacement: &str) -> Outcome<EcoString> {
    replace(runtime, pattern, text, replacement, usize::MAX)
}

pub fn replace_first(runtime: &mut dyn Runtime, pattern: &str, text: &str, replacement: &str) -> Outcome<EcoString> {
    replace(runtime, pattern, text, replacement, 1)
}

fn replace(runtime: &mut dyn Runtime, pattern: &str, text: &str, replacement: &str, most: usize) -> Outcome<EcoString> {
    let pattern = Pattern::compile(pattern, Anchoring::Anywhere)?;
    let references = replacement.matches('$').count();
    let (mut output, mut start, mut from, mut reserved) = (EcoString::new(), 0, 0, text.len());
    for _ in 0..most {
        let Some(found) = pattern.find(text, from)? else { break };
        let longest = found.groups.iter().flatten().fold(found.whole.len(), |longest, group| longest.max(group.len()));
        let needed = references.saturating_mul(longest).saturating_add(output.len() + replacement.len());
        if needed > reserved {
            runtime.reserve_text(needed)?;
            reserved = needed + needed / 2;
        }
        output.push_str(&text[start..found.whole.start]);
        pattern.expand(&found, text, replacement, &mut output)?;
        (start, from) = (found.whole.end, found.next_start(text));
    }
    output.push_str(&text[start..]);
    Ok(output)
}
