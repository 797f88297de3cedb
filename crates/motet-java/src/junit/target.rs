//! Which member a JUnit test is about.

use super::Reason;
use super::code::Code;
use crate::classes::Known;
use crate::sources::File;
use crate::syntax::{Member, MemberKind};

/// Its position, or none for the whole class. Of the methods that the test calls, it is the one that its name has, else
/// the last that is called for its effect or expected to throw, else the last. Without an instance it must be static.
pub(super) fn choose(
    subject: &Known,
    file: &File,
    test: &Member,
    makes_current: bool,
) -> Result<Option<usize>, Reason> {
    let (code, members) = (Code::new(file, test.code.unwrap_or(test.span)), &subject.syntax.members);
    let called = |at: usize| {
        let is_reference = code.word(at, -1) == "::";
        let is_named = |&index: &usize| {
            let member = &members[index];
            let is_written = member.span != member.name_span;
            member.kind == MemberKind::Method
                && is_written
                && member.name == code.words[at]
                && (makes_current || member.modifiers.is_static)
        };
        let mut named = (0..members.len()).filter(is_named).filter(|_| is_reference || code.word(at, 1) == "(");
        let fitting =
            named.clone().find(|&index| !is_reference && members[index].parameters.len() == code.arity(at + 1));
        Some((at, fitting.or_else(|| named.next())?))
    };
    let test_name = test.name.to_lowercase();
    let rank = |&(at, index): &(usize, usize)| {
        let name = members[index].name.to_lowercase();
        let statement =
            &code.words[code.words[..at].iter().rposition(|word| matches!(*word, ";" | "{")).unwrap_or(0)..at];
        let only_observes =
            statement.iter().any(|word| word.starts_with("assert") && !word.starts_with("assertThrows"));
        (test_name.find(&name).map(|place| (std::cmp::Reverse(place), name.len())), !only_observes, at)
    };
    match (0..code.words.len()).filter_map(called).max_by_key(rank) {
        None if !makes_current => {
            Err(format!("it makes no `{}` with `new`, and calls no static method of it", subject.name))
        }
        found => Ok(found.map(|(_, index)| index)),
    }
}
