//! How the fast engine gives up a shortcut and falls back on a slower way to run the tests.

use crate::Error;

/// Why a forked run gave no result.
pub(super) enum ForkError {
    /// A slower way may still work. The reason is counted in `Measurement::fallbacks`.
    Fallback(String),
    /// No other way of running the tests would avoid this error.
    Fatal(Error),
}

impl From<Error> for ForkError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) fn fall_back<T>(reason: impl Into<String>) -> Result<T, ForkError> {
    Err(ForkError::Fallback(reason.into()))
}
