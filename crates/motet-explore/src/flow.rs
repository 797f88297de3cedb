//! The control flow graphs of rules and operations.

use motet_base::{Name, Span, deeper};
use motet_ir::rules::{Request, atl};
use motet_ir::{Expr, ExprKind, Function, FunctionId, Label, Local, Purpose, Statement};
use rustc_hash::FxHashMap;

use crate::program::Role;
use crate::search::Verdict;
use crate::{Explorer, excerpt};

#[derive(Clone, Debug)]
pub struct Flow {
    /// Such as "rule" or "operation".
    pub kind: &'static str,
    pub name: String,
    pub nodes: Vec<FlowNode>,
    /// An edge back to the head of a loop comes after the others of its cycle.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct FlowNode {
    /// Its lines of code, each after its number.
    pub text: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Terminal,
    Statements,
    Decision,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: &'static str,
    /// Whether a valid input within the scope goes along it. None if that is not known.
    pub is_feasible: Option<bool>,
}

/// Edges that wait for the node that they lead to.
type Open = Vec<Edge>;

struct Builder<'b, 'e> {
    explorer: &'b mut Explorer<'e>,
    flow: Flow,
    /// The edges of the jumps that have not landed yet.
    jumps: Vec<(Jump, Edge)>,
    /// The node that further statements may join.
    last_block: Option<usize>,
    /// Of the function's locals.
    names: &'e [Name],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    Return,
    Break,
    Continue,
    Leave(Label),
}

impl Explorer<'_> {
    /// The graphs of all rules, templates and operations, in the order written. It is quickest after their paths.
    pub fn flows(&mut self) -> Vec<Flow> {
        let program = self.search.program;
        let mut guards = FxHashMap::default();
        for (&function, &(_, rule)) in program.roles.iter().filter(|(_, (role, _))| *role == Role::Guard) {
            guards.insert(program.rules[rule].body, &program.unit[function]);
        }
        let mut functions: Vec<_> = program.unit.functions.iter().zip((0..).map(FunctionId)).collect();
        functions.sort_by_key(|(function, _)| function.span);
        let flow = |(function, id): (&std::sync::Arc<Function>, FunctionId)| {
            let kind = match function.purpose {
                Purpose::RuleBody => "rule",
                Purpose::Template => "template",
                Purpose::Operation => "operation",
                Purpose::Helper => "helper",
                Purpose::Block => "block",
                _ => return None,
            };
            let flow = Flow { kind, name: function.name.to_string(), nodes: Vec::new(), edges: Vec::new() };
            let builder =
                Builder { explorer: self, flow, jumps: Vec::new(), last_block: None, names: &program.unit[id].locals };
            (!function.name.is_empty()).then(|| builder.build(guards.get(&id).copied(), function))
        };
        functions.into_iter().filter_map(flow).collect()
    }

    /// Where the solver cannot run the whole program, the paths may still tell.
    fn is_feasible(&mut self, span: Span, taken: bool) -> Option<bool> {
        self.search.is_feasible(span, taken).or_else(|| self.is_refuted(span, taken).then_some(false))
    }

    /// Whether every path that comes to a condition rules out this way, and only paths come to it.
    fn is_refuted(&self, span: Span, taken: bool) -> bool {
        let (program, trees) = (self.search.program, &self.search.trees);
        let mut unseen = Vec::new();
        for function in &program.unit.functions {
            function.body.walk(&mut |expr| {
                if let ExprKind::Iteration(iteration) = &expr.kind {
                    iteration.body.walk(&mut |inner| unseen.extend(inner.callees()));
                }
            });
        }
        let is_unseen = program.facts.closure(unseen).functions.iter().any(|&id| program.unit[id].span.contains(span));
        let tasks =
            || trees.iter().flat_map(|tree| tree.unmet()).filter(|(task, _)| task.branch() == Some((span, taken)));
        let is_complete = trees.iter().all(|tree| tree.pending.is_empty() && !tree.is_cut);
        is_complete
            && !is_unseen
            && tasks().next().is_some()
            && tasks().all(|(_, verdict)| *verdict == Verdict::Infeasible)
    }
}

/// Whether code has a decision or a jump of its own to draw.
fn has_control(code: &Expr) -> bool {
    match &code.kind {
        ExprKind::If { .. } if !code.span.is_none() => true,
        ExprKind::Iteration(iteration) => is_text_loop(iteration),
        ExprKind::Statement(statement) if is_control(statement) => true,
        _ => code.children().into_iter().any(|child| deeper(|| has_control(child))),
    }
}

fn is_control(statement: &Statement) -> bool {
    use Statement::*;
    matches!(statement, While { .. } | ForEach { .. } | Return(_) | Break | Continue | Leave { .. })
}

fn is_text_loop(iteration: &motet_ir::Iteration) -> bool {
    matches!(iteration.kind, motet_ir::IterationKind::Map { finish, .. } if finish.short_name() == "joinAll")
}

impl Builder<'_, '_> {
    fn build(mut self, guard: Option<&Function>, function: &Function) -> Flow {
        let title = format!("{} {}", self.flow.kind, function.name);
        let mut open = self.node(title, Shape::Terminal, Vec::new());
        open[0].is_feasible = Some(true);
        let mut refused = Vec::new();
        let mut test = guard.map(|guard| &guard.body);
        while let Some(Expr { kind: ExprKind::If { condition, then, .. }, .. }) = test {
            let (holds, fails) = self.decision("guard: ", condition.test.span, ["true", "false"], open);
            (open, test) = (holds, Some(&**then));
            refused.extend(fails);
        }
        open = self.code(&function.body, open);
        open.extend(self.landed(0, |_| true).into_iter().chain(refused));
        self.node("end".into(), Shape::Terminal, open);
        self.flow
    }

    fn text(&self, prefix: &str, span: Span) -> String {
        let world = self.explorer.search.program.world;
        let line = world.location(span).map(|place| format!("{}: ", place.line));
        format!("{}{prefix}{}", line.unwrap_or_default(), excerpt(world, span))
    }

    fn connect(&mut self, open: Open, to: usize) {
        self.flow.edges.extend(open.into_iter().map(|edge| Edge { to, ..edge }));
    }

    fn node(&mut self, text: String, shape: Shape, open: Open) -> Open {
        let from = self.flow.nodes.len();
        let some = |answer| open.iter().any(|edge| edge.is_feasible == answer).then_some(answer);
        let is_feasible = some(Some(true)).or(some(None)).unwrap_or(Some(false));
        self.flow.nodes.push(FlowNode { text, shape });
        self.connect(open, from);
        vec![Edge { from, to: from, label: "", is_feasible }]
    }

    fn statement(&mut self, span: Span, open: Open) -> Open {
        let text = self.text("", span);
        match open[..] {
            _ if excerpt(self.explorer.search.program.world, span).is_empty() => open,
            [Edge { from, .. }] if self.last_block == Some(from) => {
                self.flow.nodes[from].text += &format!("\n{text}");
                open
            }
            _ => {
                self.last_block = Some(self.flow.nodes.len());
                self.node(text, Shape::Statements, open)
            }
        }
    }

    fn decision(&mut self, prefix: &str, span: Span, labels: [&'static str; 2], open: Open) -> (Open, Open) {
        let edge = self.node(self.text(prefix, span), Shape::Decision, open)[0];
        let mut way = |label, taken| {
            let is_dead = edge.is_feasible == Some(false);
            vec![Edge {
                label,
                is_feasible: if is_dead { Some(false) } else { self.explorer.is_feasible(span, taken) },
                ..edge
            }]
        };
        (way(labels[0], true), way(labels[1], false))
    }

    /// The edges of some jumps, among those since the first so many.
    fn landed(&mut self, since: usize, is_meant: impl Fn(Jump) -> bool) -> Open {
        self.jumps.extract_if(since.., |jump| is_meant(jump.0)).map(|jump| jump.1).collect()
    }

    fn jump(&mut self, jump: Jump, open: Open) -> Open {
        self.jumps.extend(open.into_iter().map(|edge| (jump, edge)));
        Vec::new()
    }

    fn repeat(&mut self, (enters, mut leaves): (Open, Open), body: &Expr, always_ends: bool) -> Open {
        let (head, jumps) = (enters[0].from, self.jumps.len());
        let mut back = self.code(body, enters);
        back.extend(self.landed(jumps, |jump| jump == Jump::Continue));
        // A `for` also ends after its last round, though its collection may never be empty.
        if always_ends && back.iter().any(|edge| edge.is_feasible == Some(true)) {
            leaves[0].is_feasible = Some(true);
        }
        self.connect(back, head);
        leaves.extend(self.landed(jumps, |jump| jump == Jump::Break));
        leaves
    }

    fn code(&mut self, code: &Expr, open: Open) -> Open {
        let all = |this: &mut Self, parts: Vec<&Expr>, open| {
            parts.into_iter().fold(open, |open, part| deeper(|| this.code(part, open)))
        };
        match &code.kind {
            ExprKind::Constant(motet_model::Datum::Null) => open,
            ExprKind::Request { request: Request::Atl(atl::Request::Link(_)), .. } => open,
            ExprKind::Op { op, .. } if matches!(op.short_name(), "unchanged" | "stamp" | "outdent" | "level") => open,
            ExprKind::If { condition, then, otherwise } if !code.span.is_none() => {
                let is_case = matches!(condition.test.kind, ExprKind::Op { op, .. } if op.short_name() == "meets");
                let (holds, fails) =
                    self.decision(if is_case { "case " } else { "" }, condition.test.span, ["true", "false"], open);
                [self.side(then, code, holds), self.side(otherwise, code, fails)].concat()
            }
            ExprKind::If { then, otherwise, .. } if has_control(code) => {
                [self.code(then, open.clone()), self.code(otherwise, open)].concat()
            }
            ExprKind::Iteration(iteration) if is_text_loop(iteration) => {
                let edge = self.node(self.text("for each of ", iteration.source.span), Shape::Decision, open)[0];
                self.repeat(
                    (vec![Edge { label: "next", ..edge }], vec![Edge { label: "done", ..edge }]),
                    &iteration.body,
                    true,
                )
            }
            ExprKind::Statement(statement) => self.control(statement, code, open),
            ExprKind::Op { op, args } if op.short_name() == "join" => all(self, args.iter().collect(), open),
            ExprKind::Let { body, value, .. } if has_control(code) => all(self, vec![value, body], open),
            _ => self.around(code, open),
        }
    }

    /// Code that is drawn after the decisions inside it.
    fn around(&mut self, code: &Expr, open: Open) -> Open {
        let inner: Vec<_> = code.children().into_iter().filter(|child| has_control(child)).collect();
        let is_all = inner.iter().any(|child| child.span == code.span);
        let open = inner.into_iter().fold(open, |open, part| deeper(|| self.code(part, open)));
        if is_all { open } else { self.statement(code.span, open) }
    }

    /// One side of a conditional. Lowering gives what it adds there the span of the whole.
    fn side(&mut self, side: &Expr, whole: &Expr, open: Open) -> Open {
        if side.span == whole.span && side.children().is_empty() { open } else { deeper(|| self.code(side, open)) }
    }

    /// Whether lowering added a step to a block: a bare value, a variable of its own, or a part of the head of a loop.
    fn is_added(&self, step: &Expr, block: &[Expr]) -> bool {
        let is_loop =
            |it: &&Expr| matches!(it.as_statement(), Some(Statement::While { .. } | Statement::ForEach { .. }));
        let is_own = |local: &Local| {
            !step.span.is_none()
                && !self.explorer.search.program.world.text(step.span).contains(&*self.names[local.0 as usize])
        };
        !has_control(step)
            && (matches!(step.kind, ExprKind::Constant(_) | ExprKind::Local(_))
                || matches!(step.as_statement(), Some(Statement::Declare { local, .. } | Statement::Assign { local, .. }) if is_own(local))
                || block.iter().filter(is_loop).any(|it| it.span.contains(step.span))
                || block.iter().any(|it| it.span != step.span && step.span.contains(it.span) && has_control(it)))
    }

    fn control(&mut self, statement: &Statement, code: &Expr, open: Open) -> Open {
        match statement {
            Statement::Block(steps) => {
                let written: Vec<_> = steps.iter().filter(|step| !self.is_added(step, steps)).collect();
                written.into_iter().fold(open, |open, step| deeper(|| self.code(step, open)))
            }
            Statement::While { condition, body } => {
                let ways = self.decision("while ", condition.test.span, ["true", "false"], open);
                self.repeat(ways, body, false)
            }
            Statement::ForEach { source, body, .. } => {
                let ways = self.decision("for each of ", source.span, ["next", "done"], open);
                self.repeat(ways, body, true)
            }
            Statement::Labelled { label, body } => {
                let (jumps, ends) = (self.jumps.len(), self.code(body, open));
                [ends, self.landed(jumps, |jump| jump == Jump::Leave(*label))].concat()
            }
            Statement::Declare { value, .. } if code.span.is_none() => self.code(value, open),
            Statement::Ensure { body, .. } | Statement::Tentative(body) => self.code(body, open),
            Statement::Leave { label, .. } => self.jump(Jump::Leave(*label), open),
            Statement::Return(_) | Statement::Break | Statement::Continue => {
                let open = self.around(code, open);
                let jump = match statement {
                    Statement::Break => Jump::Break,
                    Statement::Continue => Jump::Continue,
                    _ => Jump::Return,
                };
                self.jump(jump, open)
            }
            _ => self.around(code, open),
        }
    }
}
