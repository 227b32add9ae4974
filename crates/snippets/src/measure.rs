//! A snippet's coverage, by SETTE's rule.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use tiltyard_jvm::{BrokenTest, ClassUnderTest, CoverageRequest, Suite};

use crate::finding::{Excerpt, Finding};
use crate::project::{Isolated, Project, Snippet, Span};
use crate::{Error, Verdict};

const MOST_REMARKS: usize = 10;
const LONGEST_REMARK: usize = 600;

impl Project {
    /// C or NC, with the tests that failed. `more` goes on the class path after the snippet's own.
    pub(crate) fn measure(
        &self,
        snippet: &Snippet,
        isolated: &Isolated,
        suite: &Suite,
        more: &[Utf8PathBuf],
    ) -> Result<(Finding, Vec<BrokenTest>), Error> {
        let files = BTreeSet::from_iter(snippet.spans.iter().map(|span| span.file));
        let subject =
            ClassUnderTest::new(&snippet.class, [&self.classpath(isolated), more].concat());
        let mut watch = CoverageRequest::new(
            subject,
            files
                .iter()
                .map(|&file| self.classes(isolated, file).to_vec())
                .collect(),
        );
        (watch.fork, watch.dry) = (snippet.fork, snippet.required == 0.0);
        watch.natives = self.libraries.natives(&self.libraries.dir);
        let covered = self.lab.cover(&watch, suite)?;

        let by_file = BTreeMap::from_iter(files.into_iter().zip(&covered.files));
        let (mut code, mut lines) = (self.code(snippet), BTreeMap::new());
        for (excerpt, span) in code.iter_mut().zip(distinct(snippet)) {
            let within = |all: &[u32]| {
                Vec::from_iter(all.iter().copied().filter(|line| span.lines.contains(line)))
            };
            let file = by_file[&span.file];
            (excerpt.covered, excerpt.missed) =
                (within(&file.covered_lines), within(&file.missed_lines));
            lines.extend(
                excerpt
                    .covered
                    .iter()
                    .map(|&line| ((span.file, line), true)),
            );
            lines.extend(
                excerpt
                    .missed
                    .iter()
                    .map(|&line| ((span.file, line), false)),
            );
        }
        if lines.is_empty() {
            return Err(Error::Refused("JaCoCo counts none of its lines".into()));
        }
        let coverage =
            100.0 * lines.values().filter(|&&ran| ran).count() as f64 / lines.len() as f64;
        let reason = watch
            .dry
            .then(|| "it requires no coverage, so no test is run".into());
        let mut finding = Finding::bare(
            snippet,
            Verdict::by_coverage(coverage, snippet.required),
            reason,
            code,
        );
        (finding.coverage, finding.size) = (Some(coverage), Some(covered.compilation.tests));
        for dropped in &covered.compilation.dropped {
            finding.remark(format!(
                "{} does not compile: {}",
                dropped.file,
                dropped.messages.first().map_or("", String::as_str)
            ));
        }
        Ok((finding, covered.failures))
    }

    /// The methods whose lines count, with none of them marked.
    pub(crate) fn code(&self, snippet: &Snippet) -> Vec<Excerpt> {
        Vec::from_iter(distinct(snippet).map(|Span { file, lines, .. }| {
            let source = &self.sources[*file];
            let text = (1..)
                .zip(source.text.lines())
                .filter(|(number, _)| lines.contains(number));
            Excerpt {
                file: source.path.file_name().unwrap_or_default().into(),
                first_line: *lines.start(),
                text: text.map(|(_, line)| line.into()).collect(),
                covered: Vec::new(),
                missed: Vec::new(),
            }
        }))
    }
}

impl Finding {
    pub(crate) fn remark(&mut self, remark: String) {
        if self.remarks.len() < MOST_REMARKS {
            let words = Vec::from_iter(remark.split_whitespace()).join(" ");
            self.remarks.push(format!("{words:.LONGEST_REMARK$}"));
        }
    }
}

/// A snippet that includes all of its own class is among the included methods too.
fn distinct(snippet: &Snippet) -> impl Iterator<Item = &Span> {
    let (own, included) = (snippet.method(), &snippet.spans[1..]);
    [own]
        .into_iter()
        .chain(included.iter().filter(move |span| *span != own))
}
