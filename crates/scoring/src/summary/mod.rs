//! The table that papers print: each tool's mean rates, by budget and by class, with tests on them.

mod means;
mod measure;

pub use means::{ClassSummary, Figures, MeasureTest, Summary, ToolSummary};
pub use measure::{Measure, TestCounts};
