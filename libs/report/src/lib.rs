//! Results as people and programs read them.

mod guided;
pub mod json;
pub mod scan;
pub mod text;
