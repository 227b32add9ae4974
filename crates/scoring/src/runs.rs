//! Which run each row stands for: unknown classes are filled in and duplicates merged.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use crate::{BlockId, COLUMNS, Conflict, Row, RunId};

/// The first two rows that disagree about one run. Rows that agree are no conflict.
pub fn find_conflict(rows: &[Row]) -> Option<Conflict> {
    Runs::of(rows, |_| true).err()
}

/// A row, with its class filled in.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) row: &'a Row,
    /// The index of the row.
    pub(crate) source: usize,
    /// The index into [`Runs::blocks`].
    pub(crate) block: usize,
    /// The index into [`Runs::tools`].
    pub(crate) tool: usize,
    /// The row names no class, so it stands for each of its benchmark's several.
    pub(crate) spread: bool,
}

/// The distinct runs among some rows.
pub(crate) struct Runs<'a> {
    /// In the order of the rows.
    pub(crate) runs: Vec<Run<'a>>,
    /// Indices into `runs` by block, tool and run number, which the order of the rows cannot sway.
    pub(crate) sorted: Vec<usize>,
    /// Sorted.
    pub(crate) blocks: Vec<BlockId>,
    /// Sorted.
    pub(crate) tools: Vec<Arc<str>>,
    /// How many rows only repeat an earlier one.
    pub(crate) duplicates: usize,
}

impl<'a> Runs<'a> {
    pub(crate) fn of(rows: &'a [Row], admit: impl Fn(&Row) -> bool) -> Result<Self, Conflict> {
        let known = known_classes(rows);
        let mut blocks = Numbering::default();
        let mut tools = Numbering::default();
        let mut runs = Vec::with_capacity(rows.len());
        for (source, row) in rows.iter().enumerate().filter(|(_, row)| admit(row)) {
            let tool = tools.number(&row.tool);
            let mut add = |class, spread| {
                let block = blocks.number((&row.benchmark, class, row.time_budget));
                runs.push(Run {
                    row,
                    source,
                    block,
                    tool,
                    spread,
                });
            };
            match known.get(&*row.benchmark) {
                Some(classes) if row.class.is_none() && !classes.is_empty() => {
                    for &class in classes {
                        add(Some(class), classes.len() > 1);
                    }
                }
                _ => add(row.class.as_ref(), false),
            }
        }

        let (blocks, block_places) = blocks.sorted();
        let (tools, tool_places) = tools.sorted();
        for run in &mut runs {
            run.block = block_places[run.block];
            run.tool = tool_places[run.tool];
        }
        let blocks = blocks
            .into_iter()
            .map(|(benchmark, class, time_budget)| BlockId {
                benchmark: benchmark.clone(),
                class: class.cloned(),
                time_budget,
            });
        let mut found = Self {
            runs,
            sorted: Vec::new(),
            blocks: blocks.collect(),
            tools: tools.into_iter().cloned().collect(),
            duplicates: 0,
        };
        found.sort_and_merge()?;
        Ok(found)
    }

    pub(crate) fn id(&self, run: &Run<'_>) -> RunId {
        RunId {
            tool: run.row.tool.clone(),
            block: self.blocks[run.block].clone(),
            run: run.row.run,
        }
    }

    fn sort_and_merge(&mut self) -> Result<(), Conflict> {
        let key = |run: &Run<'_>| (run.block, run.tool, run.row.run);
        let mut keys: Vec<_> = self.runs.iter().map(key).zip(0_usize..).collect();
        keys.sort_unstable();
        let mut repeats: Vec<(usize, usize)> = Vec::new();
        for same in keys.chunk_by(|a, b| a.0 == b.0) {
            repeats.extend(same[1..].iter().map(|later| (later.1, same[0].1)));
        }
        repeats.sort_unstable();
        for &(later, earlier) in &repeats {
            let earlier = &self.runs[earlier];
            let later = &self.runs[later];
            if let Some(column) = difference(earlier.row, later.row) {
                return Err(Conflict {
                    run: self.id(later),
                    first: earlier.source,
                    second: later.source,
                    column,
                });
            }
        }

        self.duplicates = repeats.len();
        keys.dedup_by_key(|key| key.0);
        let repeats_before = |at| repeats.partition_point(|&(later, _)| later < at);
        self.sorted = keys
            .iter()
            .map(|&(_, at)| at - repeats_before(at))
            .collect();
        let mut keep = (0..).map(|at| repeats.binary_search_by_key(&at, |pair| pair.0).is_err());
        self.runs.retain(|_| keep.next() == Some(true));
        Ok(())
    }
}

/// Numbers things as they appear, so that each row is hashed once and then handled by index.
struct Numbering<T>(HashMap<T, usize>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Hash + Ord> Numbering<T> {
    fn number(&mut self, thing: T) -> usize {
        let next = self.0.len();
        *self.0.entry(thing).or_insert(next)
    }

    /// The things in their order, and the place there of each number.
    fn sorted(self) -> (Vec<T>, Vec<usize>) {
        let mut things: Vec<_> = self.0.into_iter().collect();
        things.sort_unstable();
        let mut places = vec![0; things.len()];
        for (place, &(_, number)) in things.iter().enumerate() {
            places[number] = place;
        }
        (things.into_iter().map(|(thing, _)| thing).collect(), places)
    }
}

/// The classes of each benchmark that has a row without one. Rows that are filtered out count too.
fn known_classes(rows: &[Row]) -> HashMap<&str, BTreeSet<&Arc<str>>> {
    let unnamed = rows.iter().filter(|row| row.class.is_none());
    let mut known: HashMap<_, _> = unnamed
        .map(|row| (&*row.benchmark, BTreeSet::new()))
        .collect();
    for row in rows {
        if let Some(classes) = known.get_mut(&*row.benchmark) {
            classes.extend(&row.class);
        }
    }
    known
}

/// The first column in which two rows of one run differ. One of them may leave the class out.
fn difference(a: &Row, b: &Row) -> Option<&'static str> {
    if a == b {
        return None;
    }
    let cells = a.fields().into_iter().zip(b.fields());
    COLUMNS
        .into_iter()
        .zip(cells)
        .find(|(column, (a, b))| *column != "class" && a != b)
        .map(|(column, _)| column)
}
