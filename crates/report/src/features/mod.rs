//! The map of language features against tools, with the lines behind each verdict.

mod chart;
mod html;
mod map;

pub use self::map::{Feature, FeatureMap, Listing, SourceLine, ToolColumn, ToolResult};
