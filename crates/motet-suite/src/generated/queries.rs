//! Queries on the database that generated SQL builds.

use motet_ir::CollectionKind::Sequence;
use motet_ir::library::ocl::numbers::integer;
use motet_ir::{Fault, Outcome, Value};
use motet_text::sql::{Cell, Database, Failure, Rows};

use super::Generated;
use super::complaint::flaw;
use super::values::{collection, part, path_of, string};

impl Generated {
    /// `args` are a receiver, a query and perhaps its parameters.
    pub(super) fn rows(&mut self, args: &[Value]) -> Outcome {
        let rows = self.query(args)?.or_else(failed)?;
        Ok(collection(Sequence, rows.into_iter().map(|row| collection(Sequence, row.into_iter().map(from_cell)))))
    }

    /// Whether a constraint refuses some statements. Any other failure is an error, so that a typo cannot pass.
    pub(super) fn rejects(&mut self, args: &[Value]) -> Outcome<bool> {
        match self.query(args)? {
            Ok(_) => Ok(false),
            Err(failure) if failure.is_rejection => Ok(true),
            Err(failure) => failed(failure),
        }
    }

    fn query(&mut self, args: &[Value]) -> Outcome<Result<Rows, Failure>> {
        let parameters = match args.get(2) {
            Some(Value::Collection(values)) => values.items().iter().map(to_cell).collect::<Outcome<_>>()?,
            _ => Vec::new(),
        };
        let paths = self.scripts(&args[0])?;
        let mut database = match self.databases.remove(&paths) {
            Some(database) => database,
            None => {
                let scripts = paths.iter().map(|path| self.text(path)).collect::<Outcome<Vec<_>>>()?;
                Database::new(scripts, self.limits).map_err(|Failure { script, error, .. }| {
                    self.blame(script.map_or("the SQL", |index| &paths[index]), "cannot be run", error)
                })?
            }
        };
        let rows = database.query(string(&args[1])?, &parameters);
        self.databases.insert(paths, database);
        Ok(rows)
    }

    /// The files that a query is asked of, or else all that hold SQL.
    fn scripts(&self, receiver: &Value) -> Outcome<Vec<String>> {
        let is_sql = |path: &&String| self.is_unfiled || path.to_lowercase().ends_with(".sql");
        match receiver {
            Value::Collection(files) => files.items().iter().map(path_of).collect(),
            file if part(file, "lines").is_some() => Ok(vec![path_of(file)?]),
            _ => Ok(self.files.keys().filter(is_sql).cloned().collect()),
        }
    }
}

fn failed<T>(failure: Failure) -> Outcome<T> {
    Err(Fault::error(format!("the query fails: {}", flaw(failure.error)?.message)))
}

fn to_cell(value: &Value) -> Outcome<Cell> {
    let cell = match value {
        Value::Null => Some(Cell::Null),
        Value::Bool(truth) => Some(Cell::Integer((*truth).into())),
        Value::Str(text) => Some(Cell::Text(text.to_string())),
        _ => value.as_i64().map(Cell::Integer).or(value.as_f64().map(Cell::Real)),
    };
    cell.ok_or_else(|| Fault::error("a query's parameter is a string, a number, a Boolean or null"))
}

/// A blob is its bytes in hexadecimal.
fn from_cell(cell: Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => integer(number),
        Cell::Real(number) => number.into(),
        Cell::Text(text) => text.into(),
        Cell::Blob(bytes) => bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>().into(),
    }
}
