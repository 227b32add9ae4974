//! Everything about one class, read from its runs' folders and packed for the page.
//!
//! The page unpacks a class only when it is looked at, so a large campaign opens at once.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::Serialize;
use tiltyard_results::metrics::Details;
use tiltyard_scoring::Block;

use super::Origin;
use super::class_code::{self, BlockCode, ClassCode};
use super::conditions::Conditions;
use super::faults::FaultEvidence;
use super::grid::{GridBlock, GridRun, RunGrid};
use super::overlap::{Overlap, OverlapCounts, PooledRuns};
use super::pack::pack;
use super::run_details::RunDetails;
use super::tool_tables::ToolUsage;
use crate::Error;
use crate::records::{KillingTests, Mutants, RunRecords, SourceText, Unreadable};

/// Sources and mutants stop at this many bytes, so that a page can still be sent by mail. So does the
/// code of the tests.
const CODE_BYTES: usize = 8_000_000;
/// This many classes are read in parallel between two checks of [`CODE_BYTES`].
const BATCH: usize = 64;

/// What the page shows of one class.
#[derive(Default)]
pub(super) struct ClassDetails {
    /// A packed [`BlockRuns`] for each block.
    pub(super) runs: String,
    /// Whether any run's lines or mutants are known.
    pub(super) has_code: bool,
    /// Its benchmark, if the runs list different mutants.
    pub(super) mutants_differ: Option<String>,
    /// A packed [`ClassCode`], if the page has room for it.
    pub(super) code: Option<String>,
    /// The packed code of the tests that kill its mutants, likewise.
    pub(super) tests: Option<String>,
    /// Whether some run met only a sample of its mutants.
    pub(super) is_sampled: bool,
    /// For each block that counts.
    pub(super) overlaps: Vec<Overlap>,
    /// For each tool.
    pub(super) usage: Vec<ToolUsage>,
    pub(super) conditions: Conditions,
    pub(super) faults: FaultEvidence,
    pub(super) unreadable: Unreadable,
}

/// The bytes that the page has left, for each kind of thing that may not fit.
#[derive(Clone, Copy)]
struct Room {
    code: Option<usize>,
    tests: Option<usize>,
}

/// The runs of one block by tool.
#[derive(Serialize)]
struct BlockRuns<'a> {
    cells: Vec<Vec<RunDetails<'a>>>,
    /// By the score, and then by each measure.
    views: Vec<BlockView<'a>>,
}

/// Each tool's values in a block, and the comparison of each pair of tools.
#[derive(Serialize)]
struct BlockView<'a> {
    values: Vec<&'a [f64]>,
    pairs: Vec<Pair>,
}

/// Two tools; A12 of the first and its magnitude; p by Holm in the block, and by Holm over the blocks.
type Pair = (usize, usize, f64, &'static str, Option<[f32; 2]>);

impl<'a> BlockView<'a> {
    fn of(view: Option<&'a Block>, grid: &RunGrid<'_>) -> Self {
        let pairs = grid.comparisons(view).map(|(a, b, pair)| {
            let p = pair
                .p
                .map(|p| [p.holm_in_block as f32, p.holm_over_blocks as f32]);
            (a, b, pair.effect.a12, pair.effect.magnitude.name(), p)
        });
        let cells = grid.cells(view).into_iter();
        Self {
            values: cells
                .map(|cell| cell.map_or(&[][..], |it| &it.scores))
                .collect(),
            pairs: pairs.collect(),
        }
    }
}

/// Collects a class's details while its runs are read one by one.
#[derive(Default)]
struct ClassReader<'a> {
    class: ClassDetails,
    mutants: Mutants,
    tests: KillingTests<'a>,
    /// The folder of a run whose coverage is measured.
    covered_run: Option<&'a Utf8Path>,
    executable: BTreeSet<u32>,
    lines_total: Option<usize>,
    /// The source folder that the first run names, and that run's folder.
    sources: Option<(Utf8PathBuf, &'a Utf8Path)>,
}

impl ClassDetails {
    pub(super) fn read_all(grid: &RunGrid<'_>, origin: &Origin) -> Result<Vec<Self>, Error> {
        let mut all = Vec::new();
        let mut room = Room {
            code: Some(CODE_BYTES),
            tests: Some(CODE_BYTES),
        };
        for batch in Vec::from_iter(grid.classes()).chunks(BATCH) {
            let read = |blocks: &&[GridBlock<'_>]| Self::read(blocks, grid, origin, room);
            for mut class in batch.par_iter().map(read).collect::<Result<Vec<_>, _>>()? {
                for (left, packed) in [
                    (&mut room.code, &mut class.code),
                    (&mut room.tests, &mut class.tests),
                ] {
                    *left =
                        left.and_then(|it| it.checked_sub(packed.as_ref().map_or(0, String::len)));
                    packed.take_if(|_| left.is_none());
                }
                all.push(class);
            }
        }
        Ok(all)
    }

    fn read(
        blocks: &[GridBlock<'_>],
        grid: &RunGrid<'_>,
        origin: &Origin,
        room: Room,
    ) -> Result<Self, Error> {
        let mut reader = ClassReader::default();
        reader.class.usage = vec![ToolUsage::default(); grid.tools.len()];
        let root = origin.path.canonicalize_utf8().unwrap_or_default();
        let mut runs = Vec::new();
        let mut pools = Vec::new();
        for block in blocks {
            let mut cells = Vec::new();
            let mut tools = Vec::new();
            for (tool, cell) in block.cells.iter().enumerate() {
                let mut pool = PooledRuns::default();
                let details = |run| RunDetails::of(run, &reader.run(run, tool, &mut pool), &root);
                cells.push(cell.runs.iter().map(details).collect());
                tools.push(pool);
            }
            let views = block
                .views()
                .map(|view| BlockView::of(view, grid))
                .collect();
            runs.push(BlockRuns { cells, views });
            pools.push(tools);
        }
        reader.class.runs = pack(&runs)?;
        reader.class.has_code = reader.lines_total.is_some() || reader.mutants.list.is_some();
        reader.class.mutants_differ = reader
            .mutants
            .differ
            .then(|| blocks[0].id.benchmark.to_string());
        let pools = reader.overlap(blocks, pools, grid);
        if room.code.is_some() && reader.class.has_code {
            let source = reader.source(&blocks[0], origin);
            let mutants = match &reader.mutants {
                Mutants { differ: true, .. } => Err("the runs did not face the same mutants"),
                Mutants { list: None, .. } => Err("they were not measured"),
                Mutants {
                    list: Some(list), ..
                } => Ok(class_code::mutants(list, source.as_ref().ok())),
            };
            let details = reader
                .covered_run
                .and_then(|dir| Details::read(dir).ok().flatten());
            reader.class.code = Some(pack(&ClassCode {
                source: source.as_ref().map_err(String::as_str),
                executable: &reader.executable,
                branch_lines: details
                    .and_then(|it| it.counters)
                    .unwrap_or_default()
                    .branch_lines,
                tests: &reader.tests.names,
                mutants,
                blocks: pools,
            })?);
            reader.class.tests = room.tests.map(|_| pack(&reader.tests.code())).transpose()?;
        }
        Ok(reader.class)
    }
}

impl<'a> ClassReader<'a> {
    fn run(&mut self, run: &GridRun<'a>, tool: usize, pool: &mut PooledRuns) -> RunRecords {
        let class = &mut self.class;
        let read = |dir| RunRecords::read(dir, &mut class.unreadable);
        let folder = run.dir.map(read).unwrap_or_default();
        class.conditions.add(run.row, &folder);
        class.usage[tool].add(&folder);
        if let (None, Some(generation)) = (&self.sources, &folder.generation) {
            self.sources = generation.src.clone().zip(run.dir);
        }
        let Some((dir, metrics)) = run.dir.zip(folder.metrics.as_ref()) else {
            return folder;
        };
        class.is_sampled |=
            metrics.settings.mutant_sample.is_some() && !metrics.settings.skip_mutation;
        class.faults.add(run.row, metrics);
        if let Some(coverage) = &metrics.coverage {
            self.covered_run = Some(dir);
            pool.add_lines(&coverage.covered_lines);
            if let Some(branches) = &coverage.covered_branches {
                pool.add_branches(branches);
            }
            if self.executable.len() < coverage.lines_total {
                self.executable
                    .extend(coverage.covered_lines.iter().chain(&coverage.missed_lines));
            }
            self.lines_total = self.lines_total.max(Some(coverage.lines_total));
        }
        // A run whose mutants were skipped lists none, as does a class that has none.
        if let Some(killed) = run.row.mutants_killed
            && let Some(verdicts) = self.mutants.verdicts(dir, killed, &mut class.unreadable)
        {
            pool.add_verdicts(&verdicts, |test| self.tests.add(dir, run.row.run, test));
        }
        folder
    }

    fn source(&self, block: &GridBlock<'_>, origin: &Origin) -> Result<SourceText, String> {
        let class = block.id.class.as_deref().ok_or("no run names the class")?;
        let own = match &self.sources {
            Some((root, run)) => SourceText::read(root, class, Some(run)),
            None => Err("the runs do not say where the sources are".to_owned()),
        };
        // A list that the environment names may be another contest's, with another version.
        match (own, origin.sources.get(&*block.id.benchmark)) {
            (Ok(own), _) if !own.newer => Ok(own),
            (_, Some(root)) => SourceText::read(root, class, None),
            (own, None) => own.map_err(|why| why + "; --benchmarks FILE can name them"),
        }
    }

    fn overlap(
        &mut self,
        blocks: &[GridBlock<'_>],
        pools: Vec<Vec<PooledRuns>>,
        grid: &RunGrid<'_>,
    ) -> Vec<BlockCode> {
        let each = |(block, mut tools): (&GridBlock<'_>, Vec<PooledRuns>)| {
            if self.mutants.differ {
                tools.iter_mut().for_each(PooledRuns::forget_mutants);
            }
            let overlap = Overlap {
                lines: self
                    .lines_total
                    .and_then(|total| OverlapCounts::of_lines(&tools, total)),
                mutants: OverlapCounts::of_mutants(&tools),
            };
            let table = overlap
                .table(&grid.tools)
                .map(|it| it.of_sample(self.class.is_sampled));
            self.class
                .overlaps
                .extend(block.is_scored().then_some(overlap));
            BlockCode {
                pools: tools,
                overlap: table,
            }
        };
        blocks.iter().zip(pools).map(each).collect()
    }
}
