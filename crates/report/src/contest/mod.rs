//! The report of a contest: who won, how surely, and why.
//!
//! Every number is computed here or in the scoring crate, and templates and scripts only format.
//! The one exception is `assets/reweigh.js`, which scores the runs again under the sliders.

mod charts;
mod class;
mod conduct;
mod data;
mod headline;
mod html;
mod latex;
mod layout;
mod reach;
mod run;
mod setup;
mod standings;
mod table;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_scoring::{Row, Scores};

use self::class::Class;
use self::layout::Layout;
use crate::evidence::{Damage, Invocation, Manifest};
use crate::{Error, page};

/// Where the rows of a report came from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Origin {
    /// The transcript or the folder, as the user named it.
    pub path: Utf8PathBuf,
    /// The folder of each row's run. Empty for a bare transcript.
    pub runs: Vec<Utf8PathBuf>,
    /// Source folders by benchmark, for when those that the runs name are gone or changed.
    pub sources: BTreeMap<String, Utf8PathBuf>,
    /// How many runs are finished and how many are planned, if the campaign is not at its end.
    pub unfinished: Option<(usize, usize)>,
    /// Why the runs are not comparable, if they were merged all the same.
    pub mixed: Option<String>,
}

/// A contest's scores, with all that its results folders say of them.
///
/// ```
/// use tiltyard_report::{Origin, Report};
/// use tiltyard_scoring::{Options, Row, score};
///
/// let rows = [Row::new("evosuite", "GSON-1", 1, 60), Row::new("randoop", "GSON-1", 1, 60)];
/// let (scores, origin) = (score(&rows, &Options::default())?, Origin::default());
///
/// # let folder = camino_tempfile::tempdir()?;
/// let page = folder.path().join("report.html");
/// Report::gather(&rows, &scores, &origin)?.write_page(&page)?;
/// assert!(std::fs::read_to_string(page)?.contains("evosuite and randoop tie"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Report<'a> {
    scores: &'a Scores,
    origin: &'a Origin,
    layout: Layout<'a>,
    classes: Vec<Class>,
    manifest: Manifest,
    invocation: Option<Invocation>,
    damage: Damage,
}

impl<'a> Report<'a> {
    /// Reads the folders of the runs. `scores` must have been made from `rows`.
    ///
    /// # Errors
    ///
    /// If there are more than 200,000 runs or 100 tools, or the scores are of other rows.
    pub fn gather(rows: &'a [Row], scores: &'a Scores, origin: &'a Origin) -> Result<Self, Error> {
        let layout = Layout::of(rows, scores, origin)?;
        let mut classes = Class::read_all(&layout, origin)?;
        let mut damage = Damage::default();
        let (mut manifest, mut invocation) = (None, None);
        if !origin.runs.is_empty() {
            manifest = Manifest::read(&origin.path, &mut damage);
            invocation = Invocation::read(&origin.path, &mut damage);
        }
        for class in &mut classes {
            damage.0.append(&mut class.damage.0);
        }
        Ok(Self {
            scores,
            origin,
            layout,
            classes,
            manifest: manifest.unwrap_or_default(),
            invocation,
            damage,
        })
    }

    /// One line for each thing that the page warns of, beyond [`warnings`](crate::warnings).
    pub fn warnings(&self) -> Vec<String> {
        let unfinished = self.origin.unfinished.map(|(done, planned)| {
            format!("the campaign is unfinished: {done} of {planned} runs are done")
        });
        let damage = self.damage.0.first().map(|first| {
            let files = table::counted(self.damage.0.len(), "file");
            format!("{files} could not be read, such as {first}; the scores stand, but some details are left out")
        });
        let differing = self
            .classes
            .iter()
            .filter_map(|class| class.mutants_differ.as_ref());
        let differing = differing.clone().next().map(|first| {
            let classes = table::counted(differing.count(), "class");
            format!("{classes} whose runs list different mutants, such as {first}; their mutants are not shown")
        });
        let all = [unfinished, self.origin.mixed.clone(), damage, differing];
        let all = all.into_iter().flatten();
        all.map(|line| crate::terminal::printable(&line)).collect()
    }

    /// Writes one HTML file that needs no other, and no network.
    ///
    /// # Errors
    ///
    /// If the file cannot be written; an earlier one is then left as it was.
    pub fn write_page(&self, file: &Utf8Path) -> Result<(), Error> {
        page::write(file, &html::page(self)?)
    }

    /// Writes booktabs tables, TikZ and SVG figures, and a `report.tex` that shows them all.
    ///
    /// # Errors
    ///
    /// If the folder or a file cannot be written. If one of the names is taken by a file that
    /// Tiltyard did not write, nothing is written.
    pub fn write_latex(&self, folder: &Utf8Path) -> Result<(), Error> {
        let all = latex::files(self).into_iter();
        let all = Vec::from_iter(all.map(|(name, text)| (folder.join(name), text)));
        // A paper may well have a `report.tex` or a `benchmarks.tex` of its own.
        if let Some((path, _)) = all.iter().find(|(path, _)| latex::is_foreign(path)) {
            return Err(Error::Foreign { path: path.clone() });
        }
        (all.iter()).try_for_each(|(path, text)| page::write(path, text))
    }

    /// Whether the scores may still change: runs are yet to be made, or to be measured.
    pub fn is_provisional(&self) -> bool {
        self.scores.provisional || self.origin.unfinished.is_some()
    }

    /// Whether a tool scores 0 somewhere only because its turn has not come. The tests would take
    /// that for a loss.
    fn awaits_turns(&self) -> bool {
        let counting = self.layout.blocks.iter().filter(|block| block.counts());
        let mut cells = counting.flat_map(|block| &block.cells);
        self.origin.unfinished.is_some() && cells.any(|cell| cell.runs.is_empty())
    }

    /// Each tool's chance of being first, if it has a rival and it is not too early to say.
    fn chances(&self) -> Vec<Option<String>> {
        let tools = &self.scores.tools;
        let is_known = tools.len() > 1 && !self.awaits_turns();
        let confidences = tools
            .iter()
            .map(|tool| tool.confidence.filter(|_| is_known));
        (confidences.map(|sure| Some(crate::text::chance(sure?.chance_first)))).collect()
    }

    fn sentence(&self) -> String {
        match self.awaits_turns() {
            true => headline::TOO_EARLY.to_owned(),
            false => headline::sentence(self.scores),
        }
    }
}
