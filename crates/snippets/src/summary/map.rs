//! A summary as the report's map of features against tools.

use std::collections::HashMap;

use camino::Utf8Path;
use tiltyard_report::features::{Cell, Column, Feature, Line, Listing, Map};

use super::{Summary, mean, verdicts};
use crate::finding::{self, Excerpt, FINDINGS, Finding, Findings};
use crate::table::Row;
use crate::{Error, Verdict};

impl Summary {
    /// Writes the map as one offline page, or as a figure if the name ends in `.svg`.
    /// A table that Tiltyard wrote gives it the lines too.
    pub fn write_map(&self, page: &Utf8Path) -> Result<(), Error> {
        let beside = self
            .files
            .iter()
            .map(|file| finding::read::<Findings>(&file.with_file_name(FINDINGS)));
        let beside = beside.collect::<Result<Vec<_>, _>>()?;
        let mut findings = HashMap::new();
        for (file, all) in beside
            .iter()
            .enumerate()
            .filter_map(|(file, all)| Some((file, all.as_ref()?)))
        {
            let all = all.findings.iter().map(|one| (&all.run, one));
            findings.extend(all.map(|(run, one)| ((file, run, &one.snippet), one)));
        }
        // A table that was edited since must not show the lines of another verdict.
        let behind = |(file, row): &(usize, Row)| {
            let found = findings.get(&(*file, &row.run, &row.snippet)).copied();
            found.filter(|finding: &&Finding| finding.verdict == row.verdict)
        };

        let mut map = Map::default();
        for (name, tally) in self.tallies() {
            let mut column = Column::new(name, tally.counts);
            (column.runs, column.varied, column.mean_coverage) =
                (tally.runs, tally.varied, tally.mean_coverage);
            map.tools.push(column);
        }
        for (id, category) in &self.snippets {
            let mut feature = Feature::new(id, category);
            for rows in self
                .tools
                .values()
                .map(|snippets| snippets.get(id).map_or(&[][..], Vec::as_slice))
            {
                let usual = Verdict::usual(verdicts(rows));
                let shown = rows
                    .iter()
                    .filter(|(_, row)| Some(row.verdict) == usual)
                    .find_map(|row| Some((&row.1.run, behind(row)?)));
                if let Some((_, finding)) = shown {
                    (feature.goal, feature.note) = (finding.goal.clone(), finding.note.clone());
                    feature.required = feature.required.or(finding.required);
                }
                feature
                    .cells
                    .push(usual.map(|usual| cell(usual, rows, shown)));
            }
            map.features.push(feature);
        }
        Ok(map.write(page)?)
    }
}

fn cell(usual: Verdict, rows: &[(usize, Row)], shown: Option<(&String, &Finding)>) -> Cell {
    let mut cell = Cell::new(usual as usize, Verdict::counts(verdicts(rows)));
    if usual >= Verdict::NotCovered {
        cell.coverage = mean(rows.iter().map(|(_, row)| row.coverage));
    }
    if let Some((run, finding)) = shown {
        cell.run.clone_from(run);
        cell.remarks = finding
            .reason
            .iter()
            .chain(&finding.remarks)
            .cloned()
            .collect();
        cell.listings = finding.code.iter().map(listing).collect();
    }
    cell
}

fn listing(excerpt: &Excerpt) -> Listing {
    let lines = (excerpt.first_line..)
        .zip(&excerpt.text)
        .map(|(number, text)| {
            let ran = excerpt.covered.contains(&number);
            Line::new(
                number,
                text,
                (ran || excerpt.missed.contains(&number)).then_some(ran),
            )
        });
    Listing::new(&excerpt.file, lines.collect())
}
