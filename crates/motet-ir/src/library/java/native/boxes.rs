//! The constructors and static methods of the classes whose instances are plain values.

use std::str::FromStr;

use bigdecimal::BigDecimal;
use motet_model::java_number;
use num_bigint::BigInt;

use super::super::arguments::*;
use super::super::{format, regex, string, to_string, utf16};
use super::{Class, math, new};
use crate::library::shared::reserve_digits;
use crate::{Fault, Kinds, Native, Op, Outcome, Runtime, Value};

pub const CLASSES: &[Class] = &[
    Class {
        constructors: &[Op::changes("java.lang.Object::new", &[], |_, _| new(Object))],
        ..Class::new("class java.lang.Object", Kinds::DEFINED)
    },
    Class::new("class java.lang.Number", Kinds::NUMBER),
    Class {
        constructors: &[
            Op::pure("java.lang.String::new", &[], |_, _| Ok("".into())),
            Op::pure("java.lang.String::new", &[STR], |_, a| Ok(a[0].clone())),
        ],
        statics: &[
            Op::reads("java.lang.String::valueOf", &[NATIVE, ANY], string::value_of),
            Op::pure("java.lang.String::join", &[NATIVE, STR, ANY], string::join).variadic(),
            Op::reads("java.lang.String::format", &[NATIVE, STR, ANY], |runtime, a| {
                Ok(format(runtime, a.text(1), &a[2..])?.into())
            })
            .variadic(),
        ],
        ..Class::new("class java.lang.String", STR)
    },
    Class {
        constructors: &[
            Op::pure("java.lang.Boolean::new", &[BOOL], |_, a| Ok(a[0].clone())),
            Op::pure("java.lang.Boolean::new", &[STR], parse_boolean),
        ],
        statics: &[
            Op::pure("java.lang.Boolean::parseBoolean", &[NATIVE, STR.union(Kinds::NULL)], parse_boolean),
            Op::pure("java.lang.Boolean::valueOf", &[NATIVE, STR], parse_boolean),
            Op::pure("java.lang.Boolean::valueOf", &[NATIVE, BOOL], |_, a| Ok(a[1].clone())),
            Op::pure("java.lang.Boolean::toString", &[NATIVE, BOOL], string::value_of),
        ],
        field: |name| matches!(name, "TRUE" | "FALSE").then(|| (name == "TRUE").into()),
        ..Class::new("class java.lang.Boolean", BOOL)
    },
    Class {
        constructors: &[
            Op::pure("java.lang.Integer::new", &[INT], |_, a| Ok(a[0].clone())),
            Op::pure("java.lang.Integer::new", &[STR], |_, a| parse_integer::<i32>(a.text(0), 10)),
        ],
        statics: INTEGER,
        field: |name| bound(name, i32::MIN, i32::MAX),
        ..Class::new("class java.lang.Integer", INT)
    },
    Class {
        constructors: &[
            Op::pure("java.lang.Long::new", &[LONG], |_, a| Ok(a.long(0).into())),
            Op::pure("java.lang.Long::new", &[STR], |_, a| parse_integer::<i64>(a.text(0), 10)),
        ],
        statics: &[
            Op::pure("java.lang.Long::parseLong", &[NATIVE, STR], |_, a| parse_integer::<i64>(a.text(1), 10)),
            Op::pure("java.lang.Long::parseLong", &[NATIVE, STR, INT], |_, a| {
                parse_integer::<i64>(a.text(1), a.int(2))
            }),
            Op::pure("java.lang.Long::valueOf", &[NATIVE, STR], |_, a| parse_integer::<i64>(a.text(1), 10)),
            Op::pure("java.lang.Long::valueOf", &[NATIVE, LONG], |_, a| Ok(a.long(1).into())),
            Op::pure("java.lang.Long::toString", &[NATIVE, LONG], string::value_of),
            Op::pure("java.lang.Long::toHexString", &[NATIVE, LONG], |_, a| Ok(format!("{:x}", a.long(1)).into())),
            Op::pure("java.lang.Long::toBinaryString", &[NATIVE, LONG], |_, a| Ok(format!("{:b}", a.long(1)).into())),
        ],
        field: |name| bound(name, i64::MIN, i64::MAX),
        ..Class::new("class java.lang.Long", Kinds::LONG)
    },
    Class {
        constructors: &[
            Op::pure("java.lang.Float::new", &[DOUBLE], |_, a| Ok((a.double(0) as f32).into())),
            Op::pure("java.lang.Float::new", &[STR], parse_real::<f32>),
        ],
        statics: &[
            Op::pure("java.lang.Float::parseFloat", &[NATIVE, STR], parse_real::<f32>),
            Op::pure("java.lang.Float::valueOf", &[NATIVE, STR], parse_real::<f32>),
            Op::pure("java.lang.Float::valueOf", &[NATIVE, FLOAT], |_, a| Ok((a.double(1) as f32).into())),
        ],
        field: |name| bound(name, f32::from_bits(1), f32::MAX).or(special(name).map(|value| (value as f32).into())),
        ..Class::new("class java.lang.Float", Kinds::FLOAT)
    },
    Class {
        constructors: &[
            Op::pure("java.lang.Double::new", &[DOUBLE], |_, a| Ok(a.double(0).into())),
            Op::pure("java.lang.Double::new", &[STR], parse_real::<f64>),
        ],
        statics: &[
            Op::pure("java.lang.Double::parseDouble", &[NATIVE, STR], parse_real::<f64>),
            Op::pure("java.lang.Double::valueOf", &[NATIVE, STR], parse_real::<f64>),
            Op::pure("java.lang.Double::valueOf", &[NATIVE, DOUBLE], |_, a| Ok(a.double(1).into())),
            Op::pure(
                "java.lang.Double::toString",
                &[NATIVE, DOUBLE],
                |_, a| Ok(java_number::print(a.double(1)).into()),
            ),
            Op::pure("java.lang.Double::isNaN", &[NATIVE, DOUBLE], |_, a| Ok(a.double(1).is_nan().into())),
            Op::pure("java.lang.Double::isFinite", &[NATIVE, DOUBLE], |_, a| Ok(a.double(1).is_finite().into())),
            Op::pure("java.lang.Double::isInfinite", &[NATIVE, DOUBLE], |_, a| Ok(a.double(1).is_infinite().into())),
        ],
        field: |name| bound(name, f64::from_bits(1), f64::MAX).or(special(name).map(Value::from)),
        ..Class::new("class java.lang.Double", Kinds::DOUBLE)
    },
    Class {
        constructors: &[Op::pure("java.lang.Character::new", &[CHAR], |_, a| Ok(a[0].clone()))],
        statics: CHARACTER,
        ..Class::new("class java.lang.Character", CHAR)
    },
    Class {
        constructors: &[Op::pure("java.math.BigInteger::new", &[STR], |runtime, a| {
            reserve_digits(runtime, a.text(0))?;
            parse_integer::<BigInt>(a.text(0), 10)
        })],
        statics: &[Op::pure("java.math.BigInteger::valueOf", &[NATIVE, LONG], |_, a| {
            Ok(BigInt::from(a.long(1)).into())
        })],
        field: |name| small(name).map(|number| BigInt::from(number).into()),
        ..Class::new("class java.math.BigInteger", Kinds::BIG_INT)
    },
    Class {
        constructors: &[
            Op::pure("java.math.BigDecimal::new", &[STR], |runtime, a| {
                reserve_digits(runtime, a.text(0))?;
                let number = a.text(0).parse::<BigDecimal>().ok().filter(|_| !a.text(0).contains('_'));
                let number = number.filter(|number| i32::try_from(number.fractional_digit_count()).is_ok());
                number.map(Value::from).ok_or_else(|| no_number(a.text(0)))
            }),
            Op::pure("java.math.BigDecimal::new", &[Kinds::INTEGER], |_, a| Ok(a[0].to_decimal().into())),
            Op::pure("java.math.BigDecimal::new", &[DOUBLE], |runtime, a| {
                let exact = BigDecimal::try_from(a.double(0));
                exact.map(Value::from).map_err(|_| runtime.mismatch("a finite number", &a[0]))
            }),
        ],
        statics: &[Op::pure("java.math.BigDecimal::valueOf", &[NATIVE, DOUBLE], |runtime, a| {
            let widened = if let Value::Float(_) = a[1] { a.double(1).into() } else { a[1].clone() };
            widened.to_decimal().map(Value::from).ok_or_else(|| runtime.mismatch("a finite number", &a[1]))
        })],
        field: |name| {
            let modes = ["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"];
            let mode = modes.iter().position(|&mode| name.strip_prefix("ROUND_") == Some(mode));
            mode.map(size).or(small(name).map(|number| BigDecimal::from(number).into()))
        },
        ..Class::new("class java.math.BigDecimal", Kinds::BIG_DECIMAL)
    },
    Class {
        constructors: &[Op::pure("java.util.Date::new", &[LONG], |_, a| Ok(Value::Date(a.long(0))))],
        ..Class::new("class java.util.Date", Kinds::DATE)
    },
];

const INTEGER: &[Op] = &[
    Op::pure("java.lang.Integer::parseInt", &[NATIVE, STR], |_, a| parse_integer::<i32>(a.text(1), 10)),
    Op::pure("java.lang.Integer::parseInt", &[NATIVE, STR, INT], |_, a| parse_integer::<i32>(a.text(1), a.int(2))),
    Op::pure("java.lang.Integer::valueOf", &[NATIVE, STR], |_, a| parse_integer::<i32>(a.text(1), 10)),
    Op::pure("java.lang.Integer::valueOf", &[NATIVE, STR, INT], |_, a| parse_integer::<i32>(a.text(1), a.int(2))),
    Op::pure("java.lang.Integer::valueOf", &[NATIVE, INT], |_, a| Ok(a[1].clone())),
    Op::pure("java.lang.Integer::toString", &[NATIVE, INT], string::value_of),
    Op::pure("java.lang.Integer::toString", &[NATIVE, INT, INT], |_, a| {
        Ok(BigInt::from(a.int(1)).to_str_radix(radix(a.int(2)).unwrap_or(10)).into())
    }),
    Op::pure("java.lang.Integer::toHexString", &[NATIVE, INT], |_, a| Ok(format!("{:x}", a.int(1)).into())),
    Op::pure("java.lang.Integer::toOctalString", &[NATIVE, INT], |_, a| Ok(format!("{:o}", a.int(1)).into())),
    Op::pure("java.lang.Integer::toBinaryString", &[NATIVE, INT], |_, a| Ok(format!("{:b}", a.int(1)).into())),
    Op::pure("java.lang.Integer::bitCount", &[NATIVE, INT], |_, a| Ok((a.int(1).count_ones() as i32).into())),
    Op::pure("java.lang.Integer::signum", &[NATIVE, INT], |_, a| Ok(a.int(1).signum().into())),
    Op::pure("java.lang.Integer::compare", &[NATIVE, INT, INT], |_, a| Ok((a.int(1).cmp(&a.int(2)) as i32).into())),
    Op::pure("java.lang.Integer::max", &[NATIVE, INT, INT], |_, a| Ok(math::extreme(a, true))),
    Op::pure("java.lang.Integer::min", &[NATIVE, INT, INT], |_, a| Ok(math::extreme(a, false))),
];

/// A test that Java's regular expressions have too.
macro_rules! character_test {
    ($name:literal) => {
        Op::pure(concat!("java.lang.Character::is", $name), &[NATIVE, CODE_POINT], |_, a| {
            Ok(regex::matches(concat!(r"\p{java", $name, "}"), a.character(1).encode_utf8(&mut [0; 4]))?.into())
        })
    };
}

const CHARACTER: &[Op] = &[
    character_test!("UpperCase"),
    character_test!("LowerCase"),
    character_test!("Digit"),
    character_test!("Letter"),
    character_test!("LetterOrDigit"),
    character_test!("Alphabetic"),
    character_test!("Whitespace"),
    character_test!("SpaceChar"),
    character_test!("ISOControl"),
    character_test!("JavaIdentifierStart"),
    character_test!("JavaIdentifierPart"),
    Op::pure("java.lang.Character::toUpperCase", &[NATIVE, CODE_POINT], |_, a| Ok(recased(a, utf16::upper))),
    Op::pure("java.lang.Character::toLowerCase", &[NATIVE, CODE_POINT], |_, a| Ok(recased(a, utf16::lower))),
    Op::pure("java.lang.Character::toString", &[NATIVE, CODE_POINT], |_, a| Ok(a.character(1).to_string().into())),
    Op::pure("java.lang.Character::valueOf", &[NATIVE, CHAR], |_, a| Ok(a[1].clone())),
    Op::pure("java.lang.Character::digit", &[NATIVE, CODE_POINT, INT], |_, a| {
        Ok(found(radix(a.int(2)).and_then(|radix| Some(a.character(1).to_digit(radix)? as usize))))
    }),
    Op::pure("java.lang.Character::getNumericValue", &[NATIVE, CODE_POINT], |_, a| {
        Ok(found(a.character(1).to_digit(36).map(|digit| digit as usize)))
    }),
];

#[derive(Debug)]
struct Object;

impl Native for Object {
    fn class_name(&self) -> &'static str {
        "java.lang.Object"
    }
}

fn bound<T: Into<Value>>(name: &str, least: T, most: T) -> Option<Value> {
    [("MIN_VALUE", least), ("MAX_VALUE", most)].into_iter().find(|row| row.0 == name).map(|row| row.1.into())
}

fn special(name: &str) -> Option<f64> {
    let rows = [("NaN", f64::NAN), ("POSITIVE_INFINITY", f64::INFINITY), ("NEGATIVE_INFINITY", f64::NEG_INFINITY)];
    rows.into_iter().find(|row| row.0 == name).map(|row| row.1)
}

fn small(name: &str) -> Option<i32> {
    [("ZERO", 0), ("ONE", 1), ("TEN", 10)].into_iter().find(|row| row.0 == name).map(|row| row.1)
}

fn radix(radix: i32) -> Option<u32> {
    (2..=36).contains(&radix).then_some(radix as u32)
}

fn no_number(text: &str) -> Fault {
    Fault::error(format!("`{text}` is not a number of the type that is asked for"))
}

fn parse_integer<T: num_traits::Num + Into<Value>>(text: &str, base: i32) -> Outcome {
    let number = radix(base).filter(|_| !text.contains('_')).and_then(|radix| T::from_str_radix(text, radix).ok());
    number.map(Into::into).ok_or_else(|| no_number(text))
}

fn parse_real<T: FromStr + Into<Value>>(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let text = a.text(a.len() - 1);
    java_number::parse::<T>(text).map(Into::into).ok_or_else(|| no_number(text))
}

fn parse_boolean(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(to_string(runtime.store(), &a[a.len() - 1]).eq_ignore_ascii_case("true").into())
}

fn recased(a: &[Value], change: fn(char) -> char) -> Value {
    let changed = char::from_u32(a.int(1) as u32).map_or(a.int(1), |c| change(c) as i32);
    if let Value::Char(_) = a[1] { Value::Char(changed as u16) } else { changed.into() }
}
