//! From the subjects of a campaign file to benchmarks on this machine.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_subjects::{Benchmark, DeveloperTests, SubjectBuilder, read_list, require_path};

use crate::Error;
use crate::campaign::config::{Config, OnLine, Problems, SubjectConfig, SubjectSource};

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
    pub(crate) developer_tests: DeveloperTests,
}

/// Fetches and builds what a campaign file names. What cannot be had goes to `problems`, and is `None`.
#[derive(Clone, Copy)]
pub(super) struct SubjectResolver<'a> {
    pub(super) builder: SubjectBuilder<'a>,
    pub(super) problems: &'a Problems,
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
        for subject in &config.subjects {
            all.extend(self.subject(subject)?.into_iter().flatten());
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
                    benchmark,
                });
            }
        }
        Ok(found)
    }

    fn subject(self, config: &SubjectConfig) -> Result<Option<Vec<ResolvedBenchmark>>, Error> {
        let Self { builder, problems } = self;
        let mut maven = None;
        let built = match &config.source {
            SubjectSource::Maven(coordinate) => {
                maven = Some(coordinate.value.clone());
                problems.note(coordinate.line, builder.library(&coordinate.value))?
            }
            SubjectSource::Built(bin) => problems.note(bin.line, builder.classes(&bin.value))?,
            SubjectSource::Project(dir, bin) => {
                let bin = bin.as_ref().map(|bin| bin.value.as_path());
                problems.note(dir.line, builder.project(&dir.value, bin))?
            }
        };
        let extra = self.classpath(&config.classpath, &config.dependencies)?;
        let faulty = self.classpath(&config.faulty, &[])?;
        let folder =
            |path: &OnLine<Utf8PathBuf>| problems.note(path.line, builder.folder(&path.value));
        let src = config.src.as_ref().map(folder).transpose()?;
        let tests = config.tests.as_ref().map(folder).transpose()?;
        let Some(((mut built, extra), faulty)) = built.zip(extra).zip(faulty) else {
            return Ok(None);
        };
        built.classpath.extend(extra);
        built.src = src.flatten().unwrap_or(built.src);
        built.developer_tests.dir = tests.unwrap_or(built.developer_tests.dir);
        // Numbered even if there is one class, so that adding a second renames nothing.
        let numbered = (1_u32..).zip(&config.classes);
        let benchmarks = numbered.map(|(number, class)| ResolvedBenchmark {
            benchmark: Benchmark {
                id: format!("{}-{number}", config.id),
                class: class.value.clone(),
                src: built.src.clone(),
                bin: built.bin.clone(),
                classpath: built.classpath.clone(),
                faulty: faulty.clone(),
                jar: built.jar.clone(),
                developer_tests: built.developer_tests.dir.clone(),
            },
            line: class.line,
            subject: config.id.clone(),
            maven: maven.clone(),
            developer_tests: built.developer_tests.clone(),
        });
        Ok(Some(benchmarks.collect()))
    }

    /// Paths, then artifacts with their dependencies, if all of them are there.
    pub(super) fn classpath(
        self,
        paths: &[OnLine<Utf8PathBuf>],
        coordinates: &[OnLine<String>],
    ) -> Result<Option<Vec<Utf8PathBuf>>, Error> {
        let mut parts = Vec::new();
        for OnLine { value, line } in paths {
            parts.push(self.exists(value, *line).then(|| vec![value.clone()]));
        }
        for OnLine { value, line } in coordinates {
            parts.push(self.problems.note(*line, self.builder.dependency(value))?);
        }
        let parts: Option<Vec<_>> = parts.into_iter().collect();
        Ok(parts.map(|parts| parts.concat()))
    }

    /// Whether the path on `line` exists. If not, that is among the problems.
    pub(super) fn exists(self, path: &Utf8Path, line: usize) -> bool {
        let report = |missing| self.problems.add(line, missing);
        require_path(path).map_err(report).is_ok()
    }
}
