//! EGL's `out`: the text that a template has written so far.

use ecow::EcoString;
use motet_finder::{Form, Lit};
use motet_ir::library::{eol, text};
use motet_ir::{Kinds, Op, Value};

use super::regions::Regions;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::text::rope::{Piece, Rope};
use crate::text::scan::Move;
use crate::value::{Item, Sym};

/// What stands under a string on the lines after the first of a value.
static BLANKED: Op = Op::pure("text::blanked", &[Kinds::STR], |_, a| {
    let blank = |c: char| std::iter::repeat_n(if c.is_ascii_whitespace() { c } else { ' ' }, c.len_utf16());
    Ok(a[0].as_str().unwrap_or_default().chars().flat_map(blank).collect::<String>().into())
});

pub(super) struct Buffer {
    /// What `out` is while this is the innermost.
    out: Value,
    entries: Vec<(Lit, Entry)>,
    /// How many `-%]` are in force.
    level: Sym,
    pub regions: Regions,
}

#[derive(Clone, PartialEq)]
enum Entry {
    Text(Piece),
    /// From here on, lines lose so many levels of indentation.
    Level(i64),
}

/// While outdenting: the level, and the blanks that the line has so far unless something else is on it.
type Outdenting = (i64, Option<EcoString>);

fn outdented((level, blanks): &Outdenting) -> Vec<Piece> {
    let strip = |blanks| ["\t", "    "].iter().find_map(|step| str::strip_prefix(blanks, step)).unwrap_or(blanks);
    Piece::cut((0..*level).fold(blanks.as_deref().unwrap_or_default(), |blanks, _| strip(blanks))).collect()
}

fn outdent(state: &Outdenting, entry: &Entry) -> Move<Outdenting> {
    let line_start = |level: i64| (level, (level > 0).then(EcoString::new));
    let (next, piece) = match (entry, state) {
        (Entry::Level(level), _) => (line_start(*level), None),
        (Entry::Text(piece), (0, _)) => (state.clone(), Some(piece)),
        (Entry::Text(piece), (level, _)) if piece.on_one_line()?.is_break() => (line_start(*level), Some(piece)),
        (Entry::Text(piece), (level, Some(blanks))) if piece.is_blanks()? => {
            return Some(((*level, Some(blanks.clone() + piece.fixed()?)), Vec::new()));
        }
        (Entry::Text(piece), (level, _)) => ((*level, None), Some(piece)),
    };
    Some((next, outdented(state).into_iter().chain(piece.cloned()).collect()))
}

impl Evaluator<'_> {
    /// Sends all text to a new buffer, until [`Evaluator::end_text`].
    pub(super) fn begin_text(&mut self) -> Step<()> {
        self.change(Region::Trace)?;
        let out = self.try_on(&text::OUT, &[]).unwrap_or_default();
        let (entries, level, regions) = (Vec::new(), Sym::known(0), Regions::default());
        self.run.texts.egl.buffers.push(Buffer { out, entries, level, regions });
        Ok(())
    }

    /// The text written since the last [`Evaluator::begin_text`], outdented, and its regions.
    pub(super) fn end_text(&mut self) -> Step<(Sym, Regions)> {
        let Some(Buffer { entries, regions, .. }) = self.run.texts.egl.buffers.pop() else {
            return Ok(Default::default());
        };
        let (mut rope, states) =
            self.scan(&entries, vec![(Lit::TRUE, (0, None))], |_, state, entry| outdent(state, entry))?;
        rope.extend(states.iter().flat_map(|(lit, state)| outdented(state).into_iter().map(|piece| (*lit, piece))));
        Ok((self.text_of(&rope), regions))
    }

    /// An operation of the innermost buffer.
    pub(super) fn on_buffer(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        self.change(Region::Trace)?;
        let Some(Buffer { out, level, .. }) = self.run.texts.egl.buffers.last() else {
            return self.give_up("`out` outside a template");
        };
        let (out, level) = (Item::Known(out.clone()), level.clone());
        let has_receiver = op.params.first() == Some(&Kinds::NATIVE);
        if has_receiver && args[0].0.iter().any(|case| case.1.identity() != out.identity()) {
            return self.give_up("the `out` of another template");
        }
        match (op.short_name(), &args[usize::from(has_receiver)..]) {
            ("out", _) => return Ok(out.into()),
            ("level", _) => return Ok(level),
            ("outdent", _) => {
                let deeper = self.apply(&eol::operator::PLUS, &[level, Sym::known(1)])?;
                self.set_level(&deeper)?;
            }
            ("setLevel", [level]) => self.set_level(level)?,
            ("write" | "print" | "prinx" | "println", value) => {
                for value in value {
                    let rope = self.text_to_write(value)?;
                    self.write(&rope);
                }
                self.write(&Vec::from_iter(
                    (op.short_name() == "println").then(|| (Lit::TRUE, Piece::Fixed("\n".into()))),
                ));
            }
            ("writeValue" | "printdyn", [value]) => self.align(value)?,
            ("chop", [count]) => self.chop(count)?,
            (_, rest) => return self.on_regions(op, rest),
        }
        Ok(Sym::null())
    }

    fn text_to_write(&mut self, value: &Sym) -> Step<Rope> {
        let text = self.shown_by(&eol::operator::PLUS, &["".into()], value)?;
        self.note_written(&text);
        self.rope_of(&text)
    }

    fn write(&mut self, rope: &[(Lit, Piece)]) {
        let entries = self.only_if(self.run.guard, rope).into_iter().map(|(lit, piece)| (lit, Entry::Text(piece)));
        self.run.texts.egl.buffers.last_mut().into_iter().for_each(|buffer| buffer.entries.extend(entries.clone()));
    }

    /// Writes a value without its last line breaks, and with its later lines under its first.
    fn align(&mut self, value: &Sym) -> Step<()> {
        let or_nothing = |(lit, item): &(Lit, Item)| (*lit, if item.is_null() { "".into() } else { item.clone() });
        let rope = self.text_to_write(&Sym(value.0.iter().map(or_nothing).collect()))?;
        let mut rope = self.stripped(rope, true, |piece| Some(piece.on_one_line()?.is_break()))?;
        if rope.iter().any(|(_, piece)| piece.on_one_line().is_none_or(Piece::is_break)) {
            let buffers = std::mem::take(&mut self.run.texts.egl.buffers);
            let entries = buffers.last().into_iter().flat_map(|buffer| buffer.entries.iter().rev());
            let line = self
                .last_line(entries.filter_map(
                    |(lit, entry)| if let Entry::Text(piece) = entry { Some((*lit, piece)) } else { None },
                ));
            self.run.texts.egl.buffers = buffers;
            let margin: Rope =
                line?.iter().filter_map(|(lit, piece)| Some((*lit, self.mapped(&BLANKED, piece)?))).collect();
            rope = self.with_margin(rope, &margin, false)?;
        }
        self.write(&rope);
        Ok(())
    }

    fn set_level(&mut self, level: &Sym) -> Step<()> {
        let Some(mut buffer) = self.run.texts.egl.buffers.pop() else { return Ok(()) };
        let changed = self.cases(&[buffer.level.clone(), level.clone()], &mut |this, levels| {
            match [&levels[0], &levels[1]].map(|level| level.known().and_then(Value::as_i64)) {
                [Some(old), Some(new)] => {
                    buffer.entries.extend((old != new).then_some((this.run.guard, Entry::Level(new))))
                }
                _ => return this.give_up("deep outdenting"),
            }
            Ok(Sym::null())
        });
        buffer.level = self.merge(self.run.guard, level.clone(), buffer.level);
        self.run.texts.egl.buffers.push(buffer);
        changed.map(drop)
    }

    fn chop(&mut self, count: &Sym) -> Step<()> {
        let mut counts = vec![(!self.run.guard, 0)];
        for (lit, item) in self.guarded(self.run.guard, count.0.clone()) {
            match self.term(&item).map(|(_, count)| self.logic().range(count)) {
                Some((least, most)) if least == most && item.form() == Some(Form::Int) => {
                    counts.push((lit, most.max(0) as usize))
                }
                _ => drop(self.under(lit, |this| this.give_up("chopping a count that depends on the input"))?),
            }
        }
        let Some(mut buffer) = self.run.texts.egl.buffers.pop() else { return Ok(()) };
        // What is chopped stays where the code at hand is not reached, so all inputs count.
        let guard = std::mem::replace(&mut self.run.guard, Lit::TRUE);
        let scanned = self.scan(buffer.entries.iter().rev(), counts, |_, &left, entry| match entry {
            _ if left == 0 => Some((0, vec![entry.clone()])),
            Entry::Text(Piece::Fixed(text)) if text.is_ascii() => {
                let kept = Piece::cut(&text[..text.len().saturating_sub(left)]);
                Some((left.saturating_sub(text.len()), kept.rev().map(Entry::Text).collect()))
            }
            _ => None,
        });
        self.run.guard = guard;
        buffer.entries = scanned?.0.into_iter().rev().collect();
        self.run.texts.egl.buffers.push(buffer);
        Ok(())
    }
}
