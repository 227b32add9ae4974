//! What a reader should know before trusting the scores: one line for each kind of thing.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::error::short_list;
use crate::{BlockId, Formula, Missing, RunId};

/// Something about the rows that may have swayed the scores. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Some runs lack a column that the formula weighs.
    #[non_exhaustive]
    Missing {
        /// How many.
        count: usize,
        /// The first of them.
        example: RunId,
        /// A column that the example lacks.
        column: &'static str,
        /// The harness is to blame.
        unmeasured: bool,
        /// What became of them.
        treatment: Missing,
    },
    /// Some rows repeat another, and count once.
    #[non_exhaustive]
    Duplicates {
        /// How many rows were skipped.
        count: usize,
    },
    /// Some tools have no run at some budgets, and so score 0 for all of those.
    #[non_exhaustive]
    AbsentBudgets {
        /// The budgets in seconds.
        time_budgets: Vec<u32>,
        /// The tools without a run at the first.
        tools: Vec<Arc<str>>,
    },
    /// Some tools lack single blocks of a budget that they ran, and score 0 there.
    #[non_exhaustive]
    AbsentCells {
        /// How many cells are empty.
        count: usize,
        /// How many benchmarks those are in.
        benchmarks: usize,
        /// The tool of the first.
        tool: Arc<str>,
        /// The block of the first.
        block: BlockId,
    },
    /// Runs on one class disagree about how many mutants it has.
    #[non_exhaustive]
    MutantsVary {
        /// How many classes.
        count: usize,
        /// A block of the first.
        example: BlockId,
        /// Its smallest `mutantsTotal`.
        least: i64,
        /// Its largest.
        most: i64,
    },
    /// Runs cover half the lines or more of a class that has mutants, and kill none.
    #[non_exhaustive]
    NoKills {
        /// How many runs.
        count: usize,
        /// The first of them.
        example: RunId,
    },
    /// Tools nearly always kill exactly the mutants that they cover.
    #[non_exhaustive]
    KillsAllCovered {
        /// How many tools.
        count: usize,
        /// The first of them.
        tool: Arc<str>,
        /// In how many runs it does.
        runs: usize,
        /// In how many it covers any mutant.
        out_of: usize,
    },
    /// Runs have counts that cannot all be true. They are scored as written.
    #[non_exhaustive]
    Impossible {
        /// How many runs.
        count: usize,
        /// The first of them.
        example: RunId,
        /// What is wrong with that one.
        reason: String,
    },
    /// On some benchmarks no run of any tool gave tests that cover a line.
    #[non_exhaustive]
    AllFailed {
        /// How many benchmarks.
        count: usize,
        /// The first of them.
        benchmark: Arc<str>,
    },
    /// Names differ only in case, blanks, their Unicode form, a final stop or `_` for `-`. They are
    /// kept apart.
    #[non_exhaustive]
    SimilarNames {
        /// `tool` or `benchmark`.
        column: &'static str,
        /// How many names resemble an earlier one.
        count: usize,
        /// The first two that are alike.
        names: [Arc<str>; 2],
    },
    /// Tools made most of their runs on machines that some other tool never used.
    #[non_exhaustive]
    DifferentNodes {
        /// How many tools.
        count: usize,
        /// The first of them.
        tool: Arc<str>,
        /// One such machine of that tool.
        node: Arc<str>,
        /// The tool that never ran there.
        other: Arc<str>,
    },
    /// One tool made a far larger share of its runs on some model of processor than another.
    #[non_exhaustive]
    DifferentProcessors {
        /// The model on which the shares differ most.
        processor: Arc<str>,
        /// The tools with the largest and the smallest share.
        tools: [Arc<str>; 2],
        /// Those shares.
        percents: [usize; 2],
    },
    /// The tools were not compared pair by pair in each block, as that table would not fit in memory.
    #[non_exhaustive]
    TooManyPairs {
        /// How many rows it would have.
        count: usize,
    },
    /// Another formula would give other totals.
    #[non_exhaustive]
    OtherFormula {
        /// That formula.
        formula: Formula,
    },
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing {
                count,
                example,
                column,
                unmeasured,
                treatment,
            } => {
                let runs = counted(*count, "run");
                let cause = if *unmeasured {
                    "that the harness did not measure"
                } else {
                    "with missing values"
                };
                let fate = match treatment {
                    Missing::Zero => "counted as 0",
                    Missing::Drop => "left out",
                };
                write!(f, "{runs} {cause} {fate}, such as {example} (no {column})")
            }
            Self::Duplicates { count } => {
                write!(f, "{} skipped", counted(*count, "repeated row"))
            }
            Self::AbsentBudgets {
                time_budgets,
                tools,
            } => write!(
                f,
                "{} that only some tools ran: {} s; at {} s, {} scored 0 without a run",
                counted(time_budgets.len(), "budget"),
                short_list(time_budgets),
                short_list(time_budgets.first()),
                short_list(tools)
            ),
            Self::AbsentCells {
                count,
                benchmarks,
                tool,
                block,
            } => write!(
                f,
                "{} that only some tools ran: {} without a run counted as 0, such as {tool} on {block}",
                counted(*benchmarks, "benchmark"),
                counted(*count, "cell")
            ),
            Self::MutantsVary {
                count,
                example,
                least,
                most,
            } => write!(
                f,
                "{} whose mutantsTotal varies between runs, such as {} ({least} to {most}); \
                 those runs did not face the same mutants",
                counted(*count, "class"),
                example.benchmark
            ),
            Self::NoKills { count, example } => write!(
                f,
                "{} covered half the lines or more and killed no mutant, such as {example}; \
                 the mutation analysis may have failed",
                counted(*count, "run")
            ),
            Self::KillsAllCovered {
                count,
                tool,
                runs,
                out_of,
            } => write!(
                f,
                "{} nearly always killed exactly the mutants covered, such as {tool} \
                 ({runs} of {out_of} runs); its tests may fail whatever the mutant",
                counted(*count, "tool")
            ),
            Self::Impossible {
                count,
                example,
                reason,
            } => write!(
                f,
                "{} with impossible counts scored as written, such as {example} ({reason})",
                counted(*count, "run")
            ),
            Self::AllFailed { count, benchmark } => write!(
                f,
                "{} on which every tool failed, such as {benchmark}; its class path may be wrong",
                counted(*count, "benchmark")
            ),
            Self::SimilarNames {
                column,
                count,
                names: [a, b],
            } => write!(
                f,
                "{} named almost like another and scored apart, such as {a:?} and {b:?}; \
                 if they are one, spell them alike",
                counted(*count, column)
            ),
            Self::DifferentNodes {
                count,
                tool,
                node,
                other,
            } => write!(
                f,
                "{} ran mostly on machines that another never used, such as {tool} on {node}, \
                 unlike {other}; budgets compare only on equal hardware",
                counted(*count, "tool")
            ),
            Self::DifferentProcessors {
                processor,
                tools: [tool, other],
                percents: [most, least],
            } => write!(
                f,
                "the tools ran on different hardware: {processor} made {most}% of the runs of \
                 {tool}, and {least}% of those of {other}; budgets compare only on equal hardware"
            ),
            Self::TooManyPairs { count } => write!(
                f,
                "the pairwise table is left empty, as it would have {count} rows"
            ),
            Self::OtherFormula { formula } => {
                write!(f, "the {formula} formula would give other totals")
            }
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
