//! What can go wrong, in terms that a client can act on.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{import, methods, store, trackers};

/// Stable, for programs to tell errors apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// A parameter or the body is missing, unknown or of the wrong type.
    MalformedRequest,
    /// There is no key, or it is not valid.
    Unauthorized,
    /// The key's role does not allow this.
    Forbidden,
    NotFound,
    MethodNotAllowed,
    NameTaken,
    /// Models or kept forecasts depend on the dataset.
    DatasetInUse,
    /// The model's training has not ended, or ended without a model.
    ModelNotReady,
    /// The job cannot be cancelled, since it has ended.
    JobEnded,
    /// A stated limit was passed.
    TooLarge,
    /// The body did not arrive in time.
    TooSlow,
    /// Too many keys have failed, or this key has passed its rate.
    RateLimited,
    /// A queue is full, or too many uploads are under way. Try again.
    Busy,
    /// The `Idempotency-Key` was sent before, with another request.
    IdempotencyKeyReused,
    UnreadableFile,
    /// The input can be read in two ways; the detail says what settles it.
    Ambiguous,
    /// A later file seems to be about other work than its dataset. `confirm=true` adds it all the same.
    UnrelatedFile,
    /// No column or feature has that name.
    UnknownName,
    InvalidValue,
    /// The method cannot learn from this history.
    Unlearnable,
    /// The model's method cannot answer this question.
    Unanswerable,
    /// A tracker cannot be reached, or refused a request.
    TrackerFailed,
    Internal,
    /// The database cannot be reached. Try again.
    Unavailable,
    /// The database's disk is full. Nothing was changed.
    DiskFull,
}

/// A refusal. Its detail names the parameter, row or column, and the mend.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    pub detail: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Error {
        Error { code: self, detail: detail.into() }
    }
}

impl Error {
    /// The cause goes to the log only: it may hold what a client must not see.
    pub fn internal(cause: &impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::Internal.because("something went wrong in the service; its log has the cause")
    }

    pub fn unavailable(cause: &impl Display) -> Self {
        tracing::warn!(%cause, "the database is unavailable");
        Self::cut_off()
    }

    pub(super) fn cut_off() -> Self {
        Code::Unavailable.because("the database cannot be reached; try again shortly")
    }

    /// Says where in the request the fault lies.
    pub fn at(self, place: impl Display) -> Self {
        self.code.because(format!("{place}: {}", self.detail))
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::NameTaken => Code::NameTaken.because("that name is taken; choose another"),
            store::Error::Gone => Code::NotFound.because("the dataset was deleted while this request ran"),
            store::Error::Unavailable(cause) => Self::unavailable(&cause),
            store::Error::Full(cause) => {
                tracing::error!(%cause, "the database cannot write to its disk");
                Code::DiskFull
                    .because("the database's disk is full, or cannot be written to; free some space, and try again")
            }
            cause => Self::internal(&cause),
        }
    }
}

impl From<import::Error> for Error {
    fn from(error: import::Error) -> Self {
        let code = match error {
            import::Error::Unreadable(_) => Code::UnreadableFile,
            import::Error::Ambiguous(_) => Code::Ambiguous,
            import::Error::UnknownName(_) => Code::UnknownName,
            import::Error::Invalid(_) => Code::InvalidValue,
            import::Error::TooLarge(_) => Code::TooLarge,
        };
        code.because(error.to_string())
    }
}

impl From<trackers::Error> for Error {
    fn from(error: trackers::Error) -> Self {
        Code::TrackerFailed.because(error.detail)
    }
}

impl From<methods::Unlearnable> for Error {
    fn from(error: methods::Unlearnable) -> Self {
        Code::Unlearnable.because(error.to_string())
    }
}
