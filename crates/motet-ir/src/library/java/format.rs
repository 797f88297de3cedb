//! `String.format`, in English.

use std::iter::Peekable;
use std::num::NonZeroU64;
use std::str::Chars;

use bigdecimal::{BigDecimal, RoundingMode};
use ecow::EcoString;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::arguments::Arguments;
use super::{date, hash_code, number, to_string, utf16};
use crate::{Fault, Outcome, Runtime, Value};

/// What follows a `%`.
#[derive(Default)]
struct Specifier {
    /// The argument's number, from 1, if it is given.
    index: Option<usize>,
    flags: String,
    width: Option<usize>,
    precision: Option<usize>,
    /// In lower case.
    conversion: char,
    upper_case: bool,
    /// The letter after a `t`.
    time_field: char,
}

pub fn format(runtime: &mut dyn Runtime, pattern: &str, arguments: &[Value]) -> Outcome<EcoString> {
    let bad = |why: &str| Fault::error(format!("the format `{pattern}` {why}"));
    let (mut text, mut rest) = (EcoString::new(), pattern.chars().peekable());
    let (mut taken, mut previous) = (0, 0);
    while let Some(c) = rest.next() {
        if c != '%' {
            text.push(c);
            continue;
        }
        let specifier = Specifier::read(&mut rest).ok_or_else(|| bad("has a `%` that starts no valid conversion"))?;
        let room = specifier.width.unwrap_or_default().saturating_add(specifier.precision.unwrap_or_default());
        runtime.reserve_text(room.saturating_add(text.len()))?;
        let converted = match specifier.conversion {
            'n' => "\n".into(),
            '%' => "%".into(),
            _ => {
                if !specifier.has('<') {
                    taken += usize::from(specifier.index.is_none());
                    previous = specifier.index.unwrap_or(taken);
                }
                let argument = previous.checked_sub(1).and_then(|index| arguments.get(index));
                specifier.convert(runtime, argument.ok_or_else(|| bad("needs more values than it is given"))?)?
            }
        };
        let converted = if specifier.upper_case { converted.to_uppercase() } else { converted };
        let padding = " ".repeat(specifier.width.unwrap_or_default().saturating_sub(utf16::len(&converted)));
        text.push_str(&if specifier.has('-') { converted + &padding } else { padding + &converted });
    }
    Ok(text)
}

fn count(rest: &mut Peekable<Chars>) -> Option<usize> {
    let digits: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)).collect();
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl Specifier {
    fn read(rest: &mut Peekable<Chars>) -> Option<Specifier> {
        let mut specifier = Specifier::default();
        let mut ahead = rest.clone();
        if let Some(index) = count(&mut ahead).filter(|_| ahead.next() == Some('$')) {
            (specifier.index, *rest) = (Some(index), ahead);
        }
        while let Some(flag) = rest.next_if(|&c| "-#+ 0,(<".contains(c) && !specifier.has(c)) {
            specifier.flags.push(flag);
        }
        specifier.width = count(rest);
        if rest.next_if_eq(&'.').is_some() {
            specifier.precision = Some(count(rest)?);
        }
        let letter = rest.next().filter(|&c| !"DOFN".contains(c))?;
        (specifier.conversion, specifier.upper_case) = (letter.to_ascii_lowercase(), letter.is_uppercase());
        if specifier.conversion == 't' {
            specifier.time_field = rest.next()?;
        }
        specifier.is_valid().then_some(specifier)
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn is_valid(&self) -> bool {
        let (flags, takes_precision) = match self.conversion {
            'b' | 'h' | 's' => ("-<", true),
            'c' | 't' | '%' => ("-<", false),
            'n' => return self.flags.is_empty() && self.width.or(self.precision).is_none(),
            'd' => ("-<+ 0,(", false),
            'o' | 'x' => ("-<#+ 0(", false),
            'e' | 'a' => ("-<#+ 0(", true),
            'f' => ("-<#+ 0,(", true),
            'g' => ("-<+ 0,(", true),
            _ => return false,
        };
        let clash = self.has('+') && self.has(' ') || self.has('-') && self.has('0');
        let lacks_width = self.width.is_none() && (self.has('-') || self.has('0'));
        self.flags.chars().all(|flag| flags.contains(flag))
            && (takes_precision || self.precision.is_none())
            && !(clash || lacks_width)
    }

    fn convert(&self, runtime: &mut dyn Runtime, value: &Value) -> Outcome<String> {
        let alone = std::slice::from_ref(value);
        let is_signed = self.flags.contains(['+', ' ', '(']);
        let text: EcoString = match (self.conversion, value) {
            ('b', _) => (!matches!(value, Value::Null | Value::Bool(false))).to_string().into(),
            ('s', _) | (_, Value::Null) | ('c', Value::Char(_)) => to_string(runtime.store(), value),
            ('h', _) => format!("{:x}", hash_code(runtime.store(), value)).into(),
            ('c', Value::Int(0..=0x10FFFF)) => alone.character(0).into(),
            ('d', Value::Int(_) | Value::Long(_)) => return Ok(self.integer(&alone.long(0).into())),
            ('o' | 'x', Value::Int(number)) if !is_signed => return Ok(self.integer(&(*number as u32).into())),
            ('o' | 'x', Value::Long(number)) if !is_signed => return Ok(self.integer(&(*number as u64).into())),
            ('d' | 'o' | 'x', Value::BigInt(number)) => return Ok(self.integer(number)),
            ('e' | 'f' | 'g', Value::Float(_) | Value::Double(_)) => return Ok(self.double(alone.double(0))),
            ('e' | 'f' | 'g', Value::BigDecimal(_)) => {
                let number = number::decimal(runtime, value)?;
                return Ok(self.signed(number.is_negative(), "", &self.real(&number.abs())));
            }
            ('t', Value::Date(_) | Value::Long(_)) => self.time(alone.long(0))?,
            ('a', Value::Float(_) | Value::Double(_)) => return Err(Fault::java("%a")),
            (letter, _) => return Err(runtime.mismatch(&format!("a value that `%{letter}` can format"), value)),
        };
        Ok(self.precision.and_then(|most| utf16::substring(&text, 0, most)).unwrap_or(text).into())
    }

    fn integer(&self, number: &BigInt) -> String {
        let (radix, prefix) = match self.conversion {
            'o' => (8, "0"),
            'x' => (16, "0x"),
            _ => (10, ""),
        };
        let digits = self.grouped(&number.magnitude().to_str_radix(radix));
        self.signed(number.is_negative(), if self.has('#') { prefix } else { "" }, &digits)
    }

    /// Java rounds the digits that a number prints as, not its exact value.
    fn double(&self, number: f64) -> String {
        match format!("{:e}", number.abs()).parse() {
            Ok(digits) => self.signed(number.is_sign_negative(), "", &self.real(&digits)),
            Err(_) if number.is_nan() => "NaN".into(),
            Err(_) => {
                Specifier { flags: self.flags.clone(), ..Default::default() }.signed(number < 0.0, "", "Infinity")
            }
        }
    }

    fn real(&self, magnitude: &BigDecimal) -> String {
        let precision = self.precision.unwrap_or(6);
        match self.conversion {
            'f' => self.fixed(magnitude, precision),
            'e' => self.scientific(magnitude, precision),
            _ => {
                let places = precision.saturating_sub(1);
                match significant(magnitude, places).1 {
                    exponent if (-4..=places as i64).contains(&exponent) => {
                        self.fixed(magnitude, (places as i64 - exponent) as usize)
                    }
                    _ => self.scientific(magnitude, places),
                }
            }
        }
    }

    fn fixed(&self, magnitude: &BigDecimal, places: usize) -> String {
        let digits =
            magnitude.with_scale_round(places as i64, RoundingMode::HalfUp).into_bigint_and_scale().0.to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("{}{}{fraction}", self.grouped(whole), if places > 0 || self.has('#') { "." } else { "" })
    }

    fn scientific(&self, magnitude: &BigDecimal, places: usize) -> String {
        let (mantissa, exponent) = significant(magnitude, places);
        format!("{}e{exponent:+03}", self.fixed(&mantissa, places))
    }

    fn grouped(&self, digits: &str) -> String {
        let with_comma = |(index, digit): (usize, char)| {
            let starts_group = self.has(',') && index > 0 && (digits.len() - index).is_multiple_of(3);
            starts_group.then_some(',').into_iter().chain([digit])
        };
        digits.char_indices().flat_map(with_comma).collect()
    }

    fn signed(&self, is_negative: bool, prefix: &str, digits: &str) -> String {
        let (open, close) = match is_negative {
            true if self.has('(') => ("(", ")"),
            true => ("-", ""),
            false => (["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or_default(), ""),
        };
        let width = self.width.filter(|_| self.has('0')).unwrap_or_default();
        let zeros = "0".repeat(width.saturating_sub(open.len() + prefix.len() + digits.len() + close.len()));
        [open, prefix, &zeros, digits, close].concat()
    }

    fn time(&self, millis: i64) -> Outcome<EcoString> {
        const PATTERNS: &str = "H=HH;I=hh;k=H;l=h;M=mm;S=ss;L=SSS;p=a;z=Z;Z=z;B=MMMM;b=MMM;h=MMM;A=EEEE;a=EEE;Y=yyyy;y=yy;\
            j=DDD;m=MM;d=dd;e=d;R=HH:mm;T=HH:mm:ss;r=hh:mm:ss a;D=MM/dd/yy;F=yyyy-MM-dd;c=EEE MMM dd HH:mm:ss z yyyy";
        let field = self.time_field;
        let pattern = PATTERNS.split(';').find_map(|row| row.strip_prefix(field)?.strip_prefix('='));
        let text = date::format(pattern.ok_or_else(|| Fault::java(&format!("%t{field}")))?, millis)?;
        Ok(if field == 'p' { text.to_lowercase() } else { text })
    }
}

/// A number as a mantissa with one digit before the point and `places` after it, and a power of ten.
fn significant(magnitude: &BigDecimal, places: usize) -> (BigDecimal, i64) {
    if magnitude.is_zero() {
        return (BigDecimal::zero(), 0);
    }
    let rounded = magnitude.with_precision_round(NonZeroU64::MIN.saturating_add(places as u64), RoundingMode::HalfUp);
    let fraction = rounded.digits() as i64 - 1;
    let (digits, scale) = rounded.into_bigint_and_scale();
    (BigDecimal::new(digits, fraction), fraction - scale)
}
