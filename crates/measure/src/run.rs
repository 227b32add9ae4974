//! One call, from top to bottom.

use camino::Utf8PathBuf;
use tiltyard_contest::steps::measure::{Audit, audit_verdicts, open_measurer};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_driver::parallel;
use tiltyard_files::digest::Digests;
use tiltyard_files::{self as files, At, Lock};
use tiltyard_jdk::Jdk;
use tiltyard_jvm::{ClassUnderTest, Measurer, MutantSample, Target};
use tiltyard_results::measured::{MeasuredProject, MeasuredSuite, SuiteInputs};
use tiltyard_results::outputs;
use tiltyard_subjects::{Module, SubjectBuilder};

use crate::staging::StagedSuite;
use crate::{Request, classes, inputs, units};

const REPORT: &str = "report.html";

/// What a call found.
pub struct Outcome {
    /// The results.
    pub project: MeasuredProject,
    /// The report that was written.
    pub report: Utf8PathBuf,
    /// How many suites were taken over from the last call.
    pub unchanged: usize,
    /// What the audit found, if one was asked for.
    pub audit: Option<Audit>,
}

/// One module that has tests.
struct Job<'a> {
    module: &'a Module,
    staged: StagedSuite,
    inputs: SuiteInputs,
    earlier: Option<&'a MeasuredSuite>,
}

/// Builds the code, measures what has changed, and writes the record and the report.
pub fn measure(request: &Request, progress: Progress<'_>) -> Result<Outcome, Error> {
    let options = &request.options;
    let jdk = &Jdk::or_default(options.jdk.as_ref())?;
    let units = units::find(request, SubjectBuilder { jdk, progress })?;
    let out = request.out.as_ref().unwrap_or(&units.usual_out);
    let report = out.join(REPORT);
    outputs::check_page(&report, "name another --out")?;
    if out.join(tiltyard_results::layout::MANIFEST).exists() {
        return Err(Error::input(out, "it holds a campaign; name another --out"));
    }
    let earlier = MeasuredProject::read(out)?.filter(|_| !request.fresh);

    let measurer = open_measurer(options.jdk.as_ref(), options.settings.clone(), progress)?;
    let mut versions = measurer.toolkit().versions();
    versions.insert("java".into(), jdk.version().into());
    versions.insert("tiltyard".into(), env!("CARGO_PKG_VERSION").into());
    let mut project = MeasuredProject::new(options.settings.clone(), versions);
    let real_out = out.canonicalize_utf8().ok();
    let digests = Digests::default();
    let mut jobs = Vec::new();
    for module in &units.modules {
        let others = units.module_dirs.iter().filter(|dir| **dir != module.dir);
        let left_out = Vec::from_iter(others.chain(&real_out).cloned());
        let staged = StagedSuite::of(module, &left_out, progress)?;
        let mut suites = earlier.iter().flat_map(|it| &it.suites);
        jobs.push(Job {
            inputs: inputs::of(module, &staged, &project, &request.classes, &digests)?,
            earlier: suites.find(|suite| suite.module == module.name),
            module,
            staged,
        });
    }
    if jobs.iter().all(|job| job.staged.sources.is_empty()) {
        return Err(no_tests(&units.modules));
    }

    // With nothing changed, no JVM is started.
    let is_same = |job: &Job<'_>| job.earlier.is_some_and(|it| it.inputs == job.inputs);
    let is_unchanged = |job: &Job<'_>| is_same(job) || job.staged.sources.is_empty();
    let chosen = match jobs.iter().all(is_unchanged) && request.audit.is_none() {
        true => vec![Vec::new(); jobs.len()],
        false => classes::choose(&measurer, &units.modules, &request.classes)?,
    };
    let work = Vec::from_iter(jobs.iter().zip(&chosen));
    let name = |(job, _): &(&Job<'_>, _)| job.module.name.clone();
    let found = parallel::stage(
        "measuring",
        &work,
        options.jobs(),
        progress,
        name,
        |(job, classes)| {
            let suite = match job.earlier.filter(|_| is_same(job)) {
                Some(earlier) => Some(earlier.clone()),
                None if classes.is_empty() || job.staged.sources.is_empty() => None,
                None => Some(job.measure(&measurer, classes, progress)?),
            };
            let audited = suite.as_ref().zip(request.audit);
            let audit = audited
                .map(|(suite, size)| job.audit(&measurer, suite, size))
                .transpose()?;
            Ok::<_, Error>(((suite, audit), None))
        },
    )?;

    let mut audit = request.audit.map(|_| Audit::default());
    for (job, (suite, audited)) in jobs.iter().zip(found) {
        audit
            .iter_mut()
            .zip(audited)
            .for_each(|(all, own)| all.add(own));
        match suite.filter(|it| it.compilation.tests > 0 || !it.compilation.dropped.is_empty()) {
            Some(suite) => project.suites.push(job.with_sources(suite)),
            None if request.classes.is_empty() => project.untested.push(job.module.name.clone()),
            None => {}
        }
    }
    if project.suites.is_empty() {
        return Err(no_tests(&units.modules));
    }
    std::fs::create_dir_all(out).at(out)?;
    let _lock = Lock::wait(out)?;
    project.write(out)?;
    let page =
        tiltyard_report::measured::page(&project).map_err(|it| Error::Refused(it.to_string()))?;
    files::write(&report, page)?;
    Ok(Outcome {
        unchanged: jobs.iter().filter(|job| is_same(job)).count(),
        project,
        report,
        audit,
    })
}

impl Job<'_> {
    fn prepare(&self, measurer: &Measurer, classes: &[String]) -> Result<Target, Error> {
        let classpath = [&self.module.outputs[..], &self.module.dependencies].concat();
        let mut subject = ClassUnderTest::new(&classes[0], classpath);
        subject.others = classes[1..].to_vec();
        Ok(measurer.prepare(&subject)?)
    }

    fn measure(
        &self,
        measurer: &Measurer,
        classes: &[String],
        progress: Progress<'_>,
    ) -> Result<MeasuredSuite, Error> {
        let name = &self.module.name;
        let began = std::time::Instant::now();
        let target = self.prepare(measurer, classes)?;
        let preparation = began.elapsed().as_millis() as u64;
        let mut suite = self.staged.suite.clone();
        if let Some(earlier) = self.earlier {
            suite.known_kills = inputs::known_kills(earlier, &self.inputs, &target);
        }
        let known = match suite.known_kills.len() {
            0 => String::new(),
            count => format!(", of which {count} were killed by tests that have not changed"),
        };
        let mutants = target.mutants().len();
        progress(Event::Waiting(&format!(
            "{name}: {} class(es) with {mutants} mutants{known}",
            classes.len()
        )));

        let measurement = measurer.measure(&target, &suite)?;
        if let Some(reason) = &measurement.unmeasured {
            return Err(Error::Refused(format!(
                "{name} could not be measured: {reason}"
            )));
        }
        let classes = measurement.by_class(&target);
        let stages = measurement
            .stage_ms
            .into_iter()
            .map(|(stage, ms)| (stage.into(), ms as u64));
        Ok(MeasuredSuite {
            module: name.clone(),
            inputs: self.inputs.clone(),
            compilation: measurement.compilation.unwrap_or_default(),
            stability: measurement.stability.unwrap_or_default(),
            fallbacks: measurement.fallbacks,
            stage_ms: stages.chain([("prepare".into(), preparation)]).collect(),
            classes,
        })
    }

    /// The sources may have moved, or been named, since the suite was measured.
    fn with_sources(&self, mut suite: MeasuredSuite) -> MeasuredSuite {
        for class in &mut suite.classes {
            let file = class.source_file();
            let mut dirs = self.module.sources.iter();
            class.src = dirs.find(|dir| dir.join(&file).is_file()).cloned();
        }
        suite
    }

    fn audit(&self, measurer: &Measurer, suite: &MeasuredSuite, size: u32) -> Result<Audit, Error> {
        let classes = Vec::from_iter(suite.classes.iter().map(|it| it.class.clone()));
        let mutants = suite
            .classes
            .iter()
            .flat_map(|it| it.mutants.iter().flatten());
        let recorded = Vec::from_iter(mutants.map(|it| it.verdict));
        let target = self.prepare(measurer, &classes)?;
        let sample = MutantSample::new(size, 1);
        audit_verdicts(
            &suite.module,
            measurer,
            &target,
            &self.staged.suite,
            &suite.stability,
            &recorded,
            sample,
        )
    }
}

fn no_tests(modules: &[Module]) -> Error {
    let place = modules.iter().flat_map(|module| &module.tests).next();
    let place = place.map(|dir| format!(" in {dir}")).unwrap_or_default();
    Error::Refused(format!(
        "there is no test{place}, so nothing was measured; name a folder of JUnit tests with --tests"
    ))
}
