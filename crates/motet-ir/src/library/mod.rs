//! The library operations, by the language that defines them.

pub mod acceleo;
pub mod aql;
pub mod atl;
pub mod eol;
pub mod java;
pub mod ocl;
mod shared;
pub mod text;
