//! Java source as text, whether it compiles or not: its [`JavaTokens`], its [`outline`], its
//! [`Methods`], the [`edits`] that mutants stand for, and a [`RepairedSource`] without the parts that
//! the compiler refuses. This crate is internal to Tiltyard, and may change in any release.

mod conditions;
mod edits;
mod fence;
mod members;
mod methods;
mod outline;
mod repair;
mod tokens;

pub use edits::{Edit, edits};
pub use fence::without_markdown;
pub use methods::Methods;
pub use outline::{Outline, outline};
pub use repair::{CompilerError, RepairedSource};
pub use tokens::JavaTokens;
