//! The text of a block, from what its statements write.

use motet_acceleo::code::after;
use motet_ir::Expr;

use super::Lowerer;
use super::text::{Text, Truth};
use crate::syntax::{Block, Statement, StatementKind};

/// Where a statement writes.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    /// What has been written of late. Its last line is the current one, but for separators, which never count.
    pub written: Text,
    /// What each line of the block starts with.
    pub prefix: Text,
    pub is_inline: bool,
    /// Whether what follows may repeat the current line, rather than just ask if it is empty.
    pub may_repeat_line: bool,
}

/// A statement's or a block's own text, and [`Cursor::written`] after it.
#[derive(Clone, Default)]
pub(super) struct Output {
    pub text: Text,
    pub written: Text,
}

/// The texts of a block's statements so far.
struct Pieces {
    texts: Vec<Text>,
    /// The texts from this one on are whole lines or nothing, so none of them says how far a cut goes.
    telling: usize,
    /// The last statement has several lines and wrote nothing.
    has_gap: Truth,
    /// What had been written before it on its line.
    taken_back: Text,
}

impl Lowerer<'_> {
    pub(super) fn template(&mut self, body: &Block) -> Expr {
        let text = self.block(body, Cursor::default()).text;
        after(std::mem::take(&mut self.steps), text.expr())
    }

    /// The cursor has the prefix that the block gets unless it is inline.
    pub(super) fn block(&mut self, block: &Block, cursor: Cursor) -> Output {
        let prefix = if block.is_inline { Text::default() } else { cursor.prefix.clone() };
        let mut at = Cursor { prefix, is_inline: block.is_inline, ..cursor };
        let mut pieces =
            Pieces { texts: vec![], telling: 0, has_gap: Truth::Known(false), taken_back: Text::default() };
        // For each number of statements that are left, whether those may repeat the line.
        let mut repeats = vec![cursor.may_repeat_line];
        for statement in block.statements.iter().skip(1).rev() {
            let own = repeats_line(std::slice::from_ref(statement), block.is_inline);
            repeats.push(own.unwrap_or(repeats[repeats.len() - 1]));
        }
        let mut rest = &block.statements[..];
        while let [statement, later @ ..] = rest {
            at.may_repeat_line = repeats[later.len()];
            let (output, is_multi_line);
            (output, is_multi_line, rest) = match indented_block(rest).filter(|_| at.written.facts().is_whole) {
                // Each line, the first too, then gets the indentation as its prefix, and nothing has to be taken back.
                Some(indentation) => {
                    let at = Cursor { prefix: at.prefix.then(&indentation.into()), ..at.clone() };
                    (self.statement(&later[0], &at), true, &later[1..])
                }
                None => (self.statement(statement, &at), statement.is_multi_line, later),
            };
            self.add(&mut pieces, output.text, is_multi_line);
            at.written = self.shortened(output.written);
        }
        Output { text: Text::join(&pieces.texts), written: at.written }
    }

    /// A statement of several lines that writes nothing takes the start of its line away. The next text brings that
    /// back, unless it starts with a line break: then it loses that too.
    fn add(&mut self, pieces: &mut Pieces, mut text: Text, is_multi_line: bool) {
        let is_empty = text.is_empty();
        if !pieces.has_gap.is_false() && text.fixed() != Some("") {
            let closes_gap = pieces.has_gap.clone().and(is_empty.clone().negated());
            self.take_back(pieces, closes_gap.clone());
            let (cut, restored) = (self.after_break(&text), pieces.taken_back.then(&text));
            let joined = if restored == text { cut } else { self.either(text.starts_with_break(), cut, restored) };
            text = self.either(closes_gap, joined, text);
        }
        pieces.has_gap = Truth::Known(is_multi_line).and(is_empty);
        pieces.taken_back = self.take_back(pieces, pieces.has_gap.clone());
        let facts = text.facts();
        pieces.texts.extend(Some(text).filter(|text| text.fixed() != Some("")));
        if facts.is_filled || !facts.is_whole {
            pieces.telling = pieces.texts.len();
        }
    }

    /// Cuts the last text that is not empty after its last line break, and gives what went.
    fn take_back(&mut self, pieces: &mut Pieces, mut is_wanted: Truth) -> Text {
        if is_wanted.is_false() {
            return Text::default();
        }
        // A cut changes no text of whole lines, and none before one that is surely there.
        let (texts, mut taken) = (&mut pieces.texts, Vec::new());
        let reach = texts[..pieces.telling].iter().rposition(|text| text.facts().is_filled).unwrap_or(0);
        let first = (reach..pieces.telling).find(|&at| !texts[at].facts().is_whole).unwrap_or(texts.len());
        for text in texts[first..].iter_mut().rev() {
            if is_wanted.is_false() {
                break;
            }
            let is_cut = self.decide(is_wanted);
            is_wanted = is_cut.clone().and(text.is_empty());
            let (kept, rest) = (self.whole_lines(text), self.last_line(text));
            taken.push(self.either(is_cut.clone(), rest, Text::default()));
            *text = self.either(is_cut, kept, text.clone());
        }
        Text::join(taken.iter().rev())
    }
}

/// The indentation that these statements start with, if a block follows that fills whole lines or writes nothing.
fn indented_block(statements: &[Statement]) -> Option<&str> {
    let [first, block, last, ..] = statements else { return None };
    let StatementKind::Text { text, ends_line: false } = &first.kind else { return None };
    let is_plain = |body: &Block| !body.is_inline && starts_with_text(body) && ends_line(body);
    let is_block =
        matches!(block.kind, StatementKind::If { .. } | StatementKind::For { .. } | StatementKind::Let { .. });
    let ends = matches!(&last.kind, StatementKind::Text { text, ends_line: true } if text.is_empty());
    (is_block && ends && bodies(block).into_iter().all(is_plain)).then_some(text)
}

/// Whether a block's first line has text of its own, after expressions at most.
fn starts_with_text(block: &Block) -> bool {
    let is_value =
        |one: &&Statement| matches!(one.kind, StatementKind::Value { ends_line: false, .. }) && !one.is_multi_line;
    let first = block.statements.iter().find(|one| !is_value(one));
    matches!(first, Some(Statement { kind: StatementKind::Text { text, .. }, .. }) if !text.is_empty())
}

pub(super) fn ends_line(block: &Block) -> bool {
    block.statements.last().is_some_and(starts_new_line)
}

fn starts_new_line(statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Text { ends_line, .. } | StatementKind::Value { ends_line, .. } => ends_line,
        StatementKind::EmptyLine { .. } | StatementKind::Protected { .. } => true,
        _ => false,
    }
}

/// Whether some statements may use the current line as a prefix. Nothing, if they neither do that nor end it.
pub(super) fn repeats_line(statements: &[Statement], is_inline: bool) -> Option<bool> {
    let repeats =
        |body: &Block| !body.is_inline || motet_base::deeper(|| repeats_line(&body.statements, true)) == Some(true);
    statements.iter().find_map(|statement| match statement.kind {
        StatementKind::Value { .. } if !is_inline => Some(true),
        _ if bodies(statement).into_iter().any(repeats) => Some(true),
        _ => starts_new_line(statement).then_some(false),
    })
}

fn bodies(statement: &Statement) -> Vec<&Block> {
    match &statement.kind {
        StatementKind::If { branches, otherwise } => branches.iter().map(|branch| &branch.1).chain(otherwise).collect(),
        StatementKind::For { body, .. } | StatementKind::Let { body, .. } | StatementKind::Protected { body, .. } => {
            vec![body]
        }
        _ => vec![],
    }
}
