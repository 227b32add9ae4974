//! What `tiltyard measure` found, as text, as JSON and as a page.

mod html;
mod json;
mod tables;
mod text;

pub use html::page;
pub use json::json;
pub use text::text;
