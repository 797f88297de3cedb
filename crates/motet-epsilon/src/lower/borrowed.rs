//! A module's operations, for a program in another language to call.

use std::sync::Arc;

use motet_ir::{Function, Setting, Unit};

use super::Lowerer;
use crate::Module;

impl Module {
    /// A unit that starts with `functions` and goes on with the module's operations. Its statements are left out.
    pub fn lower_operations(&self, setting: &Setting, functions: Vec<Arc<Function>>) -> Unit {
        let (unit, (operations, overloads)) = (Unit { functions, ..Unit::default() }, Default::default());
        let mut lowerer = Lowerer { unit, operations, overloads, ..Lowerer::new(self, setting, &[], false) };
        lowerer.all_operations();
        lowerer.unit
    }
}
