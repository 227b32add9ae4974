//! Everything about one class, read from its runs' folders and packed for the page.
//!
//! The page unpacks a class only when it is looked at, so a large campaign opens at once.

use std::collections::BTreeSet;
use std::io::Write;

use base64::Engine;
use camino::{Utf8Path, Utf8PathBuf};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;
use serde::Serialize;

use super::Origin;
use super::conduct::Consumption;
use super::layout::{Block, Layout, Run};
use super::reach::{Overlap, Reach, Shares};
use super::run::Account;
use super::setup::Conditions;
use super::table::Table;
use crate::Error;
use crate::evidence::{Damage, Mutant, Mutants, RunFolder, Source};

/// Sources and mutants stop at this many bytes, so that a page can still be sent by mail.
const CODE_BYTES: usize = 8_000_000;
/// So many classes are read side by side before the room that is left is looked at again.
const BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Class {
    /// A packed [`Runs`] for each block.
    pub(super) runs: String,
    /// Whether any run's lines or mutants are known.
    pub(super) has_code: bool,
    /// Its benchmark, if the runs list different mutants.
    pub(super) mutants_differ: Option<String>,
    /// A packed [`Code`], if the page has room for it.
    pub(super) code: Option<String>,
    /// For each block that counts.
    pub(super) overlaps: Vec<Overlap>,
    /// For each tool.
    pub(super) consumption: Vec<Consumption>,
    pub(super) conditions: Conditions,
    pub(super) damage: Damage,
}

#[derive(Serialize)]
struct Runs<'a> {
    cells: Vec<Vec<Account<'a>>>,
    pairs: Vec<Pair>,
}

/// Two tools; A12 of the first and its magnitude; p as it is, by Holm in the block, and by Holm
/// over the blocks.
type Pair = (usize, usize, f64, &'static str, Option<[f64; 3]>);

#[derive(Serialize)]
struct Code {
    source: Result<Source, String>,
    /// The lines that are known to hold code.
    executable: BTreeSet<u32>,
    mutants: Result<Vec<Mutant>, &'static str>,
    /// For each block, each tool's reach and the table of their overlap.
    blocks: Vec<(Vec<Reach>, Option<Table>)>,
}

/// What the runs of a class have in common, as far as they have been read.
#[derive(Default)]
struct Reading<'a> {
    class: Class,
    mutants: Mutants,
    executable: BTreeSet<u32>,
    lines_total: Option<usize>,
    /// The sources that a run names, and that run.
    sources: Option<(Utf8PathBuf, &'a Utf8Path)>,
}

impl Class {
    pub(super) fn read_all(layout: &Layout<'_>, origin: &Origin) -> Result<Vec<Self>, Error> {
        let (mut all, mut room) = (Vec::new(), Some(CODE_BYTES));
        for batch in Vec::from_iter(layout.classes()).chunks(BATCH) {
            let read = |blocks: &&[Block<'_>]| Self::read(blocks, layout, origin, room.is_some());
            for mut class in batch.par_iter().map(read).collect::<Result<Vec<_>, _>>()? {
                let size = class.code.as_ref().map_or(0, String::len);
                room = room.and_then(|room| room.checked_sub(size));
                class.code.take_if(|_| room.is_none());
                all.push(class);
            }
        }
        Ok(all)
    }

    fn read(
        blocks: &[Block<'_>],
        layout: &Layout<'_>,
        origin: &Origin,
        with_code: bool,
    ) -> Result<Self, Error> {
        let mut reading = Reading::default();
        reading.class.consumption = vec![Consumption::default(); layout.tools.len()];
        let root = origin.path.canonicalize_utf8().unwrap_or_default();
        let (mut runs, mut reaches) = (Vec::new(), Vec::new());
        for block in blocks {
            let (mut cells, mut tools) = (Vec::new(), Vec::new());
            for (tool, cell) in block.cells.iter().enumerate() {
                let mut reach = Reach::default();
                let account = |run| Account::of(run, &reading.run(run, tool, &mut reach), &root);
                cells.push(cell.runs.iter().map(account).collect());
                tools.push(reach);
            }
            let pairs = block.comparisons().map(|(a, b, pair)| {
                let p = pair.p.map(|p| [p.raw, p.holm_in_block, p.holm_over_blocks]);
                (a, b, pair.effect.a12, pair.effect.magnitude.name(), p)
            });
            let pairs = pairs.collect();
            runs.push(Runs { cells, pairs });
            reaches.push(tools);
        }
        reading.class.runs = pack(&runs)?;
        reading.class.has_code = reading.lines_total.is_some() || reading.mutants.list.is_some();
        reading.class.mutants_differ = reading
            .mutants
            .differ
            .then(|| blocks[0].id.benchmark.to_string());
        let reaches = reading.overlap(blocks, reaches, layout);
        if with_code && reading.class.has_code {
            let source = reading.source(&blocks[0], origin);
            let mutants = match reading.mutants {
                Mutants { differ: true, .. } => Err("the runs did not face the same mutants"),
                Mutants { list, .. } => list.ok_or("they were not measured"),
            };
            reading.class.code = Some(pack(&Code {
                source,
                executable: reading.executable,
                mutants,
                blocks: reaches,
            })?);
        }
        Ok(reading.class)
    }
}

impl<'a> Reading<'a> {
    fn run(&mut self, run: &Run<'a>, tool: usize, reach: &mut Reach) -> RunFolder {
        let class = &mut self.class;
        let read = |dir| RunFolder::read(dir, &mut class.damage);
        let folder = run.dir.map(read).unwrap_or_default();
        class.conditions.add(run.row, &folder);
        class.consumption[tool].add(&folder);
        if let (None, Some(generation)) = (&self.sources, &folder.generation) {
            self.sources = generation.src.clone().zip(run.dir);
        }
        let Some((dir, metrics)) = run.dir.zip(folder.metrics.as_ref()) else {
            return folder;
        };
        if let Some(coverage) = &metrics.coverage {
            reach.cover(&coverage.covered_lines);
            if self.executable.len() < coverage.lines_total {
                self.executable
                    .extend(coverage.covered_lines.iter().chain(&coverage.missed_lines));
            }
            self.lines_total = self.lines_total.max(Some(coverage.lines_total));
        }
        // A run whose mutants were skipped lists none, as does a class that has none.
        if let Some(killed) = run.row.mutants_killed
            && let Some(fates) = self.mutants.fates(dir, killed, &mut class.damage)
        {
            reach.judge(&fates);
        }
        folder
    }

    fn source(&self, block: &Block<'_>, origin: &Origin) -> Result<Source, String> {
        let class = block.id.class.as_deref().ok_or("no run names the class")?;
        let own = match &self.sources {
            Some((root, run)) => Source::read(root, class, Some(run)),
            None => Err("the runs do not say where the sources are".to_owned()),
        };
        // A list that the environment names may be another contest's, with another version.
        match (own, origin.sources.get(&*block.id.benchmark)) {
            (Ok(own), _) if !own.newer => Ok(own),
            (_, Some(root)) => Source::read(root, class, None),
            (own, None) => own.map_err(|why| why + "; --benchmarks FILE can name them"),
        }
    }

    fn overlap(
        &mut self,
        blocks: &[Block<'_>],
        reaches: Vec<Vec<Reach>>,
        layout: &Layout<'_>,
    ) -> Vec<(Vec<Reach>, Option<Table>)> {
        let each = |(block, mut tools): (&Block<'_>, Vec<Reach>)| {
            if self.mutants.differ {
                tools.iter_mut().for_each(Reach::forget_mutants);
            }
            let overlap = Overlap {
                lines: self
                    .lines_total
                    .and_then(|total| Shares::of_lines(&tools, total)),
                mutants: Shares::of_mutants(&tools),
            };
            let table = overlap.table(&layout.tools);
            self.class
                .overlaps
                .extend(block.counts().then_some(overlap));
            (tools, table)
        };
        blocks.iter().zip(reaches).map(each).collect()
    }
}

/// JSON, deflated, in Base64.
fn pack(value: &impl Serialize) -> Result<String, Error> {
    let deflated = || {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(&serde_json::to_vec(value)?)?;
        encoder.finish()
    };
    let bytes = deflated().map_err(|cause| Error::Render(cause.into()))?;
    Ok(base64::engine::general_purpose::STANDARD.encode(bytes))
}
