//! Both Acceleos, whose templates are functions that give strings.

mod blocks;
mod failures;
mod layout;
mod queries;

pub(super) use blocks::Blocks;
