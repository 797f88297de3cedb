//! What there is to cover in a program.

use motet_base::{FileId, Result, deeper};
use motet_ir::{Expr, ExprKind, Function, Purpose, Statement, Unit};
use motet_project::{Project, Searchable, Step, Subject};
use motet_search::{Options, Point, gaps};
use rustc_hash::FxHashSet;

use super::Kind;
use super::ledger::{Key, Ledger};
use crate::{Exhibit, excerpt};

/// Adds a program's items and lines, and looks for an input to each item that no test reaches.
pub(super) fn add(ledger: &mut Ledger, project: &Project, subject: &Subject, options: &Options) -> Result<()> {
    let searchable = Searchable::new(project, subject, &mut Vec::new())?;
    let mut walk = Walk { ledger, files: FxHashSet::default(), wanted: Vec::new() };
    subject.steps.iter().filter_map(Step::unit).for_each(|unit| walk.unit(unit));
    let (points, keys): (Vec<_>, Vec<_>) = walk.wanted.into_iter().unzip();
    let answers = gaps::reaching(&searchable, &points, options).unwrap_or_else(|refusal| {
        points.iter().map(|_| Err(motet_search::find::Absence::Unknown(refusal.message.clone()))).collect()
    });
    for (key, answer) in keys.into_iter().zip(answers) {
        ledger.settle(key, answer.map(|input| Exhibit::of_input("Input", &searchable.space, &input)));
    }
    Ok(())
}

struct Walk<'l, 'a> {
    ledger: &'l mut Ledger<'a>,
    /// The program's own. A unit also has code that it borrows from metamodels.
    files: FxHashSet<FileId>,
    wanted: Vec<(Point, Key)>,
}

impl Walk<'_, '_> {
    fn unit(&mut self, unit: &Unit) {
        self.files.extend(unit.all_functions().filter(|it| it.purpose != Purpose::Glue).map(|it| it.span.file));
        let declared: Vec<_> = unit.all_functions().filter_map(|it| Some((it.span, self.declaration(it)?))).collect();
        for function in unit.all_functions() {
            // A guard runs whether or not its rule then fires.
            let around =
                declared.iter().filter(|it| it.0.contains(function.span) && function.purpose != Purpose::Guard);
            let way = around.min_by_key(|(span, _)| span.range().len()).map(|(_, key)| *key);
            self.expression(&function.body, way);
        }
    }

    fn declaration(&mut self, function: &Function) -> Option<Key> {
        let kind = match function.purpose {
            Purpose::RuleBody => Kind::Rule,
            Purpose::Template => Kind::Template,
            Purpose::Helper | Purpose::Operation if !function.name.is_empty() => Kind::Helper,
            _ => return None,
        };
        let key = self.ledger.item(kind, function.span, None, || function.title());
        self.want(Point::of(function), key)
    }

    fn want(&mut self, point: Point, key: Option<Key>) -> Option<Key> {
        let is_new = |key: &Key| self.ledger.is_wanted(*key) && !self.wanted.contains(&(point, *key));
        self.wanted.extend(key.filter(is_new).map(|key| (point, key)));
        key
    }

    /// `way` is the innermost rule, helper or branch that leads to it.
    fn expression(&mut self, expr: &Expr, way: Option<Key>) {
        let is_own = self.files.contains(&expr.span.file) && !expr.span.is_none();
        if is_own {
            self.ledger.expression(expr.span, way);
        }
        let Some((test, arms)) = decision(expr).filter(|_| is_own) else {
            return expr.children().into_iter().for_each(|child| deeper(|| self.expression(child, way)));
        };
        deeper(|| self.expression(test, way));
        let world = self.ledger.world;
        for (taken, arm) in [true, false].into_iter().zip(arms) {
            let key = self.ledger.item(Kind::Branch, test.span, Some(taken), || excerpt::source(world, test.span));
            let key = self.want(Point::Branch(test.span, taken), key);
            arm.into_iter().for_each(|arm| deeper(|| self.expression(arm, key.or(way))));
        }
    }
}

/// A condition, and what runs if it is true and if it is false.
fn decision(expr: &Expr) -> Option<(&Expr, [Option<&Expr>; 2])> {
    match &expr.kind {
        ExprKind::If { condition, then, otherwise } => Some((&condition.test, [Some(then), Some(otherwise)])),
        ExprKind::Statement(statement) => match &**statement {
            Statement::While { condition, body } => Some((&condition.test, [Some(body), None])),
            _ => None,
        },
        _ => None,
    }
}
