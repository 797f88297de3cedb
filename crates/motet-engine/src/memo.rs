//! The results of cached functions.

use motet_ir::{Function, Key, Value};
use rustc_hash::FxHashMap;

/// How many objects that were made one after the other share an entry. They are mostly asked about in that order, so
/// among millions this saves most misses of the processor's cache.
const PAGE: usize = 16;

/// Functions are told apart by their address. The maps hold places in `results`, counted from 1.
#[derive(Default)]
pub(crate) struct Memo {
    of_objects: FxHashMap<(*const Function, usize), [u32; PAGE]>,
    of_others: FxHashMap<(*const Function, Vec<Key>), u32>,
    results: Vec<Value>,
}

/// A function with its arguments, as they are when it is called.
pub(crate) enum Question {
    OfObject(*const Function, usize),
    OfOthers((*const Function, Vec<Key>)),
}

impl Question {
    #[inline]
    pub fn new(function: &Function, args: &[Value]) -> Self {
        match args {
            [Value::Object(object)] if !object.is_meta() => Question::OfObject(function, object.index()),
            _ => Question::OfOthers((function, args.iter().cloned().map(Key::java).collect())),
        }
    }
}

impl Memo {
    #[inline]
    pub fn get(&self, question: &Question) -> Option<&Value> {
        let place = match question {
            Question::OfObject(function, index) => self.of_objects.get(&(*function, index / PAGE))?[index % PAGE],
            Question::OfOthers(call) => *self.of_others.get(call)?,
        };
        self.results.get(place.checked_sub(1)? as usize)
    }

    #[inline]
    pub fn insert(&mut self, question: Question, result: Value) {
        self.results.push(result);
        *match question {
            Question::OfObject(function, index) => {
                &mut self.of_objects.entry((function, index / PAGE)).or_default()[index % PAGE]
            }
            Question::OfOthers(call) => self.of_others.entry(call).or_default(),
        } = self.results.len() as u32;
    }
}
