//! The decomposition of a program: which rule, template or operation calls which.
//!
//! It is read off the code. A call that chooses by its arguments' classes counts as one of each function it may choose.

use std::path::PathBuf;

use motet_base::{Span, normalize};
use motet_ir::library::text::START;
use motet_ir::rules::{Request, atl, etl, text};
use motet_ir::{Expr, ExprKind, FunctionId, Purpose, Statement, TypeTest, Unit};
use motet_model::{Datum, Schema};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{merged, parameter_classes};

pub struct Decomposition {
    /// In the order written.
    pub parts: Vec<Part>,
    /// The parts that a run starts with.
    pub entries: Vec<usize>,
}

/// What a test `of Program.name` can run alone, with all that it calls.
pub struct Part {
    /// "template", "rule", "operation" and so on.
    pub kind: &'static str,
    pub name: String,
    /// Those that `with` gives, each with its class where a call asks for one: "c: Class".
    pub parameters: Vec<String>,
    pub span: Span,
    /// Indices of parts, in the order of their first calls.
    pub calls: Vec<usize>,
}

impl Decomposition {
    pub fn of(program: &Unit, schema: &Schema) -> Self {
        let unit = &merged(program);
        let is_part = |&id: &FunctionId| kind(unit, id).is_some() && !unit[id].span.is_none();
        let mut ids: Vec<_> = (0..unit.functions.len() as u32).map(FunctionId).filter(is_part).collect();
        ids.sort_by_key(|&id| unit[id].span);
        // Each template that imports a file has its own copy of that file's operations.
        let (mut firsts, mut indices) = (Vec::<FunctionId>::new(), FxHashMap::default());
        for id in ids {
            let is_copy = |&last: &FunctionId| (unit[last].span, &unit[last].name) == (unit[id].span, &unit[id].name);
            firsts.extend((!firsts.last().is_some_and(is_copy)).then_some(id));
            indices.insert(id, firsts.len() - 1);
        }
        let reader = Reader { unit, indices, templates: template_bodies(program) };
        let classes = parameter_classes(unit);
        let part = |&id: &FunctionId| {
            let (function, rule) = (&unit[id], unit.rules.atl.rules.iter().find(|rule| rule.body == id));
            let source = unit.rules.etl.all.iter().find(|rule| rule.body == id).map(|rule| rule.source.class());
            let count = rule.map_or(if source.is_some() { 1 } else { function.arity }, |rule| rule.sources.len());
            let parameter = |index: usize| {
                let declared = rule.and_then(|rule| match rule.sources[index].test {
                    TypeTest::KindOf(class) => Some(class),
                    _ => None,
                });
                let name = rule.map_or_else(|| function.locals[index], |rule| rule.sources[index].name);
                match declared.or(source.flatten()).or(classes.get(&(id, index)).copied()) {
                    Some(class) => format!("{name}: {}", schema[class].name),
                    None => name.to_string(),
                }
            };
            Part {
                kind: kind(unit, id).unwrap_or_default(),
                name: function.name.to_string(),
                parameters: (0..count).map(parameter).collect(),
                span: function.span,
                calls: reader.calls(id),
            }
        };
        let entries = unit.main.map(|main| reader.calls(main)).unwrap_or_default();
        Decomposition { parts: firsts.iter().map(part).collect(), entries }
    }

    /// The parts that no run can come to.
    pub fn unreached(&self) -> Vec<usize> {
        let (mut reached, mut pending) = (FxHashSet::default(), self.entries.clone());
        while let Some(part) = pending.pop() {
            pending.extend(self.parts[part].calls.iter().filter(|_| !reached.contains(&part)));
            reached.insert(part);
        }
        (0..self.parts.len()).filter(|part| !reached.contains(part)).collect()
    }
}

fn kind(unit: &Unit, id: FunctionId) -> Option<&'static str> {
    match unit[id].purpose {
        Purpose::Template => Some("template"),
        Purpose::RuleBody => Some("rule"),
        Purpose::Operation => Some("operation"),
        Purpose::Helper if unit.rules.atl.catalog.is_some() => Some("helper"),
        Purpose::Helper => Some("query"),
        _ => None,
    }
}

/// The body of each of a program's EGL templates in the merged unit, by each text that loads it.
fn template_bodies(program: &Unit) -> FxHashMap<String, FunctionId> {
    let (mut folder, mut texts) = (PathBuf::new(), Vec::new());
    for function in program.all_functions().filter(|_| !program.templates.is_empty()) {
        function.body.walk(&mut |expr| match &expr.kind {
            ExprKind::Op { op, args } if op.name == START.name => folder.extend(args.first().and_then(string)),
            _ => texts.extend(string(expr)),
        });
    }
    let index = |text: &str| program.templates.iter().position(|(path, _)| *path == normalize(&folder.join(text)));
    let body = |index: usize| {
        let earlier: usize = program.templates[..index].iter().map(|(_, template)| template.unit.functions.len()).sum();
        FunctionId((program.functions.len() + earlier) as u32 + program.templates[index].1.body.0)
    };
    texts.into_iter().filter_map(|text| Some((text.to_owned(), body(index(text)?)))).collect()
}

fn string(expr: &Expr) -> Option<&str> {
    if let ExprKind::Constant(Datum::Str(text)) = &expr.kind { Some(text) } else { None }
}

struct Reader<'a> {
    unit: &'a Unit,
    /// The part that a function is.
    indices: FxHashMap<FunctionId, usize>,
    templates: FxHashMap<String, FunctionId>,
}

impl Reader<'_> {
    /// The parts that a function calls: itself, by its guard, or through functions that are no parts.
    fn calls(&self, id: FunctionId) -> Vec<usize> {
        let rules = &self.unit.rules;
        let of_atl = rules.atl.rules.iter().filter(|rule| rule.body == id).flat_map(|rule| [rule.guard, rule.setup]);
        let of_etl =
            rules.etl.all.iter().filter(|rule| rule.body == id).flat_map(|rule| {
                rule.parents.iter().map(|&parent| Some(rules.etl.all[parent].body)).chain([rule.guard])
            });
        let mut pending = self.callees(id);
        pending.splice(..0, of_atl.chain(of_etl).flatten());
        pending.reverse();
        let (mut calls, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(callee) = pending.pop() {
            match self.indices.get(&callee) {
                Some(part) => calls.extend(Some(*part).filter(|part| !calls.contains(part))),
                None if seen.insert(callee) => pending.extend(self.callees(callee).into_iter().rev()),
                None => {}
            }
        }
        calls
    }

    fn callees(&self, id: FunctionId) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        self.unit[id].body.walk(&mut |expr| match &expr.kind {
            ExprKind::Call { .. } | ExprKind::Dispatch { .. } => {
                let mut functions = expr.callees();
                functions.sort_by_key(|&function| self.unit[function].span);
                callees.extend(functions);
            }
            ExprKind::Statement(statement) => {
                if let Statement::Closure { function, .. } = **statement {
                    callees.push(function);
                }
            }
            ExprKind::Request { request, .. } => callees.extend(self.requested(request)),
            _ => callees.extend(string(expr).and_then(|text| self.templates.get(text))),
        });
        callees
    }

    fn requested(&self, request: &Request) -> Vec<FunctionId> {
        let (of_atl, of_etl) = (&self.unit.rules.atl.rules, &self.unit.rules.etl.all);
        let with_heirs = |id: &atl::RuleId| {
            let heirs = of_atl[id.0 as usize].choices.iter().map(|choice| choice.rule);
            std::iter::once(*id).chain(heirs).map(|rule| of_atl[rule.0 as usize].body)
        };
        let bodies = |is_lazy: bool| {
            let may_be = move |rule: &&etl::Rule| !matches!(rule.lazy, etl::Flag::Fixed(lazy) if lazy != is_lazy);
            of_etl.iter().filter(|rule| !rule.is_abstract).filter(may_be).map(|rule| rule.body).collect()
        };
        match request {
            Request::Atl(atl::Request::Match(rule) | atl::Request::Invoke(rule)) => with_heirs(rule).collect(),
            Request::Atl(atl::Request::Repeat(rules)) => rules.iter().flat_map(with_heirs).collect(),
            Request::Etl(etl::Request::Transform) => bodies(false),
            Request::Etl(etl::Request::Start) => Vec::new(),
            Request::Etl(_) => bodies(true),
            Request::Text(text::Request::Render(body)) => vec![*body],
            _ => Vec::new(),
        }
    }
}
