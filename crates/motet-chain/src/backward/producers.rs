//! The rules of a step that can make objects, and of which classes.

use motet_ir::rules::Request;
use motet_ir::rules::atl::{self, RuleKind};
use motet_ir::rules::etl::Target;
use motet_ir::{Expr, ExprKind, FunctionId, ModelId, TypeTest, Unit};
use motet_model::ClassId;

pub struct Producer<'a> {
    /// An index into the unit's ATL rules, or else its ETL rules.
    pub rule: usize,
    /// What each source must be, and where it is.
    pub sources: Vec<(&'a TypeTest, &'a [ModelId])>,
    /// The classes of its own targets, and those that the code which it calls may make.
    pub targets: Vec<ClassId>,
    pub others: Vec<ClassId>,
}

pub fn producers(unit: &Unit) -> Vec<Producer<'_>> {
    let fires = |index: usize, rule: &atl::Rule| {
        rule.kind != RuleKind::Called && rule.choices.iter().any(|choice| choice.rule.0 as usize == index)
    };
    let atl = unit.rules.atl.rules.iter().enumerate().filter(|(index, rule)| fires(*index, rule));
    let atl = atl.map(|(index, rule)| Producer {
        rule: index,
        sources: rule.sources.iter().map(|source| (&source.test, &source.models[..])).collect(),
        targets: target_classes(unit, rule),
        others: made_by(unit, rule.body),
    });
    let etl = unit.rules.etl.all.iter().enumerate().filter(|(_, rule)| !rule.is_abstract);
    let etl = etl.map(|(index, rule)| Producer {
        rule: index,
        sources: vec![(&rule.source.kind_of, &rule.source.models[..])],
        targets: (rule.targets.iter())
            .filter_map(|target| if let Target::New { class, .. } = target { Some(*class) } else { None })
            .collect(),
        others: made_by(unit, rule.body),
    });
    atl.chain(etl).collect()
}

pub fn target_classes(unit: &Unit, rule: &atl::Rule) -> Vec<ClassId> {
    let mut classes = Vec::new();
    unit[rule.setup.unwrap_or(rule.body)].body.walk(&mut |expr| classes.extend(created(expr)));
    classes
}

fn created(expr: &Expr) -> Option<ClassId> {
    match &expr.kind {
        ExprKind::Request { request: Request::Atl(atl::Request::Create { class, .. }), .. } => Some(*class),
        ExprKind::Op { op, args } if op.name == "eol::new" => match &args.first()?.kind {
            ExprKind::Type(ty) => ty.class(),
            _ => None,
        },
        _ => None,
    }
}

fn made_by(unit: &Unit, start: FunctionId) -> Vec<ClassId> {
    let (mut classes, mut reached, mut next) = (Vec::new(), vec![start], 0);
    while let Some(&function) = reached.get(next) {
        next += 1;
        unit[function].body.walk(&mut |expr| {
            classes.extend(created(expr));
            let called = match &expr.kind {
                ExprKind::Request { request: Request::Atl(atl::Request::Invoke(rule)), .. } => {
                    vec![unit.rules.atl[*rule].body]
                }
                _ => expr.callees(),
            };
            for function in called {
                if !reached.contains(&function) {
                    reached.push(function);
                }
            }
        });
    }
    classes
}
