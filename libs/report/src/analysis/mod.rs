//! The answer of `analyze`.

mod brief;
mod fold;
mod guided;
pub mod json;
pub mod judge;
pub mod text;
