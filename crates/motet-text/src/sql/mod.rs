//! SQL, in SQLite's dialect: its syntax, and what it leaves in a database.

mod columns;
mod sandbox;
mod statements;

use std::ops::Range;

use motet_base::{Diagnostic, Limit, Limits};
pub use rusqlite::types::Value as Cell;
use rusqlite::{Connection, ErrorCode};

use self::statements::{starts_with, statements, token_length};
use crate::Error;

pub type Rows = Vec<Vec<Cell>>;

/// What some scripts leave in an empty database. No query changes it.
pub struct Database {
    /// In the order in which they run, each with its index among those given.
    scripts: Vec<(usize, String)>,
    limits: Limits,
    /// A connection that has only been read since the scripts ran.
    fresh: Option<Connection>,
}

/// Why statements did not run to their end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The index of the script at fault. None for the query.
    pub script: Option<usize>,
    pub error: Error,
    /// A constraint of the schema refused a change.
    pub is_rejection: bool,
}

/// Each statement is compiled on its own, so one that names a table of another file is no error.
pub(crate) fn check(script: &str, limits: Limits) -> Result<(), Error> {
    let connection = open(limits)?;
    for range in readable(script)? {
        if let Some(name) = columns::without_comma(&script[range.clone()]) {
            let name = range.start + name.start..range.start + name.end;
            return Err(Error::flaw(name.clone(), format!("a comma is missing before `{}`", &script[name])));
        }
        let Err(error) = connection.prepare(&script[range.clone()]) else { continue };
        let needs_more = ["no such ", "unknown database"].iter().any(|words| message(&error).starts_with(words));
        if !needs_more && !is_forbidden(&error) {
            return Err(explained(&error, script, range, limits));
        }
    }
    Ok(())
}

impl Database {
    /// Runs the scripts in their order. If that fails and the one that fails creates no table, as `data.sql` before
    /// `schema.sql`, those that create tables go first.
    pub fn new<'s>(scripts: impl IntoIterator<Item = &'s str>, limits: Limits) -> Result<Self, Failure> {
        let scripts = scripts.into_iter().map(str::to_owned).enumerate().collect();
        let mut database = Database { scripts, limits, fresh: None };
        let creates =
            |script: &str| statements(script).into_iter().any(|at| starts_with(&script[at], &["create", "table"]));
        let connection = match database.connect() {
            Err(Failure { script: Some(index), error: Error::Flaw(_), .. }) if !creates(&database.scripts[index].1) => {
                database.scripts.sort_by_cached_key(|(_, script)| !creates(script));
                database.connect()
            }
            other => other,
        };
        Ok(Database { fresh: Some(connection?), ..database })
    }

    /// Runs some statements, and gives the rows of the last. Each `?` takes the next of `parameters`.
    pub fn query(&mut self, query: &str, parameters: &[Cell]) -> Result<Rows, Failure> {
        let connection = self.fresh.take().map_or_else(|| self.connect(), Ok)?;
        sandbox::start_counting(&connection, self.limits);
        let rows = run(&connection, query, parameters, self.limits);
        if statements(query).into_iter().all(|range| starts_with(&query[range], &["select"])) {
            self.fresh = Some(connection);
        }
        rows
    }

    fn connect(&self) -> Result<Connection, Failure> {
        let connection = open(self.limits)?;
        sandbox::start_counting(&connection, self.limits);
        for (index, script) in &self.scripts {
            run(&connection, script, &[], self.limits)
                .map_err(|failure| Failure { script: Some(*index), ..failure })?;
        }
        Ok(connection)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure { script: None, error, is_rejection: false }
    }
}

fn open(limits: Limits) -> Result<Connection, Error> {
    sandbox::open(limits).map_err(|error| Error::Limit(Diagnostic::plain(format!("SQLite cannot start: {error}"))))
}

/// SQLite would take a null character for the end of the script.
fn readable(script: &str) -> Result<Vec<Range<usize>>, Error> {
    match script.find('\0') {
        Some(at) => Err(Error::flaw(at..at + 1, "SQL does not allow the character U+0000")),
        None => Ok(statements(script)),
    }
}

fn run(connection: &Connection, script: &str, mut parameters: &[Cell], limits: Limits) -> Result<Rows, Failure> {
    let mut rows = Rows::new();
    for range in readable(script)? {
        rows = rows_of(connection, &script[range.clone()], &mut parameters, limits).map_err(|error| Failure {
            is_rejection: error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation),
            ..explained(&error, script, range, limits).into()
        })?;
    }
    match parameters.len() {
        0 => Ok(rows),
        surplus => Err(Error::flaw(0..script.len(), format!("there is no `?` for {surplus} of the values")).into()),
    }
}

/// Runs one statement, which takes its parameters from the front of those given.
fn rows_of(connection: &Connection, sql: &str, parameters: &mut &[Cell], limits: Limits) -> rusqlite::Result<Rows> {
    let mut statement = connection.prepare(sql)?;
    let own;
    (own, *parameters) = parameters.split_at(statement.parameter_count().min(parameters.len()));
    let columns = statement.column_count();
    let (mut source, mut rows, mut size) = (statement.query(rusqlite::params_from_iter(own))?, Rows::new(), 0);
    while let Some(row) = source.next()? {
        let cells: Vec<_> = (0..columns).map(|column| row.get_ref(column).map(cell)).collect::<Result<_, _>>()?;
        size += cells.iter().map(size_of_cell).sum::<usize>();
        if size as u64 > limits.value_size {
            return Err(rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_TOOBIG), None));
        }
        rows.push(cells);
    }
    Ok(rows)
}

/// The library's own conversion panics on a text that is not UTF-8.
fn cell(value: rusqlite::types::ValueRef) -> Cell {
    match value {
        rusqlite::types::ValueRef::Text(bytes) => Cell::Text(String::from_utf8_lossy(bytes).into_owned()),
        other => other.into(),
    }
}

fn size_of_cell(cell: &Cell) -> usize {
    size_of::<i64>()
        + match cell {
            Cell::Text(text) => text.len(),
            Cell::Blob(bytes) => bytes.len(),
            _ => 0,
        }
}

fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } | rusqlite::Error::SqliteFailure(_, Some(msg)) => msg.clone(),
        rusqlite::Error::InvalidParameterCount(..) => "a parameter has no value".into(),
        other => other.to_string(),
    }
}

fn is_forbidden(error: &rusqlite::Error) -> bool {
    ["not authorized", "authorization denied"].iter().any(|words| message(error).starts_with(words))
}

/// The error of the statement that lies at `range`.
fn explained(error: &rusqlite::Error, script: &str, range: Range<usize>, limits: Limits) -> Error {
    match (error, error.sqlite_error_code()) {
        (_, Some(ErrorCode::OperationInterrupted)) => Error::past(Limit::Steps, limits),
        (_, Some(ErrorCode::TooBig)) => Error::past(Limit::ValueSize, limits),
        (_, Some(ErrorCode::OutOfMemory)) => {
            Error::Limit(Diagnostic::plain(format!("the database needs more than {} MiB", sandbox::MOST_MEMORY >> 20)))
        }
        _ if is_forbidden(error) => Error::flaw(range, "a test's database may touch no file and load no extension"),
        (rusqlite::Error::SqlInputError { offset, .. }, _) => {
            let start = range.start + usize::try_from(*offset).unwrap_or_default();
            Error::flaw(start..start + script.get(start..range.end).map_or(0, token_length), message(error))
        }
        _ if message(error) == "incomplete input" => Error::flaw(range.end..range.end, "the statement is incomplete"),
        _ => Error::flaw(range, message(error)),
    }
}
