//! Operations on strings.

use motet_finder::{Form, Lit, Term};
use motet_ir::{Op, Value};

use super::Meant;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Item, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Text {
    Length,
    IsEmpty,
    /// In upper case if true.
    Cased(bool),
    StartsWith,
    EndsWith,
    Contains,
    IsPartOf,
    SameIgnoringCase,
    /// From a position up to another or to the end.
    Substring,
    /// The string of one character.
    Character,
    Position,
    /// `toString` and its like.
    Shows,
    Parses,
    Prints,
}

impl Text {
    pub fn named(library: &str, name: &str) -> Option<Self> {
        Some(match name {
            "size" | "length" => Text::Length,
            "isEmpty" => Text::IsEmpty,
            "toUpper" | "toUpperCase" | "toLower" | "toLowerCase" => Text::Cased(name.starts_with("toUpper")),
            "startsWith" => Text::StartsWith,
            "endsWith" => Text::EndsWith,
            "contains" => Text::Contains,
            "isSubstringOf" => Text::IsPartOf,
            "equalsIgnoreCase" => Text::SameIgnoringCase,
            "substring" | "subSequence" => Text::Substring,
            "at" | "characterAt" => Text::Character,
            "indexOf" => Text::Position,
            "toInteger" => Text::Parses,
            "println" if library == "atl" => Text::Prints,
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    /// The text that `show` makes of an item. It is an operation that takes the item after `before`.
    pub(crate) fn shown(&mut self, show: &'static Op, before: &[Item], item: &Item) -> Step<Option<Term>> {
        let args = [before, std::slice::from_ref(item)].concat();
        let text = match item {
            Item::Term(Form::Text, text) => return Ok(Some(*text)),
            Item::Term(form, number) if form.is_integer() => return Ok(Some(self.logic().digits(*number))),
            _ if self.has_open_object(&args) => return Ok(None),
            Item::Term(..) => self.left_free(show, &args)?,
            _ => self.run_known(show, &args)?,
        };
        Ok(text
            .and_then(|text| self.term(&text.0.first()?.1))
            .filter(|(form, _)| *form == Form::Text)
            .map(|(_, text)| text))
    }

    pub(super) fn concatenate(&mut self, op: &'static Op, args: &[Item]) -> Meant {
        let mut pieces = Vec::new();
        for item in args {
            let Some(piece) = self.shown(op, &["".into()], item)? else {
                return self.give_up("the text of an object or a collection").map(Some);
            };
            pieces.push(piece);
        }
        let joined = self.logic().concat(&pieces);
        Ok(Some(self.text_item(joined)))
    }

    pub(super) fn text_operation(&mut self, op: &'static Op, text: Text, args: &[Item]) -> Meant {
        match (text, args) {
            (Text::Prints, _) => return self.print(op, args, true).map(|_| Some(Sym::null())),
            (Text::Shows, [only]) => return Ok(self.shown(op, &[], only)?.map(|text| self.text_item(text))),
            (Text::Parses, [only @ Item::Term(form, _)]) if form.is_integer() => return self.pass(op, only, args),
            _ => {}
        }
        let Some(terms) = args.iter().map(|item| self.term(item)).collect::<Option<Vec<_>>>() else {
            return if self.has_open_object(args) { Ok(None) } else { self.as_on_samples(op, args).map(Some) };
        };
        let logic = &mut self.universe.logic;
        let boolean = |holds| Some(Sym::boolean(holds));
        Ok(match (text, &terms[..]) {
            (Text::Length, &[(Form::Text, text)]) => {
                Some(logic.length(text)).map(|length| self.item(Form::Int, length).into())
            }
            (Text::IsEmpty, [(Form::Text, _)]) => boolean(!self.is_defined(&args[0])),
            (Text::Cased(upper), &[(Form::Text, text)]) => {
                Some(logic.cased(upper, text)).map(|text| self.text_item(text))
            }
            (Text::StartsWith, &[(Form::Text, text), (Form::Text, part)]) => boolean(logic.starts_with(text, part)),
            (Text::EndsWith, &[(Form::Text, text), (Form::Text, part)]) => boolean(logic.ends_with(text, part)),
            (Text::Contains, &[(Form::Text, text), (Form::Text, part)])
            | (Text::IsPartOf, &[(Form::Text, part), (Form::Text, text)]) => {
                let (position, start) = (logic.position(text, part), logic.int(0));
                boolean(!logic.less(position, start))
            }
            (Text::SameIgnoringCase, &[(Form::Text, a), (Form::Text, b)]) => {
                let (a, b) = (logic.cased(false, a), logic.cased(false, b));
                boolean(logic.equal(a, b))
            }
            (Text::Position, &[(Form::Text, text), (Form::Text, part)]) => self.position(op, text, part),
            (Text::Substring | Text::Character, &[(Form::Text, whole), ref positions @ ..])
                if positions.iter().all(|(form, _)| form.is_integer()) =>
            {
                self.substring(op, text, whole, positions)
            }
            (Text::Parses, &[(Form::Text, text)]) => Some(self.parse(op, text)?),
            _ => None,
        })
    }

    fn position(&mut self, op: &Op, text: Term, part: Term) -> Option<Sym> {
        let [first, absent] = ["a", "b"].map(|part| self.try_on(op, &["a".into(), part.into()]).ok()?.as_i64());
        let empty_in_empty = self.try_on(op, &["".into(), "".into()]).ok()?.as_i64();
        let first = first.filter(|first| absent == Some(first - 1))?;
        let logic = &mut self.universe.logic;
        let (position, empty, exception) =
            (logic.position(text, part), logic.text(""), logic.int(empty_in_empty?.into()));
        let mut position = logic.plus(position, first.into());
        if empty_in_empty != Some(first) {
            let are_empty = [text, part].map(|text| logic.equal(text, empty));
            let are_empty = logic.all(are_empty);
            position = logic.either(are_empty, exception, position);
        }
        Some(self.item(Form::Int, position).into())
    }

    fn substring(&mut self, op: &Op, which: Text, text: Term, positions: &[(Form, Term)]) -> Option<Sym> {
        let mut on_sample = |from: i32, to: i32| {
            let args: Vec<Value> =
                ["abc".into(), from.into(), to.into()].into_iter().take(1 + positions.len()).collect();
            self.try_on(op, &args).ok()
        };
        let counts_from_one = on_sample(1, 2)?.as_str()?.starts_with('a');
        let may_be_empty = on_sample(3 + i32::from(counts_from_one), 3).is_some();
        let logic = &mut self.universe.logic;
        let (from, length, start) =
            (logic.plus(positions.first()?.1, -i128::from(counts_from_one)), logic.length(text), logic.int(0));
        let to =
            if which == Text::Character { logic.plus(from, 1) } else { positions.get(1).map_or(length, |to| to.1) };
        let is_reversed = if may_be_empty { logic.less(to, from) } else { !logic.less(from, to) };
        let outside = [logic.less(from, start), is_reversed, logic.less(length, to)];
        let (outside, part) = (logic.any(outside), logic.slice(text, from, to));
        self.fail_if(outside);
        Some(self.text_item(part))
    }

    fn parse(&mut self, op: &'static Op, text: Term) -> Step {
        let is_bounded = self.try_on(op, &["9999999999".into()]).is_err();
        let takes_a_letter = self.try_on(op, &["x".into()]).is_ok_and(|value| !value.is_null());
        let logic = &mut self.universe.logic;
        let (mut is_number, number) = logic.numeral(text);
        if is_bounded {
            let [least, most] = [i32::MIN, i32::MAX].map(|bound| logic.int(bound.into()));
            let fits = [is_number, !logic.less(number, least), !logic.less(most, number)];
            is_number = logic.all(fits);
        }
        let (length, one) = (logic.length(text), logic.int(1));
        let is_letter = if takes_a_letter { logic.equal(length, one) } else { Lit::FALSE };
        let other = self.under(!is_number, |this| {
            let code = this.under(is_letter, |this| this.without_meaning(op, &[Item::Term(Form::Text, text)]))?;
            let refusal = this.under(!is_letter, |this| this.as_on_samples(op, &["xx".into()]))?;
            Ok(this.merge(is_letter, code, refusal))
        })?;
        let number = self.integer(op, Form::Int, number);
        Ok(self.merge(is_number, number, other))
    }
}
