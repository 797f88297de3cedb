//! The methods of Java's and EMF's classes that programs call, as Java 17 has them.
//!
//! The operations here trust dispatch to have tested their arguments against `params`.

mod arguments;
mod cursor;
pub mod date;
mod ecore;
mod entries;
mod format;
mod lookup;
pub mod native;
mod number;
mod object;
mod reflection;
pub mod regex;
mod resource;
pub mod services;
mod string;
mod unemulated;
pub mod utf16;

pub use cursor::Cursor;
pub use format::format;
pub use lookup::{call, property};
pub use object::{bucket, compare, hash_code, to_string};
pub use unemulated::exists;

use crate::Op;

/// The methods that their arguments' kinds are enough to choose. [`call`] finds the others too.
pub const METHODS: &[&[Op]] = &[string::METHODS, number::METHODS, date::METHODS, reflection::METHODS, object::METHODS];

#[cfg(test)]
mod tests;
