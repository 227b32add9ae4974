//! Which run each row stands for: unknown classes are filled in and duplicates merged.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{BlockId, COLUMNS, Conflict, Row};

/// What tells one run from all others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct RunId {
    /// The entrant.
    pub tool: Arc<str>,
    /// What it ran on.
    pub block: BlockId,
    /// The run's number.
    pub run: u32,
}

impl Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "run {} of {} on {}", self.run, self.tool, self.block)
    }
}

/// The first two rows that disagree about one run. Rows that agree are no conflict.
///
/// ```
/// use tiltyard_scoring::{Row, find_conflict};
///
/// let mut rows = vec![Row::new("evosuite", "GSON-1", 1, 60); 3];
/// assert_eq!(find_conflict(&rows), None);
///
/// rows[2].lines_covered = Some(7);
/// let conflict = find_conflict(&rows).unwrap();
/// assert_eq!((conflict.first, conflict.second, conflict.column), (0, 2, "linesCovered"));
/// ```
pub fn find_conflict(rows: &[Row]) -> Option<Conflict> {
    Runs::of(rows, |_| true).err()
}

/// A row, with its class filled in.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) row: &'a Row,
    /// The index into [`Runs::blocks`].
    pub(crate) block: usize,
    /// The row names no class, so it stands for each of its benchmark's several.
    pub(crate) spread: bool,
}

/// The distinct runs among some rows.
#[derive(Default)]
pub(crate) struct Runs<'a> {
    /// In the order of the rows.
    pub(crate) runs: Vec<Run<'a>>,
    /// In order of first appearance.
    pub(crate) blocks: Vec<BlockId>,
    /// How many rows only repeat an earlier one.
    pub(crate) duplicates: usize,
}

impl<'a> Runs<'a> {
    pub(crate) fn of(rows: &'a [Row], admit: impl Fn(&Row) -> bool) -> Result<Self, Conflict> {
        // Rows that are filtered out still tell which class a benchmark means.
        let mut known: HashMap<&str, BTreeSet<&Arc<str>>> = HashMap::new();
        for row in rows {
            known.entry(&row.benchmark).or_default().extend(&row.class);
        }

        let mut found = Self::default();
        let mut blocks = HashMap::new();
        let mut seen = HashMap::new();
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| admit(row)) {
            let classes = classes_of(row, &known);
            for &class in &classes {
                let key = (&*row.benchmark, class, row.time_budget);
                let block = *blocks.entry(key).or_insert_with(|| {
                    found.blocks.push(BlockId {
                        benchmark: row.benchmark.clone(),
                        class: class.cloned(),
                        time_budget: row.time_budget,
                    });
                    found.blocks.len() - 1
                });
                let spread = classes.len() > 1;
                let run = Run { row, block, spread };
                match seen.entry((&row.tool, block, row.run)) {
                    Entry::Vacant(entry) => {
                        entry.insert(index);
                        found.runs.push(run);
                    }
                    Entry::Occupied(entry) => {
                        let first = *entry.get();
                        if let Some(column) = difference(&rows[first], row) {
                            return Err(Conflict {
                                run: found.id(&run),
                                first,
                                second: index,
                                column,
                            });
                        }
                        found.duplicates += 1;
                    }
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn id(&self, run: &Run<'_>) -> RunId {
        RunId {
            tool: run.row.tool.clone(),
            block: self.blocks[run.block].clone(),
            run: run.row.run,
        }
    }
}

fn classes_of<'a>(
    row: &'a Row,
    known: &HashMap<&str, BTreeSet<&'a Arc<str>>>,
) -> Vec<Option<&'a Arc<str>>> {
    if row.class.is_none()
        && let Some(classes) = known.get(&*row.benchmark)
        && !classes.is_empty()
    {
        return classes.iter().copied().map(Some).collect();
    }
    vec![row.class.as_ref()]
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
