//! A summary as the report's map of features against tools.

use std::collections::HashMap;

use camino::Utf8Path;
use tiltyard_report::features::{Feature, FeatureMap, Listing, SourceLine, ToolColumn, ToolResult};

use super::{Summary, mean, verdicts};
use crate::finding::{self, Excerpt, FINDINGS, Finding, Findings};
use crate::table::Row;
use crate::{Error, Verdict};

impl Summary {
    /// Writes the map as one offline page, or as a figure if the name ends in `.svg`.
    /// A table that Tiltyard wrote gives it the lines too.
    pub fn write_map(&self, page: &Utf8Path) -> Result<(), Error> {
        let stored = self
            .files
            .iter()
            .map(|file| finding::read::<Findings>(&file.with_file_name(FINDINGS)));
        let stored = stored.collect::<Result<Vec<_>, _>>()?;
        let mut findings = HashMap::new();
        for (file, stored) in stored.iter().enumerate() {
            let Some(all) = stored else { continue };
            let all = all.findings.iter().map(|one| (&all.run, one));
            findings.extend(all.map(|(run, one)| ((file, run, &one.snippet), one)));
        }
        // A table that was edited since must not show the lines of another verdict.
        let finding_of = |row: &Row| {
            let found = findings.get(&(row.table, &row.run, &row.snippet)).copied();
            found.filter(|finding: &&Finding| finding.verdict == row.verdict)
        };

        let tools = self.totals().map(|(name, totals)| ToolColumn {
            name: name.into(),
            counts: totals.counts,
            runs: totals.runs,
            varied: totals.varied,
            mean_coverage: totals.mean_coverage,
        });
        let mut map = FeatureMap {
            tools: tools.collect(),
            features: Vec::new(),
        };
        for (id, category) in &self.snippets {
            let mut feature = Feature {
                id: id.clone(),
                category: category.clone(),
                ..Feature::default()
            };
            for snippets in self.tools.values() {
                let rows = snippets.get(id).map_or(&[][..], Vec::as_slice);
                let usual = Verdict::most_frequent(verdicts(rows));
                let shown = rows
                    .iter()
                    .filter(|row| Some(row.verdict) == usual)
                    .find_map(|row| Some((&row.run, finding_of(row)?)));
                if let Some((_, finding)) = shown {
                    feature.goal = finding.goal.clone();
                    feature.note = finding.note.clone();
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

fn cell(usual: Verdict, rows: &[Row], shown: Option<(&String, &Finding)>) -> ToolResult {
    let mut cell = ToolResult {
        verdict: usual as usize,
        counts: Verdict::counts(verdicts(rows)),
        ..ToolResult::default()
    };
    if usual >= Verdict::NotCovered {
        cell.coverage = mean(rows.iter().map(|row| row.coverage));
    }
    if let Some((run, finding)) = shown {
        cell.run.clone_from(run);
        cell.remarks.extend(finding.reason.clone());
        cell.remarks.extend_from_slice(&finding.remarks);
        cell.listings = finding.code.iter().map(listing).collect();
    }
    cell
}

fn listing(excerpt: &Excerpt) -> Listing {
    let line = |(number, text): (u32, &String)| {
        let ran = excerpt.covered.contains(&number);
        let ran = (ran || excerpt.missed.contains(&number)).then_some(ran);
        SourceLine {
            number,
            text: text.clone(),
            ran,
        }
    };
    let numbered = (excerpt.first_line..).zip(&excerpt.text);
    Listing {
        file: excerpt.file.clone(),
        lines: numbered.map(line).collect(),
    }
}
