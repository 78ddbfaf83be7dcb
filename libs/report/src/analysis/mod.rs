//! The answer of `analyze`.

mod guided;
pub mod json;
pub mod text;
