//! `manifest.json`: what a campaign's runs were made with, and so must go on with.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tiltyard_driver::Builtin;
use tiltyard_jvm::Toolkit;

use super::agenda::Cell;
use super::contestant::{Contestant, Means};
use super::env::{self, ENV};
use super::field::Field;
use super::file::{Campaign, Driver};
use super::fingerprint::Fingerprints;
use super::ledger::{Metrics, Standing};
use super::problem::Problems;
use super::subjects::Class;
use crate::benchmarks::is_safe_id;
use crate::results::Results;
use crate::{Error, files};

pub(crate) const FILE: &str = "manifest.json";
const FORMAT: u32 = 1;
const CONTENT: &str = "sha256";
/// Begins the name of the hash of a program outside the tool's folder.
const PROGRAM: &str = "program ";

/// Settings and hashes by their names, of which none may change. More may be added.
pub type Facts = BTreeMap<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    /// The version that last extended the campaign.
    tiltyard: String,
    runs: u32,
    /// Of the tools that have another number. Unlike a fact, it may grow.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    tool_runs: BTreeMap<String, u32>,
    pub(super) budgets: Vec<u32>,
    generation: Facts,
    measurement: Facts,
    pub(super) benchmarks: BTreeMap<String, Facts>,
    pub(super) tools: BTreeMap<String, Facts>,
    /// Whether its file holds the values of an `env`, as an earlier Tiltyard wrote them.
    #[serde(skip)]
    pub(super) has_plain_env: bool,
}

/// What the runs in a folder rest on.
#[derive(Default)]
pub(super) struct Basis<'a> {
    /// Each with the number of its last run.
    tools: BTreeMap<&'a str, u32>,
    benchmarks: BTreeSet<&'a str>,
    budgets: BTreeSet<u32>,
    any_measured: bool,
}

impl Manifest {
    pub(super) fn of(
        field: &Field<'_>,
        toolkit: &Toolkit,
        prints: &mut Fingerprints,
    ) -> Result<Self, Error> {
        let Campaign { terms, seed, .. } = field.campaign;
        prints.refresh();
        let mut generation = facts(json!({
            "seed": seed,
            "cores": terms.cores,
            "late": terms.late,
            "preparation_limit_seconds": terms.preparation_limit.as_secs(),
        }));
        generation.extend(facts(json!(terms.limits)));
        let mut measurement = facts(json!(field.campaign.measure));
        // The engines give the same verdicts, and each run records its own.
        measurement.remove("engine");
        measurement.extend(facts(json!(toolkit.versions())));
        let mut benchmarks = BTreeMap::new();
        for class in &field.classes {
            benchmarks.insert(class.benchmark.id.clone(), class_facts(class, prints)?);
        }
        let mut tools = BTreeMap::new();
        for contestant in &field.contestants {
            tools.insert(
                contestant.tool.name.clone(),
                tool_facts(contestant, prints)?,
            );
        }
        let runs = field.campaign.runs;
        let others = field.campaign.tools.iter().filter(|tool| tool.runs != runs);
        Ok(Self {
            format: FORMAT,
            tiltyard: env!("CARGO_PKG_VERSION").into(),
            runs,
            tool_runs: others.map(|tool| (tool.name.clone(), tool.runs)).collect(),
            has_plain_env: false,
            budgets: field.campaign.budgets.clone(),
            generation,
            measurement,
            benchmarks,
            tools,
        })
    }

    pub(crate) fn read(out: &Utf8Path) -> Result<Option<Self>, Error> {
        let path = out.join(FILE);
        let mend = "restore the campaign's manifest, or name another folder";
        let Some(mut manifest) = files::read_record::<Self>(&path, FORMAT, mend)? else {
            return Ok(None);
        };
        for facts in manifest.tools.values_mut() {
            manifest.has_plain_env |= env::hash_plain_env(facts);
        }
        match manifest
            .tools
            .keys()
            .chain(manifest.benchmarks.keys())
            .find(|name| !is_safe_id(name))
        {
            Some(name) => Err(Error::input(
                &path,
                format!("{name:?} cannot name a folder; {mend}"),
            )),
            None => Ok(Some(manifest)),
        }
    }

    /// How many runs it plans of a tool on each class at each budget.
    pub(super) fn runs_of(&self, tool: &str) -> u32 {
        match self.is_one_suite(tool) {
            true => 1,
            false => self.tool_runs.get(tool).copied().unwrap_or(self.runs),
        }
    }

    /// Whether a tool's tests are stored, and the same whatever the run's number. An earlier
    /// Tiltyard entered those once for each run.
    pub(crate) fn is_one_suite(&self, tool: &str) -> bool {
        let fact = |name| self.tools.get(tool)?.get(name)?.as_str();
        match fact("driver") {
            Some("developers") => true,
            Some("suites") => fact("suites").is_some_and(|path| !path.contains("{run}")),
            _ => false,
        }
    }

    /// Goes on recording the programs that are gone, of tools that have runs. Others may take
    /// their places later.
    pub(super) fn keep_programs_of(&mut self, old: &Self, with_runs: &BTreeSet<String>) {
        for (tool, was) in old
            .tools
            .iter()
            .filter(|(tool, _)| with_runs.contains(*tool))
        {
            let Some(is) = self.tools.get_mut(tool) else {
                continue;
            };
            for (name, hash) in was.iter().filter(|(name, _)| name.starts_with(PROGRAM)) {
                is.entry(name.clone()).or_insert_with(|| hash.clone());
            }
        }
    }

    pub(super) fn mutant_limit(&self) -> Option<Duration> {
        let seconds = self.measurement.get("mutant_limit_seconds")?.as_f64()?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// Whether an earlier Tiltyard wrote it, which measured by other rules.
    pub(super) fn is_outdated(&self) -> bool {
        let rules = self.measurement.get(Toolkit::RULES);
        !self.measurement.is_empty() && rules.is_none_or(|it| it != Toolkit::REVISION)
    }

    /// The same with the rules and libraries of `old`.
    pub(super) fn with_versions_of(&self, old: &Self, toolkit: &Toolkit) -> Self {
        let mut manifest = self.clone();
        for name in toolkit.versions().into_keys() {
            manifest.measurement.remove(&name);
            let theirs = old.measurement.get(&name).cloned();
            manifest.measurement.extend(theirs.map(|it| (name, it)));
        }
        manifest
    }

    /// The refusal of a folder that has none.
    pub(super) fn absent(out: &Utf8Path) -> Error {
        Error::input(
            out,
            "no campaign has run here; name the folder that `tiltyard run` had as --out",
        )
    }

    pub(super) fn write(&self, out: &Utf8Path) -> Result<(), Error> {
        Ok(files::write_json(&out.join(FILE), self)?)
    }

    /// Names each difference from `old` that the runs of `basis` forbid.
    pub(super) fn compare(
        &self,
        old: &Self,
        basis: &Basis<'_>,
        field: &Field<'_>,
        problems: &Problems,
    ) {
        let tool_line = |name: &str| {
            let contestant = field.contestants.iter().find(|one| one.tool.name == name);
            contestant.map(|one| one.tool.driver.line)
        };
        let class_line = |id: &str| {
            field
                .classes
                .iter()
                .find(|class| class.benchmark.id == id)
                .map(|class| class.line)
        };
        let lines = [&tool_line as &dyn Fn(&str) -> _, &class_line];
        let tools = BTreeSet::from_iter(basis.tools.keys().copied());
        let kinds = [
            ("tool", &tools, &old.tools, &self.tools),
            (
                "benchmark",
                &basis.benchmarks,
                &old.benchmarks,
                &self.benchmarks,
            ),
        ];
        for ((kind, names, was, is), line) in kinds.into_iter().zip(lines) {
            for &name in names {
                let redo = format!("set its runs aside with --redo '{name}'");
                let text = match (was.get(name), is.get(name)) {
                    (Some(was), Some(is)) => match change(was, is) {
                        Some(change) => format!(
                            "has changed since its runs were made ({change}); restore it, enter it under a new name, or {redo}"
                        ),
                        None => continue,
                    },
                    (Some(_), None) => {
                        format!("has runs, and is no longer in the file; put it back, or {redo}")
                    }
                    (None, _) => format!(
                        "has runs in the folder that this campaign did not make; name another folder, or {redo}"
                    ),
                };
                problems.add(line(name), format_args!("the {kind} `{name}` {text}"));
            }
        }
        for budget in basis
            .budgets
            .iter()
            .filter(|budget| !self.budgets.contains(budget))
        {
            problems.add(None, format_args!("the budget {budget} has runs, and is no longer in `budgets`; put it back, or set them aside with --redo 'results_*_{budget}'"));
        }
        let mut lowered = BTreeSet::new();
        for (&tool, &last) in &basis.tools {
            let runs = self.runs_of(tool);
            if last > runs && self.tools.contains_key(tool) && !self.is_one_suite(tool) {
                let line = tool_line(tool).filter(|_| self.tool_runs.contains_key(tool));
                lowered.insert((line, runs, last));
            }
        }
        for (line, runs, last) in lowered {
            problems.add(
                line,
                format_args!("`runs` is {runs}, and run {last} is made already; raise it again"),
            );
        }
        if let Some(change) =
            change(&old.generation, &self.generation).filter(|_| !basis.tools.is_empty())
        {
            problems.add(
                None,
                format_args!(
                    "runs were made on other terms ({change}); restore them, or name another folder"
                ),
            );
        }
        if let Some(change) =
            change(&old.measurement, &self.measurement).filter(|_| basis.any_measured)
        {
            problems.add(None, format_args!("runs were measured otherwise ({change}); restore that, or have all measured again with contest_clean_metrics"));
        }
    }

    /// The first tool or benchmark of these runs that is not as recorded here, and what differs.
    pub(super) fn drift_in<'f>(
        &self,
        field: &'f Field<'_>,
        cells: &[Cell],
        prints: &mut Fingerprints,
    ) -> Result<Option<(&'f str, String)>, Error> {
        prints.refresh();
        let mut all = Vec::new();
        for tool in BTreeSet::from_iter(cells.iter().map(|cell| cell.tool)) {
            let tool = &field.contestants[tool];
            let mut facts = tool_facts(tool, prints)?;
            // The jobs' `setup` may bring other programs than those of the login node.
            if !field.campaign.slurm.setup.is_empty() {
                for name in tool.driven().into_iter().flat_map(programs_on_path) {
                    facts.remove(&program_fact(&name));
                }
            }
            all.push((&tool.tool.name, &self.tools, facts));
        }
        for class in BTreeSet::from_iter(cells.iter().map(|cell| cell.class)) {
            let class = &field.classes[class];
            all.push((
                &class.benchmark.id,
                &self.benchmarks,
                class_facts(class, prints)?,
            ));
        }
        Ok(all.into_iter().find_map(|(name, known, is)| {
            let gone = || Some("it is not in the manifest".into());
            Some((
                name.as_str(),
                known.get(name).map_or_else(gone, |was| change(was, &is))?,
            ))
        }))
    }

    /// The first tool or benchmark that differs from the same campaign's a while ago.
    pub(super) fn drift(&self, before: &Self) -> Option<&str> {
        let tools = self.tools.iter().zip(before.tools.values());
        let mut all = tools.chain(self.benchmarks.iter().zip(before.benchmarks.values()));
        all.find(|((_, is), was)| change(was, is).is_some())
            .map(|((name, _), _)| name.as_str())
    }
}

impl<'a> Basis<'a> {
    /// Runs of tools that neither manifest knows, such as a combination, are no part of it.
    pub(super) fn of(
        runs: impl Iterator<Item = (&'a Results, &'a Standing)>,
        manifests: [&Manifest; 2],
    ) -> Self {
        let mut basis = Self::default();
        for (results, Standing { run, metrics, .. }) in runs {
            if manifests
                .iter()
                .any(|manifest| manifest.tools.contains_key(&results.tool))
            {
                basis.note(&results.tool, run.number);
                basis.benchmarks.insert(&run.benchmark);
                basis.budgets.insert(results.budget);
                basis.any_measured |= *metrics == Metrics::Done;
            }
        }
        basis
    }

    /// With every run that a manifest plans, since queued jobs will make them on its terms.
    pub(super) fn with_all_of(mut self, planned: &'a Manifest) -> Self {
        for tool in planned.tools.keys() {
            self.note(tool, planned.runs_of(tool));
        }
        self.benchmarks
            .extend(planned.benchmarks.keys().map(String::as_str));
        self.budgets.extend(&planned.budgets);
        self.any_measured = true;
        self
    }

    pub(super) fn tools(&self) -> BTreeSet<String> {
        self.tools.keys().map(|&tool| tool.to_owned()).collect()
    }

    fn note(&mut self, tool: &'a str, number: u32) {
        let last = self.tools.entry(tool).or_default();
        *last = number.max(*last);
    }
}

fn class_facts(class: &Class, prints: &mut Fingerprints) -> Result<Facts, Error> {
    let benchmark = &class.benchmark;
    Ok(facts(json!({
        "class": benchmark.class,
        "maven": class.maven,
        CONTENT: prints.of_all(&benchmark.full_classpath())?,
        "sources_sha256": prints.of(&benchmark.src)?,
        "faulty_sha256": (!benchmark.faulty.is_empty()).then(|| prints.of_all(&benchmark.faulty)).transpose()?,
    })))
}

fn tool_facts(contestant: &Contestant<'_>, prints: &mut Fingerprints) -> Result<Facts, Error> {
    let Contestant {
        tool,
        jdk,
        means,
        own_tests,
    } = contestant;
    let driver = match &tool.driver.value {
        Driver::Runtool => "runtool",
        Driver::Builtin(Builtin::BaselineWithoutAssertions) => "baseline without assertions",
        Driver::Builtin(builtin) => builtin.name(),
        Driver::Commands(_) => "commands",
        Driver::Registered(name) => &name.to_lowercase(),
        Driver::Suites if tool.suites.template.is_none() => "developers",
        Driver::Suites => "suites",
    };
    let mut all = facts(json!({
        "driver": driver,
        "java": jdk.feature(),
        "network": tool.terms.network,
        "multi_class": tool.terms.multi_class,
    }));
    let existing = match means {
        Means::Existing(existing) => Some(existing),
        Means::Driver(driven) => {
            all.extend(driven_facts(driven, prints)?);
            all.extend(facts(json!({
                "given": tool.given.as_ref().map(|given| &given.value),
                "sees_mutants": tool.sees_mutants.is_some(),
            })));
            own_tests.as_ref()
        }
    };
    if let Some(existing) = existing {
        all.extend(facts(json!({
            "suites": existing.suites.template,
            "only": existing.suites.only,
            "classpath_sha256": prints.of_all(&existing.classpath)?,
        })));
        for (key, folder) in &existing.folders {
            all.insert(format!("{key} {CONTENT}"), prints.of(folder)?.into());
        }
    }
    Ok(all)
}

/// Where its mounts lie and how many runs go at a time is the machine's business.
pub(super) fn driven_facts(
    tool: &tiltyard_driver::Tool,
    prints: &mut Fingerprints,
) -> Result<Facts, Error> {
    let terms = &tool.settings;
    let mut named = tool.driver.paths();
    named.retain(|path| path.is_file());
    let mut all = facts(json!({
        CONTENT: prints.of_tool(&tool.dir)?,
        "identity": tool.driver.identity(),
        "args": tool.args,
        ENV: env::hashed(&terms.env),
        "secrets": terms.secrets,
        "gpus": terms.gpus,
        "wrapper": terms.wrapper,
    }));
    // Earlier manifests leave mounted files out of this hash, so with any it has another name.
    let is_mounted = |path: &Utf8PathBuf| terms.mounts.iter().any(|mount| path.starts_with(mount));
    let fact = match named.iter().any(is_mounted) {
        true => "mounted_commands_sha256",
        false => "commands_sha256",
    };
    let hashes = Vec::from_iter(named.iter().map(|path| match is_mounted(path) {
        true => Ok(prints.of_program(path)),
        false => prints.of(path),
    }));
    let hashes = hashes.into_iter().collect::<Result<String, _>>()?;
    let hash = (!named.is_empty()).then(|| format!("{:x}", Sha256::digest(hashes)));
    all.insert(fact.into(), hash.into());
    all.extend(program_facts(tool, prints));
    Ok(all)
}

/// The hash of each part of a tool's program that lies outside its folder.
pub(crate) fn program_facts(tool: &tiltyard_driver::Tool, prints: &mut Fingerprints) -> Facts {
    let programs = tool.programs().into_iter();
    let fact = |(name, path): (String, Utf8PathBuf)| {
        (program_fact(&name), prints.of_program(&path).into())
    };
    let mut all = Facts::from_iter(programs.map(fact));
    // A folder around the tool or the campaign holds much that is no part of the program.
    for mount in tool.settings.mounts.iter().filter(|it| it.exists()) {
        let real = mount.canonicalize_utf8().unwrap_or_default();
        if !tool.dir.starts_with(&real) && !prints.holds_ours(&real) {
            let name = format!("mount {} {CONTENT}", mount.file_name().unwrap_or_default());
            // Two mounts may have the same last name.
            let earlier = all.get(&name).and_then(Value::as_str).unwrap_or_default();
            let hashes = earlier.to_owned() + &prints.of_code(mount);
            all.insert(name, hashes.into());
        }
    }
    all
}

fn program_fact(name: &str) -> String {
    format!("{PROGRAM}{name} {CONTENT}")
}

/// The names of those that are installed where this process's `PATH` leads.
fn programs_on_path(tool: &tiltyard_driver::Tool) -> Vec<String> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders = Vec::from_iter(std::env::split_paths(&search_path));
    let mut programs = tool.programs();
    programs.retain(|_, path| {
        let beside = |folder: &std::path::PathBuf| folder.with_file_name("lib");
        folders
            .iter()
            .any(|folder| path.starts_with(folder) || path.starts_with(beside(folder)))
    });
    programs.into_keys().collect()
}

fn facts(object: Value) -> Facts {
    match object {
        Value::Object(fields) => fields.into_iter().collect(),
        _ => Facts::new(),
    }
}

/// The first fact that differs, in words. A setting says more than the hash that follows from it.
pub fn change(was: &Facts, is: &Facts) -> Option<String> {
    let both = was
        .iter()
        .filter_map(|(name, was)| Some((name, was, is.get(name)?)));
    let (name, was, is) = both
        .filter(|(_, was, is)| was != is)
        .min_by_key(|(name, ..)| name.ends_with(CONTENT))?;
    Some(
        match name
            .strip_suffix(CONTENT)
            .map(|part| part.trim_end_matches(['_', ' ']))
        {
            Some("") => "its files differ".into(),
            Some(part) => format!("the files of `{part}` differ"),
            None if name == ENV => env::change(was, is),
            None => format!("`{name}` was {was}, and is {is}"),
        },
    )
}
