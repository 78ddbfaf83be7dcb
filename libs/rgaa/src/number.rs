use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// Above this, a JavaScript client cannot tell one whole number from the next.
const LARGEST: f64 = 9_007_199_254_740_991.0;

/// A whole number in a tool's arguments. Its schema type is `number`, so `3.0` is as good as `3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Whole(#[schemars(with = "serde_json::Number")] pub u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        match number.as_f64() {
            Some(value) if value.fract() == 0.0 && (0.0..=LARGEST).contains(&value) => Ok(Self(value as u64)),
            _ => Err(D::Error::custom(format!("expected a whole number from 0, got {number}"))),
        }
    }
}
