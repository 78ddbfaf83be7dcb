//! The `a11yfarm.v1` protocol: requests, findings, stored records and the one failure enum.

pub mod conditions;
pub mod contract;
pub mod entry;
mod failure;
mod gap;
mod job;
pub mod json;
pub mod keys;
mod locale;
mod observation;
pub mod options;
mod vocabulary;

pub use generated::*;
pub use job::closed_widgets_notice;
pub use locale::{Locale, Text};
pub use vocabulary::*;

mod generated {
    tonic::include_proto!("a11yfarm.v1");
}

/// The public API's descriptors, for gRPC reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("api");

/// The version that this release writes in stored records, and the highest that it reads.
pub const FORMAT_VERSION: u32 = 1;

pub type Result<T, E = Failure> = std::result::Result<T, E>;
pub use observation::ViewKind;
