//! Parsing. AQL, and so each tag of a module, is read as tokens. What lies between tags is read by its columns.

mod block;
mod expr;
mod lexer;
mod module;

use motet_base::{Limits, Result, Source};

use crate::syntax::{Expr, Module};
use expr::Aql;

/// A text that is one expression.
pub fn parse_expression(source: &Source, limits: Limits) -> Result<Expr> {
    let mut aql = Aql::at(source, 0, limits)?;
    let expr = aql.expression()?;
    if aql.tokens.at_end() { Ok(expr) } else { Err(aql.tokens.expected("an operator or the end")) }
}

pub fn parse_module(source: &Source, limits: Limits) -> Result<Module> {
    module::Reader::new(source, limits).module()
}
