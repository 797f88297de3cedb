//! Readers of generated text: parsers, a database to run SQL in, triples with reasoning, and JUnit's reports.
//!
//! They take strings and touch no file. Their work is bounded by [`Limits`].
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod json;
pub mod junit;
pub mod rdf;
pub mod sql;
pub mod xml;

use std::ops::Range;

use motet_base::{Diagnostic, Limit, Limits, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Xml,
    Json,
    /// Its syntax. Names and types are left to a compiler.
    Java,
    Sql,
    /// RDF/XML, in which OWL is written too.
    Rdf,
}

/// What is wrong with a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub message: String,
    /// The bytes at fault. It is empty where something is missing.
    pub range: Range<usize>,
}

/// Why a text could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Flaw(Flaw),
    /// A limit was passed, which says nothing of the text.
    Limit(Diagnostic),
}

impl Format {
    pub const ALL: [Format; 5] = [Format::Xml, Format::Json, Format::Java, Format::Sql, Format::Rdf];

    /// As a test writes it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Xml => "xml",
            Format::Json => "json",
            Format::Java => "java",
            Format::Sql => "sql",
            Format::Rdf => "rdf",
        }
    }

    /// As a message writes it.
    pub fn title(self) -> &'static str {
        match self {
            Format::Xml => "XML",
            Format::Json => "JSON",
            Format::Java => "Java",
            Format::Sql => "SQL",
            Format::Rdf => "RDF/XML",
        }
    }

    /// Finds a text's first syntax error.
    pub fn check(self, text: &str, limits: Limits) -> Result<(), Error> {
        match self {
            Format::Xml => xml::elements(text, limits).map(drop),
            Format::Json => json::read(text).map(drop),
            Format::Java => after_mark(text, |text| {
                motet_java::check_syntax(&Source::built_in(text), limits).map_err(|error| Error::of(error, limits))
            }),
            Format::Sql => sql::check(text, limits),
            Format::Rdf => rdf::Graph::read(text, limits).map(drop),
        }
    }
}

impl Error {
    fn flaw(range: Range<usize>, message: impl Into<String>) -> Self {
        Error::Flaw(Flaw { message: message.into(), range })
    }

    fn past(limit: Limit, limits: Limits) -> Self {
        Error::Limit(limits.refusal(limit, Span::NONE))
    }

    /// From the error of one of motet's own parsers.
    fn of(error: Diagnostic, limits: Limits) -> Self {
        match error.limit {
            Some(limit) => Error::past(limit, limits),
            None => Error::flaw(error.span.range(), &error.message),
        }
    }
}

/// Reads what follows a text's byte order mark, if it has one. The place of a flaw is in the whole text.
fn after_mark<T>(text: &str, read: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Error> {
    let body = text.trim_start_matches('\u{FEFF}');
    let mark = text.len() - body.len();
    read(body).map_err(|error| match error {
        Error::Flaw(flaw) => Error::flaw(flaw.range.start + mark..flaw.range.end + mark, flaw.message),
        limit => limit,
    })
}
