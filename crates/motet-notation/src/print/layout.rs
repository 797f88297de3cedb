//! Breaking nested text into lines.

const WIDTH: usize = 100;
const INDENT: usize = 2;

/// A text, perhaps followed by parts in brackets.
pub(super) struct Piece {
    text: String,
    brackets: Option<Brackets>,
    parts: Vec<Piece>,
    /// Its length on one line.
    width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Brackets {
    Braces,
    Square,
}

impl Piece {
    pub fn plain(text: String) -> Self {
        Piece { width: text.chars().count(), text, brackets: None, parts: Vec::new() }
    }

    pub fn enclosing(text: String, brackets: Brackets, parts: Vec<Piece>) -> Self {
        let padding = if brackets == Brackets::Braces { 2 } else { 0 };
        let width = text.chars().count() + padding + parts.iter().map(|part| part.width + 2).sum::<usize>();
        Piece { text, brackets: Some(brackets), parts, width }
    }

    pub fn after(mut self, prefix: &str) -> Self {
        self.text.insert_str(0, prefix);
        self.width += prefix.chars().count();
        self
    }

    fn signs(&self) -> (&'static str, &'static str) {
        match self.brackets {
            None => ("", ""),
            Some(Brackets::Square) => ("[", "]"),
            Some(Brackets::Braces) if self.parts.is_empty() => ("{", "}"),
            Some(Brackets::Braces) => ("{ ", " }"),
        }
    }

    pub fn flat(&self) -> String {
        let mut out = String::new();
        self.write_flat(&mut out);
        out
    }

    fn write_flat(&self, out: &mut String) {
        let (open, close) = self.signs();
        out.extend([&self.text, open]);
        for (index, part) in self.parts.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            part.write_flat(out);
        }
        out.push_str(close);
    }

    /// Writes whole lines: one if that fits, and else one for each part.
    pub fn write(&self, indent: usize, out: &mut String) {
        let margin = " ".repeat(indent);
        out.push_str(&margin);
        if self.parts.is_empty() || indent + self.width <= WIDTH {
            self.write_flat(out);
        } else {
            let (open, close) = self.signs();
            out.extend([&self.text, open.trim(), "\n"]);
            if self.brackets == Some(Brackets::Square) && self.parts.iter().all(|part| part.brackets.is_none()) {
                self.write_filled(indent + INDENT, out);
            } else {
                self.parts.iter().for_each(|part| part.write(indent + INDENT, out));
            }
            out.extend([&margin, close.trim()]);
        }
        out.push('\n');
    }

    /// Writes the parts, as many to a line as fit.
    fn write_filled(&self, indent: usize, out: &mut String) {
        let mut column = 0;
        for part in &self.parts {
            if column > 0 && column + part.width + 3 <= WIDTH {
                out.push_str(", ");
                column += 2;
            } else {
                out.extend([if column > 0 { ",\n" } else { "" }, &" ".repeat(indent)]);
                column = indent;
            }
            out.push_str(&part.text);
            column += part.width;
        }
        out.push('\n');
    }
}
