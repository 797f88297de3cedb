//! `getProperty`.

use motet_base::Diagnostic;

use super::text::{string, swallow};
use crate::library::java::to_string;
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

/// Takes a map of properties and a key. A key that no file has gives the empty string.
pub static LOOKUP: Op = Op::pure("acceleo::property", &[Kinds::MAP, Kinds::STR], |rt, args| {
    let (Value::Map(table), key) = (&args[0], string(rt, &args[1])?) else {
        return Err(rt.mismatch("a map", &args[0]));
    };
    Ok(table.get(&args[1]).unwrap_or_else(|| {
        let missing = Diagnostic::plain(format!("there is no property `{}`", key.replace('\0', ": ")));
        swallow(
            rt,
            missing.with_help("name its file under `properties` in motet.toml, or with `--properties`"),
            "leaves this out",
        );
        "".into()
    }))
});

/// Takes a pattern and a collection of arguments, as Java's `MessageFormat` does.
pub static FORMAT: Op = Op::pure("acceleo::messageFormat", &[Kinds::STR, Kinds::COLLECTION], |rt, args| {
    let (mut rest, values) = (string(rt, &args[0])?, rt.items(&args[1])?);
    let (mut text, mut is_quoted) = (String::new(), false);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\'' if rest.starts_with('\'') => {
                text.push(c);
                rest = &rest[1..];
            }
            '\'' => is_quoted = !is_quoted,
            '{' if !is_quoted => {
                let field;
                (field, rest) =
                    rest.split_once('}').ok_or_else(|| Fault::error("a `{` of the property is not closed"))?;
                let filled = fill(rt, field, &values)?;
                rt.reserve_text(filled.len())?;
                text.push_str(&filled);
            }
            _ => text.push(c),
        }
    }
    Ok(text.into())
});

/// What stands for `{field}`.
fn fill(rt: &dyn Runtime, field: &str, values: &[Value]) -> Outcome<String> {
    let (number, style) = field.split_once(',').unwrap_or((field, ""));
    let index: usize = number.parse().map_err(|_| Fault::error(format!("`{{{field}}}` names no argument")))?;
    let Some(value) = values.get(index) else { return Ok(format!("{{{index}}}")) };
    let digits =
        |places| value.as_i64().map(|whole| whole.to_string()).or(value.as_f64().map(|n| format!("{n:.places$}")));
    let text = match style.replace(' ', "").as_str() {
        "" => digits(3).map(|digits| grouped(&digits)).or_else(|| Some(to_string(rt.store(), value).into())),
        "number" => digits(3).map(|digits| grouped(&digits)),
        "number,integer" => digits(0).map(|digits| grouped(&digits)),
        "number,#" | "number,0" => digits(0),
        _ => return Err(Fault::java(&format!("java.text.MessageFormat with {{{field}}}"))),
    };
    text.ok_or_else(|| rt.mismatch("a number", value))
}

/// With commas between the thousands, and no zeros at the end of the fraction.
fn grouped(number: &str) -> String {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut text = String::new();
    for (at, digit) in whole.char_indices() {
        let starts_group = (whole.len() - at) % 3 == 0 && text.ends_with(|c: char| c.is_ascii_digit());
        text.extend(starts_group.then_some(',').into_iter().chain([digit]));
    }
    format!("{text}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
}
