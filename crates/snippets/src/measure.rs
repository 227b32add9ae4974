//! A snippet's coverage, by SETTE's rule.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use tiltyard_jvm::{BrokenTest, ClassUnderTest, CoverageRequest, Suite};

use crate::finding::{Excerpt, Finding};
use crate::project::{CountedMethod, Isolated, Project, Snippet};
use crate::{Error, Verdict};

impl Project {
    /// Runs a suite, and gives the verdict C or NC with the tests that failed. `more` goes on the
    /// class path after the snippet's own entries.
    pub(crate) fn measure(
        &self,
        snippet: &Snippet,
        isolated: &Isolated,
        suite: &Suite,
        more: &[Utf8PathBuf],
    ) -> Result<(Finding, Vec<BrokenTest>), Error> {
        let files = BTreeSet::from_iter(snippet.counted.iter().map(|span| span.file));
        let subject =
            ClassUnderTest::new(&snippet.class, [&self.classpath(isolated), more].concat());
        let classes = |&file| self.classes(isolated, file).to_vec();
        let mut request = CoverageRequest::new(subject, files.iter().map(classes).collect());
        request.fork = snippet.fork;
        request.dry = snippet.required == 0.0;
        request.natives = self.libraries.natives();
        let covered = self.measurer.cover(&request, suite)?;

        let by_file = BTreeMap::from_iter(files.into_iter().zip(&covered.files));
        let mut code = self.code(snippet);
        let mut lines = BTreeMap::new();
        for (excerpt, span) in code.iter_mut().zip(distinct(snippet)) {
            let within = |all: &[u32]| {
                Vec::from_iter(all.iter().copied().filter(|line| span.lines.contains(line)))
            };
            let file = by_file[&span.file];
            excerpt.covered = within(&file.covered);
            excerpt.missed = within(&file.missed);
            let covered = excerpt.covered.iter().map(|&line| (line, true));
            let missed = excerpt.missed.iter().map(|&line| (line, false));
            for (line, ran) in covered.chain(missed) {
                lines.insert((span.file, line), ran);
            }
        }
        if lines.is_empty() {
            return Err(Error::Refused("JaCoCo counts none of its lines".into()));
        }
        let coverage =
            100.0 * lines.values().filter(|&&ran| ran).count() as f64 / lines.len() as f64;
        let reason = request
            .dry
            .then(|| "it requires no coverage, so no test is run".into());
        let verdict = Verdict::by_coverage(coverage, snippet.required);
        let mut finding = Finding::new(snippet, verdict, reason, code);
        finding.coverage = Some(coverage);
        finding.size = Some(covered.compilation.tests);
        for dropped in &covered.compilation.dropped {
            let message = dropped.messages.first().map_or("", String::as_str);
            finding.remark(format!("{} does not compile: {message}", dropped.file));
        }
        Ok((finding, covered.failures))
    }

    /// The methods whose lines count, with none of them marked.
    pub(crate) fn code(&self, snippet: &Snippet) -> Vec<Excerpt> {
        Vec::from_iter(distinct(snippet).map(|CountedMethod { file, lines, .. }| {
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

/// The methods whose lines count, each once: a snippet that includes its whole class includes itself.
fn distinct(snippet: &Snippet) -> impl Iterator<Item = &CountedMethod> {
    let own = snippet.method();
    let included = snippet.counted[1..].iter().filter(move |span| *span != own);
    [own].into_iter().chain(included)
}
