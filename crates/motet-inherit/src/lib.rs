//! Inheritance of tests over any class hierarchy, after "A Metamodel of Unit Testing for Object-Oriented Programming
//! Languages".
//!
//! A [`Hierarchy`] says what each package and class declares. [`Hierarchy::inherit`] works out which tests each has,
//! in the order in which they run, or else every [`Problem`].
//!
//! | the paper | here |
//! | --- | --- |
//! | global property | a key in [`Class::members`], which all redefinitions share |
//! | local property | that key in one class |
//! | local test | a [`Test`], named by a [`TestId`] |
//! | global test | a test that redefines none, with all that redefine it: [`Inheritance::introducers`] |
//! | redefines | [`Inheritance::redefined`] |
//! | has | [`Inheritance::runs`] |
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod hierarchy;
mod inheritance;
mod lineage;
mod problem;
mod siblings;
mod versions;

pub use hierarchy::{Choice, Class, Hierarchy, Owner, Package, Redefines, Resolution, Test, TestId};
pub use inheritance::{Inheritance, Run};
pub use problem::{Advice, Key, Problem, Source, Way};
