//! One `[[subject]]`, fetched or built, with its fault proved.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use tiltyard_files::text;
use tiltyard_results::metrics::Direction;
use tiltyard_subjects::faults::{Claim, FaultBuilder, Fix, Proof, Revision};
use tiltyard_subjects::{Benchmark, BuiltSubject, DeveloperTests, Fault, is_project, require_path};

use super::resolver::SubjectResolver;
use crate::campaign::config::{FaultyEntry, OnLine, SubjectConfig, SubjectSource};
use crate::{Error, Event};

/// Where a system keeps its time zones. Java takes an unknown one for GMT without a word.
const TIME_ZONES: &str = "/usr/share/zoneinfo";
const LONGEST_DESCRIPTION_MIB: u64 = 1;

pub(super) struct ResolvedSubject {
    pub(super) fixed: BuiltSubject,
    pub(super) classes: Vec<OnLine<String>>,
    pub(super) earlier_tests: Option<DeveloperTests>,
    pub(super) proof: Option<Proof>,
    fault: Option<Arc<Fault>>,
    time_zone: Option<String>,
    /// The names of the test files that its fix changes.
    changed_tests: BTreeSet<String>,
    /// What may explain a proof that fails.
    hints: Vec<String>,
}

impl ResolvedSubject {
    fn new(fixed: BuiltSubject, fault: Option<Fault>, config: &SubjectConfig) -> Self {
        Self {
            fixed,
            classes: config.classes.clone(),
            earlier_tests: None,
            proof: None,
            fault: fault.map(Arc::new),
            time_zone: config.time_zone.as_ref().map(|zone| zone.value.clone()),
            changed_tests: BTreeSet::new(),
            hints: Vec::new(),
        }
    }

    pub(super) fn benchmark(&self, id: String, class: &str) -> Benchmark {
        Benchmark {
            fault: self.fault.clone(),
            time_zone: self.time_zone.clone(),
            ..self.fixed.benchmark(id, class)
        }
    }
}

impl SubjectResolver<'_> {
    pub(super) fn subject(
        self,
        config: &SubjectConfig,
        faults: &FaultBuilder<'_>,
    ) -> Result<Option<ResolvedSubject>, Error> {
        let Self { builder, problems } = self;
        if let Some(zone) = config
            .time_zone
            .as_ref()
            .filter(|_| Utf8Path::new(TIME_ZONES).is_dir())
        {
            self.exists(&Utf8Path::new(TIME_ZONES).join(&zone.value), zone.line);
        }
        let libraries = self.classpath(&config.classpath, &config.dependencies)?;
        let built = match &config.source {
            SubjectSource::History(fix) => {
                let built = libraries.map(|it| self.of_history(config, fix, it, faults));
                return self.with_fault(config, built.transpose()?.flatten(), faults);
            }
            SubjectSource::Maven(coordinate) => {
                problems.note(coordinate.line, builder.library(&coordinate.value))?
            }
            SubjectSource::Built(bin) => problems.note(bin.line, builder.classes(&bin.value))?,
            SubjectSource::Project(dir, bin) => {
                let bin = bin.as_ref().map(|bin| bin.value.as_path());
                problems.note(dir.line, builder.project(&dir.value, bin))?
            }
        };
        let fault = self.faulty(config, libraries.as_deref().unwrap_or_default())?;
        let folder =
            |path: &OnLine<Utf8PathBuf>| problems.note(path.line, builder.folder(&path.value));
        let src = config.src.as_ref().map(folder).transpose()?;
        let tests = config.tests.as_ref().map(folder).transpose()?;
        let Some(((mut built, libraries), fault)) = built.zip(libraries).zip(fault) else {
            return Ok(None);
        };
        built.classpath.extend(libraries);
        built.src = src.flatten().unwrap_or(built.src);
        built.developer_tests.dir = tests.unwrap_or(built.developer_tests.dir);
        self.with_fault(
            config,
            Some(ResolvedSubject::new(built, fault, config)),
            faults,
        )
    }

    fn of_history(
        self,
        config: &SubjectConfig,
        OnLine { value: fix, line }: &OnLine<Fix>,
        libraries: Vec<Utf8PathBuf>,
        faults: &FaultBuilder<'_>,
    ) -> Result<Option<ResolvedSubject>, Error> {
        let id = &config.id;
        let fix = Fix {
            libraries,
            ..fix.clone()
        };
        let building = || {
            (self.builder.progress)(Event::Waiting(&format!(
                "building both versions of {id}, once"
            )))
        };
        let Some(built) = self.note_for(id, *line, faults.build(&fix, building))? else {
            return Ok(None);
        };
        let fault = built.fault(id);
        let mut subject = ResolvedSubject::new(built.fixed, Some(fault), config);
        if subject.classes.is_empty() {
            subject.classes = Vec::from_iter(
                built
                    .classes
                    .into_iter()
                    .map(|value| OnLine { value, line: *line }),
            );
        }
        if subject.classes.is_empty() {
            self.problems.add(
                *line,
                format_args!(
                    "{id}: the fix changes no class that both versions have; name the `classes`"
                ),
            );
            return Ok(None);
        }
        subject.earlier_tests = Some(built.faulty.developer_tests);
        subject.changed_tests = built.changed_tests;
        subject.hints = built.remarks;
        if matches!(fix.revision, Revision::Base(_)) {
            subject.hints.push(
                "if the patch brings the fault in, name the commit that it applies to as `fix`"
                    .into(),
            );
        }
        Ok(Some(subject))
    }

    /// The fault that the key `faulty` gives, if any. The outer `None` is a problem.
    fn faulty(
        self,
        config: &SubjectConfig,
        libraries: &[Utf8PathBuf],
    ) -> Result<Option<Option<Fault>>, Error> {
        let Self { builder, problems } = self;
        let published =
            |entry: &FaultyEntry| entry.coordinate.clone().filter(|_| !entry.path.exists());
        let whole = match &config.fault.faulty[..] {
            [OnLine { value, line }] => match published(value) {
                Some(coordinate) => Some(problems.note(*line, builder.library(&coordinate))?),
                None if is_project(&value.path) => {
                    Some(problems.note(*line, builder.project(&value.path, None))?)
                }
                None => None,
            },
            _ => None,
        };
        if let Some(built) = whole {
            return Ok(built.map(|mut version| {
                version.classpath.extend_from_slice(libraries);
                Some(version.as_fault(&config.id))
            }));
        }
        let mut entries = Vec::new();
        for OnLine { value, line } in &config.fault.faulty {
            entries.push(match published(value) {
                Some(coordinate) => problems.note(*line, builder.dependency(&coordinate))?,
                None => self
                    .exists(&value.path, *line)
                    .then(|| vec![value.path.clone()]),
            });
        }
        let entries: Option<Vec<_>> = entries.into_iter().collect();
        Ok(entries.map(|entries| Fault::of_entries(&config.id, entries.concat())))
    }

    /// Gives a subject's fault its direction, and proves it.
    fn with_fault(
        self,
        config: &SubjectConfig,
        subject: Option<ResolvedSubject>,
        faults: &FaultBuilder<'_>,
    ) -> Result<Option<ResolvedSubject>, Error> {
        let Some(mut subject) = subject else {
            return Ok(None);
        };
        if let Some(fault) = subject.fault.as_mut().map(Arc::make_mut) {
            if self.direct(config, fault)?.is_none() {
                return Ok(None);
            }
            // The fixed version's project has the history too.
            let projects = subject.fixed.developer_tests.project.iter();
            fault.hidden.extend(projects.map(|dir| dir.join(".git")));
        }
        let Some(class) = subject.classes.first().filter(|_| config.needs_proof()) else {
            return Ok(Some(subject));
        };
        let id = &config.id;
        let named = &config.fault.triggers;
        let line = named.first().map_or(class.line, |it| it.line);
        if let (None, SubjectSource::Maven(coordinate)) =
            (&subject.fixed.developer_tests.dir, &config.source)
        {
            let fetched = self.builder.library_tests(&coordinate.value);
            subject.fixed.developer_tests.dir = self.problems.note(line, fetched)?.flatten();
        }
        let claim = Claim {
            benchmark: &subject.benchmark(id.clone(), &class.value),
            tests: &subject.fixed.developer_tests,
            triggers: &Vec::from_iter(named.iter().map(|it| it.value.clone())),
            likely_files: &subject.changed_tests,
        };
        let proving =
            || (self.builder.progress)(Event::Waiting(&format!("proving the fault of {id}, once")));
        subject.proof = match faults.prove(&claim, proving) {
            // Loading the class will say what is wrong with it.
            Err(tiltyard_subjects::Error::Jvm(tiltyard_jvm::Error::Unmeasurable { .. })) => {
                return Ok(Some(subject));
            }
            Err(tiltyard_subjects::Error::Missing(cause)) => {
                let lines = [vec![format!("{id}: {cause}")], subject.hints].concat();
                self.problems.add(line, lines.join("\n"));
                return Ok(None);
            }
            other => self.note_for(id, line, other)?,
        };
        Ok(subject.proof.is_some().then_some(subject))
    }

    /// Sets a fault's direction and description. `None` is a problem.
    fn direct(self, config: &SubjectConfig, fault: &mut Fault) -> Result<Option<()>, Error> {
        let id = &config.id;
        if let Some(description) = &config.fault.description {
            fault.description.clone_from(description);
        }
        if let Some(OnLine { value, line }) = &config.fault.description_file {
            let read =
                require_path(value).and_then(|()| Ok(text::read(value, LONGEST_DESCRIPTION_MIB)?));
            let Some(description) = self.problems.note(*line, read)? else {
                return Ok(None);
            };
            fault.description = description;
        }
        let Some(line) = config.fault.reproduces else {
            return Ok(Some(()));
        };
        if fault.whole.is_none() {
            self.problems.add(line, "tools that reproduce need the whole faulty version; give `faulty` one project or Maven coordinate");
            return Ok(None);
        }
        if fault.description.trim().is_empty() {
            let warning =
                format!("{id} has no `description`, so the tools are not told what to reproduce");
            (self.builder.progress)(Event::Warning(&warning));
        }
        fault.record.direction = Direction::Reproduce;
        Ok(Some(()))
    }

    /// Notes a failure with the subject's `id` before it.
    fn note_for<T>(
        self,
        id: &str,
        line: usize,
        result: Result<T, tiltyard_subjects::Error>,
    ) -> Result<Option<T>, Error> {
        let named = result.map_err(|error| match error {
            tiltyard_subjects::Error::Missing(problem) => {
                Error::Refused(format!("{id}: {problem}"))
            }
            other => other.into(),
        });
        self.problems.note(line, named)
    }
}
