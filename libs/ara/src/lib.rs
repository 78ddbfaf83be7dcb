//! Ara, DINUM's RGAA audit service: its HTTP client, credentials, rich text, result batches and tools.
//! Nothing here reads the environment, and nothing is logged with a token or an edit id.

mod account;
pub mod batch;
mod client;
mod door;
mod error;
mod ids;
mod login;
mod model;
pub mod rich_text;
mod routes;
mod token;
pub mod tools;

pub use account::{Account, AccountSettings, AccountStatus, Logout, Source};
pub use client::{Client, Credentials, DEFAULT_BASE_URL, MAX_BODY_BYTES, REQUEST_TIMEOUT};
pub use door::Door;
pub use error::{Error, ErrorKind, Result};
pub use ids::{ConsultId, EditId};
pub use login::Login;
pub use model::{Audit, CriterionResult, Environment, Item, Page};
pub use token::Token;
