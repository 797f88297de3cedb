//! `out`: the text that a template has written so far.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ecow::EcoString;
use motet_base::Diagnostic;

use super::Writing;
use super::regions::{RegionKind, Style};
use crate::library::eol::{integer, to_string};
use crate::library::java::utf16;
use crate::library::shared::{sequence, size, text};
use crate::{Fault, FaultKind, Kinds, Native, Op, Outcome, Runtime, Value};

pub const CLASS: &str = "org.eclipse.epsilon.egl.output.OutputBuffer";
const OUT_ONLY: &[Kinds] = &[Kinds::NATIVE];
const WITH_ANY: &[Kinds] = &[Kinds::NATIVE, Kinds::ANY];
const WITH_INT: &[Kinds] = &[Kinds::NATIVE, Kinds::INT];
const TEXT: Kinds = Kinds::STR.union(Kinds::NULL);
/// The id of a region, and whether it is on.
const IN_DEFAULT_STYLE: &[Kinds] = &[Kinds::NATIVE, TEXT, Kinds::BOOL];
const WITH_BODY: &[Kinds] = &[Kinds::NATIVE, TEXT, Kinds::BOOL, TEXT];
/// The same, after the two ends of a comment.
const IN_OWN_STYLE: &[Kinds] = &[Kinds::NATIVE, TEXT, TEXT, TEXT, Kinds::BOOL];
const WITH_STYLE_AND_BODY: &[Kinds] = &[Kinds::NATIVE, TEXT, TEXT, TEXT, Kinds::BOOL, TEXT];

#[derive(Debug, Default)]
pub struct Buffer(RefCell<Contents>);

#[derive(Debug, Default)]
struct Contents {
    text: String,
    /// How many levels of indentation the lines lose, from each offset on.
    outdents: BTreeMap<usize, usize>,
    level: usize,
    /// What counts as a level, if not a tab or four spaces.
    indenters: Option<Vec<EcoString>>,
    /// The marker that is to end the open region.
    end_marker: Option<String>,
    kind_of_regions: Option<RegionKind>,
    own_styles: Vec<Style>,
    has_content_type: bool,
}

impl Native for Buffer {
    fn class_name(&self) -> &'static str {
        CLASS
    }

    fn text(&self) -> EcoString {
        self.0.borrow().text.as_str().into()
    }
}

pub static OUT: Op = Op::reads("text::out", &[], |runtime, _| Ok(Value::Native(current(runtime))));
/// Writes static text.
pub static WRITE: Op =
    Op::changes("text::write", &[Kinds::STR], |runtime, a| current(runtime).write(runtime, text(&a[0])));
/// `[%= %]`
pub static WRITE_VALUE: Op =
    Op::changes("text::writeValue", &[Kinds::ANY], |runtime, a| current(runtime).align(runtime, &a[0]));
pub static OUTDENT: Op = Op::changes("text::outdent", &[], |runtime, _| current(runtime).shift(|level| level + 1));
/// How many `-%]` are in force.
pub static LEVEL: Op = Op::reads("text::level", &[], |runtime, _| Ok(size(current(runtime).0.borrow().level)));
pub static SET_LEVEL: Op =
    Op::changes("text::setLevel", &[Kinds::INT], |runtime, a| current(runtime).shift(|_| integer(&a[0]) as usize));
pub static BEGIN: Op = Op::changes("text::begin", &[], |runtime, _| {
    let indenters = current(runtime).0.borrow().indenters.clone();
    begin(runtime);
    current(runtime).0.borrow_mut().indenters = indenters;
    Ok(Value::Null)
});
pub static END: Op = Op::changes("text::end", &[], |runtime, _| Ok(end(runtime).into()));

pub const METHODS: &[Op] = &[
    Op::changes("text::print", WITH_ANY, |runtime, a| print(runtime, a, "")),
    Op::changes("text::prinx", WITH_ANY, |runtime, a| print(runtime, a, "")),
    Op::changes("text::println", OUT_ONLY, |runtime, a| print(runtime, a, "\n")),
    Op::changes("text::println", WITH_ANY, |runtime, a| print(runtime, a, "\n")),
    Op::changes("text::printdyn", WITH_ANY, |runtime, a| this(runtime, a)?.align(runtime, &a[1])),
    Op::changes("text::chop", WITH_INT, |runtime, a| {
        let mut contents = this(runtime, a)?.0.borrow_mut();
        let mut left = integer(&a[1]);
        while left > 0
            && let Some(last) = contents.text.pop()
        {
            left -= last.len_utf16() as i64;
        }
        Ok(Value::Null)
    }),
    Op::changes("text::stop", OUT_ONLY, |runtime, _| {
        runtime.state::<Writing>().stopped = true;
        Err(Fault::new(FaultKind::Unsupported, Diagnostic::plain("`stop` was called outside a template")))
    }),
    Op::pure("text::getNewline", OUT_ONLY, |_, _| Ok("\n".into())),
    Op::pure("text::getSpaces", WITH_INT, |runtime, a| {
        let count = integer(&a[1]).try_into().unwrap_or_default();
        runtime.reserve_text(count).map(|()| " ".repeat(count).into())
    }),
    Op::reads("text::getCurrentLineNumber", OUT_ONLY, |runtime, a| {
        measure(runtime, a, |text| text.split('\n').count())
    }),
    Op::reads("text::getCurrentColumnNumber", OUT_ONLY, |runtime, a| {
        measure(runtime, a, |text| utf16::len(last_line(text)) + 1)
    }),
    Op::reads("text::getLength", OUT_ONLY, |runtime, a| measure(runtime, a, utf16::len)),
    Op::reads("text::getOffset", OUT_ONLY, |runtime, a| measure(runtime, a, utf16::len)),
    Op::reads("text::getIndenters", OUT_ONLY, |runtime, a| {
        Ok(sequence(this(runtime, a)?.0.borrow().indenters().into_iter().map(Value::from)))
    }),
    Op::changes("text::setIndenters", &[Kinds::NATIVE, Kinds::COLLECTION], |runtime, a| {
        let indenters = runtime.items(&a[1])?.iter().map(|indenter| to_string(runtime.store(), indenter)).collect();
        this(runtime, a)?.0.borrow_mut().indenters = Some(indenters);
        Ok(Value::Null)
    }),
    Op::changes("text::setContentType", &[Kinds::NATIVE, Kinds::STR], |runtime, a| {
        let mut contents = this(runtime, a)?.0.borrow_mut();
        if !contents.has_content_type {
            runtime.state::<Writing>().styles =
                [Style::of_content_type(text(&a[1]))?, contents.own_styles.clone()].concat();
            contents.has_content_type = true;
        }
        Ok(Value::Null)
    }),
    Op::changes("text::startPreserve", IN_DEFAULT_STYLE, |runtime, a| start_region(runtime, a, RegionKind::Protected)),
    Op::changes("text::startPreserve", IN_OWN_STYLE, |runtime, a| start_region(runtime, a, RegionKind::Protected)),
    Op::changes("text::startControl", IN_DEFAULT_STYLE, |runtime, a| start_region(runtime, a, RegionKind::Controlled)),
    Op::changes("text::startControl", IN_OWN_STYLE, |runtime, a| start_region(runtime, a, RegionKind::Controlled)),
    Op::changes("text::stopPreserve", OUT_ONLY, stop_region),
    Op::changes("text::stopControl", OUT_ONLY, stop_region),
    Op::changes("text::preserve", WITH_BODY, |runtime, a| whole_region(runtime, a, RegionKind::Protected)),
    Op::changes("text::preserve", WITH_STYLE_AND_BODY, |runtime, a| whole_region(runtime, a, RegionKind::Protected)),
    Op::changes("text::control", WITH_BODY, |runtime, a| whole_region(runtime, a, RegionKind::Controlled)),
    Op::changes("text::control", WITH_STYLE_AND_BODY, |runtime, a| whole_region(runtime, a, RegionKind::Controlled)),
];

/// Sends all text to a new buffer, until [`end`].
pub fn begin(runtime: &mut dyn Runtime) {
    runtime.state::<Writing>().buffers.push(Rc::default());
}

/// The text written since the last [`begin`], outdented.
pub fn end(runtime: &mut dyn Runtime) -> String {
    runtime.state::<Writing>().buffers.pop().map(|buffer| buffer.0.take().outdented()).unwrap_or_default()
}

fn current(runtime: &mut dyn Runtime) -> Rc<Buffer> {
    runtime.state::<Writing>().buffers.last().cloned().unwrap_or_default()
}

fn this<'a>(runtime: &dyn Runtime, a: &'a [Value]) -> Outcome<&'a Buffer> {
    a[0].as_native().ok_or_else(|| runtime.mismatch("`out`", &a[0]))
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

fn measure(runtime: &dyn Runtime, a: &[Value], measure: fn(&str) -> usize) -> Outcome {
    Ok(size(measure(&this(runtime, a)?.0.borrow().text)))
}

fn print(runtime: &mut dyn Runtime, a: &[Value], end: &str) -> Outcome {
    let line = a.get(1).map(|value| to_string(runtime.store(), value)).unwrap_or_default() + end;
    this(runtime, a)?.write(runtime, &line)
}

impl Buffer {
    fn write(&self, runtime: &mut dyn Runtime, more: &str) -> Outcome {
        let text = &mut self.0.borrow_mut().text;
        if text.len() + more.len() > text.capacity() {
            runtime.reserve_text(text.len() + more.len())?;
        }
        text.push_str(more);
        Ok(Value::Null)
    }

    /// Writes a value without its last line ends, and with its later lines under its first.
    fn align(&self, runtime: &mut dyn Runtime, value: &Value) -> Outcome {
        let value = if value.is_null() { EcoString::new() } else { to_string(runtime.store(), value) };
        let Some((first, rest)) = value.trim_end_matches('\n').split_once('\n') else {
            return self.write(runtime, value.trim_end_matches('\n'));
        };
        let blank = |c: char| std::iter::repeat_n(if c.is_ascii_whitespace() { c } else { ' ' }, c.len_utf16());
        let margin: String = "\n".chars().chain(last_line(&self.0.borrow().text).chars().flat_map(blank)).collect();
        self.write(runtime, first)?;
        rest.split('\n')
            .try_fold(Value::Null, |_, line| self.write(runtime, &margin).and_then(|_| self.write(runtime, line)))
    }

    fn shift(&self, change: impl Fn(usize) -> usize) -> Outcome {
        let Contents { text, outdents, level, .. } = &mut *self.0.borrow_mut();
        if change(*level) != *level {
            *level = change(*level);
            outdents.insert(text.len(), *level);
        }
        Ok(Value::Null)
    }
}

impl Contents {
    fn indenters(&self) -> Vec<EcoString> {
        self.indenters.clone().unwrap_or_else(|| vec!["\t".into(), "    ".into()])
    }

    /// Text that starts in the middle of a line where the level changes counts as a line of its own.
    fn outdented(self) -> String {
        if self.outdents.is_empty() {
            return self.text;
        }
        let (indenters, mut outdented, mut start, mut level) = (self.indenters(), String::new(), 0, 0);
        // `chop` may have taken away the text at an offset.
        let changes = self.outdents.iter().filter(|(offset, _)| self.text.is_char_boundary(**offset));
        for (&end, &next_level) in changes.chain([(&self.text.len(), &0)]) {
            for line in self.text[start..end].split_inclusive('\n') {
                outdented.push_str((0..level).fold(line, |line, _| {
                    indenters.iter().find_map(|indenter| line.strip_prefix(indenter.as_str())).unwrap_or(line)
                }));
            }
            (start, level) = (end, next_level);
        }
        outdented
    }
}

/// Gives the marker, for the template to write.
fn start_region(runtime: &mut dyn Runtime, a: &[Value], kind: RegionKind) -> Outcome {
    let mut contents = this(runtime, a)?.0.borrow_mut();
    if contents.kind_of_regions.replace(kind).is_some_and(|earlier| earlier != kind) {
        return Err(Fault::error("a template cannot have both protected and controlled regions"));
    }
    if contents.end_marker.is_some() {
        return Err(Fault::error("a region starts before the last one was stopped"));
    }
    let id = to_string(runtime.store(), &a[a.len() - 2]);
    let styles = &mut runtime.state::<Writing>().styles;
    let style = if let [_, open, close, _, _] = a {
        let own = Style { open: text(open).into(), close: text(close).into() };
        for known in [styles, &mut contents.own_styles].into_iter().filter(|known| !known.contains(&own)) {
            known.push(own.clone());
        }
        own
    } else {
        let help = "call `out.setContentType(\"Java\")` first, or give the two ends of a comment before the id";
        styles
            .first()
            .cloned()
            .ok_or_else(|| Diagnostic::plain("it is not known how to mark a region").with_help(help))?
    };
    contents.end_marker = Some(style.end_marker(kind, &id));
    Ok(style.begin_marker(kind, &id, a[a.len() - 1].is_true()).into())
}

fn stop_region(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let marker = this(runtime, a)?.0.borrow_mut().end_marker.take();
    marker.map(Value::from).ok_or_else(|| Fault::error("there is no open region to stop"))
}

fn whole_region(runtime: &mut dyn Runtime, a: &[Value], kind: RegionKind) -> Outcome {
    let (head, body) = a.split_at(a.len() - 1);
    let (first, last) = (start_region(runtime, head, kind)?, stop_region(runtime, head)?);
    Ok([text(&first), &to_string(runtime.store(), &body[0]), text(&last)].join("\n").into())
}
