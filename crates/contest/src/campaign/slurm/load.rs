//! What a campaign has left for Slurm to do, and what each part needs of a node.

use std::collections::HashSet;

use tiltyard_driver::Late;

use super::layout::{Lane, Piece, START};
use super::limits::Limits;
use super::queue::Queue;
use super::submission::Work;
use crate::campaign::Problems;
use crate::campaign::agenda::{Agenda, Cell};
use crate::campaign::contestant::Contestant;
use crate::campaign::field::Field;

/// Beside a tool's limit or a measuring JVM: the harness and its services.
const OWN_BYTES: u64 = 1 << 30;
/// Seconds around a run, for getting ready and for carrying it home.
const AROUND: u64 = 5;
/// No limit bounds a measurement, so its tasks ask for this many times the usual, and an hour.
const MEASURING_SLACK: u64 = 4;

/// What the tasks of one lane ask for.
#[derive(Debug, Clone)]
pub(super) struct Needs {
    pub(super) label: String,
    pub(super) work: Work,
    pub(super) cores: usize,
    pub(super) memory_bytes: u64,
    pub(super) gpus: usize,
    pub(super) partition: Option<String>,
    /// The only ones that its jobs get.
    pub(super) secrets: Vec<String>,
}

pub(super) struct Load {
    pub(super) lanes: Vec<Lane>,
    /// For each lane.
    pub(super) needs: Vec<Needs>,
    /// In the agenda's order, so any first part of them can be done without the rest.
    pub(super) pieces: Vec<Piece>,
}

impl Needs {
    pub(super) fn plain(label: &str, work: Work, memory_bytes: u64, field: &Field<'_>) -> Self {
        let named = field.campaign.slurm.partition.as_ref();
        Self {
            label: label.into(),
            cores: 1,
            gpus: 0,
            partition: named
                .map(|name| name.value.clone())
                .or_else(|| std::env::var("SBATCH_PARTITION").ok()),
            secrets: Vec::new(),
            work,
            memory_bytes,
        }
    }

    /// The seconds that its jobs may take at most.
    pub(super) fn longest(&self, field: &Field<'_>, limits: &Limits) -> Option<u64> {
        let of_partition = limits.longest(self.partition.as_deref());
        of_partition
            .into_iter()
            .chain(field.campaign.slurm.time_limit)
            .min()
    }
}

impl Load {
    /// The runs that are neither finished nor queued. One that no job can hold goes to `problems`.
    pub(super) fn of(
        field: &Field<'_>,
        agenda: &Agenda<'_>,
        queue: &Queue,
        limits: &Limits,
        problems: &Problems,
    ) -> Self {
        let (mut load, lane_of) = Self::with_lanes(field, limits);
        let [generating, measuring] =
            [Work::Generate, Work::Measure].map(|work| queue.cells(work, field));
        let usual = field.campaign.slurm.measure_time;
        let lane = load.lanes.len() - 1;
        let measure = |cell: Cell| Piece {
            cells: vec![cell],
            worst: MEASURING_SLACK * usual,
            lane,
            usual,
        };
        let mut fresh = HashSet::new();
        for mut wave in agenda.waves(1) {
            for cells in wave.generate.values_mut() {
                // A task that is queued will skip a run whose source was lost.
                cells.retain(|cell| {
                    !generating.contains(cell)
                        || field
                            .given(cell)
                            .is_some_and(|source| fresh.contains(&source))
                });
                fresh.extend(cells.iter().copied());
                for cells in field.processes(cells) {
                    let piece = load.generating(cells, lane_of.as_slice(), field, problems);
                    let measured = Vec::from_iter(piece.cells.iter().copied().map(measure));
                    load.pieces.extend([piece].into_iter().chain(measured));
                }
            }
            wave.measure
                .retain(|cell| !fresh.contains(cell) && !measuring.contains(cell));
            load.pieces.extend(wave.measure.into_iter().map(measure));
        }
        load
    }

    /// With each tool's lane. Tools that need nothing special share one, and so the nodes too.
    fn with_lanes(field: &Field<'_>, limits: &Limits) -> (Self, Vec<usize>) {
        let campaign = field.campaign;
        let tools = &field.contestants;
        let mut lanes = Vec::new();
        let mut needs = Vec::new();
        let mut lane_of = vec![0; tools.len()];
        let kind = |&place: &usize| {
            let stage = tools[place].tool.stage;
            let terms = &tools[place].tool.terms;
            let is_special =
                terms.max_parallel.is_some() || terms.gpus > 0 || !terms.secrets.is_empty();
            (stage, is_special.then_some(place))
        };
        let mut order = Vec::from_iter(0..tools.len());
        order.sort_by_key(kind);
        for alike in order.chunk_by(|a, b| kind(a) == kind(b)) {
            let tool = tools[alike[0]].tool;
            let terms = &tool.terms;
            let memory = tool.terms.limits.memory_bytes.unwrap_or(0);
            let mut own = Needs::plain(
                "generate",
                Work::Generate,
                memory.saturating_add(OWN_BYTES),
                field,
            );
            own.cores = terms.cores.get();
            own.gpus = terms.gpus;
            own.secrets = terms.secrets.clone();
            if kind(&alike[0]).1.is_some() {
                own.label += &format!("-{:.40}", tool.name);
            }
            if let Some(partition) = campaign
                .slurm
                .gpu_partition
                .as_ref()
                .filter(|_| own.gpus > 0)
            {
                own.partition = Some(partition.value.clone());
            }
            alike.iter().for_each(|&place| lane_of[place] = lanes.len());
            lanes.push(Lane {
                phase: tool.stage,
                most_parallel: terms.max_parallel.map(usize::from),
                longest: own.longest(field, limits),
                slack: budgets_allowed(terms.late),
                spare: 5 * START,
            });
            needs.push(own);
        }
        let memory = campaign.measure.bytes_per_job() + 2 * OWN_BYTES;
        let measuring = Needs::plain("measure", Work::Measure, memory, field);
        lanes.push(Lane {
            phase: usize::MAX,
            most_parallel: None,
            longest: measuring.longest(field, limits),
            slack: MEASURING_SLACK,
            spare: 3600,
        });
        needs.push(measuring);
        (
            Self {
                lanes,
                needs,
                pieces: Vec::new(),
            },
            lane_of,
        )
    }

    fn generating(
        &self,
        cells: Vec<Cell>,
        lane_of: &[usize],
        field: &Field<'_>,
        problems: &Problems,
    ) -> Piece {
        let first = cells[0];
        let count = cells.len() as u64;
        let contestant @ Contestant { tool, .. } = &field.contestants[first.tool];
        let lane = lane_of[first.tool];
        if contestant.driven().is_none() {
            return Piece {
                lane,
                cells,
                usual: 1,
                worst: START,
            };
        }
        let budgets = count * u64::from(first.budget);
        let allowed = budgets * budgets_allowed(tool.terms.late);
        if let Some(longest) = self.lanes[lane]
            .longest
            .filter(|&longest| allowed + START > longest)
        {
            let name = &tool.name;
            let needed = allowed + START;
            problems.add(tool.driver.line, format_args!(
                "a run of `{name}` may need {needed} s, and a job gets {longest} s at most; name another `partition` in [slurm], raise its `time_limit`, or lower the budget"
            ));
        }
        Piece {
            usual: budgets + count * AROUND,
            worst: allowed + count * AROUND + tool.terms.preparation_limit.as_secs(),
            lane,
            cells,
        }
    }
}

fn budgets_allowed(late: Late) -> u64 {
    if late == Late::Ignore { 1 } else { 2 }
}
