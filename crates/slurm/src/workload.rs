//! What a campaign has left for Slurm to do, and what each part needs of a node.

use std::collections::HashSet;

use tiltyard_contest::campaign::config::SlurmConfig;
use tiltyard_contest::campaign::plan::OpenRuns;
use tiltyard_contest::campaign::resolve::{ResolvedCampaign, RunKey};
use tiltyard_results::submission::JobKind;

use crate::cluster_limits::ClusterLimits;
use crate::packing::{START_SECONDS, WorkClass, WorkItem};
use crate::queue::LiveJobs;

/// The memory of Tiltyard and its services, beside that of a tool or a measuring JVM.
const OWN_BYTES: u64 = 1 << 30;
/// The time around a run, for getting ready and for uploading it.
const OVERHEAD_SECONDS: u64 = 5;
/// No limit bounds a measurement, so its tasks ask for this many times the usual, and an hour.
const MEASURING_SLACK: u64 = 4;

/// What the tasks of one class of work ask for.
#[derive(Debug, Clone)]
pub(crate) struct NodeNeeds {
    /// Part of the jobs' names.
    pub(crate) label: String,
    pub(crate) kind: JobKind,
    pub(crate) cores: usize,
    pub(crate) memory_bytes: u64,
    pub(crate) gpus: usize,
    pub(crate) partition: Option<String>,
    /// The only secrets that its jobs get.
    pub(crate) secrets: Vec<String>,
}

pub(crate) struct Workload {
    /// The classes of tools, and last the class of measuring.
    pub(crate) classes: Vec<WorkClass>,
    /// For each class.
    pub(crate) needs: Vec<NodeNeeds>,
    /// In the campaign's order, so any first part of them can be done without the rest.
    pub(crate) items: Vec<WorkItem>,
    /// For each tool, the index of its class.
    class_of: Vec<usize>,
}

impl NodeNeeds {
    /// One core, and no GPU or secret.
    pub(crate) fn plain(
        label: &str,
        kind: JobKind,
        memory_bytes: u64,
        settings: &SlurmConfig,
    ) -> Self {
        let named = settings.partition.as_ref().map(|name| name.value.clone());
        Self {
            label: label.into(),
            cores: 1,
            gpus: 0,
            partition: named.or_else(|| std::env::var("SBATCH_PARTITION").ok()),
            secrets: Vec::new(),
            kind,
            memory_bytes,
        }
    }

    /// The seconds that its jobs may take at most.
    pub(crate) fn longest(&self, settings: &SlurmConfig, limits: &ClusterLimits) -> Option<u64> {
        let of_partition = limits.longest(self.partition.as_deref());
        of_partition.into_iter().chain(settings.time_limit).min()
    }
}

impl Workload {
    /// The runs that are neither finished nor queued. One that no job can hold is added to the
    /// campaign's problems.
    pub(crate) fn of(
        campaign: &ResolvedCampaign,
        open_runs: &OpenRuns<'_>,
        queue: &LiveJobs,
        limits: &ClusterLimits,
    ) -> Self {
        let mut workload = Self::with_classes(campaign, limits);
        let queued_to_generate = queue.keys(JobKind::Generate, campaign);
        let queued_to_measure = queue.keys(JobKind::Measure, campaign);
        let usual = campaign.config.slurm.measure_time;
        let class = workload.classes.len() - 1;
        let measuring = |key: RunKey| WorkItem {
            keys: vec![key],
            worst: MEASURING_SLACK * usual,
            class,
            usual,
        };
        let mut added = HashSet::new();
        for mut wave in open_runs.waves(1) {
            for keys in wave.generate.values_mut() {
                // A queued task will skip a run whose source was lost, so that run is added again.
                keys.retain(|key| {
                    let has_new_source =
                        campaign.given_to(key).is_some_and(|it| added.contains(&it));
                    !queued_to_generate.contains(key) || has_new_source
                });
                added.extend(keys.iter().copied());
                for group in campaign.group_by_process(keys) {
                    let item = workload.generating(group.clone(), campaign);
                    workload.items.push(item);
                    workload.items.extend(group.into_iter().map(measuring));
                }
            }
            let is_open = |key: &RunKey| !added.contains(key) && !queued_to_measure.contains(key);
            let open = wave.measure.into_iter().filter(is_open);
            workload.items.extend(open.map(measuring));
        }
        workload
    }

    /// One without items. The tools of a stage that need nothing special share a class, and so the nodes too.
    fn with_classes(campaign: &ResolvedCampaign, limits: &ClusterLimits) -> Self {
        let slurm = &campaign.config.slurm;
        let tools = &campaign.tools;
        let mut workload = Self {
            classes: Vec::new(),
            needs: Vec::new(),
            items: Vec::new(),
            class_of: vec![0; tools.len()],
        };
        let is_special = |index: usize| {
            let settings = &tools[index].config.settings;
            settings.max_parallel.is_some() || settings.gpus > 0 || !settings.secrets.is_empty()
        };
        let stage = |index: usize| tools[index].config.stage;
        let class_key = |&index: &usize| (stage(index), is_special(index).then_some(index));
        let mut indexes = Vec::from_iter(0..tools.len());
        indexes.sort_by_key(class_key);
        for alike in indexes.chunk_by(|a, b| class_key(a) == class_key(b)) {
            let tool = &tools[alike[0]].config;
            let settings = &tool.settings;
            let memory = OWN_BYTES.saturating_add(settings.limits.memory_bytes.unwrap_or(0));
            let mut needs = NodeNeeds {
                cores: settings.cores.get(),
                gpus: settings.gpus,
                secrets: settings.secrets.clone(),
                ..NodeNeeds::plain("generate", JobKind::Generate, memory, slurm)
            };
            if is_special(alike[0]) {
                needs.label += &format!("-{:.40}", tool.name);
            }
            if needs.gpus > 0
                && let Some(partition) = &slurm.gpu_partition
            {
                needs.partition = Some(partition.value.clone());
            }
            for &index in alike {
                workload.class_of[index] = workload.classes.len();
            }
            workload.classes.push(WorkClass {
                phase: tool.stage,
                most_parallel: settings.max_parallel.map(usize::from),
                longest: needs.longest(slurm, limits),
                slack: settings.late.budgets_allowed().into(),
                spare: 5 * START_SECONDS,
            });
            workload.needs.push(needs);
        }
        let memory = campaign.config.measure.bytes_per_job() + 2 * OWN_BYTES;
        let needs = NodeNeeds::plain("measure", JobKind::Measure, memory, slurm);
        workload.classes.push(WorkClass {
            phase: usize::MAX,
            most_parallel: None,
            longest: needs.longest(slurm, limits),
            slack: MEASURING_SLACK,
            spare: 3600,
        });
        workload.needs.push(needs);
        workload
    }

    /// The item for the runs that one process of a tool makes.
    fn generating(&self, keys: Vec<RunKey>, campaign: &ResolvedCampaign) -> WorkItem {
        let first = keys[0];
        let class = self.class_of[first.tool];
        if campaign.tools[first.tool].driven().is_none() {
            return WorkItem {
                class,
                keys,
                usual: 1,
                worst: START_SECONDS,
            };
        }
        let tool = &campaign.tools[first.tool].config;
        let count = keys.len() as u64;
        let budgets = count * u64::from(first.budget);
        let allowed = budgets * u64::from(tool.settings.late.budgets_allowed());
        let needed = allowed + START_SECONDS;
        if let Some(longest) = self.classes[class].longest.filter(|&it| needed > it) {
            campaign.config.problems.add(tool.line(), format_args!(
                "a run of `{}` may need {needed} s, and a job gets {longest} s at most; name another `partition` in [slurm], raise its `time_limit`, or lower the budget",
                tool.name
            ));
        }
        WorkItem {
            usual: budgets + count * OVERHEAD_SECONDS,
            worst: allowed + count * OVERHEAD_SECONDS + tool.settings.preparation_limit.as_secs(),
            class,
            keys,
        }
    }
}
