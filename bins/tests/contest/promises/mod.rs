//! What a release has offered keeps working, and what it has stored keeps opening.

mod flags;
mod interrupted;
mod programs;
pub(crate) mod stored;

pub(crate) use stored::stored;
