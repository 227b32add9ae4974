//! From the subjects of a campaign file to benchmarks on this machine.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_driver::parallel;
use tiltyard_subjects::faults::{FaultBuilder, Proof};
use tiltyard_subjects::{Benchmark, DeveloperTests, read_list};

use super::resolver::SubjectResolver;
use super::subject::ResolvedSubject;
use crate::Error;
use crate::campaign::config::{Config, OnLine, SubjectConfig, SubjectSource};

/// A benchmark, with what the campaign file says of it.
#[derive(Debug)]
pub struct ResolvedBenchmark {
    /// The class and its code.
    pub benchmark: Benchmark,
    pub(crate) line: usize,
    /// The id of its subject.
    pub(crate) subject: String,
    /// The subject's coordinate, if it has one.
    pub(crate) maven: Option<String>,
    /// Those of the fixed version, if it has a fault.
    pub developer_tests: DeveloperTests,
    /// Those before the fix, if they are known.
    pub(crate) earlier_tests: Option<DeveloperTests>,
    /// The developers' tests that reveal its fault, if that has been proved.
    pub proof: Option<Proof>,
}

impl ResolvedBenchmark {
    fn all_of(config: &SubjectConfig, subject: ResolvedSubject) -> impl Iterator<Item = Self> {
        let maven = match &config.source {
            SubjectSource::Maven(coordinate) => Some(coordinate.value.clone()),
            _ => None,
        };
        // Numbered even if there is one class, so that adding a second renames nothing.
        let numbered = (1_u32..).zip(subject.classes.clone());
        numbered.map(move |(number, class)| Self {
            benchmark: subject.benchmark(format!("{}-{number}", config.id), &class.value),
            line: class.line,
            subject: config.id.clone(),
            maven: maven.clone(),
            developer_tests: subject.fixed.developer_tests.clone(),
            earlier_tests: subject.earlier_tests.clone(),
            proof: subject.proof.clone(),
        })
    }
}

impl SubjectResolver<'_> {
    /// The benchmarks of the subjects that could be found. `root` overrides the file's.
    pub(super) fn benchmarks(
        self,
        config: &Config,
        root: Option<&Utf8Path>,
    ) -> Result<Vec<ResolvedBenchmark>, Error> {
        let mut all = Vec::new();
        if let Some(list) = &config.list {
            all = self.listed(list, root.or(config.list_root.as_deref()))?;
        }
        let faults = FaultBuilder::new(self.builder, &config.measure);
        // Each fault is built in a folder of its own, whereas two projects may share modules.
        let has_history = |it: &&SubjectConfig| matches!(it.source, SubjectSource::History(_));
        let of_history = Vec::from_iter(config.subjects.iter().filter(has_history));
        let jobs = parallel::jobs_that_fit(config.measure.bytes_per_job());
        let built = parallel::map(&of_history, jobs, |subject| self.subject(subject, &faults))?;
        let mut built = built.into_iter();
        for subject in &config.subjects {
            let found = match has_history(&subject) {
                true => built.next().flatten(),
                false => self.subject(subject, &faults)?,
            };
            all.extend(
                found
                    .into_iter()
                    .flat_map(|it| ResolvedBenchmark::all_of(subject, it)),
            );
        }
        let mut taken = HashMap::new();
        all.retain(|resolved| {
            let id = &resolved.benchmark.id;
            let Some(first) = taken.insert(id.clone(), resolved.line) else {
                return true;
            };
            let problem =
                format!("the benchmark {id} is already given by line {first}; rename the subject");
            self.problems.add(resolved.line, problem);
            false
        });
        Ok(all)
    }

    /// The benchmarks of a `benchmarks.list`.
    fn listed(
        self,
        list: &OnLine<Utf8PathBuf>,
        root: Option<&Utf8Path>,
    ) -> Result<Vec<ResolvedBenchmark>, Error> {
        let problems = self.problems;
        let read = problems.note(list.line, read_list(&list.value, root))?;
        let mut found = Vec::new();
        for benchmark in read.into_iter().flat_map(|list| list.all) {
            if let Some(()) = problems.note(list.line, benchmark.require_paths())? {
                let numbered = benchmark.id.rsplit_once('-');
                let numbered = numbered.filter(|(_, tail)| tail.parse::<u32>().is_ok());
                found.push(ResolvedBenchmark {
                    subject: numbered.map_or(&*benchmark.id, |(stem, _)| stem).into(),
                    line: list.line,
                    maven: None,
                    developer_tests: DeveloperTests::default(),
                    earlier_tests: None,
                    proof: None,
                    benchmark,
                });
            }
        }
        Ok(found)
    }
}
