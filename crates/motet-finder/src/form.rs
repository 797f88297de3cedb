//! How the values of programs are held as integers and strings.

use ecow::EcoString;
use motet_ir::Value;
use motet_model::DataKind;

/// The value of a [`Term`](crate::Term).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(i128),
    Text(EcoString),
}

impl Scalar {
    pub(crate) fn int(&self) -> i128 {
        if let Scalar::Int(number) = self { *number } else { 0 }
    }

    pub(crate) fn text(&self) -> &str {
        if let Scalar::Text(text) = self { text } else { "" }
    }
}

/// The kind of value that a term stands for. A real number is held as its rank among all numbers of its precision,
/// so reals compare as integers do. NaN has no rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Int,
    Long,
    BigInt,
    Float,
    Double,
    /// Ranked as a `Double`.
    Decimal,
    Date,
    Char,
    Text,
}

impl Form {
    pub fn of(value: &Value) -> Option<(Form, Scalar)> {
        let int = |form, number: i128| Some((form, Scalar::Int(number)));
        match value {
            Value::Str(text) => Some((Form::Text, Scalar::Text(text.clone()))),
            Value::Int(number) => int(Form::Int, (*number).into()),
            Value::Long(number) => int(Form::Long, (*number).into()),
            Value::BigInt(number) => {
                int(Form::BigInt, i128::try_from(number.as_ref()).ok().filter(|n| n.unsigned_abs() < 1 << 100)?)
            }
            Value::Date(millis) => int(Form::Date, (*millis).into()),
            Value::Char(unit) => int(Form::Char, (*unit).into()),
            Value::Float(number) => int(Form::Float, Form::Float.rank((*number).into())?),
            Value::Double(number) => int(Form::Double, Form::Double.rank(*number)?),
            Value::BigDecimal(_) => int(Form::Decimal, Form::Decimal.rank(value.as_f64()?)?),
            _ => None,
        }
    }

    /// The form of a data type's values, with the least and the greatest that a search tries.
    pub(crate) fn of_kind(kind: DataKind) -> Option<(Form, i128, i128)> {
        let signed = |form, bits: u32| Some((form, -(1 << (bits - 1)), (1 << (bits - 1)) - 1));
        let real = |form: Form, most| form.rank(most).map(|rank| (form, -rank, rank));
        match kind {
            DataKind::Byte => signed(Form::Int, 8),
            DataKind::Short => signed(Form::Int, 16),
            DataKind::Int => signed(Form::Int, 32),
            DataKind::Long => signed(Form::Long, 64),
            DataKind::BigInt => signed(Form::BigInt, 72),
            DataKind::Float => real(Form::Float, f64::INFINITY),
            DataKind::Double => real(Form::Double, f64::INFINITY),
            DataKind::BigDecimal => real(Form::Decimal, f64::MAX),
            DataKind::Date => signed(Form::Date, 44),
            DataKind::Char => Some((Form::Char, 0, u16::MAX.into())),
            DataKind::String => Some((Form::Text, 0, 0)),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Form::Int | Form::Long | Form::BigInt)
    }

    pub fn is_real(self) -> bool {
        matches!(self, Form::Float | Form::Double | Form::Decimal)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_real()
    }

    /// The rank of the real of this precision that is nearest to `number`.
    pub fn rank(self, number: f64) -> Option<i128> {
        let size: i128 =
            if self == Form::Float { (number.abs() as f32).to_bits().into() } else { number.abs().to_bits().into() };
        (!number.is_nan()).then_some(if number < 0.0 { -size } else { size })
    }

    /// The real with this rank.
    pub fn real(self, rank: i128) -> f64 {
        let size = if self == Form::Float {
            f32::from_bits(rank.unsigned_abs() as u32).into()
        } else {
            f64::from_bits(rank.unsigned_abs() as u64)
        };
        if rank < 0 { -size } else { size }
    }

    pub fn value(self, scalar: &Scalar) -> Value {
        let number = scalar.int();
        match self {
            Form::Text => scalar.text().into(),
            Form::Int => Value::Int(number as i32),
            Form::Long => Value::Long(number as i64),
            Form::BigInt => num_bigint::BigInt::from(number).into(),
            Form::Float => Value::Float(self.real(number) as f32),
            Form::Double => Value::Double(self.real(number)),
            Form::Decimal => Value::Double(self.real(number)).to_decimal().into(),
            Form::Date => Value::Date(number as i64),
            Form::Char => Value::Char(number as u16),
        }
    }
}
