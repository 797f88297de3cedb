//! The methods that Java has and motet lacks. Calling one is no fault of the program.

use motet_model::{Store, ecore};

use super::ecore::is_generated;
use super::lookup::{Receiver, named};
use super::native;
use super::reflection::as_object;
use crate::Value;
use crate::library::shared::has_operation;

const OF_OBJECT: &str = "getClass notify notifyAll wait";
const OF_STRING: &str = "chars codePointBefore codePoints copyValueOf describeConstable getChars lines \
    offsetByCodePoints stripIndent transform translateEscapes";
/// Static, but Java lets them be called on an instance.
const OF_BOX: &str = "bitCount compare compareUnsigned decode describeConstable digit forDigit getNumericValue getType \
    highestOneBit isAlphabetic isDigit isFinite isLetter isLetterOrDigit isLowerCase isUpperCase isWhitespace \
    logicalAnd logicalOr logicalXor lowestOneBit numberOfLeadingZeros numberOfTrailingZeros parseBoolean parseDouble \
    parseFloat parseInt parseLong reverse rotateLeft rotateRight signum toBinaryString toHexString toLowerCase \
    toOctalString toUnsignedString toUpperCase valueOf";
const OF_BIG_NUMBER: &str = "and andNot bitCount bitLength clearBit divide divideAndRemainder divideToIntegralValue \
    flipBit gcd intValueExact isProbablePrime longValueExact max min mod modInverse modPow movePointLeft \
    movePointRight nextProbablePrime not or plus pow round scaleByPowerOfTen setBit setScale shiftLeft shiftRight \
    sqrt testBit toBigIntegerExact toByteArray toEngineeringString ulp unscaledValue valueOf xor";
const OF_DATE: &str = "getTimezoneOffset setDate setHours setMinutes setMonth setSeconds setTime setYear toGMTString \
    toInstant toLocaleString";
const OF_E_OBJECT: &str = "eAdapters eBaseStructuralFeatureID eContainerFeatureID eDeliver eDirectResource \
    eInternalContainer eInternalResource eInvoke eNotify eObjectForURIFragmentSegment eProxyURI eResolveProxy \
    eSetDeliver eSetProxyURI eSetting eURIFragmentSegment";
const OF_ECORE: &str = "convertToString create createFromString getContainerClass getFeatureType getOverride \
    isOverrideOf setDefaultValue setInstanceClass";

/// Whether the receiver may have a method of this name in Eclipse although [`call`](super::call) finds none.
pub fn exists(store: &Store, receiver: &Value, name: &str) -> bool {
    let among = |names: &str| names.split(' ').any(|known| known == name);
    let is_its_own = match receiver {
        Value::Null | Value::Invalid(_) => return false,
        Value::Str(_) => among(OF_STRING),
        Value::Bool(_) | Value::Char(_) | Value::Int(_) | Value::Long(_) | Value::Float(_) | Value::Double(_) => {
            among(OF_BOX)
        }
        Value::BigInt(_) | Value::BigDecimal(_) => among(OF_BIG_NUMBER),
        Value::Date(_) => among(OF_DATE),
        Value::Native(native) => {
            let is_emulated =
                |(receiver, _)| matches!(receiver, Receiver::Native(class) if class == native.class_name());
            native::is_partial(receiver) && !named(name).any(is_emulated)
        }
        _ => as_object(store, receiver).is_some_and(|object| {
            let class = store.class(object);
            among(OF_E_OBJECT)
                || has_operation(store, object, name)
                || if class.package == ecore::PACKAGE_ID {
                    among(OF_ECORE)
                } else {
                    is_generated(store, object) && ["get", "create"].iter().any(|verb| name.starts_with(verb))
                }
        }),
    };
    is_its_own || among(OF_OBJECT)
}
