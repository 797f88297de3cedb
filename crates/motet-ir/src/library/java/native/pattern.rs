//! `Pattern`, `Matcher` and `SimpleDateFormat`.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use ecow::{EcoString, eco_format};

use super::super::arguments::*;
use super::super::regex::{self, Anchoring, Match, Pattern};
use super::super::{date, utf16};
use super::{Class, new, this};
use crate::{Fault, Kinds, Native, Op, Outcome, Runtime, Value};

/// The flags in the order of their bits, each with its letter in a pattern.
const FLAGS: [(&str, &str); 9] = [
    ("UNIX_LINES", "(?d)"),
    ("CASE_INSENSITIVE", "(?i)"),
    ("COMMENTS", "(?x)"),
    ("MULTILINE", "(?m)"),
    ("LITERAL", ""),
    ("DOTALL", "(?s)"),
    ("UNICODE_CASE", "(?u)"),
    ("CANON_EQ", ""),
    ("UNICODE_CHARACTER_CLASS", "(?U)"),
];
const LITERAL: i32 = 1 << 4;
const GROUP: Kinds = INT.union(STR);

pub const CLASSES: &[Class] = &[
    Class {
        statics: &[
            Op::pure("java.util.regex.Pattern::compile", &[NATIVE, STR], compile),
            Op::pure("java.util.regex.Pattern::compile", &[NATIVE, STR, INT], compile),
            Op::pure("java.util.regex.Pattern::quote", &[NATIVE, STR], |_, a| Ok(quote(a.text(1)).into())),
            Op::pure("java.util.regex.Pattern::matches", &[NATIVE, STR, STR], |_, a| {
                Ok(regex::matches(a.text(1), a.text(2))?.into())
            }),
        ],
        methods: &[
            Op::pure("java.util.regex.Pattern::pattern", &[NATIVE], |runtime, a| {
                Ok(this::<Compiled>(runtime, a)?.text().into())
            }),
            Op::pure("java.util.regex.Pattern::split", &[NATIVE, STR], split),
            Op::pure("java.util.regex.Pattern::split", &[NATIVE, STR, INT], split),
            Op::changes("java.util.regex.Pattern::matcher", &[NATIVE, STR], |runtime, a| {
                let pattern = this::<Compiled>(runtime, a)?.pattern.clone();
                new(Matcher { pattern, text: a.text(1).into(), progress: RefCell::default() })
            }),
        ],
        field: |name| FLAGS.iter().position(|flag| flag.0 == name).map(|bit| size(1 << bit)),
        ..Class::new("class java.util.regex.Pattern", NATIVE)
    },
    Class {
        statics: &[Op::pure("java.util.regex.Matcher::quoteReplacement", &[NATIVE, STR], |_, a| {
            Ok(a.text(1).replace('\\', r"\\").replace('$', r"\$").into())
        })],
        methods: MATCHER,
        ..Class::new("class java.util.regex.Matcher", NATIVE)
    },
    Class {
        constructors: &[Op::pure("java.text.SimpleDateFormat::new", &[STR], |_, a| {
            date::format(a.text(0), 0)?;
            new(DateFormat(a.text(0).into()))
        })],
        methods: &[
            Op::pure("java.text.SimpleDateFormat::format", &[NATIVE, Kinds::DATE.union(LONG)], |runtime, a| {
                Ok(date::format(&this::<DateFormat>(runtime, a)?.0, a.long(1))?.into())
            }),
            Op::pure("java.text.SimpleDateFormat::parse", &[NATIVE, STR], |runtime, a| {
                date::parse(&this::<DateFormat>(runtime, a)?.0, a.text(1)).map(Value::Date)
            }),
        ],
        ..Class::new("class java.text.SimpleDateFormat", NATIVE)
    },
];

const MATCHER: &[Op] = &[
    Op::changes("java.util.regex.Matcher::matches", &[NATIVE], |runtime, a| {
        this::<Matcher>(runtime, a)?.search(Anchoring::Whole, 0)
    }),
    Op::changes("java.util.regex.Matcher::lookingAt", &[NATIVE], |runtime, a| {
        this::<Matcher>(runtime, a)?.search(Anchoring::Start, 0)
    }),
    Op::changes("java.util.regex.Matcher::find", &[NATIVE], |runtime, a| {
        let matcher: &Matcher = this(runtime, a)?;
        let from = matcher.progress.borrow().from;
        matcher.search(Anchoring::Anywhere, from)
    }),
    Op::changes("java.util.regex.Matcher::find", &[NATIVE, INT], |runtime, a| {
        let matcher: &Matcher = this(runtime, a)?;
        if !(0..=utf16::len(&matcher.text) as i64).contains(&a.long(1)) {
            return Err(runtime.mismatch("an index into the text", &a[1]));
        }
        matcher.search(Anchoring::Anywhere, utf16::byte_offset(&matcher.text, a.position(1)))
    }),
    Op::changes("java.util.regex.Matcher::reset", &[NATIVE], |runtime, a| {
        this::<Matcher>(runtime, a)?.progress.take();
        Ok(a[0].clone())
    }),
    Op::pure("java.util.regex.Matcher::groupCount", &[NATIVE], |runtime, a| {
        Ok(size(this::<Matcher>(runtime, a)?.pattern.groups.len()))
    }),
    Op::reads("java.util.regex.Matcher::group", &[NATIVE], group),
    Op::reads("java.util.regex.Matcher::group", &[NATIVE, GROUP], group),
    Op::reads("java.util.regex.Matcher::start", &[NATIVE], |runtime, a| edge(runtime, a, |range| range.start)),
    Op::reads("java.util.regex.Matcher::start", &[NATIVE, GROUP], |runtime, a| edge(runtime, a, |range| range.start)),
    Op::reads("java.util.regex.Matcher::end", &[NATIVE], |runtime, a| edge(runtime, a, |range| range.end)),
    Op::reads("java.util.regex.Matcher::end", &[NATIVE, GROUP], |runtime, a| edge(runtime, a, |range| range.end)),
    Op::reads("java.util.regex.Matcher::replaceAll", &[NATIVE, STR], |runtime, a| {
        let matcher: &Matcher = this(runtime, a)?;
        Ok(regex::replace_all(runtime, &matcher.pattern.source, &matcher.text, a.text(1))?.into())
    }),
    Op::reads("java.util.regex.Matcher::replaceFirst", &[NATIVE, STR], |runtime, a| {
        let matcher: &Matcher = this(runtime, a)?;
        Ok(regex::replace_first(runtime, &matcher.pattern.source, &matcher.text, a.text(1))?.into())
    }),
];

#[derive(Debug)]
struct Compiled {
    written: EcoString,
    /// With the flags written into it.
    pattern: Rc<Pattern>,
}

impl Native for Compiled {
    fn class_name(&self) -> &'static str {
        "java.util.regex.Pattern"
    }

    fn text(&self) -> EcoString {
        self.written.clone()
    }
}

#[derive(Debug)]
struct Matcher {
    pattern: Rc<Pattern>,
    text: EcoString,
    progress: RefCell<Progress>,
}

#[derive(Debug, Default)]
struct Progress {
    last: Option<Match>,
    /// The byte at which `find` goes on.
    from: usize,
}

impl Native for Matcher {
    fn class_name(&self) -> &'static str {
        "java.util.regex.Matcher"
    }
}

#[derive(Debug)]
struct DateFormat(EcoString);

impl Native for DateFormat {
    fn class_name(&self) -> &'static str {
        "java.text.SimpleDateFormat"
    }
}

impl Matcher {
    fn search(&self, anchoring: Anchoring, from: usize) -> Outcome {
        let last = Pattern::compile(&self.pattern.source, anchoring)?.find(&self.text, from)?;
        let mut progress = self.progress.borrow_mut();
        *progress = Progress { from: last.as_ref().map_or(progress.from, |last| last.next_start(&self.text)), last };
        Ok(progress.last.is_some().into())
    }

    /// The bytes of the group that an argument names, or of the whole match.
    fn range(&self, a: &[Value]) -> Outcome<Option<Range<usize>>> {
        let number = match a.get(1) {
            Some(Value::Str(name)) => self.pattern.group_named(name)?,
            _ if (0..=self.pattern.groups.len() as i64).contains(&a.long(1)) => a.position(1),
            _ => return Err(self.pattern.no_group(&a.long(1).to_string())),
        };
        let progress = self.progress.borrow();
        Ok(progress.last.as_ref().ok_or_else(|| Fault::error("the matcher has no match"))?.group(number))
    }
}

fn quote(text: &str) -> EcoString {
    eco_format!(r"\Q{}\E", text.replace(r"\E", r"\E\\E\Q"))
}

fn compile(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (written, bits) = (EcoString::from(a.text(1)), a.int(2));
    let flags: String = (0..).zip(FLAGS).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, flag)| flag.1).collect();
    let body = if bits & LITERAL == 0 { written.clone() } else { quote(&written) };
    new(Compiled { pattern: Pattern::compile(&(flags + &body), Anchoring::Anywhere)?, written })
}

fn split(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let pattern = this::<Compiled>(runtime, a)?.pattern.source.clone();
    Ok(list(regex::split(runtime, &pattern, a.text(1), a.int(2))?))
}

fn group(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let matcher: &Matcher = this(runtime, a)?;
    Ok(matcher.range(a)?.and_then(|range| matcher.text.get(range)).into())
}

fn edge(runtime: &mut dyn Runtime, a: &[Value], end: fn(Range<usize>) -> usize) -> Outcome {
    let matcher: &Matcher = this(runtime, a)?;
    Ok(found(matcher.range(a)?.map(|range| utf16::len(&matcher.text[..end(range)]))))
}
