//! Names and constants as OCL writes them.

use motet_model::{ClassId, Datum, Schema};
use motet_notation::{class_name, enquote};

const KEYWORDS: &str =
    "and else elseif endif endpackage false if implies in invalid let not null or self then true xor";

pub fn identifier(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word && KEYWORDS.split(' ').all(|keyword| keyword != name) {
        name.into()
    } else {
        format!("_{}", enquote(name, '\''))
    }
}

/// With as many of its packages as tell it from its namesakes.
pub fn class(schema: &Schema, class: ClassId) -> String {
    class_name(schema, class).split("::").map(|name| identifier(name.trim_matches('`'))).collect::<Vec<_>>().join("::")
}

pub fn constant(schema: &Schema, datum: &Datum) -> String {
    match datum {
        Datum::Null => "null".into(),
        Datum::Str(text) => enquote(text, '\''),
        Datum::Enum(literal) => {
            let literal = &schema[*literal];
            format!("{}::{}", identifier(&schema[literal.enumeration].name), identifier(&literal.name))
        }
        _ => schema.print(datum).into(),
    }
}
