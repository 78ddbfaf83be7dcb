//! Reads what this release or another has stored.

use a11yfarm_proto::{FORMAT_VERSION, Failure, FailureCode, Result};

/// Decodes a stored record, unless a later release wrote it in a form that this one would misread.
pub fn decode<T: prost::Message + Default>(bytes: &[u8], format_version: fn(&T) -> u32) -> Result<T> {
    match T::decode(bytes) {
        Ok(record) if format_version(&record) <= FORMAT_VERSION => Ok(record),
        Ok(_) => Err(too_new()),
        Err(error) => Err(FailureCode::Internal.because(format!("A stored record is damaged: {error}."))),
    }
}

pub fn too_new() -> Failure {
    FailureCode::Unavailable.because("This record was written by a newer a11yfarm. Upgrade this process.")
}
