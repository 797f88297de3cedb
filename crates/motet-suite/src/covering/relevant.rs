//! `relevant constructs of Sql { Class, table, table.schema }`, as it is written.

use motet_base::Result;
use motet_notation::syntax::{Block, Path, Text, Word};
use motet_notation::{Kind, Scanner};

use super::Criterion;

/// What a criterion is about, in place of what the generator mentions.
#[derive(Clone, Debug)]
pub struct Relevant {
    /// `Constructs` or `Features`.
    pub criterion: Criterion,
    pub subject: Word,
    pub items: Vec<RelevantItem>,
}

#[derive(Clone, Debug)]
pub enum RelevantItem {
    /// A class or a stereotype, perhaps with a feature or a tag.
    Named(Path, Option<Word>),
    /// `"an optional key" { … }`
    Pattern(Text, Block),
}

/// What follows `relevant`.
pub(crate) fn relevant(scanner: &mut Scanner) -> Result<Relevant> {
    let both = [Criterion::Constructs, Criterion::Features];
    let criterion = both.into_iter().find(|criterion| scanner.eat(criterion.name())).ok_or_else(|| {
        scanner.expected("`constructs` or `features`").suggesting(scanner.text(), both.map(Criterion::name))
    })?;
    scanner.expect("of")?;
    let (subject, mut items) = (scanner.word("a program or a chain")?, Vec::new());
    scanner.enclosed("{", "}", |scanner| item(scanner).map(|item| items.push(item)))?;
    Ok(Relevant { criterion, subject, items })
}

fn item(scanner: &mut Scanner) -> Result<RelevantItem> {
    if scanner.kind() == Kind::String {
        return Ok(RelevantItem::Pattern(scanner.string("the pattern's name")?, scanner.block()?));
    }
    let class = scanner.path("a class, a stereotype, or a pattern's name in double quotes")?;
    Ok(RelevantItem::Named(class, scanner.eat(".").then(|| scanner.word("a feature or a tag")).transpose()?))
}
