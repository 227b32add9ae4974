//! What a campaign's check says of its real faults.

use std::collections::{BTreeSet, HashSet};

use tiltyard_contest::campaign::resolve::{ResolvedBenchmark, ResolvedCampaign};
use tiltyard_contest::{Error, Event, Progress};
use tiltyard_subjects::faults::{Claim, FaultBuilder, Proof};
use tiltyard_subjects::{self as subjects, SubjectBuilder, test_files};

/// Each proved fault's name, and the tests that prove it.
///
/// A fault from history, or one with `triggers`, has been proved already. Any other is tried here,
/// and only gets a warning: its developers may have written no test for it.
pub(super) fn proved(
    campaign: &ResolvedCampaign,
    progress: Progress<'_>,
) -> Result<Vec<(String, Vec<String>)>, Error> {
    let jdk = &campaign.jdk;
    let builder = FaultBuilder::new(SubjectBuilder { jdk, progress }, &campaign.config.measure);
    let mut seen = HashSet::new();
    let mut proved = Vec::new();
    for resolved in &campaign.benchmarks {
        let fault = resolved.benchmark.fault.as_ref();
        let Some(name) = fault
            .map(|it| &it.record.name)
            .filter(|name| seen.insert(*name))
        else {
            continue;
        };
        let warn = |text: &str| progress(Event::Warning(&format!("{name}: {text}")));
        match resolved
            .proof
            .clone()
            .map_or_else(|| try_to_prove(resolved, &builder), Ok)
        {
            Ok(proof) => {
                proof.remarks.iter().for_each(|remark| warn(remark));
                proved.push((name.clone(), proof.triggers));
            }
            Err(error) if error.is_interruption() => return Err(error.into()),
            Err(error) => warn(&error.to_string()),
        }
    }
    Ok(proved)
}

/// With the developers' test files that name the class.
fn try_to_prove(
    resolved: &ResolvedBenchmark,
    builder: &FaultBuilder<'_>,
) -> Result<Proof, subjects::Error> {
    let tests = &resolved.developer_tests;
    let class = &resolved.benchmark.class;
    let name = class.rsplit(['.', '$']).next().unwrap_or(class);
    let mut all = tests
        .dir
        .as_deref()
        .map(test_files::sources)
        .transpose()?
        .unwrap_or_default();
    all.retain(|_, source| test_files::mentions(source, name));
    let claim = Claim {
        benchmark: &resolved.benchmark,
        tests,
        triggers: &[],
        likely_files: &BTreeSet::from_iter(all.keys().map(|file| test_files::stem(file).into())),
    };
    builder.prove(&claim, || ())
}
