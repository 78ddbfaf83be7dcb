//! Why a link is not followed.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Skip {
    #[error("not an http or https address")]
    NotWeb,
    #[error("on another origin")]
    OtherOrigin,
    #[error("longer than 8 KB")]
    TooLong,
    #[error("left out by the include and exclude patterns")]
    OutOfScope,
    #[error("{0}, not a web page")]
    NotAPage(&'static str),
    #[error("looks like a log-out link")]
    LogsOut,
    #[error("looks like a link that changes or deletes something")]
    Destructive,
    #[error("asks for a confirmation")]
    Confirms,
    #[error("is sent with another method than GET")]
    HasMethod,
    #[error("a button leads there, and may act: if it is only a page, list it")]
    Scripted,
    #[error("marked nofollow")]
    NoFollow,
    #[error("forbidden by robots.txt")]
    Robots,
    #[error("its path repeats itself, as in an endless chain of relative links")]
    Repeats,
}
