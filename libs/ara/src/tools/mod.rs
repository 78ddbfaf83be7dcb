//! The Ara and RGAA tools: a function each, and one table for whatever serves them.
//! Names and shapes, French ones included, are those that scripts written for ara-rgaa-mcp rely on.

pub mod audits;
pub mod compare;
pub mod pages;
pub mod reads;
pub mod results;
mod schema;
pub mod sheet;
mod statement;
mod table;

use a11yfarm_rgaa::{Official, Whole};
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::table::{INSTRUCTIONS, Tool, all, call};
use crate::{Account, Audit, Client, Error, Result, batch::BatchRunner};

/// What one call may use.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// With this caller's credentials.
    pub client: &'a Client,
    /// The local user's account; none on a farm.
    pub account: Option<&'a Account>,
    pub official: Option<&'a Official>,
    pub runner: &'a dyn BatchRunner,
    pub followers: &'a dyn Followers,
    /// The characters that an answer should keep within. A list that is given no limit then gets the one that fits.
    pub room: Option<usize>,
}

/// What is kept about an audit outside Ara.
#[async_trait]
pub trait Followers: Send + Sync {
    async fn follow_duplicate(&self, client: &Client, source: &Audit, copy: &Audit) -> Result<()>;
}

/// Reads a tool's arguments. The error names the field at fault.
pub fn parse_arguments<T: DeserializeOwned>(arguments: &Value) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| match error.path().iter().next() {
        Some(_) => Error::invalid(format!("Invalid argument `{}`: {}", error.path(), error.inner())),
        None => Error::invalid(format!("Invalid arguments: {}", error.inner())),
    })
}

/// A count that must lie within the bounds that its schema states.
fn bounded(name: &str, value: Option<Whole>, min: usize, max: usize) -> Result<Option<usize>> {
    match value.map(|Whole(value)| usize::try_from(value).unwrap_or(usize::MAX)) {
        Some(value) if !(min..=max).contains(&value) => {
            Err(Error::invalid(format!("Invalid argument `{name}`: {value} is not between {min} and {max}")))
        }
        value => Ok(value),
    }
}
