//! The manifest of a campaign as it is now. The names of its facts and their hashes must stay the
//! same in every release, or a campaign under way could not go on.

use std::collections::BTreeMap;

use serde_json::json;
use tiltyard_driver::Builtin;
use tiltyard_files::digest;
use tiltyard_results::facts::{PROGRAM, SHA256, first_change, from_object};
use tiltyard_results::{Facts, Fingerprints, Manifest};

use crate::Error;
use crate::campaign::config::DriverKind;
use crate::campaign::resolve::{ResolvedBenchmark, ResolvedCampaign, ResolvedTool, SuiteSource};

/// `versions` has those of the rules and the libraries that measure.
pub(super) fn of(
    campaign: &ResolvedCampaign,
    versions: &BTreeMap<String, String>,
    prints: &mut Fingerprints,
) -> Result<Manifest, Error> {
    let config = &campaign.config;
    let limits = &config.limits;
    let mut generation = from_object(json!({
        "seed": config.seed,
        "cores": limits.cores,
        "late": limits.late,
        "preparation_limit_seconds": limits.preparation_limit.as_secs(),
    }));
    generation.extend(from_object(json!(limits.limits)));
    let mut measurement = from_object(json!(config.measure));
    // The engines give the same verdicts, and each run records its own.
    measurement.remove("engine");
    measurement.extend(from_object(json!(versions)));
    let own_runs = config.tools.iter().filter(|tool| tool.runs != config.runs);
    let mut manifest = Manifest {
        format: Manifest::FORMAT,
        tiltyard: env!("CARGO_PKG_VERSION").into(),
        runs: config.runs,
        tool_runs: own_runs.map(|it| (it.name.clone(), it.runs)).collect(),
        budgets: config.budgets.clone(),
        generation,
        measurement,
        ..Manifest::default()
    };
    for resolved in &campaign.benchmarks {
        let facts = benchmark_facts(resolved, prints)?;
        let id = resolved.benchmark.id.clone();
        manifest.benchmarks.insert(id, facts);
    }
    for tool in &campaign.tools {
        let facts = tool_facts(tool, prints)?;
        manifest.tools.insert(tool.config.name.clone(), facts);
    }
    Ok(manifest)
}

/// The name of the first tool or benchmark that is no longer as `planned`.
pub(super) fn first_changed(
    campaign: &ResolvedCampaign,
    planned: &Manifest,
    prints: &mut Fingerprints,
) -> Result<Option<String>, Error> {
    prints.refresh();
    let now = of(campaign, &BTreeMap::new(), prints)?;
    let tools = now.tools.iter().zip(planned.tools.values());
    let mut all = tools.chain(now.benchmarks.iter().zip(planned.benchmarks.values()));
    let changed = all.find(|((_, is), was)| first_change(was, is).is_some());
    Ok(changed.map(|((name, _), _)| name.clone()))
}

/// Gives `manifest` the `recorded` versions of the rules and libraries with these names.
pub(super) fn keep_versions<'a>(
    manifest: &mut Manifest,
    recorded: &Manifest,
    names: impl Iterator<Item = &'a String>,
) {
    for name in names {
        match recorded.measurement.get(name) {
            Some(version) => manifest.measurement.insert(name.clone(), version.clone()),
            None => manifest.measurement.remove(name),
        };
    }
}

/// Goes on recording the programs of these `tools` that are not installed just now. Otherwise
/// another version could take their place later, unnoticed.
pub(super) fn keep_programs<'a>(
    manifest: &mut Manifest,
    recorded: &Manifest,
    tools: impl Iterator<Item = &'a String>,
) {
    for tool in tools {
        if let Some((is, was)) = manifest.tools.get_mut(tool).zip(recorded.tools.get(tool)) {
            for (name, hash) in was.iter().filter(|(name, _)| name.starts_with(PROGRAM)) {
                is.entry(name.clone()).or_insert_with(|| hash.clone());
            }
        }
    }
}

/// What the manifest records of a benchmark.
pub fn benchmark_facts(
    resolved: &ResolvedBenchmark,
    prints: &mut Fingerprints,
) -> Result<Facts, Error> {
    let benchmark = &resolved.benchmark;
    let fault = benchmark.fault.as_deref();
    let faulty = fault.map(|fault| prints.of_all(&fault.classpath));
    let shown = fault.filter(|fault| fault.shown().is_some());
    let mut facts = from_object(json!({
        "class": benchmark.class,
        "maven": resolved.maven,
        SHA256: prints.of_all(&benchmark.full_classpath())?,
        "sources_sha256": prints.of(&benchmark.src)?,
        "faulty_sha256": faulty.transpose()?,
    }));
    let if_any = from_object(json!({
        "direction": fault.map(|fault| fault.record.direction),
        "description_sha256": shown.map(|fault| digest::of_bytes(&fault.description)),
        "time_zone": benchmark.time_zone,
    }));
    facts.extend(if_any.into_iter().filter(|(_, value)| !value.is_null()));
    Ok(facts)
}

/// What the manifest records of a tool.
pub fn tool_facts(tool: &ResolvedTool, prints: &mut Fingerprints) -> Result<Facts, Error> {
    let config = &tool.config;
    let driver = match &config.driver.value {
        DriverKind::Runtool => "runtool",
        DriverKind::Builtin(Builtin::BaselineWithoutAssertions) => "baseline without assertions",
        DriverKind::Builtin(builtin) => builtin.name(),
        DriverKind::Commands(_) => "commands",
        DriverKind::Registered(name) => &name.to_lowercase(),
        DriverKind::Suites if config.suites.template.is_none() => "developers",
        DriverKind::Suites => "suites",
    };
    let mut facts = from_object(json!({
        "driver": driver,
        "java": tool.jdk.feature(),
        "network": config.settings.network,
        "multi_class": config.settings.multi_class,
    }));
    let stored = match &tool.source {
        SuiteSource::Stored(stored) => Some(stored),
        SuiteSource::Driver(driven) => {
            facts.extend(driven.facts(prints)?);
            facts.extend(from_object(json!({
                "given": config.given.as_ref().map(|given| &given.value),
                "sees_mutants": config.sees_mutants.is_some(), "feedback": config.settings.feedback.is_some(),
            })));
            tool.developer_tests.as_ref()
        }
    };
    if let Some(stored) = stored {
        facts.extend(from_object(json!({
            "suites": stored.config.template,
            "only": stored.config.only,
            "classpath_sha256": prints.of_all(&stored.classpath)?,
        })));
        for (key, folder) in &stored.folders {
            facts.insert(format!("{key} {SHA256}"), prints.of(folder)?.into());
        }
    }
    Ok(facts)
}
