//! A record of a run: every expression that was evaluated and every call, as a tree.

use motet_base::Span;
use motet_engine::Observer;
use motet_ir::{Expr, Function, Items, Value};
use motet_model::Store;
use motet_search::Coverage;

/// A run that is longer than this is not followed.
const MOST_NODES: usize = 400_000;

#[derive(Default)]
pub(crate) struct Tape {
    /// Each before those inside it.
    pub nodes: Vec<Node>,
    pub coverage: Coverage,
    open: Vec<usize>,
}

pub(crate) struct Node {
    /// The function and the arguments, if it is a call and no expression. Its only child is the function's body.
    pub call: Option<(*const Function, Vec<Value>)>,
    /// Null if it failed, or a jump left it.
    pub value: Value,
    /// What the value held at the time, if it is a collection.
    pub items: Option<Items>,
    pub has_failed: bool,
    /// The index after the last node inside it.
    pub end: usize,
}

impl Tape {
    pub fn is_full(&self) -> bool {
        self.nodes.len() >= MOST_NODES
    }

    fn open(&mut self, call: Option<(*const Function, Vec<Value>)>) {
        if !self.is_full() {
            self.open.push(self.nodes.len());
            self.nodes.push(Node { call, value: Value::Null, items: None, has_failed: false, end: 0 });
        }
    }

    /// A call ends with its body.
    fn close(&mut self, value: Value, items: Option<Items>, has_failed: bool) {
        let end = self.nodes.len();
        let Some(index) = self.open.pop() else { return };
        self.nodes[index] = Node { call: None, value, items, has_failed, end };
        if let Some(call) = self.open.pop_if(|outer| self.nodes[*outer].call.is_some()) {
            (self.nodes[call].end, self.nodes[call].has_failed) = (end, has_failed);
        }
    }
}

impl Observer for Tape {
    fn enter(&mut self, function: &Function, args: &[Value]) {
        self.coverage.enter(function, args);
        self.open(Some((function, args.into())));
    }

    fn branch(&mut self, span: Span, taken: bool) {
        self.coverage.branch(span, taken);
    }

    fn wants_values(&self) -> bool {
        true
    }

    fn begin(&mut self, _: &Expr) {
        self.open(None);
    }

    fn value(&mut self, store: &Store, _: &Expr, value: &Value) {
        if !self.is_full() {
            self.close(value.clone(), value.items(store), false);
        }
    }

    fn abandon(&mut self, has_failed: bool) {
        self.close(Value::Null, None, has_failed);
    }
}
