//! Step 3, plan: comparing a campaign with its results folder, and working out which runs are left.

mod campaign_plan;
mod changes;
mod kept_benchmarks;
mod manifest;
mod migrate;
mod open_runs;
mod outdated;
mod redo;

pub use campaign_plan::{CampaignPlan, PlanInputs};
pub(crate) use kept_benchmarks::read as kept_benchmarks;
pub use manifest::{benchmark_facts, tool_facts};
pub use open_runs::{OpenRuns, Wave};
