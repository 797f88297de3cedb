//! The results of cached functions.

use motet_ir::{Function, Key, Value};
use rustc_hash::FxHashMap;

use crate::packed::grown_to;

/// How many objects that were made one after the other share a page. They are mostly asked about in that order, so
/// among millions this saves most misses of the processor's cache.
const PAGE: usize = 16;

/// Functions are told apart by their address. All places are counted from 1, and 0 is none.
#[derive(Default)]
pub(crate) struct Memo {
    /// For a function of one object: the place in `pages` of each run of objects.
    of_objects: FxHashMap<*const Function, Vec<u32>>,
    /// Places in `results`.
    pages: Vec<[u32; PAGE]>,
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
            Question::OfObject(function, index) => {
                let page = self.of_objects.get(function)?.get(index / PAGE)?.checked_sub(1)?;
                self.pages[page as usize][index % PAGE]
            }
            Question::OfOthers(call) => *self.of_others.get(call)?,
        };
        self.results.get(place.checked_sub(1)? as usize)
    }

    #[inline]
    pub fn insert(&mut self, question: Question, result: Value) {
        self.results.push(result);
        *match question {
            Question::OfObject(function, index) => {
                let page = grown_to(self.of_objects.entry(function).or_default(), index / PAGE);
                if *page == 0 {
                    self.pages.push([0; PAGE]);
                    *page = self.pages.len() as u32;
                }
                &mut self.pages[*page as usize - 1][index % PAGE]
            }
            Question::OfOthers(call) => self.of_others.entry(call).or_default(),
        } = self.results.len() as u32;
    }
}
