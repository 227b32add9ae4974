//! Gathers what the page and the LaTeX files show.

use tiltyard_scoring::{Row, Scores};

use super::class::ClassDetails;
use super::faults::FaultEvidence;
use super::grid::RunGrid;
use super::overlap::Overlap;
use super::shared_budgets::SharedBudgets;
use super::tool_tables::ToolUsage;
use super::{Origin, headline};
use crate::Error;
use crate::records::{CampaignRecords, Unreadable};
use crate::wording::{chance, counted};

/// A contest's scores, with all that its results folders say of them.
///
/// ```
/// use tiltyard_report::{Origin, Report};
/// use tiltyard_scoring::{Options, Row, score};
///
/// let rows = [Row::new("evosuite", "GSON-1", 1, 60), Row::new("randoop", "GSON-1", 1, 60)];
/// let scores = score(&rows, &Options::default())?;
/// let origin = Origin::default();
///
/// # let folder = camino_tempfile::tempdir()?;
/// let page = folder.path().join("report.html");
/// Report::gather(&rows, &scores, &origin)?.write_page(&page)?;
/// assert!(std::fs::read_to_string(page)?.contains("evosuite and randoop tie"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Report<'a> {
    pub(super) scores: &'a Scores,
    pub(super) origin: &'a Origin,
    pub(super) grid: RunGrid<'a>,
    pub(super) classes: Vec<ClassDetails>,
    /// For each tool, over all classes.
    pub(super) usage: Vec<ToolUsage>,
    /// Over all blocks.
    pub(super) overlap: Overlap,
    pub(super) campaign: CampaignRecords,
    pub(super) faults: FaultEvidence,
    /// `None` if all tools ran the same budgets, or are yet to.
    pub(super) shared: Option<SharedBudgets>,
    /// Whether the runs met only a sample of the mutants.
    pub(super) is_sampled: bool,
    unreadable: Unreadable,
}

impl<'a> Report<'a> {
    /// Reads the folders of the runs. `scores` must have been made from `rows`.
    ///
    /// # Errors
    ///
    /// If there are more than 200,000 runs or 100 tools, or the scores are of other rows.
    pub fn gather(rows: &'a [Row], scores: &'a Scores, origin: &'a Origin) -> Result<Self, Error> {
        let grid = RunGrid::of(rows, scores, origin)?;
        let mut classes = ClassDetails::read_all(&grid, origin)?;
        let mut unreadable = Unreadable::default();
        let mut campaign = CampaignRecords::default();
        if !origin.runs.is_empty() {
            campaign = CampaignRecords::read(&origin.path, &mut unreadable);
        }
        let mut usage = vec![ToolUsage::default(); grid.tools.len()];
        let mut faults = FaultEvidence::default();
        for class in &mut classes {
            faults.extend(std::mem::take(&mut class.faults));
            for (sum, part) in usage.iter_mut().zip(&class.usage) {
                sum.extend(part);
            }
            unreadable.0.append(&mut class.unreadable.0);
        }
        Ok(Self {
            shared: origin
                .unfinished
                .is_none()
                .then(|| SharedBudgets::of(rows, scores))
                .flatten(),
            is_sampled: classes.iter().any(|class| class.is_sampled),
            scores,
            origin,
            grid,
            usage,
            overlap: Overlap::sum(classes.iter().flat_map(|class| &class.overlaps)),
            classes,
            campaign,
            faults,
            unreadable,
        })
    }

    /// One line for each thing that the page warns of, beyond [`warnings`](crate::warnings).
    pub fn warnings(&self) -> Vec<String> {
        let unfinished = self.origin.unfinished.map(|(done, planned)| {
            format!("the campaign is unfinished: {done} of {planned} runs are done")
        });
        let unreadable = self.unreadable.0.first().map(|first| {
            let files = counted(self.unreadable.0.len(), "file");
            format!("{files} could not be read, so some details are left out, but the scores stand; the first is {first}")
        });
        let differing = self
            .classes
            .iter()
            .filter_map(|class| class.mutants_differ.as_ref());
        let differing = differing.clone().next().map(|first| {
            let classes = counted(differing.count(), "class");
            format!("{classes} whose runs list different mutants, such as {first}; their mutants are not shown")
        });
        let all = [unfinished, self.origin.mixed.clone(), unreadable, differing];
        let all = all.into_iter().flatten();
        all.map(|line| crate::terminal::printable(&line)).collect()
    }

    /// Whether the scores may still change: runs are yet to be made, or to be measured.
    pub fn is_provisional(&self) -> bool {
        self.scores.provisional || self.origin.unfinished.is_some()
    }

    /// Whether a tool scores 0 somewhere only because it has yet to run there. A significance test
    /// would take that for a loss.
    pub(super) fn has_runs_pending(&self) -> bool {
        let counting = self.grid.blocks.iter().filter(|block| block.is_scored());
        let mut cells = counting.flat_map(|block| &block.cells);
        self.origin.unfinished.is_some() && cells.any(|cell| cell.runs.is_empty())
    }

    /// The scores that the verdict and its tests are about, unless no comparison would be fair.
    pub(super) fn tested_scores(&self) -> Option<&Scores> {
        match &self.shared {
            _ if self.has_runs_pending() => None,
            Some(shared) => shared.scores.as_ref(),
            None => Some(self.scores),
        }
    }

    /// Each tool's chance of being first, if it has a rival and that would be fair to say.
    pub(super) fn chances(&self) -> Vec<Option<String>> {
        let tools = &self.scores.tools;
        let is_known = tools.len() > 1 && !self.has_runs_pending() && self.shared.is_none();
        let confidences = tools
            .iter()
            .map(|tool| tool.confidence.filter(|_| is_known));
        (confidences.map(|sure| Some(chance(sure?.chance_first)))).collect()
    }

    pub(super) fn title(&self) -> String {
        let title = |scores| headline::title(scores, self.is_provisional());
        match (&self.shared, self.tested_scores()) {
            (None, _) => title(self.scores),
            (Some(shared), Some(scores)) => format!("{} {}", title(scores), shared.in_words()),
            (Some(_), None) => "No budget was run by every tool".into(),
        }
    }

    pub(super) fn sentence(&self) -> String {
        match self.tested_scores() {
            Some(scores) if scores.tools.len() == 1 => {
                headline::of_one_tool(scores, self.is_sampled)
            }
            Some(scores) => headline::sentence(scores),
            None if self.shared.is_some() => {
                "The summary compares the tools at each budget.".into()
            }
            None => headline::TOO_EARLY.to_owned(),
        }
    }

    /// Why the order of the leaderboard may mislead.
    pub(super) fn caveat(&self) -> Option<String> {
        let of_budgets = self.shared.as_ref().map(SharedBudgets::caveat);
        let of_classes = headline::caveat(self.tested_scores().unwrap_or(self.scores));
        of_budgets
            .into_iter()
            .chain(of_classes)
            .reduce(|first, second| format!("{first} {second}"))
    }
}
