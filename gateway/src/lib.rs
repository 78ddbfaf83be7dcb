//! The service layer and two of its faces, MCP and gRPC. The command line is the third.
//!
//! A face talks to an [`Api`]: this process's own [`Service`], a [`Remote`] farm, or a [`Split`]
//! of the two. Validation and behaviour exist once, behind it.

mod api;
pub mod auth;
mod caller;
mod findings;
mod grpc;
mod limits;
mod listener;
pub mod mcp;
mod organisation;
mod remote;
mod screenshots;
mod server;
mod service;
mod split;
mod validate;
mod watch;

pub use api::Api;
pub use caller::Caller;
pub use limits::Limits;
pub use organisation::{DEFAULT_ORGANISATION, OrganisationSettings, check_organisation_name};
pub use remote::Remote;
pub use screenshots::Screenshots;
pub use server::Gateway;
pub use service::Service;
pub use split::{IsLocal, Split};
pub use validate::{page_url, preset};
