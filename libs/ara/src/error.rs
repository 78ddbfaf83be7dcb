use std::fmt;

use serde::{Deserialize, Serialize};

/// Stands for the edit id in text that is logged or stored.
const HIDDEN_ID: &str = "/audits/{edit}";

pub(crate) fn is_id_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidArgument,
    NotFound,
    Unauthenticated,
    /// Ara understood and said no: another account's audit, or one too incomplete to publish.
    Refused,
    /// A 5xx, or no usable answer.
    Unavailable,
}

/// `Display` is for the caller and may quote their edit id. Log `Debug` or [`Error::redacted`], which do not.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    #[serde(skip)]
    pub(crate) timed_out: bool,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), status: None, timed_out: false }
    }

    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub fn unauthenticated(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unauthenticated, message)
    }

    pub fn unavailable(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The HTTP status, if Ara answered.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// The same error with no edit id in its text.
    pub fn redacted(&self) -> Self {
        let mut parts = self.message.split("/audits/");
        let mut message = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            message += HIDDEN_ID;
            message += part.strip_prefix("{edit}").unwrap_or(part).trim_start_matches(is_id_char);
        }
        Self { message, ..self.clone() }
    }

    pub(crate) fn unredacted(&self, edit_id: &str) -> Self {
        Self { message: self.message.replace(HIDDEN_ID, &format!("/audits/{edit_id}")), ..self.clone() }
    }

    pub(crate) fn with_status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Adds a line, which leaves the start that scripts match on as it is.
    pub(crate) fn then(self, line: impl fmt::Display) -> Self {
        Self { message: format!("{}\n{line}", self.message), ..self }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {:?}", self.kind, self.redacted().message)
    }
}
