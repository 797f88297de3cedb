//! What the language has and no runner can do yet.

use motet_base::{Diagnostic, Result, Span};

use crate::syntax::{Check, CheckKind, ClauseKind, Given, Level, Test};

/// The test that a declaration is, unless it or one of its clauses has to be refused.
pub(crate) fn supported(check: &Check) -> Result<&Test> {
    let test = match &check.kind {
        CheckKind::Test(test) | CheckKind::Footprint(test) => test,
        CheckKind::Objective(_) => return Err(Diagnostic::error(check.span, "an objective is no test with clauses")),
        CheckKind::Design(_) => return Err(refusal(check.span, "`design`")),
        CheckKind::Inherited(_) => return Err(refusal(check.span, "`tests of`")),
    };
    for clause in &test.body.clauses {
        let misplaced = |place: &str| Diagnostic::error(clause.head, format!("this clause belongs in {place}"));
        let name = match &clause.kind {
            ClauseKind::Given(_, Given::Covering(_)) => "`given covering`",
            ClauseKind::Level(Level::Conformance, _) => "`conformance`",
            ClauseKind::Level(Level::Textual, _) => "`textual`",
            ClauseKind::Level(Level::Semantic, _) => "`semantic`",
            ClauseKind::For(_) | ClauseKind::When(_) | ClauseKind::AllowErrors => {
                return Err(misplaced("a `footprint`"));
            }
            ClauseKind::Super => return Err(misplaced("a `redefine test`")),
            _ => continue,
        };
        return Err(refusal(clause.head, name));
    }
    Ok(test)
}

fn refusal(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what} is not supported yet")).with_help("`skip` before it keeps it for later")
}
