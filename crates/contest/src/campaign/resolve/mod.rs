//! Step 2, resolve: finding a campaign's JDKs, subjects and tools on this machine.

mod benchmarks;
mod campaign;
mod jdks;
mod measurers;
mod resolver;
mod single_tool;
mod stored_suites;
mod subject;
mod tool;

pub use benchmarks::ResolvedBenchmark;
pub use campaign::{Jobs, ResolvedCampaign, RunKey};
pub use measurers::Measurers;
pub(crate) use single_tool::resolve_for_audit;
pub use single_tool::{SingleTool, is_campaign_file, read_benchmarks, tool_of_file};
pub use stored_suites::StoredSuites;
pub use tool::{ResolvedTool, SuiteSource};
