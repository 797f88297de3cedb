//! Putting a template's text together.

use ecow::EcoString;
use motet_finder::{Form, Layout, Lit, Term};
use motet_ir::Op;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::library::Round;
use crate::text::rope::{Piece, Rope};
use crate::value::{Entries, Item, Sym};

/// What Acceleo 3's notion of a line has after its leading blanks, if anything visible follows them.
const VISIBLE: &str = "x";

impl Evaluator<'_> {
    pub(in crate::text) fn lay_out(&mut self, op: &'static Op, args: &[Sym]) -> Step {
        match (op.short_name(), args) {
            ("join", _) => {
                let parts: Vec<_> = args.iter().map(|part| self.string(part)).collect();
                Ok(self.concatenation(&parts))
            }
            ("text", [value]) => {
                self.each(value.clone(), |this, item| this.printed_text(op, &item).map(|text| this.text_item(text)))
            }
            ("swallow", [value, substitute]) => Ok(self.swallow(value, substitute)),
            ("noTemplate", _) => Ok(Sym::known("")),
            ("fileName", [name]) => self.on_string(op, name, |this, name| this.file_name(op, name)),
            ("indent", [text, line]) => {
                let mut margin = self.rope_of(line)?;
                margin.retain(|piece| piece.1.is_blanks() == Some(true));
                if margin.is_empty() {
                    return Ok(text.clone());
                }
                let lines = self.lines_of(text)?;
                let indented = self.with_margin(lines.clone(), &margin, false)?;
                Ok(if indented == lines { text.clone() } else { self.text_of(&indented) })
            }
            ("advance", [line, text]) => self.advance(line, text),
            ("prefixed", [text, prefix]) => {
                let (lines, margin) = (self.lines_of(text)?, self.rope_of(prefix)?);
                self.takes_strings_as_words |= lines.iter().any(|piece| piece.1.fixed().is_none());
                let mut prefixed = self.with_margin(lines.clone(), &margin, true)?;
                prefixed.retain(|piece| piece.1.fixed() != Some("\r"));
                Ok(if prefixed == lines { text.clone() } else { self.text_of(&prefixed) })
            }
            ("lastLine", [text]) => self.split_last_line(text).map(|[_, last]| self.text_of(&last)),
            ("wholeLines", [text]) => self.split_last_line(text).map(|[lines, _]| self.text_of(&lines)),
            ("startsWithBreak", [text]) => self.split_first_break(text).map(|(starts, _)| Sym::boolean(starts)),
            ("afterBreak", [text]) => self.split_first_break(text).map(|(_, rest)| self.text_of(&rest)),
            _ => self.give_up(op.short_name()),
        }
    }

    /// Ends a `for`: the strings that its rounds gave, one after the other.
    pub(crate) fn join_rounds(&mut self, entries: &Entries, rounds: &[Round]) -> Step {
        self.observe_order(entries);
        let (nothing, mut parts) = (self.logic().text(""), Vec::new());
        for round in rounds {
            let text = self.under(round.reached, |this| Ok(Some(this.string(&round.value))))?;
            parts.push(self.logic().either(round.reached, text.unwrap_or(nothing), nothing));
        }
        Ok(self.concatenation(&parts))
    }

    fn concatenation(&mut self, parts: &[Term]) -> Sym {
        let text = self.logic().concat(parts);
        self.text_item(text)
    }

    /// Null prints as nothing, and a collection as its elements.
    fn printed_text(&mut self, op: &'static Op, item: &Item) -> Step<Term> {
        let nothing = self.logic().text("");
        if !item.is_collection() {
            return match self.shown(op, &[], item)? {
                Some(text) => Ok(text),
                None => self.give_up("the text of an object").map(|_| nothing),
            };
        }
        let (entries, mut parts) = (self.walked(item)?, Vec::new());
        self.observe_order(&entries);
        for (is_there, element) in entries.items {
            let text = self.under(is_there, |this| motet_base::deeper(|| this.printed_text(op, &element)).map(Some))?;
            parts.push(self.logic().either(is_there, text.unwrap_or(nothing), nothing));
        }
        Ok(self.logic().concat(&parts))
    }

    /// The slashes that an input's string starts with stay, since that only spells the path in another way.
    fn file_name(&mut self, op: &'static Op, name: Term) -> Step {
        let mut rope = self.rope(name)?;
        let is_plain = |piece: &Piece| !matches!(piece, Piece::Open(_, layout) if *layout != Layout::Word);
        if !rope.iter().all(|piece| is_plain(&piece.1)) {
            return self.without_meaning(op, &[Item::Term(Form::Text, name)]);
        }
        if let Some((Lit::TRUE, Piece::Fixed(start))) =
            rope.first().filter(|first| first.1.fixed().is_some_and(|it| it.starts_with('/')))
        {
            let rest = Piece::cut(start.trim_start_matches('/')).map(|piece| (Lit::TRUE, piece)).collect::<Rope>();
            rope.splice(..1, rest);
            let name = self.joined(&rope);
            return self.trimmed(name);
        }
        self.trimmed(name)
    }

    /// A text in which a carriage return is only ever the first half of a line break.
    fn lines_of(&mut self, text: &Sym) -> Step<Rope> {
        let rope = self.rope_of(text)?;
        for (index, (is_there, _)) in rope.iter().enumerate().filter(|(_, piece)| piece.1.fixed() == Some("\r")) {
            let has_feed = rope.get(index + 1).filter(|next| next.1.is_break()).map_or(Lit::FALSE, |next| next.0);
            let is_alone = self.and(*is_there, !has_feed);
            self.give_up_if("a carriage return without a line feed", is_alone);
        }
        Ok(rope)
    }

    /// What Acceleo 3 knows of the current line once a text is written to it.
    fn advance(&mut self, line: &Sym, text: &Sym) -> Step {
        let written = [self.rope_of(line)?, self.lines_of(text)?].concat();
        let last = self.last_line(written.iter().rev().map(|(is_there, piece)| (*is_there, piece)))?;
        let (_, lines) = self.scan(&last, vec![(Lit::TRUE, EcoString::new())], |_, line, piece| {
            let more = match () {
                () if line.ends_with(VISIBLE) => "",
                () if piece.is_blanks()? => piece.fixed()?,
                () => VISIBLE,
            };
            Some((line.clone() + more, Vec::<Piece>::new()))
        })?;
        Ok(self.join(lines.into_iter().map(|(lit, line)| (lit, line.into()))))
    }
}
