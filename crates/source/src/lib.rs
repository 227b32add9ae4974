//! Java source as text, whether it compiles or not: its [`JavaTokens`], its [`outline`], and a
//! [`RepairedSource`] without the parts that the compiler refuses. This crate is internal to
//! Tiltyard, and may change in any release.

mod fence;
mod members;
mod outline;
mod repair;
mod tokens;

pub use fence::without_markdown;
pub use outline::{Outline, outline};
pub use repair::{CompilerError, RepairedSource};
pub use tokens::JavaTokens;
