//! Attribute values as the text that EMF reads and writes.

mod date;
mod serialized;
mod xml;

use bigdecimal::BigDecimal;
use ecow::{EcoString, eco_format};
use num_bigint::BigInt;

pub(crate) use self::xml::XmlSyntax;
use crate::{DataKind, DataType, DataTypeId, Datum, Schema, java_number};

impl Schema {
    /// The value that a text stands for in a model file, or `None` if it is no value of the type.
    #[inline]
    pub fn parse(&self, data_type: DataTypeId, text: &str) -> Option<Datum> {
        if text == "*" && self.is_unlimited_natural(data_type) {
            return Some(Datum::Int(-1));
        }
        let data_type = &self[data_type];
        match data_type.xml_syntax {
            Some(syntax) => syntax.parse(data_type.kind, text, |text| self.parse_java(data_type, text)),
            None => self.parse_java(data_type, text),
        }
    }

    fn parse_java(&self, data_type: &DataType, text: &str) -> Option<Datum> {
        Some(match data_type.kind {
            DataKind::String | DataKind::Entry | DataKind::Opaque => text.into(),
            DataKind::Any => serialized::read(text).unwrap_or_else(|| text.into()),
            DataKind::Bool if text.eq_ignore_ascii_case("true") => true.into(),
            DataKind::Bool => text.eq_ignore_ascii_case("false").then_some(false)?.into(),
            DataKind::Byte => Datum::Int(text.parse::<i8>().ok()?.into()),
            DataKind::Short => Datum::Int(text.parse::<i16>().ok()?.into()),
            DataKind::Int => Datum::Int(text.parse().ok()?),
            DataKind::Long => Datum::Long(text.parse().ok()?),
            DataKind::Float => Datum::Float(java_number::parse(text)?),
            DataKind::Double => Datum::Double(java_number::parse(text)?),
            DataKind::BigInt => is_integer(text).then(|| text.parse::<BigInt>().ok())??.into(),
            DataKind::BigDecimal => parse_decimal(text)?.into(),
            DataKind::Char => match text.parse::<i32>() {
                Ok(code) => Datum::Char(code as u16),
                Err(_) => Datum::Char(text.encode_utf16().next()?),
            },
            DataKind::Date => Datum::Date(date::parse(text)?),
            DataKind::Bytes => Datum::Bytes(parse_hex(text)?.into()),
            DataKind::Enum => Datum::Enum(*data_type.literals.iter().find(|&&literal| self[literal].text == text)?),
        })
    }

    /// A value as Ecore's own data types write it. Null, objects and feature map entries have no text.
    pub fn print(&self, datum: &Datum) -> EcoString {
        match datum {
            Datum::Null | Datum::Object(_) | Datum::Entry(_) => EcoString::new(),
            Datum::Str(text) => text.clone(),
            Datum::Bool(value) => eco_format!("{value}"),
            Datum::Int(number) => eco_format!("{number}"),
            Datum::Long(number) => eco_format!("{number}"),
            Datum::Float(number) => java_number::print(*number).into(),
            Datum::Double(number) => java_number::print(*number).into(),
            Datum::BigInt(number) => eco_format!("{number}"),
            Datum::BigDecimal(number) => print_decimal(number),
            Datum::Char(unit) => eco_format!("{unit}"),
            Datum::Date(millis) => date::print(*millis),
            Datum::Bytes(bytes) => print_hex(bytes),
            Datum::Enum(literal) => self[*literal].text.clone(),
        }
    }

    /// A value as a model file has it for one data type: what [`Schema::parse`] reads back.
    #[inline]
    pub fn print_as(&self, data_type: DataTypeId, datum: &Datum) -> EcoString {
        let special = match &self[data_type] {
            _ if matches!(datum, Datum::Int(-1)) && self.is_unlimited_natural(data_type) => Some("*".into()),
            DataType { xml_syntax: Some(syntax), .. } => syntax.print(datum),
            DataType { kind: DataKind::Any, .. } => {
                serialized::write(datum).or_else(|| serialized::write(&self.print(datum).into()))
            }
            _ => None,
        };
        special.unwrap_or_else(|| self.print(datum))
    }
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_decimal(text: &str) -> Option<BigDecimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits =
        Some(format!("{whole}{fraction}")).filter(|digits| is_integer(digits) && !fraction.starts_with(['+', '-']))?;
    let scale = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    Some(BigDecimal::new(digits.parse().ok()?, scale.into()))
}

/// As `BigDecimal.toString`, which keeps the scale.
fn print_decimal(number: &BigDecimal) -> EcoString {
    let (unscaled, scale) = number.as_bigint_and_scale();
    let digits = unscaled.magnitude().to_string();
    let exponent = (digits.len() as i64 - 1).saturating_sub(scale);
    if scale >= 0 && exponent >= -6 {
        return number.to_plain_string().into();
    }
    let sign = if unscaled.sign() == num_bigint::Sign::Minus { "-" } else { "" };
    let (first, rest) = digits.split_at(1);
    eco_format!("{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
}

fn parse_hex(text: &str) -> Option<Vec<u8>> {
    let byte =
        |pair: &[u8]| pair.iter().try_fold(0, |high, &digit| Some(high << 4 | char::from(digit).to_digit(16)? as u8));
    text.as_bytes().chunks(2).map(byte).collect()
}

fn print_hex(bytes: &[u8]) -> EcoString {
    let digit = |half: u8| char::from(b"0123456789ABCDEF"[usize::from(half)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Schema, ecore};

    /// Each text with what EMF writes after reading it, or `None` where it refuses.
    fn check(ns_uri: &str, cases: &[(&str, &str, Option<&str>)]) {
        let (schema, package) = Schema::ecore().with_built_in(ns_uri).unwrap();
        for &(name, text, expected) in cases {
            let Some(crate::Classifier::Data(ty)) = schema.classifier_in(package, name) else { panic!("{name}") };
            let printed = schema.parse(ty, text).map(|value| schema.print_as(ty, &value));
            assert_eq!(printed.as_deref(), expected, "{name} {text}");
        }
    }

    #[test]
    fn ecore_types_read_and_write_as_in_emf() {
        check(
            ecore::NS_URI_TEXT,
            &[
                ("EInt", "+5", Some("5")),
                ("EInt", " 5", None),
                ("EByte", "200", None),
                ("EBoolean", "TRUE", Some("true")),
                ("EBoolean", "1", None),
                ("EBigInteger", "1_0", None),
                ("EBigDecimal", "1e3", Some("1E+3")),
                ("EBigDecimal", "-0.000000012", Some("-1.2E-8")),
                ("EBigDecimal", "-.50", Some("-0.50")),
                ("EBigDecimal", "0.000", Some("0.000")),
                ("EBigDecimal", ".-5", None),
                ("EChar", "ab", Some("97")),
                ("EChar", "-1", Some("65535")),
                ("EByteArray", "aBC", Some("AB0C")),
                ("EByteArray", "+1", None),
                ("EDate", "2020-02-29", Some("2020-02-29T00:00:00.000+0000")),
                ("EDate", "2020-02-29T13:14Z", Some("2020-02-29T13:14:00.000+0000")),
                ("EDate", "2020-02-29T13:14:15.6-0230", Some("2020-02-29T15:44:15.006+0000")),
                ("EDate", "2020-02-29T13:14:15.678GMT+02:00", Some("2020-02-29T11:14:15.678+0000")),
                ("EDate", "2020-02-29T13:14:15.678+02:00", Some("2020-02-29T13:14:15.678+0000")),
                ("EDate", " 2020-13-45 10:00", Some("2021-02-14T00:00:00.000+0000")),
                ("EDate", "2020-01", None),
                ("EDate", "2020-01-99999999999", None),
                ("EJavaObject", "hi", Some("ACED00057400026869")),
                ("EJavaObject", "ACED00057400026869", Some("ACED00057400026869")),
            ],
        );
    }

    #[test]
    fn xml_types_read_and_write_as_in_emf() {
        check(
            ecore::XML_TYPE_NS_URI,
            &[
                ("Boolean", " 1", Some("true")),
                ("Boolean", "TRUE", None),
                ("Int", " 5\n", Some("5")),
                ("Float", "-INF", Some("-INF")),
                ("Decimal", "1e3", Some("1000")),
                ("String", " a\tb", Some(" a\tb")),
                ("NormalizedString", " a\tb", Some(" a b")),
                ("Token", " a \t b", Some("a b")),
                ("AnySimpleType", " x", Some(" x")),
                ("Base64Binary", "a Gk=", Some("aGk=")),
                ("Base64Binary", "aGk", None),
                ("Date", "2020-02-29Z", Some("2020-02-29Z")),
                ("Date", "2021-02-29", None),
                ("DateTime", "2020-02-29T13:14:15.60+01:00", Some("2020-02-29T13:14:15.60+01:00")),
                ("Time", "25:00:00", None),
                ("GMonthDay", "--02-29", Some("--02-29")),
                ("GYear", "2020-05:00", Some("2020-05:00")),
                ("Duration", "-P1Y2MT3.5S", Some("-P1Y2MT3.5S")),
                ("Duration", "P1S", None),
            ],
        );
    }
}
